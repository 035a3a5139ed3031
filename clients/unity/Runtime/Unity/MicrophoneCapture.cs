using System;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>Records from Unity's microphone, and sends the audio to the client. It opens the microphone again if it stops.</summary>
    internal sealed class MicrophoneCapture
    {
        const int PreferredRate = 16_000;
        const int ChunksPerSecond = 100;
        const int ClipSeconds = 4;
        const long OverrunUs = (ClipSeconds - 1) * 1_000_000L; // after so long a frame, the unread audio counts as overwritten
        const long StallUs = 2_000_000;
        const long RetryIntervalUs = 2_000_000;

        readonly string device;
        AudioClip clip; // the ring buffer that Unity records into
        float[] interleaved;
        float[] mono;
        int readPosition;
        long lastUpdateUs;
        long lastAudioUs;
        long retryAtUs;
        bool hasWarned;

        public MicrophoneCapture(string device) => this.device = string.IsNullOrEmpty(device) ? null : device;

        /// <summary>Sends all that has been recorded since the last call.</summary>
        public void Update(VoiceClient client)
        {
            long nowUs = Clock.NowUs;
            if (clip == null && nowUs >= retryAtUs) Start(client);
            if (clip == null) return;

            int writePosition = Microphone.GetPosition(device);
            if (nowUs - lastUpdateUs > OverrunUs)
            {
                readPosition = writePosition;
                lastAudioUs = nowUs;
            }
            lastUpdateUs = nowUs;

            int unread = (writePosition - readPosition + clip.samples) % clip.samples;
            while (unread >= mono.Length)
            {
                ReadChunk();
                client.SendAudio(mono, nowUs - unread * 1_000_000L / clip.frequency);
                readPosition = (readPosition + mono.Length) % clip.samples;
                lastAudioUs = nowUs;
                unread -= mono.Length;
            }
            if (nowUs - lastAudioUs > StallUs) Stop(); // it was unplugged, or taken during sleep
        }

        public void Stop()
        {
            if (clip == null) return;
            Microphone.End(device);
            UnityEngine.Object.Destroy(clip);
            clip = null;
        }

        void Start(VoiceClient client)
        {
            retryAtUs = Clock.NowUs + RetryIntervalUs;
            clip = Open();
            if (clip == null)
            {
                WarnOnce();
                return;
            }
            client.SampleRate = clip.frequency;
            mono = new float[clip.frequency / ChunksPerSecond];
            interleaved = new float[mono.Length * clip.channels];
            readPosition = 0;
            hasWarned = false;
            lastUpdateUs = Clock.NowUs;
            lastAudioUs = Clock.NowUs;
        }

        /// <summary>Returns the clip that the microphone records into, or null if it cannot be opened.</summary>
        AudioClip Open()
        {
#if UNITY_ANDROID && !UNITY_EDITOR
            if (!UnityEngine.Android.Permission.HasUserAuthorizedPermission(UnityEngine.Android.Permission.Microphone))
            {
                if (!hasWarned) UnityEngine.Android.Permission.RequestUserPermission(UnityEngine.Android.Permission.Microphone);
                return null;
            }
#endif
            if (Microphone.devices.Length == 0) return null;
            if (device != null && Array.IndexOf(Microphone.devices, device) < 0) return null;
            Microphone.GetDeviceCaps(device, out int minRate, out int maxRate);
            bool takesAnyRate = maxRate == 0;
            int rate = takesAnyRate ? PreferredRate : Math.Max(minRate, Math.Min(maxRate, PreferredRate));
            return Microphone.Start(device, true, ClipSeconds, rate);
        }

        /// <summary>Reads the next chunk, and mixes its channels down to mono.</summary>
        void ReadChunk()
        {
            clip.GetData(interleaved, readPosition);
            Array.Clear(mono, 0, mono.Length);
            int channels = clip.channels;
            for (int i = 0; i < interleaved.Length; i++) mono[i / channels] += interleaved[i] / channels;
        }

        void WarnOnce()
        {
            if (hasWarned) return;
            Debug.LogWarning($"HoloVoice cannot open {device ?? "a microphone"}. Check that it is there, and that the app may use it.");
            hasWarned = true;
        }
    }
}
