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
use sulearn_table::{Error, Remarks, Result, Warning};

/// The command's own errors that are no fault of the usage or the input.
const FAILURES: [&str; 4] = ["strict", "no-threads", "write-failed", "adapter-failed"];

/// Says why the command stops. Bad usage or input exits with 2, and any other failure with 1.
pub fn fail(error: &Error) -> ExitCode {
    // Whoever closed the pipe has read all that they wanted.
    if error.code() == "closed-pipe" {
        return ExitCode::SUCCESS;
    }
    let (code, message) = (error.code(), error.worded(as_flag));
    tell(format_args!("error[{code}]: {message}"));
    let is_input = error.is_input() && !FAILURES.contains(&code);
    ExitCode::from(if is_input { 2 } else { 1 })
}

pub fn bad_output(path: &Path, why: impl Display) -> Error {
    Error::coded("invalid-output", format!("{}: {why}", path.display()))
}

/// Writes to standard output. Unlike `print!`, it doesn't panic if that fails.
pub fn print(text: impl Display) -> Result<()> {
    let mut output = Output::new(Path::new("-"), &[])?;
    output.write(text.to_string().as_bytes())?;
    Output::commit([output])
}

/// Prints a result as JSON if that is asked for, and otherwise as `text`.
pub fn print_either(json: bool, result: &impl serde::Serialize, text: impl Display) -> Result<()> {
    match json {
        true => print(format_args!("{:#}\n", serde_json::json!(result))),
        false => print(text),
    }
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
        return Err(Error::coded("strict", message));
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
    let started = Instant::now();
    let shared = bar.clone();
    let result = work(Monitor::new(move |stage, done, total| {
        if started.elapsed() > DELAY {
            if shared.message() != stage {
                shared.set_message(stage.to_owned());
                // So that the clock runs through a long step too.
                shared.enable_steady_tick(DELAY);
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
