using System.Threading.Tasks;
using MixedReality.Toolkit;
using MixedReality.Toolkit.Subsystems;
using UnityEngine;
using UnityEngine.Scripting;

namespace HoloVoice.Mrtk3
{
    /// <summary>It speaks from where the given source is, through the assistant's own.</summary>
    [Preserve]
    [MRTKSubsystem(Name = "org.holovoice.speech", DisplayName = "HoloVoice Text-To-Speech", Author = "HoloVoice",
        ProviderType = typeof(SpeechProvider), SubsystemTypeOverride = typeof(HoloVoiceSpeechSubsystem), ConfigType = typeof(BaseSubsystemConfig))]
    public class HoloVoiceSpeechSubsystem : TextToSpeechSubsystem
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        static void Announce() => Register(XRSubsystemHelpers.ConstructCinfo<HoloVoiceSpeechSubsystem, TextToSpeechSubsystemCinfo>());

        [Preserve]
        class SpeechProvider : Provider
        {
            public override Task<bool> TrySpeak(string phrase, AudioSource audioSource)
            {
                bool isPlaced = audioSource != null && audioSource.spatialBlend > 0;
                return VoiceAssistant.Shared.SayAsync(phrase, isPlaced ? audioSource.transform.position : (Vector3?)null);
            }
        }
    }
}
