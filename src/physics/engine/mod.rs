//! What acts on the physics components.
//!
//! Two indexes follow the components, each through its own `watcher`:
//!
//! | Index | Holds | Exists |
//! |---|---|---|
//! | `scene` | Every collider at the pose that the components give now, for `queries` and each `character` | On any peer, from its first use |
//! | `simulation` | rapier's bodies, contacts and joints | On the authority, once there is a body or a character |
//!
//! So a query never waits for a step, a rollback needs nothing from this module, and a client never runs rapier.
//! After the systems of a tick, kinematic bodies move, then characters, then dynamic bodies.

mod character;
mod checks;
mod draw;
mod history;
mod level;
mod pieces;
mod placement;
mod pushes;
mod queries;
mod save;
mod scene;
mod shapes;
mod simulation;
#[cfg(feature = "inspect")]
mod sketch;
mod stored;
mod terrain;
mod watcher;

pub use self::pushes::{Push, PushKind};
pub use self::queries::{PhysicsFilter, PhysicsHit, RayCast, ShapeCast};
pub use self::simulation::{PhysicsEvent, PhysicsEventKind};
#[cfg(feature = "inspect")]
pub(crate) use self::sketch::{Sketch, StoredShapes};
pub use self::stored::{CompoundPart, HeightField};

use self::character::Characters;
use self::checks::Faults;
use self::history::History;
use self::pushes::PendingPush;
use self::scene::Scene;
use self::shapes::Shapes;
use self::simulation::Simulation;
use crate::Result;
use crate::ecs::module::{Hook, Module, Staged};
use crate::ecs::save::{Loader, Reader};

use crate::ecs::{ComponentId, Entity, Phase, Step, World};
use crate::error::error;

#[derive(Default)]
struct Physics {
    shapes: Shapes,
    faults: Faults,
    scene: Scene,
    simulation: Option<Box<Simulation>>,
    characters: Characters,
    history: History,
    pushes: Vec<PendingPush>,
    /// Those of the frame, after those of the last tick before it.
    events: Vec<PhysicsEvent>,
    first_of_frame: usize,
    first_of_tick: usize,
    /// Whether the frame has yet to reach `Update`.
    is_ticking: bool,
}

pub(crate) fn install(world: &mut World) {
    world.install(Physics::default());
}

fn entities_with(world: &World, component: ComponentId) -> impl Iterator<Item = Entity> + '_ {
    world.tables_with(component).flat_map(|table| world.tables[table].entities.iter().copied())
}

impl Physics {
    fn tick(&mut self, world: &mut World) -> Result<()> {
        self.first_of_tick = self.events.len();
        self.scene.take_events(world)?;
        let has = |world: &World, component| entities_with(world, component).next().is_some();
        let has_characters = has(world, ComponentId::CHARACTER_MOTOR);
        if world.role.focus.is_some() {
            self.stop_simulating(world);
        } else if self.simulation.is_none() {
            // Characters move without the solver, and need it only to enter triggers.
            if has_characters {
                self.scene.refresh(world, &self.shapes, &mut self.faults)?;
            }
            let is_needed =
                has(world, ComponentId::PHYSICS_BODY) || has_characters && self.scene.has_triggers();
            self.simulation = is_needed.then(Box::default);
        }
        if self.simulation.is_none() && !has_characters {
            self.pushes.clear();
            return Ok(());
        }
        let settings = self.faults.settings(world);
        if let Some(simulation) = &mut self.simulation {
            simulation.follow(world, &self.shapes, &mut self.faults, &settings)?;
        }
        self.characters.clear();
        if has_characters {
            self.scene.refresh(world, &self.shapes, &mut self.faults)?;
            self.characters.move_all(world, &mut self.scene, (&self.shapes, &mut self.faults), &settings)?;
        }
        if let Some(simulation) = &mut self.simulation {
            simulation.follow_characters(world, &self.characters);
            simulation.step(world, &self.pushes, &mut self.events);
        }
        self.pushes.clear();
        Ok(())
    }

    fn stop_simulating(&mut self, world: &mut World) {
        if let Some(mut simulation) = self.simulation.take() {
            simulation.watcher.stop(world);
        }
    }
}

impl Module for Physics {
    fn run(&mut self, world: &mut World, hook: Hook) -> Result<Option<Step>> {
        match hook {
            Hook::FrameStart => {
                self.events.drain(..std::mem::take(&mut self.first_of_tick));
                (self.first_of_frame, self.is_ticking) = (self.events.len(), true);
            }
            Hook::BeforePass(pass) => self.is_ticking = pass.phase == Phase::FixedUpdate,
            Hook::AfterSystems(pass) if pass.phase == Phase::FixedUpdate => self.tick(world)?,
            Hook::AfterPass(pass) if pass.phase == Phase::FixedUpdate => {
                self.history.record(world, &mut self.faults)
            }
            _ => {}
        }
        Ok(None)
    }

    fn section(&self) -> Option<&'static str> {
        Some("physics")
    }

    fn save(&self, _: &World, out: &mut Vec<u8>) {
        self.write_section(out);
    }

    fn load(&self, section: Option<Reader<'_>>, loader: &mut Loader<'_>) -> Result<Staged> {
        Ok(Box::new(self.read_section(section, loader)?))
    }

    fn restore(&mut self, world: &mut World, staged: Staged) {
        self.apply_section(world, *staged.downcast().expect("`load` made it"));
    }

    fn heap_bytes(&self) -> usize {
        self.shapes.heap_bytes() + self.scene.heap_bytes() + self.history.heap_bytes()
    }
}

impl World {
    fn with_physics<R>(&mut self, work: impl FnOnce(&mut Physics, &mut World) -> Result<R>) -> Result<R> {
        self.with_module(work)
            .unwrap_or_else(|| Err(error!(InvalidState, "physics is in the middle of a step")))
    }

    /// What began or ceased to touch: in `FixedUpdate` during the tick before, and elsewhere during the frame.
    ///
    /// So a system of either phase sees each event once. A client has none.
    pub fn physics_events(&self) -> &[PhysicsEvent] {
        self.module::<Physics>().map_or(&[], |physics| {
            &physics.events[if physics.is_ticking { physics.first_of_tick } else { physics.first_of_frame }..]
        })
    }
}
