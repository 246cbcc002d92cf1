//! Checks any implementation of SU classification against the sulearn specification.
//!
//! The runner shares no code with the implementation that it judges. `spec/protocol.md`
//! describes what it says to a port, and `vectors/` holds its cases.

mod differential;
mod judge;
#[cfg(test)]
mod lint;
mod objective;
mod port;
mod report;
mod suite;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use wildmatch::WildMatch;

use judge::Failure;
use port::Port;
use report::Report;
use suite::Case;

/// Checks a port of SU classification against the specification's vectors.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  sulearn-conformance -- sulearn adapter
  sulearn-conformance --only 'fit/double-hinge/*' -- python my_port.py
  sulearn-conformance --only fit/squared/basic --list
  sulearn-conformance --against 'sulearn adapter' -- python my_port.py

Exits 0 if the port passes, 1 if it fails, and 2 if it could not be judged."
)]
struct Arguments {
    /// Run only the cases whose id matches; * and ? are wildcards
    #[arg(long, value_name = "GLOB", default_value = "*")]
    only: String,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Fail the cases that need a capability which the port does not declare
    #[arg(long)]
    strict: bool,
    /// Print the cases as JSON Lines, and run nothing
    #[arg(long, conflicts_with_all = ["command", "strict"])]
    list: bool,
    /// Compare the port with this reference on random requests, in place of the vectors
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["list", "strict"])]
    against: Option<String>,
    /// How many random requests to draw for each operation
    #[arg(long, value_name = "N", default_value_t = 300, requires = "against",
          value_parser = clap::value_parser!(u32).range(1..))]
    cases: u32,
    /// Fixes the random requests
    #[arg(long, default_value_t = 0, requires = "against")]
    seed: u64,
    /// How long the port may take over one reply
    #[arg(long, value_name = "SECONDS", default_value_t = 30,
          value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The command that starts the port
    #[arg(last = true, required_unless_present = "list")]
    command: Vec<OsString>,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::from(2)
        }
    }
}

/// Whether the port passed.
fn run(arguments: &Arguments) -> Result<bool, String> {
    if arguments.list {
        let cases = chosen(&arguments.only)?;
        let lines = cases.iter().map(|case| format!("{}\n", case.source));
        return print(&lines.collect::<String>()).map(|()| true);
    }
    let timeout = Duration::from_secs(arguments.timeout.into());
    let port = || Port::start(&arguments.command, timeout);
    let report = if let Some(reference) = &arguments.against {
        let words = shlex::split(reference).ok_or("--against has an unclosed quote")?;
        let command: Vec<OsString> = words.into_iter().map(Into::into).collect();
        let report = differential::compare([port()?, Port::start(&command, timeout)?], arguments);
        report.map_err(|problem| format!("the reference failed: {problem}"))?
    } else {
        let cases = chosen(&arguments.only)?;
        examine(port()?, &cases, arguments.strict)
    };
    print(&match arguments.json {
        true => serde_json::to_string(&report).expect("it is plain data") + "\n",
        false => report.to_string(),
    })?;
    if report.passed + report.failed == 0 {
        return Err("the port supports none of the chosen cases".into());
    }
    Ok(report.failed == 0)
}

fn chosen(glob: &str) -> Result<Vec<Case>, String> {
    let mut cases = suite::cases();
    let pattern = WildMatch::new(glob);
    cases.retain(|case| pattern.matches(&case.id));
    if cases.is_empty() {
        return Err(format!("no case's id matches `{glob}`; --list shows them"));
    }
    Ok(cases)
}

fn examine(mut port: Port, cases: &[Case], strict: bool) -> Report {
    let mut report = Report::default();
    let Some(capabilities) = report.greet(&mut port) else {
        return report;
    };
    for case in cases {
        let mut lacking = case.needs.clone();
        lacking.retain(|need| !capabilities.contains(need));
        if lacking.is_empty() {
            match judge::judge(case, port.ask(&case.request)) {
                None => report.passed += 1,
                Some(failure) => report.fail(failure),
            }
        } else if strict {
            let problem = format!("hello does not declare {}", lacking.join(" or "));
            let mistake = "an optional part is missing, which --strict forbids";
            report.fail(Failure::new(&case.id, &["13.2"], problem, mistake));
        } else {
            report.skip(lacking);
        }
    }
    report
}

/// A reader that has gone away does not change the verdict.
fn print(text: &str) -> Result<(), String> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the report: {error}"))
        }
        _ => Ok(()),
    }
}
