#if UNITY_WSA || UNITY_STANDALONE_WIN || UNITY_EDITOR_WIN
#define HAS_WINDOWS_SPEECH
using System.Linq;
using WindowsSpeech = UnityEngine.Windows.Speech;
#endif

namespace HoloVoice
{
    /// <summary>Windows' own recogniser, for the app's keywords while the server is lost.</summary>
    internal sealed class WindowsFallback
    {
#if HAS_WINDOWS_SPEECH
        WindowsSpeech.KeywordRecognizer recognizer;
        long revision = -1;
        string target;

        public void Update(VoiceClient client, bool isAllowed, string lookedAt)
        {
            target = lookedAt;
            bool isNeeded = isAllowed && (client.Status.State == ConnectionState.Lost || client.Status.State == ConnectionState.Refused);
            if (!isNeeded) Stop();
            else if (revision != client.VocabularyRevision) Start(client);
        }

        void Start(VoiceClient client)
        {
            Stop();
            revision = client.VocabularyRevision;
            string[] keywords = client.ActiveKeywords.ToArray();
            if (keywords.Length == 0 || !WindowsSpeech.PhraseRecognitionSystem.isSupported) return;
            recognizer = new WindowsSpeech.KeywordRecognizer(keywords);
            recognizer.OnPhraseRecognized += heard => client.FireKeyword(heard.text, Speech.Levels.Least((Speech.ConfidenceLevel)heard.confidence), target);
            recognizer.Start();
        }

        public void Stop()
        {
            recognizer?.Dispose();
            (recognizer, revision) = (null, -1);
        }
#else
        public void Update(VoiceClient client, bool isAllowed, string lookedAt) { }

        public void Stop() { }
#endif
    }
}
