//! One call of the Messages API, tried again where that can help. Only this file knows the key.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderValue, Uri};

use super::{ClaudeError, ClaudeOptions, Errand};
use crate::Progress;

const API_VERSION: &str = "2026-10-21";
const RETRIES: u32 = 2;
const CONNECT_TIME: Duration = Duration::from_secs(5);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A service that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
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

type Tried = Result<Value, Trouble>;

struct Trouble {
    error: ClaudeError,
    may_pass: bool,
    /// How long the service asked to be left alone.
    pause: Option<Duration>,
}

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
        let uri = base.parse::<Uri>().ok().filter(|_| !base.contains(['?', '#', '@']));
        let parts = uri.as_ref().and_then(|uri| uri.scheme_str().zip(uri.host()));
        let Some((scheme @ ("http" | "https"), host)) = parts else {
            return Err(refuse(
                "expected a base URL for Claude such as https://api.anthropic.com, with no user \
                 name or query",
            ));
        };
        if scheme == "http" && !data::http::is_loopback(host) {
            return Err(refuse("Claude's base URL would send the key unencrypted; use https://"));
        }
        let config = data::http::config(host)
            // The key and the strategy go to the address given, and to no other.
            .max_redirects(0)
            .max_idle_connections(0)
            .timeout_connect(Some(CONNECT_TIME))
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
    pub fn post(&self, body: &str, errand: &mut Errand) -> Result<Value, ClaudeError> {
        let mut tries = 0;
        loop {
            if errand.progress.is_cancelled() {
                return Err(ClaudeError::Cancelled);
            }
            errand.spent.calls += 1;
            let Trouble { error, may_pass, pause } = match self.watched(body, &errand.progress)? {
                Ok(reply) => return Ok(reply),
                Err(trouble) => trouble,
            };
            // Up to a quarter is taken off, so that clients which failed together part.
            let jitter = 1.0 - f64::from(Timestamp::now().subsec_microsecond().abs() % 250) / 1e3;
            let pause = pause.unwrap_or((FIRST_PAUSE * (1 << tries)).mul_f64(jitter));
            if !may_pass || tries == RETRIES || pause > LONGEST_PAUSE || !errand.has_calls() {
                return Err(error);
            }
            tries += 1;
            let start = Instant::now();
            while start.elapsed() < pause && !errand.progress.is_cancelled() {
                std::thread::sleep(pause.min(Duration::from_millis(20)));
            }
        }
    }

    /// A reply can take minutes and a read cannot be broken off, so a cancelled try is left behind.
    fn watched(&self, body: &str, progress: &Progress) -> Result<Tried, ClaudeError> {
        let (client, body, (sender, reply)) = (self.clone(), body.to_owned(), mpsc::channel());
        std::thread::spawn(move || drop(sender.send(client.once(&body))));
        while !progress.is_cancelled() {
            match reply.recv_timeout(Duration::from_millis(20)) {
                Ok(tried) => return Ok(tried),
                Err(RecvTimeoutError::Timeout) => {}
                Err(lost) => return Err(ClaudeError::Unreachable(lost.to_string())),
            }
        }
        Err(ClaudeError::Cancelled)
    }

    fn once(&self, body: &str) -> Tried {
        let request = self.agent.post(&self.url).content_type("application/json");
        let request = request.header("anthropic-version", API_VERSION);
        let request = request.header("authorization", self.authorization.clone());
        let (head, mut body) = request.send(body).map_err(|why| self.broken(why))?.into_parts();
        let bytes = body.with_config().limit(LARGEST_REPLY).read_to_vec();
        if head.status.is_success() {
            return serde_json::from_slice(&bytes.map_err(|why| self.broken(why))?).map_err(|_| {
                let error = ClaudeError::Unreadable("it is not JSON".into());
                Trouble { error, may_pass: false, pause: None }
            });
        }
        let reply = serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default();
        Err(self.refused(head.status.as_u16(), &head.headers, &reply))
    }

    fn broken(&self, why: ureq::Error) -> Trouble {
        use ureq::Timeout::{Connect, Resolve};
        let (error, may_pass) = match why {
            // It may have been paid for, and a second wait would be as long.
            ureq::Error::Timeout(stage) if !matches!(stage, Connect | Resolve) => {
                (ClaudeError::TimedOut(self.timeout), false)
            }
            ureq::Error::BodyExceedsLimit(_) => {
                (ClaudeError::Unreadable("it is far too long".into()), false)
            }
            _ => (ClaudeError::Unreachable(brief(&self.clean(&why.to_string()))), true),
        };
        Trouble { error, may_pass, pause: None }
    }

    fn refused(&self, status: u16, headers: &HeaderMap, reply: &Value) -> Trouble {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let pause = pause(header("retry-after-ms"), header("retry-after"), Timestamp::now());
        let mut detail = format!("status {status}");
        for (label, text) in
            [(": ", &reply["error"]["message"]), ("; request ", &reply["request_id"])]
        {
            detail.extend(text.as_str().map(|text| format!("{label}{}", brief(&self.clean(text)))));
        }
        if let Some(pause) = pause.filter(|&pause| pause > LONGEST_PAUSE) {
            detail += &format!("; it asks for a pause of {} s", pause.as_secs());
        }
        let is_capped = reply["error"]["details"]["error_code"] == "enforced_spend_limit_reached";
        let error = match status {
            _ if is_capped => ClaudeError::Account(format!("its monthly spend limit; {detail}")),
            401 => ClaudeError::WrongKey(detail),
            402 | 403 => ClaudeError::Account(detail),
            300..=399 | 404 => ClaudeError::NotFound(detail),
            429 => ClaudeError::RateLimit(detail),
            408 | 409 | 500.. => ClaudeError::Unavailable(detail),
            _ => ClaudeError::Rejected(detail),
        };
        let may_pass = match header("x-should-retry") {
            Some(told @ ("true" | "false")) => told == "true",
            _ => matches!(status, 408 | 409 | 429 | 500..),
        };
        Trouble { error, may_pass: may_pass && !is_capped, pause }
    }
}

/// The start of a text, on one line.
pub(super) fn brief(text: &str) -> String {
    text.chars().take(QUOTED_CHARS).map(|c| if c.is_whitespace() { ' ' } else { c }).collect()
}

/// From `retry-after-ms`, or from `retry-after` as seconds or a date.
fn pause(millis: Option<&str>, after: Option<&str>, now: Timestamp) -> Option<Duration> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let until = |date: &str| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(date.duration_since(now).as_secs_f64().max(0.0))
    };
    let seconds = millis.and_then(number).map(|millis| millis / 1e3);
    let seconds = seconds.or_else(|| number(after?)).or_else(|| until(after?))?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_each_spelling() {
        let now = "2026-01-05T10:00:00Z".parse().unwrap();
        let millis = |ms, after| pause(ms, after, now).map(|pause| pause.as_millis());
        assert_eq!(millis(Some("250"), Some("9")), Some(250));
        assert_eq!(millis(Some("soon"), Some("1.5")), Some(1_500));
        assert_eq!(millis(None, Some("Mon, 05 Jan 2026 10:00:07 GMT")), Some(7_000));
        assert_eq!(millis(None, Some("Mon, 05 Jan 2026 09:00:00 GMT")), Some(0));
        assert_eq!([Some("-1"), Some("nan"), None].map(|after| millis(None, after)), [None; 3]);
    }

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
