//! What the HTTP clients share: their set-up, and retries with exponential backoff.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use backon::BlockingRetryable;
pub use backon::ExponentialBuilder as Backoff;
use jiff::Timestamp;
use ureq::config::ConfigBuilder;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Proxy};

use crate::error::input;

/// The longest wait before a retry.
pub const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// Whether a URL's host is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// `None` unless it is an HTTP or HTTPS address to which a path can be added.
pub fn base_url(text: &str) -> Option<Uri> {
    let url = text.parse::<Uri>().ok()?;
    (matches!(url.scheme_str()?, "http" | "https") && url.query().is_none()).then_some(url)
}

/// For calls to `base`. A status of failure is an answer like any other.
pub fn config(base: &Uri, connect_time: Duration) -> crate::Result<ConfigBuilder<AgentScope>> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds fast")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    Ok(Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(provider).build())
        .proxy(if base.host().is_some_and(is_loopback) { None } else { proxy()? })
        .user_agent(concat!("warpsweep/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(connect_time))
        .timeout_connect(Some(connect_time)))
}

/// The library passes over a proxy that it cannot make out, and would then connect directly.
fn proxy() -> crate::Result<Option<Proxy>> {
    let names =
        ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match (Proxy::try_from_env(), names.into_iter().find(is_set)) {
        // The value is not quoted, since it may hold a password.
        (None, Some(name)) => Err(input!(
            "expected a proxy such as http://host:3128 or socks5h://host:1080 in {name}"
        )),
        (proxy, _) => Ok(proxy),
    }
}

/// A failed attempt.
pub struct Failure<E> {
    pub error: E,
    /// Whether another attempt may work.
    pub is_transient: bool,
    /// The pause that the server asked for.
    pub retry_after: Option<Duration>,
}

impl<E> Failure<E> {
    pub fn transient(error: impl Into<E>) -> Self {
        Self { is_transient: true, ..Self::permanent(error) }
    }

    pub fn permanent(error: impl Into<E>) -> Self {
        Self { error: error.into(), is_transient: false, retry_after: None }
    }
}

/// Repeats `attempt` while its failures are transient. `pause` does the waiting, so that the caller
/// can report it and cut it short.
pub fn retry<T, E>(
    backoff: Backoff,
    attempt: impl FnMut() -> Result<T, Failure<E>>,
    mut pause: impl FnMut(&E, Duration),
) -> Result<T, Failure<E>> {
    attempt
        .retry(backoff)
        .when(|failure| failure.is_transient)
        .notify(|failure, usual| {
            pause(&failure.error, failure.retry_after.unwrap_or(usual).min(LONGEST_PAUSE))
        })
        .sleep(|_| {})
        .call()
}

/// Sleeps for `length`, or until `should_stop`.
pub fn sleep(length: Duration, should_stop: impl Fn() -> bool) {
    let start = Instant::now();
    while start.elapsed() < length && !should_stop() {
        std::thread::sleep(length.saturating_sub(start.elapsed()).min(Duration::from_millis(20)));
    }
}

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// From `retry-after-ms`, or from `retry-after` as seconds or a date.
pub fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let number = |name| header(headers, name)?.trim().parse::<f64>().ok();
    let until_date = || {
        let parser = jiff::fmt::rfc2822::DateTimeParser::new();
        let date = parser.parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(now).as_secs_f64().max(0.0))
    };
    let seconds = number("retry-after-ms").map(|millis| millis / 1e3);
    Duration::try_from_secs_f64(seconds.or(number("retry-after")).or_else(until_date)?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_each_spelling() {
        let millis = |millis: &str, after: &str| {
            let headers = [("retry-after-ms", millis), ("retry-after", after)]
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            let now = "2026-01-05T10:00:00Z".parse().unwrap();
            retry_after(&HeaderMap::from_iter(headers), now).map(|pause| pause.as_millis())
        };
        assert_eq!(millis("250", "9"), Some(250));
        assert_eq!(millis("soon", "1.5"), Some(1_500));
        assert_eq!(millis("", "Mon, 05 Jan 2026 10:00:07 GMT"), Some(7_000));
        assert_eq!(millis("", "Mon, 05 Jan 2026 09:00:00 GMT"), Some(0));
        assert_eq!(["-1", "nan", ""].map(|after| millis("", after)), [None; 3]);
    }
}
