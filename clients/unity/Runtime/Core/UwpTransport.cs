#if WINDOWS_UWP
using System;
using System.Collections.Concurrent;
using System.Runtime.InteropServices.WindowsRuntime;
using System.Threading;
using Windows.Networking.Sockets;
using Windows.Security.Cryptography.Certificates;
using Windows.Storage.Streams;

namespace HoloVoice
{
    /// <summary>ClientWebSocket fails its certificate checks on UWP.</summary>
    internal sealed class UwpTransport : ITransport
    {
        readonly MessageWebSocket socket = new MessageWebSocket();
        readonly BlockingCollection<(byte[] Data, bool IsText)> arrived = new BlockingCollection<(byte[], bool)>();
        readonly CancellationTokenSource ended = new CancellationTokenSource();

        public void Connect(Uri address, CertificateCheck check)
        {
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.Untrusted);
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.InvalidName);
            socket.Control.IgnorableServerCertificateErrors.Add(ChainValidationResult.Expired);
            socket.ServerCustomValidationRequested += (sender, args) =>
            {
                byte[] certificate = args.ServerCertificate.GetCertificateBlob().ToArray();
                if (!check.Accepts(certificate, args.ServerCertificateErrors.Count == 0)) args.Reject();
            };
            socket.MessageReceived += OnMessage;
            socket.Closed += (sender, args) => arrived.Add((null, false));
            socket.ConnectAsync(address).AsTask().Wait(ended.Token);
        }

        public void Send(ArraySegment<byte> message, bool isText)
        {
            socket.Control.MessageType = isText ? SocketMessageType.Utf8 : SocketMessageType.Binary;
            socket.OutputStream.WriteAsync(message.Array.AsBuffer(message.Offset, message.Count)).AsTask().Wait(ended.Token);
        }

        public ArraySegment<byte> Receive(out bool isText)
        {
            byte[] data;
            (data, isText) = arrived.Take(ended.Token);
            return new ArraySegment<byte>(data ?? throw new System.IO.IOException("the server closed the connection"));
        }

        public void Dispose()
        {
            ended.Cancel();
            socket.Dispose();
        }

        void OnMessage(MessageWebSocket sender, MessageWebSocketMessageReceivedEventArgs args)
        {
            try
            {
                using DataReader reader = args.GetDataReader();
                var data = new byte[reader.UnconsumedBufferLength];
                reader.ReadBytes(data);
                arrived.Add((data, args.MessageType == SocketMessageType.Utf8));
            }
            catch (Exception) // this is how it tells of a broken connection
            {
                arrived.Add((null, false));
            }
        }
    }
}
#endif
