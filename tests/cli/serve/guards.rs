//! Who may call the server, and how much they may send.

use serde_json::{Value, json};

use super::{Served, cross, path_of};
use crate::sandbox::{Sandbox, assert_has};

const TOKEN: &str = "a-token-for-this-test";

#[test]
fn another_site_can_neither_call_nor_read() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    assert!(served.link.starts_with("http://127.0.0.1:") && served.link.contains("/?token="));
    let get = |path, headers: &[_]| served.send("GET", path, headers, b"").unwrap();
    for path in ["/", "/api/v1/strategies"] {
        get(path, &[("host", "rebound.example:8321")]).refused(403, "loopback");
        for origin in ["http://site.example", "null", "http://127.0.0.1:1"] {
            get(path, &[("origin", origin)]).refused(403, "other sites");
        }
        get(path, &[("origin", &served.origin), ("sec-fetch-site", "same-origin")]).ok();
        get(path, &[("host", "localhost:9000"), ("origin", "http://localhost:9000")]).ok();
    }
    get("/api/v1/strategies", &[("sec-fetch-site", "same-site")]).refused(403, "other sites");
    // A link to the IDE works, but no frame.
    let page = get("/", &[("sec-fetch-site", "cross-site")]);
    assert_has(&page.text, "ide.js");
    assert_has(page.headers["content-security-policy"].to_str().unwrap(), "frame-ancestors 'none'");
    let form = served.send(
        "POST",
        "/api/v1/jobs",
        &[("content-type", "text/plain")],
        br#"{"kind":"data"}"#,
    );
    form.unwrap().refused(415, "application/json");
}

/// It takes root to be another user.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs root"]
fn another_user_needs_the_token() {
    use std::os::unix::process::CommandExt;

    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let bearer = format!("Authorization: Bearer {}", served.link.split_once("token=").unwrap().1);
    for (user, header, status) in [(0, "A: b", "200"), (1, "A: b", "401"), (1, &bearer, "200")] {
        let mut curl = std::process::Command::new("curl");
        curl.args(["-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}", "-H", header]);
        let answer = curl.arg(format!("{}/api/v1/strategies", served.origin)).uid(user).output();
        assert_eq!(String::from_utf8(answer.unwrap().stdout).unwrap(), status, "{user} {header}");
    }
}

#[test]
fn a_token_that_was_set_is_needed_by_all() {
    let sandbox = Sandbox::new();
    let served = Served::spawn(sandbox.command("serve --port 0").env("WARPSWEEP_TOKEN", TOKEN));
    assert_eq!(served.link, format!("{}/?token={TOKEN}", served.origin));
    let get = |path: &str, headers: &[_]| served.send("GET", path, headers, b"").unwrap();
    let (api, bearer) = ("/api/v1/server", format!("Bearer {TOKEN}"));
    for path in ["/", "/?token=wrong", api, &format!("{api}?token={TOKEN}")] {
        get(path, &[]).refused(401, "token");
        get(path, &[("authorization", &bearer[..bearer.len() - 1])]).refused(401, "token");
    }
    get(api, &[("authorization", &bearer), ("host", "gpu-box:8321")]).ok();

    let link = get(&format!("/?token={TOKEN}"), &[]);
    assert_eq!((link.status, link.headers["location"].to_str().unwrap()), (303, "/"));
    let (cookie, terms) = link.headers["set-cookie"].to_str().unwrap().split_once(';').unwrap();
    assert_has(terms, "HttpOnly");
    get(api, &[("cookie", cookie)]).ok();
    get(api, &[("cookie", cookie), ("origin", "http://site.example")]).refused(403, "other sites");

    let short = sandbox.command("serve --port 0").env("WARPSWEEP_TOKEN", "short").output().unwrap();
    assert_eq!(short.status.code(), Some(2));
}

#[test]
fn no_name_leaves_its_folder() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    served.call("PUT", "/strategies/a", json!({"source": ""})).ok();
    for name in ["..%2F..%2Fdip", "..%5C..%5Cdip", "%2E%2E", ".lock", "a%00"] {
        served.get(&format!("/strategies/{name}")).refused(400, "cannot be a name");
        served
            .call("PUT", &format!("/strategies/{name}"), json!({"source": ""}))
            .refused(400, "cannot be a name");
        served.upload(name, "").refused(400, "cannot be a name");
        served
            .call("DELETE", &format!("/data/{name}"), Value::Null)
            .refused(400, "cannot be a name");
    }
    served
        .call("PATCH", "/strategies/a", json!({"name": "../../a"}))
        .refused(400, "cannot be a name");
    for name in ["../../days.csv", "days.csv", &sandbox.path("days.csv").display().to_string()] {
        let job = served.ended(json!({"kind": "data", "data": {"name": name}}));
        assert_eq!(job["error"]["kind"], "not_found", "{name}");
    }
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl", "home"]);
}

#[test]
fn bodies_and_uploads_have_limits() {
    use std::io::{Read, Write};

    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "--max-upload 1kB");
    served.upload("fits.csv", &"x".repeat(1_000)).ok();
    served.upload("large.csv", &"x".repeat(1_001)).refused(413, "1,000 bytes");
    let raw = |head: &str, body: &str| {
        let mut stream = std::net::TcpStream::connect(&served.origin["http://".len()..]).unwrap();
        write!(stream, "{head}\r\nHost: localhost\r\nConnection: close\r\n\r\n{body}").unwrap();
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        String::from_utf8_lossy(&status[9..]).into_owned()
    };
    // With no length given, and with one that is refused before any of the body is sent.
    let pieces = format!("258\r\n{}\r\n", "x".repeat(600)).repeat(2) + "0\r\n\r\n";
    assert_eq!(
        raw("PUT /api/v1/data/b.csv HTTP/1.1\r\nTransfer-Encoding: chunked", &pieces),
        "413"
    );
    let head =
        "POST /api/v1/check HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 1048577";
    assert_eq!(raw(head, ""), "413");
    let left = std::fs::read_dir(sandbox.path("home/data"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name());
    assert_eq!(left.filter(|name| name != ".lock").collect::<Vec<_>>(), ["fits.csv"]);
}

#[test]
fn a_port_in_use_is_named() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let port = served.origin.rsplit(':').next().unwrap();
    sandbox.refuses(&format!("serve --port {port}"), "choose another --port");
    sandbox.refuses("serve --port 0 --data absent.csv", "absent.csv");
}

#[test]
fn an_export_is_an_attachment_with_a_name_of_our_own() {
    let sandbox = Sandbox::new();
    let served = Served::start(&sandbox, "");
    let job = served.done(cross("sweep", json!({"name": "=cmd|a\"\r\nX: y"})));
    let export = served.get(&format!("{}/export", path_of(&job)));
    assert_eq!(export.headers["content-disposition"], "attachment; filename=\"rows.csv\"");
    assert!(
        export.text.starts_with("fast,slow,stop,final_equity,") && !export.text.contains("cmd")
    );
}
