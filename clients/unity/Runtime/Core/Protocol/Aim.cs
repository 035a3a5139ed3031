namespace HoloVoice
{
    /// <summary>Where the gaze or a hand points in one frame. Any field may be left null.</summary>
    public struct Aim
    {
        /// <summary>The id of the object that the ray hits.</summary>
        public string Object;

        /// <summary>Where the ray hits.</summary>
        public Position? Point;

        public Position? RayOrigin;
        public Position? RayDirection;

        internal readonly void WriteTo(JsonWriter json, string objectField, string pointField, string rayField)
        {
            json.Add(objectField, Object).Add(pointField, Point);
            if (RayOrigin == null || RayDirection == null) return;
            json.Open(rayField, '{').Add("origin", RayOrigin).Add("direction", RayDirection).Close('}');
        }
    }
}
