#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Sees a hit before it lands, and may change or veto it. It may do anything to the world.</summary>
    public delegate void HitJudge(ref EffectHit hit);

    /// <summary>An effect that is about to be applied, or to fire.</summary>
    public unsafe struct EffectHit
    {
        private const int MostModifiers = 4;

#pragma warning disable CS0649 // The native library writes it.
        private TksEffectHit native;
#pragma warning restore CS0649

        /// <summary>Who receives it.</summary>
        public readonly Entity Target => Entity.FromBits(native.target);

        /// <summary>Who applies it, or null.</summary>
        public readonly Entity Source => Entity.FromBits(native.source);

        /// <summary>The effect.</summary>
        public readonly AssetRef<Effect> Effect => new AssetRef<Effect>(new AssetId(native.effect));

        /// <summary>The level that it was applied at.</summary>
        public readonly float Level => native.level;

        /// <summary>The caller's value.</summary>
        public readonly float Value => native.value;

        /// <summary>How many reactions led to it.</summary>
        public readonly int Depth => (int)native.depth;

        /// <summary>Whether it is one firing of a periodic effect.</summary>
        public readonly bool IsPeriodic => (native.flags & Native.TKS_HIT_PERIODIC) != 0;

        /// <summary>Whether a judge has kept it from happening.</summary>
        public readonly bool IsVetoed => (native.flags & Native.TKS_HIT_VETOED) != 0;

        /// <summary>
        /// The magnitude of its first modifier of an attribute, as the asset gives it: for one stack, or for all if it is periodic. Without
        /// such a modifier it is zero, and setting it does nothing.
        /// </summary>
        public float this[NameKey attribute]
        {
            readonly get => IndexOf(attribute) is >= 0 and int index ? native.amounts[index] : 0;
            set
            {
                if (IndexOf(attribute) is >= 0 and int index)
                {
                    native.amounts[index] = value;
                }
            }
        }

        /// <summary>Whether it has a modifier of an attribute.</summary>
        public readonly bool Modifies(NameKey attribute) => IndexOf(attribute) >= 0;

        /// <summary>Keeps it from happening.</summary>
        public void Veto() => native.flags |= Native.TKS_HIT_VETOED;

        private readonly int IndexOf(NameKey attribute)
        {
            int index = 0;
            while (index < MostModifiers && native.attributes[index] != attribute.Bits)
            {
                index++;
            }

            return index < MostModifiers ? index : -1;
        }
    }
}
