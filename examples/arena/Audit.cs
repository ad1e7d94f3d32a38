using System.Collections.Generic;
using System.Linq;
using Demos;
using Tickstone;

namespace Arena
{
    /// <summary>Compares what clients have received with what the server had on the same tick.</summary>
    [EcsSystem(Phase.Update, Manual = true)]
    internal sealed partial class Audit
    {
        private const int Ticks = 4 * Match.TickRate;

        /// <summary>Half of the step in which monsters' positions are sent, on each of three axes.</summary>
        private const float Rounding = 0.028f;

        private static readonly NameKey Health = "Health";

        private readonly Dictionary<uint, (Vec3 Position, float Health)>[] history =
            Enumerable.Range(0, Ticks).Select(_ => new Dictionary<uint, (Vec3, float)>()).ToArray();

        private readonly ulong[] recordedTicks = new ulong[Ticks];
        private ulong newest;
        private string? firstDifference;

        public long Checked { get; private set; }

        public long Differences { get; private set; }

        public bool Passed => Checked > 0 && Differences == 0;

        /// <summary>The milliseconds that recording took in the last frame, which are not the game's.</summary>
        public double Cost { get; private set; }

        public void Check(Client client)
        {
            foreach (Batch batch in client.World.Query().With<Remote>().Read<Position>().Read<AttributeState>())
            {
                for (int row = 0; row < batch.Count; row++)
                {
                    Entity entity = batch.Entities[row];
                    Compare(client, client.NetworkId(entity), client.StateTick(entity), batch.Read<Position>()[row].Value, batch.Read<AttributeState>()[row][Health]);
                }
            }
        }

        public override string ToString() => Differences == 0
            ? $"The clients agree with the server in all {Checked:N0} states that were compared."
            : $"{Differences:N0} of {Checked:N0} states DIFFER from the server's. First, {firstDifference}.";

        /// <summary>As a system, it sees a tick as that was sent, before any edit in the inspector.</summary>
        private void Run(World world) => Cost = world.Time.Tick == newest ? 0 : TickTimes.Measure(() => Record((Server)world.Net!));

        private void Record(Server server)
        {
            newest = server.World.Time.Tick;
            recordedTicks[newest % Ticks] = newest;
            Dictionary<uint, (Vec3, float)> states = history[newest % Ticks];
            states.Clear();
            foreach (Batch batch in server.World.Query().Read<Position>().Read<AttributeState>())
            {
                for (int row = 0; row < batch.Count; row++)
                {
                    states[server.NetworkId(batch.Entities[row])] = (batch.Read<Position>()[row].Value, batch.Read<AttributeState>()[row][Health]);
                }
            }
        }

        private void Compare(Client client, uint id, ulong tick, Vec3 position, float health)
        {
            // A state older than the history must still have been true when the history starts.
            tick = tick + Ticks > newest ? tick : newest + 1 - Ticks;
            if (recordedTicks[tick % Ticks] != tick)
            {
                // The inspector has stepped several ticks in one frame.
                return;
            }

            Checked++;
            bool existed = history[tick % Ticks].TryGetValue(id, out (Vec3 Position, float Health) truth);
            if (!existed || Vec3.Distance(truth.Position, position) > Rounding || truth.Health != health)
            {
                Differences++;
                firstDifference ??= $"player {client.LocalPlayer} has entity {id} of tick {tick} at {position} with {health} health, "
                    + (existed ? $"and the server had it at {truth.Position} with {truth.Health}" : "and the server had no such entity");
            }
        }
    }
}
