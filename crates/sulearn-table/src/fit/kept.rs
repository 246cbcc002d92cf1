//! The unlabeled rows that stay in memory: all of them, or a subsample.

use sulearn::{Rows, Subsample, retain};

use crate::Result;
use crate::features::Features;

pub(super) struct Kept<'a> {
    /// All the rows, if the caller holds them already.
    pub borrowed: Option<Rows<'a>>,
    pub features: Features,
    /// Empty if there are none.
    pub weights: Vec<f64>,
    /// What chooses the rows, unless all are kept.
    pub subsample: Option<Subsample>,
}

impl Kept<'_> {
    /// For rows that are stored `like` these.
    pub(super) fn new(like: &Features, subsample: Option<Subsample>) -> Self {
        Self {
            borrowed: None,
            features: like.emptied(0),
            weights: Vec::new(),
            subsample,
        }
    }

    /// Offers the next rows of the table, and leaves their room to be used again.
    pub(super) fn push(&mut self, features: &mut Features, weights: &mut Vec<f64>) -> Result<()> {
        if let Some(subsample) = &mut self.subsample {
            let marks: Vec<bool> = (0..features.len()).map(|_| subsample.offer()).collect();
            if marks.contains(&false) {
                features.retain(&marks);
                retain(weights, &marks);
            }
        }
        self.features.append(features)?;
        features.clear();
        self.weights.append(weights);
        self.thin(false);
        Ok(())
    }

    /// See [`Subsample::thin`].
    pub(super) fn thin(&mut self, at_the_end: bool) {
        if let Some(marks) = self.subsample.as_mut().and_then(|own| own.thin(at_the_end)) {
            self.retain(&marks);
        }
    }

    pub(super) fn retain(&mut self, marks: &[bool]) {
        match self.borrowed.take() {
            Some(rows) => {
                let chosen = (0..rows.len()).filter(|&row| marks[row]);
                self.features = Features::of(rows, chosen, self.features.is_sparse());
            }
            None => self.features.retain(marks),
        }
        retain(&mut self.weights, marks);
    }

    pub(super) fn rows(&self) -> Result<Rows<'_>> {
        self.borrowed.map_or_else(|| self.features.rows(), Ok)
    }

    /// Its subsample, if that left out any row.
    pub(super) fn drawn(&self) -> Option<&Subsample> {
        (self.subsample.as_ref()).filter(|own| own.sampled().is_some())
    }

    /// The features of some named rows of the table.
    pub(super) fn named(&self, rows: &[usize]) -> Result<Features> {
        let places = rows.iter().map(|&row| self.place(row));
        let is_sparse = self.features.is_sparse();
        Ok(Features::of(self.rows()?, places, is_sparse))
    }

    /// Where a named row of the table is among these.
    pub(super) fn place(&self, row: usize) -> usize {
        self.drawn().map_or(row, |subsample| subsample.place(row))
    }
}

#[test]
fn the_rows_that_are_kept_do_not_depend_on_the_blocks_or_the_storage() {
    let keep = |block: usize, sparse: bool| {
        let subsample = Subsample::with_capacity(50, vec![999, 0, 500], 7);
        let mut kept = Kept::new(&Features::new(2, sparse), Some(subsample));
        for rows in (0..1000).collect::<Vec<_>>().chunks(block) {
            let mut features = Features::new(2, sparse);
            for &row in rows {
                features.push(row % 2, row as f64);
                features.end_row();
            }
            let mut weights = rows.iter().map(|&row| row as f64).collect();
            kept.push(&mut features, &mut weights).unwrap();
        }
        kept.thin(true);
        let positions = kept.drawn().unwrap().positions().to_vec();
        for (at, &row) in positions.iter().enumerate() {
            let sum: f64 = kept.rows().unwrap().stored(at).1.iter().sum();
            assert_eq!([sum, kept.weights[at]], [row as f64; 2]);
        }
        positions
    };
    let positions = keep(1, false);
    assert_eq!((positions.len(), positions[0], positions[52]), (53, 0, 999));
    for (block, sparse) in [(7, true), (300, false), (1000, true)] {
        assert_eq!(keep(block, sparse), positions);
    }
}
