//! Telling a file's format from its contents, and opening it.

use std::io::Cursor;
use std::path::Path;
use std::time::Instant;

use super::bytes::{Bytes, first_bytes};
use super::text::{Text, encoding_named};
use super::typed::Format;
use super::{Data, ReadOptions, Source, delimited, libsvm};
use crate::{Error, Result};

impl Data<'_> {
    /// Opens delimited or LIBSVM text, a workbook, or an SPSS, Stata or Parquet file, plain or
    /// gzipped. `-` is standard input.
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let name = match path.to_str() {
            Some("-") => "standard input".to_owned(),
            _ => path.display().to_string(),
        };
        let data = Bytes::open(path).and_then(|bytes| Self::from_file(&name, bytes, options));
        data.map_err(|error| error.in_file(&name))
    }

    /// Opens the contents of a file as [`open`](Self::open) does. Errors call it `name`.
    pub fn from_bytes(name: &str, contents: Vec<u8>, options: &ReadOptions) -> Result<Self> {
        let bytes = Bytes::new(Cursor::new(contents))?;
        Self::from_file(name, bytes, options).map_err(|error| error.in_file(name))
    }

    fn from_file(name: &str, bytes: Bytes, options: &ReadOptions) -> Result<Self> {
        let started = Instant::now();
        if (options.separator).is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
            let message = "the separator must be an ASCII character, and no quote or line end";
            return Err(Error::option(message));
        }
        let encoding = (options.encoding.as_deref().map(encoding_named)).transpose()?;
        let bytes = bytes.unpacked(&options.monitor)?;
        let start = bytes.start(16)?;
        let mut data = match Format::of(&start) {
            Some(format) => format.read(&bytes, encoding, options)?,
            None if start.starts_with(b"PK\x03\x04") => Self::from_workbook(name, &bytes, options)?,
            None => Self::from_text(name, Text::new(bytes, encoding)?, options)?,
        };
        data.file.get_or_insert_with(|| name.to_owned());
        let mut data = data.without_totals()?;
        data.opened_in = started.elapsed();
        Ok(data)
    }

    fn from_text(name: &str, text: Text, options: &ReadOptions) -> Result<Self> {
        let start = first_bytes(text.read(), 4096)?;
        require_text(&text.bytes.start(8)?, &start)?;
        let lower_name = name.to_lowercase();
        let kind = lower_name.trim_end_matches(".gz").rsplit_once('.');
        let is_libsvm = match kind.map(|(_, extension)| extension) {
            _ if options.separator.is_some() => false,
            Some("libsvm" | "svm" | "svmlight") => true,
            Some("tsv") => false,
            _ => libsvm::is_libsvm(&text),
        };
        if is_libsvm {
            return Self::from_libsvm(text, options);
        }
        let given = options.separator.or(delimited::declared_separator(&start));
        let separator = given.unwrap_or_else(|| delimited::likeliest_separator(&text));
        let mut lines = Vec::new();
        delimited::sample(&text, separator, &mut lines)?;
        Self::laid_out(Source::Delimited(text, separator), &lines, options)
    }
}

/// Refuses a file whose `start` is not text, and names its format if the `magic` number is a familiar one.
fn require_text(magic: &[u8], start: &[u8]) -> Result<()> {
    let is_control = |byte: &&u8| **byte < b' ' && !b"\t\n\r\x0c\x1a\x1b".contains(byte);
    let what = match magic {
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "an old or encrypted Excel workbook",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "packed with zstd",
        _ if magic.starts_with(b"BZh91AY") => "packed with bzip2",
        _ if magic.starts_with(b"\xfd7zXZ") => "packed with xz",
        _ if magic.starts_with(b"\x93NUMPY") => "a NumPy array",
        _ if magic.starts_with(b"%PDF-") => "a PDF file",
        _ if start.iter().filter(is_control).count() * 20 > start.len() => {
            let error = Error::input("unsupported-format", "it is not a text file");
            let advice = "if it is UTF-16 with no byte-order mark, give {encoding=utf-16le}";
            return Err(error.remedy(advice));
        }
        _ => match start.trim_ascii_start() {
            [b'{', b'"' | b'\n', ..] | [b'[', b'{', ..] => "JSON",
            _ => return Ok(()),
        },
    };
    let message = format!("it is {what}; give CSV, LIBSVM, .xlsx, .sav, .dta or .parquet");
    Err(Error::input("unsupported-format", message))
}
