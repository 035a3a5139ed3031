using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace HoloVoice.Speech
{
    public abstract class PhraseRecognizer : IDisposable
    {
        public delegate void PhraseRecognizedDelegate(PhraseRecognizedEventArgs args);

        internal const string KeywordsPrefix = "recognizer-";

        static int count;

        private protected PhraseRecognizer(Vocabulary vocabulary, ConfidenceLevel least)
        {
            (Vocabulary, Id) = (vocabulary, $"{(vocabulary.Keywords == null ? "grammar-" : KeywordsPrefix)}{++count}");
            vocabulary.Strictness = Levels.Least(least);
        }

        public event PhraseRecognizedDelegate OnPhraseRecognized;

        public bool IsRunning => PhraseRecognitionSystem.Has(this);

        internal string Id { get; }

        internal Vocabulary Vocabulary { get; }

        public void Start()
        {
            if (!IsRunning) PhraseRecognitionSystem.Add(this);
        }

        public void Stop() => PhraseRecognitionSystem.Remove(this);

        public void Dispose() => Stop();

        internal void Offer(Command command)
        {
            bool isSureEnough = command.Vocabulary == Id || command.Confidence >= Vocabulary.Strictness;
            if (IsRunning && isSureEnough && Read(command) is PhraseRecognizedEventArgs phrase) OnPhraseRecognized?.Invoke(phrase);
        }

        private protected abstract PhraseRecognizedEventArgs? Read(Command command);
    }

    public sealed class KeywordRecognizer : PhraseRecognizer
    {
        public KeywordRecognizer(string[] keywords, ConfidenceLevel minimumConfidence = ConfidenceLevel.Medium)
            : base(new Vocabulary { Keywords = Spoken(keywords) }, minimumConfidence) => Keywords = keywords.ToArray();

        public IEnumerable<string> Keywords { get; }

        static string[] Spoken(string[] keywords) => (keywords ?? throw new ArgumentNullException(nameof(keywords)))
            .Where(each => !string.IsNullOrWhiteSpace(each)).Select(each => each.Trim()).Distinct(StringComparer.OrdinalIgnoreCase).ToArray();

        // Apps look the text up in a dictionary, so it is the keyword exactly as they wrote it.
        private protected override PhraseRecognizedEventArgs? Read(Command command)
        {
            string own = Keywords.FirstOrDefault(each => string.Equals(each?.Trim(), command.Intent, StringComparison.OrdinalIgnoreCase));
            return own == null ? (PhraseRecognizedEventArgs?)null : new PhraseRecognizedEventArgs(command, own, null);
        }
    }

    public sealed class GrammarRecognizer : PhraseRecognizer
    {
        public GrammarRecognizer(string grammarFilePath, ConfidenceLevel minimumConfidence = ConfidenceLevel.Medium)
            : base(new Vocabulary { Document = File.ReadAllText(grammarFilePath) }, minimumConfidence) => GrammarFilePath = grammarFilePath;

        public string GrammarFilePath { get; }

        private protected override PhraseRecognizedEventArgs? Read(Command command)
        {
            Message slots = command.Slots;
            var meanings = slots.Fields.Keys.Select(key => new SemanticMeaning { key = key, values = new[] { slots.Text(key) } });
            return new PhraseRecognizedEventArgs(command, command.Text.TrimEnd('.', '!', '?'), slots.Fields.Count == 0 ? null : meanings.ToArray());
        }
    }
}
