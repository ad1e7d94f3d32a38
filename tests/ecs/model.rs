//! Random operations in every storage, compared with a map of maps.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tickstone::bytemuck::cast;
use tickstone::ecs::{Commands, Entity, EventKind, Without, World};
use tickstone::schema::Component;

use crate::support::*;

const KINDS: usize = 5;
const SHIELD: usize = 2;

/// Calls a generic function with the component type that a number stands for.
macro_rules! with_kind {
    ($kind:expr, $function:ident($($argument:expr),*)) => {
        match $kind {
            0 => $function::<Health>($($argument),*),
            1 => $function::<Armour>($($argument),*),
            SHIELD => $function::<Shield>($($argument),*),
            3 => $function::<Poison>($($argument),*),
            _ => $function::<Team>($($argument),*),
        }
    };
}

#[derive(Debug, Clone, Copy)]
enum Change {
    Add(usize, i32),
    Set(usize, i32),
    Remove(usize),
    Enable(bool),
    Destroy,
}

#[derive(Debug, Clone)]
enum Operation {
    SpawnMany(usize, i32),
    Copy(usize),
    Direct(usize, Change),
    Recorded(Vec<(usize, Change)>),
    Trim,
}

/// For each kind of component: its value, and whether it is enabled.
type Row = [Option<(i32, bool)>; KINDS];

#[derive(Default)]
struct Model {
    alive: BTreeMap<u64, Row>,
    /// Every handle ever given out, so that operations name dead entities too.
    handles: Vec<Entity>,
}

impl Model {
    fn insert(&mut self, entity: Entity, row: Row) {
        assert!(!self.handles.contains(&entity), "{entity} was given out twice");
        self.handles.push(entity);
        self.alive.insert(entity.to_bits(), row);
    }

    fn pick(&self, choice: usize) -> Entity {
        self.handles.get(choice % self.handles.len().max(1)).copied().unwrap_or(Entity::NULL)
    }

    /// Returns whether the change is allowed.
    fn apply(&mut self, entity: Entity, change: Change) -> bool {
        let Some(row) = self.alive.get_mut(&entity.to_bits()) else { return false };
        match change {
            Change::Add(kind, value) => row[kind] = Some((value, true)),
            Change::Set(kind, value) => return row[kind].as_mut().map(|held| held.0 = value).is_some(),
            Change::Remove(kind) => row[kind] = None,
            Change::Enable(on) => return row[SHIELD].as_mut().map(|held| held.1 = on).is_some(),
            Change::Destroy => drop(self.alive.remove(&entity.to_bits())),
        }
        true
    }

    fn enabled(&self, kind: usize) -> impl Iterator<Item = (u64, i32)> + '_ {
        self.alive.iter().filter_map(move |(&bits, row)| Some((bits, enabled_value(row, kind)?)))
    }
}

fn enabled_value(row: &Row, kind: usize) -> Option<i32> {
    row[kind].filter(|held| held.1).map(|held| held.0)
}

fn kind_of(change: Change) -> usize {
    match change {
        Change::Add(kind, _) | Change::Set(kind, _) | Change::Remove(kind) => kind,
        Change::Enable(_) | Change::Destroy => SHIELD,
    }
}

fn apply<T: Component>(world: &mut World, entity: Entity, change: Change) -> bool {
    match change {
        Change::Add(_, value) => world.add::<T>(entity, cast(value)),
        Change::Set(_, value) => world.set::<T>(entity, cast(value)),
        Change::Remove(_) => world.remove::<T>(entity),
        Change::Enable(on) => world.set_enabled::<T>(entity, on),
        Change::Destroy => world.destroy(entity),
    }
    .is_ok()
}

fn record<T: Component>(commands: &mut Commands, entity: Entity, change: Change) {
    match change {
        Change::Add(_, value) => commands.add::<T>(entity, cast(value)),
        Change::Set(_, value) => commands.set::<T>(entity, cast(value)),
        Change::Remove(_) => commands.remove::<T>(entity),
        Change::Enable(on) => commands.set_enabled::<T>(entity, on),
        Change::Destroy => commands.destroy(entity),
    }
}

fn run(world: &mut World, model: &mut Model, operation: &Operation) {
    match *operation {
        Operation::SpawnMany(count, value) => {
            let row = [Some((value, true)), None, Some((-value, true)), Some((value + 1, true)), None];
            let (health, shield) = ([Health { value }], [Shield { value: -value }]);
            let columns = (&health[..], &shield[..], &[Poison { value: value + 1 }][..]);
            let insert = |spawned: &[Entity]| spawned.iter().for_each(|&entity| model.insert(entity, row));
            world.spawn_many(count, columns, insert).unwrap();
        }
        Operation::Copy(choice) => {
            let original = model.pick(choice);
            match model.alive.get(&original.to_bits()) {
                Some(&row) => model.insert(world.instantiate(original).unwrap(), row),
                None => assert!(world.instantiate(original).is_err()),
            }
        }
        Operation::Direct(choice, change) => {
            let entity = model.pick(choice);
            assert_eq!(
                with_kind!(kind_of(change), apply(world, entity, change)),
                model.apply(entity, change)
            );
        }
        Operation::Recorded(ref changes) => {
            let mut commands = Commands::new();
            for &(choice, change) in changes {
                let entity = model.pick(choice);
                with_kind!(kind_of(change), record(&mut commands, entity, change));
                model.apply(entity, change);
            }
            world.play(&mut commands).unwrap();
        }
        Operation::Trim => world.trim().unwrap(),
    }
}

fn compare_kind<T: Component>(world: &mut World, model: &Model, kind: usize) {
    for &entity in &model.handles {
        let held = model.alive.get(&entity.to_bits()).and_then(|row| row[kind]);
        assert_eq!(world.get::<T>(entity).ok().map(|&value| cast::<T, i32>(value)), held.map(|held| held.0));
        assert_eq!(world.has::<T>(entity), held.is_some_and(|held| held.1));
    }
    let mut found = Vec::new();
    world.each::<(Entity, &T)>(|(entity, &value)| found.push((entity.to_bits(), cast(value)))).unwrap();
    found.sort_unstable();
    assert_eq!(found, model.enabled(kind).collect::<Vec<_>>());

    let mut found = Vec::new();
    let mut query = world.query::<(Entity, Option<&Poison>, Option<&Shield>), Without<T>>();
    if let Ok(query) = &mut query {
        let visit = |(entity, poison, shield): (Entity, Option<&Poison>, Option<&Shield>)| {
            found.push((entity.to_bits(), poison.map(|it| it.value), shield.map(|it| it.value)));
        };
        query.each(world, visit).unwrap();
        found.sort_unstable();
        let lacking = model.alive.iter().filter(|(_, row)| enabled_value(row, kind).is_none());
        let expected = lacking.map(|(&bits, row)| (bits, enabled_value(row, 3), enabled_value(row, SHIELD)));
        assert_eq!(found, expected.collect::<Vec<_>>());
    } else {
        assert!(kind == SHIELD || kind == 3, "only a query that names a type twice may be refused");
    }
}

fn compare(world: &mut World, model: &Model) {
    assert_eq!(world.stats().entities as usize, model.alive.len());
    for kind in 0..KINDS {
        with_kind!(kind, compare_kind(world, model, kind));
    }
    let mut found = Vec::new();
    let mut mixed = world.query::<(Entity, &Health, &Shield, &Poison), Without<Armour>>().unwrap();
    mixed.spans(world, |(entities, ..)| found.extend(entities.iter().map(|it| it.to_bits()))).unwrap();
    found.sort_unstable();
    let wanted = |row: &Row| (0..4).all(|kind| enabled_value(row, kind).is_some() == (kind != 1));
    let expected: Vec<_> = model.alive.iter().filter(|(_, row)| wanted(row)).map(|(&bits, _)| bits).collect();
    assert_eq!(found, expected);
    assert_eq!(mixed.count(world).unwrap(), expected.len());
}

fn register<T: Component>(world: &mut World) -> tickstone::ecs::ComponentId {
    world.register::<T>().unwrap()
}

fn change() -> impl Strategy<Value = Change> {
    prop_oneof![
        5 => (0..KINDS, -3..4).prop_map(|(kind, value)| Change::Add(kind, value)),
        2 => (0..KINDS, -3..4).prop_map(|(kind, value)| Change::Set(kind, value)),
        3 => (0..KINDS).prop_map(Change::Remove),
        2 => any::<bool>().prop_map(Change::Enable),
        2 => Just(Change::Destroy),
    ]
}

fn operation() -> impl Strategy<Value = Operation> {
    let choice = || prop_oneof![0..6usize, 0..400usize];
    prop_oneof![
        1 => (prop_oneof![0..4usize, 60..70usize], -3..4).prop_map(|(count, it)| Operation::SpawnMany(count, it)),
        2 => choice().prop_map(Operation::Copy),
        10 => (choice(), change()).prop_map(|(choice, change)| Operation::Direct(choice, change)),
        4 => prop::collection::vec((choice(), change()), 0..60).prop_map(Operation::Recorded),
        1 => Just(Operation::Trim),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_operations_match_the_model(operations in prop::collection::vec(operation(), 1..80)) {
        let (mut world, mut model) = (new_world(), Model::default());
        for operation in &operations {
            run(&mut world, &mut model, operation);
            compare(&mut world, &model);
        }
    }

    #[test]
    fn events_alone_tell_who_has_a_component(operations in prop::collection::vec(operation(), 1..80), kind in 0..KINDS) {
        let (mut world, mut model) = (new_world(), Model::default());
        let component = with_kind!(kind, register(&mut world));
        let observer = world.observe(component).unwrap();
        let mut holders = BTreeMap::new();
        for operation in &operations {
            run(&mut world, &mut model, operation);
            for event in world.read_events(observer).unwrap().as_slice() {
                let bits = event.entity.to_bits();
                match event.kind {
                    EventKind::Added => assert_eq!(holders.insert(bits, true), None),
                    EventKind::Removed => assert!(holders.remove(&bits).is_some()),
                    EventKind::Enabled => assert_eq!(holders.insert(bits, true), Some(false)),
                    _ => assert_eq!(holders.insert(bits, false), Some(true)),
                }
            }
            let expected = model.alive.iter().filter_map(|(&bits, row)| Some((bits, row[kind]?.1)));
            assert_eq!(holders, expected.collect());
        }
    }
}
