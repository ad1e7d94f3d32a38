//! Safe handles on what `detour.cpp` makes.

use std::ffi::c_void;
use std::marker::PhantomData;

use tickstone::geometry::Triangles;
use tickstone::schema::Vec3;

use crate::crowd::{ACCELERATION, Crowd, SPEED, TICK_RATE};

unsafe extern "C" {
    safe fn peer_live_bytes() -> usize;
    fn peer_bake(
        vertices: *const Vec3,
        vertex_count: i32,
        triangles: *const [u32; 3],
        count: i32,
    ) -> *mut c_void;
    fn peer_free_mesh(mesh: *mut c_void);
    fn peer_query(mesh: *mut c_void) -> *mut c_void;
    fn peer_free_query(query: *mut c_void);
    fn peer_path(query: *mut c_void, start: &Vec3, goal: &Vec3) -> f32;
    fn peer_crowd(
        mesh: *mut c_void,
        trips: *const [Vec3; 2],
        count: i32,
        speed: f32,
        acceleration: f32,
    ) -> *mut c_void;
    fn peer_step(crowd: *mut c_void, seconds: f32);
    fn peer_position(crowd: *mut c_void, agent: i32, position: &mut Vec3);
    fn peer_free_crowd(crowd: *mut c_void);
}

/// An object of Detour's, with the function that frees it.
struct Owned {
    object: *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    /// What Detour allocated in making it, and still holds.
    bytes: usize,
}

impl Owned {
    fn new(make: impl FnOnce() -> *mut c_void, free: unsafe extern "C" fn(*mut c_void)) -> Self {
        let (before, object) = (peer_live_bytes(), make());
        assert!(!object.is_null(), "Recast or Detour failed");
        Self { object, free, bytes: peer_live_bytes() - before }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the function is the one for this object, which nothing borrows any more.
        unsafe { (self.free)(self.object) }
    }
}

pub struct Mesh(Owned);
pub struct Query<'a>(Owned, PhantomData<&'a Mesh>);
pub struct DetourCrowd<'a>(Owned, PhantomData<&'a Mesh>);

impl Mesh {
    pub fn bake(triangles: &Triangles) -> Self {
        let (vertices, indices) = (triangles.vertices(), triangles.indices());
        // SAFETY: the counts are those of the slices, and `Triangles` has checked the indices.
        let bake = || unsafe {
            peer_bake(vertices.as_ptr(), vertices.len() as i32, indices.as_ptr(), indices.len() as i32)
        };
        Self(Owned::new(bake, peer_free_mesh))
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    pub fn query(&self) -> Query<'_> {
        // SAFETY: the mesh outlives the query.
        Query(Owned::new(|| unsafe { peer_query(self.0.object) }, peer_free_query), PhantomData)
    }

    pub fn crowd(&self, trips: &[[Vec3; 2]]) -> DetourCrowd<'_> {
        // SAFETY: the mesh outlives the crowd, and the count is that of the slice.
        let make =
            || unsafe { peer_crowd(self.0.object, trips.as_ptr(), trips.len() as i32, SPEED, ACCELERATION) };
        DetourCrowd(Owned::new(make, peer_free_crowd), PhantomData)
    }
}

impl Query<'_> {
    pub fn path_length(&self, [start, goal]: &[Vec3; 2]) -> Option<f32> {
        // SAFETY: the query is alive.
        Some(unsafe { peer_path(self.0.object, start, goal) }).filter(|&length| length >= 0.0)
    }
}

impl Crowd for DetourCrowd<'_> {
    fn step(&mut self) {
        // SAFETY: the crowd is alive.
        unsafe { peer_step(self.0.object, 1.0 / TICK_RATE as f32) }
    }

    fn position(&self, agent: usize) -> Vec3 {
        let mut position = Vec3::ZERO;
        // SAFETY: the crowd is alive, and Detour checks the index.
        unsafe { peer_position(self.0.object, agent as i32, &mut position) };
        position
    }

    fn bytes(&self) -> usize {
        self.0.bytes
    }
}
