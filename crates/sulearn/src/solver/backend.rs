//! What the general solvers, Clarabel and OSQP, have in common.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::{Problem, Solution, TOLERANCE};
use crate::Result;
use crate::loss::ConvexLoss;

/// The best of a backend's attempts, which stop once one is certified with room to spare.
pub(super) fn best_attempt(
    loss: &impl ConvexLoss,
    problem: &Problem<'_>,
    attempts: impl Iterator<Item = Result<Option<Solution>>>,
) -> Result<Solution> {
    let mut best = (f64::INFINITY, Solution::new(vec![0.0; problem.dim()]));
    for attempt in attempts {
        problem.poll()?;
        let Some(solution) = attempt? else { continue };
        let gap = problem.certify(loss, &solution)?.relative_gap();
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
pub(super) fn watched<T: Send + 'static>(
    problem: &Problem<'_>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    if !problem.stage.is_watched() {
        return Ok(work());
    }
    // Nothing is sent: the channel closes when the work ends, even by a panic.
    let (running, ended) = channel::<()>();
    let worker = std::thread::spawn(move || {
        let _running = running;
        work()
    });
    while ended.recv_timeout(Duration::from_millis(50)) == Err(RecvTimeoutError::Timeout) {
        problem.poll()?;
    }
    Ok(worker
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
