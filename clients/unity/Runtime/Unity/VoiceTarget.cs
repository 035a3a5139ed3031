using System;
using System.Collections.Generic;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>The component that lets commands name a GameObject and, if it has a collider, be aimed at it.</summary>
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

        static readonly Dictionary<string, VoiceTarget> ById = new Dictionary<string, VoiceTarget>();
        static int count;
        string id;
        VoiceClient client;

        /// <summary>The id by which the server and commands refer to it.</summary>
        public string Id => id ??= $"target-{++count}";

        /// <summary>Every target that is enabled.</summary>
        public static IEnumerable<VoiceTarget> All => ById.Values;

        /// <summary>Looks up a command's target, a pointer's object or a scene slot's value. Returns null if it is gone.</summary>
        public static VoiceTarget Find(string id) => id != null && ById.TryGetValue(id, out VoiceTarget found) ? found : null;

        /// <summary>Sends the fields to the server. Call it after changing one.</summary>
        public void Refresh()
        {
            if (!isActiveAndEnabled) return;
            ById[Id] = this;
            client = VoiceAssistant.Shared.Client;
            client.Put(new SceneObject { Id = Id, Name = spokenName, Aliases = aliases, Kind = kind, Context = context });
        }

        void OnEnable() => Refresh();

        void OnDisable()
        {
            ById.Remove(Id);
            client?.Remove(Id);
        }
    }
}
