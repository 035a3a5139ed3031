using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>A set of phrases for the server to listen for. Give it either keywords or a document.</summary>
    public sealed class Vocabulary
    {
        public IReadOnlyList<string> Keywords;

        /// <summary>The text of a vocabulary file: YAML, SRGS or an MRTK2 profile.</summary>
        public string Document;

        /// <summary>A menu's phrases win over the app's other ones.</summary>
        public bool IsMenu;

        /// <summary>An object's id. The vocabulary is then active only while that object is the target.</summary>
        public string Object;

        public bool IsEnabled = true;

        /// <summary>The least confidence at which a command fires. It must be below 1.</summary>
        public double? Strictness;

        internal bool IsEmpty => (Keywords == null || Keywords.Count == 0) && string.IsNullOrWhiteSpace(Document);

        internal Vocabulary Copy(bool isEnabled)
        {
            var copy = (Vocabulary)MemberwiseClone();
            copy.IsEnabled = isEnabled;
            copy.Keywords = Keywords?.ToArray();
            return copy;
        }

        internal JsonWriter WriteTo(JsonWriter json) => json
            .AddList("keywords", Keywords)
            .Add("document", Document)
            .Add("scope", IsMenu && Object == null ? "menu" : null)
            .Add("object", Object)
            .Add("enabled", IsEnabled ? (bool?)null : false)
            .AddReal("strictness", Strictness);
    }
}
