using System;
using System.Collections.Generic;
using UnityEngine;

namespace HoloVoice.Speech
{
    /// <summary>
    /// Routes commands to the running keyword and grammar recognisers, in place of Unity's PhraseRecognitionSystem.
    /// Unlike that one, it need not be shut down for dictation.
    /// </summary>
    public static class PhraseRecognitionSystem
    {
        /// <summary>Receives the error when the server refuses a recogniser's phrases.</summary>
        public delegate void ErrorDelegate(SpeechError errorCode);

        /// <summary>Receives the system's new status.</summary>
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
                client = current;
                client.CommandRecognized += OnCommand;
                client.MessageReceived += OnMessage;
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

        internal static bool Contains(PhraseRecognizer recognizer) => Running.Contains(recognizer);

        static void SetStatus(SpeechSystemStatus status)
        {
            if (status == Status) return;
            Status = status;
            foreach (PhraseRecognizer each in Running)
            {
                client.SetVocabulary(each.Id, status == SpeechSystemStatus.Running ? each.Vocabulary : null);
            }
            OnStatusChanged?.Invoke(status);
        }

        // The server names one vocabulary, but an app may have bound the phrase in many, or in a recogniser's successor.
        static void OnCommand(Command command)
        {
            if (Status != SpeechSystemStatus.Running) return;
            bool isKeyword = command.Vocabulary.StartsWith(PhraseRecognizer.KeywordsPrefix, StringComparison.Ordinal);
            var candidates = Running.FindAll(each => each.Id == command.Vocabulary || (isKeyword && each is KeywordRecognizer));
            foreach (PhraseRecognizer each in candidates)
            {
                try
                {
                    each.RaiseIfMatches(command);
                }
                catch (Exception error)
                {
                    Debug.LogException(error);
                }
            }
        }

        static void OnMessage(Message message)
        {
            bool isRefusal = message.Type == "error" && Running.Exists(each => each.Id == message.Text("id"));
            if (isRefusal) OnError?.Invoke(SpeechError.GrammarCompilationFailure);
        }

        // The editor may keep statics from one play to the next.
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void ResetStatics()
        {
            Running.Clear();
            client = null;
            Status = SpeechSystemStatus.Stopped;
            OnError = null;
            OnStatusChanged = null;
        }
    }
}
