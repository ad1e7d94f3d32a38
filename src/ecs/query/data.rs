//! The Rust types that a query can yield or filter by.

use std::marker::PhantomData;
use std::ops::Range;

use super::{BatchColumn, Term};
use crate::Result;
use crate::ecs::storage::BufferHeader;
use crate::ecs::typed::for_tuples;
use crate::ecs::{BufferWriter, Entity, World};
use crate::error::ensure;
use crate::schema::Component;

/// What a query yields for each entity: [`Entity`], `&T`, `&mut T`, an `Option` of either, [`Buffer`],
/// [`BufferMut`], or a tuple of up to twelve of those.
pub trait QueryData: sealed::Data {}
impl<T: sealed::Data> QueryData for T {}

/// What a query can also yield as slices: [`Entity`], `&T`, `&mut T`, or a tuple of those.
pub trait SpanData: sealed::Span {}
impl<T: sealed::Span> SpanData for T {}

/// What narrows a query and yields nothing: [`With`], [`Without`], [`Changed`], or a tuple of those.
pub trait Filter: sealed::Filter {}
impl<T: sealed::Filter> Filter for T {}

/// Yields the elements of an entity's buffer, as `&[T]`.
pub struct Buffer<T>(PhantomData<T>);
/// Yields an entity's buffer as a [`BufferWriter`].
pub struct BufferMut<T>(PhantomData<T>);
/// Matches entities that have `T`, enabled.
pub struct With<T>(PhantomData<T>);
/// Matches entities that lack `T`, or have it disabled.
pub struct Without<T>(PhantomData<T>);
/// Matches entities whose `T` may have been written since the query last ran; several match if any one does.
/// Changes are tracked for 64 rows at a time, so it can also match the neighbours of one that changed.
pub struct Changed<T>(PhantomData<T>);

pub(super) mod sealed {
    use super::*;

    /// Every unsafe method needs the query to be open, and the columns to be those of the type's own terms.
    pub trait Data {
        type Item<'a>;
        type Columns: Copy;

        fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()>;
        /// Copies the type's columns and moves `next` past them.
        unsafe fn columns(next: &mut *const BatchColumn) -> Self::Columns;
        /// Whether every column is a plain array.
        fn are_arrays(columns: &Self::Columns) -> bool;
        /// The row must match and be fetched once, and `ARRAY` implies `are_arrays`.
        unsafe fn fetch<'a, const ARRAY: bool>(
            columns: &Self::Columns,
            entities: *const Entity,
            row: usize,
        ) -> Self::Item<'a>;
    }

    pub trait Span: Data {
        type Slices<'a>;

        /// The rows must match and be fetched once. There may be several only if `are_arrays`.
        unsafe fn slices<'a>(
            columns: &Self::Columns,
            entities: *const Entity,
            rows: Range<usize>,
        ) -> Self::Slices<'a>;
    }

    pub trait Filter {
        fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()>;
    }
}

impl sealed::Data for Entity {
    type Item<'a> = Entity;
    type Columns = ();

    fn terms(_: &mut World, _: &mut Vec<Term>) -> Result<()> {
        Ok(())
    }

    unsafe fn columns(_: &mut *const BatchColumn) {}

    fn are_arrays((): &()) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn fetch<'a, const ARRAY: bool>((): &(), entities: *const Entity, row: usize) -> Self::Item<'a> {
        // SAFETY: the row is in the batch.
        unsafe { *entities.add(row) }
    }
}

impl sealed::Span for Entity {
    type Slices<'a> = &'a [Entity];

    #[inline(always)]
    unsafe fn slices<'a>((): &(), entities: *const Entity, rows: Range<usize>) -> &'a [Entity] {
        // SAFETY: the rows are in the batch.
        unsafe { std::slice::from_raw_parts(entities.add(rows.start), rows.len()) }
    }
}

/// Implements `Data` for a type with one term, whose column holds `$stored`.
macro_rules! one_term {
    ($type:ty => $item:ty, $stored:ty, $flags:expr, buffer: $buffer:expr, |$column:ident, $row:ident, $address:ident| $fetch:expr) => {
        impl<T: Component> sealed::Data for $type {
            type Item<'a> = $item;
            type Columns = BatchColumn;

            fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()> {
                let component = world.register::<T>()?;
                terms.push(Term { component, flags: $flags });
                world.check_is_buffer(component, $buffer)
            }

            #[inline(always)]
            unsafe fn columns(next: &mut *const BatchColumn) -> BatchColumn {
                // SAFETY: the batch has a column for this term.
                unsafe { *std::mem::replace(next, next.add(1)) }
            }

            #[inline(always)]
            fn are_arrays(column: &BatchColumn) -> bool {
                column.is_array_of::<$stored>()
            }

            #[inline(always)]
            unsafe fn fetch<'a, const ARRAY: bool>(
                $column: &BatchColumn,
                entities: *const Entity,
                $row: usize,
            ) -> $item {
                // SAFETY: the row has a value of this type, and a plan names each component once, so nothing
                // else borrows it.
                unsafe {
                    let $address = || $column.address::<$stored, ARRAY>(entities, $row);
                    $fetch
                }
            }
        }
    };
}

one_term!(&T => &'a T, T, 0, buffer: false, |column, row, address| &*address());
one_term!(&mut T => &'a mut T, T, Term::WRITE, buffer: false, |column, row, address| &mut *address());
one_term!(Option<&T> => Option<&'a T>, T, Term::OPTIONAL, buffer: false,
    |column, row, address| column.has(row).then(|| &*address()));
one_term!(Option<&mut T> => Option<&'a mut T>, T, Term::OPTIONAL | Term::WRITE, buffer: false,
    |column, row, address| column.has(row).then(|| &mut *address()));
one_term!(Buffer<T> => &'a [T], BufferHeader, 0, buffer: true,
    |column, row, address| bytemuck::cast_slice((*address()).bytes(size_of::<T>())));
one_term!(BufferMut<T> => BufferWriter<'a, T>, BufferHeader, Term::WRITE, buffer: true,
    |column, row, address| BufferWriter::new(&mut *address(), &*column.store));

impl<T: Component> sealed::Span for &T {
    type Slices<'a> = &'a [T];

    #[inline(always)]
    unsafe fn slices<'a>(column: &BatchColumn, entities: *const Entity, rows: Range<usize>) -> &'a [T] {
        // SAFETY: the rows hold consecutive values.
        unsafe { std::slice::from_raw_parts(column.address::<T, false>(entities, rows.start), rows.len()) }
    }
}

impl<T: Component> sealed::Span for &mut T {
    type Slices<'a> = &'a mut [T];

    #[inline(always)]
    unsafe fn slices<'a>(column: &BatchColumn, entities: *const Entity, rows: Range<usize>) -> &'a mut [T] {
        // SAFETY: the rows hold consecutive values that nothing else borrows.
        unsafe {
            std::slice::from_raw_parts_mut(column.address::<T, false>(entities, rows.start), rows.len())
        }
    }
}

/// Adds a filter's flags to the term that the query has for `T`, or else adds a term.
fn narrow<T: Component>(world: &mut World, terms: &mut Vec<Term>, flags: u32) -> Result<()> {
    let component = world.register::<T>()?;
    let Some(term) = terms.iter_mut().find(|term| term.component == component) else {
        terms.push(Term { component, flags });
        return Ok(());
    };
    let is_consistent = (term.flags | flags) & Term::WITHOUT == 0;
    ensure!(is_consistent, InvalidArgument, "the query names '{}' twice", world.stores[component].desc.name);
    term.flags = if flags == 0 { term.flags & !Term::OPTIONAL } else { term.flags | flags };
    Ok(())
}

macro_rules! filters {
    ($($type:ident => $flags:expr),*) => {$(
        impl<T: Component> sealed::Filter for $type<T> {
            fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()> {
                narrow::<T>(world, terms, $flags)
            }
        }
    )*};
}
filters!(With => 0, Without => Term::WITHOUT, Changed => Term::CHANGED);

macro_rules! tuple {
    ($($T:ident)*) => {
        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($T: sealed::Data),*> sealed::Data for ($($T,)*) {
            type Item<'a> = ($($T::Item<'a>,)*);
            type Columns = ($($T::Columns,)*);

            fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()> {
                $($T::terms(world, terms)?;)*
                Ok(())
            }

            #[inline(always)]
            unsafe fn columns(next: &mut *const BatchColumn) -> Self::Columns {
                // SAFETY: the parts take their columns in the order in which they gave their terms.
                unsafe { ($($T::columns(next),)*) }
            }

            #[inline(always)]
            fn are_arrays(($($T,)*): &Self::Columns) -> bool {
                true $(&& $T::are_arrays($T))*
            }

            #[inline(always)]
            unsafe fn fetch<'a, const ARRAY: bool>(($($T,)*): &Self::Columns, entities: *const Entity, row: usize) -> Self::Item<'a> {
                // SAFETY: the caller's promise holds for each part.
                unsafe { ($($T::fetch::<ARRAY>($T, entities, row),)*) }
            }
        }

        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit)]
        impl<$($T: sealed::Span),*> sealed::Span for ($($T,)*) {
            type Slices<'a> = ($($T::Slices<'a>,)*);

            #[inline(always)]
            unsafe fn slices<'a>(($($T,)*): &Self::Columns, entities: *const Entity, rows: Range<usize>) -> Self::Slices<'a> {
                // SAFETY: the caller's promise holds for each part.
                unsafe { ($($T::slices($T, entities, rows.clone()),)*) }
            }
        }

        #[allow(unused_variables)]
        impl<$($T: sealed::Filter),*> sealed::Filter for ($($T,)*) {
            fn terms(world: &mut World, terms: &mut Vec<Term>) -> Result<()> {
                $($T::terms(world, terms)?;)*
                Ok(())
            }
        }
    };
}
for_tuples!(tuple);
