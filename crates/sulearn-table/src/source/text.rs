//! The one place where bytes become text.

use std::io::{self, Cursor, Read};
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::bytes::{Bytes, Stream, first_bytes};
use crate::words::quoted;
use crate::{Error, Remedy, Result};

/// How many bytes the detector is shown, from the first that are not ASCII.
const SAMPLE_BYTES: u64 = 1 << 17;

/// A domain that has the detector prefer Windows-1252 where a few signs, such as £, could be either.
const WESTERN: &[u8] = b"uk";

/// A text file, which can be read as UTF-8 any number of times.
#[derive(Clone)]
pub(crate) struct Text {
    pub bytes: Bytes,
    /// Unset while only ASCII has been met.
    encoding: Arc<OnceLock<&'static Encoding>>,
}

/// The encoding that has this name on the web, such as `windows-1251` or `latin1`.
pub(super) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let remedy = Remedy::new("give {} one such as utf-8 or windows-1251", "encoding");
        let finding = format!("no encoding is called {}", quoted(name));
        Error::input("invalid-option", finding).remedy(remedy)
    })
}

/// Text that the reader passed on as UTF-8.
pub(super) fn as_str(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        let remedy = Remedy::new("save it in one encoding, or name that with {}", "encoding");
        Error::input("unreadable-file", "this line is not UTF-8").remedy(remedy)
    })
}

impl Text {
    /// A byte-order mark overrules the encoding that is `given`.
    pub(crate) fn new(bytes: Bytes, given: Option<&'static Encoding>) -> Result<Self> {
        let start = first_bytes(&mut bytes.unpacked()?.0, 4)?;
        // The detector knows no UTF-16.
        let wide = match start[..] {
            [1..=127, 0, 1..=127, 0] => Some(UTF_16LE),
            [0, 1..=127, 0, 1..=127] => Some(UTF_16BE),
            _ => None,
        };
        let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let encoding = Arc::new((marked.or(given).or(wide)).map_or(OnceLock::new(), Into::into));
        Ok(Self { bytes, encoding })
    }

    /// The text from its start, and a count of the stored bytes read so far.
    pub(crate) fn read(&self) -> Result<(Stream, Arc<AtomicU64>)> {
        let (stream, consumed) = self.bytes.unpacked()?;
        let stream = match self.encoding.get() {
            Some(encoding) => decoded(stream, encoding),
            None => Box::new(Detecting {
                stream,
                undecided: Some(self.encoding.clone()),
            }),
        };
        Ok((stream, consumed))
    }

    /// The encoding's name, if what has been read is not UTF-8.
    pub(super) fn other_encoding(&self) -> Option<&'static str> {
        let other = self.encoding.get().filter(|encoding| **encoding != UTF_8);
        other.map(|encoding| encoding.name())
    }
}

/// UTF-8 passes unchanged, so that a fault in it is reported with its line.
fn decoded(stream: impl Read + Send + 'static, encoding: &'static Encoding) -> Stream {
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding((encoding != UTF_8).then_some(encoding));
    Box::new(decoder.utf8_passthru(true).strip_bom(true).build(stream))
}

/// Asks the detector only once ASCII ends, so that no file needs a further pass.
struct Detecting {
    stream: Stream,
    undecided: Option<Arc<OnceLock<&'static Encoding>>>,
}

impl Read for Detecting {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let Some(told) = self.undecided.take_if(|_| !buffer[..count].is_ascii()) else {
            return Ok(count);
        };
        let mut rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        let mut sample = buffer[..count].to_vec();
        let more = rest.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample)?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&sample, (more as u64) < SAMPLE_BYTES);
        let encoding = told.get_or_init(|| detector.guess(Some(WESTERN), Utf8Detection::Allow));
        self.stream = decoded(Cursor::new(sample).chain(rest), encoding);
        self.stream.read(buffer)
    }
}
