using Tickstone;

namespace Bees
{
    /// <summary>What is on the field at one moment, and what has happened so far.</summary>
    internal struct Headcount
    {
        public int Yellow;
        public int Blue;
        public int Hunters;
        public int Resources;
        public int Stacked;
        public int Carried;
        public int Particles;
        public Tally Tally;

        public readonly int Bees => Yellow + Blue;

        public static Headcount Of(World world) => new Headcount
        {
            Yellow = world.Query().Where(new Team(Side.Yellow)).Count,
            Blue = world.Query().Where(new Team(Side.Blue)).Count,
            Hunters = world.Query().With<Hunting>().Count,
            Resources = world.Query().With<Resource>().Count,
            Stacked = world.Query().With<Stacked>().Count,
            Carried = world.Query().With<Carried>().Count,
            Particles = world.Query().With<Blood>().Count + world.Query().With<Debris>().Count,
            Tally = world.ReadSingleton<Tally>(),
        };
    }
}
