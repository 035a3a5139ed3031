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
    [Preserve]
    [MRTKSubsystem(Name = "org.holovoice.keywords", DisplayName = "HoloVoice Keyword Recognition", Author = "HoloVoice",
        ProviderType = typeof(KeywordProvider), SubsystemTypeOverride = typeof(HoloVoiceKeywordSubsystem), ConfigType = typeof(BaseSubsystemConfig))]
    public class HoloVoiceKeywordSubsystem : KeywordRecognitionSubsystem
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Announce() => Register(XRSubsystemHelpers.ConstructCinfo<HoloVoiceKeywordSubsystem, KeywordRecognitionSubsystemCinfo>());

        [Preserve]
        class KeywordProvider : Provider
        {
            readonly Dictionary<string, UnityEvent> events = new Dictionary<string, UnityEvent>();
            KeywordRecognizer recognizer;
            bool isRunning, hasChanged;

            public override void Start() => isRunning = hasChanged = true;

            public override void Stop()
            {
                recognizer?.Dispose();
                (recognizer, isRunning) = (null, false);
            }

            public override void Destroy() => Stop();

            // Each interactable adds its keyword by itself, so a frame's changes go as one.
            public override void Update()
            {
                if (!isRunning || !hasChanged) return;
                KeywordRecognizer old = recognizer;
                (recognizer, hasChanged) = (new KeywordRecognizer(events.Keys.ToArray()), false);
                recognizer.OnPhraseRecognized += Raise;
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

            void Raise(PhraseRecognizedEventArgs phrase)
            {
                foreach (var each in events.Where(each => each.Key.Trim().Equals(phrase.text.Trim(), StringComparison.OrdinalIgnoreCase)).ToArray()) each.Value.Invoke();
            }
        }
    }
}
