//! Sparse rows and word counts, for the paper's estimator.

use approx::assert_relative_eq;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sulearn::{
    Classifier, Design, Fit, LossName, ModelName, Options, Pairs, Sample, Scale, SparsePoints,
};

use crate::support::{
    Data, World, assert_close, backends, exact, paper_objective, points, with_threads,
};

#[derive(Default)]
struct Csr {
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f64>,
    dim: usize,
}

impl Csr {
    fn of(values: &[f64], dim: usize) -> Self {
        let mut csr = Self {
            offsets: vec![0],
            dim,
            ..Self::default()
        };
        for row in values.chunks(dim) {
            for (j, &x) in (0..).zip(row).filter(|(_, x)| **x != 0.0) {
                csr.columns.push(j);
                csr.values.push(x);
            }
            csr.offsets.push(csr.values.len());
        }
        csr
    }

    /// The same rows with `times` as many columns, of which the new ones are empty.
    fn spread(mut self, times: u32) -> Self {
        self.columns.iter_mut().for_each(|j| *j *= times);
        Self {
            dim: self.dim * times as usize,
            ..self
        }
    }

    fn points(&self) -> SparsePoints<'_> {
        SparsePoints::new(&self.offsets, &self.columns, &self.values, self.dim).unwrap()
    }
}

fn fit_csr([u, s, d]: &[Csr; 3], options: &Options) -> Fit {
    let sample = Sample::new(u.points())
        .with_similar(Pairs::Members(s.points().into()))
        .with_dissimilar(Pairs::Members(d.points().into()));
    sulearn::fit(&sample, options).unwrap_or_else(|error| panic!("{error}: {options:?}"))
}

fn as_csr(data: &Data) -> [Csr; 3] {
    [&data.unlabeled, &data.similar, &data.dissimilar].map(|values| Csr::of(values, data.dim))
}

/// Texts of 5 to 30 words, of which the first are the commonest. Most words of class +1 are even, and the others' odd.
/// The first 70% of U are of that class.
fn texts(rows: usize, dim: usize) -> Data {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut text = |class: bool| {
        let mut counts = vec![0.0; dim];
        for _ in 0..rng.random_range(5..30) {
            let word = (rng.random::<f64>().powi(3) * dim as f64) as usize;
            counts[word & !1 | usize::from(class != rng.random_bool(0.9))] += 1.0;
        }
        counts
    };
    Data {
        dim,
        unlabeled: (0..rows).flat_map(|i| text(10 * i < 7 * rows)).collect(),
        // A similar pair is of class +1 with probability 0.49/0.58.
        similar: (0..rows)
            .flat_map(|i| text(58 * (i & !1) < 49 * rows))
            .collect(),
        dissimilar: Vec::new(),
    }
}

fn settings(loss: LossName, lambda: f64, scale: Scale) -> Options {
    let mut options = exact(loss, loss.solvers()[0], 0.7, lambda);
    options.scale = scale;
    options
}

/// Two certified answers lie within their gaps of one minimum, and J curves by at least λ.
#[track_caller]
fn assert_same_fit(a: &Fit, b: &Fit) {
    let [ja, jb] = [a, b].map(|fit| fit.report.objective.unwrap());
    let gaps = [a, b].map(|fit| fit.report.gap.unwrap() + 1e-12 * ja.abs());
    assert!(
        (ja - jb).abs() <= gaps[0] + gaps[1],
        "{:?} {:?}",
        a.report,
        b.report
    );
    let (wa, wb) = (a.classifier.weights(), b.classifier.weights());
    let distance: f64 = wa.iter().zip(wb).map(|(a, b)| (a - b).powi(2)).sum();
    assert!(
        distance.sqrt()
            <= gaps
                .iter()
                .map(|gap| (2.0 * gap / a.report.lambda).sqrt())
                .sum()
    );
}

#[test]
fn storage_does_not_change_the_fit_of_any_backend() {
    let data = World::new(0.7, 1.0, 6, 0).data(80, 40, 10, Design::Random);
    let data = data.map(|x| {
        x.iter()
            .map(|x| (x - 0.5).max(0.0))
            .chain([0.0, 7.0])
            .collect()
    });
    for (loss, solver) in backends() {
        for scale in [Scale::None, Scale::Standard, Scale::TfIdf] {
            let mut options = settings(loss, 0.01, scale);
            options.solver = Some(solver);
            let (dense, sparse) = (data.fit(&options), fit_csr(&as_csr(&data), &options));
            assert_same_fit(&dense, &sparse);
            assert_close(
                &sparse.classifier.scores(as_csr(&data)[0].points()).unwrap(),
                &sparse
                    .classifier
                    .scores(points(&data.unlabeled, data.dim))
                    .unwrap(),
                1e-12,
            );
        }
    }
}

/// These sizes take a sparse Gram matrix, the span, and iterations with and without a factorisation behind them.
#[test]
fn every_route_for_sparse_rows_reaches_the_dense_minimum() {
    for (rows, dim) in [(600, 160), (30, 900), (500, 700), (240, 5000)] {
        let data = texts(rows, dim);
        for &loss in LossName::ALL {
            for (lambda, scale) in [(1e-2, Scale::None), (1e-5, Scale::Standard)] {
                let options = settings(loss, lambda, scale);
                let sparse = fit_csr(&as_csr(&data), &options);
                assert_same_fit(&data.fit(&options), &sparse);
                if scale == Scale::None {
                    let unreduced =
                        paper_objective(loss, &data, 0.7, lambda, sparse.classifier.weights());
                    assert_relative_eq!(
                        sparse.report.objective.unwrap(),
                        unreduced,
                        max_relative = 1e-9
                    );
                }
            }
        }
    }
}

/// One column dwarfs the rest, which stalls coordinate ascent, and the rows are too wide for a matrix.
#[test]
fn conjugate_gradients_finish_an_ill_conditioned_fit() {
    let data = texts(500, 4000).map(|x| [x, &[1e3 * (1.0 + x[0] - x[2] + x[3])]].concat());
    for loss in [LossName::Squared, LossName::Logistic] {
        let options = settings(loss, 1e-2, Scale::None);
        assert_same_fit(&data.fit(&options), &fit_csr(&as_csr(&data), &options));
    }
}

#[test]
fn a_column_far_from_zero_costs_sparse_rows_no_accuracy() {
    let near = texts(200, 40).map(|x| [x, &[x[0] - x[1]]].concat());
    let far = near.map(|x| [&x[..40], &[x[40] + 1e9]].concat());
    for &loss in LossName::ALL {
        let options = settings(loss, 1e-3, Scale::Standard);
        let objective = fit_csr(&as_csr(&far), &options).report.objective.unwrap();
        assert_relative_eq!(
            objective,
            near.fit(&options).report.objective.unwrap(),
            max_relative = 1e-5
        );
    }
}

#[test]
fn tf_idf_is_the_fit_on_rows_that_were_weighted_by_hand() {
    let data = texts(100, 1200);
    let df = |j: usize| data.unlabeled.chunks(1200).filter(|x| x[j] > 0.0).count() as f64;
    let idf: Vec<f64> = (0..1200)
        .map(|j| 1.0 + (101.0 / (1.0 + df(j))).ln())
        .collect();
    let weighted = data.map(|x| {
        let x: Vec<f64> = x.iter().zip(&idf).map(|(x, idf)| x * idf).collect();
        let length = x.iter().map(|x| x * x).sum::<f64>().sqrt();
        x.iter().map(|x| x / length).collect()
    });
    let ours = data.fit(&settings(LossName::Squared, 1e-3, Scale::Auto));
    let by_hand = weighted.fit(&settings(LossName::Squared, 1e-3, Scale::None));
    assert_same_fit(&ours, &by_hand);
    assert_eq!(
        (ours.classifier.scale(), ours.classifier.coefficients()),
        (Scale::TfIdf, None)
    );
    for units in [1e-200, 1e200] {
        let text: Vec<f64> = data.similar[..1200].iter().map(|x| x * units).collect();
        let score = |x: &[f64]| ours.classifier.scores(points(x, 1200)).unwrap();
        assert_close(&score(&text), &score(&data.similar[..1200]), 1e-12);
    }
    let saved: Classifier =
        serde_json::from_value(serde_json::to_value(&ours.classifier).unwrap()).unwrap();
    assert_close(
        &saved.scores(points(&data.similar, 1200)).unwrap(),
        &by_hand
            .classifier
            .scores(points(&weighted.similar, 1200))
            .unwrap(),
        1e-7,
    );
    assert!(
        !serde_json::to_string(&by_hand.classifier)
            .unwrap()
            .contains("unit_length")
    );
}

#[test]
fn the_automatic_scale_goes_by_content() {
    let data = texts(150, 1000);
    let chosen = |data: Data| {
        let options = settings(LossName::Squared, 1.0, Scale::Auto);
        let scale = data.fit(&options).classifier.scale();
        assert_eq!(fit_csr(&as_csr(&data), &options).classifier.scale(), scale);
        scale
    };
    let length = |x: &[f64]| x.iter().sum::<f64>();
    assert_eq!(chosen(data.clone()), Scale::TfIdf);
    assert_eq!(
        chosen(data.map(|x| x.iter().map(|x| x.min(1.0)).collect())),
        Scale::TfIdf
    );
    assert_eq!(chosen(data.map(|x| x[..10].to_vec())), Scale::Standard);
    assert_eq!(
        chosen(data.map(|x| x.iter().map(|x| x / 2.0).collect())),
        Scale::TfIdf
    );
    assert_eq!(
        chosen(data.map(|x| [x, &[-x[0]]].concat())),
        Scale::Standard
    );
    assert_eq!(
        chosen(data.map(|x| [x, &[length(x)]].concat())),
        Scale::Standard
    );
    // One category of many levels, and three yes-or-no columns.
    let table = |x: &[f64]| {
        let levels = (0..1000).map(|j| f64::from(f64::from(j) == length(x)));
        levels.chain(x[..3].iter().map(|x| x.min(1.0))).collect()
    };
    assert_eq!(chosen(data.map(table)), Scale::Standard);
}

#[test]
fn two_million_columns_are_cross_validated_alike_on_any_threads() {
    let csr = as_csr(&texts(400, 4000)).map(|csr| csr.spread(500));
    for &loss in LossName::ALL {
        let mut options = settings(loss, 1.0, Scale::Auto);
        options.lambdas = vec![1e-2, 1e-3];
        let fit = with_threads(1, || fit_csr(&csr, &options));
        assert_eq!(
            fit.classifier,
            with_threads(3, || fit_csr(&csr, &options)).classifier
        );
        assert!(fit.report.warnings.is_empty());
        options.lambdas = vec![fit.report.lambda];
        let narrow = fit_csr(&as_csr(&texts(400, 4000)), &options);
        assert_relative_eq!(
            fit.report.objective.unwrap(),
            narrow.report.objective.unwrap(),
            epsilon = 1e-6,
            max_relative = 1e-6
        );
        let scores = narrow
            .classifier
            .scores(as_csr(&texts(400, 4000))[0].points())
            .unwrap();
        assert_close(
            &fit.classifier.scores(csr[0].points()).unwrap(),
            &scores,
            1e-2,
        );
    }
}

/// The two storages draw different centres, but each model scores both alike.
#[test]
fn the_gaussian_model_keeps_wide_centres_sparse() {
    for (dim, sparse_centres) in [(60, false), (1500, true)] {
        let mut data = texts(40, dim).map(|x| [x, &[1e6 + x[0]]].concat());
        // With too few pairs for folds, the middle width is taken.
        data.similar.truncate(8 * data.dim);
        for scale in [Scale::None, Scale::Standard, Scale::TfIdf] {
            let mut options = settings(LossName::Squared, 0.01, scale);
            options.model = ModelName::Gaussian;
            let (dense, sparse) = (
                data.fit(&options).classifier,
                fit_csr(&as_csr(&data), &options).classifier,
            );
            let saved = serde_json::to_string(&sparse).unwrap();
            assert_eq!(saved.contains("\"origin\""), sparse_centres);
            let saved: Classifier = serde_json::from_str(&saved).unwrap();
            let (rows, csr) = (
                points(&data.unlabeled, data.dim),
                Csr::of(&data.unlabeled, data.dim),
            );
            for (model, same) in [(&saved, &sparse), (&dense, &dense)] {
                assert_close(
                    &model.scores(csr.points()).unwrap(),
                    &same.scores(rows).unwrap(),
                    1e-6,
                );
            }
        }
    }
}

#[test]
fn faults_in_sparse_points_are_named() {
    let fault = |offsets: &[usize], columns: &[u32]| {
        SparsePoints::new(offsets, columns, &[1.0, 2.0], 3)
            .unwrap_err()
            .to_string()
    };
    assert!(
        fault(&[0, 0, 2], &[1, 1])
            .starts_with("row 2 of the sparse points has columns that do not rise")
    );
    assert!(fault(&[0, 2], &[0, 3]).contains("past the last"));
    assert!(fault(&[0, 3], &[0, 1]).contains("offsets"));
    assert!(fault(&[0, 2, 1], &[0, 1]).contains("offsets"));
    assert!(fault(&[], &[0, 1]).contains("row offsets"));
    assert!(fault(&[0, 1], &[0]).contains("column numbers"));

    let mut data = texts(20, 300);
    let classifier = data
        .fit(&settings(LossName::Squared, 1.0, Scale::TfIdf))
        .classifier;
    for bad in [f64::NAN, f64::INFINITY] {
        data.similar[307] = bad;
        let [u, s, _] = as_csr(&data);
        let sample = Sample::new(u.points()).with_similar(Pairs::Members(s.points().into()));
        for scale in [Scale::Standard, Scale::TfIdf] {
            let error =
                sulearn::fit(&sample, &settings(LossName::Logistic, 1.0, scale)).unwrap_err();
            assert!(
                error
                    .to_string()
                    .starts_with("row 2, column 8 of the similar points"),
                "{error}"
            );
        }
        assert_eq!(
            classifier.scores(s.points()).unwrap_err().code(),
            "non-finite"
        );
    }
}
