using System;
using System.Linq;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests
{
    /// <summary>Sinks a unit in each tick, and leaves a mark when it is aborted.</summary>
    [AssetData]
    public sealed partial class Dig : AiNode
    {
        public AiValue Depth = null!;
        public int Mark;

        public override AiStatus Update(World world, in AiCall call) =>
            (world.Get<Position>(call.Entity).Value.Y -= 1) <= -Depth.Get(world, call).Float ? AiStatus.Success : AiStatus.Running;

        public override void Abort(World world, in AiCall call) => world.SetSingleton(new Wind { Value = Mark });
    }

    [AssetData]
    public sealed partial class StandInLine : AiNode
    {
        public AiValue Ticket = null!;

        public override AiStatus Start(World world, in AiCall call)
        {
            Ticket.Set(world, call, Ticket.Get(world, call).Int + 1);
            world.Add(call.Entity, new Queued { Run = call.Run });
            return AiStatus.Waiting;
        }
    }

    [Component] public partial struct Queued { public ulong Run; }

    [AssetData] public sealed partial class Unfinished : AiNode { }

    [AssetData]
    public sealed partial class IsMarked : AiCondition
    {
        public override bool Holds(World world, in AiCall call) => world.Has<Marked>(call.Entity);
    }

    [AssetData]
    public sealed partial class Worth : AiInput
    {
        public override float Measure(World world, in AiCall call) => world.Read<InTable>(call.Target).Value;
    }

    public sealed class AiTests : WorldFixture
    {
        private const string Keys = "{'alarm': 'Bool', 'count': 'Int', 'depth': {'Type': 'Float', 'Default': 1e6}, 'spot': 'Vector', 'foe': 'Entity', 'side': {'Type': 'Int', 'Field': 'InSparse.Value'}}";

        [Test]
        public void AnActionRunsEachTickUntilAConditionAbortsIt()
        {
            Entity digger = Think(@"{'$type': 'Selector', 'Children': [
                {'$type': 'Condition', 'If': {'$type': 'IsMarked'}, 'Aborts': 'Both', 'Interval': 0, 'Child': {'$type': 'Idle'}},
                {'$type': 'Dig', 'Depth': 'depth', 'Mark': 7}]}");
            World.Tick(3);
            World.Add<Marked>(digger);
            World.Tick(3);
            Assert.AreEqual((-3f, 7), (World.Read<Position>(digger).Value.Y, World.Singleton<Wind>().Value));
            StringAssert.StartsWith("Selector\n  If IsMarked\n    Idle\nTick 4: 'Dig' was aborted", World.Ai.Trace(digger).ToString());
            Assert.AreEqual("Dig", World.Ai.Outline(digger).Of(AiTraceKind.InactiveNode).Single().Text);
            Assert.AreEqual(1, World.Ai.Stats.Aborts);
        }

        [Test]
        public void AWaitingActionIsFinishedInARestoredWorld()
        {
            Entity guest = Think("{'$type': 'StandInLine', 'Ticket': 'count'}");
            World.Tick(5);
            World restored = NewWorld();
            restored.Assets = World.Assets;
            restored.Restore(World.Save());
            ulong run = restored.Read<Queued>(guest).Run;
            Assert.AreEqual((true, false), (restored.Ai.Finish(guest, run), restored.Ai.Finish(guest, run)));
            restored.Tick(5);
            Assert.AreEqual((1, 2), (World.Ai.Key(guest, "count").Int, restored.Ai.Key(guest, "count").Int));
        }

        [Test]
        public void TheActionThatWasRunningIsToldOfAReloadAndOfItsEntitysEnd()
        {
            Entity digger = Think("{'$type': 'Dig', 'Depth': 'depth', 'Mark': 1}");
            World.Tick();
            World.Assets = Load("{'$type': 'Dig', 'Depth': 'depth', 'Mark': 2}");
            World.Assets = Load("{'$type': 'Dig', 'Depth': 'depth', 'Mark': 3}");
            World.Tick();
            Assert.AreEqual(1, World.Singleton<Wind>().Value);
            World.Destroy(digger);
            World.Tick();
            Assert.AreEqual(3, World.Singleton<Wind>().Value);
        }

        [Test]
        public void AnInputIsMeasuredForEachTarget()
        {
            Entity thief = Think(@"{'$type': 'Utility', 'Options': [{'Targets': {'With': 'InTable', 'Radius': 9}, 'TargetKey': 'foe',
                'Considerations': [{'Input': {'$type': 'Worth'}, 'To': 4}], 'Run': {'$type': 'Idle'}}]}");
            Entity[] loot = SpawnNumbered(3);
            Array.ForEach(loot, each => World.Add(each, new Position(1, 0, 0)));
            World.Tick();
            Assert.AreEqual(loot[2], World.Ai.Key(thief, "foe").Entity);
            Assert.AreEqual(0.5, World.Ai.Trace(thief).Of(AiTraceKind.Consideration).Single().Value);
        }

        [Test]
        public void KeysKeepTheirTypesAndFaultsAreReported()
        {
            Entity guard = Think("{'$type': 'Selector', 'Children': [{'$type': 'Unfinished'}, {'$type': 'Set', 'Key': 'alarm', 'Value': true}]}");
            World.Add(guard, new InSparse { Value = 4 });
            World.Ai.SetKey(guard, "spot", new Vec3(1, 2, 3));
            World.Ai.SetKey(guard, "depth", 2.5f);
            Refused(ErrorKind.InvalidState, "'Unfinished', which must override Update", () => World.Tick());
            Assert.AreEqual((true, 3f, 2.5f, 4), (World.Ai.Key(guard, "alarm").Bool, World.Ai.Key(guard, "spot").Vector.Z, World.Ai.Key(guard, "depth").Float, World.Ai.Key(guard, "side").Int));
            Refused(ErrorKind.NotFound, "did you mean 'alarm'", () => World.Ai.SetKey(guard, "alram", true));
            Refused(ErrorKind.InvalidArgument, "has the type Bool, and not Int", () => _ = World.Ai.Key(guard, "alarm").Int);
            StringAssert.Contains("unknown key 'dept'", Assert.Throws<AssetLoadException>(() => Load("{'$type': 'Dig', 'Depth': 'dept'}")).Message);
        }

        [Test]
        public void ACrowdsCallsAndKeysMakeNoGarbage()
        {
            Entity first = Think("{'$type': 'Dig', 'Depth': 'depth'}");
            Entity[] others = Enumerable.Range(0, 600).Select(_ => World.Instantiate(first)).ToArray();
            Assert.AreEqual(0, Garbage(() =>
            {
                World.Ai.SetKey(first, "count", World.Ai.Key(first, "count").Int + 1);
                World.Tick(5);
            }));
            Assert.IsTrue(others.All(digger => World.Read<Position>(digger).Value.Y == -10));
        }

        private static AssetSet Load(string root) =>
            AssetSet.Load(new[] { new AssetFile("main.json", $"{{'$type': 'BehaviourTree', 'name': 'main', 'Keys': {Keys}, 'Root': {root}}}".Replace('\'', '"')) });

        private Entity Think(string root)
        {
            World.Assets = Load(root);
            return World.Spawn(new Position(), new Brain(World.Assets.Get<BehaviourTree>("main")));
        }
    }
}
