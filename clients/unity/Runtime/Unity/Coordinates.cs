using UnityEngine;

namespace HoloVoice
{
    /// <summary>Converts between Unity's left-handed coordinates and the protocol's right-handed ones.</summary>
    public static class Coordinates
    {
        public static Position ToPosition(this Vector3 vector) => new Position(vector.x, vector.y, -vector.z);

        public static Vector3 ToVector3(this Position position) => new Vector3(position.X, position.Y, -position.Z);
    }
}
