//! Our own backends, cross-validation, wide rows and the Gram kernel. `cargo bench --bench solvers`.

use std::collections::BTreeSet;
use std::time::Duration;

use criterion::{Criterion, Throughput};
use nalgebra::DMatrixView;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use sulearn::{Design, LossName, Options, Pairs, Sample, Scale, SparsePoints, Sums};

#[allow(dead_code)] // The tests use the rest.
#[path = "../tests/library/support.rs"]
mod support;
use support::{Data, World, exact, points};

const PRIOR: f64 = 0.7;
const LAMBDA: f64 = 1e-4;

/// `rows` unlabeled points, and as many members of similar pairs.
fn data(rows: usize, dim: usize) -> Data {
    World::new(PRIOR, 1.0, dim, 0).data(rows, rows / 2, 0, Design::Random)
}

fn default_solver(loss: LossName, lambda: f64) -> Options {
    exact(loss, loss.solvers()[0], PRIOR, lambda)
}

fn single_fits(criterion: &mut Criterion) {
    for (rows, dim) in [(500, 123), (20_000, 20), (200_000, 100), (500, 5000)] {
        let (data, mut group) = (
            data(rows, dim),
            criterion.benchmark_group(format!("fit/{rows}x{dim}")),
        );
        for &loss in LossName::ALL {
            group.bench_function(loss.as_str(), |b| {
                b.iter(|| data.fit(&default_solver(loss, LAMBDA)))
            });
        }
    }
}

/// Ten values of λ and a final fit, against 50 fits on a fold's share of the rows.
fn cross_validation(criterion: &mut Criterion) {
    let lambdas: Vec<f64> = (0..10)
        .map(|k| 10_f64.powf(-1.0 - f64::from(k) / 2.0))
        .collect();
    for (rows, dim) in [(500, 123), (20_000, 20), (200_000, 100)] {
        let (whole, part) = (data(rows, dim), data(rows * 4 / 5, dim));
        let mut group = criterion.benchmark_group(format!("cross-validation/{rows}x{dim}"));
        for &loss in LossName::ALL {
            let mut options = default_solver(loss, LAMBDA);
            options.lambdas.clone_from(&lambdas);
            group.bench_function(format!("{loss}/path"), |b| b.iter(|| whole.fit(&options)));
            let separate = || {
                lambdas
                    .repeat(5)
                    .into_iter()
                    .map(|l| part.fit(&default_solver(loss, l)))
                    .collect::<Vec<_>>()
            };
            group.bench_function(format!("{loss}/separate"), |b| b.iter(separate));
        }
    }
}

/// The default grid, where coordinate ascent and conjugate gradients stand in for factorisations.
fn wide(criterion: &mut Criterion) {
    let (dense, mut group) = (data(2000, 2000), criterion.benchmark_group("wide"));
    // Texts of 20 to 80 words from a million, with Zipf's frequencies. Class +1 leans to the even words.
    let mut world = World::new(PRIOR, 1.0, 1, 0);
    let labels: Vec<bool> = (0..10_000).map(|_| world.class()).collect();
    let (mut offsets, mut columns) = (vec![0], Vec::new());
    for &class in &labels {
        let rng = &mut world.rng;
        let word = |rng: &mut ChaCha8Rng| {
            1e6_f64.powf(rng.random()) as u32 & !1 | u32::from(class != rng.random_bool(0.65))
        };
        columns.extend(
            (0..rng.random_range(20..80))
                .map(|_| word(rng))
                .collect::<BTreeSet<_>>(),
        );
        offsets.push(columns.len());
    }
    let draws = (0..10_000).map(|_| [0; 2].map(|_| world.rng.random_range(0..labels.len())));
    let pairs: Vec<[usize; 2]> = draws.filter(|&[a, b]| labels[a] == labels[b]).collect();
    let ones = vec![1.0; columns.len()];
    let texts = SparsePoints::new(&offsets, &columns, &ones, 1_000_000).unwrap();
    let sparse = Sample::new(texts).with_similar(Pairs::Rows(&pairs));
    for &loss in LossName::ALL {
        let mut options = default_solver(loss, LAMBDA);
        (options.lambdas, options.scale) = (Vec::new(), Scale::Auto);
        group.bench_function(format!("2000x2000/{loss}"), |b| {
            b.iter(|| dense.fit(&options))
        });
        group.bench_function(format!("sparse-10000x1000000/{loss}"), |b| {
            b.iter(|| sulearn::fit(&sparse, &options).unwrap())
        });
    }
}

/// Throughput counts the n·d·(d + 1) operations that a symmetric product needs.
fn gram(criterion: &mut Criterion) {
    let (rows, dim) = (200_000, 100);
    let (values, mut group) = (data(rows, dim).unlabeled, criterion.benchmark_group("gram"));
    group.throughput(Throughput::Elements((rows * dim * (dim + 1)) as u64));
    let sums = || Sums::new(dim).add_unlabeled(points(&values, dim), None);
    group.bench_function("ours", |b| b.iter(sums));
    group.bench_function("ours-one-thread", |b| {
        b.iter(|| support::with_threads(1, sums))
    });
    let x = DMatrixView::<f64>::from_slice(&values, dim, rows);
    let transposed =
        DMatrixView::<f64, nalgebra::Dyn, _>::from_slice_with_strides(&values, rows, dim, dim, 1);
    group.bench_function("nalgebra-one-thread", |b| b.iter(|| x * transposed));
}

fn main() {
    let quick = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200));
    let mut criterion = quick
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    single_fits(&mut criterion);
    cross_validation(&mut criterion);
    wide(&mut criterion);
    gram(&mut criterion);
    criterion.final_summary();
}
