using System;
using System.Diagnostics;

namespace HoloVoice
{
    /// <summary>The clock of every time that the client sends or gets.</summary>
    public static class Clock
    {
        static readonly long Origin = Stopwatch.GetTimestamp();

        public static long NowUs => (long)((Stopwatch.GetTimestamp() - Origin) * (1e6 / Stopwatch.Frequency));

        /// <summary>Unlike the other, this one is sure to run during sleep.</summary>
        internal static long WallMs => DateTime.UtcNow.Ticks / TimeSpan.TicksPerMillisecond;
    }
}
