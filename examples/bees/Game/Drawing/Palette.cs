#nullable enable

namespace Bees
{
    /// <summary>Colours, as 0xRRGGBB.</summary>
    public static class Palette
    {
        public const uint Yellow = 0xFFC72E;
        public const uint Blue = 0x4DA3FF;
        public const uint Resource = 0x4FD06A;
        public const uint Blood = 0xE0262E;

        public static uint Of(Side side) => side == Side.Yellow ? Yellow : Blue;
    }
}
