//! Finding an id that two rows have, without holding every id in memory.

use std::collections::{HashMap, HashSet};
use std::io::{BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use crate::cell::hash;
use crate::source::{Data, Row};
use crate::words::quoted;
use crate::{Error, Result};

/// The hashes of all ids, in buckets that move to disk as they grow and are searched one by one.
pub(super) struct Hashes(Vec<BufWriter<SpooledTempFile>>);

impl Hashes {
    const BUCKETS: usize = 64;
    /// One true duplicate is enough, and false ones are very rare.
    const SUSPECTS: usize = 1 << 16;

    pub(super) fn new() -> Self {
        let bucket = |_| BufWriter::new(tempfile::spooled_tempfile(1 << 16));
        Self((0..Self::BUCKETS).map(bucket).collect())
    }

    pub(super) fn add(&mut self, hash: u64) -> Result<()> {
        let bucket = &mut self.0[hash as usize % Self::BUCKETS];
        (bucket.write_all(&hash.to_ne_bytes())).map_err(Error::writing)
    }

    /// Looks again at the rows whose hashes are repeated, if any are.
    pub(super) fn refuse_duplicates(self, data: &Data, column: usize) -> Result<()> {
        let repeated = self.repeated().map_err(Error::writing)?;
        if repeated.is_empty() {
            return Ok(());
        }
        let suspect = |row: Row| {
            let id = row.cell(column).text();
            Ok((repeated.contains(&hash(&id))).then(|| (id.into_owned(), row.place)))
        };
        let mut seen = HashMap::new();
        data.for_each(column + 1, suspect, |(id, place)| {
            let Some(first) = seen.insert(id.clone(), place) else {
                return Ok(());
            };
            let id = quoted(&id);
            let message = format!("the id {id} is also at {first}; give each row its own");
            Err(data.blame(Error::input("duplicate-id", message).at(place)))
        })?;
        Ok(())
    }

    fn repeated(self) -> std::io::Result<HashSet<u64>> {
        let mut repeated = HashSet::new();
        for bucket in self.0 {
            let (mut file, mut bytes) = (bucket.into_inner()?, Vec::new());
            file.rewind()?;
            file.read_to_end(&mut bytes)?;
            let (hashes, _) = bytes.as_chunks_mut::<8>();
            hashes.sort_unstable();
            let twins = hashes.windows(2).filter(|pair| pair[0] == pair[1]);
            repeated.extend((twins.map(|pair| u64::from_ne_bytes(pair[0]))).take(Self::SUSPECTS));
        }
        Ok(repeated)
    }
}
