using System;

// Look-alikes of UnityEngine.Windows.Speech. Names, values and casing follow Unity's, so that only a `using` changes.
namespace HoloVoice.Speech
{
    public enum ConfidenceLevel { High, Medium, Low, Rejected }

    public enum SpeechSystemStatus { Stopped, Running, Failed }

    public enum DictationTopicConstraint { WebSearch, Form, Dictation }

    public enum DictationCompletionCause
    {
        Complete, AudioQualityFailure, Canceled, TimeoutExceeded, PauseLimitExceeded, NetworkFailure, MicrophoneUnavailable, UnknownError,
    }

    public enum SpeechError
    {
        NoError, TopicLanguageNotSupported, GrammarLanguageMismatch, GrammarCompilationFailure, AudioQualityFailure,
        PauseLimitExceeded, TimeoutExceeded, NetworkFailure, MicrophoneUnavailable, UnknownError,
    }

    public struct SemanticMeaning
    {
        public string key;
        public string[] values;
    }

    public readonly struct PhraseRecognizedEventArgs
    {
        public readonly ConfidenceLevel confidence;
        public readonly SemanticMeaning[] semanticMeanings;
        public readonly string text;
        public readonly DateTime phraseStartTime;
        public readonly TimeSpan phraseDuration;

        /// <summary>All that HoloVoice knows, such as the target.</summary>
        public readonly Command command;

        internal PhraseRecognizedEventArgs(Command command, string text, SemanticMeaning[] meanings)
        {
            (this.command, this.text, semanticMeanings, confidence) = (command, text, meanings, Levels.Of(command.Confidence));
            phraseDuration = TimeSpan.FromTicks(10 * (command.EndUs - command.StartUs));
            phraseStartTime = DateTime.Now.AddTicks(phraseDuration == TimeSpan.Zero ? 0 : 10 * (command.StartUs - Clock.NowUs));
        }
    }

    internal static class Levels
    {
        static readonly double[] Floors = { 0.8, 0.5, 0.2, 0.05 };

        public static double Least(ConfidenceLevel level) => Floors[(int)level];

        public static ConfidenceLevel Of(double confidence)
        {
            int level = Array.FindIndex(Floors, floor => confidence >= floor);
            return level < 0 ? ConfidenceLevel.Rejected : (ConfidenceLevel)level;
        }
    }
}
