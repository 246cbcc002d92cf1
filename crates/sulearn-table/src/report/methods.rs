//! How a fit was made: in a line for the terminal, and in a paragraph for a paper.

use itertools::{Itertools, chain};
use sulearn::{Design, Estimator, ModelName, Scale};

use super::{Summary, joined};
use crate::words::{brief, counted, listed, quoted};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PAPER: &str = "Bao, Niu and Sugiyama (2018)";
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
        let (loss, lambda) = (report.loss?, brief(report.lambda));
        Some(format!("the {loss} loss and lambda {lambda} ({solved})"))
    }

    /// Sentences on the controls and on the survey's design, where there are any.
    fn allowances(&self) -> Option<String> {
        let mut controls = listed(self.model.controls().iter().map(|name| quoted(name)));
        if !self.setup.are_controls_given {
            controls += ", which the fit found,";
        }
        let [strata, clusters] = self.setup.design.each_ref().map(Option::as_deref);
        let design = joined(chain!(
            (self.setup.has_weights).then(|| "the survey weights".to_owned()),
            strata.map(|name| format!("the strata in {}", quoted(name))),
            clusters.map(|name| format!("the clusters in {}", quoted(name))),
        ));
        let is_controlled = !self.model.controls().is_empty();
        prose([
            is_controlled.then(|| format!("Partners' likeness in {controls} was allowed for.")),
            (!design.is_empty()).then(|| format!("Estimates allow for {design}.")),
        ])
    }

    /// What was read, and what a reader of the summary could not guess.
    pub(super) fn opening(&self) -> String {
        let prior = brief(self.report.prior);
        let is_tf_idf = self.model.classifier().scale() == Scale::TfIdf;
        let sentences = prose([
            Some(self.what_was_read()),
            self.certificate().map(|how| match self.is_unbiased() {
                true => format!("Fitted the unbiased risk at prior {prior}, with {how}."),
                false => format!("Fitted the classifier to the posterior, with {how}."),
            }),
            (self.signal()).map(|found| format!("Pairs were taken as {}.", found.design)),
            is_tf_idf.then(|| "Columns were scaled as word counts (tf-idf).".into()),
            self.allowances(),
        ]);
        sentences.unwrap_or_default()
    }

    /// A paragraph of methods, and then the reference that it cites.
    pub(super) fn methods(&self) -> [String; 2] {
        let (setup, is_latent) = (&self.setup, !self.is_unbiased());
        let (k, data, seed) = (self.model.n_classes(), self.data(), setup.seed);
        let (first, prior) = (&self.class_titles()[0], brief(self.report.prior));
        let form = match self.model.classifier().model().name() {
            ModelName::Linear => "linear in",
            _ => "Gaussian kernel functions of",
        };
        let scaled = match self.model.classifier().scale() {
            Scale::TfIdf => "scaled by tf-idf",
            Scale::None => "not scaled",
            _ => "standardised",
        };
        let paragraph = prose([
            Some(format!("We estimated {k} latent classes from {data}, using sulearn {VERSION} (seed {seed}).")),
            is_latent.then(|| format!("The model, which extends the setting of {PAPER}, is {LATENT_MODEL}.")),
            self.certificate().map(|how| match is_latent {
                true => format!("The saved classifier was fitted to the posterior's classes, with {how}."),
                false => format!("The classifier minimises the unbiased risk of {PAPER} at a class prior of {prior}, with {how}."),
            }),
            Some(format!("Scores are {form} the columns, which were {scaled}.")),
            setup.is_prior_given.then(|| format!("The share of {first} was given as {prior}.")),
            setup.has_pair_weights.then(|| "The chance that a pair is related to class could depend on its weight.".into()),
            (setup.has_known_column && is_latent).then(|| "Rows of known class entered the fit.".into()),
            self.allowances(),
            self.sampled.map(|sampled| {
                let [all, used] = [sampled.of, sampled.others].map(|rows| counted(rows, "row"));
                format!("Of the {all} in no pair, a random sample of {used} was used.")
            }),
            self.inference(),
        ]);
        [paragraph.unwrap_or_default(), CITATION.to_owned()]
    }

    fn inference(&self) -> Option<String> {
        let found = self.found()?;
        let known = ["inferred", "declared"][usize::from(self.setup.is_design_given)];
        let design = match found.design {
            Design::Random => "drawn at random",
            _ => "nominated by one member",
        };
        let model = self.is_unbiased().then(|| format!(" of {LATENT_MODEL}"));
        prose([
            Some(format!("Pairs were {known} to be {design}.")),
            found.convergence.map(|chains| format!(
                "Shares are posterior means with 95% credible intervals, from Gibbs sampling{} (largest R-hat {:.2}, at least {:.0} effective draws).",
                model.unwrap_or_default(), chains.rhat, chains.effective_draws.floor()
            )),
            Some(format!("The software's checks gave the verdict \"{}\".", found.verdict)),
        ])
    }
}

/// The sentences that apply, if any do.
fn prose(sentences: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(sentences.into_iter().flatten().join(" ")).filter(|text| !text.is_empty())
}
