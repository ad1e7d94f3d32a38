using System;
using Tickstone.Hosting;

// The checks compile this as Unity would, and run it with no JIT.
namespace Tickstone.AotCheck
{
    [Component(Storage.Singleton)] public partial struct Turns { public int Count; }

    [EcsSystem]
    public sealed partial class CountTurns
    {
        private void Run(ref Turns turns) => turns.Count++;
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
            SelfTest.Run().ForEach(result => Report(result.Check, result.Failure));
            return failures;

            void Report(string check, object? failure)
            {
                failures += failure == null ? 0 : 1;
                Console.WriteLine($"{check}: {failure ?? "ok"}");
            }
        }
    }
}
