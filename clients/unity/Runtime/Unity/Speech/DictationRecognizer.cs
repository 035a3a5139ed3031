using System;

namespace HoloVoice.Speech
{
    /// <summary>
    /// Turns free speech into text, in place of Unity's DictationRecognizer. Whisper gives dictation no confidence,
    /// so every result is Medium, and the constructors' arguments change nothing.
    /// </summary>
    public sealed class DictationRecognizer : IDisposable
    {
        /// <summary>Receives the text so far, which may still change.</summary>
        public delegate void DictationHypothesisDelegate(string text);

        /// <summary>Receives a piece of final text.</summary>
        public delegate void DictationResultDelegate(string text, ConfidenceLevel confidence);

        /// <summary>Receives the reason why dictation has ended.</summary>
        public delegate void DictationCompletedDelegate(DictationCompletionCause cause);

        /// <summary>Receives an error, in words and as a Windows HRESULT.</summary>
        public delegate void DictationErrorHandler(string error, int hresult);

        const int FailureHResult = unchecked((int)0x80004005); // E_FAIL

        VoiceAssistant assistant; // set from Start until the last words are in
        DictationCompletionCause? stopCause; // set while the last words are awaited
        bool isRequested; // the request to start has been sent
        bool isConfirmed; // until then, the end of another recogniser's dictation may still be on its way
        bool isSpeaking;
        bool hasHeardSpeech;
        bool restartsAfterStop;
        long quietSinceUs;

        public DictationRecognizer(
            ConfidenceLevel confidenceLevel = ConfidenceLevel.Medium,
            DictationTopicConstraint topic = DictationTopicConstraint.Dictation) { }

        public DictationRecognizer(DictationTopicConstraint topic) { }

        public event DictationHypothesisDelegate DictationHypothesis;
        public event DictationResultDelegate DictationResult;
        public event DictationCompletedDelegate DictationComplete;
        public event DictationErrorHandler DictationError;

        public float InitialSilenceTimeoutSeconds { get; set; } = 5;
        public float AutoSilenceTimeoutSeconds { get; set; } = 20;

        public SpeechSystemStatus Status =>
            IsIdle || (IsStopping && !restartsAfterStop) ? SpeechSystemStatus.Stopped : SpeechSystemStatus.Running;

        // Not `== null`, which Unity also makes true for a component that has been destroyed.
        bool IsIdle => assistant is null;

        bool IsStopping => stopCause != null;

        public void Start()
        {
            restartsAfterStop = IsStopping;
            if (!IsIdle) return;
            assistant = VoiceAssistant.Shared;
            isRequested = false;
            isSpeaking = false;
            hasHeardSpeech = false;
            quietSinceUs = Clock.NowUs;
            assistant.Updated += OnUpdate;
            assistant.Client.MessageReceived += OnMessage;
        }

        /// <summary>Stops dictation. The last result, and then DictationComplete, are still raised.</summary>
        public void Stop()
        {
            restartsAfterStop = false;
            RequestStop(DictationCompletionCause.Complete);
        }

        public void Dispose()
        {
            DictationHypothesis = null;
            DictationResult = null;
            DictationComplete = null;
            DictationError = null;
            Stop();
        }

        void OnUpdate()
        {
            if (IsIdle) return;
            if (isRequested && assistant.Client.Status.State != ConnectionState.Connected) Fail(assistant.Client.Status.Cause);
            if (IsIdle || IsStopping) return;
            if (!isRequested) isRequested = assistant.Client.StartDictation();

            if (isSpeaking) quietSinceUs = Clock.NowUs;
            double quietSeconds = (Clock.NowUs - quietSinceUs) / 1e6;
            float timeoutSeconds = hasHeardSpeech ? AutoSilenceTimeoutSeconds : InitialSilenceTimeoutSeconds;
            if (quietSeconds < timeoutSeconds) return;
            if (isRequested) RequestStop(DictationCompletionCause.TimeoutExceeded);
            else Fail("no HoloVoice server is connected");
        }

        void OnMessage(Message message)
        {
            if (IsIdle || !isRequested) return;
            switch (message.Type)
            {
                case "speech":
                    isSpeaking = message.Flag("active");
                    hasHeardSpeech = true;
                    break;
                case "transcript" when message.Flag("final"):
                    DictationResult?.Invoke(message.Text("text"), ConfidenceLevel.Medium);
                    break;
                case "transcript":
                    DictationHypothesis?.Invoke(message.Text("text"));
                    break;
                case "error" when message.Text("code") == "dictation_failed":
                    DictationError?.Invoke(message.Text("message"), FailureHResult);
                    break;
                case "dictation" when message.Text("reason") == "disconnected":
                    Fail("the connection is lost");
                    break;
                case "dictation" when message.Flag("active"):
                    isConfirmed = true;
                    break;
                case "dictation" when isConfirmed:
                    Complete(stopCause ?? DictationCompletionCause.Complete);
                    break;
            }
        }

        void RequestStop(DictationCompletionCause cause)
        {
            if (IsIdle || IsStopping) return;
            stopCause = cause;
            bool isSent = isRequested && assistant.Client.StopDictation();
            if (!isSent) Complete(cause);
        }

        void Fail(string error)
        {
            DictationError?.Invoke(error, FailureHResult);
            Complete(DictationCompletionCause.NetworkFailure);
        }

        void Complete(DictationCompletionCause cause)
        {
            if (IsIdle) return;
            assistant.Updated -= OnUpdate;
            assistant.Client.MessageReceived -= OnMessage;
            assistant = null;
            stopCause = null;
            isConfirmed = false;
            if (restartsAfterStop) Start();
            DictationComplete?.Invoke(cause);
        }
    }
}
