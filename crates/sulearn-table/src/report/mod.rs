//! What a fit tells its user. `findings` names the library's results, `charts` lays them out for `plots` to draw, and
//! `text`, `json`, `html` and `files` each give them in one form.

mod charts;
pub(crate) mod curves;
mod files;
mod findings;
mod html;
mod json;
mod methods;
pub(crate) mod plots;
pub(crate) mod rows;
mod scores;
pub(crate) mod text;

use sulearn::{Assessment, KnownRows, Posterior, Report, Sampled, Verdict};

pub(crate) use self::findings::Profile;
pub(crate) use self::methods::Setup;
pub(crate) use self::scores::Scores;
use crate::words::{counted, percent, shown};
use crate::{Model, Remarks, Warning, Wording};

/// What was read and what was found. It displays as `fit` prints it, without the warnings.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub(crate) model: Model,
    pub(crate) report: Report,
    pub(crate) setup: Setup,
    pub(crate) rows: usize,
    /// Similar and dissimilar.
    pub(crate) pairs: [usize; 2],
    /// Of two rows or more.
    pub(crate) groups: usize,
    /// Those of the pairs that are rows of the table, and not points of their own.
    pub(crate) paired_rows: [Vec<[usize; 2]>; 2],
    /// The table's column of ids.
    pub(crate) id: Option<usize>,
    /// Each column of subgroups, with its levels.
    pub(crate) subgroups: Vec<(String, Vec<String>)>,
    /// For each encoded column.
    pub(crate) missing: Vec<usize>,
    pub(crate) streamed: bool,
    pub(crate) sampled: Option<Sampled>,
    pub(crate) remarks: Remarks,
    pub(crate) scores: Scores,
    pub(crate) profiles: Vec<Profile>,
    pub(crate) posterior: Option<Posterior>,
    /// Of reading, and in all.
    pub(crate) seconds: [f64; 2],
    /// The option that names the classes, as the front end spells it.
    pub(crate) naming: Option<String>,
}

/// As in "61.0% to 70.2%".
fn range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}

/// An accuracy is known only roughly, and its rounding must not promise certainty.
fn whole_percent(accuracy: f64) -> String {
    format!("{:.0}%", 100.0 * accuracy.min(0.99))
}

/// A number to so many decimals, with no sign if that leaves 0.
fn fixed(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$}");
    match text.parse::<f64>() {
        Ok(0.0) => text.replace('-', ""),
        _ => text,
    }
}

/// A difference of shares, in percentage points.
fn points(difference: f64) -> String {
    let sign = if difference >= 0.0005 { "+" } else { "" };
    format!("{sign}{}", fixed(100.0 * difference, 1))
}

/// As in "a, b and c".
fn joined(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

impl Summary {
    /// The same summary, with options spelled as a front end spells them.
    pub fn worded(mut self, wording: Wording) -> Self {
        self.remarks = self.remarks.worded(wording);
        self.naming = wording("known", None);
        self
    }

    /// The library's account of the fit.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What the likelihood infers of each row and pair. If the fit kept only a subsample, the rows are left out.
    pub fn posterior(&self) -> Option<&Posterior> {
        self.posterior.as_ref()
    }

    /// The positions of the rows in each similar and each dissimilar pair, in the posterior's order.
    /// There are none for pairs that are points of their own.
    pub fn paired_rows(&self) -> &[Vec<[usize; 2]>; 2] {
        &self.paired_rows
    }

    /// The warnings about the table and those of the fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.remarks.warnings
    }

    /// The object that `fit --json` prints.
    pub fn to_json(&self) -> String {
        format!("{:#}", json::object(self))
    }

    /// One self-contained page, which holds no ids.
    pub fn to_html(&self) -> String {
        html::page(self)
    }

    /// The files of `fit --save-tables`, each with its name. One that this fit has nothing for has no text.
    pub fn to_files(&self) -> Vec<(String, Option<String>)> {
        files::all(self)
    }

    fn found(&self) -> Option<&Assessment> {
        self.report.assessment.as_ref()
    }

    /// The items of one of the assessment's lists.
    fn each<T>(&self, list: fn(&Assessment) -> &Vec<T>) -> std::slice::Iter<'_, T> {
        self.found().map_or([].iter(), |found| list(found).iter())
    }

    /// The assessment, unless it says that the classes may mean nothing.
    fn signal(&self) -> Option<&Assessment> {
        (self.found()).filter(|found| found.verdict != Verdict::NoSignal)
    }

    /// What prose calls the classes.
    fn class_titles(&self) -> Vec<String> {
        // A bare number would not read as a name.
        let title = |name: &String| match name.parse::<i64>() {
            Ok(_) => format!("class {name}"),
            Err(_) => shown(name),
        };
        self.model.class_names().iter().map(title).collect()
    }

    /// As in "944 rows of 7 numeric columns, with 400 similar pairs".
    fn data(&self) -> String {
        let listed = |counts: &[usize], nouns: &[&str]| {
            let present = counts.iter().zip(nouns).filter(|(count, _)| **count > 0);
            joined(present.map(|(&count, noun)| counted(count, noun)))
        };
        let columns = self.model.file.encoding.columns.iter();
        let categorical = columns.clone().filter_map(|c| c.kind.indicated()).count();
        let columns = [columns.len() - categorical, categorical];
        let columns = listed(&columns, &["numeric column", "categorical column"]);
        let pairs = [self.pairs[0], self.pairs[1], self.groups];
        let pairs = listed(&pairs, &["similar pair", "dissimilar pair", "group"]);
        format!("{} of {columns}, with {pairs}", counted(self.rows, "row"))
    }

    fn what_was_read(&self) -> String {
        let verb = if self.streamed { "Streamed" } else { "Read" };
        format!("{verb} {}.", self.data())
    }

    /// The expected accuracy on the table's rows, once their own pairs are used too.
    fn accuracy_with_pairs(&self) -> Option<f64> {
        let names_rows = self.paired_rows.each_ref().map(Vec::len) == self.pairs;
        let found = self.found().filter(|_| names_rows)?;
        found.accuracy.and(found.accuracy_with_pairs)
    }

    /// What known rows say, unless the verdict has said it already.
    fn agreeing_rows(&self) -> Option<&KnownRows> {
        let known = self.found()?.known.as_ref()?;
        let is_judged = self.signal()?.agreement.is_some();
        (!(known.disagree && is_judged)).then_some(known)
    }

    /// Why the classes have no names, if they have none.
    fn why_unnamed(&self, remedy: &str) -> Option<String> {
        match self.found().and_then(|found| found.known.as_ref()) {
            _ if self.model.is_named() => None,
            Some(_) => Some("The known rows agree too poorly to name the classes.".to_owned()),
            None => Some(format!(
                "Pairs cannot name the classes: judge by these columns, or give {remedy}."
            )),
        }
    }
}
