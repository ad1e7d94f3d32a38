using System;
using Quickstart;
using Tickstone;

using World host = new(), guest = new();
Server server = host.StartServer(new() { Address = "127.0.0.1:0", OpenForDevelopment = true, LocalPlayer = 1 });
server.Connected += id => host.Spawn(new Player(), new Owner(id), new Position(), new Move(), new Health { Value = 100 });
Client client = guest.StartClient(new() { Address = $"127.0.0.1:{server.Port}", OpenForDevelopment = true, ClientId = 2 });
client.Spawned += (player, _) => { if (guest.IsMine(player)) guest.Send(new Hurt { Damage = 10 }, player); };

for (int frame = 0; frame < 120; frame++)
{
    host.SetInput(new Move { Direction = Vec3.Forward });
    guest.SetInput(new Move { Direction = Vec3.Right });
    host.Update(1.0 / 60);
    guest.Update(1.0 / 60);
    System.Threading.Thread.Sleep(16);
}

guest.Query().Each((Entity _, ref Owner owner, ref Health health, ref DisplayPose pose) =>
    Console.WriteLine($"Player {owner.Client} has {health.Value} health, and is drawn at {pose.Position}"));
