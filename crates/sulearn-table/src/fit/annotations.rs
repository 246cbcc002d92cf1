//! What the table says of its rows besides their features, in the form that the library takes.

use itertools::{Itertools, chain};
use sulearn::{Assessment, Options, Sample, Subsample};

use super::Training;
use super::known::Known;
use crate::limits::too_large;
use crate::links::{Groups, Levels, Part};
use crate::words::{counted, quoted};
use crate::{Data, Error, Remarks, Result};

/// More levels than this are values or ids, which a report must not list.
const MOST_SUBGROUPS: usize = 300;

pub(super) struct Annotations {
    pub known: Known,
    pub groups: Groups,
    pub subgroups: Vec<Levels>,
    told: Levels,
    /// The strata and the clusters.
    pub design: [Levels; 2],
}

fn subgroups(data: &Data, column: usize, training: &Training) -> Result<Levels> {
    let (levels, name) = (Levels::read(data, column, Part::By)?, data.quoted(column));
    let least = training.least_count(levels.of_row.len());
    let error = match levels.names.len() {
        0 => Error::input(
            "empty-data",
            format!("column {name} is empty, so it has no subgroups"),
        ),
        1..=MOST_SUBGROUPS => return Ok(levels.pooled(least)),
        count => too_large(format!(
            "column {name} has {}, more than the limit of {MOST_SUBGROUPS} subgroups",
            counted(count, "value")
        )),
    };
    Err(data.blame(error.remedy("give {by} a column of a few categories or bands")))
}

impl Annotations {
    pub(super) fn read(data: &Data, training: &Training, options: &Options) -> Result<Self> {
        let by = data.columns("by", &training.by)?.into_iter().unique();
        let told = Levels::given(data, training.known_column.as_ref(), Part::Known)?;
        Ok(Self {
            known: Known::new(&training.known, &told, options.n_classes)?,
            groups: Groups::read(data, training.group.as_ref())?,
            subgroups: (by.map(|column| subgroups(data, column, training))).try_collect()?,
            told,
            design: [
                Levels::given(data, training.strata.as_ref(), Part::Strata)?,
                Levels::given(data, training.cluster.as_ref(), Part::Cluster)?,
            ],
        })
    }

    /// All of them, with no rows in those that were not given.
    pub(super) fn columns(&self) -> impl Iterator<Item = &Levels> {
        let own = [&self.told, &self.groups.levels];
        chain!(own, &self.design, &self.subgroups)
    }

    /// Refuses values that are not one for each of so many `rows`, or are no design, and tells how they were read.
    pub(super) fn check(&self, rows: usize) -> Result<Remarks> {
        (self.columns()).try_for_each(|levels| levels.check_rows(rows))?;
        let [strata, clusters] = &self.design;
        if clusters.names.len() == 1 && strata.names.len() <= 1 {
            let message = format!(
                "{} puts every row in one cluster, but an interval comes from how clusters differ",
                quoted(&clusters.column)
            );
            let error = Error::input("missing-design", message);
            return Err(error.remedy("correct {cluster}, or leave it out"));
        }
        let mut remarks = Remarks::default();
        for levels in self.subgroups.iter().filter(|levels| levels.gaps() > 0) {
            let (rows, name) = (counted(levels.gaps(), "row"), quoted(&levels.column));
            let note = format!("the shares by {name} leave out {rows} where it is missing");
            remarks.note(note);
        }
        remarks.include("", self.groups.remarks.clone());
        Ok(remarks)
    }

    /// A row of each subgroup, so that a subsample leaves none of them out.
    pub(super) fn first_of_each_subgroup(&self) -> impl Iterator<Item = usize> {
        let firsts = (self.subgroups.iter()).flat_map(|of| of.rows().unique_by(|own| own.1));
        firsts.map(|(row, _)| row)
    }

    /// Has a subsample's report count the whole table's rows: by estimate, if only the `given` ones were read.
    pub(super) fn count_subgroups(&self, found: &mut Assessment, given: Option<&Subsample>) {
        let stands_for = given.map(Subsample::stands_for).unwrap_or_default();
        let count = |(row, level)| (level, *stands_for.get(row).unwrap_or(&1.0));
        let sizes = |levels: &Levels| levels.rows().map(count).into_grouping_map().sum();
        let sizes = self.subgroups.iter().map(sizes).collect_vec();
        for of in &mut found.subgroups {
            of.rows = sizes[of.column].get(&of.level).unwrap_or(&0.0).round() as usize;
        }
    }

    /// Runs `fit` on the sample with all of this added. `checked` are rows with their labels. The
    /// sample has the table's `rows`, or only those `kept`.
    pub(super) fn annotated<T>(
        &self,
        sample: Sample,
        checked: &[(usize, usize)],
        rows: usize,
        kept: Option<&[usize]>,
        fit: impl FnOnce(&Sample) -> T,
    ) -> T {
        let of_kept = |of_row: &Vec<Option<usize>>| match kept.filter(|_| !of_row.is_empty()) {
            Some(kept) => kept.iter().map(|&row| of_row[row]).collect(),
            None => of_row.clone(),
        };
        let whole = |levels: &Levels| of_kept(&levels.of_row).into_iter().flatten().collect_vec();
        let [strata, clusters] = self.design.each_ref().map(whole);
        let subgroups = Vec::from_iter(self.subgroups.iter().map(|of| of_kept(&of.of_row)));
        let subgroups = subgroups.iter().map(Vec::as_slice).collect_vec();
        let mut checks = vec![None; if checked.is_empty() { 0 } else { rows }];
        (checked.iter()).for_each(|&(row, label)| checks[row] = Some(label));
        let sample: Sample = sample;
        fit(&sample
            .with_groups(&of_kept(&self.groups.levels.of_row))
            .with_known(&of_kept(&self.known.told))
            .with_checks(&of_kept(&checks))
            .with_strata(&strata)
            .with_clusters(&clusters)
            .with_subgroups(&subgroups))
    }
}
