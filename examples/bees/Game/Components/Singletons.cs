#nullable enable
using System;
using Tickstone;

namespace Bees
{
    /// <summary>How large a battle is.</summary>
    [Component(Storage.Singleton)]
    public partial struct Settings
    {
        /// <summary>How many bees start, in both teams together.</summary>
        public int Bees;

        /// <summary>How many resources the field is kept supplied with.</summary>
        public int Resources;

        public Settings(int bees, int resources)
        {
            Bees = bees;
            Resources = resources;
        }

        /// <summary>The height of a resource. Where there are many they are thinner, so that the stacks fit the field.</summary>
        public readonly float Thickness => Math.Min(0.3f, 1600f / Math.Max(Resources, 1));

        public readonly Vec3 ResourceScale => new Vec3(0.25f, Thickness, 0.25f);
    }

    /// <summary>The templates of everything that is spawned.</summary>
    [Component(Storage.Singleton)]
    public partial struct Prefabs
    {
        public Entity YellowCarrier;
        public Entity YellowFighter;
        public Entity BlueCarrier;
        public Entity BlueFighter;
        public Entity Resource;
        public Entity Blood;
        public Entity Debris;

        public readonly Entity Bee(Side side, bool isCarrier) => side == Side.Yellow
            ? isCarrier ? YellowCarrier : YellowFighter
            : isCarrier ? BlueCarrier : BlueFighter;
    }

    /// <summary>What has happened so far.</summary>
    [Component(Storage.Singleton)]
    public partial struct Tally
    {
        public long Kills;

        /// <summary>Resources that burst into bees.</summary>
        public long Deliveries;
    }

    /// <summary>Names the entity whose buffer collects this tick's <see cref="Sting"/>s.</summary>
    [Component(Storage.Singleton)]
    public partial struct Referee
    {
        public Entity Entity;
    }

    /// <summary>An attack that is yet to be judged.</summary>
    [Buffer]
    public partial struct Sting
    {
        public Entity Attacker;
        public Entity Victim;
    }
}
