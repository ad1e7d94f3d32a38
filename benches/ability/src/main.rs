//! How a whole world's tick grows with the number of effects.
//!
//! Idle entities hold five effects each, timed and periodic, that are not due while the clock runs. Active entities hold
//! one that takes health on every tick, with nobody listening, and their health is checked afterwards.

use harness::{Report, Target, best_of_rounds, is_wanted, time};
use tickstone::ability::Application;
use tickstone::asset::AssetTypes;
use tickstone::ecs::{Entity, Position, World, WorldOptions};

const ASSETS: &str = r#"[
    {"$type": "AttributeSet", "name": "unit", "Attributes": {"Health": {"Value": 1e6, "Min": 0}, "Speed": 5, "Armour": 1}},
    {"$type": "Effect", "name": "haste", "Duration": 90000, "Modifiers": [{"Attribute": "Speed", "Op": "Multiply", "By": 2}]},
    {"$type": "Effect", "name": "plate", "Duration": 80000, "Modifiers": [{"Attribute": "Armour", "By": 3}]},
    {"$type": "Effect", "name": "mark", "Duration": 70000, "Grants": ["State.Marked"]},
    {"$type": "Effect", "name": "mend", "Infinite": true, "Period": 60000, "Modifiers": [{"Attribute": "Health", "By": 1}]},
    {"$type": "Effect", "name": "decay", "Duration": 90000, "Period": 50000, "Modifiers": [{"Attribute": "Health", "By": -1}]},
    {"$type": "Effect", "name": "burn", "Infinite": true, "Period": 0.001, "Modifiers": [{"Attribute": "Health", "By": -1}]}]"#;

struct Army {
    world: World,
    units: Vec<Entity>,
}

impl Army {
    fn new(count: usize, effects: &[&str]) -> Self {
        let assets = AssetTypes::new().load_memory([("units.json", ASSETS)]).unwrap();
        let (mut world, id) =
            (World::new(WorldOptions::default()).unwrap(), |name| assets.find(name, None).unwrap().id());
        world.set_assets(assets.clone()).unwrap();
        let units: Vec<_> = (0..count).map(|_| world.spawn((Position::default(),)).unwrap()).collect();
        for &unit in &units {
            world.give_attributes(unit, id("unit")).unwrap();
            effects
                .iter()
                .for_each(|effect| world.apply_effect(unit, id(effect), Application::default()).unwrap());
        }
        world.tick().unwrap();
        Self { world, units }
    }

    fn run(&mut self, ticks: usize) -> std::time::Duration {
        time(|| (0..ticks).for_each(|_| self.world.tick().unwrap()))
    }

    fn check(&self, effects: usize, loss_per_tick: u64) {
        let health = 1e6 - (loss_per_tick * (self.world.time().tick - 1)) as f32;
        for &unit in &self.units {
            assert_eq!(
                (self.world.effects_on(unit).count(), self.world.attribute(unit, "Health").unwrap().current),
                (effects, health)
            );
        }
    }
}

fn main() -> std::io::Result<()> {
    let mut report = Report::new("ability");
    for (key, effects, ticks, loss, target) in [
        ("idle_growth", &["haste", "plate", "mark", "mend", "decay"][..], 1000, 0, 1.5),
        ("active_growth", &["burn"], 5, 1, 12.0),
    ] {
        if is_wanted(key) {
            let [mut large, mut small] = [100_000, 10_000].map(|count| Army::new(count, effects));
            let [more, fewer] = best_of_rounds(20, [&mut || large.run(ticks), &mut || small.run(ticks)]);
            [large, small].iter().for_each(|army| army.check(effects.len(), loss));
            report.ratio(key, more, fewer, ticks, Target::AtMost(target));
        }
    }
    report.finish()
}
