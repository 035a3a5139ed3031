using System;
using System.Net;

namespace HoloVoice
{
    /// <summary>The settings of a <see cref="VoiceClient"/>, which copies them when it is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>The server's address, as the server prints it. With none, the client searches the local network.</summary>
        public string Address;

        /// <summary>With no address, try ws://127.0.0.1:8765 first. This suits an editor.</summary>
        public bool TriesThisMachine;

        /// <summary>An access token. It is sent only to an <see cref="Address"/>, and never to a server that was discovered.</summary>
        public string Token;

        /// <summary>The result of an earlier <see cref="VoiceClient.Paired"/>.</summary>
        public Pairing Pairing;

        /// <summary>This client's name, in traces and among the server's tokens.</summary>
        public string Label;

        /// <summary>The rate, in Hz, of the samples given to <see cref="VoiceClient.SendAudio"/>.</summary>
        public int SampleRate = 16_000;

        /// <summary>Set it if the app renders on the server's machine, so that inference keeps clear of its frames.</summary>
        public bool IsLocalRenderer;

        /// <summary>A command that was said longer ago than this is rejected as too_late.</summary>
        public TimeSpan MaxAge = TimeSpan.FromSeconds(3);

        /// <summary>The server counts as lost when it has sent nothing for this long.</summary>
        public TimeSpan LostAfter = TimeSpan.FromMilliseconds(750);

        /// <summary>Where to send the discovery request. With null, it is broadcast.</summary>
        public IPEndPoint[] DiscoveryTargets;

        internal ClientOptions Copy() => (ClientOptions)MemberwiseClone();
    }
}
