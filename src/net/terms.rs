//! What two peers, or a replay and its player, must agree on, and what a server tells those that it accepts.

use std::collections::BTreeMap;

use super::exchange::Catalogue;
use super::options::MAX_SEND_INTERVAL;
use super::transport::wire::{Reader, put_number, put_prefixed};
use crate::Result;
use crate::error::{ensure, error};
use crate::snapshot::Schema;

/// A description of each networked type, by group and name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Terms(BTreeMap<(String, String), String>);

impl Terms {
    pub fn new(schema: &Schema, catalogue: &Catalogue, tick_rate: u32) -> Self {
        let rate = ["setting".to_owned(), "tick rate".to_owned(), tick_rate.to_string()];
        let entries = schema.describe().into_iter().chain(catalogue.describe()).chain([rate]);
        Self(entries.map(|[group, name, description]| ((group, name), description)).collect())
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        for ((group, name), description) in &self.0 {
            [group, name, description].iter().for_each(|text| put_prefixed(out, text.as_bytes()));
        }
    }

    pub fn read(mut reader: Reader<'_>) -> Result<Self> {
        let mut terms = BTreeMap::new();
        while !reader.0.is_empty() {
            terms.insert((reader.text()?.to_owned(), reader.text()?.to_owned()), reader.text()?.to_owned());
        }
        Ok(Self(terms))
    }

    /// The names and descriptions in one group.
    pub fn group<'a>(&'a self, wanted: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        let entries = self.0.range((wanted.to_owned(), String::new())..);
        entries.take_while(move |((group, _), _)| group == wanted).map(|((_, name), text)| (&**name, &**text))
    }

    /// Only what decides the words of a snapshot, if the inputs have the same names.
    pub fn of_state(&self) -> Self {
        let mut terms = self.clone();
        terms.0.retain(|(group, _), _| !["RPC", "cue", "input"].contains(&group.as_str()));
        terms
    }

    /// Fails with the first difference. `places` say where these terms and the others are, as "on the server".
    pub fn check(&self, other: &Self, [here, there]: [&str; 2]) -> Result<()> {
        let mut keys: Vec<_> = self.0.keys().chain(other.0.keys()).collect();
        // A missing replicator says more than its missing components do.
        keys.sort_by_key(|(group, _)| group.starts_with("in "));
        let Some(key @ (group, name)) = keys.into_iter().find(|key| self.0.get(key) != other.0.get(key))
        else {
            return Ok(());
        };
        Err(match (self.0.get(key), other.0.get(key)) {
            (Some(own), Some(theirs)) => {
                error!(Incompatible, "{group} '{name}' is {own} {here}, but {theirs} {there}")
            }
            (Some(_), None) => error!(Incompatible, "{group} '{name}' is {here}, but not {there}"),
            _ => error!(Incompatible, "{group} '{name}' is {there}, but not {here}"),
        })
    }
}

/// What a client must take over from its server.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Welcome {
    pub send_interval: u32,
    pub seed: u64,
}

impl Welcome {
    pub fn write(self, out: &mut Vec<u8>) {
        put_number(out, self.send_interval.into());
        put_number(out, self.seed);
    }

    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (interval, seed) = (reader.number()?, reader.number()?);
        ensure!(
            (1..=MAX_SEND_INTERVAL.into()).contains(&interval),
            Corrupt,
            "the send interval is {interval}"
        );
        Ok(Self { send_interval: interval as u32, seed })
    }
}
