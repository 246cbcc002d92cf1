//! Each row's class, given its own pairs and groups as well as its features.

use itertools::Itertools;
use sulearn::{Options, Pairing, Pairs, Posterior, Sample};

use crate::cell::{Value, loose_level};
use crate::columns::{Encoder, Kind};
use crate::features::Features;
use crate::links::{Given, Groups, Levels, Links, Part};
use crate::source::Scanned;
use crate::words::{quoted, quoted_list};
use crate::{Error, Model, PairSet, PerRow, Remarks, Remedy, Result, UnknownIds};

/// More arbitrary pairs than this suggest the wrong file, or the wrong ids.
const MOSTLY: f64 = 0.5;

/// What ties the rows that are classed to one another. The default is nothing, which leaves their features.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct OwnPairs<'a> {
    /// Pairs of these rows that share a class.
    pub similar: Option<PairSet<'a>>,
    /// Pairs of these rows that differ.
    pub dissimilar: Option<PairSet<'a>>,
    /// Columns in which a row names, by their ids, partners who share its class.
    pub pairs_from: Vec<String>,
    /// Rows with one value share a class.
    pub group: Option<PerRow<'a>>,
    /// The class of some rows, by the model's names, which their pairs pass on.
    pub known_column: Option<PerRow<'a>>,
    /// What to do with partners who are not in the table.
    pub unknown_ids: UnknownIds,
    /// The column of ids, if it is not the one that the fit had.
    pub id: Option<String>,
}

impl OwnPairs<'_> {
    /// The first option that is given, if any is.
    pub(super) fn option(&self) -> Option<&'static str> {
        let given = [
            ("pairs", self.similar.is_some()),
            ("dissimilar_pairs", self.dissimilar.is_some()),
            ("pairs_from", !self.pairs_from.is_empty()),
            ("group", self.group.is_some()),
            ("known_column", self.known_column.is_some()),
        ];
        given.into_iter().find(|own| own.1).map(|own| own.0)
    }
}

/// All that was given, found in the table.
pub(super) struct Ties<'a> {
    model: &'a Model,
    table: &'a Encoder<'a>,
    links: Links<'a>,
    groups: Groups,
    told: Levels,
}

impl<'a> Ties<'a> {
    pub(super) fn read(model: &'a Model, table: &'a Encoder, own: &OwnPairs<'a>) -> Result<Self> {
        let data = &table.data;
        let pairs = [own.similar, own.dissimilar];
        let is_written = |set: &PairSet| !matches!(set, PairSet::Positions(_));
        let has_ids = pairs.iter().flatten().any(is_written) || !own.pairs_from.is_empty();
        if let (Some(option), false) = (own.option(), model.gives_probabilities()) {
            let message = "this model comes from the unbiased estimator, which gives no probabilities for pairs to add to";
            return Err(Error::input("no-probabilities", message)
                .remedy(Remedy::new("leave out {}", option))
                .remedy("fit again with {estimator=likelihood}"));
        } else if pairs.iter().flatten().any(|set| set.points().is_some()) {
            let error = Error::option("a row's own pairs cannot be points of their own");
            return Err(error.remedy("name rows of the table in {pairs}"));
        } else if let (true, None, Some(name)) = (has_ids, table.id, &model.file.encoding.id) {
            // Ids that are numbers would pass for the numbers of rows.
            let name = quoted(name);
            let message = format!("there is no column {name}, by which pairs name rows");
            let error = Error::input("missing-column", message);
            return Err(data.blame(error.remedy("name the column of ids with {id}")));
        }
        let partners = data.columns("pairs_from", &own.pairs_from)?;
        let given = Given {
            id: table.id.filter(|_| has_ids),
            pairs,
            partners: &partners.into_iter().sorted().dedup().collect_vec(),
            unknown_ids: own.unknown_ids,
            ..Given::default()
        };
        Ok(Self {
            model,
            table,
            links: Links::read(data, given)?,
            groups: Groups::read(data, own.group.as_ref())?,
            told: Levels::given(data, own.known_column.as_ref(), Part::Known)?,
        })
    }

    /// Adds the ties to the `probabilities` that the features gave in the pass `scanned`.
    pub(super) fn posterior(
        &self,
        probabilities: &[f64],
        scanned: &Scanned,
    ) -> Result<(Posterior, Remarks)> {
        let mut remarks = self.links.check(scanned)?;
        let rows = scanned.rows;
        remarks.include("", self.groups.remarks.clone());
        self.groups.levels.check_rows(rows)?;
        self.told.check_rows(rows)?;

        let mut options = Options::default();
        options.monitor = self.table.data.options.monitor.clone();
        let points = self.controls(rows, &mut options)?;
        let [similar, dissimilar] = self.links.pairs();
        let known = self.known()?;
        let mut groups = self.groups.levels.of_row.clone();
        groups.resize(rows, None);
        let sample = Sample::new(points.rows()?)
            .with_similar(Pairs::Rows(similar))
            .with_dissimilar(Pairs::Rows(dissimilar))
            .with_groups(&groups)
            .with_known(&known);
        let shares = self.model.shares().into_iter();
        let shares = shares.map(|x| x.clamp(1e-6, 1.0 - 1e-6)).collect_vec();
        let arbitrary = self.model.file.fit.arbitrary_share;
        let pairing = Pairing::new(&sample, &options)?;
        let posterior = pairing.posterior(probabilities, &shares, arbitrary)?;
        if similar.len() + dissimilar.len() > 0 && posterior.arbitrary_share > MOSTLY {
            remarks.notes.push(format!(
                "about {:.0}% of the pairs seem formed regardless of class, so they add little; \
                 check that they name these rows, and that similar and dissimilar ones are not mixed up",
                100.0 * posterior.arbitrary_share
            ));
        }
        Ok((posterior, remarks))
    }

    /// Each row's class, where it is known.
    fn known(&self) -> Result<Vec<Option<usize>>> {
        let classes = self.model.class_names();
        let class = |name: &String| {
            let exactly = classes.iter().position(|class| class == name);
            let loosely =
                (classes.iter()).position(|class| loose_level(class) == loose_level(name));
            exactly.or(loosely).ok_or_else(|| {
                let message = format!(
                    "{} has the class {}, but the model's classes are {}",
                    quoted(&self.told.column),
                    quoted(name),
                    quoted_list(&classes)
                );
                let advice = "correct it, or name the classes by fitting with {known_column}";
                (self.table.data).blame(Error::input("invalid-labels", message).remedy(advice))
            })
        };
        let of_level: Vec<_> = self.told.names.iter().map(class).try_collect()?;
        let of_row = self.told.of_row.iter();
        Ok(of_row.map(|&level| Some(of_level[level?])).collect())
    }

    /// Points that hold each row's number and its controls, which `options` are told of.
    ///
    /// The number keeps rows with equal features apart. Levels are read afresh, since partners
    /// also share a village that the fit never saw.
    fn controls(&self, rows: usize, options: &mut Options) -> Result<Features> {
        let Encoder { data, columns, .. } = self.table;
        let (mut dim, mut controls) = (1, Vec::new());
        for (column, &source) in self.model.file.encoding.columns.iter().zip(columns) {
            let Some(source) = source.filter(|_| self.model.controls().contains(&column.name))
            else {
                continue;
            };
            let (first, spelling) = (dim, self.table.spellings.of(source));
            let cells = if let Kind::Number { fill } = column.kind {
                data.collect(|row| match spelling.value(row.cell(source)) {
                    Value::Number(value) => Ok(Some((first, value))),
                    _ => Ok(Some((first, fill))),
                })?
            } else {
                let levels = Levels::spelled(data, source, spelling, Part::By)?;
                dim += levels.names.len();
                let feature =
                    |level: Option<usize>| (level.map_or(dim, |level| first + level), 1.0);
                levels.of_row.into_iter().map(feature).collect()
            };
            dim += 1;
            data.require_same_rows(cells.len(), rows)?;
            controls.push(cells);
            options.controls.push(options.columns.len());
            (options.columns).push(sulearn::Column::new(&column.name, first..dim));
        }
        let mut points = Features::new(dim, true);
        for row in 0..rows {
            points.push(0, (row + 1) as f64);
            (controls.iter()).for_each(|cells| points.push(cells[row].0, cells[row].1));
            points.end_row();
        }
        Ok(points)
    }
}
