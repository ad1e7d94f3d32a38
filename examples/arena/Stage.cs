using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Demos;
using Tickstone;

namespace Arena
{
    /// <summary>What one process runs: a server, bots, or both. They talk over UDP, and each step is one tick of all of them.</summary>
    internal sealed class Stage : IDisposable
    {
        private readonly List<Client> bots = new List<Client>();
        private readonly Options options;
        private readonly AssetSet assets;
        private int steps;

        public Stage(Options options, AssetSet? assets = null)
        {
            (this.options, this.assets) = (options, assets ?? AssetSet.Load(AssetFolder));
            try
            {
                if (options.Join == null)
                {
                    Server = Start(world => world.StartServer(new ServerOptions
                    {
                        Address = options.Listen,
                        OpenForDevelopment = true,
                        MaxClients = 512,
                        ViewDistance = Match.ViewDistance,
                        Budget = Match.Budget,
                    }));
                    Match = new Match(Server);
                    if (options.Bots > 0)
                    {
                        Server.World.AddSystem(Audit);
                    }
                }

                for (int bot = 0; bot < options.Bots; bot++)
                {
                    AddBot(options.FirstPlayer + (ulong)bot);
                }
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        /// <summary>The build puts the files beside the assembly.</summary>
        public static string AssetFolder => Path.Combine(Path.GetDirectoryName(typeof(Stage).Assembly.Location)!, "Assets");

        public Server? Server { get; }

        public Match? Match { get; }

        public IReadOnlyList<Client> Bots => bots;

        public Audit Audit { get; } = new Audit();

        public TickTimes ServerTimes { get; } = new TickTimes(1024);

        public double Seconds => (double)steps / Match.TickRate;

        public int Monsters => (Server?.World ?? bots[0].World).Query().With<Monster>().Count;

        public int Gold => Match!.Heroes.Values.Sum(hero => Server!.World.Read<Loot>(hero).Gold);

        public void AddBot(ulong player)
        {
            Client bot = Start(world => world.StartClient(new ClientOptions { Address = options.Join ?? $"127.0.0.1:{Server!.Port}", OpenForDevelopment = true, ClientId = player }));
            bots.Add(bot);
            bot.SimulateLink(new LinkConditions { Latency = options.RoundTrip / 2, Jitter = options.RoundTrip / 10, Loss = options.Loss, Seed = player });
        }

        public void RemoveBot(Client bot)
        {
            bots.Remove(bot);
            bot.World.Dispose();
        }

        public void Step()
        {
            steps++;
            if (Server != null)
            {
                ulong before = Server.World.Time.Tick;
                double milliseconds = TickTimes.Measure(() => Server.World.Update(1.0 / Match.TickRate));

                // The inspector can pause it.
                if (Server.World.Time.Tick != before)
                {
                    ServerTimes.Add(milliseconds - Audit.Cost);
                }
            }

            for (int index = 0; index < bots.Count; index++)
            {
                World world = bots[index].World;
                world.SetInput(Bot.Decide(world));
                world.Update(1.0 / Match.TickRate);

                // The bots take turns, so that each is checked three times a second.
                if (Server != null && (steps + index) % 10 == 0)
                {
                    Audit.Check(bots[index]);
                }
            }
        }

        public void Step(int ticks)
        {
            for (int tick = 0; tick < ticks; tick++)
            {
                Step();
            }
        }

        public void Dispose()
        {
            bots.ForEach(bot => bot.World.Dispose());
            Server?.World.Dispose();
        }

        private T Start<T>(Func<World, T> join)
        {
            var world = new World(new WorldOptions { TickRate = Match.TickRate, Assets = assets, Threads = 1 });
            try
            {
                Level.Build(world);
                return join(world);
            }
            catch
            {
                world.Dispose();
                throw;
            }
        }
    }
}
