using System.Collections.Generic;
using System.Linq;
using NUnit.Framework;

namespace Tickstone.Tests.Ecs
{
    /// <summary>Entity references in class components, and in structs that hold references.</summary>
    public sealed partial class ManagedReferenceTests : WorldFixture
    {
        private readonly List<Entity> made = new List<Entity>();

        [Test]
        public void EachInstanceRefersToItsOwnParts()
        {
            Entity outside = World.Spawn(), tank = World.Spawn(default(Prefab)), turret = World.Spawn(new Parent(tank), new Link { To = tank, Name = "up" });
            World.Add(tank, new Crew { Leader = turret, Members = { tank, outside, turret }, Post = new Post { At = turret } });
            var instances = new Entity[3];
            World.Instantiate(tank, instances);
            foreach (Entity instance in instances.Append(tank))
            {
                World.GetChildren(instance, made);
                Crew crew = World.Read<Crew>(instance);
                Assert.AreEqual((made[0], made[0], instance), (crew.Leader, crew.Post!.At, World.Read<Link>(made[0]).To));
                Assert.AreEqual(new[] { instance, outside, made[0] }, crew.Members);
            }
        }

        [Test]
        public void OneBufferCanBuildATreeCopyItAndCopyTheCopy()
        {
            using Commands commands = World.CreateCommands();
            Entity root = commands.Spawn(), part = commands.Spawn(new Parent(root));
            commands.Add(root, new Crew { Leader = part });
            commands.Instantiate(commands.Instantiate(root));
            World.Play(commands, made);
            foreach (Entity tree in new[] { made[0], made[2], made[3] })
            {
                Assert.AreEqual(tree, World.ParentOf(World.Read<Crew>(tree).Leader));
            }
        }

        [Test]
        public void PlaceholdersBecomeEntitiesAlsoWhenBuffersWaitForAQuery()
        {
            Entity holder = World.Spawn(default(Marked));
            using Commands commands = World.CreateCommands();
            using (World.Query().With<Marked>().Open())
            {
                for (int number = 0; number < 2; number++)
                {
                    Entity target = commands.Spawn(new InTable { Value = number });
                    commands.Add(target, new Crew { Members = { holder, commands.Spawn(new Link { To = target }), target } });
                    World.Play(commands);
                }
            }

            Entity[] targets = World.Query().With<Crew>().ToArray();
            Assert.AreEqual(2, targets.Length);
            foreach (Entity target in targets)
            {
                List<Entity> members = World.Read<Crew>(target).Members;
                Assert.AreEqual((holder, target, target), (members[0], World.Read<Link>(members[1]).To, members[2]));
                Assert.AreEqual(2, World.ComponentsOf(target).Count);
            }
        }

        [Test]
        public void APlaceholderOfAnEarlierRecordingNamesNothing()
        {
            using Commands commands = World.CreateCommands();
            Entity old = commands.Spawn();
            World.Play(commands);
            commands.Spawn(new Link { To = old });
            World.Play(commands, made);
            Assert.AreEqual(Entity.Null, World.Read<Link>(made[0]).To);
            commands.Spawn();
            commands.Destroy(old);
            Refused(ErrorKind.InvalidArgument, "until that is played or cleared", () => World.Play(commands));
        }

        [Test]
        public void CopyingAndResolvingMakeNoGarbage()
        {
            Entity prefab = World.Spawn(default(Prefab));
            World.Add(prefab, new Link { To = World.Spawn(new Parent(prefab)) });
            using Commands commands = World.CreateCommands();
            Assert.AreEqual(0, Garbage(() =>
            {
                for (int round = 0; round < 10; round++)
                {
                    Entity copy = commands.Instantiate(prefab);
                    commands.Spawn(new Link { To = copy }, new Parent(copy));
                    commands.Destroy(copy);
                    World.Play(commands);
                }
            }));
        }

        [Component] public partial struct Link { public Entity To; public string? Name; }

        public sealed class Post { public Entity At; }

        [Component]
        public sealed partial class Crew
        {
            public readonly List<Entity> Members = new List<Entity>();
            public Post? Post;

            public Entity Leader { get; set; }
        }
    }
}
