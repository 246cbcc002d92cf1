//! `sulearn demo`: both estimators under both designs, on a real survey.

use sulearn::{Classifier, Design, Estimator, Fit, LossName, Options, Pairs, Sample};
use sulearn_table::internal::{Labeled, Labeling, Study};
use sulearn_table::{Data, ReadOptions, Result};

use crate::console;

const SURVEY: &[u8] = include_bytes!("../data/anes96.csv");
const PAIRS: usize = 500;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  sulearn demo --seed 1")]
pub struct Arguments {
    /// Fixes which respondents are held out and paired
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn count(people: &Labeled, vote: bool) -> usize {
    people.labels.iter().filter(|&&given| given == vote).count()
}

fn clinton_share(people: &Labeled) -> f64 {
    count(people, true) as f64 / people.labels.len() as f64
}

fn accuracy(people: &Labeled, classifier: &Classifier) -> Result<String> {
    let classes = classifier.predict(people.points())?;
    let right = classes.iter().zip(&people.labels).filter(|(a, b)| a == b);
    Ok(percent(right.count() as f64 / classes.len() as f64))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn line(method: &str, pairs: &str, accuracy: &str, rest: &str) -> String {
    let line = format!("  {method:24}{pairs:11}{accuracy:>8}   {rest}");
    line.trim_end().to_owned() + "\n"
}

/// The share with its interval, the verdict and the warnings.
fn findings(fit: &Fit) -> String {
    let mut text = String::new();
    if let Some(found) = &fit.report.assessment {
        let [low, high] = found.prior_interval.map(|bound| 100.0 * bound);
        let share = format!("{} ({low:.1} to {high:.1})", percent(found.share));
        text = format!("{share:24}{}", found.verdict);
    }
    (fit.report.warnings.iter()).fold(text, |text, warning| text + ", " + &warning.code)
}

impl Arguments {
    pub fn run(&self) -> Result<()> {
        let survey = Data::from_bytes("anes96.csv", SURVEY.to_vec(), &ReadOptions::default())?;
        // The vote is the last column. From here on, `true` is one for Clinton, who had the majority.
        let mut everyone = Labeled::read(&survey, &Labeling::default())?;
        everyone.labels.iter_mut().for_each(|vote| *vote ^= true);
        let mut study = Study::default();
        study.pairs = PAIRS;
        study.seed = self.seed;
        study.test = count(&everyone, true) / 4 + count(&everyone, false) / 4;
        // The split is the same under both designs.
        let split = study.draw(&everyone.labels)?;
        let training = everyone.select(&split.unlabeled);
        let test = everyone.select(&split.test);

        let mut plain = Options::default();
        plain.seed = self.seed;
        let mut hinge = plain.clone();
        hinge.estimator = Some(Estimator::Likelihood);
        hinge.loss = Some(LossName::DoubleHinge);
        let mut unbiased = plain.clone();
        unbiased.estimator = Some(Estimator::Unbiased);
        unbiased.prior = Some(clinton_share(&training));
        let methods = [
            ("likelihood", &plain),
            ("the same, double hinge", &hinge),
            ("unbiased, share given", &unbiased),
        ];

        let header = "Clinton's share (95%)   verdict, warnings";
        let mut table = line("method", "pairs", "accuracy", header);
        for design in [Design::Random, Design::Nominated] {
            study.nominated = design == Design::Nominated;
            let pairs = study.draw(&everyone.labels)?.similar;
            let sample = Sample::new(training.points()).with_similar(Pairs::Rows(&pairs));
            for (method, options) in methods {
                let fit = sulearn::fit(&sample, options)?;
                let accuracy = accuracy(&test, &fit.classifier)?;
                table += &line(method, design.as_str(), &accuracy, &findings(&fit));
            }
        }
        let majority = percent(clinton_share(&test));
        table += &line("always the majority", "", &majority, "");
        let labelled = sulearn::fit_labeled(training.points(), &training.labels, &plain)?;
        table += &line("fit with labels", "", &accuracy(&test, &labelled)?, "");

        console::print(format_args!(
            "\
The 1996 American National Election Study (public domain): {} respondents and {} columns.
The vote that each expected to cast, Clinton or Dole, is hidden. {PAIRS} pairs who agree on it are
simulated among {} of them; a fit sees those pairs and the other answers, and never a vote.
Accuracy is on the other {} respondents. Clinton's true share is {}.

{table}
random:    two people are drawn, and kept if they agree. This is the paper's design.
nominated: each person names someone who agrees. The paper's unbiased risk learns nothing
           from such pairs; the likelihood, which is the default, does.
The double hinge is a certified convex fit to the classes that the likelihood found.

To try your own data: sulearn fit --help
",
            everyone.labels.len(),
            everyone.dim,
            training.labels.len(),
            test.labels.len(),
            percent(clinton_share(&everyone)),
        ))
    }
}
