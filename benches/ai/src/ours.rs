//! Brains in a world, whose whole tick is timed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use tickstone::ai::{AiCallKind, AiNode, AiStatus, BehaviourTree, Brain};
use tickstone::asset::AssetTypes;
use tickstone::ecs::{Entity, World, WorldOptions};

use crate::{AGENTS, BRANCHES, Crowd, LAST};

const FLAGS: [&str; BRANCHES] =
    ["flag0", "flag1", "flag2", "flag3", "flag4", "flag5", "flag6", "flag7", "flag8", "flag9"];

tickstone::asset_types! {
    pub object Act: AiNode { branch: u8 }
}

/// A world that has the tree, and no entities.
pub fn world() -> World {
    let each = |write: fn(&str, usize) -> String| {
        FLAGS.iter().zip(0..).map(|(flag, branch)| write(flag, branch)).collect::<Vec<_>>().join(",")
    };
    let keys = each(|flag, _| format!(r#""{flag}": "Bool""#));
    let branches = each(|flag, branch| {
        let action =
            format!(r#"{{"$type": "Sequence", "Children": [{{"$type": "Act", "Branch": {branch}}}]}}"#);
        format!(r#"{{"$type": "Condition", "If": "{flag}", "Aborts": "Both", "Child": {action}}}"#)
    });
    let root = format!(r#"{{"$type": "Selector", "Children": [{branches}]}}"#);
    let tree =
        format!(r#"{{"$type": "BehaviourTree", "name": "agent", "Keys": {{{keys}}}, "Root": {root}}}"#);
    let mut options = WorldOptions::default();
    options.threads = 1;
    let mut world = World::new(options).unwrap();
    world
        .set_assets(AssetTypes::new().add::<Act>().unwrap().load_memory([("agent.json", tree)]).unwrap())
        .unwrap();
    world
}

pub struct Brains {
    world: World,
    agents: Vec<Entity>,
    /// By the index of an entity.
    running: Arc<[AtomicU8]>,
}

impl Brains {
    pub fn spawn(mut world: World) -> Self {
        let running: Arc<[AtomicU8]> = (0..=AGENTS).map(|_| AtomicU8::new(u8::MAX)).collect();
        let notes = running.clone();
        world
            .on_ai_action(move |_, act: &Act, call| {
                notes[call.entity.index() as usize]
                    .store(if call.kind == AiCallKind::Start { act.branch } else { u8::MAX }, Relaxed);
                Ok(AiStatus::Waiting)
            })
            .unwrap();
        let brain = Brain::new(world.assets().named::<BehaviourTree>("agent").unwrap().id);
        let agents = (0..AGENTS).map(|_| world.spawn((brain,)).unwrap()).collect();
        let mut crowd = Self { world, agents, running };
        (0..AGENTS).for_each(|agent| crowd.set_flag(agent, LAST, true));
        crowd.tick();
        crowd
    }
}

impl Crowd for Brains {
    fn set_flag(&mut self, agent: usize, branch: usize, value: bool) {
        self.world.set_key(self.agents[agent], FLAGS[branch], value).unwrap();
    }

    fn tick(&mut self) {
        self.world.tick().unwrap();
    }

    fn running(&self, agent: usize) -> usize {
        self.running[self.agents[agent].index() as usize].load(Relaxed).into()
    }
}
