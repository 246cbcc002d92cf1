//! Results go to standard output; progress, notes, warnings and errors to standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sulearn::Monitor;
use sulearn_table::internal::Output;
use sulearn_table::{Remarks, Warning};

pub type Result<T> = std::result::Result<T, Failure>;

/// Why the command stops.
#[derive(Debug)]
pub struct Failure {
    code: &'static str,
    message: String,
    is_input: bool,
}

impl Failure {
    /// Bad usage, which exits with 2.
    pub fn usage(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            is_input: true,
            ..Self::other(code, message)
        }
    }

    /// Any other failure, which exits with 1.
    pub fn other(code: &'static str, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            is_input: false,
        }
    }

    pub fn report(self) -> ExitCode {
        // Whoever closed the pipe has read all that they wanted.
        if self.code == "closed-pipe" {
            return ExitCode::SUCCESS;
        }
        tell(format_args!("error[{}]: {}", self.code, self.message));
        ExitCode::from(if self.is_input { 2 } else { 1 })
    }
}

impl From<sulearn_table::Error> for Failure {
    fn from(error: sulearn_table::Error) -> Self {
        Self {
            is_input: error.is_input(),
            ..Self::other(error.code(), error.worded(as_flag))
        }
    }
}

impl From<sulearn::Error> for Failure {
    fn from(error: sulearn::Error) -> Self {
        sulearn_table::Error::from(error).into()
    }
}

/// Writes to standard output. Unlike `print!`, it doesn't panic if that fails.
pub fn print(text: impl Display) -> Result<()> {
    let mut output = Output::new(Path::new("-"), &[])?;
    output.write(text.to_string().as_bytes())?;
    Ok(Output::commit([output])?)
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value);
    print(json.map_err(|error| Failure::other("write-failed", error.to_string()))? + "\n")
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
fn tell(line: impl Display) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// Spells one of the library's options as this command takes it.
pub fn as_flag(option: &str, value: Option<&str>) -> Option<String> {
    let value = value.map_or(String::new(), |value| format!(" {}", for_shell(value)));
    Some(format!("--{}{value}", option.replace('_', "-")))
}

pub fn for_shell(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./,:=+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}

/// Prints notes and warnings, and returns them as they were worded.
pub fn remark(remarks: Remarks) -> Remarks {
    let remarks = remarks.worded(as_flag);
    (remarks.notes.iter()).for_each(|note| tell(format_args!("note: {note}")));
    warn(&remarks.warnings);
    remarks
}

pub fn warn(warnings: &[Warning]) {
    for warning in warnings {
        tell(format_args!("warning[{}]: {warning}", warning.code));
    }
}

/// Under `--strict`, fails if there were warnings.
pub fn enforce(strict: bool, warnings: &[Warning]) -> Result<()> {
    if strict && !warnings.is_empty() {
        let message = "--strict allows no warning, so nothing was written";
        return Err(Failure::other("strict", message));
    }
    Ok(())
}

/// Runs `work` with a progress bar, which appears only on a terminal and only for long work.
pub fn with_progress<T>(work: impl FnOnce(Monitor) -> T) -> T {
    const DELAY: Duration = Duration::from_millis(400);
    let style = ProgressStyle::with_template("{msg:24!} [{bar:30}] {percent:>3}% {elapsed}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(1)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        return work(Monitor::default());
    }
    let (started, shared) = (Instant::now(), bar.clone());
    let result = work(Monitor::new(move |stage, done, total| {
        if started.elapsed() > DELAY {
            if shared.message() != stage {
                shared.set_message(stage.to_owned());
            }
            shared.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        }
        true
    }));
    bar.finish_and_clear();
    result
}
