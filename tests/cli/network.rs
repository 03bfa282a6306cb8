//! A company's certificates and proxies. Every server here is the test's own, on a loopback port.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::archive::{Archive, hours};
use crate::fetch::fetch;
use crate::sandbox::{Printed, Sandbox, assert_has};

/// Fetches a month with one variable set, and no other proxy. It must end with `status`.
fn fetch_with(archive: &Archive, (name, value): (&str, &str), status: i32) -> Printed {
    archive.publish("spot", "2025-01", hours("2025-01", "2025-02"), 110);
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&fetch(archive, "--from 2025-01 --to 2025-02 --retries 0"));
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    let output = command.env(name, value).output().unwrap();
    let (code, printed) = (output.status.code(), Printed::from(output));
    assert_eq!(code, Some(status), "{}", printed.err);
    printed
}

/// The server's side of SOCKS 5, for a client that asks for `archive.invalid` by name.
fn socks(mut stream: TcpStream) -> Option<TcpStream> {
    let mut greeting = [0; 2];
    stream.read_exact(&mut greeting).ok()?;
    stream.read_exact(&mut vec![0; greeting[1].into()]).ok()?;
    stream.write_all(&[5, 0]).ok()?;
    let expected = b"\x05\x01\x00\x03\x0farchive.invalid\x00\x50";
    let mut request = [0; 22];
    stream.read_exact(&mut request).ok()?;
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).ok()?;
    (request == *expected).then_some(stream)
}

#[test]
fn a_socks_proxy_is_used_and_one_that_cannot_be_is_refused() {
    let mut archive = Archive::behind(socks);
    let proxy = std::mem::replace(&mut archive.url, "http://archive.invalid".into());
    let printed = fetch_with(&archive, ("ALL_PROXY", &proxy.replace("http", "socks5h")), 0);
    assert_has(&printed.out, "744");
    let printed = fetch_with(&archive, ("ALL_PROXY", &proxy.replace("http", "socks6")), 2);
    assert_has(&printed.err, "expected a proxy such as");
}

/// Other systems do not take their roots from a variable.
#[cfg(target_os = "linux")]
#[test]
fn the_platforms_certificates_are_trusted_and_no_others() {
    use std::sync::Arc;

    use rustls::{ServerConfig, ServerConnection, StreamOwned};

    let made = || rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let (own, stranger) = (made(), made());
    #[expect(deprecated, reason = "the program has no other provider")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let key = own.signing_key.serialize_der().try_into().unwrap();
    let config =
        ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let config = config.unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![own.cert.der().clone()], key).unwrap());
    let mut archive = Archive::behind(move |stream| {
        Some(StreamOwned::new(ServerConnection::new(config.clone()).ok()?, stream))
    });
    archive.url = archive.url.replace("http", "https");

    let sandbox = Sandbox::new();
    let roots = sandbox.path("roots.pem").display().to_string();
    sandbox.write("roots.pem", stranger.cert.pem());
    assert_has(&fetch_with(&archive, ("SSL_CERT_FILE", &roots), 1).err, "certificate");
    sandbox.write("roots.pem", own.cert.pem());
    assert_has(&fetch_with(&archive, ("SSL_CERT_FILE", &roots), 0).out, "744");
}
