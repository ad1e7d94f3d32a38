//! Where requests wait for the game's thread. That thread never waits here for longer than a push takes.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::request::{Reply, Request};
use crate::Result;
use crate::error::error;

/// How long a request waits for a frame to end.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Letter {
    number: u64,
    pub request: Request,
    sender: SyncSender<Result<Reply>>,
}

impl Letter {
    pub fn answer(self, reply: Result<Reply>) {
        // The channel has room for it, and a page that has gone needs none.
        _ = self.sender.try_send(reply);
    }
}

#[derive(Default)]
struct State {
    letters: VecDeque<Letter>,
    posted: u64,
    last_heard: Option<Instant>,
    is_closed: bool,
}

pub(super) struct Mailbox {
    /// All that a frame reads while no page is open.
    is_watched: AtomicBool,
    idle_timeout: Duration,
    state: Mutex<State>,
    closing: Condvar,
}

impl Mailbox {
    pub fn new(idle_timeout: Duration) -> Self {
        Self { is_watched: false.into(), idle_timeout, state: Mutex::default(), closing: Condvar::new() }
    }

    /// Notes that a page is open.
    pub fn hear(&self) {
        let mut state = self.state.lock();
        state.last_heard = Some(Instant::now());
        self.is_watched.store(true, Ordering::Relaxed);
    }

    /// Whether a page has been heard within the time-out, or waits for an answer.
    pub fn is_watched(&self) -> bool {
        if !self.is_watched.load(Ordering::Relaxed) {
            return false;
        }
        let state = self.state.lock();
        let is_recent = state.last_heard.is_some_and(|heard| heard.elapsed() < self.idle_timeout);
        let is_watched = is_recent || !state.letters.is_empty();
        self.is_watched.store(is_watched, Ordering::Relaxed);
        is_watched
    }

    /// Waits for a part of the time-out. A hidden page, whose timers are throttled, stays heard by asking again.
    pub fn linger(&self) {
        let time = (self.idle_timeout / 4).min(Duration::from_secs(1));
        self.closing.wait_while_for(&mut self.state.lock(), |state| !state.is_closed, time);
    }

    /// Waits for the game's answer. A request that times out is withdrawn, and so is never carried out.
    pub fn ask(&self, request: Request) -> Result<Reply> {
        let stopped = || error!(Busy, "the inspector has stopped");
        let (sender, receiver) = mpsc::sync_channel(1);
        let mut state = self.state.lock();
        if state.is_closed {
            return Err(stopped());
        }
        state.posted += 1;
        let number = state.posted;
        state.letters.push_back(Letter { number, request, sender });
        self.is_watched.store(true, Ordering::Relaxed);
        drop(state);
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Disconnected) => return Err(stopped()),
                Err(RecvTimeoutError::Timeout) => {
                    let letters = &mut self.state.lock().letters;
                    if let Some(place) = letters.iter().position(|letter| letter.number == number) {
                        letters.remove(place);
                        return Err(error!(Busy, "the game has not finished a frame for {PATIENCE:?}"));
                    }
                }
            }
        }
    }

    pub fn take(&self) -> Option<Letter> {
        self.state.lock().letters.pop_front()
    }

    /// Sends away all who wait.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        state.letters.clear();
        self.closing.notify_all();
    }
}
