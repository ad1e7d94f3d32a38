//! What a world was given besides its state. `asset` fills it in and `net` compares it, and neither knows the other.

pub(crate) struct ManifestEntry {
    pub id: u64,
    pub hash: u64,
    pub name: Box<str>,
}

#[derive(Default)]
pub(crate) struct Manifest {
    /// Of every entry. It is zero when there are none.
    pub hash: u64,
    /// In order of id.
    pub entries: Vec<ManifestEntry>,
}
