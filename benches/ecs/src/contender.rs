//! The components, the kernels and the operations that every contender shares.

use tickstone::bytemuck::{cast, cast_mut, cast_slice, cast_slice_mut};
use tickstone::schema::{Component, Storage, Vec3};

/// What the peers ask of a component.
#[cfg(feature = "peers")]
pub trait ForPeers: bevy_ecs::component::Component<Mutability = bevy_ecs::component::Mutable> {}
#[cfg(not(feature = "peers"))]
pub trait ForPeers {}

/// A component of 12 bytes.
pub trait Value: Component + ForPeers {
    /// Its place among all [`KINDS`].
    const INDEX: usize;
    /// Whether it is kept in the contender's storage for components that come and go.
    const IS_LOOSE: bool;

    #[inline(always)]
    fn new(value: Vec3) -> Self {
        cast(value)
    }

    #[inline(always)]
    fn get(self) -> Vec3 {
        cast(self)
    }

    #[inline(always)]
    fn get_mut(&mut self) -> &mut Vec3 {
        cast_mut(self)
    }
}

pub const KINDS: usize = 11;

macro_rules! values {
    ($storage:ident, $in_bevy:literal: $($name:ident = $index:literal),+) => {$(
        tickstone::component! {
            #[cfg_attr(feature = "peers", derive(bevy_ecs::component::Component), component(storage = $in_bevy))]
            pub struct $name [storage(Storage::$storage)] { value: Vec3 }
        }

        impl ForPeers for $name {}

        impl Value for $name {
            const INDEX: usize = $index;
            const IS_LOOSE: bool = !matches!(Storage::$storage, Storage::Table);
        }
    )+};
}
values!(Table, "Table": Position = 0, Velocity = 1, TableA = 2, TableB = 3, TableC = 4, TableD = 5, Extra = 6);
values!(Toggle, "SparseSet": LooseA = 7, LooseB = 8, LooseC = 9, LooseD = 10);

/// One library's world.
pub trait Ecs: 'static {
    const NAME: &str;
    type Entity: Copy;

    fn new() -> Self;

    /// Says that `T` will be used.
    fn register<T: Value>(&mut self);

    /// Says that position, velocity and `T` will be iterated together, which only sparsey needs to know.
    fn group<T: Value>(&mut self) {}

    /// Spawns in the library's fastest way.
    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<Self::Entity>;
    fn destroy(&mut self, entity: Self::Entity);
    fn add<T: Value>(&mut self, entity: Self::Entity, value: T);
    fn remove<T: Value>(&mut self, entity: Self::Entity);

    /// position += `T`
    fn accumulate<T: Value>(&mut self);
    /// position += `T` × `U`
    fn accumulate_product<T: Value, U: Value>(&mut self);
    /// The sum of [`digest`] over every `T`.
    fn digest<T: Value>(&mut self) -> u64;
}

/// A world that the C ABI or its like can read in any order.
pub trait Gather: Ecs {
    fn gather_positions(&mut self, entities: &[Self::Entity], positions: &mut [Vec3]);
}

#[inline(always)]
pub fn product(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(a.x * b.x, a.y * b.y, a.z * b.z)
}

/// A number whose sum tells sets of values apart, in whatever order they are visited.
#[inline(always)]
pub fn digest(value: Vec3) -> u64 {
    u64::from(value.x.to_bits() ^ value.y.to_bits() >> 1 ^ value.z.to_bits() >> 2)
}

/// One copy of the code serves every contender that has slices. Taken as floats they vectorise without shuffles,
/// and so hide the least of a contender's own cost.
#[inline(never)]
pub fn accumulate_slices(positions: &mut [Vec3], values: &[Vec3]) {
    let (positions, values): (&mut [f32], &[f32]) = (cast_slice_mut(positions), cast_slice(values));
    positions.iter_mut().zip(values).for_each(|(position, value)| *position += value);
}

#[inline(never)]
pub fn accumulate_product_slices(positions: &mut [Vec3], a: &[Vec3], b: &[Vec3]) {
    let (positions, a, b): (&mut [f32], &[f32], &[f32]) =
        (cast_slice_mut(positions), cast_slice(a), cast_slice(b));
    positions.iter_mut().zip(a).zip(b).for_each(|((position, a), b)| *position += a * b);
}
