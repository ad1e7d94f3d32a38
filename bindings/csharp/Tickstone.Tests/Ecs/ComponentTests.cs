using System;
using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Tickstone.Tests.Ecs
{
    public sealed partial class ComponentTests : WorldFixture
    {
        private delegate ref int ValueOf<T>(ref T component);

        [Test]
        public void RandomOperationsInEveryStorageAgreeWithAModel()
        {
            var random = new Random(7);
            var all = new List<Entity>();
            var alive = new HashSet<Entity>();
            var models = new IModel[]
            {
                new Model<InTable>(World, (ref InTable it) => ref it.Value),
                new Model<InToggle>(World, (ref InToggle it) => ref it.Value),
                new Model<InSparse>(World, (ref InSparse it) => ref it.Value),
            };
            for (int step = 0; step < 20_000; step++)
            {
                Entity entity = all.Count == 0 ? Entity.Null : all[all.Count - 1 - random.Next(Math.Min(all.Count, 400))];
                if (!alive.Contains(entity))
                {
                    all.Add(entity = World.Spawn());
                    alive.Add(entity);
                }
                else if (random.Next(30) == 0)
                {
                    World.Destroy(entity);
                    alive.Remove(entity);
                    Array.ForEach(models, model => model.Forget(entity));
                }
                else
                {
                    models[random.Next(models.Length)].Change(entity, random);
                }

                if (step % 1000 == 999)
                {
                    CollectionAssert.AreEquivalent(alive, all.Where(World.IsAlive));
                    Array.ForEach(models, model => model.Check(all));
                }
            }
        }

        [Test]
        public void AHandleStaysDeadWhileItsSlotIsReused()
        {
            Entity first = World.Spawn(new InTable()), latest = first;
            for (int round = 0; round < 100_000; round++)
            {
                World.Destroy(latest);
                latest = World.Spawn(new InTable());
                Assert.IsFalse(World.IsAlive(first) || World.Has<InTable>(first));
            }

            Assert.AreEqual(first.Index, latest.Index);
        }

        [Test]
        public void MistakesSayWhatToDo()
        {
            Entity bare = World.Spawn(new Side()), gone = World.Spawn();
            World.Destroy(gone);
            Refused(ErrorKind.NotFound, "Add it first", () => World.Get<InTable>(bare));
            Refused(ErrorKind.DeadEntity, "IsAlive", () => World.Read<InTable>(gone));
            Refused(ErrorKind.DeadEntity, "null", () => World.Read<InSparse>(Entity.Null));
            Refused(ErrorKind.DeadEntity, "not of this world", () => World.Read<InSparse>(Entity.FromBits(ulong.MaxValue)));
            Refused(ErrorKind.DeadEntity, gone.ToString(), () => World.Add<InTable>(gone));
            Refused(ErrorKind.InvalidArgument, "Storage.Toggle", () => World.SetEnabled<InTable>(bare, false));
            Refused(ErrorKind.InvalidArgument, "Set to change it", () => World.Get<Side>(bare));
            Refused(ErrorKind.InvalidArgument, "Storage.Singleton", () => World.Singleton<InTable>());
            Refused(ErrorKind.NotFound, "SetSingleton", () => World.Singleton<Wind>());
            Refused(ErrorKind.InvalidArgument, "TickRate is 0", () => NewWorld(configure: options => options.TickRate = 0));
            Refused(ErrorKind.InvalidArgument, "finite", () => World.Update(double.NaN));
            Assert.AreEqual(1, World.Stats.Entities);
        }

        [Test]
        public void TwoTypesWithOneNameAreRefused()
        {
            World.Spawn(new Twin());
            Refused(ErrorKind.InvalidArgument, "both named 'Twin'", () => World.Spawn(new OtherTwin()));
        }

        [Test]
        public void AComponentStartsAsItsDefault()
        {
            Entity entity = World.Spawn();
            World.Add<Rotation>(entity);
            World.Add<Mixed>(entity);
            Assert.AreEqual(Quat.Identity, World.Read<Rotation>(entity).Value);
            Assert.AreEqual("fresh", World.Read<Mixed>(entity).Name.ToString());
            Assert.AreEqual(3, World.Read<Mixed>(entity).Level);
            CollectionAssert.AreEquivalent(new[] { typeof(Rotation), typeof(Mixed) }, World.ComponentsOf(entity).Select(type => type.Type));
        }

        [Test]
        public void ATagHasPresenceOnly()
        {
            Entity entity = World.Spawn(new Marked());
            World.Get<Marked>(entity) = default;
            Assert.IsTrue(World.TryGet(entity, out Marked _));
            World.Remove<Marked>(entity);
            Assert.IsFalse(World.Has<Marked>(entity));
        }

        [Test]
        public void ASingletonHasOneHolder()
        {
            Entity holder = World.SetSingleton(new Wind { Value = 1 });
            World.Singleton<Wind>().Value += 4;
            Assert.AreEqual(5, World.ReadSingleton<Wind>().Value);
            Assert.AreEqual(holder, World.SetSingleton(new Wind()));
            Refused(ErrorKind.InvalidState, "already holds", () => World.Spawn(new Wind()));
            World.Destroy(holder);
            Assert.AreEqual(Entity.Null, World.SingletonEntity<Wind>());
            Assert.AreEqual(World.Spawn(new Wind()), World.SingletonEntity<Wind>());
        }

        [Test]
        public void ABufferBehavesAsAList()
        {
            Entity entity = World.Spawn();
            World.AddBuffer<Note>(entity, new[] { new Note { Value = 1 }, new Note { Value = 2 } });
            DynamicBuffer<Note> notes = World.Buffer<Note>(entity);
            World.Add<Marked>(entity);
            notes.AddRange(notes.AsReadOnlySpan());
            notes.Insert(1, new Note { Value = 9 });
            notes.RemoveAt(0);
            notes.SwapRemoveAt(1);
            CollectionAssert.AreEqual(new[] { 9, 2, 1 }, notes.Select(note => note.Value));
            Assert.Throws<ArgumentOutOfRangeException>(() => notes.RemoveAt(3));

            for (int value = 0; value < 10_000; value++)
            {
                notes.Add(new Note { Value = value });
            }

            Assert.IsTrue(notes.TryPop(out Note last));
            Assert.AreEqual((9_999, 10_002), (last.Value, notes.Count));
            World.Destroy(entity);
            Refused(ErrorKind.DeadEntity, "destroyed", notes.Clear);
        }

        [Test]
        public void InstancesOfAPrefabLoseTheMarkAndKeepTheFamily()
        {
            Entity prefab = World.Spawn(new Prefab(), new Position(1, 0, 0));
            World.Spawn(new Parent(prefab), new LocalPosition(0, 2, 0), new Position());
            Assert.AreEqual(0, World.Query().With<Position>().Count);

            var copies = new Entity[300];
            World.Instantiate(prefab, copies);
            World.Set(copies[7], new Position(5, 0, 0));
            World.Tick();
            var children = new List<Entity>();
            World.GetChildren(copies[7], children);
            Assert.AreEqual(new Vec3(5, 2, 0), World.Read<Position>(children.Single()).Value);
            Assert.AreEqual(copies[7], World.ParentOf(children[0]));

            Array.ForEach(copies[1..], copy => World.SetParent(copy, copies[0]));
            World.GetChildren(copies[0], children);
            CollectionAssert.AreEqual(copies[1..], children.Skip(1));
            Assert.Throws<TickstoneException>(() => World.SetParent(copies[0], copies[1]));
            World.Destroy(copies[0]);
            Assert.AreEqual(2, World.Stats.Entities);
        }

        [Test]
        public void ALoopThatStopsEarlyLeavesItsChangesForTheNext()
        {
            Entity[] entities = SpawnNumbered(640);
            Query changed = World.Query().Read<InTable>().Changed<InTable>();
            changed.Open().Dispose();
            World.Get<InTable>(entities[7]).Value++;
            World.Get<InTable>(entities[500]).Value++;
            foreach (Batch batch in changed)
            {
                Assert.AreEqual(64, batch.Count);
                break;
            }

            int seen = 0;
            foreach (Batch batch in changed)
            {
                seen += batch.Count;
            }

            Assert.AreEqual((128, 0), (seen, changed.Count));
        }

        [Test]
        public void AReplicatorThatIsAStructSpawnsWithoutGarbage()
        {
            Assert.AreEqual(0, Garbage(() => World.Destroy(World.Spawn(new Crate(), new Position()))));
            Assert.IsTrue(World.Has<Crate>(World.Spawn(new Crate())) && ComponentType.Of<Crate>().IsReplicator);
        }

        [Test]
        public void AnObserverSeesEachChangeWithItsValue()
        {
            using Observer<InToggle> observer = World.Observe<InToggle>();
            Entity entity = World.Spawn(new InToggle { Value = 1 });
            World.SetEnabled<InToggle>(entity, false);
            World.Add(entity, new InToggle { Value = 2 });
            World.Destroy(entity);
            CollectionAssert.AreEqual(
                new[] { (entity, EventKind.Added, 1), (entity, EventKind.Disabled, 1), (entity, EventKind.Enabled, 2), (entity, EventKind.Removed, 2) },
                observer.Read().ToArray().Select(seen => (seen.Entity, seen.Kind, seen.Value.Value)));
            Assert.AreEqual(0, observer.Read().Length);
        }

        [Test]
        public void AWriteThroughARefThatOutlivedItsStorageIsCaught()
        {
            World world = NewWorld(configure: options => options.CheckReferences = true);
            Entity first = world.Spawn(new InTable { Value = 1 });
            ref InTable stale = ref world.Get<InTable>(first);
            world.Instantiate(first, new Entity[10_000]);
            stale.Value = 2;
            Refused(ErrorKind.InvalidState, "get the reference again", () => world.Tick());
            Assert.AreEqual(1, world.Read<InTable>(first).Value);
        }

        [Test]
        public void ChangingEntitiesMakesNoGarbage()
        {
            using Observer<InSparse> observer = World.Observe<InSparse>();
            Assert.AreEqual(0, Garbage(() =>
            {
                Entity entity = World.Spawn(new InTable(), new InToggle(), new Position());
                World.Add(entity, new InSparse());
                World.Get<InSparse>(entity).Value = observer.Read().Length;
                World.SetEnabled<InToggle>(entity, false);
                World.Remove<InTable>(entity);
                World.Destroy(entity);
            }));
        }

        [Component(Name = "Twin")] internal partial struct Twin { }

        [Component(Name = "Twin")] internal partial struct OtherTwin { }

        [Component]
        internal partial struct Mixed
        {
            public FixedString16 Name;

            public static Mixed Default => new Mixed { Name = "fresh", Level = 3 };

            public short Level { get; set; }
        }

        private interface IModel
        {
            void Change(Entity entity, Random random);

            void Forget(Entity entity);

            void Check(List<Entity> all);
        }

        private sealed class Model<T> : IModel
            where T : unmanaged, IValueComponent
        {
            private readonly Dictionary<Entity, (int Value, bool IsEnabled)> expected = new Dictionary<Entity, (int, bool)>();
            private readonly World world;
            private readonly ValueOf<T> valueOf;

            public Model(World world, ValueOf<T> valueOf) => (this.world, this.valueOf) = (world, valueOf);

            public void Forget(Entity entity) => expected.Remove(entity);

            public void Change(Entity entity, Random random)
            {
                int choice = random.Next(5), number = random.Next();
                if (choice == 0)
                {
                    world.Remove<T>(entity);
                    Forget(entity);
                }
                else if (choice == 1 || !expected.TryGetValue(entity, out var old))
                {
                    T value = default;
                    valueOf(ref value) = number;
                    world.Add(entity, value);
                    expected[entity] = (number, true);
                }
                else if (choice == 2 && ComponentType.Of<T>().Storage == Storage.Toggle)
                {
                    world.SetEnabled<T>(entity, !old.IsEnabled);
                    expected[entity] = (old.Value, !old.IsEnabled);
                }
                else
                {
                    valueOf(ref world.Get<T>(entity)) = number;
                    expected[entity] = (number, old.IsEnabled);
                }
            }

            public void Check(List<Entity> all)
            {
                var visited = new Dictionary<Entity, int>();
                world.Query().Each((Entity entity, ref T value) => visited.Add(entity, valueOf(ref value)));
                foreach (Entity entity in all)
                {
                    bool holds = expected.TryGetValue(entity, out var state);
                    Assert.AreEqual((state.IsEnabled, holds && !state.IsEnabled), (world.Has<T>(entity), world.IsDisabled<T>(entity)));
                    Assert.AreEqual((state.IsEnabled, state.IsEnabled ? state.Value : 0), (visited.TryGetValue(entity, out int seen), seen));
                    Assert.AreEqual(state.Value, holds ? valueOf(ref world.Get<T>(entity)) : 0);
                }
            }
        }

        [Replicator(typeof(Position))] public partial struct Crate { }
    }
}
