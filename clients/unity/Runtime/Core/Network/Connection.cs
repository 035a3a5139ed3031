using System;
using System.Buffers;
using System.Buffers.Text;
using System.IO;
using System.Text;
using System.Threading;

namespace HoloVoice
{
    /// <summary>
    /// One WebSocket connection to a server, from its opening to its loss. It receives on the thread that runs it,
    /// sends on a second thread, and has a watchdog on a third that closes it if the server falls silent.
    /// </summary>
    internal sealed class Connection
    {
        public const int HeartbeatMs = 200;

        const int WatchdogIntervalMs = 50;
        const int MinSilentTicks = 5;
        const int ConnectTimeoutMs = 5000;
        const int DeviceSleepMs = 3000; // a longer gap between two messages means that this device has slept
        const int SendWaitMs = 500;
        const int SendFailureGraceMs = 100;

        // These messages come all the time, so they are recognised by their first bytes, which allocates nothing.
        static readonly byte[] AlivePrefix = Encoding.ASCII.GetBytes("{\"type\":\"alive\"");
        static readonly byte[] ClockPrefix = Encoding.ASCII.GetBytes("{\"type\":\"clock\",\"id\":");
        static readonly byte[] LevelPrefix = Encoding.ASCII.GetBytes("{\"type\":\"level\",\"peak_db\":");

#if WINDOWS_UWP
        readonly ITransport transport = new UwpTransport();
#else
        readonly ITransport transport = new SocketTransport();
#endif
        readonly JsonWriter json = new JsonWriter();
        readonly ReceiveQueue received;
        readonly long lostAfterMs;
        long lastReceivedUs = Clock.NowUs;
        long lastReceivedWallMs;
        int silentTicks;
        string closeReason;
        volatile bool wasWelcomed;

        public Connection(ReceiveQueue received, TimeSpan lostAfter)
        {
            this.received = received;
            lostAfterMs = (long)lostAfter.TotalMilliseconds;
        }

        public SendQueue SendQueue { get; } = new SendQueue();

        /// <summary>Whether the server has accepted the hello.</summary>
        public bool WasWelcomed => wasWelcomed;

        public bool IsClosed => Volatile.Read(ref closeReason) != null;

        /// <summary>The server's error message, if that is what closed the connection.</summary>
        public Message Refusal { get; private set; }

        /// <summary>Connects, sends the hello, and receives until the connection closes. Returns the reason.</summary>
        public string Run(Uri address, CertificateCheck check, byte[] hello, Func<Message, Pairing> onWelcome)
        {
            StartThread("HoloVoice watch", WatchdogLoop);
            CloseOnFailure(() =>
            {
                transport.Connect(address, check);
                transport.Send(new ArraySegment<byte>(hello), isText: true);
                StartThread("HoloVoice send", SendLoop);
                while (!IsClosed) ReceiveOne(onWelcome);
            });
            return closeReason;
        }

        /// <summary>Any thread may call this. The first reason is kept.</summary>
        public void Close(string reason)
        {
            if (Interlocked.CompareExchange(ref closeReason, reason, null) == null) transport.Dispose();
        }

        void StartThread(string name, Action work) => new Thread(() => CloseOnFailure(work)) { IsBackground = true, Name = name }.Start();

        void CloseOnFailure(Action work)
        {
            try
            {
                work();
            }
            catch (Exception error)
            {
                Close(error.GetBaseException().Message);
            }
        }

        void SendLoop()
        {
            try
            {
                while (!IsClosed) SendQueue.Drain(transport, SendWaitMs);
            }
            catch (Exception) when (!IsClosed)
            {
                Thread.Sleep(SendFailureGraceMs); // the server's own reason may be about to be read
                throw;
            }
        }

        // Silence is also counted in ticks of this loop, so that a pause of the whole process is not blamed on the server.
        void WatchdogLoop()
        {
            while (!IsClosed)
            {
                long silentMs = (Clock.NowUs - Interlocked.Read(ref lastReceivedUs)) / 1000;
                int ticks = Interlocked.Increment(ref silentTicks);
                long limitMs = wasWelcomed ? lostAfterMs : ConnectTimeoutMs;
                if (ticks >= MinSilentTicks && silentMs >= limitMs)
                {
                    Close(wasWelcomed ? "the server has fallen silent" : "no server answers");
                }
                Thread.Sleep(WatchdogIntervalMs);
            }
        }

        void ReceiveOne(Func<Message, Pairing> onWelcome)
        {
            ReadOnlySpan<byte> data = transport.Receive(out bool isText);
            if (wasWelcomed && Clock.WallMs - lastReceivedWallMs > Math.Max(DeviceSleepMs, lostAfterMs))
            {
                throw new IOException("this device has slept");
            }
            lastReceivedWallMs = Clock.WallMs;
            Interlocked.Exchange(ref lastReceivedUs, Clock.NowUs);
            Interlocked.Exchange(ref silentTicks, 0);

            if (!isText) OnAudio(data);
            else if (!TryHandleUnparsed(data)) OnMessage(new Message(JsonReader.Parse(Encoding.UTF8.GetString(data))), onWelcome);
        }

        void OnAudio(ReadOnlySpan<byte> data)
        {
            byte[] audio = ArrayPool<byte>.Shared.Rent(data.Length);
            data.CopyTo(audio);
            Enqueue(new ReceivedItem { Audio = audio, AudioBytes = data.Length });
        }

        bool TryHandleUnparsed(ReadOnlySpan<byte> data)
        {
            if (data.StartsWith(ClockPrefix) && Utf8Parser.TryParse(data.Slice(ClockPrefix.Length), out long id, out _))
            {
                AnswerClock(id);
                return true;
            }
            if (data.StartsWith(LevelPrefix) && Utf8Parser.TryParse(data.Slice(LevelPrefix.Length), out float peakDb, out _))
            {
                received.LevelDb = peakDb;
                return true;
            }
            return data.StartsWith(AlivePrefix);
        }

        void OnMessage(Message message, Func<Message, Pairing> onWelcome)
        {
            switch (message.Type)
            {
                case "error" when !wasWelcomed || message.Text("code") == "unauthorized":
                    Refusal = message;
                    Close(message.Text("message") ?? "refused");
                    break;
                case "clock":
                    AnswerClock(message.Whole("id"));
                    break;
                case "level":
                    received.LevelDb = (float)message.Number("peak_db");
                    break;
                case "alive":
                    break;
                case "welcome":
                    wasWelcomed = true;
                    Enqueue(new ReceivedItem { Message = message, Pairing = onWelcome(message) });
                    break;
                default:
                    Enqueue(new ReceivedItem { Message = message });
                    break;
            }
        }

        void AnswerClock(long id)
        {
            json.Begin("clock").Add("id", id).Add("received_us", lastReceivedUs).Add("time_us", Clock.NowUs);
            SendQueue.Put(json.End(), isText: true, isStream: true);
        }

        void Enqueue(ReceivedItem item)
        {
            item.Connection = this;
            bool hasRoom = received.Put(item);
            if (!hasRoom) Close("the app has stopped calling Update");
        }
    }
}
