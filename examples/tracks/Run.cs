using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Tickstone;

namespace Tracks
{
    /// <summary>What a run measured. The bytes are those sent to the first client, before encryption.</summary>
    internal sealed record Outcome(long EntityTicks, long CheckedStates, long Mismatches, long Bytes, long WordDeltaBytes, IReadOnlyList<string> FirstMismatches);

    /// <summary>Replicates a motion to some clients over loopback UDP. Each world runs one tick in turn, as fast as it can.</summary>
    internal sealed class Run : IDisposable
    {
        /// <summary>A recording has no clock that matters here; this only sets how much virtual time a tick is.</summary>
        private const int TickRate = Agents.TicksPerSecond;
        private const int MostTicksToWait = 3000;
        private const int KeptTicks = 256;
        private const int KeptMismatches = 5;

        private readonly Options options;
        private readonly Stage stage;
        private readonly List<Spectator> spectators = new List<Spectator>();
        private readonly Dictionary<ulong, Dictionary<uint, Vec3>> history = new Dictionary<ulong, Dictionary<uint, Vec3>>();
        private readonly List<string> firstMismatches = new List<string>();
        private long mismatches;

        private Run(Options options)
        {
            this.options = options;
            stage = new Stage(TickRate, options.Clients);
            spectators.AddRange(Enumerable.Range(1, options.Clients).Select(id => new Spectator(TickRate, stage.Server.Port, (ulong)id, Complain)));
        }

        /// <summary>Runs it. <paramref name="progress"/> is told how many ticks are done.</summary>
        public static Outcome Replicate(Motion motion, Options options, Action<int> progress)
        {
            using var run = new Run(options);
            return run.Replicate(motion, progress);
        }

        public void Dispose()
        {
            spectators.ForEach(spectator => spectator.Dispose());
            stage.Dispose();
        }

        private Outcome Replicate(Motion motion, Action<int> progress)
        {
            Connect();
            var meter = new WordDeltaMeter(options.Lag);
            long bytesBefore = stage.Server.StatsOf(1).BytesSent;
            for (int tick = 0; tick < motion.Ticks.Count; tick++)
            {
                meter.Add(Step(motion.Ticks[tick]));
                progress(tick + 1);
            }

            long bytes = stage.Server.StatsOf(1).BytesSent - bytesBefore;
            ulong lastTick = stage.World.Time.Tick;
            WaitUntil(motion.Ticks[^1], "reached the server's last state", spectator => spectator.CompleteTick >= lastTick);
            return new Outcome(motion.EntityTicks, spectators.Sum(spectator => spectator.CheckedStates), mismatches, bytes, meter.Bytes, firstMismatches);
        }

        private void Connect()
        {
            WaitUntil(Array.Empty<Sample>(), "connected", spectator => spectator.CompleteTick > 0);

            // Loss and delay act on each client's two directions. An acknowledgement is a tick old when the server reads it,
            // and the delay adds the rest of the lag.
            for (int index = 0; index < spectators.Count; index++)
            {
                spectators[index].Client.SimulateLink(new LinkConditions { Loss = (float)options.Loss, Latency = TimeSpan.FromSeconds(Math.Max(((options.Lag - 1) / 2.0) - 0.1, 0) / TickRate), Seed = (ulong)index });
            }
        }

        private void WaitUntil(Sample[] samples, string what, Predicate<Spectator> isDone)
        {
            for (int tick = 0; tick < MostTicksToWait && !spectators.TrueForAll(isDone); tick++)
            {
                Step(samples);
                Thread.Yield();
            }

            foreach (Client client in spectators.Where(spectator => !isDone(spectator)).Select(spectator => spectator.Client))
            {
                Complain($"client {client.LocalPlayer} never {what}{(client.Ending == null ? "" : $" ({client.Ending})")}");
            }
        }

        private Dictionary<uint, Vec3> Step(Sample[] samples)
        {
            Dictionary<uint, Vec3> positions = stage.Play(samples);
            history[stage.World.Time.Tick] = positions;
            history.Remove(stage.World.Time.Tick - KeptTicks);

            // An even lag needs a delay that ends half-way through a tick.
            int frames = options.Lag % 2 == 0 ? 2 : 1;
            for (int frame = 0; frame < frames; frame++)
            {
                spectators.ForEach(spectator => spectator.Watch(1.0 / TickRate / frames, history));
            }

            return positions;
        }

        private void Complain(string mismatch)
        {
            if (mismatches++ < KeptMismatches)
            {
                firstMismatches.Add(mismatch);
            }
        }
    }
}
