//! The options of a plan, which the command parses as arguments and Python gives as JSON, and their checks.

use sulearn::Design;

use crate::study::labels::Labeling;
use crate::study::simulate::Partners;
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
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) partners: Partners,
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

    #[command(flatten, next_help_heading = "The pilot's columns")]
    #[serde(flatten)]
    pub(super) labeling: Labeling,
    /// The column of ids, which is no feature
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// Columns that the study will not have
    #[arg(long, value_name = "COLUMNS")]
    pub ignore: Vec<String>,
    /// Columns that hold categories, even if they look like numbers
    #[arg(long, value_name = "COLUMNS")]
    pub categorical: Vec<String>,
}

pub(super) fn invalid(message: impl Into<String>, option: &'static str) -> Error {
    Error::input("invalid-option", message).remedy(Remedy::new("correct {}", option))
}

impl Planning {
    /// The columns that a pilot must have.
    pub fn named_columns(&self) -> impl Iterator<Item = &String> {
        let named = [&self.labeling.column, &self.id, &self.partners.shared];
        named.into_iter().flatten()
    }

    /// Refuses the options that say nothing without a pilot.
    pub(super) fn require_no_columns(&self) -> Result<()> {
        let options = [
            ("label", self.labeling.column.is_some()),
            ("classes", self.labeling.classes.is_some()),
            ("id", self.id.is_some()),
            ("ignore", !self.ignore.is_empty()),
            ("categorical", !self.categorical.is_empty()),
            ("shared", self.partners.shared.is_some()),
        ];
        let given = options.into_iter().find(|(_, is_given)| *is_given);
        given.map_or(Ok(()), |(option, _)| {
            Err(invalid("this needs a pilot", option))
        })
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
        let option = match (self.pairs.len(), self.pairs_per_person.len()) {
            (0, _) => "pairs_per_person",
            (_, 0) => "pairs",
            _ => {
                return Err(invalid(
                    "give pairs in all or for each person, not both",
                    "pairs",
                ));
            }
        };
        for (count, most, what, option) in [
            (people.len(), 50, "numbers of people", "people"),
            (self.among(1).len(), 6, "numbers of pairs", option),
            (self.draws, 10_000, "draws", "draws"),
        ] {
            if !(1..=most).contains(&count) {
                let message = format!("a plan takes 1 to {most} {what}, and not {count}");
                return Err(invalid(message, option));
            }
        }
        let mut sizes = Vec::new();
        for people in people {
            if !PEOPLE.contains(&people) {
                let (least, most) = PEOPLE.into_inner();
                let message = format!("a study has {least} to {most} people, and not {people}");
                return Err(invalid(message, "people"));
            }
            // Past a quarter of all possible pairs, those of one class run out.
            let most = (people * people / 8).min(MOST_PAIRS);
            for (name, pairs) in self.among(people) {
                if !(1..=most).contains(&pairs) {
                    let message = format!("{people} people can have 1 to {most} pairs, not {name}");
                    return Err(invalid(message, option));
                }
                sizes.push([people, pairs]);
            }
        }
        Ok(sizes)
    }

    /// Checks what is lost or learned in the field, and gives each of `k` classes its share who name nobody.
    pub(super) fn settle_fieldwork(&mut self, k: usize) -> Result<()> {
        if !self.silent.is_empty() && self.design == Design::Random {
            return Err(invalid(
                "nobody names a partner under the random design",
                "silent",
            ));
        }
        if self.silent.len() <= 1 {
            self.silent = vec![self.silent.first().copied().unwrap_or(0.0); k];
        } else if self.silent.len() != k {
            let message = format!(
                "give one share of people who name nobody, or one for each of the {k} classes"
            );
            return Err(invalid(message, "silent"));
        }
        let silent = self.silent.iter().map(|&share| (share, "silent"));
        for (share, option) in silent.chain([(self.outside, "outside"), (self.known, "known")]) {
            if !(0.0..=1.0).contains(&share) {
                let message = format!("a share lies from 0 to 1, and not at {share}");
                return Err(invalid(message, option));
            }
        }
        Ok(())
    }
}
