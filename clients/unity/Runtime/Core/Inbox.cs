using System.Collections.Generic;

namespace HoloVoice
{
    /// <summary>One of: a message, reply audio in a rented buffer, or a change of status.</summary>
    internal struct Arrival
    {
        public Link Link;
        public Message Message;
        public byte[] Audio;
        public int AudioBytes;
        public Status? Status;
        public Pairing Pairing;
        public long ReceivedUs, WallMs;
    }

    /// <summary>What the socket's thread has left for the next frame.</summary>
    internal sealed class Inbox
    {
        const int Capacity = 4096;

        readonly Queue<Arrival> waiting = new Queue<Arrival>(64);

        public volatile float LevelDb = -100;

        public bool IsEmpty
        {
            get { lock (waiting) return waiting.Count == 0; }
        }

        /// <summary>Returns whether there is room for more.</summary>
        public bool Put(Arrival arrival)
        {
            (arrival.ReceivedUs, arrival.WallMs) = (Clock.NowUs, Clock.WallMs);
            lock (waiting)
            {
                waiting.Enqueue(arrival);
                return waiting.Count < Capacity;
            }
        }

        public bool TryTake(out Arrival arrival)
        {
            lock (waiting) return waiting.TryDequeue(out arrival);
        }
    }
}
