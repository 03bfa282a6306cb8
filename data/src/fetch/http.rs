//! Downloads that are tried again, carried on from where they broke, and checked.

use std::io::{ErrorKind, Read};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::http::{Response, Uri};
use ureq::{Agent, Body};

use super::{Event, FetchOptions, Watcher};
use crate::Result;
use crate::error::input;
use crate::text::quote;

const LARGEST_FILE: usize = 1 << 30;
const LARGEST_CHECKSUM: usize = 4 << 10;
const CONNECT_TIME: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Why a download failed.
pub struct Trouble {
    pub cause: String,
    pub kind: Kind,
    /// How long the server asked to be left alone.
    pause: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Another try may work.
    Passing,
    /// So it may, but if not then no other file will come either.
    Unreachable,
    Final,
}

impl Trouble {
    pub fn new(kind: Kind, cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), kind, pause: None }
    }
}

pub struct Client<'a> {
    agent: Agent,
    options: &'a FetchOptions,
    watcher: &'a dyn Watcher,
}

impl<'a> Client<'a> {
    pub fn new(options: &'a FetchOptions, watcher: &'a dyn Watcher) -> Result<Self> {
        let base = options.base_url.parse::<Uri>().ok();
        let base = base.filter(|base| {
            matches!(base.scheme_str(), Some("http" | "https")) && base.query().is_none()
        });
        let Some(host) = base.as_ref().and_then(Uri::host) else {
            return Err(input!(
                "expected a base URL such as {}, found {}",
                super::BASE_URL,
                quote(&options.base_url)
            ));
        };
        let config = crate::http::config(host)
            .max_idle_connections_per_host(options.jobs)
            .timeout_resolve(Some(CONNECT_TIME))
            .timeout_connect(Some(CONNECT_TIME))
            .timeout_per_read(Some(options.longest_silence))
            .timeout_per_write(Some(options.longest_silence))
            .build();
        Ok(Self { agent: config.new_agent(), options, watcher })
    }

    /// A file and its SHA-256, or `None` if the archive does not have it.
    pub fn download(&self, url: &str) -> Result<Option<(Vec<u8>, String)>, Trouble> {
        let (mut content, mut is_whole) = (Vec::new(), false);
        self.with_retries(url, || {
            if !is_whole && !self.get(url, &mut content, LARGEST_FILE)? {
                return Ok(None);
            }
            is_whole = true;
            let expected = self.checksum_once(url)?.ok_or_else(|| {
                Trouble::new(
                    Kind::Final,
                    "the archive has no checksum for it, so it cannot be trusted",
                )
            })?;
            // Both are asked for afresh next time, since the archive may have just replaced them.
            let (content, _) = (std::mem::take(&mut content), std::mem::take(&mut is_whole));
            if format!("{:x}", Sha256::digest(&content)) != expected {
                return Err(Trouble::new(Kind::Passing, "it does not match its checksum"));
            }
            Ok(Some((content, expected)))
        })
    }

    pub fn checksum(&self, url: &str) -> Result<Option<String>, Trouble> {
        self.with_retries(url, || self.checksum_once(url))
    }

    fn checksum_once(&self, url: &str) -> Result<Option<String>, Trouble> {
        let mut text = Vec::new();
        if !self.get(&format!("{url}.CHECKSUM"), &mut text, LARGEST_CHECKSUM)? {
            return Ok(None);
        }
        let digits: String = text
            .iter()
            .take_while(|byte| byte.is_ascii_hexdigit())
            .map(|&byte| char::from(byte))
            .collect();
        if digits.len() != 64 {
            return Err(Trouble::new(Kind::Passing, "its checksum file does not hold a SHA-256"));
        }
        Ok(Some(digits.to_ascii_lowercase()))
    }

    fn with_retries<T>(
        &self,
        url: &str,
        mut attempt: impl FnMut() -> Result<T, Trouble>,
    ) -> Result<T, Trouble> {
        let mut tries = 0;
        loop {
            let trouble = match attempt() {
                Ok(done) => return Ok(done),
                Err(trouble) => trouble,
            };
            tries += 1;
            if trouble.kind == Kind::Final || self.watcher.should_stop() {
                return Err(trouble);
            }
            if tries > self.options.retries {
                return Err(Trouble {
                    cause: format!(
                        "{} (tried {})",
                        trouble.cause,
                        crate::text::counted(tries as usize, "time")
                    ),
                    ..trouble
                });
            }
            let file = url.rsplit('/').next().unwrap_or(url);
            self.watcher.notice(Event::Retrying { file, cause: &trouble.cause });
            let doubling = self.options.first_pause.saturating_mul(1 << (tries - 1).min(4));
            super::pause(trouble.pause.unwrap_or(doubling).min(LONGEST_PAUSE), self.watcher);
        }
    }

    /// Completes `content`, which keeps what came if the connection breaks. False for a 404.
    fn get(&self, url: &str, content: &mut Vec<u8>, most: usize) -> Result<bool, Trouble> {
        let mut request = self.agent.get(url);
        if !content.is_empty() {
            request = request.header("Range", format!("bytes={}-", content.len()));
        }
        let response = request.call().map_err(|cause| match &cause {
            ureq::Error::Io(io) if is_broken(io.kind()) => {
                Trouble::new(Kind::Passing, "the connection broke")
            }
            ureq::Error::Protocol(_) => Trouble::new(Kind::Passing, cause),
            _ => Trouble::new(Kind::Unreachable, format!("cannot reach the server: {cause}")),
        })?;
        let follows_on =
            header(&response, "content-range").starts_with(&format!("bytes {}-", content.len()));
        match response.status().as_u16() {
            200 => content.clear(),
            206 if follows_on => {}
            404 => return Ok(false),
            status => {
                if matches!(status, 206 | 416) {
                    content.clear();
                }
                let kind = if matches!(status, 206 | 408 | 416 | 429 | 500..) {
                    Kind::Passing
                } else {
                    Kind::Final
                };
                let pause = header(&response, "retry-after").parse().ok().map(Duration::from_secs);
                return Err(Trouble {
                    cause: format!("the server answered {}", response.status()),
                    kind,
                    pause,
                });
            }
        }
        let mut body = response.into_body().into_reader();
        let mut chunk = vec![0; 64 << 10];
        while !self.watcher.should_stop() {
            let count = body.read(&mut chunk).map_err(|cause| {
                Trouble::new(Kind::Passing, format!("the connection broke: {cause}"))
            })?;
            if count == 0 {
                return Ok(true);
            }
            if content.len() + count > most {
                return Err(Trouble::new(
                    Kind::Final,
                    "the server sent more than any such file holds",
                ));
            }
            content.extend_from_slice(&chunk[..count]);
            self.watcher.notice(Event::Received { bytes: count });
        }
        Err(Trouble::new(Kind::Final, "stopped"))
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or("")
}

fn is_broken(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::UnexpectedEof
            | ErrorKind::ConnectionReset
            | ErrorKind::ConnectionAborted
            | ErrorKind::BrokenPipe
    )
}
