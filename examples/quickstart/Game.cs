using Tickstone;

namespace Quickstart
{
    [NetInput] partial struct Move { [Accuracy(100)] public Vec3 Direction; }

    [Networkable] partial struct Health { [Networked] public int Value; }

    [Replicator(typeof(Position), typeof(Health))] sealed partial class Player { }

    [Rpc(RpcTarget.Server)]
    partial struct Hurt
    {
        public byte Damage;
        void OnReceived(World world, RpcInfo call) { if (world.Has<Health>(call.Entity)) world.Get<Health>(call.Entity).Value -= Damage; }
    }

    [EcsSystem(Phase.FixedUpdate, Predicted = true)]
    sealed partial class Walk
    {
        void Each(ref Position position, in Move move, in TickTime time) => position.Value += move.Direction.ClampLength(1) * (6 * time.Delta);
    }
}
