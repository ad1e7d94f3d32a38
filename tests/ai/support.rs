//! What the scenarios share. Worlds run at 10 Hz, so a tick is 0.1 seconds.

use std::sync::{Arc, Mutex};

pub use serde_json::{Value, json};
pub use tickstone::ai::*;
pub use tickstone::asset::{AssetProblems, AssetTypes, Assets};
pub use tickstone::ecs::{Entity, Position, RandomStream, World, WorldOptions};
pub use tickstone::schema::Vec3;

tickstone::asset_types! {
    /// An action that logs its calls.
    pub object Act: AiNode { title: String, ending: Ending }

    pub enum Ending { Succeeds, Fails, Waits, RunsUntilEven }
}

tickstone::component! {
    pub struct Health { pub value: i32 }
    pub struct Intruder {}
}

pub fn act(title: &str, ending: &str) -> Value {
    json!({"$type": "Act", "Label": title, "Title": title, "Ending": ending})
}

pub fn waits(title: &str) -> Value {
    act(title, "Waits")
}

pub fn node(kind: &str, children: impl IntoIterator<Item = Value>) -> Value {
    json!({"$type": kind, "Children": children.into_iter().collect::<Vec<_>>()})
}

pub fn when(test: impl Into<Value>, aborts: &str, child: Value) -> Value {
    json!({"$type": "Condition", "If": test.into(), "Aborts": aborts, "Child": child})
}

pub fn wait(seconds: f64) -> Value {
    json!({"$type": "Wait", "Seconds": seconds})
}

pub fn idle() -> Value {
    json!({"$type": "Idle"})
}

/// The tree "main", with a key or two of each type.
pub fn tree(root: Value) -> Value {
    let keys = json!({"a": "Bool", "b": "Bool", "c": "Bool", "count": "Int", "x": "Float", "y": "Float",
                      "spot": "Vector", "target": "Entity"});
    json!({"$type": "BehaviourTree", "name": "main", "Keys": keys, "Root": root})
}

pub fn types() -> AssetTypes {
    let mut types = AssetTypes::new();
    types.add::<Act>().unwrap();
    types
}

pub fn load(file: &Value) -> Result<Assets, AssetProblems> {
    types().load_memory([("ai.json", format!("{file:#}"))])
}

pub fn brain(world: &World, name: &str) -> Brain {
    Brain::new(world.assets().named::<BehaviourTree>(name).unwrap().id)
}

pub fn place(x: f32, z: f32) -> Position {
    Position { value: Vec3::new(x, 0.0, z) }
}

pub fn status_of(ending: Ending, kind: AiCallKind, tick: u64) -> AiStatus {
    match ending {
        Ending::Fails => AiStatus::Failure,
        Ending::Waits => AiStatus::Waiting,
        Ending::RunsUntilEven if kind == AiCallKind::Start || tick % 2 == 1 => AiStatus::Running,
        _ => AiStatus::Success,
    }
}

/// A world with one entity that runs "main".
pub struct Scene {
    pub world: World,
    pub entity: Entity,
    pub calls: Arc<Mutex<Vec<(String, AiCall)>>>,
}

impl Scene {
    pub fn of(root: Value) -> Self {
        Self::new(load(&tree(root)).unwrap())
    }

    pub fn new(assets: Assets) -> Self {
        let mut options = WorldOptions::default();
        (options.tick_rate, options.threads) = (10, 1);
        let (mut world, calls) = (World::new(options).unwrap(), Arc::<Mutex<Vec<_>>>::default());
        world.set_assets(assets).unwrap();
        let log = calls.clone();
        let handler = move |world: &mut World, act: &Act, call: &AiCall| {
            log.lock().unwrap().push((format!("{:?} {}", call.kind, act.title), *call));
            Ok(status_of(act.ending, call.kind, world.time().tick))
        };
        world.on_ai_action(handler).unwrap();
        let entity = world.spawn((brain(&world, "main"), place(0.0, 0.0))).unwrap();
        Self { world, entity, calls }
    }

    pub fn set(&mut self, key: &str, value: impl Into<KeyValue>) -> &mut Self {
        self.world.set_key(self.entity, key, value).unwrap();
        self
    }

    pub fn key(&self, key: &str) -> KeyValue {
        self.world.key(self.entity, key).unwrap()
    }

    /// The calls of some ticks, as "Abort a, Start b".
    pub fn ticks(&mut self, count: u32) -> String {
        self.calls.lock().unwrap().clear();
        (0..count).for_each(|_| self.world.tick().unwrap());
        self.calls.lock().unwrap().iter().map(|it| &*it.0).collect::<Vec<_>>().join(", ")
    }

    pub fn tick(&mut self) -> String {
        self.ticks(1)
    }

    pub fn last_call(&self) -> AiCall {
        self.calls.lock().unwrap().last().unwrap().1
    }

    pub fn trace(&self, kind: AiTraceKind) -> Vec<String> {
        self.world.ai_trace(self.entity).unwrap().of(kind).map(|line| line.text.clone()).collect()
    }
}

#[track_caller]
pub fn refuses(file: Value, message: &str) {
    let problems = load(&file).unwrap_err().to_string();
    assert!(problems.contains(message), "{problems}");
}

/// Starts "succeeded" or "failed" when a node ends.
pub fn reporting(leaf: Value) -> Value {
    node("Selector", [node("Sequence", [leaf, waits("succeeded")]), waits("failed")])
}
