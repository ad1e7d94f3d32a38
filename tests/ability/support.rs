//! Two fighters, in a world of ten ticks a second.

use std::sync::{Arc, Mutex};

pub use tickstone::ErrorKind;
pub use tickstone::ability::{AbilityEventKind as Kind, *};
pub use tickstone::asset::{AssetTypes, Assets};
pub use tickstone::ecs::{Entity, Position, World, WorldOptions};
pub use tickstone::schema::{AssetId, Vec3};

const COMMON: &str = "
    {'$type': 'AttributeSet', 'name': 'fighter', 'Attributes': {
        'Health': {'Value': 100, 'Min': 0, 'Max': 'MaxHealth'}, 'MaxHealth': 100, 'Mana': 10, 'Power': 0.1}},
    {'$type': 'Effect', 'name': 'hurt', 'Tags': ['Damage'], 'Modifiers': [{'Attribute': 'Health', 'By': -10}]},
    {'$type': 'Effect', 'name': 'stun', 'Duration': 1, 'Tags': ['Control'], 'Grants': ['State.Stunned']}";

tickstone::asset_types! {
    /// A clip of the game's own.
    pub object Sparkle: Clip { strength: f32 = 1 }
}

/// `assets` is the inside of a list, with single quotes.
pub fn try_load(assets: &str) -> Result<Assets, String> {
    let mut types = AssetTypes::new();
    types.add::<Sparkle>().unwrap();
    let text = format!("[{assets},{COMMON}]").replace('\'', "\"");
    types.load_memory([("a.json", text)]).map_err(|problems| problems.to_string())
}

pub fn load(assets: &str) -> Assets {
    try_load(assets).unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn world_with(assets: &Assets) -> World {
    let mut options = WorldOptions::default();
    (options.threads, options.tick_rate) = (1, 10);
    let mut world = World::new(options).unwrap();
    world.set_assets(assets.clone()).unwrap();
    world
}

pub struct Duel {
    pub world: World,
    pub hero: Entity,
    pub ogre: Entity,
    events: Arc<Mutex<Vec<AbilityEvent>>>,
}

impl Duel {
    /// The hero has every ability. The ogre stands five units ahead.
    pub fn new(assets: &str) -> Self {
        let (assets, events) = (load(assets), Arc::new(Mutex::new(Vec::new())));
        let mut duel = Self { world: world_with(&assets), hero: Entity::NULL, ogre: Entity::NULL, events };
        (duel.hero, duel.ogre) = (duel.fighter(0.0, 0.0), duel.fighter(0.0, 5.0));
        for ability in assets.all::<Ability>() {
            duel.world.grant_ability(duel.hero, ability.id, 1.0).unwrap();
        }
        let events = duel.events.clone();
        duel.world.on_ability_event(move |_, event| {
            events.lock().unwrap().push(*event);
            Ok(())
        });
        duel
    }

    pub fn fighter(&mut self, x: f32, z: f32) -> Entity {
        let entity = self.world.spawn((Position { value: Vec3::new(x, 0.0, z) },)).unwrap();
        self.world.give_attributes(entity, self.id("fighter")).unwrap();
        entity
    }

    pub fn id(&self, name: &str) -> AssetId {
        id(&self.world, name)
    }

    /// Applies an effect to the ogre at once.
    pub fn apply_as(&mut self, effect: &str, how: Application) {
        self.world.apply_effect(self.ogre, self.id(effect), how).unwrap();
        self.world.resolve_abilities().unwrap();
    }

    pub fn apply(&mut self, effect: &str) {
        self.apply_as(effect, self.hero.into());
    }

    pub fn remove(&mut self, effect: &str, stacks: u32) {
        self.world.remove_effect(self.ogre, self.id(effect), stacks).unwrap();
        self.world.resolve_abilities().unwrap();
    }

    /// Has the hero use an ability on the ogre.
    pub fn cast(&mut self, ability: &str) -> Option<RefusalKind> {
        self.cast_as(ability, Cast::at(self.ogre))
    }

    pub fn cast_as(&mut self, ability: &str, cast: Cast) -> Option<RefusalKind> {
        self.world.activate(self.hero, self.id(ability), &cast).unwrap().map(|refusal| refusal.kind)
    }

    pub fn run(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.world.tick().unwrap());
    }

    pub fn of(&self, entity: Entity, attribute: &str) -> f32 {
        self.world.attribute(entity, attribute).unwrap().current
    }

    /// One of the ogre's attributes.
    pub fn its(&self, attribute: &str) -> f32 {
        self.of(self.ogre, attribute)
    }

    /// The stacks of each effect on the ogre.
    pub fn stacks(&self) -> Vec<u32> {
        self.world.effects_on(self.ogre).map(|status| status.stacks).collect()
    }

    pub fn told(&self, kind: Kind) -> Vec<AbilityEvent> {
        self.events.lock().unwrap().iter().copied().filter(|event| event.kind == kind).collect()
    }
}

pub fn id(world: &World, name: &str) -> AssetId {
    world.assets().find(name, None).unwrap().id()
}

/// A lasting effect with one modifier of `Power`.
pub fn buff(name: &str, modifier: &str) -> String {
    format!(
        "{{'$type': 'Effect', 'name': '{name}', 'Infinite': true, 'Modifiers': [{{'Attribute': 'Power', {modifier}}}]}}"
    )
}
