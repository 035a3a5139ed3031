using System;
using System.Collections.Generic;

namespace HoloVoice
{
    /// <summary>One entry of the <see cref="ReceiveQueue"/>: a JSON message, a piece of reply audio, or a change of status.</summary>
    internal struct ReceivedItem
    {
        public Connection Connection;
        public Message Message;
        public byte[] Audio; // rented from the shared ArrayPool
        public int AudioBytes;
        public Status? Status;
        public Pairing Pairing; // beside a welcome, if the pairing has changed
        public long ReceivedUs;
        public long ReceivedWallMs;

        /// <summary>The time since it was received, including any that the device has slept.</summary>
        public readonly long WaitedMs => Math.Max((Clock.NowUs - ReceivedUs) / 1000, Clock.WallMs - ReceivedWallMs);
    }

    /// <summary>Carries what the receiving thread has read to the app's thread, which takes it at the next frame.</summary>
    internal sealed class ReceiveQueue
    {
        public const float SilenceDb = -100;

        const int Capacity = 4096;

        readonly Queue<ReceivedItem> items = new Queue<ReceivedItem>(64);

        /// <summary>The input level. Only the latest matters, so levels are not queued.</summary>
        public volatile float LevelDb = SilenceDb;

        public bool IsEmpty
        {
            get
            {
                lock (items) return items.Count == 0;
            }
        }

        /// <summary>Stamps an item with the time and adds it. Returns whether there is room for more.</summary>
        public bool Put(ReceivedItem item)
        {
            item.ReceivedUs = Clock.NowUs;
            item.ReceivedWallMs = Clock.WallMs;
            lock (items)
            {
                items.Enqueue(item);
                return items.Count < Capacity;
            }
        }

        public bool TryTake(out ReceivedItem item)
        {
            lock (items) return items.TryDequeue(out item);
        }
    }
}
