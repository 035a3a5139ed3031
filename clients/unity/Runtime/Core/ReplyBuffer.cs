using System;
using System.Buffers.Binary;

namespace HoloVoice
{
    /// <summary>Reply audio, between the frame that receives it and the audio thread that plays it.</summary>
    public sealed class ReplyBuffer
    {
        const int Capacity = 1 << 17; // over two seconds, where the server runs 0.3 s ahead

        readonly short[] ring = new short[Capacity];
        long written;
        double read;
        int rate;
        (long At, long Reply, long ReceivedUs, long PlayedUs) first = (-1, 0, 0, 0);

        /// <summary>From <see cref="Read"/> to the ear, for the trace.</summary>
        public long OutputLatencyUs { get; set; }

        internal ReplyBuffer() { }

        /// <summary>Fills it with mono audio at this rate, or with silence. Any thread may call this.</summary>
        public void Read(Span<float> output, int outputRate)
        {
            lock (ring)
            {
                for (int i = 0; i < output.Length; i++)
                {
                    long at = (long)read;
                    output[i] = at < written ? Interpolated(at, (float)(read - at)) / 32768 : 0;
                    if (at >= written) continue;
                    if (first.At >= 0 && at >= first.At && first.PlayedUs == 0)
                    {
                        first.PlayedUs = Clock.NowUs + OutputLatencyUs + i * 1_000_000L / outputRate;
                    }
                    read += (double)rate / outputRate;
                }
            }
        }

        internal void Write(ReadOnlySpan<byte> message, int sampleRate, long receivedUs)
        {
            lock (ring)
            {
                rate = sampleRate;
                if (BinaryPrimitives.ReadUInt32LittleEndian(message.Slice(4)) == 0)
                {
                    first = (written, BinaryPrimitives.ReadUInt32LittleEndian(message), receivedUs, 0);
                }
                for (int at = 8; at + 1 < message.Length; at += 2)
                {
                    ring[written++ % Capacity] = BinaryPrimitives.ReadInt16LittleEndian(message.Slice(at));
                }
                read = Math.Max(read, written - Capacity + 1);
            }
        }

        internal void Clear()
        {
            lock (ring) (read, first.At) = (written, -1);
        }

        internal bool TakeStart(out long reply, out long receivedUs, out long playedUs)
        {
            lock (ring)
            {
                (reply, receivedUs, playedUs) = (first.Reply, first.ReceivedUs, first.PlayedUs);
                if (playedUs != 0) first = (-1, 0, 0, 0);
                return playedUs != 0;
            }
        }

        // Catmull-Rom. A straight line between the samples of a 22 kHz voice is audibly harsh.
        float Interpolated(long at, float t)
        {
            float a = Sample(at - 1), b = Sample(at), c = Sample(at + 1), d = Sample(at + 2);
            return b + 0.5f * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
        }

        float Sample(long at) => ring[Math.Max(0, Math.Min(written - 1, at)) % Capacity];
    }
}
