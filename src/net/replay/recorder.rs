//! Writes a server's snapshots, RPCs and levels as they happen.

use std::io::Write;

use super::format::{self, kind};
use crate::Result;
use crate::error::error;
use crate::net::levels::Levels;
use crate::net::terms::{Terms, Welcome};
use crate::net::transport::wire::put_number;
use crate::snapshot::{Capture, Snapshot};

/// A seek decodes at most this many seconds.
const KEYFRAME_SECONDS: u64 = 5;
/// A crash loses at most a second, or this many bytes.
const BUFFERED_BYTES: usize = 256 << 10;

pub(in crate::net) struct Recorder {
    out: Box<dyn Write + Send>,
    tick_rate: u64,
    buffer: Vec<u8>,
    /// The records that follow the next frame.
    messages: Vec<u8>,
    /// The last snapshot, and room for the next.
    snapshots: [Snapshot; 2],
    delta: Vec<u8>,
    levels: Vec<u8>,
    next_keyframe: u64,
    next_flush: u64,
}

impl Recorder {
    pub fn new(
        out: Box<dyn Write + Send>,
        (game_version, tick_rate): (u64, u32),
        welcome: Welcome,
        terms: &Terms,
    ) -> Result<Self> {
        let (buffer, messages, snapshots, delta, levels) = Default::default();
        let mut recorder = Self {
            out,
            tick_rate: tick_rate.into(),
            buffer,
            messages,
            snapshots,
            delta,
            levels,
            next_keyframe: 0,
            next_flush: 0,
        };
        format::begin(&mut recorder.buffer, (game_version, tick_rate), welcome, terms);
        recorder.flush().map(|()| recorder)
    }

    pub fn message(&mut self, message: &[u8]) {
        format::record(&mut self.messages, kind::MESSAGE, |out| out.extend_from_slice(message));
    }

    pub fn frame(&mut self, capture: &Capture, tick: u64, levels: &Levels) -> Result<()> {
        let ([last, next], is_keyframe) = (&mut self.snapshots, tick >= self.next_keyframe);
        next.copy_blocks(capture, tick);
        self.delta.resize(next.max_delta_size(), 0);
        let size = next.write_delta(if is_keyframe { Snapshot::EMPTY } else { last }, &mut self.delta)?;
        self.snapshots.swap(0, 1);
        format::record(&mut self.buffer, if is_keyframe { kind::KEYFRAME } else { kind::FRAME }, |out| {
            put_number(out, tick);
            out.extend_from_slice(&self.delta[..size]);
        });
        let levels = levels.message();
        if is_keyframe || levels != self.levels {
            format::record(&mut self.buffer, kind::MESSAGE, |out| out.extend_from_slice(&levels));
            self.levels = levels;
        }
        self.buffer.append(&mut self.messages);
        if is_keyframe {
            self.next_keyframe = tick + KEYFRAME_SECONDS * self.tick_rate;
        }
        if tick >= self.next_flush || self.buffer.len() >= BUFFERED_BYTES {
            self.next_flush = tick + self.tick_rate;
            self.flush()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<()> {
        if self.next_keyframe != 0 {
            self.buffer.append(&mut self.messages);
        }
        format::record(&mut self.buffer, kind::END, |_| ());
        self.flush()
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.out.write_all(&self.buffer).and_then(|()| self.out.flush());
        self.buffer.clear();
        written.map_err(|cause| error!(Io, "cannot write the replay: {cause}"))
    }
}
