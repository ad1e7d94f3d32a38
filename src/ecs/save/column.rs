//! One component's saved values for a list of entities.

use super::bytes::{Reader, expect};
use super::convert::Conversion;
use crate::Result;
use crate::ecs::Entity;

const ENABLED: u8 = 1;
const DISABLED: u8 = 2;

#[derive(Clone, Copy)]
pub(super) struct SavedColumn<'a> {
    /// Two bits for each row, unless every row holds an enabled value.
    pub(super) states: Option<&'a [u8]>,
    /// Whether one value stands for every row.
    pub(super) is_shared: bool,
    pub(super) values: Reader<'a>,
}

impl<'a> SavedColumn<'a> {
    pub(super) fn read(input: &mut Reader<'a>, rows: usize, is_shared: bool) -> Result<Self> {
        let states = if input.flag()? { Some(input.take(rows.div_ceil(4))?) } else { None };
        expect(!is_shared || states.is_none(), "a shared value has states")?;
        Ok(Self { states, is_shared, values: input.block()? })
    }

    /// Whether no row holds a value.
    pub(super) fn is_vacant(&self) -> bool {
        self.states.is_some_and(|states| states.iter().all(|&four| four == 0))
    }

    /// Whether `values` is exactly what the rows of a table's column hold.
    pub(super) fn is_verbatim(&self, conversion: &Conversion) -> bool {
        conversion.is_verbatim() && self.states.is_none() && !self.is_shared
    }

    /// Calls `visit` with each entity that holds a value, the value, and whether it is enabled.
    #[inline]
    pub(super) fn for_each(
        &self,
        entities: &[Entity],
        conversion: &Conversion,
        mut visit: impl FnMut(Entity, &[u8], bool) -> Result<()>,
    ) -> Result<()> {
        let (mut input, mut scratch) = (self.values, Vec::new());
        if self.is_shared {
            let value = conversion.read(&mut input, &mut scratch)?;
            entities.iter().try_for_each(|&entity| visit(entity, value, true))?;
            return input.finish();
        }
        for (row, &entity) in entities.iter().enumerate() {
            let state = self.states.map_or(ENABLED, |states| states[row / 4] >> (row % 4 * 2) & 3);
            expect(state <= DISABLED, "a value is both enabled and disabled")?;
            if state != 0 {
                let value = conversion.read(&mut input, &mut scratch);
                value
                    .and_then(|value| visit(entity, value, state == ENABLED))
                    .map_err(|error| error.within(format_args!("entity {entity}")))?;
            }
        }
        input.finish()
    }
}
