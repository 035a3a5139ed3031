namespace HoloVoice
{
    /// <summary>Metres, with +X right, +Y up and -Z forward. Unity's Z has the other sign.</summary>
    public readonly struct Position
    {
        public readonly float X, Y, Z;

        public Position(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }

    /// <summary>Where the eyes or a hand point. Any part may be left out.</summary>
    public struct Aim
    {
        public string Object;
        public Position? Point;
        public Position? RayOrigin, RayDirection;
    }
}
