using System;
using System.Buffers.Binary;
using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    // What the app sends. A method that returns false sent nothing; the others are remembered for each later connection.
    public sealed partial class VoiceClient
    {
        const int MaxMessageBytes = 256 * 1024;
        const int BatchBytes = 64 * 1024;
        const int MaxIdChars = 256;
        const int AudioHeader = 16, AudioSamples = 2048;
        const long GapUs = 250_000; // more than a microphone's jitter

        readonly JsonWriter json = new JsonWriter();
        readonly VocabularyMemory vocabularies = new VocabularyMemory();
        readonly SceneMemory scene = new SceneMemory();
        readonly byte[] audio = new byte[AudioHeader + 2 * AudioSamples];
        Listening? listening;
        long audioIndex;
        long? nextAudioUs;

        /// <summary>Changing it makes the client connect again.</summary>
        public int SampleRate
        {
            get => options.SampleRate;
            set
            {
                if (value == options.SampleRate) return;
                (options.SampleRate, link) = (value, null);
                dialer.Restart("the microphone's rate has changed");
            }
        }

        /// <summary>It changes whenever <see cref="ActiveKeywords"/> may have.</summary>
        public long VocabularyRevision => vocabularies.Revision;

        /// <summary>The keywords that need no gaze, for a recogniser that stands in while the server is lost.</summary>
        public IEnumerable<string> ActiveKeywords => Keywords().Select(each => each.Phrase).Distinct(StringComparer.OrdinalIgnoreCase);

        /// <summary>Raises the command of a keyword that such a recogniser heard.</summary>
        public void FireKeyword(string phrase, double confidence, string target = null)
        {
            foreach ((string id, string own) in Keywords().Where(each => each.Phrase.Equals(phrase, StringComparison.OrdinalIgnoreCase)).Take(1).ToArray())
            {
                CommandRecognized?.Invoke(new Command(Message.Of(
                    "command", ("vocabulary", id), ("intent", own), ("text", own), ("confidence", confidence), ("target", target))));
            }
        }

        /// <summary>Mono samples from -1 to 1, and when the first was captured, by <see cref="Clock.NowUs"/>.</summary>
        public void SendAudio(ReadOnlySpan<float> samples, long captureUs)
        {
            if (captureUs - nextAudioUs is long lateUs && lateUs > GapUs) audioIndex += lateUs * SampleRate / 1_000_000;
            while (samples.Length > 0)
            {
                int count = Math.Min(samples.Length, AudioSamples);
                BinaryPrimitives.WriteInt64LittleEndian(audio, audioIndex);
                BinaryPrimitives.WriteInt64LittleEndian(audio.AsSpan(8), captureUs);
                for (int i = 0; i < count; i++)
                {
                    float sample = float.IsNaN(samples[i]) ? 0 : Math.Max(-1, Math.Min(1, samples[i]));
                    BinaryPrimitives.WriteInt16LittleEndian(audio.AsSpan(AudioHeader + 2 * i), (short)Math.Round(sample * short.MaxValue));
                }
                link?.Outbox.Put(audio.AsSpan(0, AudioHeader + 2 * count), isText: false, isStream: true);
                samples = samples.Slice(count);
                audioIndex += count;
                nextAudioUs = captureUs += count * 1_000_000L / SampleRate;
            }
        }

        /// <summary>Adds or replaces one; or with null, removes it.</summary>
        public void SetVocabulary(string id, Vocabulary vocabulary)
        {
            bool isEmpty = !(vocabulary?.Keywords?.Count > 0) && string.IsNullOrWhiteSpace(vocabulary?.Document);
            Vocabulary kept = isEmpty ? null : vocabulary.With(vocabulary.IsEnabled);
            vocabularies.Note(id, kept, isNew: true, SendVocabulary(Checked(id), kept));
        }

        public void EnableVocabulary(string id, bool isEnabled)
        {
            Vocabulary known = vocabularies[id] ?? throw new ArgumentException($"there is no vocabulary \"{id}\"");
            bool isSent = Send(json.Begin("vocabulary").Add("id", id).Add("enabled", isEnabled));
            vocabularies.Note(id, known.With(isEnabled), isNew: false, isSent);
        }

        /// <summary>Adds or updates an object or an anchor.</summary>
        public void Put(Thing thing)
        {
            Checked(thing.Id);
            Expire();
            SendThings(thing is SceneAnchor ? "anchors" : "objects", new[] { scene.Note(thing) });
        }

        /// <summary>An anchor takes its objects with it. Remove one when its tracking is lost.</summary>
        public void Remove(string id)
        {
            scene.Remove(Checked(id));
            Send(json.Begin("scene").AddList("remove", new[] { id }));
        }

        public void Listen(Listening change)
        {
            listening = change.Over(listening ?? default);
            Send(change.Write(json.Begin("listen")));
        }

        /// <summary>Says what "it" stands for.</summary>
        public bool SetIt(string id) => Send(json.Begin("scene").Add("it", id));

        public bool Say(string text, string id = null, bool replace = false, Position? position = null, string anchor = null) => Send(
            json.Begin("say").Add("text", text).Add("id", id).Add("replace", replace ? true : (bool?)null).Add("position", position).Add("anchor", anchor));

        public bool Hush()
        {
            (isHushed, hushedUtterance) = (true, lastUtterance);
            Replies.Clear();
            return Send(json.Begin("hush"));
        }

        /// <summary>Has a text treated as if it had been spoken.</summary>
        public bool SendText(string text) => Send(json.Begin("text").Add("text", text));

        /// <summary>A note is exclusive, and ends on silence.</summary>
        public bool StartDictation(bool isNote = false, long? silenceMs = null) =>
            Send(json.Begin("dictation").Add("mode", isNote ? "note" : null).Add("silence_ms", silenceMs));

        public bool StopDictation() => Send(json.Begin("dictation").Add("active", false));

        public bool AskForHelp() => Send(json.Begin("help"));

        /// <summary>Puts a marker in the server's trace.</summary>
        public bool Mark(string text) => Send(json.Begin("marker").Add("text", text).Add("time_us", Clock.NowUs));

        IEnumerable<(string Id, string Phrase)> Keywords() => vocabularies.All.Reverse()
            .Where(each => each.Vocabulary.IsEnabled && each.Vocabulary.Object == null).OrderBy(each => !each.Vocabulary.IsMenu)
            .SelectMany(each => each.Vocabulary.Keywords ?? Array.Empty<string>(), (each, phrase) => (each.Id, phrase));

        void Restore()
        {
            if (listening is Listening chosen) Send(chosen.Write(json.Begin("listen")));
            SendThings("anchors", scene.Anchors);
            SendThings("objects", scene.Objects);
            foreach ((string id, Vocabulary vocabulary) in vocabularies.All) SendVocabulary(id, vocabulary);
            vocabularies.NoteAllSent();
        }

        bool SendVocabulary(string id, Vocabulary vocabulary)
        {
            json.Begin("vocabulary").Add("id", id);
            return Send(vocabulary?.Write(json) ?? json);
        }

        void SendThings(string kind, IEnumerable<Thing> things)
        {
            using IEnumerator<Thing> each = things.GetEnumerator();
            for (bool hasMore = each.MoveNext(); hasMore; Send(json.Close(']')))
            {
                json.Begin("scene").Open(kind, '[');
                for (; hasMore && json.Written.Length < BatchBytes; hasMore = each.MoveNext()) each.Current.Write(json.Open(null, '{')).Close('}');
            }
        }

        bool Send(JsonWriter unended)
        {
            ReadOnlySpan<byte> message = unended.End();
            if (message.Length > MaxMessageBytes) throw new ArgumentException($"the message has {message.Length} bytes; the limit is {MaxMessageBytes}");
            return link != null && !link.IsOver && link.Outbox.Put(message, isText: true);
        }

        static string Checked(string id) =>
            id?.Length > 0 && id.Length <= MaxIdChars ? id : throw new ArgumentException($"an id must have 1 to {MaxIdChars} characters");
    }
}
