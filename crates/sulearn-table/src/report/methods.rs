//! How a fit was made: in a line for the terminal, and in a paragraph for a paper.

use sulearn::{Design, Estimator, ModelName, Scale};

use super::{Summary, joined};
use crate::words::{brief, counted, listed, quoted};

const CITATION: &str = "Bao, H., Niu, G. and Sugiyama, M. (2018). Classification from pairwise similarity and unlabeled \
    data. Proceedings of the 35th International Conference on Machine Learning.";

const LATENT_MODEL: &str = "a latent class regression joined to a stochastic block model of the pairs, in which some \
    pairs may be unrelated to class";

/// The settings that the results do not show.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Setup {
    pub seed: u64,
    pub is_prior_given: bool,
    pub is_design_given: bool,
    pub are_controls_given: bool,
    pub has_weights: bool,
    pub has_pair_weights: bool,
    pub has_known_column: bool,
    /// The columns of strata and of clusters.
    pub design: [Option<String>; 2],
}

impl Summary {
    fn is_unbiased(&self) -> bool {
        self.report.estimator == Estimator::Unbiased
    }

    /// The convex fit, if there was one.
    fn certificate(&self) -> Option<String> {
        let report = &self.report;
        let solved = format!("{}, duality gap {:.0e}", report.solver?, report.gap?);
        let lambda = brief(report.lambda);
        Some(format!(
            "the {} loss and lambda {lambda} ({solved})",
            report.loss?
        ))
    }

    /// Sentences on the controls and on the survey's design, where there are any.
    fn allowances(&self) -> Vec<String> {
        let mut text = Vec::new();
        if !self.model.controls().is_empty() {
            let mut controls = listed(self.model.controls().iter().map(|name| quoted(name)));
            if !self.setup.are_controls_given {
                controls += ", which the fit found,";
            }
            text.push(format!("Partners' likeness in {controls} was allowed for."));
        }
        let mut design =
            Vec::from_iter(self.setup.has_weights.then(|| "the survey weights".into()));
        for (column, kind) in self.setup.design.iter().zip(["strata", "clusters"]) {
            design.extend(
                column
                    .iter()
                    .map(|name| format!("the {kind} in {}", quoted(name))),
            );
        }
        if !design.is_empty() {
            text.push(format!("Estimates allow for {}.", joined(design)));
        }
        text
    }

    /// What a reader of the summary could not guess.
    pub(super) fn method(&self) -> String {
        let prior = brief(self.report.prior);
        let mut text = Vec::from_iter(self.certificate().map(|how| match self.is_unbiased() {
            true => format!("Fitted the unbiased risk at prior {prior}, with {how}."),
            false => format!("Fitted the classifier to the posterior, with {how}."),
        }));
        if let Some(found) = self.signal() {
            text.push(format!("Pairs were taken as {}.", found.design));
        }
        if self.model.classifier().scale() == Scale::TfIdf {
            text.push("Columns were scaled as word counts (tf-idf).".into());
        }
        [text, self.allowances()].concat().join(" ")
    }

    /// A paragraph of methods, and then the reference that it cites.
    pub(super) fn methods(&self) -> [String; 2] {
        let sentences = [self.estimator(), self.inputs(), self.inference()];
        [sentences.concat().join(" "), CITATION.to_owned()]
    }

    fn estimator(&self) -> Vec<String> {
        let classifier = self.model.classifier();
        let software = format!(
            "sulearn {} (seed {})",
            env!("CARGO_PKG_VERSION"),
            self.setup.seed
        );
        let classes = format!(
            "{} latent classes from {}",
            self.model.n_classes(),
            self.data()
        );
        let mut text = vec![format!("We estimated {classes}, using {software}.")];
        let paper = "Bao, Niu and Sugiyama (2018)";
        if !self.is_unbiased() {
            text.push(format!(
                "The model, which extends the setting of {paper}, is {LATENT_MODEL}."
            ));
        }
        let prior = brief(self.report.prior);
        text.extend(self.certificate().map(|how| match self.is_unbiased() {
            true => format!("The classifier minimises the unbiased risk of {paper} at a class prior of {prior}, with {how}."),
            false => format!("The saved classifier was fitted to the posterior's classes, with {how}."),
        }));
        let form = match classifier.model().name() {
            ModelName::Linear => "linear in",
            _ => "Gaussian kernel functions of",
        };
        let scaled = match classifier.scale() {
            Scale::TfIdf => "scaled by tf-idf",
            Scale::None => "not scaled",
            _ => "standardised",
        };
        text.push(format!(
            "Scores are {form} the columns, which were {scaled}."
        ));
        text
    }

    fn inputs(&self) -> Vec<String> {
        let mut text = Vec::new();
        if self.setup.is_prior_given {
            let prior = brief(self.report.prior);
            text.push(format!(
                "The share of {} was given as {prior}.",
                self.class_titles()[0]
            ));
        }
        if self.setup.has_pair_weights {
            text.push(
                "The chance that a pair is related to class could depend on its weight.".into(),
            );
        }
        if self.setup.has_known_column && !self.is_unbiased() {
            text.push("Rows of known class entered the fit.".into());
        }
        text.extend(self.allowances());
        text.extend(self.sampled.map(|sampled| {
            let [all, used] = [sampled.of, sampled.others].map(|rows| counted(rows, "row"));
            format!("Of the {all} in no pair, a random sample of {used} was used.")
        }));
        text
    }

    fn inference(&self) -> Vec<String> {
        let Some(found) = self.found() else {
            return Vec::new();
        };
        let known = ["inferred", "declared"][usize::from(self.setup.is_design_given)];
        let design = match found.design {
            Design::Random => "drawn at random",
            _ => "nominated by one member",
        };
        let mut text = vec![format!("Pairs were {known} to be {design}.")];
        if let Some(chains) = found.convergence {
            let model = self.is_unbiased().then(|| format!(" of {LATENT_MODEL}"));
            text.push(format!(
                "Shares are posterior means with 95% credible intervals, from Gibbs sampling{} (largest R-hat {:.2}, at least {:.0} effective draws).",
                model.unwrap_or_default(), chains.rhat, chains.effective_draws.floor()
            ));
        }
        let verdict = found.verdict;
        text.push(format!(
            "The software's checks gave the verdict \"{verdict}\"."
        ));
        text
    }
}
