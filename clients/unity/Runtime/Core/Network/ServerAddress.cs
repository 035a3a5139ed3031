using System;
using System.Text.RegularExpressions;

namespace HoloVoice
{
    /// <summary>A server's WebSocket URI, with the fingerprint that its certificate must have, if one is known.</summary>
    internal sealed class ServerAddress
    {
        const string AddressPattern =
            @"^(?:(?:ws|http)(?<secure>s)?://)?" +
            @"(?<host>\[[^\]]+\]|[^:/#]+)(?<port>:\d+)?(?:/(?:v1)?)?" +
            @"(?:#sha256=(?<fingerprint>[0-9a-f]{64}))?$";

        const string LoopbackPattern = @"^(localhost|127(\.\d+){3}|\[::1\])$";

        public ServerAddress(Uri uri, string fingerprint)
        {
            Uri = uri;
            Fingerprint = fingerprint;
        }

        public Uri Uri { get; }

        public string Fingerprint { get; }

        /// <summary>Reads anything from a bare host name to a full address. With no scheme, only loopback goes without TLS.</summary>
        public static ServerAddress Parse(string text)
        {
            Match match = Regex.Match(text.Trim(), AddressPattern, RegexOptions.IgnoreCase);
            string host = match.Groups["host"].Value;
            string port = match.Groups["port"].Success ? match.Groups["port"].Value : $":{Discovery.Port}";
            bool isLoopback = Regex.IsMatch(host, LoopbackPattern, RegexOptions.IgnoreCase);
            bool isPinned = match.Groups["fingerprint"].Success;
            bool isSecure = text.Contains("://") ? match.Groups["secure"].Success : isPinned || !isLoopback;
            string scheme = isSecure ? "wss" : "ws";

            if (match.Success && (isSecure || !isPinned) && Uri.TryCreate($"{scheme}://{host}{port}/v1", UriKind.Absolute, out Uri uri))
            {
                return new ServerAddress(uri, isPinned ? match.Groups["fingerprint"].Value.ToLowerInvariant() : null);
            }
            throw new ArgumentException($"\"{text}\" is not a server's address, such as ws://127.0.0.1:{Discovery.Port}/v1");
        }
    }
}
