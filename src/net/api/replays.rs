//! Recording and playing replays.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use crate::Result;
use crate::ecs::{World, WorldOptions};
use crate::error::{ensure, error};
use crate::net::ReplayInfo;
use crate::net::client::{Client, Source};
use crate::net::replay::{Player, Recorder, stand_in};
use crate::net::session::Side;

impl World {
    /// Records every snapshot of a server from the next one on, with its levels and its RPCs for everyone.
    ///
    /// A replay holds what is hidden from clients too, and owner-only fields.
    pub fn start_recording(&mut self, out: impl Write + Send + 'static) -> Result<()> {
        self.record_into(|| Ok(Box::new(out)))
    }

    /// Like [`World::start_recording`], into a new file. One that exists is left alone, with an error.
    pub fn start_recording_file(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.record_into(|| {
            Ok(Box::new(
                File::create_new(path)
                    .map_err(|cause| error!(Io, "cannot create {}: {cause}", path.display()))?,
            ))
        })
    }

    fn record_into(&mut self, open: impl FnOnce() -> Result<Box<dyn Write + Send>>) -> Result<()> {
        self.with_server("record", |server, common, world| {
            ensure!(
                server.hub.recorder.is_none(),
                InvalidState,
                "the server is recording already; stop that first"
            );
            let versions = (server.options.connections.game_version, world.options.tick_rate);
            server.hub.recorder = Some(Recorder::new(open()?, versions, server.welcome, &common.terms)?);
            Ok(())
        })
    }

    /// Finishes the recording, if there is one. Stopping the server does so too.
    pub fn stop_recording(&mut self) -> Result<()> {
        self.with_server("stop recording", |server, _, _| {
            server.hub.recorder.take().map_or(Ok(()), Recorder::finish)
        })
    }

    /// Makes the world a client that plays a replay, from its start. It needs the server's replicators, RPCs,
    /// inputs and tick rate.
    pub fn start_replay(&mut self, file: Vec<u8>) -> Result<()> {
        self.play_replay(Player::new(file)?)
    }

    /// A new world that plays any replay, for a tool that does not have the game's types.
    ///
    /// It has a component for each one that was replicated, with the same name and the fields that were sent. It gets no RPCs.
    pub fn from_replay(file: Vec<u8>) -> Result<Self> {
        let mut player = Player::new(file)?;
        player.is_stand_in = true;
        let mut world =
            Self::new(WorldOptions { tick_rate: player.info().tick_rate, ..WorldOptions::default() })?;
        stand_in::register(&mut world, player.terms()).map_err(|cause| cause.within("the replay's types"))?;
        world.play_replay(player).map(|()| world)
    }

    fn play_replay(&mut self, player: Player) -> Result<()> {
        let prepared = self.prepare("start a replay")?;
        player.check(&prepared.1)?;
        let source = Source::Replay(Box::new(player));
        let common = self.common(prepared, 0);
        let client = Client::new(self, &common, source, Duration::ZERO)?;
        self.begin_session(common, Side::Client(Box::new(client)));
        Ok(())
    }

    /// What the replay that is playing holds. The world's tick says how far it has come.
    pub fn replay_info(&self) -> Option<&ReplayInfo> {
        let Source::Replay(player) = &self.client()?.source else { return None };
        Some(player.info())
    }

    /// How fast the replay plays, if one does.
    pub fn replay_speed(&self) -> Option<f32> {
        let Source::Replay(player) = &self.client()?.source else { return None };
        Some(player.speed)
    }

    /// Has the next frame jump to a tick, or to the nearest one in the replay. The RPCs on the way are skipped.
    pub fn seek_replay(&mut self, tick: u64) -> Result<()> {
        self.with_player("seek", |player| {
            player.seek(tick);
            Ok(())
        })
    }

    /// Sets how fast the replay plays, up to 1,000. One is real time, and zero pauses it.
    pub fn set_replay_speed(&mut self, speed: f32) -> Result<()> {
        self.with_player("set a replay's speed", |player| player.set_speed(speed))
    }

    fn with_player(&mut self, action: &str, work: impl FnOnce(&mut Player) -> Result<()>) -> Result<()> {
        if let Some(Side::Client(client)) = self.network().session.as_mut().map(|session| &mut session.side)
            && let Source::Replay(player) = &mut client.source
        {
            return work(player);
        }
        Err(error!(InvalidState, "cannot {action}: no replay is playing"))
    }
}
