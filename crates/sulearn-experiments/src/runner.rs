//! Runs jobs in parallel, with progress, and resumes them from the cache.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sulearn_table::internal::Study;

use crate::cache::{self, Cache};
use crate::data::Dataset;
use crate::method::{Method, Outcome};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Settings {
    /// Trials for each figure
    #[arg(long, global = true, value_name = "N", default_value_t = 20,
          value_parser = clap::value_parser!(u64).range(1..=10_000))]
    trials: u64,
    /// The seed of the first trial; each further trial adds one
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Where finished fits are logged for resuming [default: experiments-cache, beside the program]
    #[arg(long, global = true, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Run every fit again, even if it is in the log
    #[arg(long, global = true)]
    fresh: bool,
}

/// One method on one study of one data set, to be repeated over the trials.
pub struct Job<'a> {
    pub set: &'a Dataset,
    pub study: Study,
    pub method: Method,
}

pub struct Runner {
    pub trials: u64,
    pub seed: u64,
    threads: usize,
    cache: Option<Cache>,
}

impl Runner {
    pub fn new(settings: Settings, data_dir: Option<&Path>) -> Result<Self> {
        let open = |dir: &Path| match data_dir {
            Some(data_dir) if cache::is_within(dir, data_dir) => {
                Err(format!("{} is in the data directory", dir.display()))
            }
            _ => Cache::open(dir, settings.fresh)
                .map_err(|error| format!("{}: {error}", dir.display())),
        };
        let refuse = |why| Error::input(format!("{why}; give another --cache"));
        let warn = |why: &_| eprintln!("warning: {why}; give --cache DIR to be able to resume");
        let cache = match &settings.cache {
            Some(dir) => Some(open(dir).map_err(refuse)?),
            None => (cache::default_dir().map_err(|error| error.to_string()))
                .and_then(|dir| open(&dir))
                .inspect_err(warn)
                .ok(),
        };
        let threads = settings.threads.or(thread::available_parallelism().ok());
        Ok(Self {
            trials: settings.trials,
            seed: settings.seed,
            threads: threads.map_or(1, NonZeroUsize::get),
            cache,
        })
    }

    /// For each job, the outcome of each trial. A trial's draw does not depend on the method.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Vec<Outcome>>> {
        self.repeat(&jobs.iter().map(Job::task).collect::<Vec<_>>())
    }

    /// For each task, its result at the seed of each trial.
    pub fn repeat<T: Logged>(&self, tasks: &[Task<T>]) -> Result<Vec<Vec<T>>> {
        let mut fits: Vec<(_, Option<T>)> = Vec::new();
        for task in tasks {
            for seed in (0..self.trials).map(|trial| self.seed.wrapping_add(trial)) {
                let known = (self.cache.as_ref()).and_then(|cache| cache.get(&task.key(seed)));
                fits.push(((task, seed), known));
            }
        }
        let total = fits.len();
        let pending: Vec<_> = fits.iter_mut().filter(|fit| fit.1.is_none()).collect();
        let resumed = total - pending.len();
        eprintln!("{} fits to run, {resumed} resumed", pending.len());

        let progress = Progress::new(pending.len());
        let queue = Mutex::new(pending.into_iter());
        let lock = || queue.lock().expect("taking a job doesn't panic");
        let take = || lock().next();
        let work = || -> Result<()> {
            while let Some(((task, seed), slot)) = take() {
                // After an error, leave the other workers nothing more to start.
                let stop = |_: &Error| lock().by_ref().for_each(drop);
                *slot = Some(self.fit(task, *seed).inspect_err(stop)?);
                progress.advance(&task.name);
            }
            Ok(())
        };
        // Each worker has a pool of one thread, so that a fit's time is its own.
        thread::scope(|scope| {
            let start = |_| scope.spawn(|| pool(1)?.install(work));
            let workers: Vec<_> = (0..self.threads).map(start).collect();
            (workers.into_iter()).try_for_each(|worker| worker.join().expect("a fit panicked"))
        })?;
        let mut outcomes = fits.into_iter().filter_map(|fit| fit.1);
        let of_task = |_| outcomes.by_ref().take(self.trials as usize).collect();
        Ok(tasks.iter().map(of_task).collect())
    }

    fn fit<T: Logged>(&self, task: &Task<T>, seed: u64) -> Result<T> {
        let outcome = (task.run)(seed).map_err(|error| {
            let message = format!("{}, seed {seed}: {}", task.name, error.message);
            Error { message, ..error }
        })?;
        if let Some(cache) = &self.cache {
            let failed = |error| format!("cannot log a result: {error}; give another --cache");
            let logged = cache.put(&task.key(seed), &outcome);
            logged.map_err(|error| Error::other(failed(error)))?;
        }
        Ok(outcome)
    }
}

impl<'a> Job<'a> {
    pub fn new(set: &'a Dataset, study: Study, method: Method) -> Self {
        Self { set, study, method }
    }

    fn task(&self) -> Task<'_, Outcome> {
        let name = format!("{}, {}", self.set.name, self.method.name());
        let settings = format!("{:016x} {:?}", self.set.digest, self.study);
        Task::new(name, settings, |seed| {
            let mut study = self.study.clone();
            study.seed = seed;
            self.method.run(&self.set.draw(&study)?, &study)
        })
    }
}

/// A result that the cache can hold.
pub trait Logged: Serialize + DeserializeOwned + Send {}

impl<T: Serialize + DeserializeOwned + Send> Logged for T {}

/// Work to repeat at each seed.
pub struct Task<'a, T> {
    pub name: String,
    /// All else that the result depends on.
    settings: String,
    pub run: Box<dyn Fn(u64) -> Result<T> + Sync + 'a>,
}

impl<'a, T> Task<'a, T> {
    pub fn new(
        name: impl Into<String>,
        settings: String,
        run: impl Fn(u64) -> Result<T> + Sync + 'a,
    ) -> Self {
        Self {
            name: name.into(),
            settings,
            run: Box::new(run),
        }
    }

    fn key(&self, seed: u64) -> String {
        format!("{} {} {seed}", self.name, self.settings)
    }
}

fn pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::other(format!("cannot start threads: {error}")))
}

/// A bar on a terminal; elsewhere, a line for each tenth of the work.
struct Progress(Mutex<ProgressBar>);

impl Progress {
    fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len} fits, {elapsed}: {msg}");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("a valid template"));
        Self(bar.into())
    }

    fn advance(&self, set: &str) {
        let bar = self.0.lock().expect("drawing doesn't panic");
        bar.set_message(set.to_owned());
        bar.inc(1);
        let (done, total) = (bar.position(), bar.length().unwrap_or(1));
        if bar.is_hidden() && 10 * done / total > 10 * (done - 1) / total {
            eprintln!("{done}/{total} fits, {} s: {set}", bar.elapsed().as_secs());
        }
    }
}
