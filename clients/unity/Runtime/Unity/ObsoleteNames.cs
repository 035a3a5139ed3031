using System;
using System.Threading.Tasks;
using UnityEngine;

// Public names that have a replacement. They keep working, so that existing apps still compile.
namespace HoloVoice
{
    /// <summary>Forwards to <see cref="VoiceAssistant.SayAsync"/>.</summary>
    [Obsolete("Use VoiceAssistant.SayAsync.")]
    public static class Saying
    {
        public static Task<bool> SayAsync(this VoiceAssistant assistant, string text, Vector3? position = null) =>
            assistant.SayAsync(text, position);
    }
}
