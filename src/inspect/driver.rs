//! The inspector's part in a frame: pausing it at its start, and recording and answering at its end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::guard::Guard;
use super::history::{History, Recorder};
use super::http::HttpServer;
use super::mailbox::Mailbox;
use super::request::{Call, Reply, Request, contained, ready};
use super::routes::Shared;
use super::stats::{self, Timing};
use super::subject::Context;
use super::{InspectorOptions, InspectorStatus, Subject, edit, scene};
use crate::Result;
use crate::ecs::module::{Hook, Module};
use crate::ecs::{Phase, Step, World};
use crate::error::{ensure, error};
use crate::net::NetRole;

/// The version of the JSON interface.
const VERSION: u32 = 1;
/// A frame starts no further answer once it has spent this long on them, or a tenth of its own length if that is more.
const ANSWERING_TIME: Duration = Duration::from_millis(2);
const MAX_STEP: u32 = 1000;

/// What exists only while a page is open.
#[derive(Default)]
struct Watch {
    is_paused: bool,
    /// The ticks that the next frame runs in spite of the pause.
    steps: u32,
    /// Whether the history stays as it is, while somebody looks at it.
    is_held: bool,
    /// The speed that a replay had before its pause.
    speed: Option<f32>,
    timing: Timing,
    recorder: Recorder,
}

pub(super) struct Driver {
    options: InspectorOptions,
    url: String,
    shared: Arc<Shared>,
    watch: Option<Box<Watch>>,
    _server: HttpServer,
}

impl Driver {
    pub fn start(options: InspectorOptions) -> Result<Self> {
        let shared = Arc::new(Shared {
            guard: Guard::new(),
            mailbox: Mailbox::new(options.idle_timeout),
            history: History::new(options.history, options.history_bytes),
        });
        let routes = shared.clone();
        let server = HttpServer::start(options.port, Arc::new(move |request| routes.respond(request)))?;
        let url = format!("http://{}/{}/", server.address(), shared.guard.token());
        Ok(Self { options, url, shared, watch: None, _server: server })
    }

    pub fn status(&self) -> InspectorStatus<'_> {
        let is_paused = self.watch.as_ref().is_some_and(|watch| watch.is_paused);
        InspectorStatus { url: &self.url, is_watched: self.watch.is_some(), is_paused }
    }

    /// Notices a page come or go, records the tick, and answers for about `time`.
    pub fn serve(&mut self, world: &mut World, time: Duration) {
        let Self { options, shared, watch, .. } = self;
        if !shared.mailbox.is_watched() {
            if watch.take().is_some() {
                world.frame.profile = None;
                shared.history.clear();
            }
            return;
        }
        let watch = watch.get_or_insert_default();
        world.frame.profile.get_or_insert_default();
        watch.timing.finish_frame(world, watch.is_paused);
        if !watch.is_held && world.net_role() != NetRole::Replay {
            watch.recorder.follow(world, &shared.history, watch.is_paused);
        }
        let (start, mut answered) = (Instant::now(), Vec::new());
        while let Some(letter) = shared.mailbox.take() {
            answered.push((
                contained(|| watch.answer(world, (options, &shared.history), &letter.request)),
                letter,
            ));
            if start.elapsed() >= time {
                break;
            }
        }
        // Only now, so that no client can ask again and keep the game here, and no thread wakes to compete with it.
        answered.into_iter().for_each(|(reply, letter)| letter.answer(reply));
    }
}

impl Drop for Driver {
    /// The server is dropped next, and waits for its threads.
    fn drop(&mut self) {
        self.shared.mailbox.close();
    }
}

impl Module for Driver {
    fn run(&mut self, world: &mut World, hook: Hook) -> Result<Option<Step>> {
        match (hook, &mut self.watch) {
            (Hook::FrameStart, Some(watch)) if watch.is_paused => {
                watch.is_paused = !matches!(world.net_role(), NetRole::Client | NetRole::Replay);
                if watch.is_paused {
                    world.frame.exact_ticks = Some(std::mem::take(&mut watch.steps));
                }
            }
            (Hook::BeforePass(pass), Some(watch)) if pass.phase == Phase::FixedUpdate => {
                watch.timing.ticks += u64::from(!world.time.is_rerun());
            }
            (Hook::FrameEnd, _) => {
                let tenth = Duration::from_secs_f64(world.frame.elapsed.min(1.0) / 10.0);
                self.serve(world, tenth.max(ANSWERING_TIME));
            }
            _ => {}
        }
        Ok(None)
    }
}

impl Watch {
    fn answer(
        &mut self,
        world: &mut World,
        (options, history): (&InspectorOptions, &History),
        request: &Request,
    ) -> Result<Reply> {
        Ok(ready(match request.call {
            Call::Status => self.describe(world, options, history),
            Call::Stats => stats::describe(world, &self.timing),
            Call::Components => stats::components(world),
            Call::Control => {
                self.control(world, request)?;
                self.describe(world, options, history)
            }
            Call::Edit => {
                ensure!(
                    options.allow_editing,
                    InvalidState,
                    "editing is off; allow it in the options that start the inspector"
                );
                ensure!(world.net_role() != NetRole::Replay, InvalidState, "a replay cannot be edited");
                edit::apply(world, request)?;
                self.recorder.repeat();
                json!({})
            }
            _ => return Subject { context: &Context::of(world), world, past: None }.answer(request),
        }))
    }

    fn describe(&self, world: &World, options: &InspectorOptions, history: &History) -> Value {
        let replay = world.replay_info().map(|info| {
            let speed = world.replay_speed().filter(|&speed| speed > 0.0).or(self.speed).unwrap_or(1.0);
            json!({
                "first": info.first_tick,
                "last": info.last_tick,
                "interval": info.send_interval,
                "speed": speed,
            })
        });
        json!({
            "version": VERSION,
            "title": options.title,
            "role": match world.net_role() {
                NetRole::None => "local",
                NetRole::Server => "server",
                NetRole::Host => "host",
                NetRole::Client => "client",
                NetRole::Replay => "replay",
            },
            "tick": world.time.tick,
            "tick_rate": world.options.tick_rate,
            "entities": world.slots.alive(),
            "editable": options.allow_editing && replay.is_none(),
            "paused": self.is_paused || world.replay_speed() == Some(0.0),
            "held": self.is_held,
            "history": history.span().map(|(first, last)| json!({ "first": first, "last": last })),
            "replay": replay,
            "layers": scene::LAYERS,
        })
    }

    /// Changes nothing unless the whole request is valid.
    fn control(&mut self, world: &mut World, request: &Request) -> Result<()> {
        const KNOWN: [&str; 5] = ["paused", "step", "held", "seek", "speed"];
        if let Some(name) = request.arguments.keys().find(|name| !KNOWN.contains(&name.as_str())) {
            return Err(error!(
                InvalidArgument,
                "there is no control '{name}'; they are {}",
                KNOWN.join(", ")
            ));
        }
        let (step, held) = (request.number::<u32>("step")?.unwrap_or(0), request.flag("held")?);
        let (seek, speed) = (request.number::<u64>("seek")?, request.optional::<f32>("speed", "a number")?);
        let paused = if step > 0 { Some(true) } else { request.flag("paused")? };
        ensure!(step <= MAX_STEP, InvalidArgument, "'step' is {step}, but must be at most {MAX_STEP}");

        if let Some((present, info)) = world.replay_speed().zip(world.replay_info()) {
            let stride = u64::from(step) * u64::from(info.send_interval);
            let speed = speed.or((present > 0.0).then_some(present)).or(self.speed).unwrap_or(1.0);
            ensure!(speed > 0.0, InvalidArgument, "'speed' is {speed}, but must be above zero");
            world.set_replay_speed(speed)?;
            self.speed = Some(speed);
            if paused.unwrap_or(present == 0.0) {
                world.set_replay_speed(0.0)?;
            }
            let target = seek.or((step > 0).then_some(world.time.tick + stride));
            return target.map_or(Ok(()), |tick| world.seek_replay(tick));
        }
        ensure!(seek.is_none() && speed.is_none(), InvalidState, "only a replay has 'seek' and 'speed'");
        ensure!(
            paused != Some(true) || world.net_role() != NetRole::Client,
            InvalidState,
            "a client follows its server's clock; pause the server, or hold the history"
        );
        (self.is_paused, self.is_held) = (paused.unwrap_or(self.is_paused), held.unwrap_or(self.is_held));
        self.steps = if self.is_paused { (self.steps + step).min(MAX_STEP) } else { 0 };
        Ok(())
    }
}
