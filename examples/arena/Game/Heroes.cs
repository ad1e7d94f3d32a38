#nullable enable
using Tickstone;

namespace Arena
{
    /// <summary>What a hero can do.</summary>
    [NetAssetObject]
    public sealed partial class Kit
    {
        public AttributeSet Attributes = null!;
        public Effect Passive = null!;
        public Ability Shot = null!;
        public Ability Fireball = null!;
        public Ability Dash = null!;

        public static Kit Of(World world) => world.Assets.Get<Kit>("hero");

        public Entity Spawn(World world, ulong player)
        {
            // Heroes bump only into the level, which every client knows exactly.
            var body = new PhysicsCollider(CollisionShape.Capsule(0.4f, 1.8f)) { Layer = Layer.Heroes, IgnoredLayers = ~(1u << Layer.Level) };
            Entity hero = world.Spawn(new Hero(), new Owner(player), new Viewer(), new Position(Level.Camp(player)), body, new CharacterMotor(), new Controls(), new Loot());
            world.Abilities.GiveAttributes(hero, Attributes);
            world.Abilities.ApplyEffect(hero, Passive);
            world.Abilities.Grant(hero, Shot);
            world.Abilities.Grant(hero, Fireball);
            world.Abilities.Grant(hero, Dash);
            return hero;
        }
    }

    [EcsSystem(Phase.FixedUpdate, Predicted = true)]
    public sealed partial class Steer
    {
        private static readonly NameKey Speed = "Speed";

        private static void Each(ref CharacterMotor motor, in Controls controls, in AttributeState attributes) =>
            motor.Walk = Level.Flat(controls.Walk).ClampLength(1) * attributes[Speed];
    }

    [EcsSystem(Phase.FixedUpdate, Predicted = true)]
    public sealed partial class Cast
    {
        private static void Each(Entity hero, in Controls controls, World world)
        {
            Kit kit = Kit.Of(world);
            if (controls.Dash)
            {
                world.Abilities.Activate(hero, kit.Dash, aim: Level.Flat(controls.Walk));
            }

            if (controls.Fireball)
            {
                world.Abilities.Activate(hero, kit.Fireball, aim: controls.Aim);
            }

            if (controls.Shoot)
            {
                world.Abilities.Activate(hero, kit.Shot, aim: controls.Aim);
            }
        }
    }

    /// <summary>A shot that the server judges against the monsters as the shooter saw them.</summary>
    [AssetData]
    public sealed partial class Hitscan : Clip
    {
        public float Range;
        public Effect Effect = null!;

        public override void Play(World world, in AbilityEvent moment)
        {
            if (moment.Kind != AbilityEventKind.ClipStarted || !world.IsAuthority)
            {
                return;
            }

            var ray = new RayCast(world.Read<Position>(moment.Entity).Value, moment.Point, Range);
            var filter = new PhysicsFilter { Layers = ~(1u << Layer.Heroes), Moment = world.Net!.InputStatus(world.Read<Owner>(moment.Entity).Client).View };
            if (world.Physics.Raycast(ray, out PhysicsHit hit, filter) && world.Has<Monster>(hit.Entity))
            {
                world.Abilities.ApplyEffect(hit.Entity, Effect, moment.Entity);
            }
        }
    }
}
