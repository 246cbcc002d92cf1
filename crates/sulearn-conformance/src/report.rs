//! The outcome of a run, as text or JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::judge::Failure;
use crate::port::Port;

#[derive(Default, Serialize)]
pub struct Report {
    pub port: String,
    pub passed: usize,
    pub failed: usize,
    unsupported: usize,
    /// For each capability that the port lacks, how many cases need it.
    lacking: BTreeMap<String, usize>,
    failures: Vec<Failure>,
}

impl Report {
    /// Greets the port, and gives its capabilities unless that fails.
    pub fn greet(&mut self, port: &mut Port) -> Option<Vec<String>> {
        let mistake = "a crash, a hang, or output that is not one line of JSON";
        let refused = |why| self.fail(Failure::new("hello", &["13.1", "13.2"], why, mistake));
        let hello = port.hello().map_err(refused).ok()?;
        self.port = hello.name;
        Some(hello.capabilities)
    }

    pub fn fail(&mut self, failure: Failure) {
        self.failed += 1;
        self.failures.push(failure);
    }

    pub fn skip(&mut self, lacking: Vec<String>) {
        self.unsupported += 1;
        for capability in lacking {
            *self.lacking.entry(capability).or_default() += 1;
        }
    }

    /// The mistake that was recognised most often, or else the first failure's.
    fn likeliest(&self) -> Option<&Failure> {
        let explained = self.failures.iter().filter(|f| f.request.is_none());
        explained.min_by_key(|failure| {
            let alike = |other: &&Failure| other.recognised && other.mistake == failure.mistake;
            Reverse(self.failures.iter().filter(alike).count())
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for failure in &self.failures {
            let lead = match failure.recognised {
                true => "this answer comes from",
                false => "likely mistake",
            };
            let clauses = failure.clauses.join(", ");
            writeln!(f, "FAIL {} (clause {clauses})", failure.id)?;
            writeln!(f, "  {}", failure.problem)?;
            match &failure.request {
                Some(request) => writeln!(f, "  the smallest request found to differ: {request}")?,
                None => writeln!(f, "  {lead}: {}", failure.mistake)?,
            }
        }
        if let Some(failure @ Failure { id, mistake, .. }) = self.likeliest() {
            let clauses = failure.clauses.join(", ");
            writeln!(f, "\nStart with {id} (clause {clauses}): {mistake}")?;
        }
        for (capability, count) in &self.lacking {
            writeln!(f, "unsupported: {capability} ({count})")?;
        }
        let name = Some(&self.port[..]).filter(|name| !name.is_empty());
        write!(f, "{}: ", name.unwrap_or("the port"))?;
        write!(f, "{} passed, {} failed, ", self.passed, self.failed)?;
        writeln!(f, "{} unsupported", self.unsupported)
    }
}
