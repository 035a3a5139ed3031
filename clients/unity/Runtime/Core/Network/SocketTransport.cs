using System;
using System.IO;
using System.Net.Security;
using System.Net.Sockets;
using System.Net.WebSockets;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace HoloVoice
{
    /// <summary>The WebSocket transport for every platform but UWP, on .NET's own sockets.</summary>
    internal sealed class SocketTransport : ITransport
    {
        const int MaxMessageBytes = 16 << 20;
        const int MaxHeaderBytes = 8192;

        readonly CancellationTokenSource cancellation = new CancellationTokenSource();
        readonly BlockingWaiter sending = new BlockingWaiter();
        readonly BlockingWaiter receiving = new BlockingWaiter();
        byte[] received = new byte[32 * 1024];
        WebSocket socket;

        public void Connect(Uri address, CertificateCheck check)
        {
            socket = address.Scheme == "wss" ? OpenTls(address, check) : OpenPlain(address);
            cancellation.Token.Register(socket.Abort);
        }

        public void Send(ArraySegment<byte> message, bool isText)
        {
            WebSocketMessageType type = isText ? WebSocketMessageType.Text : WebSocketMessageType.Binary;
            var sent = socket.SendAsync((ReadOnlyMemory<byte>)message, type, true, default).ConfigureAwait(false).GetAwaiter();
            if (!sent.IsCompleted) sending.WaitFor(ref sent, cancellation.Token);
            sent.GetResult();
        }

        public ArraySegment<byte> Receive(out bool isText)
        {
            int count = 0;
            while (count < MaxMessageBytes)
            {
                if (count == received.Length) Array.Resize(ref received, 2 * count);
                var reading = socket.ReceiveAsync(received.AsMemory(count), default).ConfigureAwait(false).GetAwaiter();
                if (!reading.IsCompleted) receiving.WaitFor(ref reading, cancellation.Token);
                ValueWebSocketReceiveResult part = reading.GetResult();
                if (part.MessageType == WebSocketMessageType.Close) throw new IOException("the server closed the connection");
                count += part.Count;
                isText = part.MessageType == WebSocketMessageType.Text;
                if (part.EndOfMessage) return new ArraySegment<byte>(received, 0, count);
            }
            throw new IOException($"a message is over {MaxMessageBytes} bytes");
        }

        public void Dispose() => cancellation.Cancel();

        WebSocket OpenPlain(Uri address)
        {
            var client = new ClientWebSocket();
            client.Options.Proxy = null;
            cancellation.Token.Register(client.Dispose);
            WaitForTask(client.ConnectAsync(address, cancellation.Token));
            return client;
        }

        // Mono's ClientWebSocket ignores a certificate callback, so the handshake is made here.
        WebSocket OpenTls(Uri address, CertificateCheck check)
        {
            var tcp = address.HostNameType == UriHostNameType.IPv6 ? new TcpClient(AddressFamily.InterNetworkV6) : new TcpClient();
            cancellation.Token.Register(tcp.Dispose);
            tcp.NoDelay = true;
            WaitForTask(tcp.ConnectAsync(address.DnsSafeHost, address.Port));
            var tls = new SslStream(tcp.GetStream(), false, (sender, certificate, chain, errors) =>
                certificate != null && check.Accepts(certificate.GetRawCertData(), errors == SslPolicyErrors.None));
            WaitForTask(tls.AuthenticateAsClientAsync(address.DnsSafeHost));
            tls.Write(Encoding.ASCII.GetBytes(
                $"GET {address.PathAndQuery} HTTP/1.1\r\nHost: {address.Authority}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
                $"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {Convert.ToBase64String(Guid.NewGuid().ToByteArray())}\r\n\r\n"));
            string status = ReadHeader(tls).Split('\r')[0];
            if (!status.StartsWith("HTTP/1.1 101", StringComparison.Ordinal)) throw new IOException($"the server answered {status}");
            return WebSocket.CreateFromStream(tls, false, null, TimeSpan.FromSeconds(30));
        }

        static string ReadHeader(Stream stream)
        {
            var header = new StringBuilder();
            while (header.Length < 4 || header.ToString(header.Length - 4, 4) != "\r\n\r\n")
            {
                int next = stream.ReadByte();
                if (next < 0 || header.Length > MaxHeaderBytes) throw new IOException("what answers is no WebSocket server");
                header.Append((char)next);
            }
            return header.ToString();
        }

        void WaitForTask(Task task) => task.Wait(cancellation.Token);

        /// <summary>Blocks on a ValueTask without allocating a Task for it.</summary>
        sealed class BlockingWaiter
        {
            readonly SemaphoreSlim done = new SemaphoreSlim(0);
            readonly Action wake;

            public BlockingWaiter() => wake = () => done.Release();

            public void WaitFor<T>(ref T awaiter, CancellationToken token) where T : ICriticalNotifyCompletion
            {
                awaiter.UnsafeOnCompleted(wake);
                while (!done.Wait(100)) token.ThrowIfCancellationRequested();
            }
        }
    }
}
