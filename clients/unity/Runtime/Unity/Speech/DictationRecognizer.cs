using System;

namespace HoloVoice.Speech
{
    /// <summary>Whisper gives dictation no confidence, so every result is Medium, and the constructors' arguments change nothing.</summary>
    public sealed class DictationRecognizer : IDisposable
    {
        public delegate void DictationHypothesisDelegate(string text);

        public delegate void DictationResultDelegate(string text, ConfidenceLevel confidence);

        public delegate void DictationCompletedDelegate(DictationCompletionCause cause);

        public delegate void DictationErrorHandler(string error, int hresult);

        const int Failure = unchecked((int)0x80004005);

        VoiceAssistant assistant; // until the last words are in
        DictationCompletionCause? ending;
        bool isAsked, isSpeaking, hasHeard, startsAgain;
        bool isConfirmed; // until then, the end of another recogniser's dictation may still be on its way
        long quietSinceUs;

        public DictationRecognizer(ConfidenceLevel confidenceLevel = ConfidenceLevel.Medium, DictationTopicConstraint topic = DictationTopicConstraint.Dictation) { }

        public DictationRecognizer(DictationTopicConstraint topic) { }

        public event DictationHypothesisDelegate DictationHypothesis;
        public event DictationResultDelegate DictationResult;
        public event DictationCompletedDelegate DictationComplete;
        public event DictationErrorHandler DictationError;

        public float InitialSilenceTimeoutSeconds { get; set; } = 5;
        public float AutoSilenceTimeoutSeconds { get; set; } = 20;

        public SpeechSystemStatus Status => assistant is null || ending != null && !startsAgain ? SpeechSystemStatus.Stopped : SpeechSystemStatus.Running;

        public void Start()
        {
            startsAgain = ending != null;
            if (!(assistant is null)) return;
            (assistant, isAsked, isSpeaking, hasHeard, quietSinceUs) = (VoiceAssistant.Shared, false, false, false, Clock.NowUs);
            assistant.Updated += Update;
            assistant.Client.MessageReceived += Receive;
        }

        /// <summary>The last result, and then DictationComplete, follow.</summary>
        public void Stop()
        {
            startsAgain = false;
            End(DictationCompletionCause.Complete);
        }

        public void Dispose()
        {
            (DictationHypothesis, DictationResult, DictationComplete, DictationError) = (null, null, null, null);
            Stop();
        }

        void Update()
        {
            if (assistant is null) return;
            if (isAsked && assistant.Client.Status.State != ConnectionState.Connected) Fail(assistant.Client.Status.Cause);
            if (assistant is null || ending != null) return;
            isAsked = isAsked || assistant.Client.StartDictation();
            if (isSpeaking) quietSinceUs = Clock.NowUs;
            if ((Clock.NowUs - quietSinceUs) / 1e6 < (hasHeard ? AutoSilenceTimeoutSeconds : InitialSilenceTimeoutSeconds)) return;
            if (isAsked) End(DictationCompletionCause.TimeoutExceeded);
            else Fail("no HoloVoice server is connected");
        }

        void Receive(Message message)
        {
            if (assistant is null || !isAsked) return;
            if (message.Type == "speech") (isSpeaking, hasHeard) = (message.Flag("active"), true);
            else if (message.Type == "transcript" && message.Flag("final")) DictationResult?.Invoke(message.Text("text"), ConfidenceLevel.Medium);
            else if (message.Type == "transcript") DictationHypothesis?.Invoke(message.Text("text"));
            else if (message.Type == "error" && message.Text("code") == "dictation_failed") DictationError?.Invoke(message.Text("message"), Failure);
            else if (message.Type == "dictation" && message.Text("reason") == "disconnected") Fail("the connection is lost");
            else if (message.Type == "dictation" && !message.Flag("active") && isConfirmed) Complete(ending ?? DictationCompletionCause.Complete);
            else if (message.Type == "dictation") isConfirmed = message.Flag("active");
        }

        void End(DictationCompletionCause cause)
        {
            if (assistant is null || ending != null) return;
            ending = cause;
            if (!isAsked || !assistant.Client.StopDictation()) Complete(cause);
        }

        void Fail(string cause)
        {
            DictationError?.Invoke(cause, Failure);
            Complete(DictationCompletionCause.NetworkFailure);
        }

        void Complete(DictationCompletionCause cause)
        {
            if (assistant is null) return;
            assistant.Updated -= Update;
            assistant.Client.MessageReceived -= Receive;
            (assistant, ending, isConfirmed) = (null, null, false);
            if (startsAgain) Start();
            DictationComplete?.Invoke(cause);
        }
    }
}
