#nullable enable
using Tickstone;

// Blood and debris.
namespace Bees
{
    /// <summary>Flies blood until it meets a surface, where it stays.</summary>
    [EcsSystem(Order = Stage.Particles, Parallel = true), With(typeof(Airborne))]
    public sealed partial class Splatter
    {
        private void Each(Entity drop, ref Position position, ref Velocity velocity, in TickTime time, Commands commands)
        {
            if (Motion.Throw(ref position.Value, ref velocity.Value, time.Delta))
            {
                commands.SetEnabled<Airborne>(drop, false);
            }
        }
    }

    /// <summary>Shrinks blood on a surface until it is gone.</summary>
    [EcsSystem(Order = Stage.Particles, Parallel = true), Without(typeof(Airborne))]
    public sealed partial class Dry
    {
        private void Each(Entity drop, ref Blood blood, in TickTime time, Commands commands)
        {
            blood.Size -= Spawning.DryingRate * time.Delta;
            if (blood.Size <= 0)
            {
                commands.Destroy(drop);
            }
        }
    }

    /// <summary>Bounces debris about while it crumbles away.</summary>
    [EcsSystem(Order = Stage.Particles, Parallel = true)]
    public sealed partial class Tumble
    {
        private void Each(Entity piece, ref Debris debris, ref Position position, ref Velocity velocity, in TickTime time, Commands commands)
        {
            Motion.Throw(ref position.Value, ref velocity.Value, time.Delta);
            debris.Size -= Spawning.CrumblingRate * time.Delta;
            if (debris.Size <= 0)
            {
                commands.Destroy(piece);
            }
        }
    }
}
