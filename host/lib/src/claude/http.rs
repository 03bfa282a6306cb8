//! One call of the Messages API, tried again where that can help. Only this file knows the key.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use data::http::{self, Backoff, LONGEST_PAUSE, header};
use jiff::Timestamp;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderValue};

use super::{ClaudeError, ClaudeOptions, Conversation};
use crate::Progress;

const API_VERSION: &str = "2026-10-21";
const RETRIES: usize = 2;
const CONNECT_TIME: Duration = Duration::from_secs(5);
/// Jitter adds up to as much again.
const FIRST_PAUSE: Duration = Duration::from_millis(375);

const LONGEST_TIMEOUT: Duration = Duration::from_secs(86_400);
const LARGEST_REPLY: u64 = 8 << 20;
const QUOTED_CHARS: usize = 300;
/// A shorter key is a stand-in for a local server, and hiding it would garble ordinary words.
const SHORTEST_SECRET: usize = 8;

#[derive(Clone)]
pub(super) struct Client {
    agent: Agent,
    url: String,
    key: String,
    authorization: HeaderValue,
    timeout: Duration,
}

type Failure = http::Failure<ClaudeError>;

impl Client {
    pub fn new(key: &str, options: &ClaudeOptions) -> Result<Self, ClaudeError> {
        let refuse = |why: &str| ClaudeError::Input(why.into());
        let is_plain = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        let authorization =
            HeaderValue::try_from(format!("Bearer {key}")).ok().filter(|_| is_plain);
        let mut authorization = authorization.ok_or_else(|| {
            refuse("the API key is empty, or has a space or a strange character; copy it again")
        })?;
        authorization.set_sensitive(true);
        if options.timeout.is_zero() || options.timeout > LONGEST_TIMEOUT {
            return Err(refuse("expected a time-out for Claude above 0 and of at most a day"));
        }
        // The address is not quoted, since a mistaken one may hold a secret.
        let base = options.base_url.trim_end_matches('/');
        let uri = http::base_url(base).filter(|_| !base.contains(['#', '@'])).ok_or_else(|| {
            refuse(
                "expected a base URL for Claude such as https://api.anthropic.com, with no user \
                 name or query",
            )
        })?;
        if uri.scheme_str() == Some("http") && !uri.host().is_some_and(http::is_loopback) {
            return Err(refuse("Claude's base URL would send the key unencrypted; use https://"));
        }
        let config = http::config(&uri, CONNECT_TIME)
            .map_err(|why| refuse(&why.to_string()))?
            // The key and the strategy go to the address given, and to no other.
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_global(Some(options.timeout))
            .build();
        let (url, timeout) = (format!("{base}/v1/messages"), options.timeout);
        Ok(Self { agent: config.new_agent(), url, key: key.into(), authorization, timeout })
    }

    /// Text from outside, without the key or anything that could steer a terminal.
    pub fn clean(&self, text: &str) -> String {
        let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
        if self.key.len() < SHORTEST_SECRET { text } else { text.replace(&self.key, "[the key]") }
    }

    /// The body of a successful reply. Each try counts as a call.
    pub fn post(&self, body: &str, conversation: &mut Conversation) -> Result<Value, ClaudeError> {
        let progress = conversation.progress.clone();
        let attempt = || {
            if progress.is_cancelled() {
                return Err(Failure::permanent(ClaudeError::Cancelled));
            }
            conversation.spent.calls += 1;
            self.cancellable(body, &progress).map_err(|failure| Failure {
                is_transient: failure.is_transient && conversation.has_calls(),
                ..failure
            })
        };
        let backoff =
            Backoff::new().with_max_times(RETRIES).with_min_delay(FIRST_PAUSE).with_jitter();
        let pause = |_: &_, length| http::sleep(length, || progress.is_cancelled());
        http::retry(backoff, attempt, pause).map_err(|failure| failure.error)
    }

    /// A reply can take minutes and a read cannot be broken off, so it runs on a thread of its own,
    /// which a cancel abandons.
    fn cancellable(&self, body: &str, progress: &Progress) -> Result<Value, Failure> {
        let (client, body, (sender, reply)) = (self.clone(), body.to_owned(), mpsc::channel());
        std::thread::spawn(move || drop(sender.send(client.once(&body))));
        while !progress.is_cancelled() {
            match reply.recv_timeout(Duration::from_millis(20)) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => {}
                Err(lost) => {
                    return Err(Failure::permanent(ClaudeError::Unreachable(lost.to_string())));
                }
            }
        }
        Err(Failure::permanent(ClaudeError::Cancelled))
    }

    fn once(&self, body: &str) -> Result<Value, Failure> {
        let request = self.agent.post(&self.url).content_type("application/json");
        let request = request.header("anthropic-version", API_VERSION);
        let request = request.header("authorization", self.authorization.clone());
        let (head, mut body) = request.send(body).map_err(|why| self.broken(why))?.into_parts();
        let bytes = body.with_config().limit(LARGEST_REPLY).read_to_vec();
        if head.status.is_success() {
            let reply = serde_json::from_slice(&bytes.map_err(|why| self.broken(why))?);
            return reply
                .map_err(|_| Failure::permanent(ClaudeError::Unreadable("it is not JSON".into())));
        }
        let reply = serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
        Err(self.refused(head.status.as_u16(), &head.headers, &reply))
    }

    fn broken(&self, why: ureq::Error) -> Failure {
        use ureq::Timeout::{Connect, Resolve};
        match why {
            // Not retried: the call may have been charged, and a second wait would be as long.
            ureq::Error::Timeout(stage) if !matches!(stage, Connect | Resolve) => {
                Failure::permanent(ClaudeError::TimedOut(self.timeout))
            }
            ureq::Error::BodyExceedsLimit(_) => {
                Failure::permanent(ClaudeError::Unreadable("it is far too long".into()))
            }
            _ => Failure::transient(ClaudeError::Unreachable(brief(&self.clean(&why.to_string())))),
        }
    }

    fn refused(&self, status: u16, headers: &HeaderMap, reply: &Value) -> Failure {
        let retry_after = http::retry_after(headers, Timestamp::now());
        let too_long = retry_after.filter(|&pause| pause > LONGEST_PAUSE);
        let mut detail = format!("status {status}");
        for (label, text) in
            [(": ", &reply["error"]["message"]), ("; request ", &reply["request_id"])]
        {
            detail.extend(text.as_str().map(|text| format!("{label}{}", brief(&self.clean(text)))));
        }
        if let Some(pause) = too_long {
            detail += &format!("; it asks for a pause of {} s", pause.as_secs());
        }
        let is_capped = is_capped(status, &reply["error"]);
        let error = match status {
            _ if is_capped => ClaudeError::Account(format!(
                "its credit, or a contract's or monthly spend limit; {detail}"
            )),
            401 => ClaudeError::WrongKey(detail),
            402 | 403 => ClaudeError::Account(detail),
            300..=399 | 404 => ClaudeError::NotFound(detail),
            429 => ClaudeError::RateLimit(detail),
            408 | 409 | 500.. => ClaudeError::Unavailable(detail),
            _ => ClaudeError::Rejected(detail),
        };
        let should_retry = match header(headers, "x-should-retry") {
            Some(told @ ("true" | "false")) => told == "true",
            _ => matches!(status, 408 | 409 | 429 | 500..),
        };
        Failure {
            error,
            is_transient: should_retry && !is_capped && too_long.is_none(),
            retry_after,
        }
    }
}

/// Whether the account has spent all that it may. Its own limits and its credit have no error code.
fn is_capped(status: u16, error: &Value) -> bool {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
    let phrases = ["reached your specified", "usage limit", "spend limit", "credit balance"];
    let codes = [&error["details"]["error_code"], &error["type"]];
    codes.into_iter().any(|code| text(code).ends_with("spend_limit_reached"))
        || (status == 400 && phrases.iter().any(|phrase| text(&error["message"]).contains(phrase)))
}

/// The start of a text, on one line.
pub(super) fn brief(text: &str) -> String {
    text.chars().take(QUOTED_CHARS).map(|c| if c.is_whitespace() { ' ' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_goes_unencrypted_only_to_this_machine() {
        let opens = |key: &str, url: &str| {
            let options = ClaudeOptions { base_url: url.into(), ..ClaudeOptions::default() };
            Client::new(key, &options).is_ok()
        };
        for url in ["https://example.invalid/a/", "http://localhost:1", "http://[::1]:1"] {
            assert!(opens("key", url) && !opens("two\nlines", url), "{url}");
        }
        for url in ["http://example.invalid", "example.invalid", "https://a:b@example.invalid", ""]
        {
            assert!(!opens("key", url), "{url}");
        }
    }
}
