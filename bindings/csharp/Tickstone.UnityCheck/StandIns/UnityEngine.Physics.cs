// Declarations of what the package uses of the engine's colliders and terrain, written from Unity's scripting reference. They have no behaviour.
#nullable disable
#pragma warning disable

namespace UnityEngine
{
    public class Rigidbody : Component { }

    public class PhysicMaterial : Object { public extern float dynamicFriction { get; set; } public extern float bounciness { get; set; } }

    public class Collider : Component
    {
        public extern bool enabled { get; set; }
        public extern bool isTrigger { get; set; }
        public extern PhysicMaterial sharedMaterial { get; set; }
    }

    public class BoxCollider : Collider { public extern Vector3 center { get; set; } public extern Vector3 size { get; set; } }

    public class SphereCollider : Collider { public extern Vector3 center { get; set; } public extern float radius { get; set; } }

    public class CapsuleCollider : Collider
    {
        public extern Vector3 center { get; set; }
        public extern float radius { get; set; }
        public extern float height { get; set; }
        public extern int direction { get; set; }
    }

    public class MeshCollider : Collider { public extern Mesh sharedMesh { get; set; } public extern bool convex { get; set; } }

    public class TerrainCollider : Collider { public extern TerrainData terrainData { get; set; } }

    public sealed class TerrainData : Object
    {
        public extern int heightmapResolution { get; set; }
        public extern Vector3 size { get; set; }
        public extern float[,] GetHeights(int xBase, int yBase, int width, int height);
        public extern bool[,] GetHoles(int xBase, int yBase, int width, int height);
    }
}
