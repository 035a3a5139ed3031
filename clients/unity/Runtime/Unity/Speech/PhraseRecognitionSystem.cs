using System;
using System.Collections.Generic;
using UnityEngine;

namespace HoloVoice.Speech
{
    /// <summary>Unlike Windows', it need not be shut down for dictation.</summary>
    public static class PhraseRecognitionSystem
    {
        public delegate void ErrorDelegate(SpeechError errorCode);

        public delegate void StatusDelegate(SpeechSystemStatus status);

        static readonly List<PhraseRecognizer> Running = new List<PhraseRecognizer>();
        static VoiceClient client;

        public static event ErrorDelegate OnError;
        public static event StatusDelegate OnStatusChanged;

        public static bool isSupported => true;

        public static SpeechSystemStatus Status { get; private set; }

        public static void Restart() => SetStatus(SpeechSystemStatus.Running);

        public static void Shutdown() => SetStatus(SpeechSystemStatus.Stopped);

        internal static void Add(PhraseRecognizer recognizer)
        {
            VoiceClient current = VoiceAssistant.Shared.Client;
            if (current != client)
            {
                (client = current).CommandRecognized += Raise;
                client.MessageReceived += NoteError;
                foreach (PhraseRecognizer each in Running) client.SetVocabulary(each.Id, each.Vocabulary);
            }
            Restart();
            client.SetVocabulary(recognizer.Id, recognizer.Vocabulary);
            Running.Add(recognizer);
        }

        internal static void Remove(PhraseRecognizer recognizer)
        {
            if (Running.Remove(recognizer)) client.SetVocabulary(recognizer.Id, null);
        }

        internal static bool Has(PhraseRecognizer recognizer) => Running.Contains(recognizer);

        static void SetStatus(SpeechSystemStatus status)
        {
            if (status == Status) return;
            Status = status;
            foreach (PhraseRecognizer each in Running) client.SetVocabulary(each.Id, status == SpeechSystemStatus.Running ? each.Vocabulary : null);
            OnStatusChanged?.Invoke(status);
        }

        // The server names one vocabulary, but an app may have bound the phrase in many, or in a recogniser's successor.
        static void Raise(Command command)
        {
            if (Status != SpeechSystemStatus.Running) return;
            bool isKeyword = command.Vocabulary.StartsWith(PhraseRecognizer.KeywordsPrefix, StringComparison.Ordinal);
            foreach (PhraseRecognizer each in Running.FindAll(each => each.Id == command.Vocabulary || isKeyword && each is KeywordRecognizer))
            {
                try { each.Offer(command); }
                catch (Exception error) { Debug.LogException(error); }
            }
        }

        static void NoteError(Message message)
        {
            if (message.Type == "error" && Running.Exists(each => each.Id == message.Text("id"))) OnError?.Invoke(SpeechError.GrammarCompilationFailure);
        }

        // The editor may keep statics from one play to the next.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Forget()
        {
            Running.Clear();
            (client, Status, OnError, OnStatusChanged) = (null, SpeechSystemStatus.Stopped, null, null);
        }
    }
}
