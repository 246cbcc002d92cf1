//! The options that say how to read a survey.

use crate::support::Folder;

const QUICK: &str = "--loss squared --prior 0.7 --lambda 1 -o m.json";

#[test]
fn an_export_is_read_as_the_options_say() {
    let folder = Folder::new();
    let table = "id,q1,band,day,f1,f2\n1,2,3,4,5,6\na,1,9,03/04/2024,b,\nb,8,2,05/04/2024,zed,c\nc,9,8,06/04/2024,,\nd,3,1,07/04/2024,a,NA\n";
    folder.write("export.csv", table);
    let fit = format!(
        "fit export.csv --id id --pairs-from f1,f2 --header-rows 2 --missing q1=8,9 {QUICK}"
    );
    assert!(folder.run(&fit).stderr.contains("give --unknown-ids skip"));
    folder.refuse(&format!("{fit} --unknown-ids skip"), "ambiguous-date");
    let summary = folder.json(&format!("{fit} --unknown-ids skip --date-order dmy"));
    assert_eq!(
        (&summary["rows"], &summary["similar_pairs"]),
        (&4.into(), &3.into())
    );
    assert_eq!(
        [0, 1, 2].map(|at| summary["columns"][at]["missing"].clone()),
        [2, 0, 0]
    );
}

#[test]
fn pairs_can_be_on_another_sheet() {
    let folder = Folder::new();
    let book = include_bytes!("../../../sulearn-table/tests/table/samples/untidy.xlsx");
    std::fs::write(folder.path("book.xlsx"), book).unwrap();
    let fit = format!("fit book.xlsx --id id --pairs book.xlsx {QUICK}");
    assert!(folder.run(&fit).stderr.contains("--pairs-sheet"));
    assert_eq!(
        folder.json(&format!("{fit} --pairs-sheet Friends"))["similar_pairs"],
        1
    );
}
