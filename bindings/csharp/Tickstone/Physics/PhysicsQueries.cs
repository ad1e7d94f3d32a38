#nullable enable
using Tickstone.Interop;

// All but the filter are laid out as the native library's structs.
namespace Tickstone
{
    /// <summary>Which colliders a query sees. The default is all that are solid, as they are now.</summary>
    public struct PhysicsFilter
    {
        /// <summary>A bit for each layer that it sees. Zero means all.</summary>
        public uint Layers { get; set; }

        /// <summary>Whether it sees triggers too.</summary>
        public bool Triggers { get; set; }

        /// <summary>A collider, or a body or character with all its colliders, that it does not see.</summary>
        public Entity Ignore { get; set; }

        /// <summary>Sees each <see cref="Hitbox"/> where it was at this moment, such as a player's <see cref="InputStatus.View"/>.</summary>
        public TickPoint? Moment { get; set; }

        internal readonly unsafe TksPhysicsFilter ToNative() => new TksPhysicsFilter
        {
            size = (uint)sizeof(TksPhysicsFilter),
            flags = (Triggers ? Native.TKS_FILTER_TRIGGERS : 0) | (Moment.HasValue ? Native.TKS_FILTER_REWIND : 0),
            ignore = Ignore.Bits,
            tick = Moment.GetValueOrDefault().Tick,
            fraction = Moment.GetValueOrDefault().Fraction,
            layers = Layers,
        };
    }

    /// <summary>A ray.</summary>
    public readonly struct RayCast
    {
        /// <summary>Makes a ray.</summary>
        public RayCast(Vec3 origin, Vec3 direction, float distance = float.PositiveInfinity) => (Origin, Direction, Distance) = (origin, direction, distance);

        /// <summary>Where it starts.</summary>
        public Vec3 Origin { get; }

        /// <summary>Of any length. Zero hits nothing.</summary>
        public Vec3 Direction { get; }

        /// <summary>How far it goes.</summary>
        public float Distance { get; }
    }

    /// <summary>A box, sphere, capsule or hull that is swept along a line, or tested where it stands.</summary>
    public readonly struct ShapeCast
    {
        /// <summary>A shape that goes along a path. The default rotation is none.</summary>
        public ShapeCast(CollisionShape shape, RayCast path, Quat rotation = default) => (Shape, Rotation, Path) = (shape, rotation, path);

        /// <summary>A shape that stands at a point. The default rotation is none.</summary>
        public ShapeCast(CollisionShape shape, Vec3 position, Quat rotation = default)
            : this(shape, new RayCast(position, default), rotation)
        {
        }

        /// <summary>The shape.</summary>
        public CollisionShape Shape { get; }

        /// <summary>How it is turned.</summary>
        public Quat Rotation { get; }

        /// <summary>The path of its origin. An overlap uses only the start.</summary>
        public RayCast Path { get; }
    }

    /// <summary>What a ray or sweep met first.</summary>
    public readonly struct PhysicsHit
    {
        /// <summary>The collider, or null for a miss.</summary>
        public Entity Entity { get; }

        /// <summary>The body or character that it belongs to, or else the collider again.</summary>
        public Entity Body { get; }

        /// <summary>Where it was touched.</summary>
        public Vec3 Point { get; }

        /// <summary>Points out of it there. For a query that starts inside it, back along the path.</summary>
        public Vec3 Normal { get; }

        /// <summary>How far the ray or shape had gone.</summary>
        public float Distance { get; }

        /// <summary>Whether anything was met.</summary>
        public bool IsHit => !Entity.IsNull;
    }
}
