//! Random numbers that need no state: a stream is a function of the seed, the tick, a key and a channel.
//!
//! The algorithm is part of the ABI, so that hosts can compute it without a call. It is SplitMix64, started at
//! `mix(mix(seed + tick * GAMMA) + key * GAMMA) + channel * CHANNEL_STEP`.

use super::{ComponentId, Entity, World};

const GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;
const CHANNEL_STEP: u64 = 0xD1B5_4A32_D192_ED03;

/// SplitMix64's finaliser: every bit of the input affects every bit of the output.
#[inline]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// A repeatable sequence of random numbers. It is not for secrets.
#[derive(Debug, Clone)]
pub struct RandomStream {
    pub(crate) state: u64,
}

impl RandomStream {
    /// The stream for these four numbers. Systems that must not draw the same numbers use different channels.
    #[inline]
    pub fn new(seed: u64, tick: u64, key: u64, channel: u32) -> Self {
        let of_tick = mix(seed.wrapping_add(tick.wrapping_mul(GAMMA)));
        let of_key = mix(of_tick.wrapping_add(key.wrapping_mul(GAMMA)));
        Self { state: of_key.wrapping_add(u64::from(channel).wrapping_mul(CHANNEL_STEP)) }
    }

    /// The next 64 bits.
    #[inline]
    pub fn next_u64(&mut self) -> u64 {
        self.state = self.state.wrapping_add(GAMMA);
        mix(self.state)
    }

    /// A float from 0 up to but not including 1, from the top 24 bits of the next number.
    #[inline]
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }

    /// An integer below `bound`, from the top 32 bits of the next number; zero if `bound` is.
    #[inline]
    pub fn next_below(&mut self, bound: u32) -> u32 {
        (((self.next_u64() >> 32) * u64::from(bound)) >> 32) as u32
    }
}

impl World {
    /// An entity's stream for this tick, keyed by its [`RandomKey`](super::RandomKey) or else by its id.
    #[inline]
    pub fn random(&self, entity: Entity, channel: u32) -> RandomStream {
        let key = self.read(entity, ComponentId::RANDOM_KEY).unwrap_or(entity.to_bits());
        RandomStream::new(self.seed, self.time.tick, key, channel)
    }
}
