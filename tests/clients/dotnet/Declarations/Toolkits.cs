// The members of MRTK3 and MRTK2 that the providers use.
using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Events;

namespace MixedReality.Toolkit
{
    public static class XRSubsystemHelpers
    {
        public static TCinfo ConstructCinfo<TSubsystem, TCinfo>() where TCinfo : new() => new TCinfo();
    }
}

namespace MixedReality.Toolkit.Subsystems
{
    public class MRTKSubsystemAttribute : Attribute
    {
        public string Name { get; set; }
        public string DisplayName { get; set; }
        public string Author { get; set; }
        public Type ProviderType { get; set; }
        public Type SubsystemTypeOverride { get; set; }
        public Type ConfigType { get; set; }
    }

    public class BaseSubsystemConfig : ScriptableObject { }

    public abstract class MRTKSubsystemProvider
    {
        public virtual void Start() { }
        public virtual void Stop() { }
        public virtual void Destroy() { }
        public virtual void Update() { }
    }

    public class KeywordRecognitionSubsystemCinfo { }
    public class DictationSubsystemCinfo { }
    public class TextToSpeechSubsystemCinfo { }

    public class KeywordRecognitionSubsystem
    {
        public static bool Register(KeywordRecognitionSubsystemCinfo cinfo) => true;

        public abstract class Provider : MRTKSubsystemProvider
        {
            public abstract UnityEvent CreateOrGetEventForKeyword(string keyword);
            public abstract void RemoveKeyword(string keyword);
            public abstract void RemoveAllKeywords();
            public abstract IReadOnlyDictionary<string, UnityEvent> GetAllKeywords();
        }
    }

    public enum DictationEventReason { Complete, TimeoutExceeded, NetworkFailure }

    public class DictationResultEventArgs
    {
        public DictationResultEventArgs(string result, float? confidence) => Result = result;
        public string Result { get; }
    }

    public class DictationSessionEventArgs
    {
        public DictationSessionEventArgs(DictationEventReason reason, string reasonString) => Reason = reason;
        public DictationEventReason Reason { get; }
    }

    public class DictationSubsystem
    {
        public static bool Register(DictationSubsystemCinfo cinfo) => true;

        public abstract class Provider : MRTKSubsystemProvider
        {
            public event Action<DictationResultEventArgs> Recognizing, Recognized;
            public event Action<DictationSessionEventArgs> RecognitionFinished, RecognitionFaulted;
            public abstract void StartDictation();
            public abstract void StopDictation();
            protected void OnRecognizing(DictationResultEventArgs eventArgs) => Recognizing?.Invoke(eventArgs);
            protected void OnRecognized(DictationResultEventArgs eventArgs) => Recognized?.Invoke(eventArgs);
            protected void OnRecognitionFinished(DictationSessionEventArgs eventArgs) => RecognitionFinished?.Invoke(eventArgs);
            protected void OnRecognitionFaulted(DictationSessionEventArgs eventArgs) => RecognitionFaulted?.Invoke(eventArgs);
        }
    }

    public class TextToSpeechSubsystem
    {
        public static bool Register(TextToSpeechSubsystemCinfo cinfo) => true;

        public abstract class Provider : MRTKSubsystemProvider
        {
            public abstract Task<bool> TrySpeak(string phrase, AudioSource audioSource);
        }
    }
}

namespace Microsoft.MixedReality.Toolkit.Utilities
{
    public enum SupportedPlatforms { WindowsUniversal = 1 << 3 }
    public enum AutoStartBehavior { AutoStart, ManualStart }
    public enum RecognitionConfidenceLevel { High, Medium, Low, Unknown }
}

namespace Microsoft.MixedReality.Toolkit
{
    public enum MixedRealityCapability { VoiceCommand, VoiceDictation }

    public interface IMixedRealityCapabilityCheck
    {
        bool CheckCapability(MixedRealityCapability capability);
    }

    public abstract class BaseMixedRealityProfile : ScriptableObject { }

    public class MixedRealityDataProviderAttribute : Attribute
    {
        public MixedRealityDataProviderAttribute(Type serviceInterfaceType, Utilities.SupportedPlatforms runtimePlatforms, string name = "") { }
    }
}

namespace Microsoft.MixedReality.Toolkit.Input
{
    using Utilities;

    public enum InputSourceType { Other, Voice }

    public interface IMixedRealityInputSource { }
    public interface IMixedRealityPointer { }

    public struct SpeechCommands
    {
        public string LocalizedKeyword { get; set; }
        public KeyCode KeyCode { get; set; }
    }

    public class MixedRealitySpeechCommandsProfile : BaseMixedRealityProfile
    {
        public AutoStartBehavior SpeechRecognizerStartBehavior { get; set; }
        public RecognitionConfidenceLevel SpeechRecognitionConfidenceLevel { get; set; } = RecognitionConfidenceLevel.Medium;
        public SpeechCommands[] SpeechCommands { get; set; }
    }

    public class MixedRealityInputSystemProfile : BaseMixedRealityProfile
    {
        public MixedRealitySpeechCommandsProfile SpeechCommandsProfile { get; set; }
    }

    public interface IMixedRealityInputSystem
    {
        MixedRealityInputSystemProfile InputSystemProfile { get; }
        IMixedRealityInputSource RequestNewGenericInputSource(string name, IMixedRealityPointer[] pointers = null, InputSourceType sourceType = InputSourceType.Other);
        void PushModalInputHandler(GameObject inputHandler);
        void PopModalInputHandler();
        void RaiseSpeechCommandRecognized(IMixedRealityInputSource source, RecognitionConfidenceLevel confidence, TimeSpan phraseDuration, DateTime phraseStartTime, SpeechCommands command);
        void RaiseDictationHypothesis(IMixedRealityInputSource source, string dictationHypothesis, AudioClip dictationAudioClip = null);
        void RaiseDictationResult(IMixedRealityInputSource source, string dictationResult, AudioClip dictationAudioClip = null);
        void RaiseDictationComplete(IMixedRealityInputSource source, string dictationResult, AudioClip dictationAudioClip);
        void RaiseDictationError(IMixedRealityInputSource source, string dictationResult, AudioClip dictationAudioClip = null);
    }

    public abstract class BaseInputDeviceManager
    {
        public const uint DefaultPriority = 10;

        protected BaseInputDeviceManager(IMixedRealityInputSystem inputSystem, string name, uint priority, BaseMixedRealityProfile profile) => Service = inputSystem;
        protected IMixedRealityInputSystem Service { get; }
        protected MixedRealityInputSystemProfile InputSystemProfile => Service.InputSystemProfile;
        public virtual void Enable() { }
        public virtual void Disable() { }
        public virtual void Update() { }
    }

    public interface IMixedRealitySpeechSystem
    {
        bool IsRecognitionActive { get; }
        void StartRecognition();
        void StopRecognition();
    }

    public interface IMixedRealityDictationSystem
    {
        bool IsListening { get; }
        void StartRecording(GameObject listener, float initialSilenceTimeout = 5, float autoSilenceTimeout = 20, int recordingTime = 10, string micDeviceName = "");
        Task StartRecordingAsync(GameObject listener, float initialSilenceTimeout = 5, float autoSilenceTimeout = 20, int recordingTime = 10, string micDeviceName = "");
        void StopRecording();
        Task<AudioClip> StopRecordingAsync();
        AudioClip AudioClip { get; }
    }
}
