#nullable enable
using System;
using System.Collections.Generic;

// The native library declares these, with the fields that designers write. Here they have only what game code needs.
namespace Tickstone
{
    /// <summary>The numbers that describe one kind of entity.</summary>
    [NetAssetObject(Name = "AttributeSet", BuiltIn = true)]
    public partial class AttributeSet
    {
    }

    /// <summary>Something that happens to an entity, at once or for a while.</summary>
    [NetAssetObject(Name = "Effect", BuiltIn = true)]
    public partial class Effect
    {
    }

    /// <summary>Something that an entity can do.</summary>
    [NetAssetObject(Name = "Ability", BuiltIn = true)]
    public partial class Ability
    {
    }

    /// <summary>Something that flies, and applies effects to what it hits.</summary>
    [NetAssetObject(Name = "Projectile", BuiltIn = true)]
    public partial class Projectile
    {
    }

    /// <summary>One rule of a level.</summary>
    [NetAssetObject(Name = "Trigger", BuiltIn = true)]
    public partial class Trigger
    {
    }

    /// <summary>A level's rules.</summary>
    [NetAssetObject(Name = "TriggerMap", BuiltIn = true)]
    public partial class TriggerMap
    {
        /// <summary>The rules, in the order in which they are tried.</summary>
        public IReadOnlyList<Trigger> Triggers { get; private set; } = Array.Empty<Trigger>();
    }

    /// <summary>One thing that a motion does. Derive an [AssetData] class from it to add a kind.</summary>
    [AssetData(Name = "Clip", BuiltIn = true)]
    public partial class Clip
    {
        /// <summary>When it starts, in seconds.</summary>
        public float Start { get; private set; }

        /// <summary>How long it lasts.</summary>
        public float Length { get; private set; }

        /// <summary>Called as it starts, in each tick that it runs, and as it ends or is cancelled. The clip is shared, so keep state in the world.</summary>
        public virtual void Play(World world, in AbilityEvent moment)
        {
        }
    }

    /// <summary>Something that a trigger does. Derive an [AssetData] class from it to add a kind.</summary>
    [AssetData(Name = "TriggerAction", BuiltIn = true)]
    public partial class TriggerAction
    {
        /// <summary>Does it, to the event's entity.</summary>
        public virtual void Run(World world, in AbilityEvent cause)
        {
        }
    }
}
