namespace HoloVoice
{
    /// <summary>What a client stores about the server that it has paired with, so that it needs no code next time.</summary>
    public sealed class Pairing
    {
        public Pairing(string address, string fingerprint, string token)
        {
            Address = address;
            Fingerprint = fingerprint;
            Token = token;
        }

        /// <summary>Where the server was last reached.</summary>
        public string Address { get; }

        /// <summary>The SHA-256 of the server's certificate, in hexadecimal.</summary>
        public string Fingerprint { get; }

        /// <summary>The access token that the server gave for the code. It is a secret.</summary>
        public string Token { get; }
    }
}
