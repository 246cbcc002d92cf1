//! Writing files whole or not at all, and never over an input.

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;
use tempfile::SpooledTempFile;

use crate::cell::starts_formula;
use crate::source::bytes::spool;
use crate::{Error, Result};

/// As many links in a chain as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(PartialEq)]
enum Target {
    StandardOutput,
    /// A device or a pipe, which cannot be replaced.
    Stream(PathBuf),
    /// With links followed.
    File(PathBuf),
}

/// Contents on their way to a file. Nothing reaches it until [`commit`](Self::commit).
pub struct Output {
    name: String,
    target: Target,
    contents: BufWriter<SpooledTempFile>,
}

impl Output {
    /// Checks that `path` can be written and is none of `inputs`. `-` is the standard stream.
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let name = path.display().to_string();
        Ok(Self {
            target: target(path, inputs).map_err(|error| error.in_file(&name))?,
            name,
            contents: BufWriter::new(spool()),
        })
    }

    /// Appends to the contents.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        (self.contents.write_all(bytes)).map_err(|error| Error::writing(error).in_file(&self.name))
    }

    /// Appends a line of CSV.
    pub(crate) fn write_row(&mut self, cells: impl IntoIterator<Item: AsRef<str>>) -> Result<()> {
        let mut line = Vec::with_capacity(256);
        write_row(&mut line, cells);
        self.write(&line)
    }

    /// Refuses two outputs that would land on the same file.
    pub fn require_apart(&self, other: &Self) -> Result<()> {
        let error = refusal("it is named for two outputs; give each its own file");
        let is_same = matches!(self.target, Target::File(_)) && self.target == other.target;
        (!is_same).then_some(()).ok_or(error.in_file(&self.name))
    }

    /// Puts outputs in place. All are written out beside their targets before any replaces one.
    pub fn commit(outputs: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut staged = Vec::new();
        for mut output in outputs {
            let failed = |error| Error::writing(error).in_file(&output.name);
            let file = stage(&output.target, &mut output.contents).map_err(failed)?;
            staged.push((file, output));
        }
        for (file, output) in staged {
            let failed = |error| Error::writing(error).in_file(&output.name);
            file.map_or(Ok(()), AtomicWriteFile::commit)
                .map_err(failed)?;
        }
        Ok(())
    }
}

fn refusal(message: impl Into<String>) -> Error {
    Error::input("invalid-output", message)
}

fn target(path: &Path, inputs: &[&Path]) -> Result<Target> {
    if path == Path::new("-") || path == Path::new("/dev/stdout") {
        return Ok(Target::StandardOutput);
    }
    let ending = path.to_string_lossy();
    let ending = ending.strip_suffix('.').unwrap_or(&ending);
    if ending.ends_with(std::path::is_separator) {
        return Err(refusal("it names a folder; name a file"));
    }
    let unusable = |error: io::Error| refusal(format!("cannot write there: {error}"));
    let resolved = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(refusal("it is a folder; name a file")),
        Ok(found) if !found.is_file() => return Ok(Target::Stream(path.to_owned())),
        Ok(_) if inputs.iter().any(|input| is_same_file(path, input)) => {
            let message = "it is also an input, which would be lost; write to another file";
            return Err(Error::input("output-is-input", message));
        }
        Ok(found) if found.permissions().readonly() => {
            return Err(refusal("it is read-only; write to another file"));
        }
        Ok(_) => path.canonicalize().map_err(unusable)?,
        Err(_) => {
            // A link to a file that is yet to be made stays a link.
            let linked = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
            let chain = std::iter::successors(Some(path.to_owned()), linked).take(MOST_LINKS);
            let path = (chain.last().filter(|end| !end.is_symlink()))
                .ok_or_else(|| refusal("it is a loop of links; name a file"))?;
            let name = path.file_name().ok_or(refusal("it names no file"))?;
            let folder = path.parent().filter(|folder| *folder != Path::new(""));
            let folder = folder.unwrap_or(Path::new(".")).canonicalize();
            let absent = |_| refusal("its folder doesn't exist; create it first");
            folder.map_err(absent)?.join(name)
        }
    };
    // A long fit should not end in the news that its result cannot be kept.
    tempfile::tempfile_in(resolved.parent().unwrap_or(&resolved)).map_err(unusable)?;
    Ok(Target::File(resolved))
}

fn is_same_file(output: &Path, input: &Path) -> bool {
    let input = match input.to_str() {
        Some("-") => Handle::stdin(),
        // Opening a pipe to ask would block, or end its writer.
        _ if input.is_file() => Handle::from_path(input),
        _ => return false,
    };
    matches!((input, Handle::from_path(output)), (Ok(a), Ok(b)) if a == b)
}

/// Copies the contents to a stream, or to a file that can replace the target, which it returns.
/// On Linux that file has no name until then, so nothing is left however the program ends.
fn stage(
    target: &Target,
    contents: &mut BufWriter<SpooledTempFile>,
) -> io::Result<Option<AtomicWriteFile>> {
    contents.rewind()?;
    let mut copy_to =
        |writer: &mut dyn Write| io::copy(contents.get_mut(), writer).and(writer.flush());
    let path = match target {
        Target::StandardOutput => return copy_to(&mut io::stdout().lock()).map(|()| None),
        Target::Stream(path) => {
            return copy_to(&mut OpenOptions::new().write(true).open(path)?).map(|()| None);
        }
        Target::File(path) => path,
    };
    let mut file = AtomicWriteFile::open(path)?;
    copy_to(file.as_file_mut())?;
    file.as_file().sync_all()?;
    Ok(Some(file))
}

/// Appends a line of CSV. Text that a spreadsheet would run as a formula gets an apostrophe first.
pub(crate) fn write_row<T: AsRef<str>>(csv: &mut Vec<u8>, cells: impl IntoIterator<Item = T>) {
    for (at, cell) in cells.into_iter().enumerate() {
        let mut text = Cow::Borrowed(cell.as_ref());
        let is_negative = || text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
        if starts_formula(&text) && !is_negative() {
            text = format!("'{text}").into();
        }
        // Semicolons and tabs separate cells in some spreadsheets, and # opens a comment.
        let is_special = |byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r');
        if text.bytes().any(is_special) || text.starts_with('#') {
            text = format!("\"{}\"", text.replace('"', "\"\"")).into();
        }
        if at > 0 {
            csv.push(b',');
        }
        csv.extend_from_slice(text.as_bytes());
    }
    csv.push(b'\n');
}

/// The shortest text that reads back as the same number.
pub(crate) fn exact(value: f64) -> String {
    let mut buffer = ryu::Buffer::new();
    buffer.format(value).trim_end_matches(".0").to_owned()
}
