//! What a fit is told besides the table, and the checks of it that need no rows.

use sulearn::{Estimator, Fit, Options, Subsample, Sums};

use super::Weights;
use crate::words::counted;
use crate::{Error, Model, PairSet, PerRow, Remedy, Result, RowName, UnknownIds};

/// No value is saved that fewer rows than this have, unless the user says otherwise.
const MIN_COUNT: usize = 5;

/// The pairs, and what the columns are for. Start from the default and set what applies.
#[derive(Clone, Default, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Training<'a> {
    /// Pairs known to share a class.
    #[serde(skip)]
    pub similar: Option<PairSet<'a>>,
    /// Pairs known to differ.
    #[serde(skip)]
    pub dissimilar: Option<PairSet<'a>>,
    /// Columns in which a row names, by their ids, partners who share its class.
    pub pairs_from: Vec<String>,
    /// Rows with one value share a class. Groups can stand in place of pairs, and are no feature.
    pub group: Option<PerRow<'a>>,
    /// What to do with partners who are not in the table.
    pub unknown_ids: UnknownIds,
    /// The column of ids.
    pub id: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that hold categories, even if they look like numbers.
    pub categorical: Vec<String>,
    /// Columns that partners share anyway. Only agreement beyond them counts. They stay features.
    pub control: Vec<String>,
    /// The model and the report name no value that fewer rows than this have. The default is 5.
    pub min_count: Option<usize>,
    /// Survey weights.
    #[serde(rename = "weight")]
    pub weights: Option<Weights<'a>>,
    /// Each row's stratum in the survey's design. It is no feature, unless it is a control.
    pub strata: Option<PerRow<'a>>,
    /// Each row's primary sampling unit. It is no feature, unless it is a control.
    pub cluster: Option<PerRow<'a>>,
    /// Columns within whose levels the shares are wanted. They may be among those left out.
    pub by: Vec<String>,
    /// Rows whose class is known, with its name. They name the classes and check the fit, but don't enter it.
    pub known: Vec<(RowName, String)>,
    /// The class of some rows, missing for the rest. It names the classes, enters the fit and checks it, and is no feature.
    pub known_column: Option<PerRow<'a>>,
    /// The column of the lists of pairs that says how strong or sure each is, on any scale.
    pub pair_weight: Option<String>,
    /// The same as values, for similar and for dissimilar pairs that are given as ids or positions.
    #[serde(skip)]
    pub pair_weights: [Option<&'a [f64]>; 2],
    /// An earlier model, whose classes' numbers and names this one takes.
    #[serde(skip)]
    pub like: Option<&'a Model>,
    /// Whether the likelihood keeps every row of a long file, so that [`Summary::posterior`] has them all.
    pub every_row: bool,
    /// Sums over all the features, if the data and pairs given are only a random subsample of them.
    #[serde(skip)]
    pub sums: Option<&'a Sums>,
    /// Says that the data are only the rows of this subsample, in order. Pairs, known rows and
    /// weights refer to the data as they are given. The paper's estimator needs `sums` too.
    #[serde(skip)]
    pub subsample: Option<&'a Subsample>,
    /// For the Python package: a call of [`sulearn::teach`], in place of the library's `fit`.
    #[doc(hidden)]
    #[serde(skip)]
    pub teach: Option<&'a Teach<'a>>,
}

type Teach<'a> = dyn Fn(&sulearn::Sample, &Options) -> sulearn::Result<Fit> + Sync + 'a;

fn column_of<'a>(given: &'a Option<PerRow>) -> &'a [String] {
    match given {
        Some(PerRow::Column(name)) => std::slice::from_ref(name),
        _ => &[],
    }
}

impl Training<'_> {
    /// Each option that names columns of the table, with those names.
    #[doc(hidden)]
    pub fn named_columns(&self) -> [(&'static str, &[String]); 11] {
        let weight = match &self.weights {
            Some(Weights::Column(name)) => std::slice::from_ref(name),
            _ => &[],
        };
        [
            ("id", self.id.as_slice()),
            ("weight", weight),
            ("pairs_from", &self.pairs_from),
            ("ignore", &self.ignore),
            ("categorical", &self.categorical),
            ("known_column", column_of(&self.known_column)),
            ("group", column_of(&self.group)),
            ("strata", column_of(&self.strata)),
            ("cluster", column_of(&self.cluster)),
            ("by", &self.by),
            ("control", &self.control),
        ]
    }

    /// The fewest rows that a value needs in order to be named. A table too short for two such values
    /// is a toy, in which nothing can be hidden.
    pub(crate) fn least_count(&self, rows: usize) -> usize {
        let usual = if rows < 2 * MIN_COUNT { 1 } else { MIN_COUNT };
        self.min_count.unwrap_or(usual).max(1)
    }

    /// The `options` with any earlier model's number of classes, unless the fit would pass over some.
    pub(super) fn checked(&self, options: &Options) -> Result<Options> {
        let mut options = options.clone();
        if let Some(classes) = self.like.map(Model::n_classes)
            && let Some(asked) = options.n_classes.replace(classes)
            && asked != classes
        {
            let message = format!("the earlier model has {classes} classes, and not {asked}");
            let error = Error::option(message).remedy(("give {n_classes}", classes.to_string()));
            return Err(error.remedy("leave out {like}"));
        }
        if options.chosen_estimator() == Estimator::Unbiased {
            self.check_unbiased(&options)?;
        }
        self.check_effects(&options)?;
        sulearn::validate(&options)?;
        Ok(options)
    }

    fn check_unbiased(&self, options: &Options) -> Result<()> {
        let (option, limit) = if options.n_classes.is_none_or(|classes| classes > 2) {
            ("n_classes", "has two classes only")
        } else if !self.control.is_empty() {
            ("control", "cannot allow for controls")
        } else if self.pair_weight.is_some() || self.pair_weights != [None; 2] {
            ("pair_weight", "counts all pairs alike")
        } else if self.group.is_some() {
            ("group", "needs pairs drawn at random, and not groups")
        } else if self.subsample.is_some() && self.sums.is_none() {
            ("subsample", "needs every row, or their sums")
        } else {
            return Ok(());
        };
        let advice = "use {estimator=likelihood}, with no loss or solver";
        unused(option, &format!("the unbiased estimator {limit}"), advice)
    }

    /// Refuses an option that the others would leave with no effect.
    fn check_effects(&self, options: &Options) -> Result<()> {
        let assessed = [
            (!self.by.is_empty()).then_some("by"),
            self.strata.as_ref().map(|_| "strata"),
            self.cluster.as_ref().map(|_| "cluster"),
        ];
        let mut sets = [self.similar, self.dissimilar].into_iter().flatten();
        let has_list = sets.clone().any(|set| matches!(set, PairSet::Listed(_)));
        if let Some(option) = assessed.into_iter().flatten().find(|_| !options.assess) {
            let finding = "shares within subgroups and the design's intervals come with the verdict, which is skipped";
            unused(option, finding, "{no_verdict}")
        } else if self.pair_weight.is_some() && !has_list {
            let finding = "the pairs' weights are a column of a file of pairs, and there is none";
            unused("pair_weight", finding, "give {pairs}")
        } else if !self.by.is_empty() && sets.any(|set| set.points().is_some()) {
            let finding =
                "shares within subgroups need each partner's subgroup, which separate points lack";
            unused("by", finding, "name rows of the table in {pairs}")
        } else {
            Ok(())
        }
    }
}

/// Refuses an `option` that would have no effect, with a way to give it one.
fn unused(option: &'static str, finding: &str, advice: &'static str) -> Result<()> {
    let error = Error::option(finding).remedy(Remedy::new("leave out {}", option));
    Err(error.remedy(advice))
}

/// Refuses so many `rows`, of which these are `named`, if they cannot be the ones that the subsample asked for.
pub(super) fn check_subsample(subsample: &Subsample, rows: usize, named: &[usize]) -> Result<()> {
    let positions = subsample.positions();
    let is_drawn = |row: &&usize| subsample.sampled().is_some() && !subsample.is_named(**row);
    if rows != positions.len() {
        let message = format!(
            "the subsample has {}, but the data have {rows}; give the rows at its positions",
            counted(positions.len(), "row")
        );
        Err(Error::input("dimension-mismatch", message))
    } else if let Some(&row) = named.iter().find(is_drawn) {
        Err(Error::option(format!(
            "a pair, group or label names position {} of the whole table; name it to the subsample too",
            positions[row]
        )))
    } else {
        Ok(())
    }
}
