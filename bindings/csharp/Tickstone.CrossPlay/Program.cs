using System;
using System.Diagnostics;
using System.Threading;

// A server for the C++ client in tests/cpp/cross_play.cpp, which it starts as another process.
namespace Tickstone.CrossPlay
{
    [NetInput(Name = "Game.Move")] public partial struct Move { [Accuracy(100)] public Vec3 Direction; }

    [Networkable(Name = "Game.Health")] public partial struct Health { [Networked] public int Value; }

    [Rpc(RpcTarget.Server, Name = "Game.Hurt")]
    public partial struct Hurt
    {
        public int Damage;
        public FixedString32 Word;

        private void OnReceived(Entity entity, World world) => world.Get<Health>(entity).Value -= Word.ToString() == "ouch" ? Damage : 0;
    }

    [Replicator(typeof(Position), typeof(Health), Name = "Game.Player")]
    public sealed partial class Player { }

    [EcsSystem(Predicted = true)]
    public sealed partial class Walk
    {
        private void Each(ref Position position, in Move move, in TickTime time) => position.Value += move.Direction * (6 * time.Delta);
    }

    internal static class Program
    {
        private static int Main(string[] arguments)
        {
            using var world = new World();
            string key = ConnectToken.GenerateKey();
            Server server = world.StartServer(new ServerOptions { Address = "127.0.0.1:0", Key = key });
            Entity player = Entity.Null;
            Disconnect? ending = null;
            server.Connected += client => player = world.Spawn(new Player(), new Owner(client), default(Position), default(Move), new Health { Value = 100 });
            server.Disconnected += (_, reason) => ending = reason;

            using Process client = Process.Start(arguments[0], new[] { ConnectToken.Generate(key, client: 42, address: $"127.0.0.1:{server.Port}") });
            var clock = Stopwatch.StartNew();
            for (double last = 0; ending == null && last < 30 && !(client.HasExited && client.ExitCode != 0); Thread.Sleep(2))
            {
                double now = clock.Elapsed.TotalSeconds;
                world.Update(now - last);
                last = now;
            }

            if (!client.WaitForExit(2000))
            {
                client.Kill();
                client.WaitForExit();
            }

            bool hasPlayed = world.TryGet(player, out Health health) && health.Value == 93 && world.Read<Position>(player).Value.X >= 2;
            Console.WriteLine($"The client played: {hasPlayed}. It ended with '{ending}' and code {client.ExitCode}.");
            return hasPlayed && ending?.Message == "done" && client.ExitCode == 0 ? 0 : 1;
        }
    }
}
