//! Turns rows back into components.

use std::ops::Range;

use super::layout::{Format, Member};
use super::{Change, ChangeKind, Changes, Layout};
use crate::Result;
use crate::ecs::structure::Value;
use crate::ecs::{ComponentId, Entity, World};
use crate::schema::{Field, Storage};

/// Which of a row's components to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    /// Those that the host formats, which cannot be predicted.
    Hosted,
    /// The others. No change is listed, since a re-run may undo it.
    Predicted,
}

impl Scope {
    fn includes(self, member: &Member) -> bool {
        self == Self::All || member.is_hosted() == (self == Self::Hosted)
    }
}

/// A row on its way into a living entity.
#[derive(Clone, Copy)]
pub(crate) struct Update<'a> {
    pub layout: &'a Layout,
    pub entity: Entity,
    pub tick: u64,
    pub row: &'a [u32],
    /// The row that was applied before. Components that are the same in both are left alone.
    pub previous: Option<&'a [u32]>,
    /// Write the components that hold references anyway, because their targets came or went.
    pub relink: bool,
    pub scope: Scope,
}

impl Update<'_> {
    fn change(&self, kind: ChangeKind, component: ComponentId) -> Change {
        Change::new(kind, self.entity, self.tick, self.layout.marker, component)
    }
}

#[derive(Default)]
pub(crate) struct Applier {
    pub changes: Changes,
    /// By component index: whether its changes are listed.
    watched: Vec<bool>,
    value: Vec<u8>,
    /// The components that one entity gains, which are added together so that it moves once.
    gained: Vec<(ComponentId, Range<usize>)>,
    gained_bytes: Vec<u8>,
    /// Always empty; it keeps the memory of a list of borrowed values.
    spare: Vec<Value<'static>>,
}

impl Applier {
    pub(crate) fn watch(&mut self, component: ComponentId) {
        self.watched.resize(self.watched.len().max(component.index() + 1), false);
        self.watched[component.index()] = true;
    }

    #[inline]
    fn lists(&self, member: &Member, scope: Scope) -> bool {
        scope != Scope::Predicted
            && (self.watched.get(member.component.index()) == Some(&true) || member.is_hosted())
    }

    /// Lists the spawn of an entity that [`Self::write`] is about to fill.
    pub(crate) fn announce(&mut self, layout: &Layout, entity: Entity, tick: u64) {
        self.changes.push(
            Change::new(ChangeKind::Spawned, entity, tick, layout.marker, layout.marker),
            &[],
            &[],
        );
    }

    /// Lists the end of an entity that is about to go.
    pub(crate) fn announce_end(&mut self, world: &World, layout: &Layout, entity: Entity, tick: u64) {
        let change = |kind, component| Change::new(kind, entity, tick, layout.marker, component);
        for member in &layout.members {
            if let Some(place) =
                world.find(entity, member.component).filter(|_| self.lists(member, Scope::All))
            {
                self.changes.push(
                    change(ChangeKind::Removed, member.component),
                    world.stores[member.component].value(place),
                    &[],
                );
            }
        }
        self.changes.push(change(ChangeKind::Despawned, layout.marker), &[], &[]);
    }

    /// Lists what prediction did between two rows that [`Layout::pack`] wrote. With no row, the entity had nothing.
    pub(crate) fn list_difference(
        &mut self,
        world: &World,
        (layout, entity): (&Layout, Entity),
        rows: [Option<&[u32]>; 2],
        target: impl Fn(u32) -> Entity,
    ) {
        for member in &layout.members {
            if member.is_hosted() || !self.lists(member, Scope::All) {
                continue;
            }
            let [old, new] = rows
                .map(|row| row.filter(|row| member.state(row).held).map(|row| &row[member.words.clone()]));
            let kind = match (old, new) {
                _ if old == new => continue,
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Removed,
                _ => ChangeKind::Changed,
            };
            let store = &world.stores[member.component];
            let place = world.find(entity, member.component);
            let value = place.map_or(&store.desc.default[..], |place| store.value(place));
            if old.is_some() { value } else { &store.desc.default }.clone_into(&mut self.value);
            old.inspect(|words| member.unpack(words, &mut self.value, &mut |id| target(id).to_bits()));
            let mut change = Change::new(kind, entity, world.time.tick, layout.marker, member.component);
            change.fields = changed_fields(&store.desc.fields, &self.value, value);
            self.changes.push(change, &self.value, &[]);
        }
    }

    /// Makes an entity's components match its row. `target` gives the entity that has a network id, or null.
    ///
    /// Returns false if its parent link must be tried again, because for now it would close a loop.
    pub(crate) fn write(
        &mut self,
        world: &mut World,
        update: Update,
        target: impl Fn(u32) -> Entity,
    ) -> Result<bool> {
        let Update { layout, entity, row, previous, scope, .. } = update;
        let (mut linked, mut toggled) = (true, false);
        self.gained.clear();
        self.gained_bytes.clear();
        for member in layout.members.iter().filter(|member| scope.includes(member)) {
            let (state, before) = (member.state(row), previous.map(|previous| member.state(previous)));
            let words = &row[member.words.clone()];
            let differs = |previous: &[u32]| {
                words.iter().zip(&previous[member.words.clone()]).any(|(new, old)| new != old)
            };
            let relinks = update.relink && !member.references.is_empty();
            if before == Some(state) && !relinks && !previous.is_some_and(differs) {
                continue;
            }
            toggled |= state.disabled || before.is_none_or(|before| before.disabled);
            let is_parent = member.component == ComponentId::PARENT;
            let held =
                state.held && (!is_parent || words.first().is_some_and(|&id| world.is_alive(target(id))));
            if !held || before.is_some_and(|before| before.held && before.adds != state.adds) {
                self.remove(world, &update, member)?;
            }
            if held {
                match self.set(world, &update, member, &target) {
                    Err(_) if is_parent => {
                        // Cutting the old link lets two entities that swapped roles both succeed next time.
                        self.remove(world, &update, member)?;
                        linked = false;
                    }
                    outcome => outcome?,
                }
            }
        }
        self.add_gained(world, entity)?;
        for member in layout.members.iter().filter(|member| toggled && scope.includes(member)) {
            if world.stores[member.component].storage == Storage::Toggle
                && world.find(entity, member.component).is_some()
            {
                world.set_enabled_by_id(entity, member.component, !member.state(row).disabled)?;
            }
        }
        Ok(linked)
    }

    fn remove(&mut self, world: &mut World, update: &Update, member: &Member) -> Result<()> {
        let Some(place) = world.find(update.entity, member.component) else { return Ok(()) };
        if self.lists(member, update.scope) {
            let last = world.stores[member.component].value(place);
            self.changes.push(update.change(ChangeKind::Removed, member.component), last, &[]);
        }
        world.remove_by_id(update.entity, member.component)
    }

    /// Writes one component, or notes that it must be added.
    #[inline]
    fn set(
        &mut self,
        world: &mut World,
        update: &Update,
        member: &Member,
        target: &impl Fn(u32) -> Entity,
    ) -> Result<()> {
        let (entity, component, words) = (update.entity, member.component, &update.row[member.words.clone()]);
        let resolve = &mut |id| target(id).to_bits();
        let (place, lists) = (world.find(entity, component), self.lists(member, update.scope));
        let store = &mut world.stores[component];
        if let Some(place) = place.filter(|_| !lists && !store.is_guarded) {
            place.stamp(world.version);
            member.unpack(words, store.value_mut(place), resolve);
            return Ok(());
        }
        // The new value, then the old one.
        let (old, size) =
            (place.map_or(&store.desc.default[..], |place| store.value(place)), store.desc.size);
        self.value.clear();
        (0..2).for_each(|_| self.value.extend_from_slice(old));
        let (value, old) = self.value.split_at_mut(size);
        member.unpack(words, value, resolve);
        let (fields, host_words) = match member.format {
            Format::Host => (u64::MAX, words),
            _ if lists => (changed_fields(&store.desc.fields, old, value), &[][..]),
            _ => (0, &[][..]),
        };
        if place.is_some() {
            world.set_bytes(entity, component, value)?;
        } else if component == ComponentId::PARENT {
            world.add_bytes(entity, component, value)?;
        } else {
            // A stand-in that the game made before the server's singleton came gives way to it.
            if let (Storage::Singleton, &[holder]) = (store.storage, store.members()) {
                world.remove_by_id(holder, component)?;
            }
            self.gained.push((component, self.gained_bytes.len()..self.gained_bytes.len() + size));
            self.gained_bytes.extend_from_slice(value);
        }
        if lists && (place.is_none() || fields != 0) {
            let mut change = update
                .change(if place.is_some() { ChangeKind::Changed } else { ChangeKind::Added }, component);
            change.fields = fields;
            self.changes.push(change, old, host_words);
        }
        Ok(())
    }

    fn add_gained(&mut self, world: &mut World, entity: Entity) -> Result<()> {
        if self.gained.is_empty() {
            return Ok(());
        }
        let mut values: Vec<Value> = std::mem::take(&mut self.spare);
        values.extend(
            self.gained.iter().map(|(component, bytes)| (*component, &self.gained_bytes[bytes.clone()])),
        );
        let outcome = world.add_values(entity, &values);
        #[expect(clippy::unnecessary_filter_map, reason = "`filter` could not change the lifetime")]
        let spare = values.into_iter().filter_map(|_| None).collect();
        self.spare = spare;
        outcome
    }
}

/// Destroys a replicated entity, if it is alive. Its children go with it, except those for which `outlives` is true.
pub(crate) fn despawn(world: &mut World, entity: Entity, outlives: impl Fn(Entity) -> bool) -> Result<()> {
    if !world.is_alive(entity) {
        return Ok(());
    }
    let orphans: Vec<_> = world.children(entity)?.filter(|&child| outlives(child)).collect();
    orphans.into_iter().try_for_each(|child| world.remove_by_id(child, ComponentId::PARENT))?;
    world.destroy(entity)
}

fn changed_fields(fields: &[Field], old: &[u8], new: &[u8]) -> u64 {
    fields.iter().enumerate().fold(0, |mask, (index, field)| {
        let bytes = field.offset..field.offset + field.kind.extent();
        mask | u64::from(old[bytes.clone()] != new[bytes]) << index.min(63)
    })
}
