//! Inputs that could pass for more than they are: each is withstood or reported, and sound input is left alone.

use rand::RngExt;
use sulearn::{Design, Fit, Options, Pairs, Sample, Verdict};

use crate::support::{World, assessment, codes, fit_rows, points, verdict};

#[test]
fn a_few_wild_values_do_not_capture_the_fit() {
    for seed in 0..3 {
        let mut world = World::new(0.7, 1.5, 4, seed);
        let (mut x, labels) = world.labeled(500);
        let pairs = world.row_pairs(&labels, 500);
        // Partners who made the same typo in a column of noise, and one typo in the telling column.
        for &row in pairs[..4].as_flattened() {
            x[4 * row + 1] = 1e4;
        }
        x[4 * pairs[5][0]] = -1e6;
        let fit = fit_rows(&x, 4, &pairs);
        // The best possible is Φ(1.5) = 93.3% at an even split, and a little more here.
        assert!(world.accuracy(&fit.classifier) > 0.91, "seed {seed}");
        assert!((assessment(&fit).share - 0.7).abs() < 0.08, "seed {seed}");
    }
}

#[test]
fn copies_of_noise_do_not_leak_across_folds() {
    const PEOPLE: usize = 150;
    for seed in 0..3 {
        let mut world = World::new(0.6, 0.0, 30, seed);
        let (x, labels) = world.labeled(PEOPLE);
        let pairs = world.row_pairs(&labels, PEOPLE);
        let copy = |k: usize| pairs.iter().map(move |pair| pair.map(|i| i + k * PEOPLE));
        let fit = fit_rows(&x.repeat(4), 30, &(0..4).flat_map(copy).collect::<Vec<_>>());
        assert_eq!(verdict(&fit), Verdict::NoSignal, "seed {seed}");
        assert!(codes(&fit).contains(&"duplicate-rows"));
    }
}

#[test]
fn members_who_recur_are_recognised_though_two_rows_are_equal() {
    for seed in 0..3 {
        let mut world = World::new(0.6, 0.0, 60, seed);
        let (mut x, _) = world.labeled(120);
        x.copy_within(..60, 60);
        // So many pairs within classes would show the classes by themselves, so these are arbitrary.
        let pairs = world.row_pairs(&[true; 120], 400).concat();
        let members: Vec<f64> = pairs
            .iter()
            .flat_map(|i| &x[60 * i..][..60])
            .copied()
            .collect();
        let sample = Sample::new(points(&x, 60)).with_similar(Pairs::Points(points(&members, 60)));
        let fit = sulearn::fit(&sample, &Options::default()).unwrap();
        assert_eq!(verdict(&fit), Verdict::NoSignal, "seed {seed}");
    }
}

#[test]
fn members_on_another_scale_are_reported_with_their_column() {
    let mut data = World::new(0.7, 2.0, 3, 0).data(500, 300, 0, Design::Random);
    assert_eq!(codes(&data.fit(&Options::default())), [""; 0]);

    (data.similar.chunks_mut(3)).for_each(|row| row[2] *= 100.0);
    let fit = data.fit(&Options::default());
    let mut warnings = fit.report.warnings.iter();
    let warning = warnings
        .find(|found| found.code == "members-differ")
        .unwrap();
    assert!(warning.message.contains("rows in column 3;"), "{warning:?}");
    assert_ne!(verdict(&fit), Verdict::Reliable);
}

#[test]
fn a_dissimilar_pair_inside_a_chain_of_similar_ones_is_reported() {
    let mut world = World::new(0.7, 2.0, 2, 0);
    let (x, labels) = world.labeled(300);
    let of = |class: bool| (0..300).filter(|&i| labels[i] == class).collect::<Vec<_>>();
    let (first, second) = (of(true), of(false));
    // Chains of four rows.
    let chains = first.chunks_exact(4).chain(second.chunks_exact(4));
    let similar: Vec<_> = chains
        .flat_map(|chain| chain.windows(2).map(|w| [w[0], w[1]]))
        .collect();
    let chain_warning = |dissimilar: [usize; 2]| {
        let dissimilar = [dissimilar];
        let sample = Sample::new(points(&x, 2))
            .with_similar(Pairs::Rows(&similar))
            .with_dissimilar(Pairs::Rows(&dissimilar));
        let warnings = sulearn::fit(&sample, &Options::default())
            .unwrap()
            .report
            .warnings;
        warnings
            .into_iter()
            .find(|found| found.code == "contradictory-chain")
    };
    assert_eq!(chain_warning([first[4], second[0]]), None);
    let row = chain_warning([first[4], first[7]]).unwrap().row.unwrap();
    assert!([first[4], first[7]].contains(&row));
}

const GROUPS: usize = 80;
const SIZE: usize = 6;

/// Rows in groups of one class, each moved by its group's own offset of up to `quirk` in every column.
fn grouped(world: &mut World, quirk: f64) -> Vec<f64> {
    let mut x = Vec::new();
    for _ in 0..GROUPS {
        let (class, dim) = (world.class(), world.means[0].len());
        let offset: Vec<f64> = (0..dim)
            .map(|_| quirk * world.rng.random_range(-1.0..1.0))
            .collect();
        for _ in 0..SIZE {
            x.extend(
                world
                    .point(class)
                    .iter()
                    .zip(&offset)
                    .map(|(x, offset)| x + offset),
            );
        }
    }
    x
}

/// The fits of those groups when they are named, written out as cliques, and written out as chains.
fn in_each_form(x: &[f64], dim: usize) -> [Fit; 3] {
    let rows = 0..GROUPS * SIZE;
    let groups: Vec<_> = rows.clone().map(|i| Some(i / SIZE)).collect();
    let cliques: Vec<_> = rows
        .flat_map(|b| (b / SIZE * SIZE..b).map(move |a| [a, b]))
        .collect();
    let chains: Vec<_> = cliques
        .iter()
        .copied()
        .filter(|[a, b]| a + 1 == *b)
        .collect();
    let named = Sample::new(points(x, dim)).with_groups(&groups);
    [
        sulearn::fit(&named, &Options::default()).unwrap(),
        fit_rows(x, dim, &cliques),
        fit_rows(x, dim, &chains),
    ]
}

#[test]
fn a_group_is_one_draw_however_it_is_given() {
    let x = grouped(&mut World::new(0.7, 3.0, 2, 0), 0.0);
    // The classes are plain to see, so the interval is that of a proportion among the groups.
    let share = x.chunks(2).filter(|row| row[0] > 0.0).count() as f64 / (GROUPS * SIZE) as f64;
    let width = 2.0 * 1.96 * (share * (1.0 - share) / GROUPS as f64).sqrt();
    for fit in in_each_form(&x, 2) {
        let (found, [low, high]) = (assessment(&fit).share, assessment(&fit).prior_interval);
        assert!((found - share).abs() < 0.02, "{found} for {share}");
        assert!(
            ((high - low) / width - 1.0).abs() < 0.15,
            "{low} to {high} for {width}"
        );
    }
}

#[test]
fn groups_with_quirks_of_their_own_are_no_classes() {
    for seed in 0..2 {
        let x = grouped(&mut World::new(0.5, 0.0, 10, seed), 2.0);
        for fit in in_each_form(&x, 10) {
            assert_ne!(verdict(&fit), Verdict::Reliable, "seed {seed}");
        }
    }
}

#[test]
fn a_small_class_is_found_by_how_members_differ_from_the_unlabeled() {
    // Only six pairs are of the small class. Naming the large one gives 90%, and the best rule 96.6%.
    let accuracy = |seed: u64| {
        let mut world = World::new(0.9, 1.5, 5, seed);
        let fit = world
            .data(500, 500, 0, Design::Random)
            .fit(&Options::default());
        world.accuracy(&fit.classifier)
    };
    assert!(crate::support::mean((0..12).map(accuracy)) > 0.92);
}

#[test]
fn a_network_of_circles_of_friends_keeps_to_the_classes_that_the_columns_show() {
    const CIRCLE: usize = 20;
    for seed in 0..3 {
        // A circle is of one class. A fifth of the people also have friends in a second circle, of any class.
        let mut world = World::new(0.7, 1.5, 6, seed);
        let (mut x, mut pairs) = (Vec::new(), Vec::new());
        for i in 0..40 * CIRCLE {
            x.extend(world.point(i / CIRCLE < 28));
            let second = world.rng.random_range(0..5 * 40) * CIRCLE;
            let others =
                (second..second + CIRCLE).filter(|&other| other < 40 * CIRCLE && other != i);
            let friends = (i - i % CIRCLE..i).chain(others);
            pairs.extend(
                friends
                    .filter(|_| world.rng.random_bool(0.5))
                    .map(|friend| [friend, i]),
            );
        }
        let fit = fit_rows(&x, 6, &pairs);
        // The best possible is 94%. Only a regression that is held to its start has no coefficients.
        assert!(world.accuracy(&fit.classifier) > 0.88, "seed {seed}");
        assert!(assessment(&fit).coefficients.is_empty(), "seed {seed}");
    }
}

#[test]
fn a_silent_minority_keeps_its_share_though_many_columns_flatter_the_fit() {
    let share = |seed: u64| {
        let mut world = World::new(0.7, 0.0, 60, seed);
        world.means = [0.125, -0.125].map(|mean| vec![mean; 60]);
        let labels: Vec<bool> = (0..1000).map(|i| i % 10 < 7).collect();
        let x: Vec<f64> = labels.iter().flat_map(|&own| world.point(own)).collect();
        // Nine in ten of the majority name partners, and three in twenty of the rest.
        let answers = |i: usize| i / 10 % 20 < if labels[i] { 18 } else { 3 };
        let mut pairs = world.row_pairs(&labels, 2000);
        pairs.retain(|&[ego, _]| answers(ego));
        assessment(&fit_rows(&x, 60, &pairs)).share
    };
    // One fit's error is about a point, so this is three standard errors of the mean.
    let mean = (0..6).map(share).sum::<f64>() / 6.0;
    assert!((mean - 0.7).abs() < 0.015, "{mean}");
}
