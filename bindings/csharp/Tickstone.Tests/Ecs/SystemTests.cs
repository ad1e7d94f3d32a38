using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using NUnit.Framework;

namespace Tickstone.Tests.Ecs
{
    public sealed partial class SystemTests : WorldFixture
    {
        [Test]
        public void AWorldStartsWithTheProgramsSystems()
        {
            World world = NewWorld(configure: options => options.Systems = type => type == typeof(Move));
            Entity ship = world.Spawn(new Position(0, 0, 0), new Velocity(60, 0, 0));
            world.Update(2.5 / 60);
            Assert.AreEqual(2, world.Read<Position>(ship).Value.X, 1e-5);
            Assert.AreEqual(2UL, world.Time.Tick);
            Assert.AreEqual(0.5, world.Time.Alpha, 1e-5);

            world.SetSystemEnabled<Move>(false);
            world.Update(60);
            Assert.AreEqual(2, world.Read<Position>(ship).Value.X, 1e-5);
            Assert.AreEqual((10UL, 3592L), (world.Time.Tick, world.Stats.DroppedTicks));
            world.RemoveSystem<Move>();
            Refused(ErrorKind.NotFound, "AddSystem", () => world.GetSystem<Move>());
        }

        [Test]
        public void SystemsRunByPhaseThenRelationThenNumber()
        {
            var log = new List<string>();
            World.AddSystem(new Draw(log));
            World.AddSystem(new AfterLate(log));
            World.AddSystem(new Late(log));
            World.AddSystem(new Early(log));
            World.Tick(2);
            Assert.AreEqual("Early Late AfterLate Early Late AfterLate Draw", string.Join(" ", log));

            TickstoneException cycle = Assert.Throws<TickstoneException>(() => World.AddSystem(new Knot()));
            Array.ForEach(new[] { "cycle", ".Knot", ".Late", ".AfterLate" }, part => StringAssert.Contains(part, cycle.Message));
        }

        [Test]
        public void EachTakesEveryKindOfParameter()
        {
            Everything system = World.AddSystem(new Everything());
            Entity[] entities = SpawnNumbered(200);
            foreach (Entity entity in entities.Where((_, number) => number % 3 != 0))
            {
                int number = World.Read<InTable>(entity).Value;
                World.Add(entity, new Side { Value = number % 2 });
                World.Add(entity, new InSparse { Value = 1000 });
                World.Add<Note>(entity);
                World.Add(entity, new InToggle { Value = 100 });
                World.SetEnabled<InToggle>(entity, number % 5 == 0);
            }

            World.Add<Marked>(entities[1]);
            World.Tick();
            Assert.AreEqual(0, system.Finished, "it ran without its singleton");
            World.SetSingleton(new Wind { Value = 10 });
            World.Tick();
            Assert.AreEqual((1, 132), (system.Finished, system.Matches));
            CollectionAssert.AreEqual(Enumerable.Range(0, 132), system.Indices);
            foreach (int number in Enumerable.Range(2, 198).Where(number => number % 3 != 0))
            {
                int expected = number + 1000 + 10 + (number % 2) + (number % 5 == 0 ? 100 : 0);
                Assert.AreEqual(expected, World.Buffer<Note>(entities[number]).Single().Value);
            }
        }

        [Test]
        public void AChangedFilterSkipsWhatRests()
        {
            Watch watch = World.AddSystem(new Watch());
            Entity[] entities = SpawnNumbered(640);
            World.Tick(2);
            Assert.AreEqual(640, watch.Seen);
            _ = World.Read<InTable>(entities[0]);
            _ = World.Query().Write<InTable>().Count;
            World.Get<InTable>(entities[300]).Value++;
            World.Tick();
            Assert.AreEqual(640 + 64, watch.Seen);
        }

        [Test]
        public void ParallelCommandsPlayInOneOrderOnAnyThreads()
        {
            int[] alone = Gossiped(NewWorld(threads: 1));
            Assert.Greater(alone.Length, 3000);
            CollectionAssert.AreEqual(alone, Gossiped(NewWorld(threads: 4)));
            var engine = new TaskRunner();
            CollectionAssert.AreEqual(alone, Gossiped(NewWorld(3, options => options.JobRunner = engine)));
            Assert.Greater(engine.Starts, 0);
            CollectionAssert.AreNotEqual(alone, Gossiped(NewWorld(1, options => options.Seed = 1)));

            static int[] Gossiped(World world)
            {
                Entity board = world.Spawn(new Note());
                world.AddSystem(new Gossip(board));
                world.Instantiate(world.Spawn(new InTable()), new Entity[3000]);
                world.Tick(5);
                return world.Buffer<Note>(board).Select(note => note.Value).ToArray();
            }
        }

        [Test]
        public void SystemsThatDoNotConflictRunTogether()
        {
            World world = NewWorld(threads: 2);
            using var meeting = new Barrier(2);
            MeetOne one = world.AddSystem(new MeetOne(meeting));
            world.AddSystem(new MeetOther(meeting));
            world.Spawn(new InTable(), new InToggle());
            world.Tick();
            Assert.IsTrue(one.HasMet);
        }

        [TestCase(1)]
        [TestCase(4)]
        public void AnExceptionReachesTheCallerAndTheWorldGoesOn(int threads)
        {
            World world = NewWorld(threads);
            Faulty faulty = world.AddSystem(new Faulty());
            var log = new List<string>();
            world.AddSystem(new Late(log));
            world.Instantiate(world.Spawn(new InTable()), new Entity[999]);

            faulty.Trouble = () => throw new FormatException("on purpose");
            StringAssert.Contains(nameof(Faulty), Assert.Throws<FormatException>(() => world.Tick(3)).StackTrace);
            Assert.AreEqual((3, 1000L), (log.Count, world.Stats.Entities));

            faulty.Trouble = () => world.Spawn();
            Refused(ErrorKind.Busy, "Commands", () => world.Tick());

            faulty.Trouble = null;
            world.Tick();
            Assert.AreEqual(0, world.Stats.Entities);
        }

        [Test]
        public void ASystemCannotBreakTheFrameThatRunsIt()
        {
            Scripted system = World.AddSystem(new Scripted { Script = world => world.Tick() });
            Refused(ErrorKind.InvalidState, "during a frame", () => World.Tick());

            system.Script = world => world.Query().Open();
            World.Tick();
            Assert.IsTrue(World.Has<Marked>(World.Spawn(new Marked())), "the query was left open");

            system.Script = world =>
            {
                world.Dispose();
                world.Spawn();
            };
            World.Tick(2);
            Assert.IsTrue(World.IsDisposed);
            Assert.AreEqual(1, system.Disposals);
        }

        [TestCase(1)]
        [TestCase(4)]
        public void AFrameMakesNoGarbage(int threads)
        {
            World world = NewWorld(threads);
            world.AddSystem(new Move());
            world.AddSystem(new Respawn());
            world.Instantiate(world.Spawn(new Position(), new Velocity(), new InTable()), new Entity[3000]);
            Assert.AreEqual(0, Garbage(() =>
            {
                for (int frame = 0; frame < 70; frame++)
                {
                    world.Update(1.0 / 60);
                }
            }));
        }

        [EcsSystem]
        internal sealed partial class Move
        {
            private void Each(ref Position position, in Velocity velocity, in TickTime time) => position.Value += velocity.Value * time.Delta;
        }

        internal abstract class Logged
        {
            private readonly List<string> log;

            protected Logged(List<string> log) => this.log = log;

            protected void Log() => log.Add(GetType().Name);
        }

        [EcsSystem(Order = -1, Manual = true)]
        internal sealed partial class Early : Logged
        {
            public Early(List<string> log) : base(log) { }

            private void Run() => Log();
        }

        [EcsSystem(Order = 5, Manual = true)]
        internal sealed partial class Late : Logged
        {
            public Late(List<string> log) : base(log) { }

            private void Run() => Log();
        }

        [EcsSystem(Order = -9, After = new[] { typeof(Late) }, Manual = true)]
        internal sealed partial class AfterLate : Logged
        {
            public AfterLate(List<string> log) : base(log) { }

            private void Run() => Log();
        }

        [EcsSystem(Phase.Update, Order = -99, Manual = true)]
        internal sealed partial class Draw : Logged
        {
            public Draw(List<string> log) : base(log) { }

            private void Run() => Log();
        }

        [EcsSystem(After = new[] { typeof(AfterLate) }, Before = new[] { typeof(Late) }, Manual = true)]
        internal sealed partial class Knot
        {
            private void Run() => Assert.Fail("A refused system ran.");
        }

        [EcsSystem(Manual = true), Without(typeof(Marked))]
        internal sealed partial class Everything
        {
            public int Matches, Finished;

            public List<int> Indices { get; } = new List<int>();

            private void Run(Query query) => Matches = query.Count;

            private void Each(
                Entity entity, int index, in InSparse sparse, in Side side, in Wind wind, ReadOnlyOptional<InToggle> toggle, DynamicBuffer<Note> notes, ReadOnlyLookup<InTable> numbers)
            {
                Indices.Add(index);
                notes.Add(new Note { Value = numbers[entity].Value + sparse.Value + side.Value + wind.Value + toggle.GetValueOrDefault().Value });
            }

            private void Finish() => Finished++;
        }

        [EcsSystem(Manual = true), Changed(typeof(InTable))]
        internal sealed partial class Watch
        {
            public int Seen;

            private void Each() => Seen++;
        }

        [EcsSystem(Parallel = true, BatchRows = 64, Manual = true)]
        internal sealed partial class Gossip
        {
            private readonly Entity board;

            public Gossip(Entity board) => this.board = board;

            private void Each(Entity entity, in InTable number, ref RandomStream random, Commands commands)
            {
                if (random.Chance(0.3f))
                {
                    commands.Append(board, new Note { Value = number.Value + (int)entity.Index });
                    commands.Spawn(new InTable { Value = random.NextBelow(1000) });
                    commands.Destroy(entity);
                }
            }
        }

        [EcsSystem(Parallel = true, Manual = true)]
        internal sealed partial class MeetOne
        {
            private readonly Barrier meeting;

            public MeetOne(Barrier meeting) => this.meeting = meeting;

            public bool HasMet { get; private set; }

            private void Each(ref InTable value) => HasMet = meeting.SignalAndWait(TimeSpan.FromSeconds(10));
        }

        [EcsSystem(Parallel = true, Manual = true)]
        internal sealed partial class MeetOther
        {
            private readonly Barrier meeting;

            public MeetOther(Barrier meeting) => this.meeting = meeting;

            private void Each(ref InToggle value) => meeting.SignalAndWait(TimeSpan.FromSeconds(10));
        }

        [EcsSystem(Parallel = true, BatchRows = 64, Manual = true), With(typeof(InTable))]
        internal sealed partial class Faulty
        {
            public Action? Trouble;

            private void Each(Entity entity, int index, Commands commands)
            {
                commands.Destroy(entity);
                if (index == 500)
                {
                    Trouble?.Invoke();
                }
            }
        }

        [EcsSystem(Parallel = true, Manual = true), With(typeof(InTable))]
        internal sealed partial class Respawn
        {
            private void Each(Entity entity, int index, in Position position, in Velocity velocity, Commands commands)
            {
                if (index % 100 == 0)
                {
                    commands.Destroy(entity);
                    commands.Spawn(position, velocity, new InTable());
                }
            }
        }

        [EcsSystem(Manual = true)]
        internal sealed partial class Scripted : IDisposable
        {
            public Action<World>? Script;
            public int Disposals;

            public void Dispose() => Disposals++;

            private void Run(World world) => Script?.Invoke(world);
        }

        private sealed class TaskRunner : IJobRunner
        {
            public int Starts;

            public void Start(JobSet jobs)
            {
                Starts++;
                Task.Run(jobs.Work);
                Task.Run(jobs.Work);
            }
        }
    }
}
