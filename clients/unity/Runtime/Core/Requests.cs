using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>Give it keywords or a document, which may be YAML, SRGS or an MRTK2 profile.</summary>
    public sealed class Vocabulary
    {
        public IReadOnlyList<string> Keywords;
        public string Document;

        /// <summary>Its phrases win over the app's.</summary>
        public bool IsMenu;

        /// <summary>It is active only while this object is the target.</summary>
        public string Object;

        public bool IsEnabled = true;

        /// <summary>The least confidence that fires, below 1.</summary>
        public double? Strictness;

        internal Vocabulary With(bool isEnabled)
        {
            var copy = (Vocabulary)MemberwiseClone();
            (copy.IsEnabled, copy.Keywords) = (isEnabled, Keywords?.ToArray());
            return copy;
        }

        internal JsonWriter Write(JsonWriter json) => json
            .AddList("keywords", Keywords).Add("document", Document)
            .Add("scope", IsMenu && Object == null ? "menu" : null).Add("object", Object)
            .Add("enabled", IsEnabled ? (bool?)null : false).AddReal("strictness", Strictness);
    }

    /// <summary>What an update leaves null stays as it is.</summary>
    public abstract class Thing
    {
        public string Id, Name, Kind, Context;
        public IReadOnlyList<string> Aliases;
        public Position? Position;
        public float? Radius;

        private protected Thing() { }

        internal virtual Thing Over(Thing old)
        {
            var merged = (Thing)MemberwiseClone();
            (merged.Name, merged.Kind, merged.Context) = (Name ?? old?.Name, Kind ?? old?.Kind, Context ?? old?.Context);
            (merged.Position, merged.Radius) = (Position ?? old?.Position, Radius ?? old?.Radius);
            merged.Aliases = Aliases?.ToArray() ?? old?.Aliases;
            return merged;
        }

        internal virtual JsonWriter Write(JsonWriter json) => json
            .Add("id", Id).Add("name", Name).AddList("aliases", Aliases).Add("kind", Kind)
            .Add("position", Position).AddReal("radius", Radius).Add("context", Context);
    }

    public sealed class SceneObject : Thing
    {
        public string Anchor;

        internal override Thing Over(Thing old)
        {
            var merged = (SceneObject)base.Over(old);
            merged.Anchor ??= (old as SceneObject)?.Anchor;
            return merged;
        }

        internal override JsonWriter Write(JsonWriter json) => base.Write(json).Add("anchor", Anchor);
    }

    public sealed class SceneAnchor : Thing
    {
        /// <summary>It expires this long after its last update.</summary>
        public long? TtlMs;

        internal override Thing Over(Thing old)
        {
            var merged = (SceneAnchor)base.Over(old);
            merged.TtlMs ??= (old as SceneAnchor)?.TtlMs;
            return merged;
        }

        internal override JsonWriter Write(JsonWriter json) => base.Write(json).Add("ttl_ms", TtlMs);
    }

    /// <summary>How the server listens. What is left null stays as it is.</summary>
    public struct Listening
    {
        /// <summary>always, push_to_talk or wake_word.</summary>
        public string Mode;

        public string WakeWord;
        public bool? Muted, Talking, Levels, DidYouMean, ServerVocabulary;

        internal Listening Over(Listening old) => new Listening
        {
            Mode = Mode ?? (WakeWord == null ? old.Mode : "wake_word"),
            WakeWord = WakeWord ?? old.WakeWord,
            Muted = Muted ?? old.Muted,
            Talking = Talking ?? old.Talking,
            Levels = Levels ?? old.Levels,
            DidYouMean = DidYouMean ?? old.DidYouMean,
            ServerVocabulary = ServerVocabulary ?? old.ServerVocabulary,
        };

        internal JsonWriter Write(JsonWriter json) => json
            .Add("mode", Mode).Add("wake_word", WakeWord).Add("muted", Muted).Add("talking", Talking)
            .Add("levels", Levels).Add("did_you_mean", DidYouMean).Add("server_vocabulary", ServerVocabulary);
    }
}
