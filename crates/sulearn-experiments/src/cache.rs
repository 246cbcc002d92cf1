//! A log of finished fits, from which an interrupted run resumes.
//!
//! The file is named after a digest of the running program and the data, and each line's key holds the
//! settings. So nothing is reused across code, data or settings.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, ensure};

use crate::data::Files;
use crate::record::Record;

pub struct Cache {
    pub known: HashMap<String, Record>,
    log: Mutex<File>,
}

impl Cache {
    /// With `fresh`, earlier results are ignored, and new ones supersede them.
    pub fn open(dir: &Path, data: &Files, fresh: bool) -> Result<Self> {
        ensure!(!is_within(dir, &data.dir), "it is in the data directory");
        fs::create_dir_all(dir)?;
        let mut digest = DefaultHasher::new();
        for path in data.paths.values().chain([&std::env::current_exe()?]) {
            hash_content(path, &mut digest)?;
        }
        let path = dir.join(format!("{:016x}.jsonl", digest.finish()));
        let log = File::options().create(true).append(true).open(&path)?;
        let bytes = if fresh { Vec::new() } else { fs::read(&path)? };
        // A line that an interruption cut short does not parse, and its fit runs again.
        let lines = bytes.split(|&byte| byte == b'\n');
        Ok(Self {
            known: lines.flat_map(serde_json::from_slice).collect(),
            log: Mutex::new(log),
        })
    }

    pub fn put(&self, key: &str, record: &Record) -> Result<()> {
        // The line break comes first, to end any line that was cut short.
        let line = format!("\n{}", serde_json::to_string(&(key, record))?);
        let mut log = self.log.lock().expect("writers don't panic");
        Ok(log.write_all(line.as_bytes())?)
    }
}

/// Hashes a file, or all that a folder holds.
fn hash_content(path: &Path, digest: &mut DefaultHasher) -> std::io::Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| hash_content(&entry?.path(), digest));
    }
    fs::read(path).map(|bytes| bytes.hash(digest))
}

/// Whether `path`, which need not exist yet, is `dir` or would be made within it.
fn is_within(path: &Path, dir: &Path) -> bool {
    let mut parts = path.ancestors().chain([Path::new(".")]);
    let existing = parts.find_map(|part| part.canonicalize().ok());
    matches!((existing, dir.canonicalize()), (Some(path), Ok(dir)) if path.starts_with(&dir))
}
