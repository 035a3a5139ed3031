using System;

namespace HoloVoice.Speech
{
    /// <summary>Converts between Unity's <see cref="ConfidenceLevel"/> and HoloVoice's confidence, which runs from 0 to 1.</summary>
    internal static class ConfidenceThresholds
    {
        static readonly double[] Minimums = { 0.8, 0.5, 0.2, 0.05 }; // in the order of ConfidenceLevel

        public static double MinimumFor(ConfidenceLevel level) => Minimums[(int)level];

        public static ConfidenceLevel LevelOf(double confidence)
        {
            int level = Array.FindIndex(Minimums, minimum => confidence >= minimum);
            return level < 0 ? ConfidenceLevel.Rejected : (ConfidenceLevel)level;
        }
    }
}
