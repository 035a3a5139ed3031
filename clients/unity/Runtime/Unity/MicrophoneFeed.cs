using System;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>Moves what the microphone has recorded to the client, and opens it again when it stops.</summary>
    internal sealed class MicrophoneFeed
    {
        const int Rate = 16_000;
        const int ClipSeconds = 4;
        const long RetryUs = 2_000_000;

        readonly string device;
        AudioClip clip;
        float[] chunk, mono;
        int read;
        long pumpedUs, movedUs, retryAtUs;
        bool hasWarned;

        public MicrophoneFeed(string device) => this.device = string.IsNullOrEmpty(device) ? null : device;

        public void Pump(VoiceClient client)
        {
            long nowUs = Clock.NowUs;
            if (clip == null && (nowUs < retryAtUs || !Start(client))) return;
            int position = Microphone.GetPosition(device);
            if (nowUs - pumpedUs > (ClipSeconds - 1) * 1_000_000L) (read, movedUs) = (position, nowUs); // it has been overwritten
            pumpedUs = nowUs;
            for (int left = (position - read + clip.samples) % clip.samples; left >= mono.Length; left -= mono.Length)
            {
                clip.GetData(chunk, read);
                Array.Clear(mono, 0, mono.Length);
                for (int i = 0, channels = clip.channels; i < chunk.Length; i++) mono[i / channels] += chunk[i] / channels;
                client.SendAudio(mono, nowUs - left * 1_000_000L / clip.frequency);
                (read, movedUs) = ((read + mono.Length) % clip.samples, nowUs);
            }
            if (nowUs - movedUs > RetryUs) Stop(); // unplugged, or taken during sleep
        }

        public void Stop()
        {
            if (clip == null) return;
            Microphone.End(device);
            UnityEngine.Object.Destroy(clip);
            clip = null;
        }

        bool Start(VoiceClient client)
        {
            retryAtUs = Clock.NowUs + RetryUs;
#if UNITY_ANDROID && !UNITY_EDITOR
            if (!UnityEngine.Android.Permission.HasUserAuthorizedPermission(UnityEngine.Android.Permission.Microphone))
            {
                if (!hasWarned) UnityEngine.Android.Permission.RequestUserPermission(UnityEngine.Android.Permission.Microphone);
                return Warn();
            }
#endif
            if (Microphone.devices.Length == 0 || device != null && Array.IndexOf(Microphone.devices, device) < 0) return Warn();
            Microphone.GetDeviceCaps(device, out int least, out int most);
            clip = Microphone.Start(device, true, ClipSeconds, most == 0 ? Rate : Math.Max(least, Math.Min(most, Rate)));
            if (clip == null) return Warn();
            client.SampleRate = clip.frequency;
            mono = new float[clip.frequency / 100];
            chunk = new float[mono.Length * clip.channels];
            (read, hasWarned, pumpedUs, movedUs) = (0, false, Clock.NowUs, Clock.NowUs);
            return true;
        }

        bool Warn()
        {
            if (!hasWarned) Debug.LogWarning($"HoloVoice cannot open {device ?? "a microphone"}. Check that it is there, and that the app may use it.");
            hasWarned = true;
            return false;
        }
    }
}
