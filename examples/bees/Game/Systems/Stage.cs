#nullable enable

namespace Bees
{
    /// <summary>The order of a tick.</summary>
    internal static class Stage
    {
        public const int Survey = 0;
        public const int Count = 1;
        public const int Decide = 2;
        public const int Steer = 3;
        public const int Fly = 4;
        public const int Judge = 5;
        public const int Resources = 6;
        public const int Particles = 7;
    }
}
