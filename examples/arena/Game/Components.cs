#nullable enable
using Tickstone;

namespace Arena
{
    [NetInput]
    public partial struct Controls
    {
        [Accuracy(100)] public Vec3 Walk;
        [Accuracy(1000)] public Vec3 Aim;
        public bool Shoot;
        public bool Fireball;
        public bool Dash;
    }

    /// <summary>The gold that a hero has won in this match.</summary>
    [Networkable]
    public partial struct Loot
    {
        [Networked] public int Gold;
    }

    [Networkable]
    public partial struct Creature
    {
        [Networked] public AssetRef<Breed> Breed;
    }

    [Replicator(
        typeof(Position), typeof(PhysicsCollider), typeof(CharacterMotor), typeof(Loot), typeof(AttributeState), typeof(EffectState), typeof(AbilityState),
        AlwaysRelevant = true, Priority = 8)]
    public sealed partial class Hero
    {
    }

    /// <summary>Clients get its collider and attributes, so that they can predict where their fireballs burst.</summary>
    [Replicator(typeof(Position), typeof(PhysicsCollider), typeof(Creature), typeof(AttributeState))]
    [ReplicatorOverride(typeof(Position), Accuracy = 32)]
    public sealed partial class Monster
    {
    }

    [Replicator(typeof(Position), typeof(Velocity), typeof(ProjectileState), Predicted = true, Priority = 8)]
    public sealed partial class Missile
    {
    }

    /// <summary>The physics layers.</summary>
    public static class Layer
    {
        public const int Level = 0;
        public const int Heroes = 1;
        public const int Monsters = 2;
    }
}
