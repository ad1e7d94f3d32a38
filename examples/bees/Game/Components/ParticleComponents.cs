#nullable enable
using Tickstone;

// What a killed bee leaves. Each particle has a Position and a Velocity, and is either Blood or Debris.
namespace Bees
{
    /// <summary>A drop of blood.</summary>
    [Component]
    public partial struct Blood
    {
        public float Size;
    }

    /// <summary>The blood has not yet met a wall, the floor or the ceiling.</summary>
    [Component(Storage.Toggle)]
    public partial struct Airborne
    {
    }

    /// <summary>A piece of a bee, which bounces about and crumbles.</summary>
    [Component]
    public partial struct Debris
    {
        public float Size;
        public Side Side;
    }
}
