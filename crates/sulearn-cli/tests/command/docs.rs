//! The manual says what the command does.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{FIT, Folder, in_repository};

fn page(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("docs/{name}.md"))).unwrap()
}

/// Runs the commands of a page's `sh` blocks, in order, and returns what they print.
pub fn run_examples(page: &str, folder: &Folder) -> String {
    let text = page.replace("\\\n", " ");
    let blocks = text
        .split("```sh\n")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap());
    let commands: Vec<_> = blocks
        .flat_map(str::lines)
        .filter_map(|l| l.strip_prefix("sulearn "))
        .collect();
    assert!(!commands.is_empty());
    commands
        .iter()
        .map(|command| folder.succeed(command))
        .collect()
}

#[test]
#[ignore = "the example survey is wrongly said to restate one column"]
fn the_tutorial_ends_in_named_predictions() {
    let folder = Folder::new();
    assert!(run_examples(&page("tutorial"), &folder).contains("Verdict: reliable"));
    let (classes, survey) = (folder.read("classes.csv"), folder.read("anes96.csv"));
    let agrees = |(row, truth): &(&str, &str)| {
        row.contains(if truth.ends_with(",1") {
            ",Dole,"
        } else {
            ",Clinton,"
        })
    };
    let right = classes
        .lines()
        .zip(survey.lines())
        .skip(1)
        .filter(agrees)
        .count();
    assert!(right > 944 * 85 / 100, "{right}");
}

#[test]
fn every_option_and_json_field_is_documented() {
    let (folder, manual) = (Folder::new(), page("command"));
    run_examples(&page("command"), &folder);
    for command in ["demo", "fit", "predict", "evaluate", "simulate"] {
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
    ] {
        for field in folder.json(command).as_object().unwrap().keys() {
            assert!(manual.contains(&format!("`{field}`")), "{command}: {field}");
        }
    }
}

/// The first string after each of these calls, in the source files under a folder.
fn codes_in(folder: &Path, codes: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            codes_in(&path, codes);
            continue;
        }
        let source: String = fs::read_to_string(path)
            .unwrap()
            .split_whitespace()
            .collect();
        for call in ["Error::input(\"", "Warning::new(\"", "self.warn(\""] {
            let rests = source.split(call).skip(1);
            codes.extend(rests.map(|rest| rest.split('"').next().unwrap().to_owned()));
        }
    }
}

#[test]
fn every_error_and_warning_code_is_documented() {
    let (mut codes, manual) = (BTreeSet::new(), page("command"));
    codes_in(&in_repository("crates/sulearn-table/src"), &mut codes);
    assert!(codes.contains("unknown-id") && codes.contains("constant-column"));
    codes.retain(|code| !manual.contains(&format!("`{code}`")));
    assert_eq!(codes, BTreeSet::new());
}
