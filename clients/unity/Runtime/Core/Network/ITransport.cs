using System;

namespace HoloVoice
{
    /// <summary>A WebSocket whose calls block. One thread sends, one receives, and any may dispose of it.</summary>
    internal interface ITransport : IDisposable
    {
        void Connect(Uri address, CertificateCheck check);

        void Send(ArraySegment<byte> message, bool isText);

        /// <summary>Returns the next message, which is valid until the next call. Throws if the connection is closed.</summary>
        ArraySegment<byte> Receive(out bool isText);
    }
}
