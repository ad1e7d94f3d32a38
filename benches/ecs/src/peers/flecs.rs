//! flecs through its C API, built for release, with cached queries. Loose components are `DontFragment`.

use std::collections::HashMap;
use std::{mem, slice};

use flecs_ecs_sys::*;
use tickstone::schema::Vec3;

use crate::contender::*;

const SIZE: usize = size_of::<Vec3>();

/// The world lives until this is dropped, which is what makes each call on it sound.
pub struct Flecs {
    world: *mut ecs_world_t,
    components: [ecs_entity_t; KINDS],
    queries: HashMap<Vec<usize>, *mut ecs_query_t>,
}

impl Flecs {
    /// Visits the results of a query for these kinds of component, of which the first may be written.
    fn results<const N: usize>(&mut self, kinds: [usize; N], mut visit: impl FnMut(&ecs_iter_t)) {
        let query = *self.queries.entry(kinds.to_vec()).or_insert_with(|| {
            let cache_kind = ecs_query_cache_kind_t_EcsQueryCacheAuto;
            let mut desc = ecs_query_desc_t { cache_kind, ..Default::default() };
            desc.terms.iter_mut().zip(kinds).for_each(|(term, kind)| term.id = self.components[kind]);
            // SAFETY: the world is alive, and the description is a local.
            unsafe { ecs_query_init(self.world, &desc) }
        });
        assert!(!query.is_null());
        // SAFETY: the query belongs to the world, and is iterated to its end.
        unsafe {
            let mut iterator = ecs_query_iter(self.world, query);
            while ecs_query_next(&mut iterator) {
                visit(&iterator);
            }
        }
    }

    /// Visits the results of a query for table components, as an array for each and their length.
    fn arrays<const N: usize>(&mut self, kinds: [usize; N], mut visit: impl FnMut([*mut Vec3; N], usize)) {
        self.results(kinds, |result| {
            // SAFETY: the result has a field of this size for each term.
            let array = |field| unsafe { ecs_field_w_size(result, SIZE, field as i8).cast() };
            visit(std::array::from_fn(array), result.count as usize);
        });
    }

    /// Visits the rows of a query for kinds of component, each with whether it is loose.
    fn rows<const N: usize>(&mut self, kinds: [(usize, bool); N], mut visit: impl FnMut([&mut Vec3; N])) {
        // SAFETY: each field is fetched as its storage demands, has a value for each row, and is a different component.
        self.results(kinds.map(|kind| kind.0), |result| unsafe {
            let arrays: [_; N] = std::array::from_fn(|field| {
                (!kinds[field].1).then(|| ecs_field_w_size(result, SIZE, field as i8).cast::<Vec3>())
            });
            for row in 0..result.count {
                visit(std::array::from_fn(|field| match arrays[field] {
                    Some(array) => &mut *array.add(row as usize),
                    None => &mut *ecs_field_at_w_size(result, SIZE, field as i8, row).cast(),
                }));
            }
        });
    }
}

fn kind<T: Value>() -> (usize, bool) {
    (T::INDEX, T::IS_LOOSE)
}

impl Ecs for Flecs {
    const NAME: &str = "flecs";
    type Entity = ecs_entity_t;

    fn new() -> Self {
        // SAFETY: it takes no arguments.
        Self { world: unsafe { ecs_mini() }, components: [0; KINDS], queries: HashMap::new() }
    }

    fn register<T: Value>(&mut self) {
        // SAFETY: the world is alive, and zeros are the defaults of a description.
        unsafe {
            let mut desc: ecs_component_desc_t = mem::zeroed();
            (desc.type_.size, desc.type_.alignment) = (SIZE as i32, align_of::<Vec3>() as i32);
            desc.entity = ecs_new_low_id(self.world);
            self.components[T::INDEX] = ecs_component_init(self.world, &desc);
            if T::IS_LOOSE {
                ecs_add_id(self.world, desc.entity, EcsDontFragment);
            }
        }
    }

    fn spawn_many(&mut self, positions: &[Position], velocities: &[Velocity]) -> Vec<ecs_entity_t> {
        assert_eq!(positions.len(), velocities.len());
        let mut data = [positions.as_ptr().cast_mut().cast(), velocities.as_ptr().cast_mut().cast()];
        // SAFETY: flecs only reads the arrays, which have `count` values, and returns as many entities.
        unsafe {
            let mut desc =
                ecs_bulk_desc_t { count: positions.len() as i32, data: data.as_mut_ptr(), ..mem::zeroed() };
            desc.ids[..2]
                .copy_from_slice(&[self.components[Position::INDEX], self.components[Velocity::INDEX]]);
            slice::from_raw_parts(ecs_bulk_init(self.world, &desc), positions.len()).to_vec()
        }
    }

    fn destroy(&mut self, entity: ecs_entity_t) {
        // SAFETY: the world is alive, and the workloads pass only living entities.
        unsafe { ecs_delete(self.world, entity) };
    }

    #[inline]
    fn add<T: Value>(&mut self, entity: ecs_entity_t, value: T) {
        // SAFETY: as in `destroy`, and the value has that size.
        unsafe { ecs_set_id(self.world, entity, self.components[T::INDEX], SIZE, (&raw const value).cast()) };
    }

    #[inline]
    fn remove<T: Value>(&mut self, entity: ecs_entity_t) {
        // SAFETY: as in `destroy`.
        unsafe { ecs_remove_id(self.world, entity, self.components[T::INDEX]) };
    }

    fn accumulate<T: Value>(&mut self) {
        if T::IS_LOOSE {
            return self.rows([kind::<Position>(), kind::<T>()], |[position, value]| *position += *value);
        }
        // SAFETY: the arrays are separate, and have that length.
        self.arrays([Position::INDEX, T::INDEX], |[positions, values], count| unsafe {
            accumulate_slices(
                slice::from_raw_parts_mut(positions, count),
                slice::from_raw_parts(values, count),
            );
        });
    }

    fn accumulate_product<T: Value, U: Value>(&mut self) {
        if T::IS_LOOSE || U::IS_LOOSE {
            let kinds = [kind::<Position>(), kind::<T>(), kind::<U>()];
            return self.rows(kinds, |[position, a, b]| *position += product(*a, *b));
        }
        // SAFETY: the arrays are separate, and have that length.
        self.arrays([Position::INDEX, T::INDEX, U::INDEX], |[positions, a, b], count| unsafe {
            let [a, b] = [a, b].map(|array| slice::from_raw_parts(array, count));
            accumulate_product_slices(slice::from_raw_parts_mut(positions, count), a, b);
        });
    }

    fn digest<T: Value>(&mut self) -> u64 {
        let mut sum = 0;
        self.rows([kind::<T>()], |[value]| sum += digest(*value));
        sum
    }
}

impl Gather for Flecs {
    fn gather_positions(&mut self, entities: &[ecs_entity_t], positions: &mut [Vec3]) {
        let component = self.components[Position::INDEX];
        for (position, &entity) in positions.iter_mut().zip(entities) {
            // SAFETY: as in `destroy`, and a pointer that is not null is to a position.
            let found = unsafe { ecs_get_id(self.world, entity, component).cast::<Vec3>().as_ref() };
            *position = found.copied().unwrap_or(Vec3::ZERO);
        }
    }
}

impl Drop for Flecs {
    fn drop(&mut self) {
        // SAFETY: nothing uses the world or its queries afterwards.
        unsafe {
            self.queries.values().for_each(|&query| ecs_query_fini(query));
            ecs_fini(self.world);
        }
    }
}
