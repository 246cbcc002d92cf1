//! The manual says what the command does.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{FIT, Folder, in_repository};

fn page(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("docs/{name}.md"))).unwrap()
}

/// The arguments of the commands in a page's `sh` blocks.
fn examples(page: &str) -> Vec<String> {
    let text = page.replace("\\\n", " ");
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let commands = blocks
        .flat_map(str::lines)
        .filter_map(|l| l.strip_prefix("sulearn "));
    let commands: Vec<_> = commands.map(String::from).collect();
    assert!(!commands.is_empty());
    commands
}

/// Runs a page's commands in order, and returns what they print.
pub fn run_examples(page: &str, folder: &Folder) -> String {
    (examples(page).iter())
        .map(|command| folder.succeed(command))
        .collect()
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let (folder, tutorial) = (Folder::new(), page("tutorial"));
    for name in ["friends.csv", "follow-up.csv"] {
        fs::copy(in_repository("docs/example").join(name), folder.path(name)).unwrap();
    }
    let runs: Vec<_> = examples(&tutorial)
        .iter()
        .map(|command| folder.run(command))
        .collect();
    assert!(runs.iter().all(|run| run.status == 0));
    let [first, known, ..] = &runs[..] else {
        panic!("the tutorial has two fits");
    };
    for said in [
        "Verdict: reliable",
        "Partners share \"age\" whatever their class",
    ] {
        assert!(first.stdout.contains(said), "{said}: {}", first.stdout);
    }
    let uncontrolled =
        folder.run("fit people.csv --id id --pairs friends.csv --control none -o by-age.json");
    assert!(
        uncontrolled.stdout.contains("Verdict: doubtful")
            && uncontrolled.stderr.contains("warning[several-traits]")
    );
    for said in [
        "Verdict: reliable",
        "Share of Clinton",
        "of 65 agree",
        "Grades 1-8 (13 rows): too few",
    ] {
        assert!(known.stdout.contains(said), "{said}: {}", known.stdout);
    }

    // The first respondent votes for Dole.
    let accuracy = |csv: &str| {
        let dole = csv.lines().nth(1).unwrap().split(',').nth(1);
        let agrees =
            |(row, truth): &(&str, &str)| (row.split(',').nth(1) == dole) == truth.ends_with(",1");
        let right = csv
            .lines()
            .zip(folder.read("anes96.csv").lines())
            .skip(1)
            .filter(agrees)
            .count();
        100.0 * right as f64 / 944.0
    };
    let (alone, with) = (folder.read("by-columns.csv"), folder.read("classes.csv"));
    assert!(alone.contains("\nR001,Dole,") && with.contains("\nR001,Dole,"));
    assert!(accuracy(&alone) > 90.0 && accuracy(&with) > 97.0);
    assert!((40.0..60.0).contains(&accuracy(&folder.succeed("predict by-age.json people.csv"))));

    // Those classes have a rival, so a third of each probability goes to an even guess, however many pairs agree.
    for pairs in ["", "--pairs friends.csv"] {
        let csv = folder.succeed(&format!("predict by-age.json people.csv {pairs}"));
        for line in csv.lines().skip(1) {
            let numbers: Vec<f64> = line
                .split(',')
                .skip(2)
                .map(|x| x.parse().unwrap())
                .collect();
            let expected = 2.0 / 3.0 / (1.0 + (-numbers[0]).exp()) + 1.0 / 6.0;
            assert!((numbers[1] - expected).abs() < 1e-9, "{line}");
        }
    }
}

#[test]
fn every_option_and_json_field_is_documented() {
    let (folder, manual) = (Folder::new(), page("command"));
    run_examples(&(page("command") + &page("analysis")), &folder);
    for command in ["demo", "fit", "predict", "evaluate", "simulate", "plan"] {
        let help = folder.succeed(&format!("{command} --help"));
        let words = help.split(|c: char| !c.is_ascii_lowercase() && c != '-');
        for option in words.filter(|word| word.starts_with("--")) {
            assert!(manual.contains(option), "{command} {option}");
        }
    }
    for command in [
        "simulate anes96.csv --pairs 300 -o s",
        &format!("{FIT} --loss squared -o m.json"),
        "fit s/data.csv --pairs s/pairs.csv -o m.json",
        "evaluate m.json s/test.csv",
        "plan anes96.csv --people 100 --draws 1",
    ] {
        for field in folder.json(command).as_object().unwrap().keys() {
            assert!(manual.contains(&format!("`{field}`")), "{command}: {field}");
        }
    }
}

/// The first string after each of these calls, in the source files under a folder.
fn codes_in(folder: &Path, calls: &[&str], codes: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            codes_in(&path, calls, codes);
            continue;
        }
        let source: String = fs::read_to_string(path)
            .unwrap()
            .split_whitespace()
            .collect();
        for call in calls {
            let rests = source.split(call).skip(1);
            codes.extend(rests.map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
    }
}

#[test]
fn every_error_and_warning_code_is_documented() {
    let (mut codes, manual) = (BTreeSet::new(), page("command"));
    let calls = ["Error::input(\"", "Warning::new(\"", ".warn(\""];
    codes_in(
        &in_repository("crates/sulearn-table/src"),
        &calls,
        &mut codes,
    );
    codes_in(
        &in_repository("crates/sulearn-latent/src/checks"),
        &["=>(\""],
        &mut codes,
    );
    for code in ["unknown-id", "constant-column", "several-traits"] {
        assert!(codes.contains(code));
    }
    codes.retain(|code| !manual.contains(&format!("`{code}`")));
    assert_eq!(codes, BTreeSet::new());
}
