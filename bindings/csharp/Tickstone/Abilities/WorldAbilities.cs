#nullable enable
using System;
using Tickstone.Interop;

namespace Tickstone
{
    /// <summary>A world's attributes, tags, effects, abilities, projectiles and trigger maps. No call makes garbage.</summary>
    public sealed unsafe partial class WorldAbilities
    {
        private const int MostItems = 16;

        private readonly EffectStatus[] effects = new EffectStatus[MostItems];
        private readonly AbilityStatus[] abilities = new AbilityStatus[MostItems];

        /// <summary>Gives an entity the attributes of a set at their first values, in place of any that it has. It can then be the target of effects.</summary>
        public void GiveAttributes(Entity entity, AssetRef<AttributeSet> set) => Errors.Check(Native.tks_attributes_give(world.Handle, entity.Bits, set.Id.Value));

        /// <summary>An attribute's current value.</summary>
        public float Attribute(Entity entity, string name) => Read(entity, name).Current;

        /// <summary>An attribute's value without the modifiers of lasting effects.</summary>
        public float BaseAttribute(Entity entity, string name) => Read(entity, name).Base;

        /// <summary>Sets an attribute's base value at once, within its limits.</summary>
        public void SetAttribute(Entity entity, string name, float value)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_attribute_set(world.Handle, entity.Bits, text, NameKey.Encode(name, text), value));
        }

        /// <summary>Whether an entity has a tag, or one below it, from any source.</summary>
        public bool HasTag(Entity entity, string tag)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            byte has;
            Errors.Check(Native.tks_tag_has(world.Handle, entity.Bits, text, NameKey.Encode(tag, text), &has));
            return has != 0;
        }

        /// <summary>Whether an effect or an ability has a tag, or one below it, in its Tags.</summary>
        public bool IsTagged(AssetId asset, string tag)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            byte has;
            Errors.Check(Native.tks_asset_is_tagged(world.Handle, asset.Value, text, NameKey.Encode(tag, text), &has));
            return has != 0;
        }

        /// <summary>Gives an entity a tag until it is removed. Giving it again does nothing.</summary>
        public void AddTag(Entity entity, string tag)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_tag_add(world.Handle, entity.Bits, text, NameKey.Encode(tag, text)));
        }

        /// <summary>Takes away exactly this given tag, if the entity has it. Granted ones stay.</summary>
        public void RemoveTag(Entity entity, string tag)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_tag_remove(world.Handle, entity.Bits, text, NameKey.Encode(tag, text)));
        }

        /// <summary>Queues an effect, to be applied after the tick's systems or by <see cref="Resolve"/>. Curves are read at the level, and the value is that of Caller magnitudes.</summary>
        public void ApplyEffect(Entity target, AssetRef<Effect> effect, Entity source = default, float level = 1, float value = 0) =>
            Errors.Check(Native.tks_effect_apply(world.Handle, target.Bits, effect.Id.Value, source.Bits, level, value));

        /// <summary>Queues the removal of so many stacks of an effect, oldest first, or with zero of all.</summary>
        public void RemoveEffect(Entity target, AssetRef<Effect> effect, uint stacks = 0) => Errors.Check(Native.tks_effect_remove(world.Handle, target.Bits, effect.Id.Value, stacks));

        /// <summary>Queues the removal of every effect that has a tag, or one below it, in its Tags or Grants.</summary>
        public void Dispel(Entity target, string tag)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_effect_dispel(world.Handle, target.Bits, text, NameKey.Encode(tag, text)));
        }

        /// <summary>The lasting effects on an entity, oldest first. The next call overwrites them.</summary>
        public ReadOnlySpan<EffectStatus> EffectsOn(Entity entity)
        {
            fixed (EffectStatus* first = effects)
            {
                nuint count;
                Errors.Check(Native.tks_effects_on(world.Handle, entity.Bits, (TksEffectStatus*)first, MostItems, &count));
                return effects.AsSpan(0, (int)count);
            }
        }

        /// <summary>Gives an entity an ability, or changes the level of one that it has.</summary>
        public void Grant(Entity entity, AssetRef<Ability> ability, float level = 1) => Errors.Check(Native.tks_ability_grant(world.Handle, entity.Bits, ability.Id.Value, level));

        /// <summary>Cancels an ability and takes it away, if the entity has it.</summary>
        public void Revoke(Entity entity, AssetRef<Ability> ability) => Errors.Check(Native.tks_ability_revoke(world.Handle, entity.Bits, ability.Id.Value));

        /// <summary>Uses an ability, or says why not. An aim of zero means towards the target, or else the caster's +Z. The value is that of Caller magnitudes.</summary>
        public Activation Activate(Entity caster, AssetRef<Ability> ability, Entity target = default, Vec3 aim = default, float value = 0) =>
            Attempt(caster, ability, Cast(0, target, aim, value));

        /// <summary>What <see cref="Activate"/> would answer.</summary>
        public Activation CanActivate(Entity caster, AssetRef<Ability> ability, Entity target = default, Vec3 aim = default, float value = 0) =>
            Attempt(caster, ability, Cast(Native.TKS_CAST_TEST, target, aim, value));

        /// <summary>Cancels an ability, or without one all. Returns whether any was running. Nothing is refunded.</summary>
        public bool Cancel(Entity caster, AssetRef<Ability> ability = default)
        {
            byte wasRunning;
            Errors.Check(Native.tks_ability_cancel(world.Handle, caster.Bits, ability.Id.Value, &wasRunning));
            return wasRunning != 0;
        }

        /// <summary>An entity's abilities, in the order granted. The next call overwrites them.</summary>
        public ReadOnlySpan<AbilityStatus> AbilitiesOf(Entity entity)
        {
            fixed (AbilityStatus* first = abilities)
            {
                nuint count;
                Errors.Check(Native.tks_abilities_of(world.Handle, entity.Bits, (TksAbilityStatus*)first, MostItems, &count));
                return abilities.AsSpan(0, (int)count);
            }
        }

        /// <summary>Fires a projectile without an ability. On a client that cannot predict it, there is none and the result is null.</summary>
        public Entity Fire(AssetRef<Projectile> projectile, Entity source, Vec3 origin, Vec3 aim, Entity target = default, float level = 1, float value = 0)
        {
            TksCast cast = Cast(0, target, aim, value);
            ulong fired;
            Errors.Check(Native.tks_projectile_fire(world.Handle, projectile.Id.Value, source.Bits, (TksVec3*)&origin, &cast, level, &fired));
            return Entity.FromBits(fired);
        }

        /// <summary>Spawns an entity that keeps a trigger map in force until it is destroyed. Not on a client, or inside a query.</summary>
        public Entity StartTriggers(AssetRef<TriggerMap> map)
        {
            ulong holder;
            Errors.Check(Native.tks_triggers_start(world.Handle, map.Id.Value, &holder));
            return Entity.FromBits(holder);
        }

        /// <summary>Raises a signal for triggers and listeners.</summary>
        public void Signal(string name, Entity entity = default, Entity other = default, float value = 0)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            Errors.Check(Native.tks_signal(world.Handle, text, NameKey.Encode(name, text), entity.Bits, other.Bits, value));
        }

        private static TksCast Cast(uint flags, Entity target, Vec3 aim, float value) =>
            new TksCast { size = (uint)sizeof(TksCast), flags = flags, target = target.Bits, aim = *(TksVec3*)&aim, value = value };

        private Activation Attempt(Entity caster, AssetRef<Ability> ability, TksCast cast)
        {
            Activation outcome;
            Errors.Check(Native.tks_ability_activate(world.Handle, caster.Bits, ability.Id.Value, &cast, (TksRefusal*)&outcome));
            return outcome;
        }

        private (float Current, float Base) Read(Entity entity, string name)
        {
            byte* text = stackalloc byte[NameKey.MostBytes];
            float current, baseValue;
            Errors.Check(Native.tks_attribute_get(world.Handle, entity.Bits, text, NameKey.Encode(name, text), &current, &baseValue));
            return (current, baseValue);
        }
    }
}
