using System;
using System.Collections.Generic;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>Makes an object something that a command can name, or with a collider, be aimed at.</summary>
    [DisallowMultipleComponent, AddComponentMenu("HoloVoice/Voice Target")]
    public sealed class VoiceTarget : MonoBehaviour
    {
        [Tooltip("What the wearer calls it. Leave it empty for something that is only looked at.")]
        public string spokenName = "";

        public string[] aliases = Array.Empty<string>();

        [Tooltip("Which of the vocabulary's scene lists it joins.")]
        public string kind = "";

        [Tooltip("What a chat endpoint is told about it.")]
        public string context = "";

        static readonly Dictionary<string, VoiceTarget> Known = new Dictionary<string, VoiceTarget>();
        static int count;
        string id;
        VoiceClient client;

        public string Id => id ??= $"target-{++count}";

        public static IEnumerable<VoiceTarget> All => Known.Values;

        /// <summary>From a command's target, a pointer's object or a scene slot. Null if it is gone.</summary>
        public static VoiceTarget Find(string id) => id != null && Known.TryGetValue(id, out VoiceTarget found) ? found : null;

        /// <summary>Call it after changing a field.</summary>
        public void Refresh()
        {
            if (!isActiveAndEnabled) return;
            Known[Id] = this;
            client = VoiceAssistant.Shared.Client;
            client.Put(new SceneObject { Id = Id, Name = spokenName, Aliases = aliases, Kind = kind, Context = context });
        }

        void OnEnable() => Refresh();

        void OnDisable()
        {
            Known.Remove(Id);
            client?.Remove(Id);
        }
    }
}
