using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Text;

namespace HoloVoice
{
    /// <summary>Asks the local network for servers. Nothing in an answer is trusted.</summary>
    internal static class Discovery
    {
        public const int Port = 8765;
        const int QuestionBytes = 256;
        const int ListenUs = 300_000;
        const int MaxAnswers = 32;

        public static List<(Uri Address, string Fingerprint)> Find(IPEndPoint[] targets)
        {
            var found = new List<(Uri, string)>();
            using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp) { EnableBroadcast = true };
            byte[] question = Encoding.ASCII.GetBytes("holovoice?".PadRight(QuestionBytes)), answer = new byte[1024];
            foreach (IPEndPoint target in targets ?? Broadcasts())
            {
                try { socket.SendTo(question, target); }
                catch (SocketException) { } // that network is down
            }
            long untilUs = Clock.NowUs + ListenUs;
            while (found.Count < MaxAnswers && untilUs - Clock.NowUs is long leftUs && leftUs > 0 && socket.Poll((int)leftUs, SelectMode.SelectRead))
            {
                try
                {
                    EndPoint sender = new IPEndPoint(IPAddress.Any, 0);
                    var told = new Message(JsonReader.Parse(Encoding.UTF8.GetString(answer, 0, socket.ReceiveFrom(answer, ref sender))));
                    var server = (new Uri($"wss://{((IPEndPoint)sender).Address}:{told.Whole("port")}/v1"), told.Text("fingerprint"));
                    if (server.Item2 != null && !found.Contains(server)) found.Add(server);
                }
                catch (Exception error) when (error is FormatException || error is SocketException) { } // not one of ours
            }
            return found;
        }

        // The general broadcast leaves by one network only.
        static IPEndPoint[] Broadcasts()
        {
            var addresses = new List<IPAddress> { IPAddress.Broadcast };
            try
            {
                foreach (var own in NetworkInterface.GetAllNetworkInterfaces().SelectMany(each => each.GetIPProperties().UnicastAddresses))
                {
                    if (own.Address.AddressFamily != AddressFamily.InterNetwork || IPAddress.IsLoopback(own.Address)) continue;
                    var bytes = own.Address.GetAddressBytes().Zip(own.IPv4Mask.GetAddressBytes(), (part, mask) => (byte)(part | ~mask));
                    addresses.Add(new IPAddress(bytes.ToArray()));
                }
            }
            catch (Exception) { } // some of Unity's runtimes cannot list them
            return addresses.Distinct().Select(each => new IPEndPoint(each, Port)).ToArray();
        }
    }
}
