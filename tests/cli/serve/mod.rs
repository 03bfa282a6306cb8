//! `host serve`, called as a program would call it. The browser's tests are in `frontend/tests`.

mod guards;
mod jobs;
mod results;
mod storage;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

use crate::sandbox::{Sandbox, assert_has};

pub const CROSS: &str = "\
param fast = 10 in [4, 20] step 4
param slow = 40 in [10, 60] step 10
param stop = 0.01 in [0.002, 0.01] step 0.004
require fast < slow
enter_long when crossover(sma(close, fast), sma(close, slow))
exit_long when crossunder(sma(close, fast), sma(close, slow))
set stop_loss = stop
plot sma(close, slow)
plot rsi(close, 14)
";

/// A running server, which is killed when this is dropped.
pub struct Served {
    child: Mutex<Child>,
    /// As it was printed.
    pub link: String,
    pub origin: String,
    agent: Agent,
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(matches!(self.status, 200 | 204), "{}: {}", self.status, self.text);
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    #[track_caller]
    pub fn refused(&self, status: u16, expected: &str) {
        assert_eq!(self.status, status, "{}", self.text);
        let body: Value = serde_json::from_str(&self.text).unwrap();
        assert_has(body["error"]["message"].as_str().unwrap(), expected);
    }
}

impl Served {
    pub fn start(sandbox: &Sandbox, flags: &str) -> Self {
        Self::spawn(&mut sandbox.command(&format!("serve --port 0 {flags}")))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let link = line.split_whitespace().last().expect("the server has started").to_owned();
        let config =
            Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
        Self {
            child: Mutex::new(child),
            origin: link.rsplit_once('/').unwrap().0.into(),
            link,
            agent: config.build().into(),
        }
    }

    /// `path` is whole here, and elsewhere under `/api/v1`.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<Answer, ureq::Error> {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request =
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let (head, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        let text = body.with_config().limit(u64::MAX).read_to_string()?;
        Ok(Answer { status: head.status.as_u16(), headers: head.headers, text })
    }

    pub fn attempt(&self, method: &str, path: &str, body: &Value) -> Result<Answer, ureq::Error> {
        let text = if body.is_null() { String::new() } else { body.to_string() };
        self.send(
            method,
            &format!("/api/v1{path}"),
            &[("content-type", "application/json")],
            text.as_bytes(),
        )
    }

    pub fn call(&self, method: &str, path: &str, body: Value) -> Answer {
        self.attempt(method, path, &body).unwrap()
    }

    pub fn get(&self, path: &str) -> Answer {
        self.call("GET", path, Value::Null)
    }

    pub fn upload(&self, name: &str, content: &str) -> Answer {
        self.send("PUT", &format!("/api/v1/data/{name}"), &[], content.as_bytes()).unwrap()
    }

    /// Follows a job until `is_enough` holds, or it ends.
    pub fn follow(&self, mut job: Value, is_enough: impl Fn(&Value) -> bool) -> Value {
        while (job["state"] == "queued" || job["state"] == "running") && !is_enough(&job) {
            job = self.get(&format!("{}?wait=100&after={}", path_of(&job), job["version"])).ok();
        }
        job
    }

    pub fn ended(&self, request: Value) -> Value {
        self.follow(self.call("POST", "/jobs?wait=100", request).ok(), |_| false)
    }

    #[track_caller]
    pub fn done(&self, request: Value) -> Value {
        let job = self.ended(request);
        assert_eq!(job["state"], "done", "{}", job["error"]);
        job
    }

    pub fn kill(&self) {
        self.child.lock().unwrap().kill().unwrap();
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.get_mut().map(|child| (child.kill(), child.wait()));
    }
}

pub fn path_of(job: &Value) -> String {
    format!("/jobs/{}", job["id"].as_str().unwrap())
}

/// A request for `CROSS` on 3,000 synthetic bars, with more keys.
pub fn cross(kind: &str, more: Value) -> Value {
    let mut request = json!({"kind": kind, "source": CROSS, "data": {"bars": 3000}});
    request.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    request
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
