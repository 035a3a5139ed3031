using System;
using System.Diagnostics;

namespace HoloVoice
{
    /// <summary>The client's monotonic clock. Every time that the client sends or receives is on it.</summary>
    public static class Clock
    {
        static readonly long Origin = Stopwatch.GetTimestamp();

        /// <summary>Microseconds since an arbitrary origin.</summary>
        public static long NowUs => (long)((Stopwatch.GetTimestamp() - Origin) * (1e6 / Stopwatch.Frequency));

        /// <summary>The wall clock. Unlike <see cref="NowUs"/>, it is sure to run while the device sleeps.</summary>
        internal static long WallMs => DateTime.UtcNow.Ticks / TimeSpan.TicksPerMillisecond;
    }
}
