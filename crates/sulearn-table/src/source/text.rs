//! The one place where bytes become text: chardetng names the encoding, and `encoding_rs` decodes it.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::bytes::Bytes;
use crate::words::quoted;
use crate::{Error, Result};

/// How much of a file tells its encoding.
const START_BYTES: usize = 4 << 20;
const SAMPLE_WORDS: usize = 5000;

pub(crate) type Decoded = DecodeReaderBytes<Bytes, Vec<u8>>;

/// A text file, which can be read as UTF-8 any number of times.
#[derive(Clone)]
pub(crate) struct Text {
    pub bytes: Bytes,
    pub encoding: &'static Encoding,
}

/// The encoding that has this name on the web, such as `windows-1251` or `latin1`.
pub(super) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let error = Error::option(format!("no encoding is called {}", quoted(name)));
        error.remedy("give {encoding} one such as utf-8 or windows-1251")
    })
}

/// The error for bytes that mean nothing in the encoding that they were read in.
pub(super) fn undecodable(encoding: &str) -> Error {
    let error = Error::input("unreadable-file", format!("its text is not {encoding}"));
    error.remedy("save it in one encoding, or name that with {encoding}")
}

pub(super) fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| undecodable("UTF-8"))
}

/// The detector knows prose, so it gets the words. Shown a column of `£5`, it is sure of Polish.
fn legacy(text: &[u8]) -> &'static Encoding {
    let words = text.split(|byte| *byte < b'@');
    let words = words.filter(|word| word.len() > 2 && !word.is_ascii());
    let words: Vec<_> = words.take(SAMPLE_WORDS).collect();
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&words.join(&b' '), false);
    detector.guess(None, Utf8Detection::Deny)
}

impl Text {
    /// A byte-order mark overrules the encoding that is `given`.
    pub(crate) fn new(bytes: Bytes, given: Option<&'static Encoding>) -> Result<Self> {
        let start = bytes.start(START_BYTES)?;
        let detected = || match str::from_utf8(&start).map_err(|fault| fault.error_len()) {
            Ok(_) | Err(None) => UTF_8,
            Err(Some(_)) => legacy(&start),
        };
        let marked = Encoding::for_bom(&start).map(|(encoding, _)| encoding);
        let encoding = marked.or(given).unwrap_or_else(detected);
        Ok(Self { bytes, encoding })
    }

    /// UTF-8 passes unchanged, so that a fault in it is reported with its line.
    pub(crate) fn read(&self) -> Decoded {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding).filter(|&encoding| encoding != UTF_8));
        (decoder.utf8_passthru(true).strip_bom(true)).build(self.bytes.clone())
    }

    /// Refuses a record in which the decoder replaced bytes, since that could make two words one.
    pub(super) fn check(&self, record: &[u8]) -> Result<()> {
        let is_lossy = || memchr::memmem::find(record, "\u{fffd}".as_bytes()).is_some();
        match self.encoding.output_encoding() != UTF_8 && is_lossy() {
            true => Err(undecodable(self.encoding.name())),
            false => Ok(()),
        }
    }
}
