using System;
using System.IO;
using System.Linq;
using Tickstone;

namespace Cards
{
    /// <summary>A world in which each tick is one duellist's turn.</summary>
    public sealed class Duel : IDisposable
    {
        public Duel(AssetSet assets, ulong seed)
        {
            World = new World(new WorldOptions { TickRate = 1, Seed = seed, Assets = assets });
            var random = new RandomStream(seed);
            (Entity red, Entity blue) = (Enter("Red", ref random), Enter("Blue", ref random));
            (World.Get<Duellist>(red).Foe, World.Get<Duellist>(blue).Foe) = (blue, red);
            World.SetSingleton(new Turn { Duellist = red });
            World.Abilities.StartTriggers(assets.Get<TriggerMap>("duel"));
            World.Abilities.Judging += Defend;
            World.Abilities.Happened += Prick;
        }

        public World World { get; }

        /// <summary>Whose turn comes next.</summary>
        public Entity Next => World.ReadSingleton<Turn>().Duellist;

        public bool IsOver => IsDefeated(Next) || IsDefeated(World.Read<Duellist>(Next).Foe);

        /// <summary>Loads the files that the build has put beside this assembly.</summary>
        public static AssetSet LoadAssets() => AssetSet.Load(Path.Combine(Path.GetDirectoryName(typeof(Duel).Assembly.Location)!, "Assets"));

        public bool IsDefeated(Entity duellist) => World.Abilities.HasTag(duellist, "State.Defeated");

        /// <summary>Plays a turn. See <see cref="Turn.Move"/>.</summary>
        public void Play(byte move)
        {
            World.Singleton<Turn>().Move = move;
            World.Tick();
        }

        public void Dispose() => World.Dispose();

        private Entity Enter(string name, ref RandomStream random)
        {
            var duellist = new Duellist { Name = name };
            Entity entity = World.Spawn(duellist);
            World.Abilities.GiveAttributes(entity, World.Assets.Get<AttributeSet>("duellist"));
            foreach (Card card in World.Assets.All<Card>())
            {
                duellist.Deck.AddRange(Enumerable.Repeat<AssetRef<Card>>(card, card.Copies));
                World.Abilities.Grant(entity, card.Ability);
            }

            Draw.FillHand(duellist, ref random);
            return entity;
        }

        /// <summary>Damage is half as much again on the exposed, and block takes it first.</summary>
        private void Defend(ref EffectHit hit)
        {
            WorldAbilities abilities = World.Abilities;
            if (abilities.IsTagged(hit.Effect.Id, "Damage"))
            {
                float damage = MathF.Floor(MathF.Max(hit["Health"], 0) * (abilities.HasTag(hit.Target, "Exposed") ? 1.5f : 1));
                float block = abilities.Attribute(hit.Target, "Block");
                abilities.SetAttribute(hit.Target, "Block", block - damage);
                hit["Health"] = MathF.Max(damage - block, 0);
            }
        }

        /// <summary>Whoever attacks a duellist with thorns is hurt.</summary>
        private void Prick(in AbilityEvent happened)
        {
            WorldAbilities abilities = World.Abilities;
            if (happened.Kind == AbilityEventKind.EffectApplied && abilities.IsTagged(happened.Asset, "Damage.Attack") && abilities.Attribute(happened.Entity, "Thorns") > 0)
            {
                abilities.ApplyEffect(happened.Other, World.Assets.Get<Effect>("thorn prick"), happened.Entity);
            }
        }
    }
}
