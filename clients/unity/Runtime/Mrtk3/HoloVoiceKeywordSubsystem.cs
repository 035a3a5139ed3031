using System;
using System.Collections.Generic;
using System.Linq;
using HoloVoice.Speech;
using MixedReality.Toolkit;
using MixedReality.Toolkit.Subsystems;
using UnityEngine;
using UnityEngine.Events;
using UnityEngine.Scripting;

[assembly: AlwaysLinkAssembly]

namespace HoloVoice.Mrtk3
{
    /// <summary>MRTK3's keyword recognition subsystem, on HoloVoice.</summary>
    [Preserve]
    [MRTKSubsystem(
        Name = "org.holovoice.keywords",
        DisplayName = "HoloVoice Keyword Recognition",
        Author = "HoloVoice",
        ProviderType = typeof(KeywordProvider),
        SubsystemTypeOverride = typeof(HoloVoiceKeywordSubsystem),
        ConfigType = typeof(BaseSubsystemConfig))]
    public class HoloVoiceKeywordSubsystem : KeywordRecognitionSubsystem
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void RegisterSubsystem() =>
            Register(XRSubsystemHelpers.ConstructCinfo<HoloVoiceKeywordSubsystem, KeywordRecognitionSubsystemCinfo>());

        /// <summary>Keeps one <see cref="KeywordRecognizer"/> for all of MRTK3's keywords, and replaces it when they change.</summary>
        [Preserve]
        class KeywordProvider : Provider
        {
            readonly Dictionary<string, UnityEvent> events = new Dictionary<string, UnityEvent>();
            KeywordRecognizer recognizer;
            bool isRunning;
            bool hasChanged;

            public override void Start()
            {
                isRunning = true;
                hasChanged = true;
            }

            public override void Stop()
            {
                recognizer?.Dispose();
                recognizer = null;
                isRunning = false;
            }

            public override void Destroy() => Stop();

            // Each interactable adds its keyword by itself, so a frame's changes go as one.
            public override void Update()
            {
                if (!isRunning || !hasChanged) return;
                KeywordRecognizer old = recognizer;
                recognizer = new KeywordRecognizer(events.Keys.ToArray());
                hasChanged = false;
                recognizer.OnPhraseRecognized += OnPhraseRecognized;
                recognizer.Start();
                old?.Dispose();
            }

            public override UnityEvent CreateOrGetEventForKeyword(string keyword)
            {
                hasChanged |= events.TryAdd(keyword, new UnityEvent());
                return events[keyword];
            }

            public override void RemoveKeyword(string keyword) => hasChanged |= events.Remove(keyword);

            public override void RemoveAllKeywords()
            {
                events.Clear();
                hasChanged = true;
            }

            public override IReadOnlyDictionary<string, UnityEvent> GetAllKeywords() => events;

            void OnPhraseRecognized(PhraseRecognizedEventArgs phrase)
            {
                // A copy, since a listener may add or remove keywords.
                UnityEvent[] matching = events
                    .Where(each => each.Key.Trim().Equals(phrase.text.Trim(), StringComparison.OrdinalIgnoreCase))
                    .Select(each => each.Value)
                    .ToArray();
                foreach (UnityEvent each in matching) each.Invoke();
            }
        }
    }
}
