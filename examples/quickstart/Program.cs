using System;
using System.Threading;
using Tickstone;

using World host = new(), guest = new();
Server server = host.StartServer(new() { Address = "127.0.0.1:0", OpenForDevelopment = true, LocalPlayer = 1 });
server.Connected += id => host.Spawn(new Player(), new Owner(id), new Position(), new Move(), new Health { Value = 100 });
Client client = guest.StartClient(new() { Address = $"127.0.0.1:{server.Port}", OpenForDevelopment = true, ClientId = 2 });
client.Spawned += (player, _) => { if (guest.IsMine(player)) guest.Send(new Taunt { Text = "Catch me!" }, player); };

for (int frame = 0; frame < 120; frame++)
{
    host.SetInput(new Move { Direction = Vec3.Forward });
    guest.SetInput(new Move { Direction = Vec3.Right });
    host.Update(1.0 / 60);
    guest.Update(1.0 / 60);
    Thread.Sleep(16);
}

guest.Query().Each((Entity _, ref Owner owner, ref DisplayPose pose) => Console.WriteLine($"Player {owner.Client} is drawn at {pose.Position}"));

[NetInput] partial struct Move { [Accuracy(100)] public Vec3 Direction; }

[Networkable]
partial struct Health
{
    [Networked] public int Value;
    void OnRep_Value(int old) => Console.WriteLine($"Health went from {old} to {Value}");
}

[Rpc(RpcTarget.Server)]
partial struct Taunt
{
    [Capacity(32)] public string Text;
    void OnReceived(World world, RpcInfo call)
    {
        Console.WriteLine($"Player {call.Sender} says: {Text}");
        world.Get<Health>(call.Entity).Value -= 10;
    }
}

[Replicator(typeof(Position), typeof(Health))] sealed partial class Player { }

[EcsSystem(Phase.FixedUpdate, Predicted = true)]
sealed partial class Walk
{
    void Each(ref Position position, in Move move, in TickTime time) => position.Value += move.Direction * (6 * time.Delta);
}
