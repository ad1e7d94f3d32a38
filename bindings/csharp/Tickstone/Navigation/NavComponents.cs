#nullable enable
using System;

// The native library registers these in every world, and their fields here must match its own.
namespace Tickstone
{
    /// <summary>What an agent has been told to do.</summary>
    public enum NavGoal : byte
    {
        /// <summary>Stand, and make way for others.</summary>
        None,

        /// <summary>Go to its destination.</summary>
        Destination,

        /// <summary>Keep up with its target.</summary>
        Follow,
    }

    /// <summary>How an agent is getting on.</summary>
    public enum NavStatus : byte
    {
        /// <summary>It has no goal.</summary>
        Idle,

        /// <summary>It waits for a path.</summary>
        Planning,

        /// <summary>It is on its way.</summary>
        Moving,

        /// <summary>It has reached its goal.</summary>
        Arrived,

        /// <summary>It has hardly moved for some time, and keeps trying.</summary>
        Stuck,

        /// <summary>Nothing leads to its goal. It tries again when the goal or the mesh changes.</summary>
        NoPath,

        /// <summary>It is crossing an off-mesh link.</summary>
        OnLink,

        /// <summary>It is too far from the mesh, or one of its numbers is negative or not finite.</summary>
        OffMesh,
    }

    /// <summary>The shape of an obstacle.</summary>
    public enum NavShape : byte
    {
        /// <summary>A box, turned by the entity's <see cref="Rotation"/>.</summary>
        Box,

        /// <summary>An upright cylinder, whose radius is the half size along X.</summary>
        Cylinder,
    }

    /// <summary>Moves an entity's <see cref="Position"/> over the world's mesh, at the end of each tick.</summary>
    [Component, Serializable]
    public partial struct NavAgent
    {
        /// <summary>The entity to follow.</summary>
        public Entity Target;

        /// <summary>The point to go to.</summary>
        public Vec3 Destination;

        /// <summary>Its top speed. With zero it stands still.</summary>
        public float Speed;

        /// <summary>How fast its velocity can change; zero for 8 times its speed each second.</summary>
        public float Acceleration;

        /// <summary>How fast its <see cref="Rotation"/> turns to face the way, in radians a second; zero leaves that alone.</summary>
        public float TurnSpeed;

        /// <summary>The room that it takes among other agents; zero for the mesh's radius. Walls are kept at the mesh's.</summary>
        public float Radius;

        /// <summary>How near to its goal it stops.</summary>
        public float StoppingDistance;

        /// <summary>A bit for each area type that it does not enter.</summary>
        public uint ExcludedAreas;

        /// <summary>How it moved in the last tick, in units a second. The library writes it.</summary>
        public Vec3 Velocity;

        /// <summary>Which of <see cref="Destination"/> and <see cref="Target"/> counts.</summary>
        public NavGoal Goal;

        /// <summary>The library writes it. Setting it to <see cref="NavStatus.Planning"/> asks for the goal to be looked at afresh.</summary>
        public NavStatus Status;

        /// <summary>An agent makes way for those of a higher priority, and they do not for it.</summary>
        public byte Priority;

        /// <summary>Whether it goes as near as it can to a goal that it cannot reach.</summary>
        public bool AcceptsPartial;

        /// <summary>Whether the game moves it over links. A crossing then ends when its position is at the link's far end.</summary>
        public bool ManualLinks;

        /// <summary>Whether it and other agents pass through each other.</summary>
        public bool IgnoresAgents;

        /// <summary>An agent without a goal.</summary>
        public NavAgent(float speed)
            : this() => Speed = speed;

        /// <summary>Sends it to a point. Repeating the present order changes nothing.</summary>
        public void MoveTo(Vec3 destination)
        {
            if (Goal != NavGoal.Destination || Destination != destination)
            {
                (Goal, Destination, Status) = (NavGoal.Destination, destination, NavStatus.Planning);
            }
        }

        /// <summary>Has it keep up with an entity that has a position. Repeating the present order changes nothing.</summary>
        public void Follow(Entity target)
        {
            if (Goal != NavGoal.Follow || Target != target)
            {
                (Goal, Target, Status) = (NavGoal.Follow, target, NavStatus.Planning);
            }
        }

        /// <summary>Takes its goal away. It finishes crossing a link first.</summary>
        public void Stop() => (Goal, Status) = (NavGoal.None, NavStatus.Idle);
    }

    /// <summary>Cuts a hole in the world's mesh around the entity's <see cref="Position"/>.</summary>
    [Component, Serializable]
    public partial struct NavObstacle
    {
        /// <summary>Half of its size along each axis.</summary>
        public Vec3 HalfSize;

        /// <summary>Its shape.</summary>
        public NavShape Shape;

        /// <summary>A box centred on the entity.</summary>
        public static NavObstacle Box(float x, float y, float z) => new NavObstacle { HalfSize = new Vec3(x, y, z) / 2 };

        /// <summary>An upright cylinder centred on the entity.</summary>
        public static NavObstacle Cylinder(float radius, float height) => new NavObstacle { HalfSize = new Vec3(radius, height / 2, radius), Shape = NavShape.Cylinder };
    }

    /// <summary>A way between two points of the mesh that is not walked: a jump, a ladder or a lift.</summary>
    [Component, Serializable]
    public partial struct NavLink
    {
        /// <summary>Where it starts, in world space.</summary>
        public Vec3 Start;

        /// <summary>Where it ends.</summary>
        public Vec3 End;

        /// <summary>Its area type, which gives its cost and who may use it.</summary>
        public byte Area;

        /// <summary>Whether it also leads from the end to the start.</summary>
        public bool TwoWay;

        /// <summary>A link between two points.</summary>
        public NavLink(Vec3 start, Vec3 end, bool twoWay = false, byte area = 0) => (Start, End, Area, TwoWay) = (start, end, area, twoWay);
    }

    /// <summary>What agents pay for a unit of length in one area type.</summary>
    public struct NavAreaCost
    {
        /// <summary>The type.</summary>
        public uint Area;

        /// <summary>From 0.001 to 1,000,000.</summary>
        public float Cost;

        /// <summary>Gives a type its cost.</summary>
        public NavAreaCost(uint area, float cost) => (Area, Cost) = (area, cost);
    }

    /// <summary>The options of all agents. Zero selects each default.</summary>
    [Component(Storage.Singleton)]
    public partial struct NavSettings
    {
        /// <summary>No more searches start in a tick once they have expanded this many polygons. The default is 8,192.</summary>
        public uint SearchBudget;

        /// <summary>How long an agent makes no headway before it is stuck. The default is 3.</summary>
        public float StuckSeconds;

        /// <summary>An area type that is not listed costs 1. Of two entries for one type, the later counts.</summary>
        public FixedList64<NavAreaCost> AreaCosts;
    }
}
