//! Parents, children and local poses.
//!
//! The [`Parent`] component is the state. The links here are its index: they list each entity's children in the
//! order attached, and change in constant time.

use super::{ComponentId, Entity, Parent, World};
use crate::Result;
use crate::error::ensure;
use crate::schema::{Quat, Vec3};

const NONE: u32 = u32::MAX;

/// An entity's relatives, by entity index.
#[derive(Clone, Copy)]
struct Links {
    parent: u32,
    first_child: u32,
    last_child: u32,
    previous: u32,
    next: u32,
}

const UNLINKED: Links =
    Links { parent: NONE, first_child: NONE, last_child: NONE, previous: NONE, next: NONE };

#[derive(Default)]
pub(super) struct Hierarchy {
    links: Vec<Links>,
    /// Scratch for walks.
    order: Vec<u32>,
    poses: Vec<(u32, Vec3, Quat)>,
}

fn some(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

impl Hierarchy {
    #[inline]
    fn of(&self, index: u32) -> Links {
        self.links.get(index as usize).copied().unwrap_or(UNLINKED)
    }

    #[inline]
    pub(super) fn is_linked(&self, entity: Entity) -> bool {
        let links = self.of(entity.index());
        links.parent != NONE || links.first_child != NONE
    }

    pub(super) fn parent(&self, index: u32) -> Option<u32> {
        some(self.of(index).parent)
    }

    pub(super) fn children(&self, index: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(some(self.of(index).first_child), |&child| some(self.of(child).next))
    }

    /// Appends `root` and its descendants, each after its parent.
    pub(super) fn collect_tree(&self, root: u32, out: &mut Vec<u32>) {
        let mut next = out.len();
        out.push(root);
        while let Some(&index) = out.get(next) {
            out.extend(self.children(index));
            next += 1;
        }
    }

    /// Every entity that descends from a root, in an order in which linking them makes the same lists.
    pub(super) fn all_children(&self) -> Vec<u32> {
        let mut all = Vec::new();
        for root in (0..self.links.len() as u32).filter(|&index| self.parent(index).is_none()) {
            self.children(root).for_each(|child| self.collect_tree(child, &mut all));
        }
        all
    }

    /// Makes an entity without a parent the last child of `parent`.
    pub(super) fn link(&mut self, child: u32, parent: u32) {
        self.links.resize(self.links.len().max(child.max(parent) as usize + 1), UNLINKED);
        let previous = std::mem::replace(&mut self.links[parent as usize].last_child, child);
        match some(previous) {
            Some(previous) => self.links[previous as usize].next = child,
            None => self.links[parent as usize].first_child = child,
        }
        let links = &mut self.links[child as usize];
        (links.parent, links.previous, links.next) = (parent, previous, NONE);
    }

    pub(super) fn unlink(&mut self, child: u32) {
        let Links { parent, previous, next, .. } = self.of(child);
        if parent == NONE {
            return;
        }
        match some(previous) {
            Some(previous) => self.links[previous as usize].next = next,
            None => self.links[parent as usize].first_child = next,
        }
        match some(next) {
            Some(next) => self.links[next as usize].previous = previous,
            None => self.links[parent as usize].last_child = previous,
        }
        let links = &mut self.links[child as usize];
        (links.parent, links.previous, links.next) = (NONE, NONE, NONE);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.links.capacity() * size_of::<Links>()
    }
}

impl World {
    /// Makes `child` the last child of `parent`, or with [`Entity::NULL`] a root.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<()> {
        if parent.is_null() {
            self.remove::<Parent>(child)
        } else {
            self.add(child, Parent { value: parent })
        }
    }

    /// An entity's children, in the order attached.
    pub fn children(&self, parent: Entity) -> Result<impl Iterator<Item = Entity> + '_> {
        self.slot(parent)?;
        Ok(self.hierarchy.children(parent.index()).map(|child| self.slots.entity_at(child)))
    }

    /// Checks a value of [`Parent`] for `child`, which is null if it is yet to be spawned.
    pub(super) fn check_parent(&self, child: Entity, value: &[u8]) -> Result<()> {
        let parent = bytemuck::try_pod_read_unaligned(value).unwrap_or(Entity::NULL);
        self.slot(parent).map_err(|error| error.within("the parent"))?;
        let has_children = !child.is_null() && self.hierarchy.children(child.index()).next().is_some();
        let mut ancestors =
            std::iter::successors(Some(parent.index()), |&index| self.hierarchy.parent(index));
        ensure!(
            parent != child && !(has_children && ancestors.any(|index| index == child.index())),
            InvalidArgument,
            "entity {child} cannot be a child of {parent}: it would be its own ancestor"
        );
        Ok(())
    }

    /// Follows a new [`Parent`], or with `is_marked` a new prefab mark: relinks the entity, marks all that descends
    /// from a prefab, and unmarks what has left one.
    pub(super) fn update_family(&mut self, entity: Entity, is_marked: bool) -> Result<()> {
        let was_in_prefab = self.is_in_prefab(entity);
        let parent = self.read::<Entity>(entity, ComponentId::PARENT);
        if let Some(parent) =
            parent.filter(|parent| self.hierarchy.parent(entity.index()) != Some(parent.index()))
        {
            self.hierarchy.unlink(entity.index());
            self.hierarchy.link(entity.index(), parent.index());
        }
        if is_marked || self.is_in_prefab(entity) {
            self.for_tree(entity, Self::mark_as_prefab)
        } else if was_in_prefab {
            self.unmark_tree(entity)
        } else {
            Ok(())
        }
    }

    /// Follows the removal of an entity's [`Parent`].
    pub(super) fn leave_family(&mut self, entity: Entity) -> Result<()> {
        let was_in_prefab = self.is_in_prefab(entity);
        self.hierarchy.unlink(entity.index());
        if was_in_prefab { self.unmark_tree(entity) } else { Ok(()) }
    }

    fn is_in_prefab(&self, entity: Entity) -> bool {
        let parent = self.hierarchy.parent(entity.index());
        parent.is_some_and(|parent| self.has_by_id(self.slots.entity_at(parent), ComponentId::PREFAB))
    }

    fn for_tree(&mut self, root: Entity, change: fn(&mut Self, Entity) -> Result<()>) -> Result<()> {
        let mut tree = std::mem::take(&mut self.hierarchy.order);
        self.hierarchy.collect_tree(root.index(), &mut tree);
        let outcome = tree.drain(..).try_for_each(|index| change(self, self.slots.entity_at(index)));
        self.hierarchy.order = tree;
        outcome
    }

    pub(super) fn unmark_tree(&mut self, root: Entity) -> Result<()> {
        self.for_tree(root, |world, member| match world.find(member, ComponentId::PREFAB) {
            Some(place) => world.remove_column(member, ComponentId::PREFAB, place),
            None => Ok(()),
        })
    }

    fn mark_as_prefab(&mut self, entity: Entity) -> Result<()> {
        let from = self.slots.of(entity).table;
        let table = self.tables.with(&mut self.stores, from, ComponentId::PREFAB, &[])?;
        if table != from {
            self.tables.relocate(&mut self.stores, &mut self.slots, entity, table);
            let row = self.slots.of(entity).row as usize;
            self.fill_rows(table, row, ComponentId::PREFAB, &[]);
        }
        Ok(())
    }

    /// Hides an entity and its descendants from queries, as prefabs are hidden, or shows them again.
    pub(crate) fn set_dormant(&mut self, root: Entity, dormant: bool) -> Result<()> {
        if dormant {
            self.add_bytes(root, ComponentId::PREFAB, &[])
        } else {
            self.remove_by_id(root, ComponentId::PREFAB)
        }
    }

    pub(super) fn destroy_tree(&mut self, root: Entity) {
        let mut tree = std::mem::take(&mut self.hierarchy.order);
        self.hierarchy.collect_tree(root.index(), &mut tree);
        for index in tree.drain(..).rev() {
            self.hierarchy.unlink(index);
            self.destroy_one(self.slots.entity_at(index));
        }
        self.hierarchy.order = tree;
    }

    /// Sets the position and rotation of each child that has a local one. Every phase of a frame ends with this.
    pub fn update_poses(&mut self) {
        if self.hierarchy.links.is_empty() {
            return;
        }
        let mut stack = std::mem::take(&mut self.hierarchy.poses);
        let links = self.hierarchy.links.iter().zip(0..);
        let roots = links.filter(|(links, _)| links.parent == NONE && links.first_child != NONE);
        stack.extend(roots.map(|(_, root)| (root, Vec3::ZERO, Quat::IDENTITY)));
        while let Some((index, parent_position, parent_rotation)) = stack.pop() {
            let entity = self.slots.entity_at(index);
            let is_child = self.hierarchy.parent(index).is_some();
            let local_position = self.read::<Vec3>(entity, ComponentId::LOCAL_POSITION).filter(|_| is_child);
            let local_rotation = self.read::<Quat>(entity, ComponentId::LOCAL_ROTATION).filter(|_| is_child);
            let position = local_position.map(|local| parent_position + parent_rotation * local);
            let rotation = local_rotation.map(|local| parent_rotation * local.or_identity());
            let position = self.settle(entity, ComponentId::POSITION, position).unwrap_or(parent_position);
            let rotation = self
                .settle(entity, ComponentId::ROTATION, rotation)
                .map_or(parent_rotation, Quat::or_identity);
            stack.extend(self.hierarchy.children(index).map(|child| (child, position, rotation)));
        }
        self.hierarchy.poses = stack;
    }

    /// Stores `derived` if there is one and it differs, so that what rests stays unchanged. Returns the value in force.
    pub(crate) fn settle<T: bytemuck::Pod>(
        &mut self,
        entity: Entity,
        component: ComponentId,
        derived: Option<T>,
    ) -> Option<T> {
        let Some(value) = derived else { return self.read(entity, component) };
        if let Some(place) = self.find(entity, component) {
            let (store, bytes) = (&mut self.stores[component], bytemuck::bytes_of(&value));
            if store.value(place) != bytes {
                store.write(place, bytes, self.version);
            }
        }
        derived
    }

    /// A copy of a built-in component's value.
    #[inline]
    pub(crate) fn read<T: bytemuck::Pod>(&self, entity: Entity, component: ComponentId) -> Option<T> {
        Some(bytemuck::pod_read_unaligned(self.stores[component].value(self.find(entity, component)?)))
    }
}
