#nullable enable
using System;
using System.Collections.Generic;
using NUnit.Framework;
using Tickstone.Hosting;
using Tickstone.Tests.Net;

namespace Tickstone.Tests.Hosting
{
    public sealed class ViewTests : MatchFixture
    {
        private readonly List<View> made = new List<View>();

        [Test]
        public void ViewsFollowTheDisplayPoseAndAreReused()
        {
            ServeOne();
            using ViewSet views = NewViews();
            Entity first = World.Spawn(new Thing(), new Position(1, 0, 0));
            Run(10);
            views.Update(Client.World);
            Assert.AreEqual((Copy(first), 1f), (made[0].Entity, made[0].PositionWhenShown.X));
            Assert.AreEqual(0, Garbage(() => views.Update(Client.World)));
            Assert.AreEqual(1, made[0].Moves);

            World.Set(first, new Position(2, 0, 0));
            Run();
            views.Update(Client.World);
            Assert.AreEqual(Client.World.Read<DisplayPose>(Copy(first)).Position, made[0].Position);
            Assert.Less(made[0].Position.X, Seen<Position>(first).Value.X);

            World.Destroy(first);
            Entity second = World.Spawn(new Thing(), new Position(5, 0, 0));
            Run(10);
            views.Update(Client.World);
            Assert.AreEqual((1, 5f), (made.Count, made[0].PositionWhenShown.X));
            Assert.AreSame(made[0], views.ViewOf(Copy(second)));

            views.Update(World);
            Assert.AreEqual((1, second), (made.Count, made[0].Entity));
        }

        [Test]
        public void APlacedViewWinsAndIsHiddenWhileItsEntityIsDormant()
        {
            var door = new View();
            var id = new InLevel("cave", 5);
            using (ViewSet views = NewViews())
            {
                views.AddPlaced(id, door);
                Refused(ErrorKind.InvalidArgument, "the id 5", () => views.AddPlaced(id, new View()));
                Entity entity = World.Spawn(new Thing(), id);
                foreach (bool isDormant in new[] { false, false, true, false })
                {
                    (isDormant ? World.Add<Prefab> : (Action<Entity>)World.Remove<Prefab>)(entity);
                    views.Update(World);
                    Assert.AreEqual((isDormant ? Entity.Null : entity, 0), (door.Entity, made.Count));
                }
            }

            Assert.AreEqual((Entity.Null, false), (door.Entity, door.IsLost));
        }

        [Test]
        public void AViewThatTheEngineDestroysIsReplacedAndFewAreKeptIdle()
        {
            using (ViewSet views = NewViews())
            {
                Refused(ErrorKind.InvalidArgument, "two view prefabs", () => views.AddPrefab(ComponentType.Of<Thing>(), () => new View()));
                Refused(ErrorKind.NotFound, "'Thing'", () => ComponentType.Named("Thing"));
                for (int count = 0; count < 1000; count++)
                {
                    World.AddDefault(World.Spawn(), ComponentType.Named(typeof(Thing).FullName!));
                }

                views.Update(World);
                made[3].Destroy();
                views.Update(World);
                Assert.AreEqual((1000, made[3].Entity), (views.Count, made[1000].Entity));

                World.Query().DestroyAll();
                views.Update(World);
                Assert.AreEqual((0, 256), (views.Count, made.FindAll(view => !view.IsLost).Count));
            }

            Assert.IsTrue(made.TrueForAll(view => view.IsLost));
        }

        [Test]
        public void AnAnimatorGetsEachChangeAndEachNewTriggerOnce()
        {
            ServeOne();
            var mirror = new AnimatorMirror(new[] { ("Speed", AnimatorKind.Float), ("Hit", AnimatorKind.Trigger), ("Armed", AnimatorKind.Bool), ("Stance", AnimatorKind.Integer) });
            Entity dancer = World.Spawn(new Dancer(), default(AnimatorParameters));
            List<(int, double)> Applied()
            {
                var calls = new List<(int, double)>();
                Run(3);
                mirror.Apply(Seen<AnimatorParameters>(dancer), (index, value) => calls.Add((index, value)));
                return calls;
            }

            World.Get<AnimatorParameters>(dancer).SetTrigger("Hit");
            World.Get<AnimatorParameters>(dancer).SetFloat("Speed", 1.234f);
            Assert.AreEqual(new[] { (0, 1.23) }, Applied());
            World.Get<AnimatorParameters>(dancer).SetTrigger("Hit");
            World.Get<AnimatorParameters>(dancer).SetBool("Armed", true);
            World.Get<AnimatorParameters>(dancer).SetInteger("Unknown", 4);
            Assert.AreEqual(new[] { (1, 2.0), (2, 1.0) }, Applied());
            CollectionAssert.IsEmpty(Applied());

            new AnimatorMirror(new[] { ("Stance", AnimatorKind.Integer), ("Hit", AnimatorKind.Trigger) }).Capture(ref World.Get<AnimatorParameters>(dancer), _ => int.MinValue);
            Assert.AreEqual(new[] { (3, (double)int.MinValue) }, Applied());
            mirror.Reset();
            Assert.AreEqual(3, Applied().Count);
        }

        private ViewSet NewViews()
        {
            made.Clear();
            var views = new ViewSet();
            views.AddPrefab(ComponentType.Of<Thing>(), () =>
            {
                made.Add(new View());
                return made[made.Count - 1];
            });
            return views;
        }

        private sealed class View : IView
        {
            public bool IsLost { get; private set; }

            public Entity Entity { get; private set; }

            public Vec3 Position { get; private set; }

            public Vec3 PositionWhenShown { get; private set; }

            public int Moves { get; private set; }

            public void Show(World world, Entity entity) => (Entity, PositionWhenShown) = (entity, Position);

            public void Move(Vec3 position, Quat rotation) => (Position, Moves) = (position, Moves + 1);

            public void Hide() => Entity = Entity.Null;

            public void Destroy() => IsLost = true;
        }
    }

    [Replicator(typeof(AnimatorParameters))]
    public sealed partial class Dancer { }
}
