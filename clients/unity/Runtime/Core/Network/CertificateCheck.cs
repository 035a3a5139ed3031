using System;
using System.Security.Cryptography;

namespace HoloVoice
{
    /// <summary>
    /// Decides whether to accept a server's TLS certificate. With a pinned fingerprint, only that certificate passes.
    /// With none, one that an authority has signed passes, or while pairing, any (trust on first use).
    /// </summary>
    internal sealed class CertificateCheck
    {
        readonly string pinnedFingerprint;
        readonly bool trustsOnFirstUse;

        public CertificateCheck(string pinnedFingerprint, bool trustsOnFirstUse)
        {
            this.pinnedFingerprint = pinnedFingerprint;
            this.trustsOnFirstUse = trustsOnFirstUse;
        }

        /// <summary>The SHA-256 of the certificate that the server showed, or null if it showed none.</summary>
        public string SeenFingerprint { get; private set; }

        public bool HasFailed { get; private set; }

        public bool Accepts(byte[] certificate, bool isSignedByAnAuthority)
        {
            using (var sha256 = SHA256.Create())
            {
                SeenFingerprint = BitConverter.ToString(sha256.ComputeHash(certificate)).Replace("-", "").ToLowerInvariant();
            }
            bool isAccepted = pinnedFingerprint != null
                ? SeenFingerprint == pinnedFingerprint
                : trustsOnFirstUse || isSignedByAnAuthority;
            HasFailed = !isAccepted;
            return isAccepted;
        }
    }
}
