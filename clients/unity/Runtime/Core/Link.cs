using System;
using System.Buffers;
using System.Buffers.Text;
using System.IO;
using System.Text;
using System.Threading;

namespace HoloVoice
{
    /// <summary>One connection, from its opening to its loss.</summary>
    internal sealed class Link
    {
        public const int HeartbeatMs = 200;
        const int WatchMs = 50;
        const int OpeningMs = 5000;
        const int AsleepMs = 3000;

        // These come all the time, so they are read in place.
        static readonly byte[] Alive = Encoding.ASCII.GetBytes("{\"type\":\"alive\"");
        static readonly byte[] ClockRequest = Encoding.ASCII.GetBytes("{\"type\":\"clock\",\"id\":");
        static readonly byte[] Level = Encoding.ASCII.GetBytes("{\"type\":\"level\",\"peak_db\":");

#if WINDOWS_UWP
        readonly ITransport transport = new UwpTransport();
#else
        readonly ITransport transport = new SocketTransport();
#endif
        readonly JsonWriter json = new JsonWriter();
        readonly Inbox inbox;
        readonly long lostAfterMs;
        long heardUs = Clock.NowUs, heardWallMs;
        int silentTurns;
        string cause;
        volatile bool isWelcome;

        public Link(Inbox inbox, TimeSpan lostAfter) => (this.inbox, lostAfterMs) = (inbox, (long)lostAfter.TotalMilliseconds);

        public Outbox Outbox { get; } = new Outbox();

        public bool WasWelcome => isWelcome;

        public bool IsOver => Volatile.Read(ref cause) != null;

        /// <summary>The server's error, if that is what ended it.</summary>
        public Message Refusal { get; private set; }

        /// <summary>Blocks until it is over, and returns why.</summary>
        public string Run(Uri address, CertificateCheck check, byte[] hello, Func<Message, Pairing> onWelcome)
        {
            Start("HoloVoice watch", Watch);
            Guard(() =>
            {
                transport.Connect(address, check);
                transport.Send(new ArraySegment<byte>(hello), true);
                Start("HoloVoice send", Send);
                while (!IsOver) Receive(onWelcome);
            });
            return cause;
        }

        public void End(string why)
        {
            if (Interlocked.CompareExchange(ref cause, why, null) == null) transport.Dispose();
        }

        void Start(string name, Action work) => new Thread(() => Guard(work)) { IsBackground = true, Name = name }.Start();

        void Guard(Action work)
        {
            try { work(); }
            catch (Exception error) { End(error.GetBaseException().Message); }
        }

        void Send()
        {
            try
            {
                while (!IsOver) Outbox.Drain(transport, 10 * WatchMs);
            }
            catch (Exception) when (!IsOver)
            {
                Thread.Sleep(2 * WatchMs); // the server's reason may be about to be read
                throw;
            }
        }

        // Silence is also counted in turns, so that a pause of this whole process is not blamed on the server.
        void Watch()
        {
            for (; !IsOver; Thread.Sleep(WatchMs))
            {
                long silentMs = (Clock.NowUs - Interlocked.Read(ref heardUs)) / 1000;
                if (Interlocked.Increment(ref silentTurns) > 4 && silentMs >= (isWelcome ? lostAfterMs : OpeningMs))
                {
                    End(isWelcome ? "the server has fallen silent" : "no server answers");
                }
            }
        }

        void Receive(Func<Message, Pairing> onWelcome)
        {
            ReadOnlySpan<byte> data = transport.Receive(out bool isText);
            if (isWelcome && Clock.WallMs - heardWallMs > Math.Max(AsleepMs, lostAfterMs)) throw new IOException("this device has slept");
            heardWallMs = Clock.WallMs;
            Interlocked.Exchange(ref heardUs, Clock.NowUs);
            Interlocked.Exchange(ref silentTurns, 0);
            if (!isText)
            {
                byte[] audio = ArrayPool<byte>.Shared.Rent(data.Length);
                data.CopyTo(audio);
                Deliver(new Arrival { Audio = audio, AudioBytes = data.Length });
            }
            else if (data.StartsWith(ClockRequest) && Utf8Parser.TryParse(data.Slice(ClockRequest.Length), out long id, out _)) AnswerClock(id);
            else if (data.StartsWith(Level) && Utf8Parser.TryParse(data.Slice(Level.Length), out float peakDb, out _)) inbox.LevelDb = peakDb;
            else if (!data.StartsWith(Alive)) Take(new Message(JsonReader.Parse(Encoding.UTF8.GetString(data))), onWelcome);
        }

        void Take(Message message, Func<Message, Pairing> onWelcome)
        {
            if (message.Type == "error" && (!isWelcome || message.Text("code") == "unauthorized"))
            {
                Refusal = message;
                End(message.Text("message") ?? "refused");
            }
            else if (message.Type == "clock") AnswerClock(message.Whole("id"));
            else if (message.Type == "level") inbox.LevelDb = (float)message.Number("peak_db");
            else if (message.Type != "alive")
            {
                isWelcome |= message.Type == "welcome";
                Deliver(new Arrival { Message = message, Pairing = message.Type == "welcome" ? onWelcome(message) : null });
            }
        }

        void AnswerClock(long id) =>
            Outbox.Put(json.Begin("clock").Add("id", id).Add("received_us", heardUs).Add("time_us", Clock.NowUs).End(), true, true);

        void Deliver(Arrival arrival)
        {
            arrival.Link = this;
            if (!inbox.Put(arrival)) End("the app has stopped calling Update");
        }
    }
}
