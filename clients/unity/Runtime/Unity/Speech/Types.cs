using System;

// Replacements for the types of UnityEngine.Windows.Speech.
// Names, values and casing follow Unity's, so that only a `using` changes.
namespace HoloVoice.Speech
{
    /// <summary>How sure the recogniser is of a phrase.</summary>
    public enum ConfidenceLevel { High, Medium, Low, Rejected }

    /// <summary>Whether a recogniser is listening.</summary>
    public enum SpeechSystemStatus { Stopped, Running, Failed }

    /// <summary>What a dictation is about. HoloVoice ignores it.</summary>
    public enum DictationTopicConstraint { WebSearch, Form, Dictation }

    /// <summary>Why a dictation has ended.</summary>
    public enum DictationCompletionCause
    {
        Complete,
        AudioQualityFailure,
        Canceled,
        TimeoutExceeded,
        PauseLimitExceeded,
        NetworkFailure,
        MicrophoneUnavailable,
        UnknownError,
    }

    /// <summary>What has gone wrong in phrase recognition. HoloVoice raises only GrammarCompilationFailure.</summary>
    public enum SpeechError
    {
        NoError,
        TopicLanguageNotSupported,
        GrammarLanguageMismatch,
        GrammarCompilationFailure,
        AudioQualityFailure,
        PauseLimitExceeded,
        TimeoutExceeded,
        NetworkFailure,
        MicrophoneUnavailable,
        UnknownError,
    }

    /// <summary>The name and the value of one of a grammar's slots.</summary>
    public struct SemanticMeaning
    {
        public string key;
        public string[] values;
    }

    /// <summary>A recognised phrase, with its confidence and its timing.</summary>
    public readonly struct PhraseRecognizedEventArgs
    {
        public readonly ConfidenceLevel confidence;
        public readonly SemanticMeaning[] semanticMeanings;
        public readonly string text;
        public readonly DateTime phraseStartTime;
        public readonly TimeSpan phraseDuration;

        /// <summary>The full command, with what Unity's type lacks, such as the target.</summary>
        public readonly Command command;

        internal PhraseRecognizedEventArgs(Command command, string text, SemanticMeaning[] meanings)
        {
            const long TicksPerUs = 10;
            this.command = command;
            this.text = text;
            semanticMeanings = meanings;
            confidence = ConfidenceThresholds.LevelOf(command.Confidence);
            phraseDuration = TimeSpan.FromTicks(TicksPerUs * (command.EndUs - command.StartUs));
            phraseStartTime = DateTime.Now.AddTicks(phraseDuration == TimeSpan.Zero ? 0 : TicksPerUs * (command.StartUs - Clock.NowUs));
        }
    }
}
