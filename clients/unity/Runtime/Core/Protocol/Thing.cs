using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>
    /// An item of the scene: the fields that <see cref="SceneObject"/> and <see cref="SceneAnchor"/> share.
    /// In an update, a field that is left null keeps its value.
    /// </summary>
    public abstract class Thing
    {
        public string Id;

        /// <summary>What the wearer calls it.</summary>
        public string Name;

        /// <summary>Which of the vocabulary's scene lists it joins.</summary>
        public string Kind;

        /// <summary>What a chat endpoint is told about it.</summary>
        public string Context;

        /// <summary>Its other spoken names.</summary>
        public IReadOnlyList<string> Aliases;

        public Position? Position;

        /// <summary>Its size in metres, for the server to test rays against.</summary>
        public float? Radius;

        private protected Thing() { }

        /// <summary>Returns a copy whose null fields are filled from the old version, which may itself be null.</summary>
        internal virtual Thing MergedOver(Thing old)
        {
            var merged = (Thing)MemberwiseClone();
            merged.Name ??= old?.Name;
            merged.Kind ??= old?.Kind;
            merged.Context ??= old?.Context;
            merged.Position ??= old?.Position;
            merged.Radius ??= old?.Radius;
            merged.Aliases = Aliases?.ToArray() ?? old?.Aliases;
            return merged;
        }

        internal virtual JsonWriter WriteTo(JsonWriter json) => json
            .Add("id", Id)
            .Add("name", Name)
            .AddList("aliases", Aliases)
            .Add("kind", Kind)
            .Add("position", Position)
            .AddReal("radius", Radius)
            .Add("context", Context);
    }

    /// <summary>An object in the scene that a command can name or be aimed at.</summary>
    public sealed class SceneObject : Thing
    {
        /// <summary>The id of the anchor that it belongs to, and is removed with.</summary>
        public string Anchor;

        internal override Thing MergedOver(Thing old)
        {
            var merged = (SceneObject)base.MergedOver(old);
            merged.Anchor ??= (old as SceneObject)?.Anchor;
            return merged;
        }

        internal override JsonWriter WriteTo(JsonWriter json) => base.WriteTo(json).Add("anchor", Anchor);
    }

    /// <summary>A tracked place in the scene, such as a spatial anchor, that objects can belong to.</summary>
    public sealed class SceneAnchor : Thing
    {
        /// <summary>Its time to live: it expires this long after its last update.</summary>
        public long? TtlMs;

        internal override Thing MergedOver(Thing old)
        {
            var merged = (SceneAnchor)base.MergedOver(old);
            merged.TtlMs ??= (old as SceneAnchor)?.TtlMs;
            return merged;
        }

        internal override JsonWriter WriteTo(JsonWriter json) => base.WriteTo(json).Add("ttl_ms", TtlMs);
    }
}
