//! Calling the library: without the GIL, open to Ctrl-C, with progress, and with its errors as exceptions.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;
use sulearn::Monitor;
use sulearn_table::internal::Settings;
use sulearn_table::{Error, ReadOptions, Result};

pyo3::import_exception!(sulearn._errors, SUError);
pyo3::import_exception!(sulearn._errors, InputError);

/// How long a signal may wait to be noticed.
const POLL: Duration = Duration::from_millis(50);

pub type Array<'py, T = f64> = Bound<'py, numpy::PyArray1<T>>;

/// Spells one of the library's options as a parameter of the estimator, if it is one.
pub fn as_parameter(option: &str, value: Option<&str>) -> Option<String> {
    let for_files = ["decimal", "encoding", "header", "header_rows", "sheet"];
    let value = value.map_or(String::new(), |value| format!(" as {value:?}"));
    (!for_files.contains(&option)).then(|| format!("`{option}`{value}"))
}

pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let arguments = (error.code(), error.worded(as_parameter));
    if error.is_input() {
        InputError::new_err(arguments)
    } else {
        SUError::new_err(arguments)
    }
}

pub fn parse<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json)
        .map_err(|error| InputError::new_err(("invalid-option", error.to_string())))
}

type Request<'a> = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send + 'a>;

/// The thread that called. Only there does Python see Ctrl-C, and the user's thread-local settings.
pub struct Caller<'a>(mpsc::Sender<Request<'a>>);

impl<'a> Caller<'a> {
    /// Has that thread run `request`. If it raises, the work is cancelled, and that exception is its result.
    pub fn ask<R: Send + 'a>(
        &self,
        request: impl FnOnce(Python<'_>) -> PyResult<R> + Send + 'a,
    ) -> sulearn::Result<R> {
        let (sender, reply) = mpsc::channel();
        let request = move |py: Python<'_>| request(py).map(|answer| drop(sender.send(answer)));
        drop(self.0.send(Box::new(request)));
        reply.recv().map_err(|_| sulearn::Error::Cancelled)
    }
}

/// What a call's monitor has last heard, and whether it is to cancel.
#[derive(Default)]
struct Watch {
    progress: Mutex<(String, usize, usize)>,
    is_cancelled: AtomicBool,
}

/// The settings of one call, whose monitors report to its `watch`.
pub struct Call {
    pub settings: Settings,
    pub reading: ReadOptions,
    /// 0 for all cores.
    threads: usize,
    watch: Arc<Watch>,
}

impl Call {
    pub fn new(json: &str) -> PyResult<Self> {
        let watch = Arc::<Watch>::default();
        let shared = watch.clone();
        let mut reading: ReadOptions = parse(json)?;
        reading.monitor = Monitor::new(move |stage, done, total| {
            // Another thread's news is as good, so nobody waits.
            if let Ok(mut last) = shared.progress.try_lock() {
                stage.clone_into(&mut last.0);
                (last.1, last.2) = (done, total);
            }
            !shared.is_cancelled.load(Relaxed)
        });
        let object: Value = parse(json)?;
        let threads = object["threads"].as_u64().unwrap_or(0) as usize;
        let mut settings = Settings::new(object).map_err(raise)?;
        settings.options.monitor = reading.monitor.clone();
        Ok(Self {
            settings,
            reading,
            threads,
            watch,
        })
    }

    /// Runs Python's signal handlers, and shows the progress.
    fn attend(&self, py: Python<'_>, line: &Py<PyAny>) -> PyResult<()> {
        py.check_signals()?;
        let last = self.watch.progress.lock().map(|last| last.clone());
        (line.call_method1(py, "show", last.unwrap_or_default())).map(drop)
    }

    /// Runs `work` on other threads, while this one attends to Python.
    ///
    /// If a signal's handler raises, the monitors cancel the work, and that exception is the result.
    pub fn run<'a, T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Caller<'a>) -> Result<T> + Send,
    ) -> PyResult<T> {
        // A pool of its own, because the global pool's threads would be gone after a fork.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads);
        let pool = (pool.build()).map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        let line = (py.import("sulearn._progress")?.call_method0("Progress")?).unbind();
        let mut result = None;
        // The scope waits for the work to end, and passes on its panic.
        let served = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, requests) = mpsc::channel();
                // The channel closes when the work ends.
                scope.spawn(|_| result = Some(work(&Caller(sender))));
                loop {
                    let served = match requests.recv_timeout(POLL) {
                        Ok(request) => Python::attach(request),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| self.attend(py, &line))
                        }
                        Err(RecvTimeoutError::Disconnected) => return PyResult::Ok(()),
                    };
                    served.inspect_err(|_| self.watch.is_cancelled.store(true, Relaxed))?;
                }
            })
        });
        line.call_method0(py, "clear")?;
        served.and_then(|()| result.expect("the work has ended").map_err(raise))
    }
}
