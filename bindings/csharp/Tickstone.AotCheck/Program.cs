using System;
using System.Collections.Generic;
using Tickstone.Hosting;

// The checks compile this as Unity would, and run it with no JIT.
namespace Tickstone.AotCheck
{
    [Component(Storage.Singleton)] public partial struct Turns { public int Count; }

    [Component] public partial struct OldCrew { public double Size; public Entity Leader; }

    [Component, FormerName("Tickstone.AotCheck.OldCrew")] public sealed partial class Crew { public byte Size; public Entity Leader; }

    public enum Rig : byte { Sloop, Ketch }

    [AssetData] public partial struct Sail { public Rig Rig; public float? Area; }

    [NetAssetObject] public sealed partial class Ship { public Vec3 Size = new Vec3(1, 2, 3); public List<Sail> Sails = new List<Sail>(); public Dictionary<string, AssetRef<Ship>>? Escorts; }

    [EcsSystem]
    public sealed partial class CountTurns
    {
        private void Run(ref Turns turns) => turns.Count++;
    }

    [Component] public sealed partial class Logbook { public List<string> Ports = new List<string>(); }

    [ServiceSystem]
    public partial struct Dock
    {
        public string Port;

        private int Run(Stored<Logbook> log, Stored<Turns> turns)
        {
            log.GetOrCreate().Ports.Add(Port);
            return ++turns.GetOrCreate().Count;
        }
    }

    internal static class Program
    {
        private static int Main()
        {
            // Unity has no module initializers, and calls this as it starts.
            Generated.Tickstone_AotCheckRegistry.Register();
            using var world = new World();
            world.SetSingleton(default(Turns));
            world.Tick(3);

            int failures = 0;
            Report("A program's own system runs", world.Singleton<Turns>().Count == 3 ? null : "It did not.");
            Report("A class component takes an older save, and follows copies", ConvertAndCopy() ? null : "It did not.");
            Report("Assets load", LoadAssets() ? null : "They did not.");
            Report("A service runs requests", RunRequests() ? null : "It did not.");
            SelfTest.Run().ForEach(result => Report(result.Check, result.Failure));
            return failures;

            void Report(string check, object? failure)
            {
                failures += failure == null ? 0 : 1;
                Console.WriteLine($"{check}: {failure ?? "ok"}");
            }
        }

        private static bool RunRequests()
        {
            using var service = new Service(new ServiceOptions().Add<Logbook>(ComponentHome.Transient).Add<Turns>(ComponentHome.Transient));
            return service.Call(new Dock { Port = "Bergen" }, 7).Result == 1 && service.Read<Logbook>(7).Result.Value.Ports[0] == "Bergen";
        }

        private static bool LoadAssets()
        {
            var file = new AssetFile("ship.json", "{\"$type\": \"Ship\", \"name\": \"tern\", \"Sails\": [{\"Rig\": \"Ketch\", \"Area\": 9}], \"Escorts\": {\"port\": \"tern\"}}");
            Ship ship = AssetSet.Load(new[] { file }).Get<Ship>("tern");
            return ship.Size.Z == 3 && ship.Sails[0] is { Rig: Rig.Ketch, Area: 9 } && ship.Escorts!["port"] == ship;
        }

        private static bool ConvertAndCopy()
        {
            using var before = new World();
            Entity root = before.Spawn();
            before.Add(root, new OldCrew { Size = 1.6, Leader = before.Spawn(new Parent(root)) });

            using var world = new World(new WorldOptions { Components = type => type != typeof(OldCrew) });
            world.Restore(before.Save());
            using Commands commands = world.CreateCommands();
            commands.Add(world.Read<Crew>(root).Leader, new Crew { Leader = commands.Instantiate(root) });
            world.Play(commands);
            Entity copy = world.Read<Crew>(world.Read<Crew>(root).Leader).Leader;
            return world.Read<Crew>(copy).Size == 2 && world.ParentOf(world.Read<Crew>(copy).Leader) == copy;
        }
    }
}
