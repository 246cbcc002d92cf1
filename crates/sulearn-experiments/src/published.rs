//! The mean accuracies in the table of the authors' ICML 2018 slides, in percent.

const TABLE: &str = include_str!("../published.csv");

/// A method's entry for a data set, if the table has one.
pub fn entry(dataset: &str, method: &str) -> Option<f64> {
    let mut rows = TABLE.lines().map(|line| line.split(','));
    let column = rows.next()?.position(|name| name == method)?;
    let mut row = rows.find(|row| row.clone().next() == Some(dataset))?;
    row.nth(column)?.parse().ok()
}

#[test]
fn entries_are_found_by_name() {
    assert_eq!(entry("adult", "double-hinge"), Some(84.5));
    assert_eq!(entry("w8a", "seraph"), None);
    assert_eq!(entry("w8a", "3smic"), Some(60.5));
    assert_eq!(entry("iris", "3smic"), None);
}
