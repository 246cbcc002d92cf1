//! What a plug-in needs to wrap a general solver, which may stop short, and cannot poll.

use std::panic::resume_unwind;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Problem, Solution, TOLERANCE};
use crate::Result;
use crate::error::check_limit;
use crate::loss::ConvexLoss;
use crate::tuning::size::MAX_ENTRIES;

impl Problem<'_> {
    /// [`Self::for_each_row`] for filling a general solver's matrix. It polls, and refuses rows that would not fit in one.
    pub fn try_for_each_row(&self, visit: impl FnMut(usize, &[f64])) -> Result<()> {
        let size = self.rows().saturating_mul(self.dim());
        let what = "cells, which only the default solvers can keep sparse,";
        check_limit(what, size, MAX_ENTRIES)?;
        self.visit_rows(visit)
    }

    /// The best of a backend's attempts, which stop once one is certified with room to spare.
    pub fn best_attempt(
        &self,
        loss: &impl ConvexLoss,
        attempts: impl Iterator<Item = Result<Option<Solution>>>,
    ) -> Result<Solution> {
        let mut best = (f64::INFINITY, Solution::new(vec![0.0; self.dim()]));
        for attempt in attempts {
            self.poll()?;
            let Some(solution) = attempt? else { continue };
            let gap = self.certify(loss, &solution)?.relative_gap();
            if gap < best.0 {
                best = (gap, solution);
            }
            if best.0 <= TOLERANCE / 2.0 {
                break;
            }
        }
        Ok(best.1)
    }

    /// Runs `work`, which cannot poll: one of a backend's factorisations can take many seconds. If anyone may cancel,
    /// it runs on a thread of its own while this one polls, and a cancelled fit leaves it to end by itself.
    pub fn watched<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if !self.stage.is_watched() {
            return Ok(work());
        }
        // Nothing is sent: the channel closes when the work ends, even by a panic.
        let (running, ended) = channel::<()>();
        let worker = std::thread::spawn(move || {
            let _running = running;
            work()
        });
        while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
            self.poll()?;
        }
        Ok(worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
    }
}
