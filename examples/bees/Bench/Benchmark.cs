using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Bees.Bench.Objects;
using Demos;

namespace Bees.Bench
{
    /// <summary>Times the ECS battle against the one made of objects, against itself on one thread, and at ten times the size.</summary>
    internal sealed class Benchmark : IDisposable
    {
        private const double MostDrift = 0.1;

        private static readonly bool IsMono = Type.GetType("Mono.Runtime") != null;
        private static readonly Settings Usual = new Settings(100_000, 10_000);
        private static readonly Settings Tenfold = new Settings(1_000_000, 100_000);

        private readonly List<Trial> trials = new List<Trial>();
        private readonly List<EcsBattle> battles = new List<EcsBattle>();
        private readonly ulong seed;

        private Benchmark(ulong seed) => this.seed = seed;

        /// <summary>Prints and writes the figures, unless the contenders did not do the same work. Returns whether they did.</summary>
        public static bool Run(ulong seed)
        {
            using var benchmark = new Benchmark(seed);
            return benchmark.Measure();
        }

        public void Dispose() => battles.ForEach(battle => battle.Dispose());

        private bool Measure()
        {
            Trial two = EnterEcs("ECS, two threads", Usual, threads: 2);
            Trial one = EnterEcs("ECS, one thread", Usual, threads: 1);
            Trial objects = Enter("objects, one thread", Usual, () => new ObjectBattle(Usual, seed));

            // Mono would take minutes to warm up a million bees.
            Trial? large = IsMono ? null : EnterEcs("ECS, two threads, 10x", Tenfold, threads: 2);
            for (int round = 0; round < Trial.Rounds; round++)
            {
                trials.ForEach(trial => trial.RunRound());
            }

            PrintTrials();
            List<string> faults = Faults(two, objects).ToList();
            faults.ForEach(fault => Console.Error.WriteLine($"error: {fault}"));
            if (faults.Count == 0)
            {
                Report report = Summarise(two, one, objects, large);
                report.Print(Console.Out);
                report.MergeInto(Path.Combine("target", "bench", "bees.json"));
            }

            return faults.Count == 0;
        }

        private Trial EnterEcs(string name, Settings settings, int threads) => Enter(name, settings, () =>
        {
            battles.Add(new EcsBattle(settings, seed, threads));
            return battles[^1];
        });

        private Trial Enter(string name, Settings settings, Func<IContender> create)
        {
            long heap = GC.GetTotalMemory(forceFullCollection: true);
            trials.Add(new Trial(name, create(), settings, heap));
            return trials[^1];
        }

        private IEnumerable<string> Faults(Trial ecs, Trial objects)
        {
            foreach (Trial trial in trials.Where(trial => trial.Drift > MostDrift))
            {
                yield return $"the population of '{trial.Name}' strayed by {trial.Drift:P0}";
            }

            if (battles[0].World.Hash() != battles[1].World.Hash())
            {
                yield return "the battle went differently on one thread and on two";
            }

            // The objects draw other random numbers, so they can agree only on the whole.
            (Tally ours, Tally theirs) = (ecs.Last.Tally, objects.Last.Tally);
            if (Trial.Gap(ours.Kills, theirs.Kills) > 0.05 || Trial.Gap(ours.Deliveries, theirs.Deliveries) > 0.05)
            {
                yield return "the ECS and the objects differ by more than 5% in kills or deliveries";
            }
        }

        private void PrintTrials()
        {
            Console.WriteLine($"\nOn {(IsMono ? "Mono" : ".NET")}, in ms per tick. A frame at 60 fps has {TickTimes.FrameBudget:F1}.");
            Console.WriteLine("                          best   median      p99       bees  particles     kills  deliveries");
            foreach (Trial trial in trials)
            {
                Console.WriteLine($"{trial.Name,-21} {trial.Best,8:F2} {trial.Times.Median,8:F2} {trial.Times.Percentile(99),8:F2} "
                    + $"{trial.Last.Bees,10} {trial.Last.Particles,10} {trial.Last.Tally.Kills,9} {trial.Last.Tally.Deliveries,11}");
            }

            Console.WriteLine();
        }

        private Report Summarise(Trial two, Trial one, Trial objects, Trial? large)
        {
            var report = new Report(prefix: IsMono ? "mono_" : "");
            report.Add("tick_vs_objects", two.Best / objects.Best, atMost: 0.33);
            report.Add("one_thread_vs_objects", one.Best / objects.Best);
            report.Add("two_threads_vs_one", two.Best / one.Best, atMost: 0.62);
            report.Add("ns_per_bee", two.Best * 1e6 / two.Last.Bees);
            if (large != null)
            {
                report.Add("growth_10x", large.Best / two.Best, atMost: 15);
                report.Add("ns_per_bee_10x", large.Best * 1e6 / large.Last.Bees);
            }

            report.Add("gc_bytes_per_tick", Math.Max(two.GarbagePerTick, one.GarbagePerTick), atMost: 0);
            report.Add("median_ms", two.Times.Median, atMost: TickTimes.FrameBudget);
            report.Add("p99_ms", two.Times.Percentile(99), atMost: TickTimes.FrameBudget);
            report.Add("bytes_per_bee", two.BytesPerBee);
            report.Add("objects_median_ms", objects.Times.Median);
            report.Add("objects_p99_ms", objects.Times.Percentile(99));
            report.Add("objects_bytes_per_bee", objects.BytesPerBee);
            report.Add("population_drift", trials.Max(trial => trial.Drift), atMost: MostDrift);
            return report;
        }
    }
}
