#nullable enable
using System.Linq;
using NUnit.Framework;
using Tickstone.Engine;
using Tickstone.Hosting;
using Unity.Collections;
using Unity.Jobs;
using UnityEngine;

namespace Tickstone.EditorTests
{
    public sealed class PackageTests
    {
        [Test]
        public void TheSelfTestPasses() => CollectionAssert.IsEmpty(SelfTest.Run().Where(result => result.Failure != null).ToArray());

        [Test]
        public void AJobWritesAColumnInPlace()
        {
            using World world = EmptyWorld();
            Entity entity = world.Spawn(new Position(1, 0, 0), new Velocity(0, 2, 0));
            using (var columns = new NativeColumns(world.Query().Write<Position>().Read<Velocity>()))
            {
                foreach (Batch batch in columns)
                {
                    columns.Await(new Step { Positions = columns.Write<Position>(batch), Velocities = columns.Read<Velocity>(batch) }.Schedule(batch.Count, 64));
                }
            }

            Assert.AreEqual(new Vec3(1, 2, 0), world.Read<Position>(entity).Value);
        }

        [Test]
        public void AnObjectBecomesAnEntityOrLeavesNone()
        {
            using World world = EmptyWorld();
            var prefab = new GameObject("Dancer", typeof(EntityAuthoring), typeof(Animator), typeof(ReplicatedAnimator));
            try
            {
                EntityAuthoring authoring = prefab.GetComponent<EntityAuthoring>();
                authoring.TypeName = ComponentType.Of<Viewer>().Name;
                Entity entity = authoring.Spawn(world, new Vector3(1, 2, 3), Quaternion.identity, owner: 7);
                Assert.IsTrue(world.Has<Viewer>(entity) && world.Has<AnimatorParameters>(entity));
                Assert.AreEqual((new Vec3(1, 2, 3), 7ul), (world.Read<Position>(entity).Value, world.Read<Owner>(entity).Client));

                authoring.TypeName = "Renamed.Away";
                Assert.Throws<TickstoneException>(() => authoring.Spawn(world, Vector3.one, Quaternion.identity));
                Assert.AreEqual(1, world.Stats.Entities);
            }
            finally
            {
                Object.DestroyImmediate(prefab);
            }
        }

        [Test]
        public void AShutdownEndsEveryWorldAndCanBeRepeated()
        {
            using World world = EmptyWorld();
            TickstoneLoop.Shutdown();
            TickstoneLoop.Shutdown();
            Assert.IsTrue(world.IsDisposed);
        }

        [Test]
        public void ThePlaceholdersLoad() => Assert.IsTrue(Placeholder.Box != null && Placeholder.Material(Color.white).shader.isSupported);

        private static World EmptyWorld() => new World(new WorldOptions { Systems = _ => false, Components = _ => false });

        private struct Step : IJobParallelFor
        {
            public NativeArray<Position> Positions;
            public NativeArray<Velocity>.ReadOnly Velocities;

            public void Execute(int index) => Positions[index] = new Position(Positions[index].Value + Velocities[index].Value);
        }
    }
}
