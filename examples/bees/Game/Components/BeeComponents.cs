#nullable enable
using Tickstone;

// A bee has a Position, a Velocity, a Team, a Role, a Body and Allies. At most one of Hunting, Fetching and Carrying is
// enabled, and with none it is idle. Those are toggles, so a change of state flips a bit and moves nothing.
namespace Bees
{
    /// <summary>One of the two teams.</summary>
    public enum Side
    {
        Yellow,
        Blue,
    }

    /// <summary>Whom a bee fights for. It is shared, so each team's bees lie together and a query can keep to them.</summary>
    [Component(Storage.Shared)]
    public partial struct Team
    {
        public Side Side;

        public Team(Side side) => Side = side;

        public readonly Side Enemy => Side == Side.Yellow ? Side.Blue : Side.Yellow;
    }

    /// <summary>What a bee is inclined to do when it is idle.</summary>
    [Component(Storage.Shared)]
    public partial struct Role
    {
        /// <summary>How readily it hunts, where 1 is the average bee.</summary>
        public float Aggression;

        /// <summary>How readily it fetches a resource, where 1 is the average bee.</summary>
        public float Diligence;

        public static Role Carrier => new Role { Aggression = 0.25f, Diligence = 2 };

        public static Role Fighter => new Role { Aggression = 1.75f };
    }

    /// <summary>What makes one bee look unlike the next.</summary>
    [Component]
    public partial struct Body
    {
        public float Size;

        /// <summary>Where its pulse starts. The whole range of the integer is one cycle.</summary>
        public int Phase;

        public static Body Random(ref RandomStream random) => new Body { Size = random.NextFloat(0.08f, 0.14f), Phase = (int)random.NextUInt64() };
    }

    /// <summary>Where the two allies are that a bee heeds in this tick.</summary>
    [Component]
    public partial struct Allies
    {
        public Vec3 Liked;
        public Vec3 Disliked;
    }

    /// <summary>The bee is chasing an enemy.</summary>
    [Component(Storage.Toggle)]
    public partial struct Hunting
    {
        public Entity Prey;
    }

    /// <summary>The bee is flying to the top of a stack.</summary>
    [Component(Storage.Toggle)]
    public partial struct Fetching
    {
        /// <summary>The stack's <see cref="Bees.Tile.Index"/>.</summary>
        public int Tile;
    }

    /// <summary>The bee is taking a resource home.</summary>
    [Component(Storage.Toggle)]
    public partial struct Carrying
    {
        public Entity Load;
        public Vec3 Destination;
    }
}
