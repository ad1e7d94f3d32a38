//! Reading values that were packed under an older description into today's layout.
//!
//! A [`Conversion`] is planned once for each saved component, and then run for each value. Where nothing changed
//! it comes down to one copy.

use std::fmt::Display;

use super::RestoreOptions;
use super::bytes::{Reader, expect};
use super::description::SavedDesc;
use super::number::Number;
use crate::ecs::ComponentId;
use crate::ecs::storage::MAX_BUFFER_BYTES;
use crate::error::{ensure, error};
use crate::schema::{ComponentDesc, Field, FieldKind, Scalar, bytes_at};
use crate::{Error, Result};

const F32: &FieldKind = &FieldKind::Scalar(Scalar::F32);
const BYTE: &FieldKind = &FieldKind::Scalar(Scalar::U8);

/// The error for what only [`RestoreOptions::allow_loss`] lets through.
#[cold]
pub(super) fn would_lose(what: impl Display) -> Error {
    error!(Incompatible, "{what}; restore with the option to allow loss if that is acceptable")
}

/// Takes bytes of a packed value, and puts what they mean at an offset of the new one.
enum Step {
    Copy { offset: usize, length: usize },
    Skip { length: usize },
    Number { from: Scalar, to: Scalar, offset: usize, field: String },
    Repeat(Box<Repeat>),
}

/// The steps for a string, list, array or vector.
struct Repeat {
    saved_capacity: usize,
    is_saved_with_count: bool,
    /// Where the elements go; `None` if the field is gone.
    target: Option<Target>,
    /// Passes an element by.
    skip: Vec<Step>,
}

struct Target {
    field: String,
    count_at: Option<usize>,
    first: usize,
    stride: usize,
    capacity: usize,
    is_text: bool,
    element: Vec<Step>,
}

/// A kind that has elements.
struct Sequence<'a> {
    element: &'a FieldKind,
    capacity: usize,
    has_count: bool,
    first: usize,
    stride: usize,
}

impl<'a> Sequence<'a> {
    fn of(kind: &'a FieldKind) -> Option<Self> {
        let floats = |capacity| Self { element: F32, capacity, has_count: false, first: 0, stride: 4 };
        Some(match kind {
            FieldKind::Vec2 => floats(2),
            FieldKind::Vec3 => floats(3),
            FieldKind::Vec4 | FieldKind::Quat => floats(4),
            &FieldKind::String(capacity) => {
                Self { element: BYTE, capacity, has_count: true, first: 4, stride: 1 }
            }
            FieldKind::List(elements) | FieldKind::Array(elements) => Self {
                element: &elements.kind,
                capacity: elements.capacity,
                has_count: matches!(kind, FieldKind::List(_)),
                first: elements.first,
                stride: elements.stride,
            },
            _ => return None,
        })
    }

    /// Whether the elements of one kind mean the same in the other. Three angles are no rotation, and bytes no text.
    fn are_alike(saved: &FieldKind, now: &FieldKind) -> bool {
        use FieldKind::{Array, List, Quat, String, Vec2, Vec3, Vec4};
        matches!(
            (saved, now),
            (String(_), String(_))
                | (Quat | Vec4, Quat | Vec4)
                | (Vec2 | Vec3 | Vec4 | List(_) | Array(_), Vec2 | Vec3 | Vec4 | List(_) | Array(_))
        )
    }
}

fn describe(kind: &FieldKind) -> String {
    match kind {
        FieldKind::Scalar(scalar) => format!("{scalar:?}"),
        FieldKind::Enum(scalar) => format!("an enum of {scalar:?}"),
        FieldKind::Struct(_) => "a struct".into(),
        FieldKind::String(_) => "a string".into(),
        FieldKind::List(_) => "a list".into(),
        FieldKind::Array(_) => "an array".into(),
        _ => format!("{kind:?}"),
    }
}

fn push(steps: &mut Vec<Step>, step: Step) {
    match (steps.last_mut(), step) {
        (Some(Step::Skip { length }), Step::Skip { length: more }) => *length = length.saturating_add(more),
        (Some(Step::Copy { offset, length }), Step::Copy { offset: next, length: more })
            if *offset + *length == next =>
        {
            *length += more;
        }
        (_, step) => steps.push(step),
    }
}

/// Whether the steps copy exactly the bytes from 0 to `size`.
fn copies_whole(steps: &[Step], size: usize) -> bool {
    matches!(steps, [Step::Copy { offset: 0, length }] if *length == size)
}

fn plan_skip(saved: &FieldKind, steps: &mut Vec<Step>) {
    if let FieldKind::Struct(fields) = saved {
        fields.iter().for_each(|field| plan_skip(&field.kind, steps));
    } else if let Some(sequence) = Sequence::of(saved) {
        plan_repeat(&sequence, None, steps);
    } else {
        push(steps, Step::Skip { length: saved.extent() });
    }
}

fn plan_repeat(saved: &Sequence<'_>, target: Option<Target>, steps: &mut Vec<Step>) {
    let mut skip = Vec::new();
    plan_skip(saved.element, &mut skip);
    // Every step takes at least a byte, so that the work is bounded by the size of the save.
    if saved.has_count || !skip.is_empty() {
        let repeat =
            Repeat { saved_capacity: saved.capacity, is_saved_with_count: saved.has_count, target, skip };
        steps.push(Step::Repeat(Box::new(repeat)));
    }
}

/// For each saved field, the index of the field that takes its value.
///
/// A field takes the one of its own name, or failing that of a former name. A former name comes before another
/// field's own: when `a` became `b` and a new `a` was added, a save without a `b` holds the old `a`.
fn match_fields(saved: &[Field], now: &[Field]) -> Vec<Option<usize>> {
    let position = |name: &String| saved.iter().position(|field| field.name == *name);
    let (mut takers, mut seekers) = (vec![None; saved.len()], Vec::new());
    for (index, field) in now.iter().enumerate().rev() {
        match position(&field.name) {
            Some(place) => takers[place] = Some(index),
            None => seekers.push(index),
        }
    }
    let mut is_renamed = vec![false; saved.len()];
    while let Some(index) = seekers.pop() {
        if let Some(place) =
            now[index].former_names.iter().filter_map(position).find(|&place| !is_renamed[place])
        {
            is_renamed[place] = true;
            seekers.extend(takers[place].replace(index));
        }
    }
    takers
}

struct Planner<'a> {
    allow_loss: bool,
    notes: &'a mut Vec<String>,
}

impl Planner<'_> {
    fn fields(
        &mut self,
        saved: &[Field],
        now: &[Field],
        offset: usize,
        path: &str,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        for (old, taker) in saved.iter().zip(match_fields(saved, now)) {
            if let Some(field) = taker.map(|index| &now[index]).filter(|field| !field.transient) {
                self.kind(
                    &old.kind,
                    &field.kind,
                    offset + field.offset,
                    &format!("{path}.{}", field.name),
                    steps,
                )?;
            } else {
                self.notes
                    .push(format!("'{path}.{}' is no longer a saved field, and was left out", old.name));
                plan_skip(&old.kind, steps);
            }
        }
        Ok(())
    }

    fn kind(
        &mut self,
        saved: &FieldKind,
        now: &FieldKind,
        offset: usize,
        path: &str,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        use FieldKind::{Asset, Entity, Enum, Scalar, Struct};
        match (saved, now) {
            (Struct(saved), Struct(now)) => self.fields(saved, now, offset, path, steps)?,
            (Entity, Entity) | (Asset, Asset) => push(steps, Step::Copy { offset, length: now.extent() }),
            (&(Scalar(from) | Enum(from)), &(Scalar(to) | Enum(to))) => {
                if from == to {
                    push(steps, Step::Copy { offset, length: to.size() });
                } else {
                    self.notes.push(format!("'{path}' was converted from {from:?} to {to:?}"));
                    steps.push(Step::Number { from, to, offset, field: path.into() });
                }
            }
            _ if Sequence::are_alike(saved, now) => self.sequence(saved, now, offset, path, steps)?,
            _ => {
                let change =
                    format!("'{path}' was saved as {} and is {} now", describe(saved), describe(now));
                if !self.allow_loss {
                    return Err(would_lose(format_args!("{change}, so it would take its default")));
                }
                self.notes.push(format!("{change}, so it took its default"));
                plan_skip(saved, steps);
            }
        }
        Ok(())
    }

    fn sequence(
        &mut self,
        saved: &FieldKind,
        now: &FieldKind,
        offset: usize,
        path: &str,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let is_text = matches!(now, FieldKind::String(_));
        let (saved, now) = Sequence::of(saved).zip(Sequence::of(now)).expect("alike kinds have elements");
        let Sequence { capacity, stride, .. } = now;
        let (first, mut element) = (offset + now.first, Vec::new());
        self.kind(saved.element, now.element, 0, path, &mut element)?;
        if capacity < saved.capacity {
            self.notes.push(format!("the capacity of '{path}' fell from {} to {capacity}", saved.capacity));
        }
        if !saved.has_count && !now.has_count && saved.capacity <= capacity && copies_whole(&element, stride)
        {
            push(steps, Step::Copy { offset: first, length: saved.capacity * stride });
        } else {
            let count_at = now.has_count.then_some(offset);
            let target = Target { field: path.into(), count_at, first, stride, capacity, is_text, element };
            plan_repeat(&saved, Some(target), steps);
        }
        Ok(())
    }
}

/// How to read the saved values of one component.
pub(crate) struct Conversion {
    pub(crate) component: ComponentId,
    steps: Vec<Step>,
    default: Vec<u8>,
    was_buffer: bool,
    is_buffer: bool,
    allow_loss: bool,
    is_verbatim: bool,
    /// Whether reading gives the saved bytes, unconverted.
    is_raw: bool,
}

impl Conversion {
    /// Appends to `notes` a line for each change that the values will undergo.
    pub(super) fn plan(
        saved: &SavedDesc<'_>,
        component: ComponentId,
        desc: &ComponentDesc,
        &RestoreOptions { allow_loss, host_converts, .. }: &RestoreOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        ensure!(
            desc.buffer || !saved.buffer,
            Incompatible,
            "'{}' was saved as a buffer and is a single value now; give the new component another name",
            desc.name
        );
        let mut steps = Vec::new();
        if !saved.host_saved && !desc.host_saved {
            Planner { allow_loss, notes }.fields(&saved.fields, &desc.fields, 0, &desc.name, &mut steps)?;
        } else if saved.host_saved != desc.host_saved {
            saved.fields.iter().for_each(|field| plan_skip(&field.kind, &mut steps));
            if !host_converts && (saved.host_saved || !saved.fields.is_empty()) {
                let change =
                    format!("'{}' changed between plain data and an object that the host saves", desc.name);
                if !allow_loss {
                    return Err(would_lose(format_args!("{change}, so it would take its default")));
                }
                notes.push(format!("{change}, so it took its default"));
            }
        }
        let is_verbatim = copies_whole(&steps, desc.size) || steps.is_empty() && desc.size == 0;
        let (default, was_buffer, is_buffer) = (desc.default.clone(), saved.buffer, desc.buffer);
        Ok(Self { component, steps, default, was_buffer, is_buffer, allow_loss, is_verbatim, is_raw: false })
    }

    /// Reads single values with these fields just as they were saved.
    pub(super) fn raw(component: ComponentId, saved: &[Field]) -> Self {
        let mut steps = Vec::new();
        saved.iter().for_each(|field| plan_skip(&field.kind, &mut steps));
        Self {
            component,
            steps,
            default: Vec::new(),
            was_buffer: false,
            is_buffer: false,
            allow_loss: false,
            is_verbatim: false,
            is_raw: true,
        }
    }

    /// Whether saved values, one after another, are already what a column holds.
    pub(super) fn is_verbatim(&self) -> bool {
        self.is_verbatim && !self.is_buffer
    }

    /// Reads one value, or one buffer's elements.
    #[inline]
    pub(crate) fn read<'a, 'save: 'a>(
        &self,
        input: &mut Reader<'save>,
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8]> {
        let (mut count, size) = (1, self.default.len());
        if self.was_buffer {
            count = input.count()?;
            ensure!(
                count.saturating_mul(size) <= MAX_BUFFER_BYTES,
                LimitReached,
                "a buffer of {count} elements would pass the limit of {MAX_BUFFER_BYTES} bytes"
            );
            input.take(if self.steps.is_empty() { count } else { 0 })?;
        }
        if self.is_verbatim {
            return input.take(count * size);
        }
        if self.is_raw {
            let before = input.rest();
            self.run(&self.steps, input, &mut [])?;
            return Ok(&before[..before.len() - input.rest().len()]);
        }
        scratch.clear();
        for index in 0..count {
            scratch.extend_from_slice(&self.default);
            self.run(&self.steps, input, &mut scratch[index * size..])?;
        }
        Ok(scratch)
    }

    fn run(&self, steps: &[Step], input: &mut Reader<'_>, value: &mut [u8]) -> Result<()> {
        for step in steps {
            match *step {
                Step::Copy { offset, length } => {
                    value[offset..offset + length].copy_from_slice(input.take(length)?)
                }
                Step::Skip { length } => _ = input.take(length)?,
                Step::Number { from, to, offset, ref field } => {
                    let number = Number::read(from, input.take(from.size())?);
                    if !number.write(to, &mut value[offset..]) && !self.allow_loss {
                        return Err(would_lose(format_args!(
                            "'{field}' is {number}, which {to:?} cannot hold"
                        )));
                    }
                }
                Step::Repeat(ref repeat) => self.run_repeat(repeat, input, value)?,
            }
        }
        Ok(())
    }

    fn run_repeat(&self, repeat: &Repeat, input: &mut Reader<'_>, value: &mut [u8]) -> Result<()> {
        let mut count = repeat.saved_capacity;
        if repeat.is_saved_with_count {
            count = u32::from_le_bytes(bytes_at(input.take(4)?, 0)) as usize;
            expect(count <= repeat.saved_capacity, "a list is longer than its capacity")?;
        }
        let Some(target) = &repeat.target else { return self.skip(&repeat.skip, count, input) };
        let mut kept = count.min(target.capacity);
        // Text is cut between characters.
        while target.is_text
            && kept > 0
            && kept < count
            && input.rest().get(kept).is_some_and(|byte| byte & 0xC0 == 0x80)
        {
            kept -= 1;
        }
        if let Some(offset) = target.count_at {
            value[offset..offset + 4].copy_from_slice(&(kept as u32).to_le_bytes());
        }
        let elements = &mut value[target.first..target.first + kept * target.stride];
        if copies_whole(&target.element, target.stride) {
            elements.copy_from_slice(input.take(elements.len())?);
        } else if !target.element.is_empty() {
            elements
                .chunks_exact_mut(target.stride)
                .try_for_each(|element| self.run(&target.element, input, element))?;
        }
        if kept < count {
            let before = input.rest();
            self.skip(&repeat.skip, count - kept, input)?;
            let surplus = &before[..before.len() - input.rest().len()];
            // Zeros at the end of an array or vector are no information; in a list they are.
            let is_lost = repeat.is_saved_with_count || surplus.iter().any(|&byte| byte != 0);
            if is_lost && !self.allow_loss {
                let Target { field, capacity, .. } = target;
                return Err(would_lose(format_args!(
                    "'{field}' has a length of {count}, and now room for {capacity}"
                )));
            }
        }
        Ok(())
    }

    fn skip(&self, element: &[Step], count: usize, input: &mut Reader<'_>) -> Result<()> {
        match *element {
            [] => Ok(()),
            [Step::Skip { length }] => input.take(length.saturating_mul(count)).map(drop),
            _ => (0..count).try_for_each(|_| self.run(element, input, &mut [])),
        }
    }
}
