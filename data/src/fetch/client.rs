//! Downloads that are retried, resumed where they broke, and checked against their SHA-256.

use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
use std::io::Read;
use std::time::Duration;

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use ureq::Agent;

use super::{BASE_URL, Event, FetchOptions, Watcher};
use crate::Result;
use crate::error::input;
use crate::http::{self, Backoff, header};
use crate::text::{counted, quote};

const LARGEST_FILE: usize = 1 << 30;
const LARGEST_CHECKSUM: usize = 4 << 10;
const CONNECT_TIME: Duration = Duration::from_secs(15);

pub type Failure = http::Failure<Cause>;

/// Why a download failed.
pub struct Cause {
    pub text: String,
    /// The server cannot be reached, so no other file will come either.
    pub is_unreachable: bool,
    /// The file came and is unsound, so waiting will not help.
    pub is_unsound: bool,
}

impl<T: ToString> From<T> for Cause {
    fn from(text: T) -> Self {
        Self { text: text.to_string(), is_unreachable: false, is_unsound: false }
    }
}

impl Cause {
    pub fn unsound(text: impl ToString) -> Self {
        Self { is_unsound: true, ..text.into() }
    }
}

pub struct Client<'a> {
    agent: Agent,
    options: &'a FetchOptions,
    watcher: &'a dyn Watcher,
}

impl<'a> Client<'a> {
    pub fn new(options: &'a FetchOptions, watcher: &'a dyn Watcher) -> Result<Self> {
        let base = http::base_url(&options.base_url).ok_or_else(|| {
            input!("expected a base URL such as {BASE_URL}, found {}", quote(&options.base_url))
        })?;
        let config = http::config(&base, CONNECT_TIME)?
            .max_idle_connections_per_host(options.jobs)
            .timeout_per_read(Some(options.longest_silence))
            .timeout_per_write(Some(options.longest_silence));
        Ok(Self { agent: config.build().new_agent(), options, watcher })
    }

    /// A file and its SHA-256, or `None` if the archive does not have it.
    pub fn download(&self, url: &str) -> Result<Option<(Vec<u8>, String)>, Failure> {
        let (mut content, mut is_whole) = (Vec::new(), false);
        self.with_retries(url, || {
            if !is_whole && !self.get(url, &mut content, LARGEST_FILE)? {
                return Ok(None);
            }
            is_whole = true;
            let expected = self.checksum_once(url)?.ok_or_else(|| {
                Failure::permanent(Cause::unsound(
                    "the archive has no checksum for it, so it cannot be trusted",
                ))
            })?;
            // After a mismatch both are fetched again, since the archive may have just replaced them.
            let (content, _) = (std::mem::take(&mut content), std::mem::take(&mut is_whole));
            if format!("{:x}", Sha256::digest(&content)) != expected {
                return Err(Failure::transient(Cause::unsound("it does not match its checksum")));
            }
            Ok(Some((content, expected)))
        })
    }

    pub fn checksum(&self, url: &str) -> Result<Option<String>, Failure> {
        self.with_retries(url, || self.checksum_once(url))
    }

    fn checksum_once(&self, url: &str) -> Result<Option<String>, Failure> {
        let mut text = Vec::new();
        if !self.get(&format!("{url}.CHECKSUM"), &mut text, LARGEST_CHECKSUM)? {
            return Ok(None);
        }
        if text.iter().take_while(|byte| byte.is_ascii_hexdigit()).count() != 64 {
            return Err(Failure::transient(Cause::unsound(
                "its checksum file does not hold a SHA-256",
            )));
        }
        Ok(Some(String::from_utf8_lossy(&text[..64]).to_ascii_lowercase()))
    }

    fn with_retries<T>(
        &self,
        url: &str,
        attempt: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let FetchOptions { first_pause, retries, .. } = *self.options;
        let backoff = Backoff::new().with_max_times(retries as usize).with_min_delay(first_pause);
        let backoff = backoff.with_max_delay(first_pause.saturating_mul(16));
        let file = url.rsplit('/').next().unwrap_or(url);
        let outcome = http::retry(backoff, attempt, |cause, length| {
            self.watcher.notice(Event::Retrying { file, cause: &cause.text });
            http::sleep(length, || self.watcher.should_stop());
        });
        outcome.map_err(|mut failure| {
            if failure.is_transient {
                failure.error.text +=
                    &format!(" (tried {})", counted(retries as usize + 1, "time"));
            }
            failure
        })
    }

    /// Completes `content`, which keeps what came if the connection breaks. False for a 404.
    fn get(&self, url: &str, content: &mut Vec<u8>, most: usize) -> Result<bool, Failure> {
        self.check_stop()?;
        let mut request = self.agent.get(url);
        if !content.is_empty() {
            request = request.header("Range", format!("bytes={}-", content.len()));
        }
        let (head, body) = request.call().map_err(no_answer)?.into_parts();
        let range = header(&head.headers, "content-range").unwrap_or_default();
        match head.status.as_u16() {
            200 => content.clear(),
            206 if range.starts_with(&format!("bytes {}-", content.len())) => {}
            404 => return Ok(false),
            status => {
                if matches!(status, 206 | 416) {
                    content.clear();
                }
                return Err(Failure {
                    error: format!("the server answered {}", head.status).into(),
                    is_transient: matches!(status, 206 | 408 | 416 | 429 | 500..),
                    retry_after: http::retry_after(&head.headers, Timestamp::now()),
                });
            }
        }
        let (mut body, mut chunk) = (body.into_reader(), vec![0; 64 << 10]);
        loop {
            self.check_stop()?;
            let broke = |cause| Failure::transient(format!("the connection broke: {cause}"));
            let count = body.read(&mut chunk).map_err(broke)?;
            if count == 0 {
                return Ok(true);
            }
            if content.len() + count > most {
                return Err(Failure::permanent("the server sent more than any such file holds"));
            }
            content.extend_from_slice(&chunk[..count]);
            self.watcher.notice(Event::Received { bytes: count });
        }
    }

    fn check_stop(&self) -> Result<(), Failure> {
        if self.watcher.should_stop() { Err(Failure::permanent("stopped")) } else { Ok(()) }
    }
}

fn no_answer(cause: ureq::Error) -> Failure {
    let broken = [UnexpectedEof, ConnectionReset, ConnectionAborted, BrokenPipe];
    Failure::transient(match cause {
        ureq::Error::Io(io) if broken.contains(&io.kind()) => "the connection broke".into(),
        ureq::Error::Protocol(_) => cause.into(),
        _ => Cause { is_unreachable: true, ..format!("cannot reach the server: {cause}").into() },
    })
}
