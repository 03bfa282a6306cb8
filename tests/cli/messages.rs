//! A stand-in for Anthropic's Messages API on a loopback port, which gives replies from a script.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::sandbox::{Printed, Sandbox};

pub const KEY: &str = "sk-test-0123456789";

#[derive(Clone)]
pub enum Reply {
    /// A status, more header lines and a body.
    Http(u16, &'static str, String),
    /// Nothing, until the client gives up.
    Silence,
    HangUp,
}

/// A reply that costs 100 tokens in and 20 out. It thinks first, and its text comes in two parts.
pub fn stopped(reason: &str, text: &str) -> Reply {
    let (start, end) = text.split_at(text.len() / 2);
    let content = json!([
        {"type": "thinking", "thinking": "```dsl\nnot this\n```"},
        {"type": "text", "text": start},
        {"type": "novel", "text": "nor this"},
        {"type": "text", "text": end},
    ]);
    let usage = json!({"input_tokens": 100, "output_tokens": 20});
    Reply::Http(
        200,
        "",
        json!({"content": content, "stop_reason": reason, "usage": usage}).to_string(),
    )
}

pub fn says(sources: &[&str]) -> Reply {
    let blocks: String = sources.iter().map(|source| format!("```dsl\n{source}```\n")).collect();
    stopped("end_turn", &format!("Here you are:\n{blocks}Good luck."))
}

/// An error that quotes the key, and asks for no pause before another try.
pub fn fails(status: u16) -> Reply {
    let error = json!({"type": "an_error", "message": format!("no luck with {KEY}\u{1b}[2J")});
    let body = json!({"type": "error", "error": error, "request_id": "req_1"});
    Reply::Http(status, "retry-after-ms: 1\r\n", body.to_string())
}

pub struct Request {
    /// In lower case.
    pub head: String,
    pub body: Value,
}

pub struct Messages {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Messages {
    /// The last reply is repeated without end.
    pub fn start(script: &[Reply]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (requests, script) = (Arc::<Mutex<Vec<_>>>::default(), script.to_vec());
        let log = requests.clone();
        thread::spawn(move || {
            for (number, mut stream) in listener.incoming().flatten().enumerate() {
                // Held while it reads, so that a client which gives up early is still counted.
                log.lock().unwrap().extend(read(&stream));
                match &script[number.min(script.len() - 1)] {
                    Reply::Http(status, headers, body) => {
                        let length = body.len();
                        let head = format!("HTTP/1.1 {status} X\r\ncontent-length: {length}\r\n");
                        let _ = write!(stream, "{head}{headers}connection: close\r\n\r\n{body}");
                    }
                    Reply::Silence => drop(stream.read(&mut [0])),
                    Reply::HangUp => {}
                }
            }
        });
        Self { url, requests }
    }

    /// Runs a command that must end with `status`, and must not show the key.
    #[track_caller]
    pub fn ends(&self, sandbox: &Sandbox, status: i32, line: &str) -> Printed {
        let mut command = sandbox.command(line);
        command.env("ANTHROPIC_API_KEY", KEY).env("ANTHROPIC_BASE_URL", &self.url);
        let output = command.output().unwrap();
        let (code, printed) = (output.status.code(), Printed::from(output));
        let all = format!("{}{}", printed.out, printed.err);
        assert_eq!(code, Some(status), "host {line}\n{all}");
        assert!(!all.contains(KEY) && !all.contains('\u{1b}'), "{all}");
        printed
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > "\r\n".len() {}
    let head = head.to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = vec![0; length.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Request { head, body: serde_json::from_slice(&body).ok()? })
}
