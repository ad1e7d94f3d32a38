//! Generated levels, which the benchmark also uses.

use tickstone::ecs::RandomStream;
use tickstone::geometry::Triangles;
use tickstone::schema::Vec3;

pub fn at(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

#[derive(Default)]
pub struct Level {
    vertices: Vec<Vec3>,
    indices: Vec<[u32; 3]>,
}

impl Level {
    pub fn quad(&mut self, corners: [Vec3; 4]) -> &mut Self {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.indices.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        self
    }

    /// A rectangle that rises along x from the height of one corner to that of the other.
    pub fn floor(&mut self, low: Vec3, high: Vec3) -> &mut Self {
        self.quad([low, at(low.x, low.y, high.z), high, at(high.x, high.y, low.z)])
    }

    /// The top and the sides of a box, turned about the vertical.
    pub fn turned_block(&mut self, centre: Vec3, half: Vec3, radians: f32) -> &mut Self {
        let turn = tickstone::schema::Quat::from_axis_angle(at(0.0, 1.0, 0.0), radians);
        let ring = |y: f32| {
            [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)]
                .map(|(x, z)| centre + turn * at(x * half.x, y, z * half.z))
        };
        let (bottom, top) = (ring(-half.y), ring(half.y));
        (0..4).for_each(|side| {
            _ = self.quad([bottom[side], bottom[(side + 1) % 4], top[(side + 1) % 4], top[side]])
        });
        self.quad(top)
    }

    pub fn block(&mut self, low: Vec3, high: Vec3) -> &mut Self {
        self.turned_block((low + high) * 0.5, (high - low) * 0.5, 0.0)
    }

    pub fn triangles(&self) -> Triangles {
        Triangles::new(self.vertices.clone(), self.indices.clone()).expect("the level is valid")
    }
}

/// A level square with one corner at the origin.
pub fn square(side: f32) -> Level {
    let mut level = Level::default();
    level.floor(Vec3::ZERO, at(side, 0.0, side));
    level
}

/// A square strewn with turned boxes, which are too low to stand in and too high to climb.
pub fn yard(side: f32, boxes: usize, seed: u64) -> Triangles {
    let (mut level, mut random) = (square(side), RandomStream::new(seed, 0, 0, 0));
    for _ in 0..boxes {
        let [x, z, width, depth, turn] = [side, side, 3.0, 1.0, 3.0].map(|most| most * random.next_f32());
        level.turned_block(at(x, 0.8, z), at(0.1 + width, 0.8, 0.1 + depth), turn);
    }
    level.triangles()
}

/// Rows of rooms, 12 wide, with a door at a random place in each wall.
pub fn rooms(count: usize, seed: u64) -> Triangles {
    let (mut level, mut random) = (square(12.0 * count as f32), RandomStream::new(seed, 0, 0, 0));
    for (wall, room) in
        (1..count).flat_map(|wall| (0..count).map(move |room| (12.0 * wall as f32, 12.0 * room as f32)))
    {
        for place in [|across, y, along| at(across, y, along), |across, y, along| at(along, y, across)] {
            let door = room + 1.0 + 6.0 * random.next_f32();
            for (from, to) in [(room, door), (door + 4.0, room + 12.0)] {
                level.block(place(wall - 0.2, 0.0, from), place(wall + 0.2, 3.0, to));
            }
        }
    }
    level.triangles()
}

/// The height of [`hills`], from their corner.
pub fn hill_height(x: f32, z: f32) -> f32 {
    3.0 * (x / 9.0).sin() * (z / 11.0).cos()
}

/// Rolling ground, 100 by 100, with its corner at x and z of `offset`.
pub fn hills(offset: f32) -> Triangles {
    let mut level = Level::default();
    for (x, z) in (0..50).flat_map(|x| (0..50).map(move |z| (2.0 * x as f32, 2.0 * z as f32))) {
        level.quad(
            [(x, z), (x, z + 2.0), (x + 2.0, z + 2.0), (x + 2.0, z)]
                .map(|(x, z)| at(offset + x, hill_height(x, z), offset + z)),
        );
    }
    level.triangles()
}
