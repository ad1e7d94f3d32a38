#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Whether a path leads to its goal.</summary>
    public enum PathStatus
    {
        /// <summary>An end is off the mesh, or nothing leads from one to the other.</summary>
        Impossible,

        /// <summary>It leads as near to the goal as it can. See <see cref="NavFilter.AcceptsPartial"/>.</summary>
        Partial,

        /// <summary>It leads to the point of the mesh that is nearest to the goal.</summary>
        Complete,
    }

    /// <summary>What happened to an agent.</summary>
    public enum NavEventKind
    {
        /// <summary>Nothing; the library raises no such event.</summary>
        None,

        /// <summary>It has reached its goal.</summary>
        Arrived,

        /// <summary>It has hardly moved for some time.</summary>
        Stuck,

        /// <summary>Nothing leads to its goal, or it has come as near as it can.</summary>
        NoPath,

        /// <summary>It has reached a link, and starts to cross.</summary>
        LinkStarted,

        /// <summary>It has crossed a link.</summary>
        LinkEnded,

        /// <summary>It cannot be put on the mesh.</summary>
        OffMesh,
    }

    /// <summary>Two points, as one question of a batch.</summary>
    public readonly struct NavTrip
    {
        /// <summary>Names both.</summary>
        public NavTrip(Vec3 start, Vec3 end) => (Start, End) = (start, end);

        /// <summary>Where it starts.</summary>
        public Vec3 Start { get; }

        /// <summary>Where it is meant to end.</summary>
        public Vec3 End { get; }
    }

    /// <summary>A point on the mesh.</summary>
    public readonly struct NavPoint
    {
        private readonly TksNavPoint native;

        internal NavPoint(TksNavPoint native) => this.native = native;

        /// <summary>False if there is no such point, and then the rest is zero.</summary>
        public bool IsFound => native.is_found != 0;

        /// <summary>Where it is.</summary>
        public Vec3 Position => native.position.ToVec3();

        /// <summary>The area type of the ground there.</summary>
        public int Area => native.area;
    }

    /// <summary>Where a straight walk ends.</summary>
    public readonly struct NavRay
    {
        private readonly TksNavRay native;

        internal NavRay(TksNavRay native) => this.native = native;

        /// <summary>False if the start is off the mesh. The ray is then blocked where it starts.</summary>
        public bool IsFound => native.is_found != 0;

        /// <summary>Whether it stopped short.</summary>
        public bool IsBlocked => native.is_blocked != 0;

        /// <summary>The last point that it reached, on the ground.</summary>
        public Vec3 Position => native.position.ToVec3();

        /// <summary>The level direction away from the wall that stopped it, or zero.</summary>
        public Vec3 Normal => native.normal.ToVec3();

        /// <summary>How much of the way it went, from 0 to 1.</summary>
        public float Fraction => native.fraction;
    }

    /// <summary>Something that happened to an agent.</summary>
    public readonly struct NavEvent
    {
        private readonly TksNavEvent native;

        internal NavEvent(TksNavEvent native) => this.native = native;

        /// <summary>What happened.</summary>
        public NavEventKind Kind => (NavEventKind)native.kind;

        /// <summary>The agent.</summary>
        public Entity Agent => Entity.FromBits(native.agent);

        /// <summary>The link, or null.</summary>
        public Entity Link => Entity.FromBits(native.link);

        /// <summary>The far end of the link, or else where the agent is.</summary>
        public Vec3 Point => native.point.ToVec3();
    }

    /// <summary>The size of a mesh.</summary>
    public readonly struct NavMeshInfo
    {
        private readonly TksNavMeshInfo native;

        internal NavMeshInfo(TksNavMeshInfo native) => this.native = native;

        /// <summary>How many polygons it has.</summary>
        public int Polygons => (int)native.polygons;

        /// <summary>How many parts it has between which no way leads in both directions.</summary>
        public int Islands => (int)native.islands;

        /// <summary>The ground that it covers, in plan view.</summary>
        public float Surface => native.surface;

        /// <summary>The lowest corner of the box around it.</summary>
        public Vec3 Min => native.min.ToVec3();

        /// <summary>The highest corner.</summary>
        public Vec3 Max => native.max.ToVec3();

        /// <summary>The radius that it was baked for.</summary>
        public float AgentRadius => native.agent_radius;

        /// <summary>The height that it was baked for.</summary>
        public float AgentHeight => native.agent_height;

        /// <summary>The native memory that it holds.</summary>
        public long MemoryBytes => (long)native.memory_bytes;
    }

    /// <summary>What navigation has done since the world was given its mesh.</summary>
    public readonly struct NavStats
    {
        private readonly TksNavStats native;

        internal NavStats(TksNavStats native) => this.native = native;

        /// <summary>The agents in the last tick.</summary>
        public int Agents => (int)native.agents;

        /// <summary>Those of them whose search the budget put off.</summary>
        public int Waiting => (int)native.waiting;

        /// <summary>The obstacles and links that are invalid, off the mesh or over the limit.</summary>
        public int Ignored => (int)native.ignored;

        /// <summary>The searches that agents have needed.</summary>
        public long Searches => (long)native.searches;

        /// <summary>The polygons that those expanded.</summary>
        public long PolygonsSearched => (long)native.polygons_searched;

        /// <summary>How many times a baked polygon has been cut around obstacles.</summary>
        public long PolygonsCut => (long)native.polygons_cut;
    }
}
