//! What a fit tells its user: as JSON, as text, and as a page.

mod html;
mod plots;
pub(crate) mod portrait;
mod text;

use serde::Serialize;
use sulearn::{Agreement, Design, Estimator, LossName, Report, SolverName, Verdict};

use self::portrait::{Contrast, Portrait};

use crate::columns::encoding::{Encoded, Kind};
use crate::words::{brief, counted, percent, shown};
use crate::{Model, Remarks, Warning, Wording};

/// What was read and what was found. It displays as `fit` prints it, without the warnings.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    pub(crate) model: Model,
    pub(crate) report: Report,
    pub(crate) rows: usize,
    /// Similar and dissimilar.
    pub(crate) pairs: [usize; 2],
    /// For each encoded column.
    pub(crate) missing: Vec<usize>,
    pub(crate) streamed: bool,
    pub(crate) remarks: Remarks,
    pub(crate) portrait: Portrait,
    pub(crate) seconds: Seconds,
    /// The option that names the classes, as the front end spells it.
    pub(crate) naming: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub(crate) struct Seconds {
    pub read: f64,
    pub solve: f64,
    pub total: f64,
}

#[derive(Serialize)]
struct Json<'a> {
    estimator: Estimator,
    lambda: f64,
    prior: f64,
    #[serde(flatten)]
    certificate: Option<Certificate>,
    design: Option<Design>,
    share: Option<f64>,
    prior_interval: Option<[f64; 2]>,
    verdict: Option<Verdict>,
    reasons: &'a [String],
    estimated_accuracy: Option<f64>,
    arbitrary_share: Option<f64>,
    agreement: Option<Agreement>,
    classes: [&'a str; 2],
    predicted_share: f64,
    profiles: &'a [Contrast],
    rows: usize,
    similar_pairs: usize,
    dissimilar_pairs: usize,
    columns: Vec<JsonColumn<'a>>,
    features: Vec<String>,
    weights: Option<Vec<f64>>,
    streamed: bool,
    notes: &'a [String],
    warnings: &'a [Warning],
    seconds: Seconds,
}

#[derive(Serialize)]
struct Certificate {
    loss: LossName,
    solver: Option<SolverName>,
    objective: Option<f64>,
    gap: Option<f64>,
}

#[derive(Serialize)]
struct JsonColumn<'a> {
    name: &'a str,
    r#type: &'static str,
    missing: usize,
}

impl Summary {
    /// The same summary, with options spelled as a front end spells them.
    pub fn worded(mut self, wording: Wording) -> Self {
        (self.remarks, self.naming) = (self.remarks.worded(wording), wording("known", None));
        self
    }

    /// The library's account of the fit.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The warnings about the table and those of the fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.remarks.warnings
    }

    /// The object that `fit --json` prints.
    pub fn to_json(&self) -> String {
        let Report {
            estimator,
            lambda,
            prior,
            loss,
            solver,
            objective,
            gap,
            ..
        } = self.report;
        let found = self.report.assessment.as_ref();
        let columns = self.model.file.encoding.columns.iter().zip(&self.missing);
        let columns = columns.map(|(Encoded { name, kind, .. }, &missing)| {
            let r#type = match kind {
                Kind::Number { .. } => "number",
                Kind::Category { .. } => "category",
                Kind::Empty => "empty",
            };
            JsonColumn {
                name,
                r#type,
                missing,
            }
        });
        let json = Json {
            estimator,
            lambda,
            prior,
            certificate: loss.map(|loss| Certificate {
                loss,
                solver,
                objective,
                gap,
            }),
            design: found.map(|found| found.design),
            share: found.map(|found| found.share),
            prior_interval: found.map(|found| found.prior_interval),
            verdict: found.map(|found| found.verdict),
            reasons: found.map_or(&[], |found| &found.reasons),
            estimated_accuracy: found.and_then(|found| found.accuracy),
            arbitrary_share: found.map(|found| found.arbitrary_share),
            agreement: found.and_then(|found| found.agreement),
            classes: self.model.class_names(),
            predicted_share: self.portrait.share,
            profiles: &self.portrait.contrasts,
            rows: self.rows,
            similar_pairs: self.pairs[0],
            dissimilar_pairs: self.pairs[1],
            columns: columns.collect(),
            features: self.model.features(),
            weights: self.model.classifier().coefficients(),
            streamed: self.streamed,
            notes: &self.remarks.notes,
            warnings: self.warnings(),
            seconds: self.seconds,
        };
        serde_json::to_string_pretty(&json).expect("a summary has only strings as keys")
    }

    /// One self-contained page, which holds no ids.
    pub fn to_html(&self) -> String {
        html::page(self)
    }

    /// What prose calls class 1 and class −1.
    fn class_titles(&self) -> [String; 2] {
        match self.model.classes() {
            Some(names) => names.each_ref().map(|name| shown(name)),
            None => ["class 1".to_owned(), "class -1".to_owned()],
        }
    }

    fn what_was_read(&self) -> String {
        let columns = &self.model.file.encoding.columns;
        let categorical = columns
            .iter()
            .filter(|c| c.kind.indicated().is_some())
            .count();
        let kinds = [
            (columns.len() - categorical, "numeric"),
            (categorical, "categorical"),
        ];
        let kinds = kinds.iter().filter(|(count, _)| *count > 0);
        let kinds: Vec<_> = kinds
            .map(|&(count, kind)| counted(count, &format!("{kind} column")))
            .collect();
        let pairs = self.pairs.iter().zip(["similar pair", "dissimilar pair"]);
        let pairs = pairs.filter(|(count, _)| **count > 0);
        let pairs: Vec<_> = pairs.map(|(&count, noun)| counted(count, noun)).collect();
        format!(
            "{} {} of {}, with {}.",
            if self.streamed { "Streamed" } else { "Read" },
            counted(self.rows, "row"),
            kinds.join(" and "),
            pairs.join(" and ")
        )
    }

    fn method(&self) -> String {
        let Report {
            lambda,
            prior,
            loss,
            solver,
            gap,
            ..
        } = self.report;
        let design = self.report.assessment.as_ref().map(|found| found.design);
        let design = design.map_or(String::new(), |d| format!(" Pairs were taken as {d}."));
        let (lambda, prior) = (brief(lambda), brief(prior));
        match (loss, solver, gap) {
            (Some(loss), Some(solver), Some(gap)) => format!(
                "Fitted the unbiased risk with the {loss} loss, prior {prior} and lambda {lambda} \
                 ({solver}, duality gap {gap:.0e}).{design}"
            ),
            _ => format!(
                "Fitted the pair likelihood, with prior {prior} and lambda {lambda}.{design}"
            ),
        }
    }

    /// The share of class 1 and its interval, unless the pairs say nothing of it.
    fn share(&self) -> Option<(String, String)> {
        let found = self.report.assessment.as_ref()?;
        if found.verdict == Verdict::NoSignal {
            return None;
        }
        let [low, high] = found.prior_interval.map(percent);
        Some((
            percent(found.share),
            format!("95% interval {low} to {high}"),
        ))
    }
}
