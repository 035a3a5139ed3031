using System;
using System.Buffers.Binary;
using System.Threading;

namespace HoloVoice
{
    /// <summary>Carries outgoing messages to the sending thread. It is double-buffered, so that queuing allocates nothing.</summary>
    internal sealed class SendQueue
    {
        const int HeaderBytes = 4; // each message's length, negative for text
        const int MaxStreamBacklogBytes = 128 * 1024;
        const int MaxBacklogBytes = 32 << 20;
        const int InitialBufferBytes = MaxStreamBacklogBytes + 16 * 1024;

        readonly object mutex = new object();
        byte[] filling = new byte[InitialBufferBytes];
        byte[] draining = new byte[InitialBufferBytes];
        int filledBytes;

        /// <summary>
        /// Queues a message, or returns false if the backlog is too long. Stream messages, such as audio and frames,
        /// have a much lower limit: behind a stalled network they would only grow old.
        /// </summary>
        public bool Put(ReadOnlySpan<byte> message, bool isText, bool isStream = false)
        {
            lock (mutex)
            {
                if (filledBytes > (isStream ? MaxStreamBacklogBytes : MaxBacklogBytes)) return false;
                int end = filledBytes + HeaderBytes + message.Length;
                if (end > filling.Length) Array.Resize(ref filling, 2 * end);
                BinaryPrimitives.WriteInt32LittleEndian(filling.AsSpan(filledBytes), isText ? -message.Length : message.Length);
                message.CopyTo(filling.AsSpan(filledBytes + HeaderBytes));
                filledBytes = end;
                Monitor.Pulse(mutex);
                return true;
            }
        }

        /// <summary>Sends all that is queued. If nothing is, it first waits for up to this long.</summary>
        public void Drain(ITransport transport, int waitMs)
        {
            int end;
            lock (mutex)
            {
                if (filledBytes == 0) Monitor.Wait(mutex, waitMs);
                (filling, draining) = (draining, filling);
                end = filledBytes;
                filledBytes = 0;
            }
            int offset = 0;
            while (offset < end)
            {
                int header = BinaryPrimitives.ReadInt32LittleEndian(draining.AsSpan(offset));
                int length = Math.Abs(header);
                transport.Send(new ArraySegment<byte>(draining, offset + HeaderBytes, length), isText: header < 0);
                offset += HeaderBytes + length;
            }
        }
    }
}
