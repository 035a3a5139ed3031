using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.NetworkInformation;
using System.Net.Sockets;
using System.Text;

namespace HoloVoice
{
    /// <summary>Finds servers on the local network by UDP broadcast. Nothing in an answer is trusted.</summary>
    internal static class Discovery
    {
        public const int Port = 8765;

        const int RequestBytes = 256;
        const int MaxAnswerBytes = 1024;
        const int ListenUs = 300_000;
        const int MaxServers = 32;

        /// <summary>Asks these targets, or with null every network, and returns the servers that answer.</summary>
        public static List<ServerAddress> Find(IPEndPoint[] targets)
        {
            using var socket = new Socket(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp) { EnableBroadcast = true };
            byte[] request = Encoding.ASCII.GetBytes("holovoice?".PadRight(RequestBytes));
            foreach (IPEndPoint target in targets ?? BroadcastTargets())
            {
                try
                {
                    socket.SendTo(request, target);
                }
                catch (SocketException) { } // that network is down
            }

            var found = new List<ServerAddress>();
            var buffer = new byte[MaxAnswerBytes];
            long deadlineUs = Clock.NowUs + ListenUs;
            while (found.Count < MaxServers)
            {
                long leftUs = deadlineUs - Clock.NowUs;
                if (leftUs <= 0 || !socket.Poll((int)leftUs, SelectMode.SelectRead)) break;
                ServerAddress server = ReadAnswer(socket, buffer);
                if (server?.Fingerprint == null) continue;
                if (!found.Exists(each => each.Uri == server.Uri && each.Fingerprint == server.Fingerprint)) found.Add(server);
            }
            return found;
        }

        static ServerAddress ReadAnswer(Socket socket, byte[] buffer)
        {
            try
            {
                EndPoint sender = new IPEndPoint(IPAddress.Any, 0);
                int count = socket.ReceiveFrom(buffer, ref sender);
                var answer = new Message(JsonReader.Parse(Encoding.UTF8.GetString(buffer, 0, count)));
                var uri = new Uri($"wss://{((IPEndPoint)sender).Address}:{answer.Whole("port")}/v1");
                return new ServerAddress(uri, answer.Text("fingerprint"));
            }
            catch (Exception error) when (error is FormatException || error is SocketException)
            {
                return null; // it is not from a HoloVoice server
            }
        }

        // 255.255.255.255 leaves by one network only, so each network's own broadcast address is added.
        static IPEndPoint[] BroadcastTargets()
        {
            var addresses = new List<IPAddress> { IPAddress.Broadcast };
            try
            {
                var ownAddresses = NetworkInterface.GetAllNetworkInterfaces().SelectMany(each => each.GetIPProperties().UnicastAddresses);
                foreach (UnicastIPAddressInformation own in ownAddresses)
                {
                    if (own.Address.AddressFamily != AddressFamily.InterNetwork || IPAddress.IsLoopback(own.Address)) continue;
                    var bytes = own.Address.GetAddressBytes().Zip(own.IPv4Mask.GetAddressBytes(), (part, mask) => (byte)(part | ~mask));
                    addresses.Add(new IPAddress(bytes.ToArray()));
                }
            }
            catch (Exception) { } // some of Unity's runtimes cannot list the networks
            return addresses.Distinct().Select(each => new IPEndPoint(each, Port)).ToArray();
        }
    }
}
