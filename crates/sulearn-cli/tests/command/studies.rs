//! `simulate` and `evaluate` with more than two classes, and `plan`.

use serde_json::Value;

use crate::support::Folder;

const SMALL: &str = "--people 100 --draws 2";

/// A folder with `parties.csv`: 600 rows, of which a half, a third and a sixth are of three parties
/// that two columns tell apart without fail.
fn with_parties() -> Folder {
    let row = |i: usize| {
        let (party, x, y) =
            [("red", 0.0, 0.0), ("blue", 5.0, 0.0), ("green", 0.0, 5.0)][[0, 0, 0, 1, 1, 2][i % 6]];
        let (x, y) = (x + (i as f64).sin(), y + ((i * i) as f64).cos());
        format!("{x:.3},{y:.3},town {},{party}\n", i / 6 % 5)
    };
    let folder = Folder::new();
    let rows: String = (0..600).map(row).collect();
    folder.write("parties.csv", &format!("x,z,town,party\n{rows}"));
    folder
}

fn figure(plan: &Value, size: usize, name: &str) -> f64 {
    plan["sizes"][size][name].as_f64().unwrap()
}

#[test]
fn the_commands_that_simulate_prints_recover_three_classes() {
    let folder = with_parties();
    let files = folder
        .json("simulate parties.csv --pairs 400 --design nominated --shared town --test 150 -o s");
    assert_eq!(
        files["classes"],
        serde_json::json!(["red", "blue", "green"])
    );
    let run = |name: &str| {
        let words = files[name].as_array().unwrap()[1..].iter();
        folder.json(
            &words
                .map(|word| word.as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    assert_eq!(run("fit")["controls"][0], "town");
    let found = run("evaluate");
    assert_eq!(
        (&found["accuracy"], &found["matching"]),
        (&1.0.into(), &"agreement".into())
    );
    // Unnamed classes go from the largest to the smallest.
    for (class, label) in ["red", "blue", "green"].into_iter().enumerate() {
        assert_eq!(found["classes"][class]["label"], label);
    }
    folder.refuse(
        "simulate parties.csv --pairs 9 --n-classes 2 -o t",
        "invalid-labels",
    );
    folder.refuse(
        "simulate parties.csv --pairs 9 --prior 0.5 -o t",
        "invalid-prior",
    );
    folder.refuse(
        "simulate parties.csv --pairs 9 --matched 0.5 -o t",
        "invalid-option",
    );
}

#[test]
fn named_classes_keep_their_labels_even_when_another_naming_is_better() {
    let folder = with_parties();
    folder.succeed("simulate parties.csv --pairs 400 --design nominated -o s");
    // Rows 1 to 3 of every six are red, 4 and 5 are blue, and 6 is green.
    let known = |i: usize| {
        format!(
            "--known {i}={}",
            ["green", "red", "red", "red", "blue", "blue"][i % 6]
        )
    };
    let known = (1..=18).map(known).collect::<Vec<_>>().join(" ");
    folder.succeed(&format!(
        "fit s/data.csv --pairs s/pairs.csv --n-classes 3 {known} -o m.json"
    ));
    let swapped = (folder.read("parties.csv").replace("blue", "?")).replace("green", "blue");
    folder.write("swapped.csv", &swapped.replace('?', "green"));
    let found = folder.json("evaluate m.json swapped.csv");
    assert_eq!(
        (&found["matching"], &found["swapped"]),
        (&"name".into(), &true.into())
    );
    for (name, expected) in [
        ("accuracy", 0.5),
        ("accuracy_up_to_swap", 1.0),
        ("balanced_accuracy", 1.0 / 3.0),
    ] {
        assert_eq!(found[name], expected, "{name}");
    }
}

#[test]
fn a_plan_nears_the_assumed_accuracy_and_the_binomial_width() {
    let plan = Folder::new()
        .json("plan --share 0.7 --accuracy 0.99 --columns 2 --people 800,200 --draws 4");
    for (size, people) in [200.0, 800.0].into_iter().enumerate() {
        assert_eq!(
            [figure(&plan, size, "people"), figure(&plan, size, "pairs")],
            [people; 2]
        );
        assert!(
            (figure(&plan, size, "accuracy") - 0.99).abs() < 0.015,
            "{plan}"
        );
        // With the classes all but known, the share is a proportion of so many people.
        let binomial = 2.0 * 1.96 * (0.7 * 0.3 / people).sqrt();
        assert!(
            (0.9..1.3).contains(&(figure(&plan, size, "width") / binomial)),
            "{plan}"
        );
        assert_eq!(figure(&plan, size, "reliable"), 1.0);
    }
}

#[test]
fn arbitrary_pairs_and_an_overlooked_trait_spoil_a_plan() {
    let folder = Folder::new();
    let plan = |more: &str| {
        folder.json(&format!(
            "plan --share 0.7 --accuracy 0.95 --columns 2 --people 400 --draws 3 {more}"
        ))
    };
    assert_eq!(figure(&plan("--arbitrary 1"), 0, "reliable"), 0.0);
    let shared = "--arbitrary 0.3 --matched 1";
    assert!(figure(&plan(shared), 0, "accuracy") > 0.9);
    assert_eq!(
        figure(&plan(&format!("{shared} --no-control")), 0, "reliable"),
        0.0
    );
}

#[test]
fn a_plan_loses_pairs_in_the_field_and_compares_other_ways_of_asking() {
    let folder = Folder::new();
    let plan = |more: &str| {
        folder.json(&format!(
            "plan --share 0.7 --accuracy 0.9 --columns 2 --people 1000 --draws 2 {more}"
        ))
    };
    // 0.7·0.9 + 0.3·0.4 of the people name somebody, and 0.8 of those partners are in the sample.
    let lossy = plan("--silent 0.1,0.6 --outside 0.2");
    assert!(
        (figure(&lossy, 0, "usable_pairs") - 600.0).abs() < 50.0,
        "{lossy}"
    );
    // 2·1.96·√(0.21/1000).
    let direct = lossy["sizes"][0]["other_widths"]["direct_question"]
        .as_f64()
        .unwrap();
    assert!((direct - 0.0568).abs() < 1e-4);
    assert_eq!(figure(&plan("--outside 1"), 0, "refused"), 1.0);
    let [unknown, known] =
        ["0", "0.5"].map(|known| plan(&format!("--outside 0.9 --known {known}")));
    assert!(figure(&known, 0, "accuracy") >= figure(&unknown, 0, "accuracy") - 0.01);
    assert!(figure(&known, 0, "width") < figure(&unknown, 0, "width"));
}

#[test]
fn a_pilot_gives_the_same_table_and_plot_on_any_threads() {
    let folder = with_parties();
    let plan = "plan parties.csv --people 150,300 --pairs-per-person 1,2 --draws 2";
    let table = folder.succeed(&format!("{plan} --plot one.svg --threads 1"));
    assert_eq!(
        table,
        folder.succeed(&format!("{plan} --plot two.svg --threads 2"))
    );
    assert!(
        table.contains("red 50.0%, blue 33.3%, green 16.7%"),
        "{table}"
    );
    assert_eq!(table.lines().filter(|line| line.contains("% (")).count(), 4);
    let plot = folder.read("one.svg");
    assert_eq!(plot, folder.read("two.svg"));
    // Two curves in each of three panels, the three other ways of asking, and two levels to compare with.
    assert_eq!(plot.matches("<polyline").count(), 11);
    assert!(!plot.contains("NaN"));
}

#[test]
fn a_small_study_pools_the_levels_that_only_the_pilot_has_enough_of() {
    let noise = |seed: usize| 3.5 * ((seed as f64).sin() * 43758.5453).fract().abs();
    let row = |i: usize| {
        let class = usize::from(i.is_multiple_of(3));
        let cells = (0..5).map(|at| format!("{:.3},", noise(5 * i + at) + 0.8 * class as f64));
        format!("{}job {},{class}\n", String::from_iter(cells), i / 3 % 150)
    };
    let folder = Folder::new();
    let rows: String = (0..1800).map(row).collect();
    folder.write("jobs.csv", &format!("a,b,c,d,e,job,label\n{rows}"));
    // Hardly a job has five of 150 people, so `fit` would make next to nothing of that column.
    let [with, without] = ["", "--ignore job"]
        .map(|more| folder.json(&format!("plan jobs.csv --people 150 --draws 6 {more}")))
        .map(|plan| figure(&plan, 0, "accuracy"));
    assert!(
        without > 0.75 && (with - without).abs() < 0.02,
        "{with} {without}"
    );
}

#[test]
fn a_plan_says_when_it_outgrows_its_pilot() {
    let folder = Folder::new();
    let survey = folder.read("anes96.csv");
    folder.write(
        "few.csv",
        &survey.lines().take(61).collect::<Vec<_>>().join("\n"),
    );
    let warns = |pilot: &str| {
        let plan = folder.json(&format!("plan {pilot} --label vote {SMALL}"));
        (plan["warnings"].as_array().unwrap().iter())
            .any(|warning| warning["code"] == "small-pilot")
    };
    assert!(warns("few.csv") && !warns("anes96.csv"));
}

#[test]
fn impossible_plans_are_refused() {
    let folder = with_parties();
    let assumed = "--share 0.7 --accuracy 0.9";
    for (arguments, code) in [
        ("--share 0.7 --accuracy 0.6", "invalid-option"),
        ("--share 0.7 --accuracy NaN", "invalid-option"),
        ("--share 70 --accuracy 0.9", "invalid-prior"),
        ("--share 0.7,0.6 --accuracy 0.9", "invalid-prior"),
        (&format!("{assumed} --people 5"), "invalid-option"),
        (
            &format!("{assumed} --pairs-per-person inf"),
            "invalid-option",
        ),
        (&format!("{assumed} --draws 0"), "invalid-option"),
        (&format!("{assumed} --arbitrary 2"), "invalid-option"),
        (&format!("{assumed} --plot plan.png"), "invalid-output"),
        (&format!("{assumed} --silent 0.1,0.2,0.3"), "invalid-option"),
        (
            &format!("{assumed} --silent 0.1 --design random"),
            "invalid-option",
        ),
        (&format!("{assumed} --outside 2"), "invalid-option"),
        (&format!("{assumed} --known NaN"), "invalid-option"),
        ("parties.csv --shared village", "unknown-column"),
        ("parties.csv --matched 0.5", "invalid-option"),
        ("parties.csv --label x", "invalid-labels"),
    ] {
        folder.refuse(&format!("plan {arguments}"), code);
    }
    folder.write("tiny.csv", "x,label\n1,a\n2,a\n3,a\n4,a\n5,b\n6,b\n");
    let said = folder.run("plan tiny.csv").stderr;
    assert!(
        said.starts_with("error[too-few-points]: tiny.csv"),
        "{said}"
    );
}
