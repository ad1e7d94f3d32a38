using System.Collections.Generic;
using System.Runtime.CompilerServices;
using Tickstone;

namespace Bees.Bench.Objects
{
    /// <summary>One team's bees, and running counts of what they do.</summary>
    internal sealed class Hive
    {
        private readonly int[] workers = new int[(int)Job.Dead + 1];

        public Hive(Side side) => Side = side;

        public Side Side { get; }

        public List<Bee> Bees { get; } = new List<Bee>();

        public int CountOf(Job job) => workers[(int)job];

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Bee RandomBee(ref RandomStream random) => Bees[random.NextBelow(Bees.Count)];

        public void Add(Role role, Vec3 position, Vec3 velocity, Body body)
        {
            Bees.Add(new Bee { Role = role, Position = position, Velocity = velocity, Body = body, Index = Bees.Count });
            workers[(int)Job.Idle]++;
        }

        public void Assign(Bee bee, Job job)
        {
            workers[(int)bee.Job]--;
            workers[(int)job]++;
            bee.Job = job;
        }

        /// <summary>Moves the last bee into a dead one's place.</summary>
        public void Remove(Bee bee)
        {
            Assign(bee, Job.Dead);
            (bee.Prey, bee.Load) = (null, null);
            Bees[^1].Index = bee.Index;
            Bees.SwapRemoveAt(bee.Index);
        }
    }

    internal static class ListExtensions
    {
        public static void SwapRemoveAt<T>(this List<T> list, int index)
        {
            list[index] = list[^1];
            list.RemoveAt(list.Count - 1);
        }
    }
}
