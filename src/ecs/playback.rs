//! Playing commands on a world.

use std::ops::Range;

use super::commands::{Command, Op};
use super::storage::Slot;
use super::structure::Value;
use super::{Commands, ComponentId, Entity, World};
use crate::error::{ensure, error};
use crate::schema::bytes_at;
use crate::{Error, Result};

/// How many consecutive adds to one entity share a move between tables.
const MAX_MERGED_ADDS: usize = 16;

/// Carries out [`Op::Send`].
pub(crate) type Sender = fn(&mut World, Entity, ComponentId, &[u8]) -> Result<()>;

#[derive(Default)]
pub(crate) struct Playback {
    /// Set when the first RPC or cue is registered.
    pub(crate) sender: Option<Sender>,
    /// What waits for the open queries to end.
    deferred: Vec<u8>,
    /// The most that waited since the last trim.
    peak: usize,
    /// The entity of each placeholder of the stream being played; null if its spawn failed.
    spawned: Vec<Entity>,
    /// The placeholder of the first of those, from 0.
    first_placeholder: usize,
    scratch: Vec<u8>,
    pub(super) dropped: u64,
    last_failure: Option<Error>,
    /// The dropped commands whose entity was alive.
    failures: u64,
}

impl Playback {
    #[inline]
    pub(super) fn defer(&mut self, op: Op, entity: Entity, component: ComponentId, payload: &[u8]) {
        Command { op, entity, component, payload }.write(&mut self.deferred);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.deferred.capacity() + self.scratch.capacity() + self.spawned.capacity() * size_of::<Entity>()
    }

    pub(super) fn trim(&mut self, now: bool) {
        let peak = std::mem::take(&mut self.peak);
        let needed = if now { 0 } else { peak * 2 };
        self.deferred.shrink_to(needed);
        self.scratch.shrink_to(needed);
        self.spawned.clear();
        self.spawned.shrink_to(needed / size_of::<Entity>());
    }

    #[inline]
    fn resolve(&self, entity: Entity) -> Entity {
        let spawned = |index: usize| self.spawned.get(index.wrapping_sub(self.first_placeholder));
        entity.placeholder().map_or(entity, |index| spawned(index).copied().unwrap_or_default())
    }
}

impl World {
    /// Plays and clears `commands`, and returns the entities that it spawned, in order.
    ///
    /// A command whose entity is gone, or that cannot be carried out, is dropped and counted in
    /// [`WorldStats::dropped_commands`](super::WorldStats). A buffer with a malformed command is refused whole.
    /// While a query is open the commands wait for it to end, and no entities are returned.
    pub fn play(&mut self, commands: &mut Commands) -> Result<&[Entity]> {
        commands.resolve_types(self)?;
        self.play_stream(&commands.stream)?;
        commands.clear();
        Ok(&self.playback.spawned)
    }

    /// Why the last command was dropped that named a living entity.
    pub fn last_command_failure(&self) -> Option<&Error> {
        self.playback.last_failure.as_ref()
    }

    pub(crate) fn play_stream(&mut self, stream: &[u8]) -> Result<&[Entity]> {
        self.check_stream(stream)?;
        self.playback.spawned.clear();
        if self.is_deferring() {
            self.playback.defer(Op::Restart, Entity::NULL, ComponentId(0), &[]);
            self.playback.deferred.extend_from_slice(stream);
        } else {
            self.run_stream(stream);
        }
        Ok(&self.playback.spawned)
    }

    pub(super) fn play_deferred(&mut self) {
        if !self.playback.deferred.is_empty() {
            let mut stream = std::mem::take(&mut self.playback.deferred);
            self.run_stream(&stream);
            stream.clear();
            self.playback.deferred = stream;
        }
    }

    fn check_stream(&self, mut stream: &[u8]) -> Result<()> {
        let (mut number, mut spawns) = (0, 0..0);
        while !stream.is_empty() {
            number += 1;
            Command::read(&mut stream)
                .and_then(|command| self.check_command(command, &mut spawns))
                .map_err(|error| error.within(format_args!("command {number}")))?;
        }
        Ok(())
    }

    #[inline]
    fn check_command(
        &self,
        Command { op, entity, component, payload }: Command<'_>,
        spawns: &mut Range<usize>,
    ) -> Result<()> {
        ensure!(
            op.spawns() || entity.placeholder().is_none_or(|index| spawns.contains(&index)),
            InvalidArgument,
            "{entity} was not spawned earlier in this buffer; a placeholder is good only in its own buffer, until \
             that is played or cleared"
        );
        match op {
            Op::Spawn | Op::Instantiate => {
                let size = if op == Op::Spawn { 0 } else { size_of::<Entity>() };
                if let (0, Some(first)) = (spawns.end, entity.placeholder()) {
                    *spawns = first..first;
                }
                ensure!(
                    entity.is_null() || entity.placeholder() == Some(spawns.end),
                    InvalidArgument,
                    "the entity of a spawn must be zero or the next placeholder"
                );
                ensure!(spawns.end < u32::MAX as usize, LimitReached, "the placeholders have run out");
                ensure!(payload.len() == size, InvalidArgument, "its payload must have {size} bytes");
                spawns.end += 1;
            }
            Op::Restart => *spawns = 0..0,
            Op::Destroy => {}
            Op::Add | Op::Set | Op::Send => self.stores.get(component)?.check_value(payload.len())?,
            Op::Remove => drop(self.stores.get(component)?),
            Op::Enable | Op::Disable => self.stores.get(component)?.check_enableable()?,
            Op::Append => self.stores.get(component)?.check_appendable(payload.len())?,
        }
        Ok(())
    }

    /// Plays a checked stream while no query is open.
    fn run_stream(&mut self, mut stream: &[u8]) {
        self.playback.peak = self.playback.peak.max(stream.len());
        while !stream.is_empty() {
            let command = Command::read(&mut stream).expect("the stream was checked");
            let entity = self.playback.resolve(command.entity);
            let outcome = match command.op {
                Op::Restart => {
                    self.playback.spawned.clear();
                    Ok(())
                }
                Op::Spawn | Op::Instantiate => self.run_spawn(command, &mut stream),
                Op::Send if command.entity.is_null() => self.run_write(entity, command),
                _ if !self.is_alive(entity) => {
                    self.playback.dropped += 1;
                    Ok(())
                }
                Op::Destroy => self.destroy(entity),
                Op::Remove => self.remove_by_id(entity, command.component),
                Op::Enable | Op::Disable => {
                    self.set_enabled_by_id(entity, command.component, command.op == Op::Enable)
                }
                Op::Add | Op::Set | Op::Append | Op::Send => self.run_write(entity, command),
            };
            if let Err(error) = outcome {
                self.playback.dropped += 1;
                self.playback.failures += 1;
                let failures = self.playback.failures;
                crate::error::warn_of_growth(
                    failures - 1,
                    failures,
                    format_args!("a command was dropped: {error}"),
                );
                self.playback.last_failure = Some(error);
            }
        }
    }

    fn run_spawn(&mut self, command: Command<'_>, rest: &mut &[u8]) -> Result<()> {
        let (mut entity, mut name) = (command.entity, command.entity);
        if entity.generation() == 0 {
            if self.playback.spawned.is_empty() {
                self.playback.first_placeholder = entity.placeholder().unwrap_or(0);
            }
            self.playback.spawned.push(Entity::NULL);
            self.slots.ensure_room(1)?;
            entity = self.slots.reserve();
            name = Entity::new((self.playback.first_placeholder + self.playback.spawned.len()) as u32, 0);
        } else if !self.is_alive(entity) {
            return Ok(());
        }
        if command.op == Op::Instantiate {
            let prefab = self.playback.resolve(bytemuck::pod_read_unaligned(command.payload));
            self.copy_into(prefab, &[entity]).inspect_err(|_| self.destroy_one(entity))?;
        } else {
            self.run_first_adds(entity, name, rest);
        }
        if let Some(index) = name.placeholder() {
            self.playback.spawned[index - self.playback.first_placeholder] = entity;
        }
        Ok(())
    }

    /// Gives a new entity its row, together with the adds to `name` at the front of `rest`.
    fn run_first_adds(&mut self, entity: Entity, name: Entity, rest: &mut &[u8]) {
        let mut values: [Value<'_>; MAX_MERGED_ADDS] = [(ComponentId(0), &[]); MAX_MERGED_ADDS];
        let (mut count, mut after) = (0, *rest);
        while count < MAX_MERGED_ADDS && !after.is_empty() {
            let mut next = after;
            let command = Command::read(&mut next).expect("the stream was checked");
            if command.op != Op::Add || command.entity != name || self.names_placeholder(command) {
                break;
            }
            values[count] = (command.component, command.payload);
            (count, after) = (count + 1, next);
        }
        if self.add_values(entity, &values[..count]).is_ok() {
            *rest = after;
        } else if self.slots.of(entity).table == Slot::PENDING {
            // The adds stay in the stream, where only those at fault will be dropped.
            self.add_values(entity, &[]).expect("the table without columns always exists");
        }
    }

    #[inline]
    fn names_placeholder(&self, command: Command<'_>) -> bool {
        let store = &self.stores[command.component];
        !store.entity_offsets.is_empty()
            && command.payload.chunks_exact(store.desc.size).any(|value| {
                let entity_at = |&offset| Entity::from_bits(u64::from_le_bytes(bytes_at(value, offset)));
                store.entity_offsets.iter().map(entity_at).any(|entity| entity.placeholder().is_some())
            })
    }

    fn run_write(&mut self, entity: Entity, command: Command<'_>) -> Result<()> {
        let write = |world: &mut Self, payload: &[u8]| match command.op {
            Op::Add => world.add_bytes(entity, command.component, payload),
            Op::Set => world.set_bytes(entity, command.component, payload),
            Op::Send => {
                let sender =
                    world.playback.sender.ok_or_else(|| error!(NotFound, "no RPC or cue is registered"))?;
                sender(world, entity, command.component, payload)
            }
            _ => world.append_bytes(entity, command.component, payload),
        };
        if !self.names_placeholder(command) {
            return write(self, command.payload);
        }
        let mut payload = std::mem::take(&mut self.playback.scratch);
        payload.clear();
        payload.extend_from_slice(command.payload);
        self.stores[command.component].map_entities(&mut payload, |entity| self.playback.resolve(entity));
        let outcome = write(self, &payload);
        self.playback.scratch = payload;
        outcome
    }
}

impl super::storage::Store {
    /// Replaces each entity reference in a value, or in a buffer's elements.
    pub(crate) fn map_entities(&self, values: &mut [u8], mut map: impl FnMut(Entity) -> Entity) {
        if self.entity_offsets.is_empty() {
            return;
        }
        for value in values.chunks_exact_mut(self.desc.size) {
            for &offset in &self.entity_offsets {
                let mapped = map(Entity::from_bits(u64::from_le_bytes(bytes_at(value, offset))));
                value[offset..offset + 8].copy_from_slice(&mapped.to_bits().to_le_bytes());
            }
        }
    }
}
