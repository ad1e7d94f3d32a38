#nullable enable
using Tickstone.Interop;

// The structs are laid out as the native library's.
namespace Tickstone
{
    /// <summary>Why an ability cannot be used. They are tested in this order.</summary>
    public enum RefusalKind
    {
        /// <summary>It can be.</summary>
        None = 0,

        /// <summary>The caster does not have it.</summary>
        NotGranted = (int)Native.TKS_REFUSED_NOT_GRANTED,

        /// <summary>The caster is a prefab, or this is a client that does not predict it.</summary>
        NotSimulated = (int)Native.TKS_REFUSED_NOT_SIMULATED,

        /// <summary>Its motion is still running.</summary>
        Running = (int)Native.TKS_REFUSED_RUNNING,

        /// <summary>The caster lacks the tag Name.</summary>
        MissingTag = (int)Native.TKS_REFUSED_MISSING_TAG,

        /// <summary>The caster has the tag Name, or a running ability blocks that tag of this one.</summary>
        Blocked = (int)Native.TKS_REFUSED_BLOCKED,

        /// <summary>It has no charge, or its interval has not passed.</summary>
        Cooldown = (int)Native.TKS_REFUSED_COOLDOWN,

        /// <summary>The caster has too little of the attribute Name.</summary>
        Cost = (int)Native.TKS_REFUSED_COST,

        /// <summary>It needs a target and has none, or one that the tag Name rules out.</summary>
        BadTarget = (int)Native.TKS_REFUSED_BAD_TARGET,

        /// <summary>The target is too far away.</summary>
        OutOfRange = (int)Native.TKS_REFUSED_OUT_OF_RANGE,

        /// <summary>Too long a chain of reactions has led to this.</summary>
        ChainTooLong = (int)Native.TKS_REFUSED_CHAIN_TOO_LONG,
    }

    /// <summary>Whether an ability was used, and why not. It converts to true if it was.</summary>
    public readonly struct Activation
    {
        /// <summary>The reason, or none.</summary>
        public RefusalKind Refusal { get; }

        /// <summary>The tag or attribute that the reason is about.</summary>
        public NameKey Name { get; }

        /// <summary>Whether there was no refusal.</summary>
        public bool Succeeded => Refusal == RefusalKind.None;

        /// <summary>Whether there was no refusal.</summary>
        public static implicit operator bool(Activation activation) => activation.Succeeded;
    }

    /// <summary>How one of an entity's abilities stands.</summary>
    public readonly struct AbilityStatus
    {
#pragma warning disable CS0649 // The native library writes it.
        private readonly TksAbilityStatus native;
#pragma warning restore CS0649

        /// <summary>Its asset.</summary>
        public AssetRef<Ability> Ability => new AssetRef<Ability>(new AssetId(native.ability));

        /// <summary>What it was granted at.</summary>
        public float Level => native.level;

        /// <summary>How many uses it has stored.</summary>
        public int Charges => (int)native.charges;

        /// <summary>The ticks until cooldown and interval allow a use.</summary>
        public long TicksUntilReady => native.ticks_until_ready;

        /// <summary>The ticks that a charge takes to return.</summary>
        public long Cooldown => native.cooldown;

        /// <summary>Whether its motion is running.</summary>
        public bool IsRunning => native.is_running != 0;

        /// <summary>How far that has come in this loop, in seconds.</summary>
        public float MotionTime => native.motion_time;
    }

    /// <summary>A lasting effect on an entity.</summary>
    public readonly struct EffectStatus
    {
#pragma warning disable CS0649 // The native library writes it.
        private readonly TksEffectStatus native;
#pragma warning restore CS0649

        /// <summary>Its asset.</summary>
        public AssetRef<Effect> Effect => new AssetRef<Effect>(new AssetId(native.effect));

        /// <summary>Who last applied it, or null.</summary>
        public Entity Source => Entity.FromBits(native.source);

        /// <summary>At least 1.</summary>
        public int Stacks => (int)native.stacks;

        /// <summary>Null if it is infinite.</summary>
        public long? TicksLeft => native.ticks_left == Native.TKS_FOREVER ? (long?)null : native.ticks_left;

        /// <summary>The ticks that it had when it was last applied.</summary>
        public long Duration => native.duration;
    }
}
