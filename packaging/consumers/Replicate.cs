// A user's first program: a server moves crates, and a client must come to see them all where they stop.

using System;
using System.Threading;
using Tickstone;

const int Count = 100;

using World host = new(), guest = new();
Server server = host.StartServer(new() { Address = "127.0.0.1:0", OpenForDevelopment = true });
guest.StartClient(new() { Address = $"127.0.0.1:{server.Port}", OpenForDevelopment = true, ClientId = 1 });
for (int number = 0; number < Count; number++)
{
    host.Spawn(new Crate(), new Position(number, 0, 0), new Label { Number = number });
}

int arrived = 0;
for (int frame = 0; frame < 2000 && arrived < Count; frame++)
{
    host.Update(1.0 / 60);
    guest.Update(1.0 / 60);
    Thread.Sleep(2);

    arrived = 0;
    guest.Query().Each((Entity _, ref Label label, ref Position position) =>
        arrived += Vec3.Distance(position.Value, new Vec3(label.Number, Lift.Top, 0)) < 0.01f ? 1 : 0);
}

Console.WriteLine($"{arrived} crates arrived");
return arrived == Count ? 0 : 1;

[Networkable]
internal partial struct Label
{
    [Networked] public int Number;
}

[Replicator(typeof(Position), typeof(Label))]
internal sealed partial class Crate { }

[EcsSystem(Phase.FixedUpdate)]
internal sealed partial class Lift
{
    public const float Top = 30;

    private void Each(ref Position position) => position.Value.Y = Math.Min(position.Value.Y + 0.5f, Top);
}
