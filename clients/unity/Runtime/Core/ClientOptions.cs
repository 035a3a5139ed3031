using System;
using System.Net;

namespace HoloVoice
{
    public sealed class ClientOptions
    {
        /// <summary>As the server prints it. With none, the client looks for a server on the local network.</summary>
        public string Address;

        /// <summary>With no address, try ws://127.0.0.1:8765 first, as suits an editor.</summary>
        public bool TriesThisMachine;

        /// <summary>It is sent only to an <see cref="Address"/>, and never to a server that was found.</summary>
        public string Token;

        /// <summary>From an earlier <see cref="VoiceClient.Paired"/>.</summary>
        public Pairing Pairing;

        /// <summary>This client's name, in traces and among the server's tokens.</summary>
        public string Label;

        public int SampleRate = 16_000;

        /// <summary>The app renders on the server's machine, so inference keeps clear of its frames.</summary>
        public bool IsLocalRenderer;

        /// <summary>A command that was said longer ago than this is rejected as too_late.</summary>
        public TimeSpan MaxAge = TimeSpan.FromSeconds(3);

        /// <summary>The silence after which the server counts as lost.</summary>
        public TimeSpan LostAfter = TimeSpan.FromMilliseconds(750);

        /// <summary>Where to ask for servers. With null, the question is broadcast.</summary>
        public IPEndPoint[] DiscoveryTargets;

        internal ClientOptions Copy() => (ClientOptions)MemberwiseClone();
    }

    /// <summary>What to remember of a server. The token is a secret.</summary>
    public sealed class Pairing
    {
        public string Address { get; }
        public string Fingerprint { get; }
        public string Token { get; }

        public Pairing(string address, string fingerprint, string token) => (Address, Fingerprint, Token) = (address, fingerprint, token);
    }
}
