using System;
using System.Collections.Generic;
using System.Threading;

// A small match that touches each kind of generated code. The checks compile it as Unity would, and run it with no JIT.
namespace Tickstone.AotCheck
{
    [NetInput] public partial struct Move { [Accuracy(100)] public Vec3 Direction; }

    [Component] public partial struct Heal { public int Amount; }

    [Networkable]
    public partial struct Health
    {
        [Networked] public int Value { get; set; }

        static partial void OnRep_Value(in int old, ref Health health) => Program.Saw($"health {old} to {health.Value}");
    }

    [Rpc(RpcTarget.Server)]
    public partial struct Rename
    {
        [Capacity(16)] public string Name;

        private void OnReceived(Entity entity, World world)
        {
            world.Get<Profile>(entity).Names.Add(Name);
            world.SetTimer(Timing.After(3).OwnedBy(entity), new Heal { Amount = 5 });
            world.SetTimer(Timing.After(1), Name, static name => Program.Saw($"timer of {name}"));
        }
    }

    [Networkable]
    public sealed partial class Profile
    {
        [Networked, Capacity(2, Inner = 16)] public List<string> Names = new List<string>();

        private void OnRep_Names() => Program.Saw($"named {Names[0]}");
    }

    [Replicator(typeof(Position), typeof(Health), typeof(Profile))]
    public sealed partial class Player { }

    [EcsSystem(Predicted = true, Parallel = true)]
    public sealed partial class Walk
    {
        private void Each(ref Position position, in Move move, in TickTime time) => position.Value += move.Direction * (6 * time.Delta);
    }

    internal static class Program
    {
        private static readonly List<string> Awaited = new List<string> { "health 0 to 10", "timer of Ada", "named Ada", "health 10 to 15", "moved", "restored" };

        public static void Saw(string what) => Awaited.Remove(what);

        private static int Main()
        {
            // Unity has no module initializers, and calls this as it starts.
            Generated.Tickstone_AotCheckRegistry.Register();
            using World serverWorld = new World(), clientWorld = new World(), copy = new World();
            Server server = serverWorld.StartServer(new ServerOptions { Address = "127.0.0.1:0", OpenForDevelopment = true });
            Entity player = Entity.Null;
            server.Connected += id => player = serverWorld.Spawn(new Player(), new Owner(id), default(Position), default(Move), new Health { Value = 10 }, new Profile());
            serverWorld.OnTimer<Heal>((heal, due) => serverWorld.Get<Health>(due.Owner).Value += heal.Amount);

            Client client = clientWorld.StartClient(new ClientOptions { Address = $"127.0.0.1:{server.Port}", OpenForDevelopment = true });
            client.Spawned += (entity, _) => clientWorld.Send(new Rename { Name = "Ada" }, entity);
            clientWorld.SetInput(new Move { Direction = Vec3.Right });
            for (int frame = 0; frame < 1000 && Awaited.Count > 1; frame++)
            {
                serverWorld.Tick();
                clientWorld.Tick();
                Saw(serverWorld.TryGet(player, out Position position) && position.Value.X > 1 ? "moved" : "");
                Thread.Sleep(1);
            }

            copy.Restore(serverWorld.Save());
            Saw(copy.Hash() == serverWorld.Hash() ? "restored" : "");
            Console.WriteLine(Awaited.Count == 0 ? "The match played out." : $"Never seen: {string.Join(", ", Awaited)}");
            return Awaited.Count;
        }
    }
}
