//! The pair likelihood on Gaussians, where the true log-odds, share and best accuracy are known.

use approx::assert_abs_diff_eq;
use statrs::distribution::{ContinuousCDF, Normal};
use sulearn::{Design, Options, Pairs, Sample, Scale, Verdict};

use crate::support::{Data, World, assert_close, assessment, mean, options, points};

/// The Bayes accuracy for class means at ±`half`.
fn best_accuracy(prior: f64, half: f64) -> f64 {
    let (normal, boundary) = (
        Normal::standard(),
        -(prior / (1.0 - prior)).ln() / (2.0 * half),
    );
    prior * normal.cdf(half - boundary) + (1.0 - prior) * normal.cdf(half + boundary)
}

#[test]
fn recovers_the_log_odds_share_and_design_from_each_kind_of_pair() {
    for &design in Design::ALL {
        for (similar, dissimilar) in [(5000, 0), (2500, 2500), (0, 5000)] {
            let data = World::new(0.7, 1.0, 3, 0).data(5000, similar, dissimilar, design);
            let fit = data.fit(&Options::default());
            let found = assessment(&fit);
            assert_close(
                &fit.classifier.coefficients().unwrap(),
                &[2.0, 0.0, 0.0, (0.7_f64 / 0.3).ln()],
                0.2,
            );
            assert_abs_diff_eq!(fit.report.prior, 0.7, epsilon = 0.03);
            assert_abs_diff_eq!(
                found
                    .accuracy
                    .unwrap_or_else(|| panic!("{similar} {design} {:?}", found.reasons)),
                best_accuracy(0.7, 1.0),
                epsilon = 0.02
            );
            // Every dissimilar pair has one member of each class, under either design.
            assert!(
                similar == 0 || found.design == design,
                "{similar} similar and {dissimilar} dissimilar"
            );
        }
    }
}

#[test]
fn works_at_an_even_split_and_says_that_the_classes_may_be_swapped() {
    let mut world = World::new(0.5, 1.5, 4, 1);
    let fit = world
        .data(500, 500, 0, Design::Random)
        .fit(&Options::default());
    let accuracy = world.accuracy(&fit.classifier);
    assert!(accuracy.max(1.0 - accuracy) > best_accuracy(0.5, 1.5) - 0.02);
    assert!(
        fit.report
            .warnings
            .iter()
            .any(|warning| warning.code == "may-be-swapped")
    );
}

#[test]
fn honours_a_given_prior_on_either_side_of_one_half() {
    for prior in [0.3, 0.5, 0.8] {
        let mut world = World::new(prior, 1.5, 2, 2);
        let (x, labels) = world.labeled(1000);
        let pairs = world.row_pairs(&labels, 600);
        let sample = Sample::new(points(&x, 2)).with_similar(Pairs::Rows(&pairs));
        let fit = sulearn::fit(&sample, &options(|o| o.prior = Some(prior))).unwrap();
        assert_eq!(fit.report.prior, prior);
        let scores = fit.classifier.scores(points(&x, 2)).unwrap();
        assert_abs_diff_eq!(
            mean(
                scores
                    .iter()
                    .map(|&f| fit.classifier.probability(f).unwrap())
            ),
            prior,
            epsilon = 0.005
        );
        assert!(prior == 0.5 || world.accuracy(&fit.classifier) > 0.9);
    }
}

#[test]
fn tolerates_arbitrary_pairs_and_estimates_their_share() {
    let mut world = World::new(0.7, 2.0, 4, 3);
    let mut data = world.data(1000, 700, 0, Design::Random);
    data.similar.extend(world.labeled(600).0);
    let fit = data.fit(&Options::default());
    assert!(world.accuracy(&fit.classifier) > best_accuracy(0.7, 2.0) - 0.015);

    // With one pair each, an arbitrary pair looks like a person who answers unlike their class. Several tell them apart.
    let (x, labels) = world.labeled(1000);
    let pairs = [
        world.row_pairs(&labels, 1400),
        world.row_pairs(&[true; 1000], 600),
    ];
    let fit = crate::support::fit_rows(&x, 4, &pairs.concat());
    assert_abs_diff_eq!(assessment(&fit).arbitrary_share, 0.3, epsilon = 0.1);
}

#[test]
fn finds_one_telling_column_among_many() {
    // The second is too wide to be used as it is.
    for columns in [120, 400] {
        let mut world = World::new(0.7, 1.3, columns, 4);
        let fit = world
            .data(300, 300, 0, Design::Random)
            .fit(&Options::default());
        let accuracy = world.accuracy(&fit.classifier);
        assert!(
            accuracy > best_accuracy(0.7, 1.3) - 0.04,
            "{columns}: {accuracy}"
        );
    }
}

#[test]
fn units_and_row_order_do_not_matter() {
    let data = World::new(0.7, 1.5, 2, 5).data(300, 300, 0, Design::Random);
    let reverse = |values: &[f64]| values.chunks(4).rev().flatten().copied().collect();
    let reordered = Data {
        unlabeled: reverse(&data.unlabeled),
        similar: reverse(&data.similar),
        ..data.clone()
    };
    assert_eq!(
        data.fit(&Options::default()).classifier,
        reordered.fit(&Options::default()).classifier
    );
    for scale in [Scale::Standard, Scale::None] {
        let in_other_units = data.map(|x| vec![1e3 * x[0] + 1e6, 1e2 * x[1]]);
        let classifier = in_other_units.fit(&options(|o| o.scale = scale)).classifier;
        assert_eq!(
            classifier
                .predict(points(&[1e6 + 500.0, 0.0, 1e6 - 1200.0, 0.0], 2))
                .unwrap(),
            [true, false]
        );
    }
}

#[test]
fn members_copied_from_the_table_are_its_rows_and_the_two_forms_mix() {
    let mut world = World::new(0.7, 2.5, 2, 7);
    let (x, labels) = world.labeled(600);
    let (similar, dissimilar): (Vec<[usize; 2]>, Vec<_>) = (0..300)
        .map(|k| [2 * k, 2 * k + 1])
        .partition(|&[a, b]| labels[a] == labels[b]);
    let copies: Vec<f64> = similar
        .concat()
        .iter()
        .flat_map(|&i| [x[2 * i], x[2 * i + 1]])
        .collect();
    let fresh = world.pairs(200, Design::Random, true);
    let table = Sample::new(points(&x, 2)).with_dissimilar(Pairs::Rows(&dissimilar));
    let fit = |pairs| sulearn::fit(&table.with_similar(pairs), &Options::default()).unwrap();
    assert_eq!(
        fit(Pairs::Points(points(&copies, 2))).classifier,
        fit(Pairs::Rows(&similar)).classifier
    );
    assert_abs_diff_eq!(
        fit(Pairs::Points(points(&fresh, 2))).report.prior,
        0.7,
        epsilon = 0.05
    );
}

#[test]
fn survey_weights_carry_the_share_to_the_population() {
    let mut world = World::new(0.5, 3.0, 2, 6);
    let (x, labels) = world.labeled(800);
    let pairs = world.row_pairs(&labels, 400);
    let weights: Vec<f64> = labels.iter().map(|&y| if y { 3.0 } else { 1.0 }).collect();
    let truth = 3.0 * labels.iter().filter(|&&y| y).count() as f64 / weights.iter().sum::<f64>();
    let sample = Sample::new(points(&x, 2))
        .with_similar(Pairs::Rows(&pairs))
        .with_weights(&weights);
    let fit = sulearn::fit(&sample, &Options::default()).unwrap();
    assert_abs_diff_eq!(fit.report.prior, truth, epsilon = 0.01);
    assert!(world.accuracy(&fit.classifier) > 0.98);
}

/// If the coverage is 95%, fewer than 33 of 40 happens less than once in a thousand runs.
#[test]
fn the_interval_covers_the_share_and_strong_signal_is_reliable() {
    let (mut covered, mut reliable, mut width) = (0, 0, 0.0);
    for seed in 0..40 {
        let (mut world, design) = (
            World::new(0.7, 2.5, 2, seed),
            Design::ALL[seed as usize % 2],
        );
        let fit = if seed < 20 {
            world.data(400, 300, 0, design).fit(&Options::default())
        } else {
            let (x, labels) = world.labeled(400);
            let pairs = world.row_pairs(&labels, 600);
            sulearn::fit(
                &Sample::new(points(&x, 2)).with_similar(Pairs::Rows(&pairs)),
                &Options::default(),
            )
            .unwrap()
        };
        let [low, high] = assessment(&fit).prior_interval;
        covered += usize::from(low <= 0.7 && 0.7 <= high);
        reliable += usize::from(assessment(&fit).verdict == Verdict::Reliable);
        width += (high - low) / 40.0;
    }
    assert!(
        covered >= 33 && reliable >= 38 && width < 0.12,
        "{covered} covered, {reliable} reliable, {width} wide"
    );
}
