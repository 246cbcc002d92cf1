//! The one place where bytes become text.

use std::collections::BTreeMap;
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

/// The detector knows prose. Shown a lone `£` or `Sì` a thousand times, it is sure of another alphabet.
const WORD_BYTES: usize = 3;

/// An encoding and, if the detector chose it, the commonest signs beyond ASCII that it gives.
type Told = Arc<OnceLock<(&'static Encoding, String)>>;

/// A text file, which can be read as UTF-8 any number of times.
#[derive(Clone)]
pub(crate) struct Text {
    pub bytes: Bytes,
    /// Unset while only ASCII has been met.
    encoding: Told,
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
        let encoding = Arc::new(
            (marked.or(given).or(wide))
                .map_or(OnceLock::new(), |known| (known, String::new()).into()),
        );
        Ok(Self { bytes, encoding })
    }

    /// The text from its start, and a count of the stored bytes read so far.
    pub(crate) fn read(&self) -> Result<(Stream, Arc<AtomicU64>)> {
        let (stream, consumed) = self.bytes.unpacked()?;
        let stream = match self.encoding.get() {
            Some((encoding, _)) => decoded(stream, encoding),
            None => Box::new(Detecting {
                stream,
                undecided: Some(self.encoding.clone()),
            }),
        };
        Ok((stream, consumed))
    }

    /// How the text was read, if not as UTF-8. Its letters show a wrong guess at a glance, and no id.
    pub(super) fn other_encoding(&self) -> Option<String> {
        let (encoding, signs) = self.encoding.get().filter(|(own, _)| *own != UTF_8)?;
        Some(match signs.is_empty() {
            true => encoding.name().to_owned(),
            false => format!(
                "{}, which gives it the letters or signs {signs}",
                encoding.name()
            ),
        })
    }
}

/// The encoding of a `sample` of text, and the commonest signs beyond ASCII in it.
fn detect(sample: &[u8], is_whole: bool) -> (&'static Encoding, String) {
    // No letter of any encoding has these bytes, so none is cut in two.
    let is_break = |byte: &u8| *byte < b'@';
    let end = sample.iter().rposition(is_break).filter(|_| !is_whole);
    let sample = &sample[..end.unwrap_or(sample.len())];
    if str::from_utf8(sample)
        .err()
        .is_none_or(|cut| !is_whole && cut.error_len().is_none())
    {
        return (UTF_8, String::new());
    }
    let words = sample
        .split(is_break)
        .filter(|word| word.len() >= WORD_BYTES && !word.is_ascii());
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for word in words {
        detector.feed(&[b" ", word, b" "].concat(), false);
    }
    let encoding = detector.guess(None, Utf8Detection::Deny);

    let mut counts = BTreeMap::<char, usize>::new();
    let (text, _) = encoding.decode_without_bom_handling(sample);
    let is_shown = |c: &char| !c.is_ascii() && !c.is_whitespace() && !c.is_control();
    (text.chars().filter(is_shown)).for_each(|c| *counts.entry(c).or_default() += 1);
    let mut signs: Vec<_> = counts.into_iter().collect();
    signs.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let signs: Vec<_> = signs.iter().take(6).map(|(c, _)| c.to_string()).collect();
    (encoding, signs.join(" "))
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
    undecided: Option<Told>,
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
        let (encoding, _) = told.get_or_init(|| detect(&sample, (more as u64) < SAMPLE_BYTES));
        self.stream = decoded(Cursor::new(sample).chain(rest), encoding);
        self.stream.read(buffer)
    }
}
