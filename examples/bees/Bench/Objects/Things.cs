using Tickstone;

// The objects of the battle that the ECS is measured against.
namespace Bees.Bench.Objects
{
    internal enum Job
    {
        Idle,
        Hunting,
        Fetching,
        Carrying,
        Dead,
    }

    internal sealed class Bee
    {
        public Vec3 Position;
        public Vec3 Velocity;
        public Body Body;
        public Role Role;
        public Job Job;
        public int Tile;
        public Vec3 Destination;
        public Bee? Prey;
        public ResourceObject? Load;

        /// <summary>Its place in its hive's list.</summary>
        public int Index;
    }

    internal sealed class ResourceObject
    {
        public Vec3 Position;
        public float Speed;
        public bool IsFalling = true;
    }

    internal sealed class Particle
    {
        public Vec3 Position;
        public Vec3 Velocity;
        public float Size;
        public uint Colour;
        public bool IsAirborne = true;
    }
}
