#if UNITY_WSA || UNITY_STANDALONE_WIN || UNITY_EDITOR_WIN
#define HAS_WINDOWS_SPEECH
using System.Linq;
using WindowsSpeech = UnityEngine.Windows.Speech;
#endif

namespace HoloVoice
{
    /// <summary>Has Windows' own recogniser listen for the app's keywords while the server is lost. Elsewhere it does nothing.</summary>
    internal sealed class WindowsFallback
    {
#if HAS_WINDOWS_SPEECH
        WindowsSpeech.KeywordRecognizer recognizer;
        long vocabularyRevision = -1;
        string target;

        public void Update(VoiceClient client, bool isAllowed, string gazeTarget)
        {
            target = gazeTarget;
            bool isDown = client.Status.State == ConnectionState.Lost || client.Status.State == ConnectionState.Refused;
            if (!isAllowed || !isDown) Stop();
            else if (vocabularyRevision != client.VocabularyRevision) Start(client);
        }

        void Start(VoiceClient client)
        {
            Stop();
            vocabularyRevision = client.VocabularyRevision;
            string[] keywords = client.ActiveKeywords.ToArray();
            if (keywords.Length == 0 || !WindowsSpeech.PhraseRecognitionSystem.isSupported) return;
            recognizer = new WindowsSpeech.KeywordRecognizer(keywords);
            recognizer.OnPhraseRecognized += phrase =>
            {
                double confidence = Speech.ConfidenceThresholds.MinimumFor((Speech.ConfidenceLevel)phrase.confidence);
                client.FireKeyword(phrase.text, confidence, target);
            };
            recognizer.Start();
        }

        public void Stop()
        {
            recognizer?.Dispose();
            recognizer = null;
            vocabularyRevision = -1;
        }
#else
        public void Update(VoiceClient client, bool isAllowed, string gazeTarget) { }

        public void Stop() { }
#endif
    }
}
