//! Finds the entities that are near each client's viewers.
//!
//! The grid follows only the positions that were written, and a viewer visits only the cells around it. So neither
//! cost depends on what rests elsewhere.

use rustc_hash::FxHashMap;

use super::history::History;
use super::nearby::{Member, Nearby};
use super::view::View;
use crate::Result;
use crate::codec::set_bits;
use crate::ecs::{ComponentId, Observer, World, each_written};
use crate::net::ServerOptions;
use crate::net::transport::ClientId;
use crate::schema::Vec3;
use crate::snapshot::{CHUNK, Capture, Schema, Spot};

type Key = [i32; 3];

#[derive(Debug, Default)]
struct Cell {
    key: Key,
    members: Vec<Member>,
}

#[derive(Debug)]
struct Grid {
    cells_per_unit: f32,
    cells: Vec<Cell>,
    by_key: FxHashMap<Key, u32>,
    /// The cells that have no key and no members.
    spare: Vec<u32>,
    /// The least and greatest keys so far, which keep a search of a flat world flat.
    bounds: [Key; 2],
    /// By replicator and slot: the cell, and the index in it.
    places: Vec<Vec<Option<(u32, u32)>>>,
}

impl Grid {
    #[inline]
    fn key(&self, position: Vec3) -> Key {
        [position.x, position.y, position.z].map(|axis| {
            // Zero is the middle of a cell, so that ground near it fills one layer and not two.
            let scaled = axis * self.cells_per_unit + 0.5;
            // `floor` would be a call on processors without SSE4.1.
            (scaled as i32).saturating_sub(i32::from(scaled < scaled as i32 as f32))
        })
    }

    #[inline]
    fn put(&mut self, member: Member) {
        let (key, Spot { replicator, slot }) = (self.key(member.position), member.spot);
        if let Some((cell, index)) = self.places[replicator as usize][slot as usize]
            && self.cells[cell as usize].key == key
        {
            self.cells[cell as usize].members[index as usize] = member;
            return;
        }
        self.remove(member.spot);
        let cell = *self.by_key.entry(key).or_insert_with(|| {
            let cell = self.spare.pop().unwrap_or_else(|| {
                self.cells.push(Cell::default());
                self.cells.len() as u32 - 1
            });
            self.cells[cell as usize].key = key;
            let [least, most] = self.bounds;
            self.bounds = [
                [0, 1, 2].map(|axis| least[axis].min(key[axis])),
                [0, 1, 2].map(|axis| most[axis].max(key[axis])),
            ];
            cell
        });
        let members = &mut self.cells[cell as usize].members;
        self.places[replicator as usize][slot as usize] = Some((cell, members.len() as u32));
        members.push(member);
    }

    fn remove(&mut self, spot: Spot) {
        let Some((cell, index)) = self.places[spot.replicator as usize][spot.slot as usize].take() else {
            return;
        };
        let Cell { key, members } = &mut self.cells[cell as usize];
        members.swap_remove(index as usize);
        if let Some(moved) = members.get(index as usize) {
            self.places[moved.spot.replicator as usize][moved.spot.slot as usize] = Some((cell, index));
        } else if members.is_empty() {
            self.by_key.remove(key);
            self.spare.push(cell);
        }
    }

    /// Visits at least the cells within `radius` of `centre`.
    #[inline]
    fn around(&self, centre: Vec3, radius: f32, mut visit: impl FnMut(&[Member])) {
        let reach = Vec3::new(radius, radius, radius);
        let (low, high) = (self.key(centre - reach), self.key(centre + reach));
        let [xs, ys, zs] =
            [0, 1, 2].map(|axis| low[axis].max(self.bounds[0][axis])..=high[axis].min(self.bounds[1][axis]));
        let volume: f64 = [&xs, &ys, &zs]
            .map(|range| (f64::from(*range.end()) - f64::from(*range.start()) + 1.0).max(0.0))
            .iter()
            .product();
        if volume > self.cells.len() as f64 {
            let is_inside = |cell: &&Cell| {
                xs.contains(&cell.key[0]) && ys.contains(&cell.key[1]) && zs.contains(&cell.key[2])
            };
            return self.cells.iter().filter(is_inside).for_each(|cell| visit(&cell.members));
        }
        for x in xs.take_while(|_| volume > 0.0) {
            for y in ys.clone() {
                zs.clone()
                    .filter_map(|z| self.by_key.get(&[x, y, z]))
                    .for_each(|&cell| visit(&self.cells[cell as usize].members));
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Interest {
    grid: Grid,
    nearby: Nearby,
    radius: f32,
    /// By how much the radius is multiplied for what is already seen.
    stickiness: f32,
    /// The markers of the replicators that are not always relevant.
    markers: Vec<ComponentId>,
    positions: Observer,
    /// The world's version at the last update.
    updated: u64,
    /// Each viewer's owner, position and radius, in order of owner.
    viewers: Vec<(ClientId, Vec3, f32)>,
}

impl Interest {
    /// `None` if the server has no view distance.
    pub(super) fn new(world: &mut World, schema: &Schema, options: &ServerOptions) -> Result<Option<Self>> {
        if options.view_distance == 0.0 {
            return Ok(None);
        }
        let grid = Grid {
            cells_per_unit: 2.0 / options.view_distance,
            cells: Vec::new(),
            by_key: FxHashMap::default(),
            spare: Vec::new(),
            bounds: [[i32::MAX; 3], [i32::MIN; 3]],
            places: vec![Vec::new(); schema.layouts.len()],
        };
        Ok(Some(Self {
            grid,
            nearby: Nearby::default(),
            radius: options.view_distance,
            stickiness: 1.0 + options.view_hysteresis,
            markers: schema
                .layouts
                .iter()
                .filter(|layout| !layout.always_relevant)
                .map(|layout| layout.marker)
                .collect(),
            positions: world.observe(ComponentId::POSITION)?,
            updated: 0,
            viewers: Vec::new(),
        }))
    }

    pub(super) fn stop(&self, world: &mut World) {
        _ = world.stop_observing(self.positions);
    }

    /// Follows the capture that has just been made.
    pub(super) fn update(
        &mut self,
        world: &mut World,
        capture: &Capture,
        histories: &mut [History],
    ) -> Result<()> {
        for (places, block) in self.grid.places.iter_mut().zip(capture.blocks()) {
            places.resize(block.rows(), None);
        }
        self.nearby.fit(capture.blocks());
        let layouts = &capture.schema().layouts;
        let mut place = |spot: Spot, position: Option<Vec3>| {
            let history = &mut histories[spot.replicator as usize];
            let spatial = &mut history.chunks[spot.chunk()].spatial;
            if let Some(position) = position.filter(|_| !layouts[spot.replicator as usize].always_relevant) {
                *spatial |= spot.bit();
                self.grid.put(Member { position, spot });
            } else if *spatial & spot.bit() != 0 {
                *spatial &= !spot.bit();
                self.grid.remove(spot);
                history.opened.push(spot.chunk() as u32);
            }
        };
        // Those that still have a position were written, and come back below.
        let events = world.read_events(self.positions)?.as_slice();
        events.iter().filter_map(|event| capture.spot(event.entity)).for_each(|spot| place(spot, None));
        for (replicator, block) in (0..).zip(capture.blocks()) {
            for slot in block
                .changes()
                .flat_map(|(index, changes)| set_bits(changes.reborn).map(move |row| index * CHUNK + row))
            {
                place(
                    Spot { replicator, slot: slot as u32 },
                    world.read(block.entities()[slot], ComponentId::POSITION),
                );
            }
        }
        let since = std::mem::replace(&mut self.updated, world.advance_version());
        let positions = &world.stores[ComponentId::POSITION];
        each_written(world, ComponentId::POSITION, &self.markers, since, |entity, at| {
            capture
                .spot(entity)
                .inspect(|&spot| place(spot, Some(bytemuck::pod_read_unaligned(positions.value(at)))));
        });

        self.viewers.clear();
        each_written(world, ComponentId::VIEWER, &[ComponentId::OWNER], 0, |entity, at| {
            let own: f32 = bytemuck::pod_read_unaligned(world.stores[ComponentId::VIEWER].value(at));
            let found = world.read(entity, ComponentId::OWNER).zip(world.read(entity, ComponentId::POSITION));
            if let Some((owner, position)) = found.filter(|_| !world.has_by_id(entity, ComponentId::PREFAB)) {
                self.viewers.push((owner, position, if own > 0.0 { own } else { self.radius }));
            }
        });
        self.viewers.sort_unstable_by_key(|viewer| viewer.0);
        Ok(())
    }

    /// Sets `near` in a client's views.
    pub(super) fn mark_near(&mut self, client: ClientId, views: &mut [View]) {
        let first = self.viewers.partition_point(|viewer| viewer.0 < client);
        for &(_, centre, radius) in self.viewers[first..].iter().take_while(|viewer| viewer.0 == client) {
            let outer = radius * self.stickiness;
            self.grid.around(centre, outer, |members| self.nearby.sift(members, centre, radius, outer));
            self.nearby.mark();
        }
        self.nearby.hand_over(views);
    }
}
