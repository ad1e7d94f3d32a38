#nullable enable
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>Hears that something has happened. It may do anything to the world.</summary>
    public delegate void AbilityListener(in AbilityEvent happened);

    /// <summary>What an <see cref="AbilityEvent"/> tells.</summary>
    public enum AbilityEventKind
    {
        /// <summary>No event.</summary>
        None = 0,

        /// <summary>The current value of the attribute Name went from Old to Value. Asset is the effect or ability, if any.</summary>
        AttributeChanged = (int)Native.TKS_ON_ATTRIBUTE_CHANGED,

        /// <summary>An effect was applied. Value is its stacks.</summary>
        EffectApplied = (int)Native.TKS_ON_EFFECT_APPLIED,

        /// <summary>It was not: the tag Name forbade it or, without one, it was vetoed or there was no room.</summary>
        EffectRefused = (int)Native.TKS_ON_EFFECT_REFUSED,

        /// <summary>A lasting effect was removed or dispelled.</summary>
        EffectRemoved = (int)Native.TKS_ON_EFFECT_REMOVED,

        /// <summary>It ran out.</summary>
        EffectExpired = (int)Native.TKS_ON_EFFECT_EXPIRED,

        /// <summary>An ability was activated. For it and for clips, Entity is the caster and Other its target.</summary>
        AbilityActivated = (int)Native.TKS_ON_ABILITY_ACTIVATED,

        /// <summary>It finished.</summary>
        AbilityEnded = (int)Native.TKS_ON_ABILITY_ENDED,

        /// <summary>It was cancelled or interrupted.</summary>
        AbilityCancelled = (int)Native.TKS_ON_ABILITY_CANCELLED,

        /// <summary>A projectile from Other hit a target or a wall at Point.</summary>
        ProjectileHit = (int)Native.TKS_ON_PROJECTILE_HIT,

        /// <summary>The signal Name was raised with Value.</summary>
        Signal = (int)Native.TKS_ON_SIGNAL,

        /// <summary>The entity's motion raised the cue Name. It comes before Update, on every peer that has the entity.</summary>
        Cue = (int)Native.TKS_ON_CUE,

        /// <summary>A cue was predicted that the server did not raise.</summary>
        CueCancelled = (int)Native.TKS_ON_CUE_CANCELLED,

        /// <summary>A clip of the game's own, whose id is Asset, started. For clips, Point is the aim.</summary>
        ClipStarted = (int)Native.TKS_ON_CLIP_STARTED,

        /// <summary>It went from Old to Value of its length. This comes at least once, in each tick that it runs.</summary>
        ClipAdvanced = (int)Native.TKS_ON_CLIP_ADVANCED,

        /// <summary>It ended.</summary>
        ClipEnded = (int)Native.TKS_ON_CLIP_ENDED,

        /// <summary>Its ability was cancelled while it ran.</summary>
        ClipCancelled = (int)Native.TKS_ON_CLIP_CANCELLED,

        /// <summary>A trigger ran an action of the game's own, whose id is Asset, on the entity.</summary>
        Action = (int)Native.TKS_ON_ACTION,
    }

    /// <summary>Something that has happened. It is laid out as the native library's.</summary>
    public readonly struct AbilityEvent
    {
        /// <summary>Whom it happened to. It may have been destroyed since.</summary>
        public Entity Entity { get; }

        /// <summary>Who caused it, or null.</summary>
        public Entity Other { get; }

        /// <summary>The effect, ability, projectile, clip or action.</summary>
        public AssetId Asset { get; }

        /// <summary>What happened, which says what the rest means.</summary>
        public AbilityEventKind Kind { get; }

        /// <summary>The attribute, tag, cue or signal.</summary>
        public NameKey Name { get; }

        /// <summary>A number.</summary>
        public float Value { get; }

        /// <summary>That number before.</summary>
        public float Old { get; }

        /// <summary>A place or a direction.</summary>
        public Vec3 Point { get; }

        /// <summary>How many reactions led to it.</summary>
        public int Depth { get; }
    }
}
