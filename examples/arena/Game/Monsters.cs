#nullable enable
using Tickstone;

namespace Arena
{
    /// <summary>A kind of monster.</summary>
    [NetAssetObject]
    public sealed partial class Breed
    {
        public AttributeSet Attributes = null!;
        public BehaviourTree Brain = null!;
        public Ability Ability = null!;
        [AssetField(Min = 0)] public float Speed;
        [AssetField(Min = 0.1, Max = 0.9)] public float Radius;
        [AssetField(Min = 0)] public int Bounty;

        public Entity Spawn(World world, Vec3 at)
        {
            var body = new PhysicsCollider(CollisionShape.Capsule(Radius, 1.8f)) { Layer = Layer.Monsters, Offset = Vec3.Up * 0.8f, IgnoredLayers = uint.MaxValue };
            Entity monster = world.Spawn(
                new Monster(), new Creature { Breed = this }, new Position(at), body, new Hitbox(), new NavAgent(Speed) { Radius = Radius }, new Brain(Brain));
            world.Abilities.GiveAttributes(monster, Attributes);
            world.Abilities.Grant(monster, Ability);
            return monster;
        }
    }

    /// <summary>Replaces a breed's losses, away from the camps.</summary>
    [AssetData]
    public sealed partial class Wave : TriggerAction
    {
        public Breed Breed = null!;
        [AssetField(Min = 0, Max = 100_000)] public int UpTo;

        public override void Run(World world, in AbilityEvent cause)
        {
            int alive = 0;
            foreach (Batch batch in world.Query().Read<Creature>())
            {
                foreach (Creature creature in batch.Read<Creature>())
                {
                    alive += creature.Breed == Breed ? 1 : 0;
                }
            }

            RandomStream random = world.Random(cause.Entity, (uint)UpTo);
            for (; alive < UpTo; alive++)
            {
                Breed.Spawn(world, Level.Lair(world, ref random));
            }
        }
    }

    /// <summary>A fallen hero wakes at camp. A fallen monster pays its bounty to whoever struck last.</summary>
    [AssetData]
    public sealed partial class Fall : TriggerAction
    {
        public override void Run(World world, in AbilityEvent cause)
        {
            if (world.Has<Hero>(cause.Entity))
            {
                world.Teleport(cause.Entity, Level.Camp(world.Read<Owner>(cause.Entity).Client));
                world.Abilities.SetAttribute(cause.Entity, "Health", float.MaxValue);
            }
            else if (world.Has<Creature>(cause.Entity))
            {
                if (world.Has<Loot>(cause.Other))
                {
                    world.Get<Loot>(cause.Other).Gold += world.Assets.Get(world.Read<Creature>(cause.Entity).Breed).Bounty;
                }

                world.Destroy(cause.Entity);
            }
        }
    }
}
