//! Labelled data sets, and the trials that are drawn from them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use sulearn::{Pairs, Sample};
use sulearn_table::internal::{Form, Labeled, Labeling, Study};
use sulearn_table::{Data, ReadOptions};

#[derive(clap::Args)]
pub struct Directory {
    /// The directory of the data, which may be gzipped
    pub dir: PathBuf,
    /// Run only these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub only: Vec<String>,
}

/// The chosen entries of a directory, by name.
#[derive(Default)]
pub struct Files {
    pub dir: PathBuf,
    pub paths: BTreeMap<String, PathBuf>,
}

impl Directory {
    /// The chosen entries among those that `name_of` gives a name. `wanted` says what such entries look like.
    pub fn find(&self, wanted: &str, name_of: impl Fn(&Path) -> Option<String>) -> Result<Files> {
        let place = self.dir.display();
        let unreadable = || format!("{place} is no readable directory of {wanted}");
        let mut paths = BTreeMap::new();
        for entry in std::fs::read_dir(&self.dir).with_context(unreadable)? {
            let path = entry.with_context(unreadable)?.path();
            if let Some(name) = name_of(&path).filter(|name| !name.starts_with('.'))
                && paths.insert(name.clone(), path).is_some()
            {
                bail!("{place}: {name} is there twice; keep one");
            }
        }
        ensure!(!paths.is_empty(), "{place}: there are no {wanted}");
        if let Some(name) = self.only.iter().find(|name| !paths.contains_key(*name)) {
            let known = Vec::from_iter(paths.into_keys()).join(", ");
            bail!("{place}: no data set is named {name}; there are {known}");
        }
        paths.retain(|name, _| self.only.is_empty() || self.only.contains(name));
        let dir = self.dir.clone();
        Ok(Files { dir, paths })
    }

    /// The chosen files that have this extension, plain or gzipped.
    pub fn files(&self, extension: &str) -> Result<Files> {
        let wanted = format!("files named *{extension} or *{extension}.gz");
        self.find(&wanted, |path| {
            let file = path.file_name()?.to_string_lossy();
            let plain = file.strip_suffix(".gz").unwrap_or(&file);
            Some(plain.strip_suffix(extension)?.to_owned())
        })
    }
}

impl Files {
    /// Each file's name and labelled rows.
    pub fn read(&self) -> Result<Vec<(&str, Labeled)>> {
        let read = |path| anyhow::Ok(Labeled::read(&open(path)?, &Labeling::default())?);
        let each = self.paths.iter();
        each.map(|(name, path)| Ok((&name[..], read(path)?)))
            .collect()
    }
}

pub fn open(path: &Path) -> Result<Data<'static>> {
    Ok(Data::open(path, &ReadOptions::default())?)
}

/// The paper's study: prior 0.7, and 500 pairs and 500 unlabeled points drawn separately.
pub fn paper_study(seed: u64) -> Study {
    let mut study = Study::default();
    study.shares = vec![0.7];
    study.pairs = 500;
    study.unlabeled = Some(500);
    study.test = 1000;
    study.form = Form::Points;
    study.seed = seed;
    study
}

/// One draw of a study.
pub struct Trial {
    pub study: Study,
    pub unlabeled: Labeled,
    /// Rows 0 and 1 are a pair, and so on. Empty if the pairs name rows.
    pub members: Labeled,
    similar: Vec<[usize; 2]>,
    /// Every training point, with its label revealed.
    pub revealed: Labeled,
    pub test: Labeled,
}

impl Trial {
    pub fn draw(set: &Labeled, study: Study) -> Result<Self> {
        let draw = study.draw(&set.labels)?;
        let members = match study.form {
            Form::Rows => &[],
            Form::Points => draw.similar.as_flattened(),
        };
        Ok(Self {
            study,
            unlabeled: set.select(&draw.unlabeled),
            members: set.select(members),
            revealed: set.select(&[&draw.unlabeled, members].concat()),
            test: set.select(&draw.test),
            similar: draw.similar,
        })
    }

    pub fn sample(&self) -> Sample<'_> {
        Sample::new(self.unlabeled.points()).with_similar(match self.study.form {
            Form::Rows => Pairs::Rows(&self.similar),
            Form::Points => Pairs::Points(self.members.points()),
        })
    }
}

#[test]
fn a_trial_keeps_labels_with_their_rows_and_test_rows_apart() {
    // Each row holds its own number, and the multiples of three are the positives.
    let set = Labeled {
        dim: 1,
        values: (0..900).map(f64::from).collect(),
        labels: (0..900).map(|i| i % 3 == 0).collect(),
    };
    let trial = Trial::draw(&set, paper_study(0)).unwrap();
    let Trial { revealed, test, .. } = &trial;
    for (rows, count) in [(revealed, 1500), (test, 1000)] {
        let expected = Vec::from_iter(rows.values.iter().map(|x| x % 3.0 == 0.0));
        assert_eq!((rows.labels.len(), &rows.labels), (count, &expected));
    }
    assert!(trial.members.labels.chunks(2).all(|y| y[0] == y[1]));
    assert!(test.values.iter().all(|x| !revealed.values.contains(x)));
}
