//! Sums and streams against the fit that holds everything in memory.

use sulearn::{
    Design, LossName, Options, Pairs, Sample, Scale, SolverName, Stream, Sums, Verdict, fit_sums,
};

use crate::support::{Data, World, assert_close, exact, options, points};

fn scaled(solver: SolverName) -> Options {
    let mut options = exact(LossName::Squared, solver, 0.7, 1e-3);
    options.scale = Scale::Standard;
    options
}

/// Sums of batches of `rows`, each passed through JSON and then merged.
fn merged(data: &Data, rows: usize) -> Sums {
    let mut total = Sums::new(data.dim);
    for (part, values) in [&data.unlabeled, &data.similar, &data.dissimilar]
        .into_iter()
        .enumerate()
    {
        for batch in values
            .chunks(rows * data.dim)
            .map(|batch| points(batch, data.dim))
        {
            let mut sums = Sums::new(data.dim);
            match part {
                0 => sums.add_unlabeled(batch, None).unwrap(),
                1 => sums.add_similar(batch).unwrap(),
                _ => sums.add_dissimilar(batch).unwrap(),
            }
            total
                .merge(&serde_json::from_str(&serde_json::to_string(&sums).unwrap()).unwrap())
                .unwrap();
        }
    }
    total
}

#[test]
fn merged_parts_equal_the_whole() {
    for dissimilar in [0, 150] {
        let data = World::new(0.7, 1.0, 5, 0).data(700, 300, dissimilar, Design::Random);
        // Newton works on the rows, and never forms these sums.
        let whole = data.fit(&scaled(SolverName::Newton));
        for rows in [1, 37, 1000] {
            let fit = fit_sums(
                &merged(&data, rows),
                None,
                &scaled(SolverName::LinearSystem),
            )
            .unwrap();
            assert_close(fit.classifier.weights(), whole.classifier.weights(), 1e-11);
            assert_close(
                &[fit.report.objective.unwrap()],
                &[whole.report.objective.unwrap()],
                1e-12,
            );
        }
    }
}

#[test]
fn a_huge_offset_costs_only_the_digits_that_it_takes_from_the_data() {
    let data = World::new(0.7, 1.0, 2, 1).data(3000, 1000, 0, Design::Random);
    // Sums of squares about 0 would lose everything here; the values themselves keep seven digits.
    let shifted = data.map(|x| vec![x[0] + 1e9, x[1] - 1e9]);
    let options = scaled(SolverName::LinearSystem);
    let fit = fit_sums(&merged(&shifted, 700), None, &options).unwrap();
    assert_close(
        fit.classifier.weights(),
        data.fit(&options).classifier.weights(),
        1e-5,
    );
}

#[test]
fn sums_refuse_what_they_cannot_do_and_survive_a_bad_batch() {
    let mut sums = merged(
        &World::new(0.7, 1.0, 2, 2).data(20, 10, 0, Design::Random),
        100,
    );
    let before = sums.clone();
    assert_eq!(
        sums.add_unlabeled(points(&[1.0, f64::NAN], 2), None)
            .unwrap_err()
            .code(),
        "non-finite"
    );
    assert_eq!(
        sums.merge(&Sums::new(3)).unwrap_err().code(),
        "dimension-mismatch"
    );
    assert_eq!(sums, before);
    let refused =
        |sums: &Sums, options: Options| fit_sums(sums, None, &options).unwrap_err().code();
    assert_eq!(refused(&sums, scaled(SolverName::Newton)), "invalid-option");
    assert_eq!(
        refused(
            &sums,
            options(|o| (o.loss, o.prior) = (Some(LossName::Squared), Some(0.7)))
        ),
        "invalid-option"
    );
    assert_eq!(
        refused(&Sums::new(2), scaled(SolverName::LinearSystem)),
        "empty-data"
    );
    let mut saved = serde_json::to_value(&sums).unwrap();
    saved["similar"]["scatter"].as_array_mut().unwrap().pop();
    assert!(serde_json::from_value::<Sums>(saved).is_err());
}

#[test]
fn a_stream_of_weighted_rows_and_row_pairs_equals_the_fit_in_memory() {
    let (x, labels) = World::new(0.7, 1.5, 2, 3).labeled(25_000);
    let spaced = (0..3000).map(|k| [8 * k, 8 * k + 3]);
    let (similar, dissimilar): (Vec<[usize; 2]>, Vec<_>) =
        spaced.partition(|&[a, b]| labels[a] == labels[b]);
    let weights: Vec<f64> = (0..25_000).map(|i| 0.5 + f64::from(i % 7)).collect();
    let mut options = scaled(SolverName::LinearSystem);
    options.assess = true;
    let checks: Vec<_> = (24_950..25_000)
        .map(|row| (row, usize::from(labels[row])))
        .collect();
    let new = || Stream::new(2, &similar, &dissimilar, &options).unwrap();
    let mut stream = new().with_checks(&checks).unwrap();
    for (rows, weights) in x.chunks(2 * 999).zip(weights.chunks(999)) {
        stream
            .push_unlabeled(points(rows, 2), Some(weights))
            .unwrap();
    }
    let streamed = stream.finish().unwrap();
    let sample = Sample::new(points(&x, 2))
        .with_similar(Pairs::Rows(&similar))
        .with_dissimilar(Pairs::Rows(&dissimilar));
    let whole = sulearn::fit(
        &sample.with_weights(&weights),
        &scaled(SolverName::LinearSystem),
    )
    .unwrap();
    assert_close(
        streamed.classifier.weights(),
        whole.classifier.weights(),
        1e-10,
    );
    let assessment = streamed.report.assessment.unwrap();
    assert_eq!(assessment.verdict, Verdict::Reliable);
    assert_close(&[assessment.share], &[0.7], 0.03);

    let predicted = streamed.classifier.predict(points(&x, 2)).unwrap();
    let agree = (checks.iter()).filter(|&&(row, _)| predicted[row] == labels[row]);
    let known = assessment.known.unwrap();
    assert_eq!((known.rows, known.agree), (50, agree.count()));
    assert_eq!(known.labels, [Some(1), Some(0)]);
    let [mut late, mut beyond] = [new(), new().with_checks(&[(25_000, 0)]).unwrap()];
    for stream in [&mut late, &mut beyond] {
        stream.push_unlabeled(points(&x, 2), None).unwrap();
    }
    assert_eq!(
        late.with_checks(&checks).unwrap_err().code(),
        "invalid-option"
    );
    assert_eq!(beyond.finish().unwrap_err().code(), "invalid-option");
}

#[test]
fn a_stream_of_points_chooses_its_prior_and_lambda_whatever_the_batches() {
    let mut world = World::new(0.7, 1.5, 2, 4);
    let data = world.data(12_000, 6000, 0, Design::Random);
    let [odd, large] = [333, 50_000].map(|rows| {
        let mut stream =
            Stream::new(2, &[], &[], &options(|o| o.loss = Some(LossName::Squared))).unwrap();
        data.similar
            .chunks(2 * rows)
            .for_each(|batch| stream.push_similar(points(batch, 2)).unwrap());
        data.unlabeled
            .chunks(2 * rows)
            .for_each(|batch| stream.push_unlabeled(points(batch, 2), None).unwrap());
        stream.finish().unwrap()
    });
    assert_eq!(
        (odd.report.prior, odd.report.lambda),
        (large.report.prior, large.report.lambda)
    );
    assert_close(odd.classifier.weights(), large.classifier.weights(), 1e-11);
    assert_close(&[odd.report.prior], &[0.7], 0.02);
    assert!(world.accuracy(&odd.classifier) > 0.9);
}
