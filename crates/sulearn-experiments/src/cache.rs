//! A log of finished jobs, from which an interrupted run resumes.
//!
//! The file is named after a digest of the running program, and each line's key holds the data's
//! digest and all settings. So nothing is reused across code, data or settings.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Cache {
    known: HashMap<String, serde_json::Value>,
    log: Mutex<File>,
}

pub fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    hasher.finish()
}

/// Beside the program, so that `cargo clean` removes it.
pub fn default_dir() -> io::Result<PathBuf> {
    Ok(std::env::current_exe()?.with_file_name("experiments-cache"))
}

/// Whether `path`, which need not exist yet, is `dir` or would be made within it.
pub fn is_within(path: &Path, dir: &Path) -> bool {
    let existing = path
        .ancestors()
        .chain([Path::new(".")])
        .find_map(|part| part.canonicalize().ok());
    matches!((existing, dir.canonicalize()), (Some(path), Ok(dir)) if path.starts_with(&dir))
}

impl Cache {
    /// With `fresh`, earlier results are ignored, and new ones supersede them.
    pub fn open(dir: &Path, fresh: bool) -> io::Result<Self> {
        fs::create_dir_all(dir)?;
        let path = dir.join(format!(
            "{:016x}.jsonl",
            digest(&fs::read(std::env::current_exe()?)?)
        ));
        let log = File::options().create(true).append(true).open(&path)?;
        let bytes = if fresh { Vec::new() } else { fs::read(&path)? };
        // A line that an interruption cut short does not parse, and its job runs again.
        let lines = bytes.split(|&byte| byte == b'\n');
        let known = lines
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        Ok(Self {
            known,
            log: Mutex::new(log),
        })
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.known.get(key)?).ok()
    }

    pub fn put(&self, key: &str, outcome: &impl Serialize) -> io::Result<()> {
        // The line break comes first, to end any line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&(key, outcome))?);
        self.log
            .lock()
            .expect("writers don't panic")
            .write_all(line.as_bytes())
    }
}
