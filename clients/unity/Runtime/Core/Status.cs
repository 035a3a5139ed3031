namespace HoloVoice
{
    /// <summary>Whether the client has a connection to the server, and if not, what it does about that.</summary>
    public enum ConnectionState
    {
        Connecting,
        Connected,

        /// <summary>There is no connection, and the client keeps trying.</summary>
        Lost,

        /// <summary>The server has refused the client, which waits for <see cref="VoiceClient.Pair"/>.</summary>
        Refused,
    }

    /// <summary>The state of the connection, and the reason for it.</summary>
    public readonly struct Status
    {
        public readonly ConnectionState State;

        /// <summary>The server's error code, "not_found" or "certificate"; or null.</summary>
        public readonly string Code;

        /// <summary>The reason in words.</summary>
        public readonly string Cause;

        internal Status(ConnectionState state, string code = null, string cause = "")
        {
            State = state;
            Code = code;
            Cause = cause;
        }
    }
}
