//! The header that tells a file's kind and version, and whether it is whole.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Reader;
use crate::Result;
use crate::error::ensure;
use crate::schema::bytes_at;

const VERSION_AT: usize = 8;
const LENGTH_AT: usize = 12;
const CHECKSUM_AT: usize = 20;
const HEADER_BYTES: usize = 28;

/// One kind of file.
pub(crate) struct Envelope {
    /// Its first eight bytes.
    pub(crate) magic: &'static str,
    /// What messages call it.
    pub(crate) noun: &'static str,
    /// The version that is written, and the newest that is read.
    pub(crate) version: u32,
}

fn checksum_of(file: &[u8], version: u32) -> u64 {
    xxh3_64_with_seed(&file[HEADER_BYTES..], version.into())
}

impl Envelope {
    /// Replaces the contents of `out` with a header and the body that `write` appends.
    pub(crate) fn write(&self, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        out.clear();
        out.extend_from_slice(self.magic.as_bytes());
        out.extend_from_slice(&self.version.to_le_bytes());
        out.resize(HEADER_BYTES, 0);
        write(out);
        let (length, checksum) = (out.len() as u64, checksum_of(out, self.version));
        out[LENGTH_AT..CHECKSUM_AT].copy_from_slice(&length.to_le_bytes());
        out[CHECKSUM_AT..HEADER_BYTES].copy_from_slice(&checksum.to_le_bytes());
    }

    /// Checks the header, and returns a reader of the body.
    pub(crate) fn open<'a>(&self, file: &'a [u8]) -> Result<Reader<'a>> {
        let (&Self { magic, noun, version: newest }, given) = (self, file.len());
        ensure!(given > 0, Corrupt, "the {noun} is empty");
        ensure!(
            magic.as_bytes().starts_with(&file[..given.min(magic.len())]),
            Corrupt,
            "this is not a Tickstone {noun}: it does not start with {magic}"
        );
        ensure!(
            given >= HEADER_BYTES,
            Corrupt,
            "the {noun} is cut short: its {given} bytes end inside the header"
        );
        let version = u32::from_le_bytes(bytes_at(file, VERSION_AT));
        ensure!(
            version <= newest,
            Incompatible,
            "the {noun} has format version {version}, and this library reads up to {newest}; open it with a newer one"
        );
        let length = u64::from_le_bytes(bytes_at(file, LENGTH_AT));
        ensure!(
            given as u64 >= length,
            Corrupt,
            "the {noun} is cut short: it has {given} of its {length} bytes"
        );
        ensure!(
            given as u64 == length,
            Corrupt,
            "the {noun} has {given} bytes, but was written with {length}; was it handled as text, or appended to?"
        );
        let is_intact =
            version != 0 && checksum_of(file, version) == u64::from_le_bytes(bytes_at(file, CHECKSUM_AT));
        ensure!(is_intact, Corrupt, "the {noun} is damaged: its checksum does not match");
        Ok(Reader::new(&file[HEADER_BYTES..]))
    }
}
