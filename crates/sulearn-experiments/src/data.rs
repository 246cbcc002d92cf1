//! Labelled data sets, and the trials that are drawn from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sulearn::{Pairs, Sample};
pub use sulearn_table::internal::Labeled as Rows;
use sulearn_table::internal::{Form, Labeling, Study};
use sulearn_table::{Data, ReadOptions};

use crate::{Error, Result, cache};

pub struct Dataset {
    pub name: String,
    /// Changes with the content, so that results are never reused across data.
    pub digest: u64,
    pub rows: Rows,
}

/// The paper's study: prior 0.7, and 500 pairs and 500 unlabeled points drawn separately.
pub fn paper_study() -> Study {
    let mut study = Study::default();
    study.shares = vec![0.7];
    study.pairs = 500;
    study.unlabeled = Some(500);
    study.test = 1000;
    study.form = Form::Points;
    study
}

/// One draw of a study.
pub struct Trial {
    pub unlabeled: Rows,
    /// Rows 0 and 1 are a pair, and so on. Empty if the pairs name rows.
    pub members: Rows,
    named_rows: Option<Vec<[usize; 2]>>,
    pub test: Rows,
}

impl Dataset {
    pub fn new(name: String, digest: u64, rows: Rows) -> Self {
        Self { name, digest, rows }
    }

    pub fn draw(&self, study: &Study) -> Result<Trial> {
        let draw = study.draw(&self.rows.labels)?;
        let named = study.form == Form::Rows;
        let members = if named { &[][..] } else { &draw.similar };
        Ok(Trial {
            unlabeled: self.rows.select(&draw.unlabeled),
            members: self.rows.select(members.as_flattened()),
            test: self.rows.select(&draw.test),
            named_rows: named.then_some(draw.similar),
        })
    }
}

impl Trial {
    pub fn sample(&self) -> Sample<'_> {
        Sample::new(self.unlabeled.points()).with_similar(match &self.named_rows {
            Some(rows) => Pairs::Rows(rows),
            None => Pairs::Points(self.members.points()),
        })
    }

    /// Every training point, with its label revealed.
    pub fn revealed(&self) -> Rows {
        let (u, s) = (&self.unlabeled, &self.members);
        let values = [&u.values[..], &s.values].concat();
        Rows {
            dim: u.dim,
            values,
            labels: [&u.labels[..], &s.labels].concat(),
        }
    }
}

/// The entries of a directory that `name_of` gives a name, by name: those in `only`, or all if it is
/// empty. `wanted` says what such entries look like.
pub fn find(
    dir: &Path,
    only: &[String],
    wanted: &str,
    name_of: impl Fn(&Path) -> Option<String>,
) -> Result<BTreeMap<String, PathBuf>> {
    let fault = |message: String| Error::input(format!("{}: {message}", dir.display()));
    let unreadable = |error| fault(format!("{error}; give a readable directory of {wanted}"));
    let mut paths = BTreeMap::new();
    for entry in std::fs::read_dir(dir).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        if let Some(name) = name_of(&path).filter(|name| !name.starts_with('.'))
            && paths.insert(name.clone(), path).is_some()
        {
            return Err(fault(format!("{name} is there twice; keep one")));
        }
    }
    if paths.is_empty() {
        return Err(fault(format!("there are no {wanted}")));
    }
    if let Some(name) = only.iter().find(|name| !paths.contains_key(*name)) {
        let known = paths.into_keys().collect::<Vec<_>>().join(", ");
        return Err(fault(format!(
            "no data set is named {name}; there are {known}"
        )));
    }
    paths.retain(|name, _| only.is_empty() || only.contains(name));
    Ok(paths)
}

/// The name of a file that has this extension, plain or gzipped.
pub fn stem(path: &Path, extension: &str) -> Option<String> {
    let file = path.file_name()?.to_string_lossy();
    let plain = file.strip_suffix(".gz").unwrap_or(&file);
    Some(plain.strip_suffix(extension)?.to_owned())
}

/// A number that changes with the file's content.
pub fn digest(path: &Path) -> Result<u64> {
    let bytes = std::fs::read(path);
    let bytes = bytes.map_err(|error| Error::input(format!("{}: {error}", path.display())))?;
    Ok(cache::digest(&bytes))
}

/// The labelled LIBSVM files in a directory; see [`find`].
pub fn load(dir: &Path, only: &[String]) -> Result<Vec<Dataset>> {
    let wanted = "files named *.libsvm or *.libsvm.gz";
    let paths = find(dir, only, wanted, |path| stem(path, ".libsvm"))?;
    let read = |(name, path): (String, PathBuf)| {
        let data = Data::open(&path, &ReadOptions::default())?;
        let rows = Rows::read(&data, &Labeling::default())?;
        Ok(Dataset::new(name, digest(&path)?, rows))
    };
    paths.into_iter().map(read).collect()
}

#[test]
fn a_trial_keeps_labels_with_their_rows_and_test_rows_apart() {
    // Each row holds its own number, and the multiples of three are the positives.
    let (values, labels) = (0..900).map(|i| (f64::from(i), i % 3 == 0)).unzip();
    let set = Dataset::new(
        String::new(),
        0,
        Rows {
            dim: 1,
            values,
            labels,
        },
    );
    let trial = set.draw(&paper_study()).unwrap();
    let training = trial.revealed();
    assert_eq!(
        (training.labels.len(), trial.test.labels.len()),
        (1500, 1000)
    );
    for rows in [&training, &trial.test] {
        assert!(
            rows.values
                .iter()
                .zip(&rows.labels)
                .all(|(x, &y)| (x % 3.0 == 0.0) == y)
        );
    }
    assert!(
        trial
            .members
            .labels
            .chunks(2)
            .all(|pair| pair[0] == pair[1])
    );
    assert!(
        trial
            .test
            .values
            .iter()
            .all(|x| !training.values.contains(x))
    );
}
