//! What every HTTP client here starts from.

use std::net::IpAddr;
use std::sync::Arc;

use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::TlsConfig;
use ureq::typestate::AgentScope;

/// Whether a URL's host is this machine.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

/// For calls to `host`. A status of failure is an answer like any other.
pub fn config(host: &str) -> ConfigBuilder<AgentScope> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds fast")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(host)))
        .user_agent(concat!("warpsweep/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
}
