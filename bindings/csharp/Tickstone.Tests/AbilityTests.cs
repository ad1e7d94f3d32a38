using System;
using System.Collections.Generic;
using NUnit.Framework;
using Tickstone.Tests.Ecs;

namespace Tickstone.Tests
{
    /// <summary>Adds the share of itself that has played to the caster's position.</summary>
    [AssetData]
    public sealed partial class Levitate : Clip
    {
        public float Height;

        public override void Play(World world, in AbilityEvent moment) => world.Get<Position>(moment.Entity).Value.Y += Height * (moment.Value - moment.Old);
    }

    [AssetData]
    public sealed partial class Mark : TriggerAction
    {
        public override void Run(World world, in AbilityEvent cause) => world.Add<Marked>(cause.Entity);
    }

    public sealed class AbilityTests : WorldFixture
    {
        private const string Combat = @"[
            {'$type': 'AttributeSet', 'name': 'fighter', 'Attributes': {'Health': 100, 'Mana': 10}},
            {'$type': 'Effect', 'name': 'hurt', 'Tags': ['Damage.Fire'], 'Modifiers': [{'Attribute': 'Health', 'Op': 'Subtract', 'By': 8}]},
            {'$type': 'Effect', 'name': 'stun', 'Duration': 1, 'Grants': ['State.Stunned'], 'Stacking': 3},
            {'$type': 'Projectile', 'name': 'spark', 'Speed': 60, 'Effects': ['hurt']},
            {'$type': 'Ability', 'name': 'rise', 'Cost': {'Mana': 6}, 'Cooldown': 2, 'BlockedBy': ['State'],
             'Motion': {'name': 'rising', 'Tracks': [[{'$type': 'Levitate', 'Height': 3, 'Length': 0.5}, 'Whoosh']]}},
            {'$type': 'TriggerMap', 'name': 'level', 'Triggers': [{'name': 'trap', 'On': 'Signal', 'Named': 'Step', 'Actions': ['stun', {'$type': 'Mark'}]}]}]";

        private Entity hero, ogre;

        private WorldAbilities Abilities => World.Abilities;

        [SetUp]
        public void SpawnFighters()
        {
            World.Assets = AssetSet.Load(new[] { new AssetFile("combat.json", Combat.Replace('\'', '"')) });
            (hero, ogre) = (World.Spawn(new Position()), World.Spawn(new Position(0, 0, 5), new PhysicsCollider(CollisionShape.Sphere(1))));
            Array.ForEach(new[] { hero, ogre }, fighter => Abilities.GiveAttributes(fighter, Get<AttributeSet>("fighter")));
            Abilities.Grant(hero, Get<Ability>("rise"));
        }

        [Test]
        public void AClipOfTheGamesOwnPlaysOnInARestoredWorldAndACueComesOnce()
        {
            var cues = new List<string>();
            Abilities.Happened += (in AbilityEvent happened) => cues.Add(happened.Kind == AbilityEventKind.Cue ? Abilities.NameOf(happened.Name) : "");
            Assert.IsTrue(Abilities.Activate(hero, Get<Ability>("rise")));
            World.Tick(10);
            AbilityStatus status = Abilities.AbilitiesOf(hero)[0];
            Assert.AreEqual((true, 110L, 0), (status.IsRunning, status.TicksUntilReady, status.Charges));
            World other = NewWorld(configure: options => options.Assets = World.Assets);
            other.Restore(World.Save());
            Array.ForEach(new[] { World, other }, world => world.Tick(120));
            Assert.AreEqual(3, other.Read<Position>(hero).Value.Y, 1e-4);
            Assert.AreEqual((World.Hash(), "Whoosh"), (other.Hash(), string.Concat(cues)));
            Activation again = Abilities.CanActivate(hero, Get<Ability>("rise"));
            Assert.IsTrue(again.Refusal == RefusalKind.Cost && again.Name == "Mana");
        }

        [Test]
        public void JudgesChangeAndVetoHitsAndListenersReactWithoutGarbage()
        {
            Effect hurt = Get<Effect>("hurt");
            Abilities.Judging += (ref EffectHit hit) =>
            {
                hit["Health"] *= Abilities.IsTagged(hit.Effect.Id, "Damage") && hit.Depth == 0 ? 2 : 1;
                if (Abilities.HasTag(hit.Target, "Ward"))
                {
                    hit.Veto();
                }
            };
            Abilities.Happened += (in AbilityEvent happened) =>
            {
                if (happened.Kind == AbilityEventKind.AttributeChanged && happened.Entity == ogre)
                {
                    Abilities.ApplyEffect(happened.Other, hurt, ogre);
                }
            };
            Assert.AreEqual(0, Garbage(() =>
            {
                Abilities.Fire(Get<Projectile>("spark"), hero, Vec3.Zero, Vec3.Forward);
                World.Tick(10);
                Abilities.AddTag(hero, "Ward.Fire");
            }));
            Assert.AreEqual((68f, 92f), (World.Read<AttributeState>(ogre)["Health"], Abilities.Attribute(hero, "Health")));
        }

        [Test]
        public void ATriggerRunsBetweenFramesAndAHandlerThatThrowsStopsNothing()
        {
            Abilities.StartTriggers(Get<TriggerMap>("level"));
            Abilities.Judging += (ref EffectHit _) => Abilities.Resolve();
            Abilities.Signal("Step", hero);
            Abilities.Signal("Step", hero);
            Refused(ErrorKind.InvalidState, "cannot resolve", Abilities.Resolve);
            EffectStatus stun = Abilities.EffectsOn(hero)[0];
            Assert.AreEqual((2, (long?)60, true), (stun.Stacks, stun.TicksLeft, World.Has<Marked>(hero)));
            Abilities.Dispel(hero, "State");
            World.Tick();
            Assert.IsFalse(Abilities.HasTag(hero, "State"));
            Refused(ErrorKind.NotFound, "did you mean 'Health'", () => Abilities.SetAttribute(hero, "Helth", 1));
        }

        private T Get<T>(string name)
            where T : Asset => World.Assets.Get<T>(name);
    }
}
