//! Runs cases in parallel, with progress, and resumes them from the cache.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::ThreadPoolBuilder;

use crate::cache::Cache;
use crate::data::Files;
use crate::record::Record;

#[derive(clap::Args)]
pub struct Settings {
    /// Trials for each figure
    #[arg(long, global = true, value_name = "N", default_value_t = 20,
          value_parser = clap::value_parser!(u64).range(1..=10_000))]
    pub trials: u64,
    /// The seed of the first trial; each further trial adds one
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub seed: u64,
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

/// Work to repeat at each seed.
pub struct Case<'a> {
    pub name: String,
    pub draw: Box<dyn Fn(u64) -> Result<Record> + Sync + 'a>,
}

pub fn case<'a, R: Into<Record>>(
    name: impl Into<String>,
    draw: impl Fn(u64) -> Result<R> + Sync + 'a,
) -> Case<'a> {
    Case {
        name: name.into(),
        draw: Box::new(move |seed| draw(seed).map(R::into)),
    }
}

pub struct Runner<'a> {
    pub settings: &'a Settings,
    cache: Option<Cache>,
}

impl<'a> Runner<'a> {
    pub fn new(settings: &'a Settings, data: &Files) -> Result<Self> {
        // Beside the program, so that `cargo clean` removes it.
        let default = std::env::current_exe()?.with_file_name("experiments-cache");
        let dir = settings.cache.as_ref().unwrap_or(&default);
        let opened = Cache::open(dir, data, settings.fresh)
            .with_context(|| format!("give another --cache than {}", dir.display()));
        let warn = |error: &_| eprintln!("warning: to be able to resume, {error:#}");
        let cache = match settings.cache {
            Some(_) => Some(opened?),
            None => opened.inspect_err(warn).ok(),
        };
        Ok(Self { settings, cache })
    }

    /// For each case, its record at the seed of each trial. The `context` holds all else that those depend on.
    pub fn repeat(&self, context: &str, cases: &[Case]) -> Result<Vec<Vec<Record>>> {
        let Settings { trials, seed, .. } = *self.settings;
        let outcomes = Vec::from_iter((0..cases.len() as u64 * trials).map(|_| OnceLock::new()));
        let mut pending = Vec::new();
        for (outcome, at) in outcomes.iter().zip(0..) {
            let case = &cases[(at / trials) as usize];
            let seed = seed.wrapping_add(at % trials);
            let key = format!("{context} {} {seed}", case.name);
            match self.cache.as_ref().and_then(|cache| cache.known.get(&key)) {
                Some(record) => drop(outcome.set(Ok(record.clone()))),
                None => pending.push((case, seed, key, outcome)),
            }
        }
        let resumed = outcomes.len() - pending.len();
        eprintln!("{} fits to run, {resumed} resumed", pending.len());

        let progress = Progress::new(pending.len());
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((case, seed, key, outcome)) = pending.get(next.fetch_add(1, Relaxed)) {
                match outcome.get_or_init(|| self.fit(case, *seed, key)) {
                    Ok(_) => progress.advance(&case.name),
                    // Leave the workers nothing more to start.
                    Err(_) => next.store(pending.len(), Relaxed),
                }
            }
        };
        let cores = thread::available_parallelism().ok();
        thread::scope(|scope| {
            for _ in 0..self.settings.threads.or(cores).map_or(1, usize::from) {
                // Each worker has a pool of one thread, so that a fit's time is its own.
                let pool = ThreadPoolBuilder::new().num_threads(1).build()?;
                scope.spawn(move || pool.install(work));
            }
            anyhow::Ok(())
        })?;
        let records =
            Result::<Vec<_>>::from_iter(outcomes.into_iter().flat_map(OnceLock::into_inner))?;
        Ok(records.chunks(trials as usize).map(Vec::from).collect())
    }

    fn fit(&self, case: &Case, seed: u64, key: &str) -> Result<Record> {
        let record = (case.draw)(seed).with_context(|| format!("{}, seed {seed}", case.name))?;
        if let Some(cache) = &self.cache {
            let logged = cache.put(key, &record);
            logged.context("cannot log a result, so give another --cache")?;
        }
        Ok(record)
    }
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
