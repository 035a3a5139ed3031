namespace HoloVoice
{
    /// <summary>A point or a direction in metres, with +X right, +Y up and -Z forward. Unity's Z has the other sign.</summary>
    public readonly struct Position
    {
        public readonly float X, Y, Z;

        public Position(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }
}
