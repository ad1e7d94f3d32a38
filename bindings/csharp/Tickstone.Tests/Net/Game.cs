using System.Collections.Generic;
using System.Numerics;

namespace Tickstone.Tests.Net
{
    public enum Mood : short
    {
        Calm = -1,
        Wild = 300,
    }

    [Networkable]
    public partial struct Health
    {
        [Networked] public int Value;
        [Networked, OwnerOnly] public int Potions;
        public int Local;

        static partial void OnRep_Value(in int old, ref Health health, World world) => world.Log($"health {old} to {health.Value}");
    }

    public struct Inner
    {
        [Accuracy(10)] public float Depth;
        public bool Flag;
    }

    [Networkable]
    public partial struct Everything
    {
        [Networked] public sbyte Tiny;
        [Networked] public ushort Small;
        [Networked] public long Large;
        [Networked] public double Precise;
        [Networked] public Mood Mood;
        [Networked, Accuracy] public Vector3 Where;
        [Networked] public Quat Turn;
        [Networked] public AssetId Skin;
        [Networked] public Inner Inner;
        [Networked] public FixedString32 Name;
        [Networked] public FixedList4<int> Items;

        [Networked] public uint Property { get; set; }
    }

    [Networkable]
    public partial struct Friend
    {
        [Networked] public Entity Other;

        private void OnRep_Other(Entity entity, World world) => world.Log(world.Read<Friend>(Other).Other == entity ? "mutual" : "one-sided");
    }

    public sealed class Pet
    {
        [Capacity(8)] public string? Name;
        public Entity Toy;
    }

    [Networkable]
    public sealed partial class Profile
    {
        [Networked, Capacity(16)] public string Name = "";
        [Networked, Capacity(3)] public List<int> Scores = new List<int>();
        [Networked, Capacity(2)] public float[]? Weights;
        [Networked] public Pet? Pet;
        public string? Notes;

        private void OnRep_Name(string old, World world) => world.Log($"name '{old}' to '{Name}'");
    }

    [Networkable]
    public partial struct Flash
    {
        [Networked] public int Count;

        private void OnPostWrite() => Count = 0;
    }

    [Networkable(Storage.Singleton)] public partial struct Score { [Networked] public int Points; }

    [NetInput]
    public partial struct Move
    {
        [Accuracy(100)] public Vec3 Direction;
        [Pulse] public bool Fire;
    }

    [Replicator(typeof(Position), typeof(Health), typeof(Everything), typeof(Friend), typeof(Profile), typeof(Flash), Capacity = 2)]
    public sealed partial class Thing { }

    [Replicator(typeof(Position), typeof(Health), AlwaysRelevant = true, Priority = 4)]
    [ReplicatorOverride(typeof(Position), Accuracy = 2)]
    [ReplicatorOverride(typeof(Health), nameof(Health.Value), Omit = true)]
    public sealed partial class Coarse { }

    [Replicator(typeof(Health)), ReplicatorOverride(typeof(Health), Words = 1)]
    public sealed partial class Packed
    {
        private static void Write(in Health value, ref WordWriter writer) => writer.Write(value.Value / 10);

        private static void Read(ref Health value, ref WordReader reader) => value.Value = reader.ReadInt32() * 10;
    }

    [Rpc(RpcTarget.Server)]
    public partial struct Taunt
    {
        [Capacity(8)] public string Text;

        private void OnReceived(World world, RpcInfo info) => world.Log($"{info.Sender} says {Text}");
    }

    [Rpc(RpcTarget.Server)] public partial struct Upload { [Capacity(1 << 20)] public byte[] Bytes; }

    [Rpc(RpcTarget.Owner)] public partial struct Reward { public int Gold; }

    [Rpc(RpcTarget.Client, Unreliable = true)] public partial struct Nudge { }

    [Rpc(RpcTarget.Everyone, Senders = RpcSenders.Anyone)] public partial struct Point { public Entity At; }

    [Cue]
    public partial struct Bang
    {
        private static void OnReceived(World world) => world.Log("bang");

        private static void OnCancelled(World world) => world.Log("no bang");
    }

    [EcsSystem(Predicted = true, Manual = true)]
    public sealed partial class Walk
    {
        public int Reruns { get; private set; }

        private void Each(Entity entity, ref Position position, in Move move, in Health health, in TickTime time, Commands commands)
        {
            position.Value += move.Direction * (6 * time.Delta);
            Reruns += time.IsRerun ? 1 : 0;
            if (move.Fire && health.Value > 0)
            {
                commands.Send(default(Bang), entity);
            }
        }
    }

    [EcsSystem(Manual = true)]
    public sealed partial class Referee
    {
        public int Turns { get; private set; }

        private void Run() => Turns++;
    }

    [EcsSystem(Phase.Update, RunsOn = Peers.Players, Manual = true)]
    public sealed partial class Draw
    {
        public int Turns { get; private set; }

        private void Run() => Turns++;
    }
}
