using System;
using System.Buffers.Binary;
using System.Threading;

namespace HoloVoice
{
    /// <summary>Messages on their way to the socket's thread, in two buffers that take turns.</summary>
    internal sealed class Outbox
    {
        const int Header = 4; // the length, negative for text
        const int MaxStreamBacklog = 128 * 1024;
        const int MaxBacklog = 32 << 20;

        readonly object gate = new object();
        byte[] filling = new byte[MaxStreamBacklog + 16 * 1024], draining = new byte[MaxStreamBacklog + 16 * 1024];
        int filled;

        /// <summary>Behind a stalled network, audio and frames would only grow old, so they are dropped.</summary>
        public bool Put(ReadOnlySpan<byte> message, bool isText, bool isStream = false)
        {
            lock (gate)
            {
                if (filled > (isStream ? MaxStreamBacklog : MaxBacklog)) return false;
                int end = filled + Header + message.Length;
                if (end > filling.Length) Array.Resize(ref filling, 2 * end);
                BinaryPrimitives.WriteInt32LittleEndian(filling.AsSpan(filled), isText ? -message.Length : message.Length);
                message.CopyTo(filling.AsSpan(filled + Header));
                filled = end;
                Monitor.Pulse(gate);
                return true;
            }
        }

        public void Drain(ITransport transport, int waitMs)
        {
            int count;
            lock (gate)
            {
                if (filled == 0) Monitor.Wait(gate, waitMs);
                (filling, draining, count, filled) = (draining, filling, filled, 0);
            }
            for (int at = 0; at < count;)
            {
                int length = BinaryPrimitives.ReadInt32LittleEndian(draining.AsSpan(at));
                transport.Send(new ArraySegment<byte>(draining, at + Header, Math.Abs(length)), length < 0);
                at += Header + Math.Abs(length);
            }
        }
    }
}
