//! A pass over the rows of a table, in blocks that threads work on side by side.
//!
//! Only a few blocks are in memory at a time. They are cut by a count of rows and their results are
//! merged in order, so nothing depends on the number of threads.

use rayon::prelude::*;

use super::{Block, Blocks, Data, Row, Scanned};
use crate::words::{counted, quoted};
use crate::{Error, Remarks, Result};

impl Data<'_> {
    /// Runs `work` on every block, and hands the results to `merge` in order.
    pub(crate) fn scan<T: Send>(
        &self,
        work: impl Fn(&Block) -> Result<T> + Sync,
        merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Scanned> {
        self.scan_widened(0, work, merge)
    }

    /// [`scan`](Self::scan), for work that turns each row into `width` values.
    pub(crate) fn scan_widened<T: Send>(
        &self,
        width: usize,
        work: impl Fn(&Block) -> Result<T> + Sync,
        mut merge: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Scanned> {
        let blame = |error| self.blame(error);
        let mut blocks = Blocks::new(self, width).map_err(blame)?;
        blocks.poll()?;
        let at_once = (4 * rayon::current_num_threads()).min(32);
        let mut read = || -> Vec<_> { blocks.by_ref().take(at_once).collect() };
        let mut merge = |result: Result<T>| merge(result.map_err(blame)?);
        let (mut batch, mut results) = (read(), Vec::new());
        while !batch.is_empty() || !results.is_empty() {
            // One batch is merged while the next is worked on, and a third is read.
            let merging = || results.into_iter().try_for_each(&mut merge);
            let working = || batch.into_par_iter().map(|block| work(&block?)).collect();
            let merged;
            (merged, (batch, results)) = rayon::join(merging, || rayon::join(&mut read, working));
            merged?;
        }
        Ok(blocks.scanned)
    }

    /// A pass that turns each row into some items, and hands those to `take` in order. It needs no
    /// column from `end` on.
    pub(crate) fn for_each<T: Send, I: IntoIterator<Item = T>>(
        &self,
        end: usize,
        items: impl Fn(Row) -> Result<I> + Sync,
        mut take: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<Scanned> {
        let work = |block: &Block| block.gather(end, &items);
        self.scan(work, |all| all.into_iter().try_for_each(&mut take))
    }

    /// A pass that turns each row into at most one item, for work that keeps them all.
    pub(crate) fn collect<T: Send>(
        &self,
        item: impl Fn(Row) -> Result<Option<T>> + Sync,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.for_each(usize::MAX, item, |item| {
            all.push(item);
            Ok(())
        })?;
        Ok(all)
    }

    /// What was guessed of the file, whatever its layout.
    pub(crate) fn remarks_on_source(&self) -> Remarks {
        let mut remarks = Remarks::default();
        let found = self.text().filter(|_| self.options.encoding.is_none());
        if let Some(text) = found.filter(|text| text.encoding != encoding_rs::UTF_8) {
            let name = text.encoding.name();
            remarks.guessed(format!("read the text as {name}"), "encoding");
        }
        if let Some((name, Some(option))) = &self.sheet {
            remarks.guessed(format!("read the sheet {}", quoted(name)), option);
        }
        remarks
    }

    /// What the user should know of how the rows were read.
    pub(crate) fn remarks(&self, scanned: &Scanned) -> Remarks {
        let mut remarks = self.remarks_on_source();
        remarks.include("", self.remarks.clone());
        if scanned.blank > 0 {
            let rows = counted(scanned.blank, "empty row");
            remarks.note(format!("passed over {rows}; row numbers don't count them"));
        }
        if scanned.notes > 0 {
            let lines = counted(scanned.notes, "line");
            remarks.note(format!("passed over {lines} of notes below the table"));
        }
        remarks
    }

    pub(crate) fn require_rows(&self, scanned: &Scanned) -> Result<()> {
        match scanned.rows {
            0 => Err(self.blame(Error::input("empty-data", "there are no rows of data"))),
            _ => Ok(()),
        }
    }

    /// Refuses a file in which one pass found another number of rows than the `first`.
    pub(crate) fn require_same_rows(&self, rows: usize, first: usize) -> Result<()> {
        let changed = || Error::reading("it changed while it was being read; try again");
        (rows == first)
            .then_some(())
            .ok_or_else(|| self.blame(changed()))
    }
}
