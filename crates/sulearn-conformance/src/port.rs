//! A port's process, and the exchange of lines with it (clauses 13.1 to 13.3).

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

const PROTOCOL: u64 = 1;
/// Far above any true reply; it bounds what a runaway port can make us hold.
const LONGEST_REPLY: u64 = 1 << 22;
/// After this many time-outs the remaining cases fail unasked.
const MOST_TIMEOUTS: usize = 3;

pub enum Reply {
    Ok(Map<String, Value>),
    Error { code: String, message: String },
}

#[derive(Deserialize)]
pub struct Hello {
    protocol: u64,
    pub name: String,
    pub capabilities: Vec<String>,
}

/// A port, started again after any breakdown so that one crash fails one case.
pub struct Port<'a> {
    command: &'a [OsString],
    timeout: Duration,
    timeouts: usize,
    process: Option<Process>,
}

impl<'a> Port<'a> {
    pub fn start(command: &'a [OsString], timeout: Duration) -> Result<Self, String> {
        Ok(Self {
            command,
            timeout,
            timeouts: 0,
            process: Some(Process::start(command)?),
        })
    }

    pub fn hello(&mut self) -> Result<Hello, String> {
        let fields = match self.exchange(&json!({"op": "hello", "protocol": PROTOCOL}))? {
            Reply::Ok(fields) => fields,
            Reply::Error { code, .. } => return Err(format!("hello was refused with `{code}`")),
        };
        let hello: Hello = serde_json::from_value(fields.into())
            .map_err(|error| format!("the reply to hello is malformed: {error}"))?;
        match hello.protocol {
            PROTOCOL => Ok(hello),
            other => Err(format!("the port speaks protocol {other}, not {PROTOCOL}")),
        }
    }

    pub fn ask(&mut self, request: &Value) -> Result<Reply, String> {
        if self.timeouts >= MOST_TIMEOUTS {
            return Err(format!("not asked, after {MOST_TIMEOUTS} time-outs"));
        }
        if self.process.is_none() {
            self.hello()?;
        }
        self.exchange(request)
    }

    /// The process is kept only if it replies properly.
    fn exchange(&mut self, request: &Value) -> Result<Reply, String> {
        let running = self.process.take();
        let process = running.map_or_else(|| Process::start(self.command), Ok)?;
        // If the port has closed its input, the missing reply will say so.
        if let Some(requests) = &process.requests {
            requests.send(format!("{request}\n")).ok();
        }
        let line = match process.replies.recv_timeout(self.timeout) {
            Ok(line) => line,
            Err(RecvTimeoutError::Disconnected) => Err("the port ended without replying")?,
            Err(RecvTimeoutError::Timeout) => {
                self.timeouts += 1;
                let time = self.timeout.as_secs();
                return Err(format!("no reply within {time} s; is each line flushed?"));
            }
        };
        let reply = parse(&line).map_err(|why| {
            let text = String::from_utf8_lossy(&line);
            let start: String = text.trim_end().chars().take(80).collect();
            format!("the reply {start:?} is malformed: {why}")
        })?;
        self.process = Some(process);
        Ok(reply)
    }
}

fn parse(line: &[u8]) -> Result<Reply, String> {
    let reply: Value = serde_json::from_slice(line).map_err(|error| error.to_string())?;
    match (reply.get("ok"), reply.get("error")) {
        (Some(Value::Object(fields)), None) => Ok(Reply::Ok(fields.clone())),
        (None, Some(error)) => {
            let text = |name: &str| error[name].as_str().map(String::from);
            let code = text("code").ok_or("`error` has no `code`")?;
            let message = text("message").unwrap_or_default();
            Ok(Reply::Error { code, message })
        }
        _ => Err("it must hold one object, under `ok` or under `error`".into()),
    }
}

/// Threads do the reading and writing, since a stuck port can block either.
struct Process {
    child: Child,
    requests: Option<Sender<String>>,
    replies: Receiver<Vec<u8>>,
}

impl Process {
    fn start(command: &[OsString]) -> Result<Self, String> {
        let (program, arguments) = command.split_first().ok_or("no command was given")?;
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot start `{}`: {error}", program.display()))?;
        let mut input = child.stdin.take().expect("it is piped");
        let mut output = BufReader::new(child.stdout.take().expect("it is piped"));

        let (requests, pending) = mpsc::channel::<String>();
        thread::spawn(move || {
            (pending.iter()).try_for_each(|line| input.write_all(line.as_bytes()))
        });
        let (received, replies) = mpsc::sync_channel(0);
        thread::spawn(move || {
            loop {
                let mut line = Vec::new();
                let read = Read::take(&mut output, LONGEST_REPLY).read_until(b'\n', &mut line);
                if !matches!(read, Ok(1..)) || received.send(line).is_err() {
                    break;
                }
            }
        });
        Ok(Self {
            child,
            requests: Some(requests),
            replies,
        })
    }
}

impl Drop for Process {
    /// Closes the port's input, and gives it a moment to end by itself.
    fn drop(&mut self) {
        self.requests = None;
        self.replies.recv_timeout(Duration::from_millis(500)).ok();
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
