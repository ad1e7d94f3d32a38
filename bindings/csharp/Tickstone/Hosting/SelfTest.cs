#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;

namespace Tickstone.Hosting
{
    /// <summary>Checks in a second or two that Tickstone works on this device and under this compiler. It uses only loopback.</summary>
    public static partial class SelfTest
    {
        /// <summary>Runs every check. One that has passed has no failure.</summary>
        public static List<(string Check, Exception? Failure)> Run()
        {
            var checks = new (string Name, Action Run)[]
            {
                ("The native library loads", () => NewWorld().Dispose()),
                ("Parallel systems give one result on any number of threads", RunSystems),
                ("Class components and timers are saved and restored", SaveAndRestore),
                ("Errors become exceptions", Fail),
                ("A predicted client plays over UDP", Play),
            };
            return checks.Select(check => (check.Name, Attempt(check.Run))).ToList();
        }

        private static Exception? Attempt(Action action)
        {
            try
            {
                action();
                return null;
            }
            catch (Exception fault)
            {
                return fault;
            }
        }

        private static void Expect(bool isSo, string what)
        {
            if (!isSo)
            {
                throw new InvalidOperationException($"Expected that {what}.");
            }
        }

        private static World NewWorld(int threads = 1)
        {
            var world = new World(new WorldOptions { Threads = threads, Systems = _ => false, Components = _ => false });
            foreach (ComponentType type in new[] { ComponentType.Of<Player>(), ComponentType.Of<Profile>(), ComponentType.Of<Health>(), ComponentType.Of<Rename>() })
            {
                world.StoreOf(type);
            }

            world.AddSystem(new Walk());
            return world;
        }

        private static void RunSystems()
        {
            using World one = NewWorld(), four = NewWorld(threads: 4);
            foreach (World world in new[] { one, four })
            {
                var walkers = new Entity[10_000];
                world.Instantiate(world.Spawn(default(Prefab), default(Position), new Move { Direction = Vec3.Right }), walkers);
                world.Tick(10);
                Expect(walkers.All(walker => Math.Abs(world.Read<Position>(walker).Value.X - 1) < 1e-3), "every entity has moved by 1");
            }

            Expect(one.Hash() == four.Hash(), "the hashes are equal");
        }

        private static void SaveAndRestore()
        {
            using World world = NewWorld(), copy = NewWorld();
            Entity entity = world.Spawn(default(Health), new Profile { Names = { "Zo\u00EB" } });
            world.SetTimer(Timing.After(3).OwnedBy(entity), new Health { Value = 5 });
            copy.Restore(world.Save());
            Expect(copy.Hash() == world.Hash() && copy.Read<Profile>(entity).Names[0] == "Zo\u00EB", "the copy equals the world");

            copy.OnTimer<Health>((health, due) => copy.Set(due.Owner, health));
            copy.SetTimer(Timing.After(4), copy.Read<Profile>(entity), static profile => profile.Names.Clear());
            copy.Tick(4);
            Expect(copy.Read<Health>(entity).Value == 5 && copy.Read<Profile>(entity).Names.Count == 0, "both timers have fired");
        }

        private static void Fail()
        {
            using World world = NewWorld();
            Expect(Attempt(() => world.Restore(new byte[64])) is TickstoneException { Kind: ErrorKind.Corrupt }, "a damaged save is refused");
            world.SetTimer(Timing.After(1), world, static _ => throw new TimeoutException());
            Expect(Attempt(() => world.Tick()) is TimeoutException && Attempt(() => world.Tick()) == null, "the world outlives an exception");
        }

        private static void Play()
        {
            using World host = NewWorld(), guest = NewWorld();
            string key = ConnectToken.GenerateKey();
            Server server = host.StartServer(new ServerOptions { Address = "127.0.0.1:0", Key = key });
            server.Connected += id => host.Spawn(new Player(), new Owner(id), default(Position), default(Move), new Health { Value = 10 }, new Profile());
            Client client = guest.StartClient(new ClientOptions { Token = ConnectToken.Generate(key, client: 7, $"127.0.0.1:{server.Port}") });
            Entity mine = Entity.Null;
            client.Spawned += (entity, _) => guest.Send(new Rename { Name = "Ada" }, mine = entity);
            guest.SetInput(new Move { Direction = Vec3.Right });

            bool HasPlayed() => guest.TryGet(mine, out Health health) && health.Heard == 10 && guest.Read<Profile>(mine).Names.Contains("Ada")
                && host.Read<Position>(server.FindByNetworkId(client.NetworkId(mine))).Value.X > 1;
            for (int frame = 0; frame < 500 && !HasPlayed(); frame++)
            {
                host.Tick();
                guest.Tick();
                Thread.Sleep(1);
            }

            Expect(HasPlayed(), $"input, an RPC and the server's state have arrived ({client.Ending?.ToString() ?? client.State.ToString()})");
        }

        [NetInput]
        internal partial struct Move
        {
            [Accuracy(100)]
            public Vec3 Direction;
        }

        [Networkable]
        internal partial struct Health
        {
            public int Heard;

            [Networked]
            public int Value { get; set; }

            private void OnRep_Value() => Heard = Value;
        }

        [Rpc(RpcTarget.Server)]
        internal partial struct Rename
        {
            [Capacity(16)]
            public string Name;

            private readonly void OnReceived(Entity entity, World world) => world.Get<Profile>(entity).Names.Add(Name);
        }

        [Networkable]
        internal sealed partial class Profile
        {
            [Networked, Capacity(2, Inner = 16)]
            public List<string> Names = new List<string>();
        }

        [Replicator(typeof(Position), typeof(Health), typeof(Profile))]
        internal sealed partial class Player
        {
        }

        [EcsSystem(Predicted = true, Parallel = true, Manual = true)]
        internal sealed partial class Walk
        {
            private void Each(ref Position position, in Move move, in TickTime time) => position.Value += move.Direction * (6 * time.Delta);
        }
    }
}
