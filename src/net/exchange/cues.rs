//! Makes each cue play once on a client, which may raise it many times and is also sent the server's.
//!
//! The server's cues are reliable. So once a later tick is confirmed and all before it has arrived, a cue that the
//! server has not sent was mispredicted.

use super::message::Envelope;
use crate::ecs::Entity;
use crate::net::transport::Fence;

/// Two cues of one type and entity count as the same if they are at most this many ticks apart.
pub(super) const TOLERANCE: u64 = 3;

#[derive(Debug)]
pub(super) struct Cue {
    /// Its entity is a local one.
    pub envelope: Envelope,
    pub bytes: Vec<u8>,
    /// The ticks as they were last run raised it.
    is_raised: bool,
    is_confirmed: bool,
    /// Once its tick is confirmed: what must arrive before the server's silence means anything.
    pub verdict_after: Option<Fence>,
}

#[derive(Debug, Default)]
pub(super) struct Cues {
    played: Vec<Cue>,
    spare: Vec<Vec<u8>>,
}

impl Cues {
    fn closest(&mut self, envelope: Envelope, is_free: impl Fn(&Cue) -> bool) -> Option<&mut Cue> {
        let distance = |cue: &Cue| cue.envelope.tick.abs_diff(envelope.tick);
        let is_like = |cue: &Cue| (cue.envelope.rpc, cue.envelope.entity) == (envelope.rpc, envelope.entity);
        self.played
            .iter_mut()
            .filter(|cue| is_like(cue) && is_free(cue) && distance(cue) <= TOLERANCE)
            .min_by_key(|cue| distance(cue))
    }

    fn push(&mut self, envelope: Envelope, value: &[u8], is_raised: bool) {
        // A server could otherwise fill the list with cues of ticks that never come.
        const MOST: usize = 4096;
        if self.played.len() == MOST {
            return;
        }
        let mut bytes = self.spare.pop().unwrap_or_default();
        value.clone_into(&mut bytes);
        self.played.push(Cue { envelope, bytes, is_raised, is_confirmed: !is_raised, verdict_after: None });
    }

    /// A predicted system has raised a cue. Returns whether to play it.
    pub fn raise(&mut self, envelope: Envelope, value: &[u8]) -> bool {
        let known = self.closest(envelope, |cue| !cue.is_raised).map(|cue| cue.is_raised = true);
        known.is_none().then(|| self.push(envelope, value, true)).is_some()
    }

    /// The server's cue has arrived. Returns whether to play it.
    pub fn confirm(&mut self, envelope: Envelope, entity: Entity) -> bool {
        let envelope = Envelope { entity: entity.to_bits(), ..envelope };
        let known = self.closest(envelope, |cue| !cue.is_confirmed).map(|cue| cue.is_confirmed = true);
        known.is_none().then(|| self.push(envelope, &[], false)).is_some()
    }

    /// The ticks after `tick` are about to run again.
    pub fn rewind(&mut self, tick: u64) {
        self.played.iter_mut().filter(|cue| cue.envelope.tick > tick).for_each(|cue| cue.is_raised = false);
    }

    /// Forgets the cues that nothing can match now that `tick` is confirmed. `judge` is shown those of them that
    /// the server has not sent, and returns whether it has cancelled one.
    pub fn settle(&mut self, tick: u64, mut judge: impl FnMut(&mut Cue) -> bool) {
        let is_over = |cue: &mut Cue| {
            cue.envelope.tick.saturating_add(TOLERANCE) <= tick && (cue.is_confirmed || judge(cue))
        };
        self.spare.extend(self.played.extract_if(.., is_over).map(|cue| cue.bytes));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cues_of_ticks_that_never_come_play_and_do_not_pile_up() {
        let mut cues = Cues::default();
        let far = |index: u64| Envelope { rpc: 0, entity: 0, peer: 0, tick: (1 << 40) + index };
        assert!((0..5000).all(|index| cues.confirm(far(index), Entity::NULL)));
        assert_eq!(cues.played.len(), 4096);
    }
}
