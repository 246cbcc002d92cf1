//! A cancel is heard inside the long steps of a fit, and is never lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sulearn::{Design, LossName, Monitor, Options, SolverName};

use crate::support::{Data, World, backends, exact};

/// Fits with a monitor that refuses only its call number `refused`. Gives the error's code, and the number of calls.
fn run(data: &Data, mut options: Options, refused: usize) -> (Option<&'static str>, usize) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = calls.clone();
    options.monitor = Monitor::new(move |_, _, _| counted.fetch_add(1, Relaxed) != refused);
    let error = sulearn::fit(&data.sample(), &options).err();
    (error.map(|error| error.code()), calls.load(Relaxed))
}

#[test]
fn one_refusal_at_any_poll_cancels_every_backend() {
    for (rows, dim) in [(40, 4), (10, 40)] {
        let data = World::new(0.7, 1.0, dim, 0).data(rows, rows, 0, Design::Random);
        for (loss, solver) in backends() {
            for refused in 0..40 {
                let (code, calls) = run(&data, exact(loss, solver, 0.7, 0.01), refused);
                assert_eq!(
                    code,
                    (calls > refused).then_some("cancelled"),
                    "{loss} {solver}"
                );
            }
        }
    }
}

#[test]
fn wide_sums_and_factorisations_poll_as_they_go() {
    let polls = |rows: usize, dim: usize| {
        let data = World::new(0.7, 1.0, dim, 0).data(rows, 10, 0, Design::Random);
        run(
            &data,
            exact(LossName::Squared, SolverName::LinearSystem, 0.7, 0.1),
            usize::MAX,
        )
        .1
    };
    let small = polls(100, 20);
    assert!(polls(10_000, 20) > small + 30);
    assert!(polls(900, 1100) > small + 20);
}
