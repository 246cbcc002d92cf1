use serde_json::Value;

use crate::Scratch;

#[test]
fn every_method_separates_two_blobs() {
    let output = Scratch::new().run("table data --trials 1 --json");
    let cells: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    let methods: Vec<&str> = cells
        .iter()
        .map(|cell| cell["method"].as_str().unwrap())
        .collect();
    let expected = "squared double-hinge logistic squared-auto double-hinge-auto logistic-auto likelihood \
                    majority supervised km cop-km itml seraph 3smic dimc imsat";
    assert_eq!(methods.join(" "), expected);
    for cell in &cells {
        // Four standard deviations of a share of 1,000 test rows are under 6 points.
        let range = if cell["method"] == "majority" {
            64.0..=76.0
        } else {
            90.0..=100.0
        };
        assert!(range.contains(&cell["mean"].as_f64().unwrap()), "{cell}");
        assert_eq!(
            (&cell["dataset"], &cell["refused"]),
            (&"blobs".into(), &0.into())
        );
    }
}

#[test]
fn the_summary_is_that_of_the_single_trials() {
    let scratch = Scratch::new();
    let cell = |options: &str| {
        let output = scratch.run(&format!(
            "table data --methods majority --json --fresh {options}"
        ));
        let cells: Value = serde_json::from_str(&output.stdout).unwrap();
        ["mean", "standard_error"].map(|field| cells[0][field].as_f64().unwrap())
    };
    let ([a, _], [b, _]) = (cell("--trials 1 --seed 4"), cell("--trials 1 --seed 5"));
    assert_ne!(a, b);
    let [mean, error] = cell("--trials 2 --seed 4");
    approx::assert_relative_eq!(mean, (a + b) / 2.0, epsilon = 1e-12);
    approx::assert_relative_eq!(error, (a - b).abs() / 2.0, epsilon = 1e-12);
}

#[test]
fn results_depend_on_neither_the_threads_nor_the_other_methods() {
    let scratch = Scratch::new();
    scratch.write_blobs("blobs", 0.5);
    let last_cell = |options: &str| {
        let output = scratch.run(&format!("table data --trials 2 --json --fresh {options}"));
        serde_json::from_str::<Vec<Value>>(&output.stdout)
            .unwrap()
            .pop()
    };
    assert_eq!(
        last_cell("--methods km --threads 1"),
        last_cell("--methods squared,km --threads 3")
    );
}

#[test]
fn a_shared_estimate_of_the_prior_changes_nothing() {
    let scratch = Scratch::new();
    scratch.write_blobs("blobs", 0.7);
    let last_cell = |methods: &str| {
        let output = scratch.run(&format!(
            "table data --trials 2 --json --fresh --threads 1 --methods {methods}"
        ));
        serde_json::from_str::<Vec<Value>>(&output.stdout)
            .unwrap()
            .pop()
            .unwrap()
    };
    let alone = last_cell("logistic-auto");
    assert_eq!(alone, last_cell("squared-auto,logistic-auto"));
    assert_ne!(alone["mean"], last_cell("logistic")["mean"]);
}

#[test]
fn the_published_figure_stands_beside_ours() {
    let scratch = Scratch::new();
    scratch.write_blobs("banana", 3.0);
    let table = scratch
        .run("table data --trials 1 --methods km --only banana")
        .stdout;
    assert!(table.contains("| banana | 100.0 (0.0) [54.3] |"), "{table}");
    assert!(
        table.contains("up to swapping") && !table.contains("blobs"),
        "{table}"
    );
}

#[test]
fn the_scenarios_tell_blobs_from_noise() {
    let scratch = Scratch::new();
    scratch.write_blobs("noise", 0.0);
    // The accuracy, and how often the fit is reliable.
    let figures = |only: &str| {
        let report = scratch
            .run(&format!("scenarios data --trials 1 --only {only}"))
            .stdout;
        let cells: Vec<&str> = report.lines().last().unwrap().split('|').collect();
        [2, 7].map(|at| cells[at].trim().parse::<f64>().unwrap())
    };
    assert_eq!(figures("blobs,random"), [100.0, 100.0]);
    assert_eq!(figures("blobs,null")[1], 0.0);
    let [accuracy, reliable] = figures("noise,random --rows");
    assert!(accuracy < 75.0 && reliable == 0.0);
}

#[test]
fn every_plot_is_drawn() {
    let scratch = Scratch::new();
    scratch.run("plots -o figures --trials 1");
    for name in ["losses", "sample-size", "prior", "boundary"] {
        let svg = std::fs::read_to_string(scratch.path(&format!("figures/{name}.svg"))).unwrap();
        let curves = (svg.split('<'))
            .filter(|tag| tag.starts_with("polyline") && tag.matches(',').count() > 4);
        assert!(
            curves.count() >= 4 && svg.trim_end().ends_with("</svg>"),
            "{name}"
        );
    }
}

#[test]
fn bad_input_is_named() {
    let scratch = Scratch::new();
    let refuses = |arguments: &str, message: &str| {
        let output = scratch.try_run(arguments);
        assert_eq!(output.code, Some(2), "{}", output.stderr);
        assert!(output.stderr.contains(message), "{}", output.stderr);
    };
    refuses("table nowhere", "nowhere");
    refuses("table .", "no files named *.libsvm");
    refuses("table data --trials 0", "--trials");
    refuses(
        "table data --only iris",
        "no data set is named iris; there are blobs",
    );
    refuses("table data --cache data/log", "is in the data directory");
    assert_eq!(std::fs::read_dir(scratch.path("data")).unwrap().count(), 1);
    std::fs::write(scratch.path("data/bad.libsvm"), "1 1:2\n-1 1:x\n").unwrap();
    refuses("table data", "bad.libsvm, line 2");
    std::fs::write(scratch.path("data/bad.libsvm"), "1 1:2\n-1 1:3\n").unwrap();
    refuses(
        "table data --only bad",
        "bad, squared, seed 0: each class needs",
    );
}
