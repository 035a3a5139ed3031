using System;
using System.Threading.Tasks;
using HoloVoice.Speech;
using Microsoft.MixedReality.Toolkit;
using Microsoft.MixedReality.Toolkit.Input;
using Microsoft.MixedReality.Toolkit.Utilities;
using UnityEngine;
using UnityEngine.Scripting;

namespace HoloVoice.Mrtk2
{
    /// <summary>It keeps no recording: every clip is null, and the recording's time and device are not used.</summary>
    [Preserve, MixedRealityDataProvider(typeof(IMixedRealityInputSystem), (SupportedPlatforms)(-1), "HoloVoice Dictation Input")]
    public class HoloVoiceDictationProvider : BaseInputDeviceManager, IMixedRealityDictationSystem, IMixedRealityCapabilityCheck
    {
        readonly DictationRecognizer recognizer = new DictationRecognizer();
        IMixedRealityInputSource source;
        TaskCompletionSource<AudioClip> ended;
        bool hasListener;
        Action restart; // asked for while the last words of a stopped dictation were still to come
        string soFar;

        [Preserve]
        public HoloVoiceDictationProvider(IMixedRealityInputSystem inputSystem, string name = null, uint priority = DefaultPriority, BaseMixedRealityProfile profile = null)
            : base(inputSystem, name, priority, profile)
        {
            recognizer.DictationHypothesis += text => Service.RaiseDictationHypothesis(source, Joined(text));
            recognizer.DictationResult += (text, _) => Service.RaiseDictationResult(source, soFar = Joined(text));
            recognizer.DictationError += (error, _) => Service.RaiseDictationError(source, error);
            recognizer.DictationComplete += _ => Finish();
        }

        public bool IsListening => restart != null || recognizer.Status == SpeechSystemStatus.Running;

        public bool CheckCapability(MixedRealityCapability capability) => capability == MixedRealityCapability.VoiceDictation;

        public void StartRecording(GameObject listener, float initialSilenceTimeout = 5, float autoSilenceTimeout = 20, int recordingTime = 10, string micDeviceName = "")
        {
            if (IsListening || !Application.isPlaying) return;
            if (ended != null)
            {
                restart = () => StartRecording(listener, initialSilenceTimeout, autoSilenceTimeout);
                return;
            }
            source ??= Service.RequestNewGenericInputSource("HoloVoice dictation", sourceType: InputSourceType.Voice);
            (ended, soFar, hasListener) = (new TaskCompletionSource<AudioClip>(), "", listener != null);
            if (hasListener) Service.PushModalInputHandler(listener);
            (recognizer.InitialSilenceTimeoutSeconds, recognizer.AutoSilenceTimeoutSeconds) = (initialSilenceTimeout, autoSilenceTimeout);
            recognizer.Start();
        }

        public Task StartRecordingAsync(GameObject listener, float initialSilenceTimeout = 5, float autoSilenceTimeout = 20, int recordingTime = 10, string micDeviceName = "")
        {
            StartRecording(listener, initialSilenceTimeout, autoSilenceTimeout, recordingTime, micDeviceName);
            return Task.CompletedTask;
        }

        public void StopRecording()
        {
            restart = null;
            recognizer.Stop();
        }

        public Task<AudioClip> StopRecordingAsync()
        {
            Task<AudioClip> ending = ended?.Task ?? Task.FromResult<AudioClip>(null);
            StopRecording();
            return ending;
        }

        public AudioClip AudioClip => null;

        public override void Disable()
        {
            StopRecording();
            base.Disable();
        }

        string Joined(string text) => $"{soFar} {text}".Trim();

        void Finish()
        {
            TaskCompletionSource<AudioClip> ending = ended;
            Service.RaiseDictationComplete(source, soFar, null);
            if (hasListener) Service.PopModalInputHandler();
            Action next = restart;
            (ended, restart) = (null, null);
            ending.SetResult(null);
            next?.Invoke();
        }
    }
}
