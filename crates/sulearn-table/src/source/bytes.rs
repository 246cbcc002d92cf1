//! Bytes that can be read more than once, from any position.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;
use sulearn::Monitor;

use crate::limits::{FREE_UNPACKED_BYTES, UNPACKED_RATIO, too_large};
use crate::{Error, Result};

/// How much of a temporary file stays in memory.
const SPOOL_BYTES: usize = 4 << 20;
const COPY_BYTES: usize = 1 << 18;

trait Store: Read + Seek + Send {}
impl<T: Read + Seek + Send> Store for T {}

/// A file, or a copy of something that can only be read once. Clones read on independently.
#[derive(Clone)]
pub(crate) struct Bytes {
    store: Arc<Mutex<dyn Store>>,
    pub len: u64,
    pub position: u64,
}

/// A nameless temporary file, which the system removes however the program ends.
pub(crate) fn spool() -> tempfile::SpooledTempFile {
    tempfile::spooled_tempfile(SPOOL_BYTES)
}

/// Up to `count` bytes from a reader.
pub(crate) fn first_bytes(reader: impl Read, count: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(count.min(COPY_BYTES));
    let read = reader.take(count as u64).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(Error::reading)
}

impl Bytes {
    pub(crate) fn new(mut store: impl Read + Seek + Send + 'static) -> Result<Self> {
        Ok(Self {
            len: store.seek(SeekFrom::End(0)).map_err(Error::reading)?,
            store: Arc::new(Mutex::new(store)),
            position: 0,
        })
    }

    /// Opens a path; `-` is standard input.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::copy_of(|_| first_bytes(io::stdin(), COPY_BYTES));
        }
        let file = File::open(path).map_err(Error::reading)?;
        match file.metadata().map_err(Error::reading)?.is_file() {
            true => Self::new(file),
            false => Self::copy_of(|_| first_bytes(&file, COPY_BYTES)),
        }
    }

    /// Spools the pieces that `next` gives, until one is empty. It is told their length so far.
    fn copy_of(mut next: impl FnMut(u64) -> Result<Vec<u8>>) -> Result<Self> {
        let (mut copy, mut len) = (spool(), 0);
        let failed = |error| Error::writing(error).adding("TMPDIR must have room for a copy");
        while let piece @ [_, ..] = &next(len)?[..] {
            copy.write_all(piece).map_err(failed)?;
            len += piece.len() as u64;
        }
        Self::new(copy)
    }

    /// The contents of a gzip file, which are unpacked once for all passes; or else the same bytes.
    pub(crate) fn unpacked(self, monitor: &Monitor) -> Result<Self> {
        if self.start(2)? != [0x1f, 0x8b] {
            return Ok(self);
        }
        let mut decoder = MultiGzDecoder::new(BufReader::with_capacity(1 << 15, self));
        Self::copy_of(|unpacked| {
            let packed = decoder.get_ref().get_ref();
            monitor.poll("reading", packed.position as usize, packed.len as usize)?;
            if unpacked > FREE_UNPACKED_BYTES.max(packed.position * UNPACKED_RATIO) {
                return Err(too_large(format!(
                    "it unpacks to more than the limit of {UNPACKED_RATIO} times its size; if that \
                     is right, unpack it first"
                )));
            }
            let piece = first_bytes(&mut decoder, COPY_BYTES);
            piece.map_err(|error| error.adding("the gzip data are damaged or cut short"))
        })
    }

    /// Up to `count` of the first bytes.
    pub(crate) fn start(&self, count: usize) -> Result<Vec<u8>> {
        first_bytes(self.clone(), count)
    }
}

impl Read for Bytes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // Every pass stops at the same length, even if the file grows meanwhile.
        let left = self.len.saturating_sub(self.position);
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.seek(SeekFrom::Start(self.position))?;
        let count = (&mut *store).take(left).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Bytes {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
