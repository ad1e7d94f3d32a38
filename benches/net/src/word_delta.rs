//! The simplest fast server: one word delta for each client, from the state that it last acknowledged.
//!
//! Its blocks hold only the quantised values, and are made in advance. It captures nothing, reads no acks, decides
//! no interest and builds no packets, so all that is timed is the encoding.

use std::time::Duration;

use game::{Link, Track};
use harness::time;
use tickstone::Result;
use tickstone::codec::{apply_delta, encode_delta, max_delta_size};

pub struct WordDelta {
    /// By tick.
    blocks: Vec<Vec<u32>>,
    /// Each client's lag, and the buffer for its delta.
    clients: Vec<(usize, Vec<u8>)>,
    tick: usize,
}

impl WordDelta {
    pub fn new(track: &Track, links: &[Link]) -> Self {
        let block = |frame: &Vec<game::Pose>| {
            frame.iter().flat_map(|pose| pose.quantised()).map(i32::cast_unsigned).collect()
        };
        let blocks: Vec<Vec<u32>> = track.frames.iter().map(block).collect();
        let clients = links.iter().map(|link| (link.lag, vec![0; max_delta_size(blocks[0].len())])).collect();
        Self { blocks, clients, tick: links.iter().map(|link| link.lag).max().unwrap_or(0) }
    }

    /// Encodes the next ticks, and checks that each client can decode the last.
    pub fn play(&mut self, ticks: usize) -> Result<Duration> {
        let taken = time(|| {
            for tick in self.tick..self.tick + ticks {
                for (lag, delta) in &mut self.clients {
                    encode_delta(&self.blocks[tick - *lag], &self.blocks[tick], delta).expect("it has room");
                }
            }
        });
        self.tick += ticks;
        for (lag, delta) in &self.clients {
            let mut words = self.blocks[self.tick - 1 - lag].clone();
            apply_delta(delta, &mut words)?;
            assert_eq!(words, self.blocks[self.tick - 1]);
        }
        Ok(taken)
    }
}
