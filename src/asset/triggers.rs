//! The assets that hold a level's rules.

use super::Ref;

crate::asset_types! {
    /// One rule of a level.
    pub asset Trigger {}

    /// A level's rules.
    pub asset TriggerMap {
        /// The rules, in the order in which they are tried.
        triggers: Vec<Ref<Trigger>>,
    }
}
