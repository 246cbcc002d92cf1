//! Spellings of a missing value that were declared, and that no cell has.

use crate::cell::canonical;
use crate::cell::spelling::Mark;
use crate::columns::profile::Profile;
use crate::source::Data;
use crate::words::{listed, quoted};
use crate::{Remarks, Remedy, Warning};

/// `columns` are the features' sources. `used_elsewhere` says that ids of partners may have had one.
pub(super) fn unused(data: &Data, columns: &[(usize, &Profile)], used_elsewhere: bool) -> Remarks {
    let declared = data.declared_missing();
    let has =
        |profile: &Profile, text: &str| profile.marks.contains(&Mark::Declared(canonical(text)));
    let (met, mut unmet): (Vec<_>, Vec<_>) = (declared.everywhere.iter().cloned())
        .partition(|text| columns.iter().any(|(_, profile)| has(profile, text)));
    let mut remarks = Remarks::default();
    // One list of codes serves many files, so it is enough that some of it is met.
    if !met.is_empty() || used_elsewhere {
        let spare: Vec<_> = unmet
            .extract_if(.., |text| !text.contains('='))
            .map(|text| quoted(&text))
            .collect();
        if !spare.is_empty() && !used_elsewhere {
            (remarks.notes).push(format!("no cell is {}, declared missing", listed(spare)));
        }
    }
    for (column, text) in &declared.by_column {
        if columns
            .iter()
            .any(|(at, profile)| at == column && !has(profile, text))
        {
            unmet.push(format!("{}={text}", data.names[*column]));
        }
    }
    if !unmet.is_empty() {
        let texts = listed(unmet.iter().map(|text| quoted(text)));
        let warning = Warning::new(
            "unused-missing",
            format!("no cell matches {texts}, declared missing"),
        );
        (remarks.warnings).push(warning.remedy(Remedy::new(
            "check the column and the spelling in {}",
            "missing",
        )));
    }
    remarks
}
