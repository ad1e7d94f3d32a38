#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using NUnit.Framework;
using Tickstone.Hosting;
using Tickstone.Tests.Ecs;
using Tickstone.Tests.Net;

namespace Tickstone.Tests.Hosting
{
    public sealed class SessionTests : WorldFixture
    {
        [TestCase(SessionMode.Host, "127.0.0.1:0", true, 3, 0)]
        [TestCase(SessionMode.Server, "localhost:0", false, 2, 1)]
        [TestCase(SessionMode.Offline, "", true, 1, 0)]
        public void AServerAndItsClientsRunInOneProcess(SessionMode mode, string address, bool isOpen, int players, int focus)
        {
            SessionOptions options = Options(mode, localClients: 2);
            (options.Server.Address, options.Server.OpenForDevelopment, options.Server.Key) = (address, isOpen, isOpen ? null : ConnectToken.GenerateKey());
            using var session = new Session(options);
            session.Server!.Connected += id => session.Server.World.Spawn(new Thing(), new Owner(id));
            session.SimulateLinks(TimeSpan.FromMilliseconds(100), TimeSpan.Zero, loss: 0.1f);
            RunUntil(session, () => session.Peers.All(peer => peer.World.Query().With<Thing>().Count == players));
            Assert.AreSame(session.Peers[focus], session.Focus);
            Assert.IsTrue(session.Peers.Skip(1).All(client => client.Stats.Rtt.TotalMilliseconds >= 100));
        }

        [Test]
        public void AStartThatFailsLeavesNoWorld()
        {
            int worlds = TickstoneRuntime.WorldCount, prepared = 0;
            SessionOptions options = Options(SessionMode.Host, localClients: 2);
            options.Prepare = _ => prepared = prepared < 2 ? prepared + 1 : throw new TimeoutException();
            Assert.Throws<TimeoutException>(() => new Session(options).Dispose());
            Refused(ErrorKind.InvalidArgument, "LocalClients is -1", () => new Session(Options(SessionMode.Host, -1)).Dispose());
            Assert.AreEqual(worlds, TickstoneRuntime.WorldCount);
        }

        [Test]
        public void AWorldThatThrowsHoldsNoOtherUp()
        {
            using var session = new Session(Options(SessionMode.Host, localClients: 1));
            session.Peers[0].World.SetTimer(Timing.After(1), this, static _ => throw new TimeoutException());
            Assert.Throws<TimeoutException>(() => session.Update(1.0 / 60));
            Assert.AreNotEqual(0, session.Peers[1].World.Time.Seconds + session.Peers[1].World.Time.Delta);
            session.Peers[1].World.Dispose();
            session.SimulateLinks(TimeSpan.Zero, TimeSpan.Zero, 0);
            session.Update(1.0 / 60);
        }

        [TestCase("game -batchmode --server 0.0.0.0:9 -nographics", SessionMode.Server, "0.0.0.0:9", 0)]
        [TestCase("--connect=example.org:9", SessionMode.Client, "example.org:9", 0)]
        [TestCase("--host -logFile", SessionMode.Host, "127.0.0.1:0", 0)]
        [TestCase("game --other 1", SessionMode.Offline, "127.0.0.1:0", 2)]
        public void ACommandLineChoosesTheMode(string line, SessionMode mode, string address, int localClients)
        {
            SessionOptions options = Options(SessionMode.Offline, localClients: 2);
            options.ReadArguments(line.Split(' '));
            Assert.AreEqual((mode, address, localClients), (options.Mode, options.Server.Address, options.LocalClients));
        }

        [Test]
        public void ALevelIsLoadedOnceForAllPeersAndItsObjectsBind()
        {
            var log = new List<string>();
            Level? latest = null;
            using var session = new Session(Options(SessionMode.Host, localClients: 2));
            using var levels = new SharedLevels(name => name == "missing" ? throw new TimeoutException() : latest = new Level(name, log));
            session.Peers.ToList().ForEach(levels.Follow);
            void Until(Func<bool> isDone) => RunUntil(session, () =>
            {
                levels.Update();
                return isDone();
            });

            session.Server!.ChangeLevel("cave");
            Until(() => session.Peers.Skip(1).All(client => client.Stats.Snapshots > 5));
            CollectionAssert.AreEqual(new[] { "open cave" }, log);
            latest!.IsReady = true;
            Until(() => session.Peers.Skip(1).All(client => client.World.Query().With<Remote>().Count == 1));
            Assert.IsTrue(session.Peers.All(peer => peer.World.Query().With<Thing>().Count == 1));

            session.Server.ChangeLevel("slow");
            Until(() => log.Contains("close cave"));
            Level slow = latest;
            session.Server.ChangeLevel("missing");
            Assert.Throws<TimeoutException>(() => Until(() => false));
            CollectionAssert.DoesNotContain(log, "close slow");
            slow.IsReady = true;
            for (int frame = 0; frame < 100 && !log.Contains("close slow"); frame++)
            {
                session.Update(1.0 / 60);
                Attempt(levels.Update);
            }

            CollectionAssert.AreEquivalent(new[] { "open cave", "open slow", "close cave", "close slow" }, log);
        }

        [Test]
        public void PlacedObjectsGetTheSameIdsInAnyOrder()
        {
            var objects = new[] { ("Door", Vec3.Zero), ("Door", Vec3.Zero), ("Door", Vec3.Up), ("Hall/Door", Vec3.Zero) };
            PlacedIds one = new PlacedIds(), other = new PlacedIds();
            ulong[] ids = objects.Select(each => one.Next(each.Item1, each.Item2)).ToArray();
            CollectionAssert.AllItemsAreUnique(ids);
            CollectionAssert.AreEquivalent(ids, Enumerable.Reverse(objects).Select(each => other.Next(each.Item1, each.Item2)));
        }

        [Test]
        public void AReportFindsEntitiesAndShowsTheirValues()
        {
            using var session = new Session(Options(SessionMode.Host, localClients: 1));
            World world = session.Focus.World;
            Entity entity = world.Spawn(new Thing(), new Health { Value = 7 }, new Position(1, 2, 3), new Profile { Name = "Ada" }, default(AnimatorParameters));
            world.Spawn(default(Position));
            RunUntil(session, () => session.Peers[1].World.Query().With<Thing>().Count == 1);

            Assert.AreEqual(new[] { entity }, WorldReport.Find(world, "HEALTH posi", most: 9).Select(row => row.Entity));
            Assert.AreEqual(1, WorldReport.Find(world, "", most: 1).Count);
            Dictionary<string, string> values = WorldReport.Values(world, entity).ToDictionary(row => row.Name, row => row.Value);
            Assert.AreEqual(("", "Value: 7, Potions: 0, Local: 0", "Slots: []"), (values["Thing"], values["Health"], values["AnimatorParameters"]));
            StringAssert.Contains("Name: Ada", values["Profile"]);
            CollectionAssert.IsEmpty(WorldReport.Values(world, Entity.Null));
            Assert.AreEqual("Client 2, Connected", WorldReport.Title(session.Peers[1].World));
            StringAssert.Contains("inputs missed", WorldReport.Statistics(world).Single(row => row.Name == "Client 2").Value);
            Assert.IsTrue(WorldReport.Statistics(session.Peers[1].World).Any(row => row.Name.EndsWith("Position.Value", StringComparison.Ordinal)));
        }

        [Test]
        public void TheSelfTestPassesAndAddsNothingToAGame()
        {
            CollectionAssert.IsEmpty(SelfTest.Run().Where(result => result.Failure != null));
            CollectionAssert.IsEmpty(ComponentType.All().Where(type => type.Type.DeclaringType == typeof(SelfTest)));
        }

        [Test]
        public void TheNativeLogTellsOfAFaultEverMoreRarely()
        {
            TakeLog();
            Entity entity = World.Spawn();
            using Commands commands = World.CreateCommands();
            for (int count = 0; count < 100; count++)
            {
                commands.SetParent(entity, entity);
            }

            World.Play(commands);
            List<string> log = TakeLog();
            Assert.AreEqual(7, log.Count);
            StringAssert.IsMatch(@"^a command was dropped: .*\(64 so far\)$", log[6]);
        }

        internal static SessionOptions Options(SessionMode mode, int localClients) => new SessionOptions
        {
            Mode = mode,
            LocalClients = localClients,
            Server = { Address = "127.0.0.1:0", OpenForDevelopment = true },
            World = { Threads = 1, Systems = _ => false, Components = type => type.DeclaringType == null },
        };

        private static List<string> TakeLog()
        {
            var log = new List<string>();
            while (TickstoneRuntime.TryTakeLog(out string message, out _))
            {
                log.Add(message);
            }

            return log;
        }

        private static void Attempt(Action action)
        {
            try
            {
                action();
            }
            catch (TimeoutException)
            {
                // Each client that asks for the missing level has it tried again.
            }
        }

        private static void RunUntil(Session session, Func<bool> isDone)
        {
            for (int frame = 0; !isDone(); frame++)
            {
                Assert.Less(frame, 1000, "It did not happen.");
                session.Update(1.0 / 60);
                Thread.Sleep(1);
            }
        }

        private sealed class Level : ILevel
        {
            private readonly string name;
            private readonly List<string> log;

            public Level(string name, List<string> log)
            {
                (this.name, this.log) = (name, log);
                log.Add($"open {name}");
            }

            public bool IsReady { get; set; }

            public void Populate(World world) => world.Spawn(new Thing(), new InLevel(name, 5));

            public void Dispose() => log.Add($"close {name}");
        }
    }
}
