//! The options of a plan, which the command parses as arguments and Python gives as JSON, and their checks.

use sulearn::Design;

use crate::study::pilot::PilotOptions;
use crate::words::counted;
use crate::{Error, Remedy, Result};

const PEOPLE: std::ops::RangeInclusive<usize> = 20..=1_000_000;
const MOST_PAIRS: usize = 10_000_000;

/// The studies to try.
#[derive(Debug, Clone, clap::Args, serde::Deserialize)]
pub struct Planning {
    /// The share of the first of two classes, or each class's [default: the pilot's]
    #[arg(long, value_name = "P,...", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    pub share: Vec<f64>,
    /// With no pilot: the accuracy that the columns would allow with unlimited labels, such as 0.9
    #[arg(long, value_name = "A")]
    pub accuracy: Option<f64>,
    /// With no pilot: the number of columns that the study will have
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "pilot")]
    pub columns: usize,

    /// The numbers of people to try
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    #[arg(default_value = "125,250,500,1000,2000")]
    pub people: Vec<usize>,
    /// The numbers of similar pairs for each person to try [default: 1]
    #[arg(long, value_name = "RATE,...", value_delimiter = ',')]
    pub pairs_per_person: Vec<f64>,
    /// The numbers of similar pairs to try, however many people there are
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    pub pairs: Vec<usize>,
    /// One row naming another (nominated), or two drawn at random and kept if they agree (random)
    #[arg(long, default_value = "nominated")]
    pub design: Design,
    /// Fit without the shared trait as a control, as a study that overlooks it would
    #[arg(long)]
    pub no_control: bool,
    /// The share of people who name nobody: one for everyone, or one for each class
    #[arg(long, value_name = "SHARE,...", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    pub silent: Vec<f64>,
    /// The share of named partners who are not in the sample, so that their pairs are lost
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true)]
    pub outside: f64,
    /// The share of people whose class is known, as from a follow-up interview
    #[arg(long, value_name = "SHARE", default_value_t = 0.0)]
    #[arg(allow_hyphen_values = true)]
    pub known: f64,
    /// The studies to simulate of each size
    #[arg(long, value_name = "N", default_value_t = 20)]
    pub draws: usize,

    /// The pilot's columns, and who is paired with whom.
    #[command(flatten)]
    #[serde(flatten)]
    pub pilot: PilotOptions,
    /// Columns that the study will not have
    #[arg(long, value_name = "COLUMNS")]
    pub ignore: Vec<String>,
    /// Columns that hold categories, even if they look like numbers
    #[arg(long, value_name = "COLUMNS")]
    pub categorical: Vec<String>,
}

/// Blames the `option`, unless the condition `holds`.
pub(super) fn require(holds: bool, option: &'static str, message: impl Into<String>) -> Result<()> {
    let error = || Error::option(message).remedy(Remedy::new("correct {}", option));
    holds.then_some(()).ok_or_else(error)
}

impl Planning {
    /// Refuses the options that say nothing without a pilot.
    pub(super) fn require_no_columns(&self) -> Result<()> {
        let options = [
            ("label", self.pilot.labeling.column.is_none()),
            ("classes", self.pilot.labeling.classes.is_empty()),
            ("id", self.pilot.id.is_none()),
            ("ignore", self.ignore.is_empty()),
            ("categorical", self.categorical.is_empty()),
            ("shared", self.pilot.shared.is_none()),
        ];
        (options.into_iter())
            .try_for_each(|(option, is_absent)| require(is_absent, option, "this needs a pilot"))
    }

    /// Each choice's name, and its number of pairs among so many people.
    pub(super) fn among(&self, people: usize) -> Vec<(String, usize)> {
        let per_person = |&rate: &f64| {
            let plural = if rate == 1.0 { "" } else { "s" };
            let pairs = (rate * people as f64).round() as usize;
            (format!("{rate} pair{plural} a person"), pairs)
        };
        match (&self.pairs[..], &self.pairs_per_person[..]) {
            ([], []) => vec![per_person(&1.0)],
            ([], rates) => rates.iter().map(per_person).collect(),
            (counts, _) => counts.iter().map(|&n| (counted(n, "pair"), n)).collect(),
        }
    }

    /// Each size's people and pairs, by rising people and then in the order of the choices.
    pub(super) fn sizes(&self) -> Result<Vec<[usize; 2]>> {
        let people = std::collections::BTreeSet::from_iter(self.people.iter().copied());
        let is_one = self.pairs.is_empty() || self.pairs_per_person.is_empty();
        let message = "give pairs in all or for each person, not both";
        require(is_one, "pairs", message)?;
        let of_pairs = ["pairs", "pairs_per_person"][usize::from(self.pairs.is_empty())];
        for (count, most, what, option) in [
            (people.len(), 50, "numbers of people", "people"),
            (self.among(1).len(), 6, "numbers of pairs", of_pairs),
            (self.draws, 10_000, "draws", "draws"),
        ] {
            let message = format!("a plan takes 1 to {most} {what}, and not {count}");
            require((1..=most).contains(&count), option, message)?;
        }
        let mut sizes = Vec::new();
        for people in people {
            let (least, most) = PEOPLE.into_inner();
            let message = format!("a study has {least} to {most} people, and not {people}");
            require(PEOPLE.contains(&people), "people", message)?;
            // Past a quarter of all possible pairs, those of one class run out.
            let most = (people * people / 8).min(MOST_PAIRS);
            for (name, pairs) in self.among(people) {
                let message = format!("{people} people can have 1 to {most} pairs, not {name}");
                require((1..=most).contains(&pairs), of_pairs, message)?;
                sizes.push([people, pairs]);
            }
        }
        Ok(sizes)
    }

    /// Checks what is lost or learned in the field, and gives each of `k` classes its share who name nobody.
    pub(super) fn settle_fieldwork(&mut self, k: usize) -> Result<()> {
        let is_possible = self.silent.is_empty() || self.design != Design::Random;
        let message = "nobody names a partner under the random design";
        require(is_possible, "silent", message)?;
        if self.silent.len() <= 1 {
            self.silent = vec![self.silent.first().copied().unwrap_or(0.0); k];
        }
        let message = format!("give one share of people who name nobody, or {k}: one a class");
        require(self.silent.len() == k, "silent", message)?;
        let silent = self.silent.iter().map(|&share| (share, "silent"));
        for (share, option) in silent.chain([(self.outside, "outside"), (self.known, "known")]) {
            let message = format!("a share lies from 0 to 1, and not at {share}");
            require((0.0..=1.0).contains(&share), option, message)?;
        }
        Ok(())
    }
}
