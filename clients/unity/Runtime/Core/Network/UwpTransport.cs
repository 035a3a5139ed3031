#if WINDOWS_UWP
using System;
using System.Collections.Concurrent;
using System.IO;
using System.Runtime.InteropServices.WindowsRuntime;
using System.Threading;
using Windows.Networking.Sockets;
using Windows.Security.Cryptography.Certificates;
using Windows.Storage.Streams;

namespace HoloVoice
{
    /// <summary>The WebSocket transport for UWP (HoloLens), where .NET's ClientWebSocket fails its certificate checks.</summary>
    internal sealed class UwpTransport : ITransport
    {
        readonly MessageWebSocket socket = new MessageWebSocket();

        // Null data marks the end of the connection.
        readonly BlockingCollection<(byte[] Data, bool IsText)> received = new BlockingCollection<(byte[], bool)>();
        readonly CancellationTokenSource cancellation = new CancellationTokenSource();

        public void Connect(Uri address, CertificateCheck check)
        {
            // Windows must let these through for the CertificateCheck to decide.
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.Untrusted);
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.InvalidName);
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.Expired);
            socket.ServerCustomValidationRequested += (sender, args) =>
            {
                byte[] certificate = args.ServerCertificate.GetCertificateBlob().ToArray();
                if (!check.Accepts(certificate, args.ServerCertificateErrors.Count == 0)) args.Reject();
            };
            socket.MessageReceived += OnMessage;
            socket.Closed += (sender, args) => received.Add((null, false));
            socket.ConnectAsync(address).AsTask().Wait(cancellation.Token);
        }

        public void Send(ArraySegment<byte> message, bool isText)
        {
            socket.Control.MessageType = isText ? SocketMessageType.Utf8 : SocketMessageType.Binary;
            socket.OutputStream.WriteAsync(message.Array.AsBuffer(message.Offset, message.Count)).AsTask().Wait(cancellation.Token);
        }

        public ArraySegment<byte> Receive(out bool isText)
        {
            byte[] data;
            (data, isText) = received.Take(cancellation.Token);
            if (data == null) throw new IOException("the server closed the connection");
            return new ArraySegment<byte>(data);
        }

        public void Dispose()
        {
            cancellation.Cancel();
            socket.Dispose();
        }

        void OnMessage(MessageWebSocket sender, MessageWebSocketMessageReceivedEventArgs args)
        {
            try
            {
                using DataReader reader = args.GetDataReader();
                var data = new byte[reader.UnconsumedBufferLength];
                reader.ReadBytes(data);
                received.Add((data, args.MessageType == SocketMessageType.Utf8));
            }
            catch (Exception) // this is how Windows reports a broken connection
            {
                received.Add((null, false));
            }
        }
    }
}
#endif
