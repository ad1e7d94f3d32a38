//! Plays each cue once, however often rollbacks raise it.
//!
//! A caster's last cues are part of its replicated state. Before `Update` they are compared with those that this peer
//! has played.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::components::{AbilityState, RaisedCue, part};
use super::events::{AbilityEvent, AbilityEventKind as Kind};
use super::{Combat, ticks_in};
use crate::ecs::{ComponentId, Entity, World, each_written};
use crate::schema::AssetId;

/// A correction that moves a cue by no more ticks than this leaves it the same cue.
const TOLERANCE: u32 = 3;
/// An entity that has just come into view does not play cues that are older.
const FRESH_SECONDS: f32 = 1.0;

#[derive(Default)]
pub(super) struct Cues {
    /// Each entity's cues as of the last look.
    known: FxHashMap<Entity, SmallVec<[RaisedCue; 8]>>,
    /// The world's version then.
    seen: u64,
    /// The low half of the tick of a restore, until the next look. Cues up to it have been played.
    restored_at: Option<u32>,
}

/// How many ticks `later` is after `earlier`.
fn gap(later: u32, earlier: u32) -> i64 {
    (later.wrapping_sub(earlier) as i32).into()
}

impl Cues {
    pub(super) fn forget(&mut self, world: &World) {
        *self = Self { restored_at: Some(world.time.tick as u32), ..Self::default() };
    }
}

impl Combat<'_> {
    pub(super) fn find_new_cues(&mut self) {
        let (cues, queue) = (&mut self.state.cues, &mut self.state.queue);
        if queue.heard & Kind::CUE.bit() == 0 {
            return;
        }
        let (since, restored_at) =
            (std::mem::replace(&mut cues.seen, self.world.advance_version()), cues.restored_at.take());
        let world = &*self.world;
        let (now, fresh) = (world.time.tick as u32, ticks_in(world, FRESH_SECONDS) as i64);
        if cues.known.len() == cues.known.capacity() {
            cues.known.retain(|&entity, _| world.is_alive(entity));
        }
        let look = |entity: Entity, _| {
            let Some(AbilityState { cues: raised, .. }) = part(world, entity) else { return };
            if cues.known.get(&entity).map_or(&[][..], |known| known) == &raised[..] {
                return;
            }
            let known = cues.known.insert(entity, raised.iter().copied().collect());
            let (is_stranger, mut unmatched) =
                (known.is_none() && world.role.focus.is_some(), known.unwrap_or_default());
            let mut tell = |kind, cue: &RaisedCue| {
                queue.cues.push_back(AbilityEvent {
                    name: cue.name,
                    ..AbilityEvent::new(kind, entity, Entity::NULL, AssetId(0))
                })
            };
            let is_new = |cue: &&RaisedCue| {
                unmatched
                    .iter()
                    .position(|known| known == *cue)
                    .map(|index| unmatched.remove(index))
                    .is_none()
            };
            let changed: SmallVec<[_; 8]> = raised.iter().filter(is_new).collect();
            // Those that the list has dropped to make room were not mispredicted.
            unmatched.retain(|known| !raised.is_full() || gap(known.tick, raised[0].tick) > 0);
            for cue in changed {
                match unmatched.iter().position(|known| {
                    known.name == cue.name && gap(known.tick, cue.tick).abs() <= TOLERANCE.into()
                }) {
                    Some(index) => _ = unmatched.remove(index),
                    None if (!is_stranger || gap(now, cue.tick) <= fresh)
                        && restored_at.is_none_or(|tick| gap(cue.tick, tick) > 0) =>
                    {
                        tell(Kind::CUE, cue)
                    }
                    None => {}
                }
            }
            unmatched.iter().for_each(|cue| tell(Kind::CUE_CANCELLED, cue));
        };
        each_written(world, ComponentId::ABILITY_STATE, &[ComponentId::ABILITY_STATE], since, look);
    }
}
