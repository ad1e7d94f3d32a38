use std::sync::{Arc, Mutex};

use tickstone::ability::{AbilityEventKind as Kind, *};
use tickstone::asset::AssetTypes;
use tickstone::physics::{CollisionShape, PhysicsCollider};

use crate::support::*;

tickstone::component! {
    pub struct Mage {}
    pub struct Bolt {}
}

const SPELLS: &str = r#"[
    {"$type": "AttributeSet", "name": "mage", "Attributes": {"Health": 100, "Mana": 1000, "Speed": 5}},
    {"$type": "Effect", "name": "hurt", "Modifiers": [{"Attribute": "Health", "By": -1}]},
    {"$type": "Effect", "name": "haste", "Duration": 0.3, "Grants": ["Fast"], "Modifiers": [{"Attribute": "Speed", "Op": "Multiply", "By": 2}]},
    {"$type": "Effect", "name": "drain", "Duration": 0.4, "Period": 0.1, "Modifiers": [{"Attribute": "Health", "By": -0.25}]},
    {"$type": "Projectile", "name": "bolt", "Speed": 20, "Lifetime": 2, "Effects": ["hurt"], "Components": ["Bolt"]},
    {"$type": "Ability", "name": "zap", "Cooldown": 0.5, "Cost": {"Mana": 1}, "BlockedBy": ["Silenced"], "Effects": ["haste", "drain"],
     "Motion": {"name": "throw", "Tracks": [["Zap", {"$type": "Fire", "Projectile": "bolt", "Start": 0.05}]]}}]"#;

fn id(world: &World, name: &str) -> AssetId {
    world.assets().find(name, None).unwrap().id()
}

/// Mages who zap for as long as they hold fire.
fn wizardry(world: &mut World) -> Result<()> {
    world.set_assets(AssetTypes::new().load_memory([("spells.json", SPELLS)]).unwrap())?;
    let (mage, bolt, input) =
        (world.register::<Mage>()?, world.register::<Bolt>()?, world.register::<Move>()?);
    let position = world.register::<Position>()?;
    let state = [
        position,
        world.register::<PhysicsCollider>()?,
        world.register::<AttributeState>()?,
        world.register::<EffectState>()?,
        world.register::<AbilityState>()?,
        world.register::<TagState>()?,
    ];
    let flight = [position, world.register::<Velocity>()?, world.register::<ProjectileState>()?];
    world.register_replicator(ReplicatorDesc::new(mage).components(state).predicted())?;
    world.register_replicator(ReplicatorDesc::new(bolt).components(flight).predicted())?;
    world.register_input(InputDesc::new(input))?;
    let (mut query, zap) = (world.query::<(Entity, &Move), ()>()?, id(world, "zap"));
    let cast = move |world: &mut World| {
        let mut casters = Vec::new();
        query.each(world, |(mage, input)| casters.extend((input.fire != 0).then_some(mage)))?;
        casters.into_iter().try_for_each(|mage| world.activate(mage, zap, &Cast::default()).map(drop))
    };
    world.add_system(SystemDesc::new("Cast", Phase::FixedUpdate).predicted(), cast).map(drop)
}

fn spawn_mage(world: &mut World, z: f32) -> Entity {
    let mage =
        world.spawn((Mage {}, at(0.0, 0.0, z), PhysicsCollider::new(CollisionShape::sphere(0.5)))).unwrap();
    world.give_attributes(mage, id(world, "mage")).unwrap();
    world.grant_ability(mage, id(world, "zap"), 1.0).unwrap();
    mage
}

/// The client's mage, and another 15 units ahead.
fn start(conditions: LinkConditions) -> (Match, [Entity; 2]) {
    let mut game = Match::pair(wizardry, conditions);
    let mages = [0.0, 15.0].map(|z| spawn_mage(&mut game.server, z));
    game.server.add(mages[0], Owner { client: 1 }).unwrap();
    game.server.add(mages[0], steer(0.0, 0.0)).unwrap();
    game.run(300);
    (game, mages)
}

fn hold_fire(game: &mut Match, frames: usize) {
    for fire in (0..frames).map(|_| 1).chain([0]) {
        game.clients[0].set_input(Move { fire, ..steer(0.0, 0.0) }).unwrap();
        game.step();
    }
}

fn cues_of(world: &mut World) -> Arc<Mutex<Vec<Kind>>> {
    let cues = Arc::new(Mutex::new(Vec::new()));
    let heard = cues.clone();
    world.on_ability_event(move |_, event| {
        heard
            .lock()
            .unwrap()
            .extend([Kind::CUE, Kind::CUE_CANCELLED].into_iter().filter(|&kind| kind == event.kind));
        Ok(())
    });
    cues
}

fn readings(world: &World, mage: Entity) -> [f32; 3] {
    ["Health", "Mana", "Speed"].map(|name| world.attribute(mage, name).unwrap().current)
}

#[test]
fn at_150_ms_and_10_percent_loss_an_ability_fires_as_often_as_offline() {
    const FRAMES: usize = 1215;
    let mut offline = world_with(wizardry, 0);
    let alone = [0.0, 15.0].map(|z| spawn_mage(&mut offline, z));
    for tick in 0..FRAMES + 200 {
        offline.add(alone[0], Move { fire: (tick < FRAMES).into(), ..steer(0.0, 0.0) }).unwrap();
        offline.tick().unwrap();
    }
    let expected = alone.map(|mage| readings(&offline, mage));
    assert_eq!(expected, [[59.0, 959.0, 5.0], [59.0, 1000.0, 5.0]]);

    let (mut game, mages) = start(link(150, 0.1));
    let watcher = game.join(2, link(150, 0.1));
    let cues = [0, watcher].map(|index| cues_of(&mut game.clients[index]));
    game.run(60);
    hold_fire(&mut game, FRAMES);
    game.run(200);
    assert_eq!(mages.map(|mage| readings(&game.server, mage)), expected);
    for (index, cues) in cues.iter().enumerate() {
        assert_eq!(
            mages.map(|mage| readings(&game.clients[index], game.copy(index, mage).unwrap())),
            expected
        );
        assert_eq!(
            (cues.lock().unwrap().clone(), game.clients[index].all::<Bolt>().len()),
            (vec![Kind::CUE; 41], 0)
        );
    }
}

#[test]
fn the_owner_predicts_cost_cooldown_periods_expiry_and_the_projectile_without_a_correction() {
    let (mut game, [mage, _]) = start(link(150, 0.0));
    let (copy, rollbacks) = (game.copy(0, mage).unwrap(), game.clients[0].stats().rollbacks);
    hold_fire(&mut game, 3);
    let bolts = game.clients[0].all::<Bolt>();
    assert_eq!((readings(&game.clients[0], copy), bolts.len()), ([100.0, 999.0, 10.0], 1));
    assert_eq!((readings(&game.server, mage), game.server.all::<Bolt>().len()), ([100.0, 1000.0, 5.0], 0));
    game.run(22);
    assert_eq!(readings(&game.clients[0], copy), [99.0, 999.0, 5.0]);
    let (theirs, own) = (game.server.all::<Bolt>()[0], game.clients[0].all::<Bolt>());
    assert_eq!((game.copy(0, theirs), &own), (Some(bolts[0]), &bolts));
    game.run(120);
    assert_eq!((game.clients[0].all::<Bolt>().len(), game.clients[0].stats().rollbacks), (0, rollbacks));
}

#[test]
fn a_cast_that_the_server_refuses_leaves_no_trace() {
    let (mut game, [mage, other]) = start(link(150, 0.1));
    let (copy, cues) = (game.copy(0, mage).unwrap(), cues_of(&mut game.clients[0]));
    let state = |game: &Match| {
        (game.seen::<AttributeState>(mage), game.seen::<EffectState>(mage), game.seen::<AbilityState>(mage))
    };
    let before = state(&game);
    game.server.add_tag(mage, "Silenced").unwrap();
    hold_fire(&mut game, 3);
    assert!(game.clients[0].has_tag(copy, "Fast") && game.clients[0].all::<Bolt>().len() == 1);
    game.run(30);
    assert_eq!(state(&game), before);
    assert_eq!(
        (cues.lock().unwrap().clone(), game.clients[0].all::<Bolt>().len()),
        (vec![Kind::CUE, Kind::CUE_CANCELLED], 0)
    );
    game.run(120);
    assert_eq!(readings(&game.clients[0], game.copy(0, other).unwrap())[0], 100.0);
}
