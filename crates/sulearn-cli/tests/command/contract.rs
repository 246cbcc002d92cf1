//! The options, output and exit codes that scripts rely on.

use std::fs::File;

use serde_json::Value;

use crate::support::{FIT, Folder, Run};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_unbiased_fit_reports_the_closed_form() {
    let folder = Folder::new();
    folder.write("u.csv", "x\n3\n1\n0\n-4\n");
    folder.write("p.csv", "1,2\n");
    folder.write("s.csv", "x\n3\n1\n");
    // mean φφᵀ + 2λI = diag(7.5, 2) and v = (5, ½), so w = (⅔, ¼) and J = ¼ − v·w/4.
    let objective = 0.25 - (10.0 / 3.0 + 0.125) / 4.0;
    for how in [
        "--pairs p.csv --loss squared",
        "--similar s.csv --solver linear-system",
    ] {
        let fit = folder.json(&format!(
            "fit u.csv {how} --prior 0.75 --lambda 0.5 --scale none -o m.json"
        ));
        let found = [
            &fit["weights"][0],
            &fit["weights"][1],
            &fit["objective"],
            &fit["gap"],
            &fit["lambda"],
            &fit["prior"],
        ];
        for (found, expected) in found
            .into_iter()
            .zip([2.0 / 3.0, 0.25, objective, 0.0, 0.5, 0.75])
        {
            assert!((number(found) - expected).abs() < 1e-12, "{fit}");
        }
        let names = [&fit["estimator"], &fit["loss"], &fit["solver"]];
        assert_eq!(names, ["unbiased", "squared", "linear-system"]);
    }
    let csv = folder.succeed("predict m.json u.csv");
    let rows: Vec<_> = csv
        .lines()
        .map(|line| line.rsplit_once(',').unwrap().0)
        .collect();
    assert_eq!(rows, ["id,class", "1,1", "2,1", "3,1", "4,-1"]);
}

#[test]
fn the_default_fit_reports_every_promised_field() {
    let folder = Folder::new();
    // Auto is the same as no choice, here as in Python.
    let fit = folder.json(&format!(
        "{FIT} --solver auto --model auto --lambda auto -o m.json --report r.html"
    ));
    assert_eq!(
        [&fit["estimator"], &fit["design"], &fit["verdict"]],
        ["likelihood", "nominated", "reliable"]
    );
    // 551 of the 944 respondents expected to vote for Clinton.
    let interval = number(&fit["prior_interval"][0])..number(&fit["prior_interval"][1]);
    assert!(interval.contains(&(551.0 / 944.0)) && interval.contains(&number(&fit["prior"])));
    assert!(
        ["loss", "solver", "objective", "gap"]
            .iter()
            .all(|field| fit.get(field).is_none())
    );
    assert!(
        ["read", "solve", "total"]
            .iter()
            .all(|part| fit["seconds"][part].is_number())
    );
    assert_eq!(fit["warnings"], serde_json::json!([]));
    assert!(
        folder
            .succeed("predict m.json people.csv")
            .starts_with("id,class,score,probability\nR001,-1,")
    );

    let page = folder.read("r.html");
    for title in [
        "Verdict: reliable",
        "What sets",
        "Scores by",
        "Held-out agreement",
        "Evidence on",
    ] {
        assert!(page.contains(&format!("<h2>{title}")), "{title}");
    }
    assert!(
        ["http", "<script", "NaN"]
            .iter()
            .all(|text| !page.contains(text))
    );
    assert!(!(page + &folder.read("m.json")).contains("R0"));
}

#[test]
fn threads_and_standard_input_change_nothing() {
    let folder = Folder::new();
    folder.succeed(&format!("{FIT} -o one.json --threads 1"));
    let mut piped = folder.command("fit - --id id --pairs pairs.csv -o three.json --threads 3");
    let run: Run = piped
        .stdin(File::open(folder.path("people.csv")).unwrap())
        .output()
        .unwrap()
        .into();
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(folder.read("one.json"), folder.read("three.json"));
}

#[test]
fn the_commands_that_simulate_prints_recover_the_hidden_vote() {
    for study in [
        "",
        "--design nominated",
        "--prior 0.7 --unlabeled 200 --test 200 --form points --dissimilar 50",
    ] {
        let folder = Folder::new();
        let printed = folder.succeed(&format!(
            "simulate anes96.csv --label vote --pairs 300 {study} -o s"
        ));
        assert!(!folder.read("s/data.csv").contains("vote"));
        let commands = printed
            .lines()
            .filter_map(|line| line.trim().strip_prefix("sulearn "));
        let results: Vec<_> = commands.map(|command| folder.json(command)).collect();
        assert_eq!(results[0]["features"].as_array().unwrap().len(), 9);
        // Party identification alone predicts nine votes in ten.
        assert!(number(&results[1]["accuracy_up_to_swap"]) > 0.85, "{study}");
        // Without a prior, class 1 is the majority, whose label is 0.
        assert_eq!(results[1]["swapped"], !study.contains("--prior"));
    }
}

#[test]
fn strict_fails_on_a_warning_and_writes_nothing() {
    let folder = Folder::new();
    folder.succeed(&format!("{FIT} --strict -o clean.json"));
    folder.write("pairs.csv", &(folder.read("pairs.csv") + "R005,R005\n"));
    let lenient = folder.run(&format!("{FIT} -o lenient.json"));
    assert!(lenient.status == 0 && lenient.stderr.contains("warning[self-pairs]"));
    let strict = folder.run(&format!("{FIT} --strict -o strict.json --json"));
    assert!(strict.status == 1 && strict.stdout.contains("self-pairs"));
    assert!(!folder.path("strict.json").exists());
}

#[test]
fn a_loss_with_the_likelihood_is_a_certified_fit_to_the_posterior() {
    let fit = Folder::new().json(&format!(
        "{FIT} --estimator likelihood --loss double-hinge -o m.json"
    ));
    assert_eq!(
        [&fit["estimator"], &fit["loss"], &fit["solver"]],
        ["likelihood", "double-hinge", "interior-point"]
    );
    assert!(number(&fit["gap"]) < 1e-6 && number(&fit["convergence"]["rhat"]) < 1.1);
}

#[test]
fn arbitrary_pairs_give_no_signal() {
    let folder = Folder::new();
    folder.succeed("simulate anes96.csv --pairs 300 --arbitrary 1 -o s");
    let run = folder.run("fit s/data.csv --pairs s/pairs.csv -o m.json --report r.html");
    assert!(run.stdout.contains("Verdict: no-signal") && run.stderr.contains("warning[no-signal]"));
    let page = folder.read("r.html");
    assert!(page.contains("Rows put in each class") && !page.contains("<h2>The classes' shares"));
    assert!(!run.stdout.contains("Share of"), "{}", run.stdout);
}

#[test]
fn bad_options_exit_with_2_and_their_code() {
    let folder = Folder::new();
    for (options, code) in [
        ("--prior 0.5 --loss squared", "invalid-prior"),
        ("--prior -0.1", "invalid-prior"),
        ("--prior most", "invalid-prior"),
        ("--prior NaN", "invalid-prior"),
        ("--lambda -1e-3", "invalid-lambda"),
        ("--lambda 0.1,0", "invalid-lambda"),
        ("--lambda inf", "invalid-lambda"),
        ("--decimal dot", "invalid-option"),
        ("--seed 1.5", "invalid-option"),
        ("--min-count few", "invalid-option"),
        ("--loss hinge", "untrainable-loss"),
        ("--loss double-hinge --solver newton", "solver-mismatch"),
        (
            "--estimator likelihood --loss squared --n-classes 3",
            "invalid-option",
        ),
        ("--model cubic", "invalid-option"),
        ("--weight wt", "unknown-column"),
        ("--dissimilar-pairs absent.csv", "unreadable-file"),
    ] {
        folder.refuse(&format!("{FIT} -o m.json {options}"), code);
    }
    folder.write("pairs.csv", "R001,R002\n");
    folder.refuse(&format!("{FIT} -o m.json"), "too-few-pairs");
    folder.refuse("fit - --pairs - -o m.json", "invalid-option");
    folder.refuse("predict people.csv people.csv", "invalid-model");
    for usage in [
        "",
        "fit people.csv -o m.json",
        "fit people.csv --pairs a --similar b -o m.json",
    ] {
        assert_eq!(folder.run(usage).status, 2);
    }
    assert!(!folder.path("m.json").exists());
}

#[test]
fn the_demo_shows_both_estimators_under_both_designs() {
    let printed = Folder::new().succeed("demo");
    let accuracy = |method: &str, design: &str| -> f64 {
        let line = printed
            .lines()
            .find(|l| l.trim().starts_with(method) && l.contains(design));
        let figure = line
            .unwrap()
            .split_whitespace()
            .find_map(|word| word.strip_suffix('%'));
        figure.unwrap().parse().unwrap()
    };
    let labelled = accuracy("fit with labels", "");
    assert!(labelled > accuracy("always the majority", "") + 20.0);
    assert!(
        accuracy("likelihood", "random").min(accuracy("likelihood", "nominated")) > labelled - 5.0
    );
    assert!(accuracy("unbiased", "random") > accuracy("always the majority", ""));
    assert!(printed.contains("looks-nominated") && printed.contains("simulated"));
}

#[test]
fn help_has_examples_and_completions_know_the_options() {
    let folder = Folder::new();
    for command in ["", "demo", "fit", "predict", "evaluate", "simulate"] {
        assert!(
            folder
                .succeed(&format!("{command} --help"))
                .contains("Example"),
            "{command}"
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.succeed(&format!("completions {shell}"));
        assert!(script.contains("dissimilar-pairs") && script.contains("double-hinge"));
    }
}
