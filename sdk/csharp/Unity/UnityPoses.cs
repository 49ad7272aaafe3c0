namespace Tumble
{
    /// <summary>Tumble's places as Unity's, and back.</summary>
    public static class UnityPoses
    {
        public static UnityEngine.Vector3 ToUnity(this System.Numerics.Vector3 v) => new UnityEngine.Vector3(v.X, v.Y, -v.Z);

        public static System.Numerics.Vector3 ToTumble(this UnityEngine.Vector3 v) => new System.Numerics.Vector3(v.x, v.y, -v.z);

        public static void Apply(this Pose pose, UnityEngine.Transform to)
        {
            System.Numerics.Quaternion q = LeftHanded.Flip(pose.Orientation);
            to.SetPositionAndRotation(pose.Position.ToUnity(), new UnityEngine.Quaternion(q.X, q.Y, q.Z, q.W));
        }
    }
}
