using System.Threading.Tasks;
using UnityEngine;

namespace HoloVoice
{
    public static class Saying
    {
        static int count;

        /// <summary>Speaks from a place, or from ahead of the wearer. True once it has been said to the end.</summary>
        public static Task<bool> SayAsync(this VoiceAssistant assistant, string text, Vector3? position = null)
        {
            const long LongestWaitUs = 120_000_000; // a reply that is dropped before it starts gets no message
            var done = new TaskCompletionSource<bool>();
            (VoiceClient client, string id, long askedUs, long reply) = (assistant.Client, $"say-{++count}", Clock.NowUs, -1);
            if (string.IsNullOrWhiteSpace(text) || !client.Say(text, id, position: position?.ToPosition())) return Task.FromResult(false);
            client.MessageReceived += Receive;
            assistant.Updated += Watch;
            return done.Task;

            void Receive(Message message)
            {
                if (message.Type == "reply_start" && message.Text("id") == id) reply = message.Whole("reply");
                if (message.Type == "reply_end" && message.Whole("reply") == reply) Finish(!message.Flag("interrupted"));
            }

            void Watch()
            {
                if (client.Status.State != ConnectionState.Connected || reply < 0 && Clock.NowUs - askedUs > LongestWaitUs) Finish(false);
            }

            void Finish(bool wasSaid)
            {
                client.MessageReceived -= Receive;
                assistant.Updated -= Watch;
                done.TrySetResult(wasSaid);
            }
        }
    }
}
