using UnityEngine;

namespace HoloVoice
{
    /// <summary>Unity is left-handed, and the protocol is not.</summary>
    public static class Coordinates
    {
        public static Position ToPosition(this Vector3 vector) => new Position(vector.x, vector.y, -vector.z);

        public static Vector3 ToVector3(this Position position) => new Vector3(position.X, position.Y, -position.Z);
    }
}
