#nullable enable

namespace Tickstone.Interop
{
    internal static class NativeVectors
    {
        public static Vec3 ToVec3(this TksVec3 native) => new Vec3(native.x, native.y, native.z);
    }
}
