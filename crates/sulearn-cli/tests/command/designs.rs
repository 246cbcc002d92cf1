//! Where the classes are plain to see, shares and intervals are those of an ordinary survey.
//! `designs/make.R` wrote the sample, and what R's `survey` package finds from its true classes.

use serde_json::Value;

use crate::support::Folder;

const OPTIONS: [(&str, &str); 3] = [
    ("weight", "weight"),
    ("strata", "stratum"),
    ("cluster", "cluster"),
];

fn fit(folder: &Folder, design: &str) -> Value {
    let option = |(option, column): (&str, &str)| match design.contains(option) {
        true => format!("--{option} {column}"),
        false => format!("--ignore {column}"),
    };
    let options = OPTIONS.map(option).join(" ");
    folder.json(&format!(
        "fit survey.csv --pairs-from friend --by area --ignore area {options} -o model.json"
    ))
}

#[test]
fn plain_classes_give_the_intervals_of_the_survey_package() {
    let folder = Folder::new();
    folder.write("survey.csv", include_str!("designs/people.csv"));
    let lines = include_str!("designs/expected.csv").lines().skip(1);
    let rows: Vec<Vec<_>> = lines.map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 18);
    for rows in rows.chunk_by(|a, b| a[0] == b[0]) {
        let fit = fit(&folder, rows[0][0]);
        // The true class 1 has the high answers.
        let class = &fit["classes"][usize::from(fit["weights"][0].as_f64().unwrap() < 0.0)];
        for row in rows {
            let list = if row[1] == "all" {
                "shares"
            } else {
                "subgroups"
            };
            let is_it =
                |of: &&Value| of["class"] == *class && (row[1] == "all" || of["level"] == row[1]);
            let of = fit[list].as_array().unwrap().iter().find(is_it).unwrap();
            let found = [&of["share"], &of["interval"][0], &of["interval"][1]];
            let expected = [2, 3, 4].map(|at| row[at].parse::<f64>().unwrap());
            // The designs' widths differ by 10% and more.
            let allowed = 0.03 * (expected[2] - expected[1]);
            for (found, expected) in found.into_iter().zip(expected) {
                assert!(
                    (found.as_f64().unwrap() - expected).abs() < allowed,
                    "{row:?}: {of}"
                );
            }
        }
    }
}
