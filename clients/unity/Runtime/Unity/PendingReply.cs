using System.Threading.Tasks;
using UnityEngine;

namespace HoloVoice
{
    /// <summary>Follows one reply that the app has asked for, and completes a task when it has ended or can no longer play.</summary>
    internal sealed class PendingReply
    {
        const long StartTimeoutUs = 120_000_000; // a reply that is dropped before it starts gets no message

        static int count;

        readonly VoiceAssistant assistant;
        readonly VoiceClient client;
        readonly string requestId = $"say-{++count}";
        readonly long requestedUs = Clock.NowUs;
        readonly TaskCompletionSource<bool> completion = new TaskCompletionSource<bool>();
        long reply = -1; // the server's number for it, once it has started

        PendingReply(VoiceAssistant assistant)
        {
            this.assistant = assistant;
            client = assistant.Client;
        }

        public static Task<bool> Start(VoiceAssistant assistant, string text, Vector3? position) =>
            new PendingReply(assistant).Request(text, position);

        Task<bool> Request(string text, Vector3? position)
        {
            if (string.IsNullOrWhiteSpace(text)) return Task.FromResult(false);
            bool isSent = client.Say(text, requestId, position: position?.ToPosition());
            if (!isSent) return Task.FromResult(false);
            client.MessageReceived += OnMessage;
            assistant.Updated += OnUpdate;
            return completion.Task;
        }

        void OnMessage(Message message)
        {
            if (message.Type == "reply_start" && message.Text("id") == requestId) reply = message.Whole("reply");
            if (message.Type == "reply_end" && message.Whole("reply") == reply) Finish(wasSaid: !message.Flag("interrupted"));
        }

        void OnUpdate()
        {
            bool hasTimedOut = reply < 0 && Clock.NowUs - requestedUs > StartTimeoutUs;
            if (hasTimedOut || client.Status.State != ConnectionState.Connected) Finish(wasSaid: false);
        }

        void Finish(bool wasSaid)
        {
            client.MessageReceived -= OnMessage;
            assistant.Updated -= OnUpdate;
            completion.TrySetResult(wasSaid);
        }
    }
}
