//! What the checks can find, and its words: a warning with a remedy, a reason to doubt the fit, or both.

use crate::{Options, Warning};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Finding {
    SelfPairs(usize),
    RepeatedPairs(usize),
    Copies {
        copies: usize,
        rows: usize,
    },
    Hub {
        row: Option<usize>,
        pairs: usize,
        of: usize,
    },
    ContradictoryChain {
        row: Option<usize>,
        pairs: usize,
    },
    /// The features in which they do, if those can be named.
    MembersDiffer(Vec<usize>),
    UnpairedDiffer,
    /// Nothing is `expected` of rows that agree no better than chance.
    KnownDisagree {
        agree: usize,
        rows: usize,
        of_one_class: bool,
        expected: Option<f64>,
    },
    Restated(usize),
    /// The columns that partners share beyond the classes, which may be none.
    OtherTrait(Vec<usize>),
    RivalTrait,
    RivalSplit,
    TooFewClasses(usize),
    NotConverged(f64),
    OneClass,
    LooksNominated,
    PriorContradicted {
        prior: f64,
        interval: [f64; 2],
    },
    MayBeSwapped([f64; 2]),
    Thin,
    Inaccurate {
        accuracy: f64,
        majority: f64,
    },
    Imprecise {
        class: usize,
        interval: [f64; 2],
    },
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn range([low, high]: [f64; 2]) -> String {
    format!("{} to {}", percent(low), percent(high))
}

fn shortfall(agree: usize, rows: usize, of_one_class: bool, expected: Option<f64>) -> String {
    let rows = match of_one_class {
        true => format!("the {rows} known rows of one class"),
        false => format!("{rows} known rows"),
    };
    let against = match expected {
        Some(expected) => format!("where about {} should", percent(expected)),
        None => "no better than chance".into(),
    };
    format!("{agree} of {rows} agree, {against}")
}

impl Finding {
    pub fn warning(&self, options: &Options) -> Option<Warning> {
        const NO_EVIDENCE: &str = "they add no evidence, so only the unbiased risk counts them";
        let (code, message) = match *self {
            Self::SelfPairs(pairs) => ("self-pairs", format!("{pairs} of the pairs join a row to itself; {NO_EVIDENCE}: remove them")),
            Self::RepeatedPairs(pairs) => ("repeated-pairs", format!("{pairs} of the pairs repeat an earlier one; {NO_EVIDENCE}")),
            Self::Copies { copies, rows } => ("duplicate-rows", format!(
                "{copies} of the {rows} rows are copies of another, in too many columns for chance; copies count as one \
                 person in the checks and intervals: remove them if they are a mistake")),
            Self::Hub { pairs, of, .. } => ("hub", format!(
                "one person is in {pairs} of {of} pairs, far more than anyone else; their id may stand for \"no answer\": check those pairs")),
            Self::ContradictoryChain { pairs, .. } => ("contradictory-chain", format!(
                "{pairs} of the dissimilar pairs join two rows that a chain of similar pairs puts in one class, so some pair \
                 on each such chain is wrong: check them")),
            Self::MembersDiffer(ref features) => ("members-differ", format!(
                "the pairs' members do not look like the unlabeled rows in {}; they may be in other units, or from other people: check both",
                if features.is_empty() { "their columns".into() } else { options.names_of_features(features) })),
            Self::UnpairedDiffer => ("unpaired-differ",
                "the rows in no pair are not a mix of the classes that the paired rows show, so their classes and the shares \
                 are a guess: ask a random part of all people for partners".into()),
            Self::KnownDisagree { agree, rows, of_one_class, expected } => ("known-disagree", format!(
                "{}; the pairs may follow another trait than the one that you mean: look at what partners share", shortfall(agree, rows, of_one_class, expected))),
            Self::Restated(column) => ("several-traits", format!(
                "the classes merely restate {}, which partners may share whatever their class: \
                 make it a control, unless it is the trait that you mean", options.names_of_columns(&[column]))),
            Self::OtherTrait(ref columns) if columns.is_empty() => ("several-traits",
                "partners are alike in more ways than the classes explain, though in no one column: \
                 check the classes against rows whose class you know".into()),
            Self::OtherTrait(ref columns) => ("several-traits", format!(
                "partners are more alike in {} than the classes explain: check the classes against rows whose class you know, \
                 and control what partners share whatever their class", options.names_of_columns(columns))),
            Self::TooFewClasses(k) => ("too-few-classes", format!(
                "whole chains of pairs are alike in a way that {k} classes do not explain, so there may be more: {}",
                if options.n_classes.is_some() { "let their number be chosen" } else { "ask for more, though these columns hardly tell them apart" })),
            Self::NotConverged(rhat) => ("not-converged", format!(
                "the sampler's chains disagree on the shares (R-hat {rhat:.2}), so the data allow more than one answer: \
                 try fewer classes, known rows or more pairs")),
            Self::OneClass => ("one-class", "every row is put in the same class: try more pairs, other columns or another model".into()),
            Self::LooksNominated => ("looks-nominated",
                "the pairs look nominated (\"whom do you agree with?\"), and the unbiased estimator learns \
                 nothing from such pairs: use the likelihood estimator".into()),
            Self::PriorContradicted { prior, interval } => ("prior-contradicted", format!(
                "the prior was given as {prior}, but the data put it at {}: check it, or let it be estimated", range(interval))),
            Self::MayBeSwapped(interval) => ("may-be-swapped", format!(
                "the share of class 1 ({}) may be one half, so its size does not tell which class it is: \
                 name the classes from rows whose class you know", range(interval))),
            Self::RivalTrait | Self::RivalSplit | Self::Thin | Self::Inaccurate { .. } | Self::Imprecise { .. } => return None,
        };
        let mut warning = Warning::new(code, message);
        if let Self::Hub { row, .. } | Self::ContradictoryChain { row, .. } = *self {
            warning.row = row;
        }
        Some(warning)
    }

    /// Whether it suggests that the classes are another trait than the one that is meant.
    pub fn is_rival(&self) -> bool {
        matches!(
            self,
            Self::KnownDisagree { .. } | Self::Restated(_) | Self::RivalTrait | Self::RivalSplit
        )
    }

    /// Why it rules out `reliable`, if it does.
    pub fn doubt(&self, options: &Options) -> Option<String> {
        Some(match *self {
            Self::MembersDiffer(_) => "The pairs' members do not come from the same population as the unlabeled rows.".into(),
            Self::UnpairedDiffer => "The rows in no pair are unlike those in pairs, so the fit says little of them.".into(),
            Self::KnownDisagree { agree, rows, of_one_class, expected } => format!("{}.", shortfall(agree, rows, of_one_class, expected)),
            Self::Restated(column) => format!("The classes merely restate {}.", options.names_of_columns(&[column])),
            Self::RivalTrait => "Partners share more than one trait, and the classes may be the wrong one, or a blend.".into(),
            Self::RivalSplit => "Different parts of the data found different splits, and the pairs bear them out about equally.".into(),
            Self::TooFewClasses(k) => format!("The pairs seem to follow more than {k} classes."),
            Self::NotConverged(_) => "The sampler's chains disagree.".into(),
            Self::OneClass => "Every row is put in the same class.".into(),
            Self::LooksNominated => "The unbiased estimator cannot learn from nominated pairs.".into(),
            Self::PriorContradicted { .. } => "The data contradict the prior that was given.".into(),
            Self::Thin => "The evidence is thin: more pairs would show whether it holds.".into(),
            Self::Inaccurate { accuracy, majority } => format!(
                "The columns tell the classes apart poorly: about {} of new rows should be classed correctly, \
                 and always naming the largest class would give {}.", percent(accuracy), percent(majority)),
            Self::Imprecise { class, interval } => format!("The share of class {} is poorly determined: it may be anywhere from {}.", class + 1, range(interval)),
            _ => return None,
        })
    }
}
