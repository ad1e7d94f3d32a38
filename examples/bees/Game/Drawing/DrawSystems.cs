#nullable enable
using Tickstone;

// Once a frame, each of these fills the instances of one mesh. Every entity writes at its own index, so threads never meet.
namespace Bees
{
    /// <summary>A system that fills a buffer of instances.</summary>
    public abstract class DrawSystem
    {
        public InstanceBuffer Instances { get; } = new InstanceBuffer();
    }

    [EcsSystem(Phase.Update, Parallel = true)]
    public sealed partial class DrawBees : DrawSystem
    {
        private Pulse pulse;

        private void Run(Query bees, in TickTime time)
        {
            Instances.Resize(bees.Count);
            pulse = new Pulse(time.Seconds);
        }

        private void Each(int index, in Position position, in Velocity velocity, in Body body, in Team team) =>
            Instances.SetFacing(index, position.Value, velocity.Value, pulse.ScaleOf(body), Palette.Of(team.Side));
    }

    [EcsSystem(Phase.Update, Parallel = true), With(typeof(Resource))]
    public sealed partial class DrawResources : DrawSystem
    {
        private Vec3 scale;

        private void Run(Query resources, in Settings settings)
        {
            Instances.Resize(resources.Count);
            scale = settings.ResourceScale;
        }

        private void Each(int index, in Position position) => Instances.Set(index, position.Value, scale, Palette.Resource);
    }

    [EcsSystem(Phase.Update, Parallel = true)]
    public sealed partial class DrawBlood : DrawSystem
    {
        private void Run(Query drops) => Instances.Resize(drops.Count);

        private void Each(int index, in Position position, in Blood blood) =>
            Instances.Set(index, position.Value, new Vec3(blood.Size, blood.Size, blood.Size), Palette.Blood);
    }

    [EcsSystem(Phase.Update, Parallel = true)]
    public sealed partial class DrawDebris : DrawSystem
    {
        private void Run(Query pieces) => Instances.Resize(pieces.Count);

        private void Each(int index, in Position position, in Debris debris) =>
            Instances.Set(index, position.Value, new Vec3(debris.Size, debris.Size, debris.Size), Palette.Of(debris.Side));
    }
}
