//! Input past a limit is refused.

use sulearn_table::Model;

use crate::support::*;

#[test]
fn too_many_columns_or_levels() {
    assert_refused(
        fit_file("1,".repeat(100_000) + "1\n"),
        "too-large",
        Some(1),
        &["100001 columns"],
    );
    let rows: String = (0..201_000)
        .map(|row| format!("level{}\n", row / 2))
        .collect();
    assert_refused(
        fit_file(format!("c\n{rows}")),
        "too-large",
        None,
        &["100000 levels"],
    );
}

#[test]
fn a_line_without_end() {
    let contents = [gzip(b"a\n"), gzip(&vec![b'x'; 1 << 20]).repeat(17)].concat();
    assert_refused(fit_file(contents), "too-large", Some(2), &["16 MiB"]);
}

#[test]
fn a_file_that_unpacks_without_end() {
    let comments = format!("#{}\n", " ".repeat(1 << 20));
    let contents = [gzip(b"1 1:1\n"), gzip(comments.as_bytes()).repeat(1000)].concat();
    assert_refused(fit_file(contents), "too-large", None, &["unpacks"]);
}

#[test]
fn a_small_sparse_file_with_a_vast_matrix_is_no_fault() {
    let (model, _) = fit_file("1 99999999:1\n1 5:1\n".repeat(15_000)).unwrap();
    assert_eq!(model.features(), ["5", "99999999"]);
    assert_refused(
        fit_file("1 200000000:1\n"),
        "too-large",
        Some(1),
        &["134217728"],
    );
}

#[test]
fn a_vast_model_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1100 << 20).unwrap();
    assert_refused(Model::load(file.path()), "too-large", None, &["1024 MiB"]);
}
