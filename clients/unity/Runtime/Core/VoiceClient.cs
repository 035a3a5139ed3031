using System;
using System.Buffers;
using System.Collections.Generic;
using System.Linq;

namespace HoloVoice
{
    /// <summary>
    /// A headset's side of the bridge. It connects at once, and again after each loss.
    /// Use it from one thread: every event is raised inside <see cref="Update"/>.
    /// </summary>
    public sealed partial class VoiceClient : IDisposable
    {
        readonly ClientOptions options;
        readonly Inbox inbox = new Inbox();
        readonly Dialer dialer;
        readonly Dictionary<string, Message> endings = new Dictionary<string, Message>(); // of what the server has begun
        Link link; // while it is connected
        int replyRate;
        long lastUtterance, hushedUtterance; // a reply to the latter may still be on its way
        bool isHushed, isDisposed;

        public VoiceClient(ClientOptions options) => dialer = new Dialer(this.options = options.Copy(), inbox);

        public event Action<Status> StatusChanged;

        /// <summary>Store it, and give it to the next client's options.</summary>
        public event Action<Pairing> Paired;

        public event Action<Command> CommandRecognized;

        /// <summary>Every other message, such as rejected, transcript, question and reply_start.</summary>
        public event Action<Message> MessageReceived;

        public Status Status { get; private set; }

        public ReplyBuffer Replies { get; } = new ReplyBuffer();

        /// <summary>The input's peak in dBFS, once <see cref="Listening.Levels"/> is set.</summary>
        public float LevelDb => inbox.LevelDb;

        /// <summary>Gives the server the code that it printed. The first certificate that it shows is then pinned.</summary>
        public void Pair(string code)
        {
            dialer.Pair(code);
            Lose(new Status(ConnectionState.Connecting));
        }

        /// <summary>Call it at the start of each frame. If a handler throws, the other events wait for the next call.</summary>
        public void Update(long frame, in Aim gaze = default, in Aim hand = default, long? workUs = null)
        {
            json.Begin("frame").Add("frame", frame).Add("time_us", Clock.NowUs).Add("work_us", workUs);
            WriteAim(gaze, "gaze", "gaze_point", "gaze_ray");
            WriteAim(hand, "hand", "hand_point", "hand_ray");
            link?.Outbox.Put(json.End(), isText: true, isStream: true);
            Expire();
            while (!isDisposed && inbox.TryTake(out Arrival arrival)) Take(arrival, frame);
            if (Replies.TakeStart(out long reply, out long receivedUs, out long playedUs))
            {
                Send(json.Begin("playing").Add("reply", reply).Add("received_us", receivedUs).Add("time_us", playedUs));
            }
        }

        public void Dispose()
        {
            (isDisposed, link) = (true, null);
            dialer.Dispose();
            Replies.Clear();
        }

        void WriteAim(in Aim aim, string name, string point, string ray)
        {
            json.Add(name, aim.Object).Add(point, aim.Point);
            if (aim.RayOrigin == null || aim.RayDirection == null) return;
            json.Open(ray, '{').Add("origin", aim.RayOrigin).Add("direction", aim.RayDirection).Close('}');
        }

        void Take(in Arrival arrival, long frame)
        {
            if (arrival.Status is Status status) Lose(status);
            else if (arrival.Audio != null) Play(arrival);
            else if (arrival.Message.Type == "welcome") Begin(arrival);
            else if (arrival.Link != link) return;
            else if (arrival.Message.Type == "command") Obey(arrival, frame);
            else Pass(arrival.Message);
        }

        void Begin(in Arrival arrival)
        {
            Expire();
            (link, lastUtterance, hushedUtterance) = (arrival.Link, -1, -1);
            replyRate = (int)arrival.Message.Child("reply_audio").Whole("rate");
            Restore();
            if (arrival.Pairing != null) Paired?.Invoke(arrival.Pairing);
            SetStatus(new Status(ConnectionState.Connected));
            MessageReceived?.Invoke(arrival.Message);
        }

        void Lose(Status status)
        {
            (link, inbox.LevelDb) = (null, -100);
            Replies.Clear();
            Message[] open = endings.Values.ToArray();
            endings.Clear();
            SetStatus(status);
            foreach (Message ending in open) MessageReceived?.Invoke(ending);
        }

        void SetStatus(Status status)
        {
            if (status.State == Status.State && status.Code == Status.Code) return;
            Status = status;
            StatusChanged?.Invoke(status);
        }

        void Obey(in Arrival arrival, long frame)
        {
            var command = new Command(arrival.Message);
            lastUtterance = command.Utterance;
            long heldMs = command.StartUs == command.EndUs ? 0 : (arrival.ReceivedUs - command.EndUs) / 1000; // typed, or spoken
            long ageMs = heldMs + WaitedMs(arrival);
            if (ageMs > options.MaxAge.TotalMilliseconds)
            {
                Hush();
                string detail = FormattableString.Invariant($"it came {ageMs / 1000.0:F1} s after it was said");
                MessageReceived?.Invoke(Message.Of("rejected", ("utterance", command.Utterance), ("text", command.Text), ("reason", "too_late"), ("detail", detail)));
                return;
            }
            CommandRecognized?.Invoke(command);
            Send(json.Begin("applied").Add("utterance", command.Utterance).Add("received_us", arrival.ReceivedUs).Add("time_us", Clock.NowUs).Add("frame", frame));
        }

        void Play(in Arrival arrival)
        {
            if (arrival.Link == link && arrival.AudioBytes >= 8 && !isHushed && WaitedMs(arrival) < options.MaxAge.TotalMilliseconds)
            {
                Replies.Write(arrival.Audio.AsSpan(0, arrival.AudioBytes), replyRate, arrival.ReceivedUs);
            }
            ArrayPool<byte>.Shared.Return(arrival.Audio);
        }

        static long WaitedMs(in Arrival arrival) => Math.Max((Clock.NowUs - arrival.ReceivedUs) / 1000, Clock.WallMs - arrival.WallMs);

        void Pass(Message message)
        {
            if (message.Type == null) return;
            endings.Remove(message.Type);
            switch (message.Type)
            {
                case "vocabulary_ready":
                case "error":
                    vocabularies.NoteAnswer(message.Text("id"), message.Type != "error");
                    break;
                case "reply_start":
                    isHushed = message.Whole("utterance") == hushedUtterance;
                    Expect("reply_end", ("reply", message.Whole("reply")), ("interrupted", true));
                    break;
                case "reply_end" when message.Flag("interrupted"):
                    Replies.Clear();
                    break;
                case "question":
                    Expect("question_end", ("utterance", message.Whole("utterance")), ("reason", "gone"));
                    break;
                case "speech" when message.Flag("active"):
                    Expect("speech", ("utterance", message.Whole("utterance")), ("active", false));
                    break;
                case "dictation" when message.Flag("active"):
                    Expect("dictation", ("mode", message.Text("mode")), ("active", false), ("reason", "disconnected"));
                    break;
            }
            MessageReceived?.Invoke(message);
        }

        void Expect(string type, params (string, object)[] fields) => endings[type] = Message.Of(type, fields);

        void Expire()
        {
            for (string id; (id = scene.TakeExpired()) != null;)
            {
                if (link == null) MessageReceived?.Invoke(Message.Of("anchor_gone", ("id", id), ("reason", "expired"))); // or the server tells
            }
        }
    }
}
