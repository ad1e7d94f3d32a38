//! Tickstone through its C ABI. Loose components are Sparse.
//!
//! The declarations follow `include/tickstone.h`. Each function is called through a pointer that the optimiser
//! cannot see through, as a host calls a shared library.

use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::slice;

use tickstone::schema::Vec3;

use crate::contender::*;

const STORAGE_SPARSE: u32 = 2;
const KIND_VEC3: u32 = 13;
const TERM_WRITE: u32 = 1;
const SIZE: usize = size_of::<Vec3>();

#[repr(C)]
struct Text(*const u8, usize);

#[repr(C)]
struct FieldDesc {
    size: u32,
    flags: u32,
    name: Text,
    kind: u32,
    offset: u32,
}

#[repr(C)]
struct ComponentDesc {
    size: u32,
    flags: u32,
    name: Text,
    value_size: u32,
    value_align: u32,
    storage: u32,
    reserved: u32,
    fields: *const FieldDesc,
    field_count: usize,
}

#[repr(C)]
struct Values {
    component: u32,
    reserved: u32,
    data: *const Vec3,
    size: usize,
}

#[repr(C)]
struct Term {
    component: u32,
    flags: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Column {
    data: *mut Vec3,
    index: *const u32,
    present: *const u64,
    store: *const u8,
    stride: u32,
    reserved: u32,
}

#[repr(C)]
struct Batch {
    entities: *const u64,
    mask: *const u64,
    columns: *const Column,
    count: u32,
    matched: u32,
    matched_before: u32,
    reserved: u32,
}

#[repr(C)]
struct Iteration {
    version: u64,
    batches: *const Batch,
    batch_count: usize,
    matched: usize,
}

/// Declares the exports, and a table of pointers to them.
macro_rules! exports {
    ($(fn $name:ident($($argument:ident: $type:ty),*);)+) => {
        unsafe extern "C" {
            $(fn $name($($argument: $type),*) -> i32;)+
        }

        struct Exports {
            $($name: unsafe extern "C" fn($($type),*) -> i32,)+
        }

        const EXPORTS: Exports = Exports { $($name),+ };
    };
}

exports! {
    fn tks_world_create(desc: *const u8, world: *mut u64);
    fn tks_world_destroy(world: u64);
    fn tks_component_register(world: u64, desc: *const ComponentDesc, component: *mut u32);
    fn tks_spawn_many(world: u64, values: *const Values, value_count: usize, entities: *mut u64, count: usize);
    fn tks_destroy(world: u64, entity: u64);
    fn tks_add(world: u64, entity: u64, component: u32, value: *const Vec3, size: usize);
    fn tks_remove(world: u64, entity: u64, component: u32);
    fn tks_get_many(
        world: u64, entities: *const u64, count: usize, component: u32, values: *mut Vec3, size: usize, found: *mut u8
    );
    fn tks_query_create(world: u64, terms: *const Term, count: usize, query: *mut u32);
    fn tks_query_begin(world: u64, query: u32, desc: *const u8, iteration: *mut Iteration);
    fn tks_query_end(world: u64, version: u64);
}

pub struct Abi {
    exports: Exports,
    world: u64,
    components: [u32; KINDS],
}

/// Calls an export on the world, and checks its status.
macro_rules! call {
    ($abi:ident.$name:ident($($argument:expr),*)) => {
        assert_eq!(($abi.exports.$name)($abi.world, $($argument),*), 0, stringify!($name))
    };
}

impl Abi {
    /// Visits the batches of a query for these kinds of component, of which the first may be written.
    fn batches<const N: usize>(&self, kinds: [usize; N], mut visit: impl FnMut(&Batch, [Column; N])) {
        let mut terms = kinds.map(|kind| Term { component: self.components[kind], flags: 0 });
        terms[0].flags = if N > 1 { TERM_WRITE } else { 0 };
        let (mut query, mut open) =
            (0, Iteration { version: 0, batches: null(), batch_count: 0, matched: 0 });
        // SAFETY: the pointers are to locals, and the batches, with a column for each term, last until the end.
        unsafe {
            call!(self.tks_query_create(terms.as_ptr(), N, &mut query));
            call!(self.tks_query_begin(query, null(), &mut open));
            for batch in (0..open.batch_count).map(|index| &*open.batches.add(index)) {
                visit(batch, *batch.columns.cast());
            }
            call!(self.tks_query_end(open.version));
        }
    }

    /// Visits the matching rows of such a query.
    fn rows<const N: usize>(&self, kinds: [usize; N], mut visit: impl FnMut([&mut Vec3; N])) {
        // SAFETY: the mask, the entities and each index cover the batch, and the columns are of different components.
        self.batches(kinds, |batch, columns| unsafe {
            for row in 0..batch.count as usize {
                if batch.mask.is_null() || *batch.mask.add(row / 64) >> (row % 64) & 1 != 0 {
                    visit(columns.map(|Column { data, index, .. }| match index.is_null() {
                        true => &mut *data.add(row),
                        false => {
                            &mut *data.add(*index.add(*batch.entities.add(row) as u32 as usize) as usize)
                        }
                    }));
                }
            }
        });
    }
}

impl Ecs for Abi {
    const NAME: &str = "tickstone";
    type Entity = u64;

    fn new() -> Self {
        let mut abi = Self { exports: black_box(EXPORTS), world: 0, components: [0; KINDS] };
        // SAFETY: the description may be null, and the output is a field.
        assert_eq!(unsafe { (abi.exports.tks_world_create)(null(), &mut abi.world) }, 0);
        abi
    }

    fn register<T: Value>(&mut self) {
        let (name, text) = (T::describe().name, |text: &str| Text(text.as_ptr(), text.len()));
        let field = FieldDesc {
            size: size_of::<FieldDesc>() as u32,
            flags: 0,
            name: text("value"),
            kind: KIND_VEC3,
            offset: 0,
        };
        let desc = ComponentDesc {
            size: size_of::<ComponentDesc>() as u32,
            flags: 0,
            name: text(&name),
            value_size: SIZE as u32,
            value_align: align_of::<Vec3>() as u32,
            storage: if T::IS_LOOSE { STORAGE_SPARSE } else { 0 },
            reserved: 0,
            fields: &field,
            field_count: 1,
        };
        // SAFETY: each struct gives its own size, and all that it points to outlives the call.
        unsafe { call!(self.tks_component_register(&desc, &mut self.components[T::INDEX])) };
    }

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<u64> {
        let values = [
            (Position::INDEX, positions.as_ptr().cast(), size_of_val(positions)),
            (Velocity::INDEX, velocities.as_ptr().cast(), size_of_val(velocities)),
        ]
        .map(|(kind, data, size)| Values {
            component: self.components[kind],
            reserved: 0,
            data,
            size,
        });
        let mut entities = vec![0; positions.len()];
        // SAFETY: each pointer goes with the size of its slice.
        unsafe {
            call!(self.tks_spawn_many(values.as_ptr(), values.len(), entities.as_mut_ptr(), entities.len()))
        };
        entities
    }

    fn destroy(&mut self, entity: u64) {
        // SAFETY: it takes no pointer.
        unsafe { call!(self.tks_destroy(entity)) };
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: u64, value: T) {
        // SAFETY: the value has that size.
        unsafe { call!(self.tks_add(entity, self.components[T::INDEX], &value.get(), SIZE)) };
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: u64) {
        // SAFETY: it takes no pointer.
        unsafe { call!(self.tks_remove(entity, self.components[T::INDEX])) };
    }

    fn accumulate<T: Value>(&mut self) {
        if T::IS_LOOSE {
            return self.rows([Position::INDEX, T::INDEX], |[position, value]| *position += *value);
        }
        // SAFETY: Table components are separate arrays with a value for each row, and every row matches.
        self.batches([Position::INDEX, T::INDEX], |batch, [positions, values]| unsafe {
            let count = batch.count as usize;
            accumulate_slices(
                slice::from_raw_parts_mut(positions.data, count),
                slice::from_raw_parts(values.data, count),
            );
        });
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        self.rows([Position::INDEX, T::INDEX, U::INDEX], |[position, a, b]| *position += product(*a, *b));
    }

    fn digest<T: Value>(&mut self) -> u64 {
        let mut sum = 0;
        self.rows([T::INDEX], |[value]| sum += digest(*value));
        sum
    }
}

impl Gather for Abi {
    fn gather_positions(&mut self, entities: &[u64], positions: &mut [Vec3]) {
        let (component, size) = (self.components[Position::INDEX], size_of_val(positions));
        let values = positions.as_mut_ptr();
        // SAFETY: each pointer goes with the size of its slice, and `found` may be null.
        unsafe {
            call!(self.tks_get_many(entities.as_ptr(), entities.len(), component, values, size, null_mut()))
        };
    }
}

impl Drop for Abi {
    fn drop(&mut self) {
        // SAFETY: it takes no pointer.
        unsafe { (self.exports.tks_world_destroy)(self.world) };
    }
}
