using System;
using System.Security.Cryptography;

namespace HoloVoice
{
    /// <summary>A WebSocket whose calls block. One thread sends, one receives, and any may dispose of it.</summary>
    internal interface ITransport : IDisposable
    {
        void Connect(Uri address, CertificateCheck check);

        void Send(ArraySegment<byte> message, bool isText);

        /// <summary>The message lasts until the next call. A closed connection throws.</summary>
        ArraySegment<byte> Receive(out bool isText);
    }

    internal sealed class CertificateCheck
    {
        readonly string pinned;
        readonly bool trustsFirst;

        public CertificateCheck(string pinned, bool trustsFirst) => (this.pinned, this.trustsFirst) = (pinned, trustsFirst);

        public string Seen { get; private set; }

        public bool HasFailed { get; private set; }

        public bool Accepts(byte[] certificate, bool isSignedByAnAuthority)
        {
            using (var sha256 = SHA256.Create())
            {
                Seen = BitConverter.ToString(sha256.ComputeHash(certificate)).Replace("-", "").ToLowerInvariant();
            }
            HasFailed = pinned == null ? !(trustsFirst || isSignedByAnAuthority) : Seen != pinned;
            return !HasFailed;
        }
    }
}
