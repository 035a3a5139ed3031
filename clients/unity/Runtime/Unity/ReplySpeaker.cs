using System;
using System.Linq;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>
    /// Plays replies through a spatialised source. A streamed clip would buffer for hundreds of milliseconds,
    /// so the source loops a clip of ones, which carries Unity's panning, and this multiplies the voice into it.
    /// </summary>
    [AddComponentMenu("")]
    internal sealed class ReplySpeaker : MonoBehaviour
    {
        ReplyBuffer replies;
        float[] voice = new float[4096];
        int outputRate;
        Vector3? place;

        public AudioSource Source { get; private set; }

        public static ReplySpeaker Under(Transform parent, VoiceClient client)
        {
            var holder = new GameObject("Replies");
            holder.transform.SetParent(parent, false);
            AudioSource source = holder.AddComponent<AudioSource>();
            ReplySpeaker speaker = holder.AddComponent<ReplySpeaker>();
            (speaker.Source, speaker.replies) = (source, client.Replies);
            (source.loop, source.spatialBlend, source.dopplerLevel) = (true, 1, 0);
            source.spatialize = source.spatializePostEffects = true;
            client.MessageReceived += message =>
            {
                if (message.Type == "reply_start") speaker.place = message.Position("position")?.ToVector3();
            };
            return speaker;
        }

        /// <summary>A reply with no position comes from just ahead of the wearer.</summary>
        public void Follow(Camera head)
        {
            if (place != null) transform.position = place.Value;
            else if (head != null) transform.position = head.transform.position + head.transform.forward;
            if (!Source.isPlaying && !AudioListener.pause) Play(); // also after a change of output device
        }

        void Play()
        {
            outputRate = AudioSettings.outputSampleRate;
            if (outputRate == 0) return; // audio is disabled in the project
            AudioSettings.GetDSPBufferSize(out int length, out int buffers);
            replies.OutputLatencyUs = 1_000_000L * length * buffers / outputRate;
            if (Source.clip == null) Source.clip = AudioClip.Create("HoloVoice", 1024, 1, outputRate, false);
            Source.clip.SetData(Enumerable.Repeat(1f, 1024).ToArray(), 0);
            Source.Play();
        }

        void OnAudioFilterRead(float[] data, int channels)
        {
            if (voice.Length < data.Length) voice = new float[data.Length];
            if (outputRate > 0) replies.Read(voice.AsSpan(0, data.Length / channels), outputRate);
            for (int i = 0; i < data.Length; i++) data[i] *= voice[i / channels];
        }
    }
}
