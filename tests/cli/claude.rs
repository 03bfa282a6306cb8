//! `host idea`, `host refine` and `host evolve --claude`, against a loopback server.

use serde_json::{Value, json};

use crate::evolve::{SMALL, timeless};
use crate::messages::{KEY, Messages, Reply, fails, says, stopped};
use crate::sandbox::{Sandbox, assert_has};

const GOOD: &str = "enter_long when cci(20) < -100\nexit_long when cci(20) > 0\n";
const BAD: &str = "enter_long when smaa(close, 5) > 1\n";

fn last_words(body: &Value) -> &str {
    body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
}

#[test]
fn an_idea_is_one_documented_request_and_becomes_a_file() {
    let echo = format!("# {KEY}\u{1b}\n{GOOD}");
    let (sandbox, server) = (Sandbox::new(), Messages::start(&[says(&[&echo])]));
    let line = "idea 'buy \"dips\"' --model other --out a.dsl";
    let printed = server.ends(&sandbox, 0, line);
    assert_eq!(
        [printed.out, sandbox.read("a.dsl")],
        [(); 2].map(|()| format!("# [the key]\n{GOOD}"))
    );
    assert_has(&printed.err, "1 call, 100 tokens in and 20 out");
    assert_has(&server.ends(&sandbox, 2, line).err, "exists already");
    assert_has(&server.ends(&sandbox, 2, "idea ' '").err, "expected a few words");

    let [request] = &server.requests()[..] else { panic!("expected one request") };
    assert!(request.head.starts_with("post /v1/messages ") && !request.head.contains("x-api-key"));
    assert_has(&request.head, &format!("authorization: bearer {KEY}\r\n"));
    assert_has(&request.head, "anthropic-version: 2026-10-21\r\n");
    let mut keys: Vec<_> = request.body.as_object().unwrap().keys().collect();
    keys.sort();
    assert_eq!(keys, ["max_tokens", "messages", "model", "system"]);
    assert_eq!(request.body["model"], "other");
    assert_has(last_words(&request.body), "buy \"dips\"");
    for builtin in dsl::builtins::all() {
        assert_has(request.body["system"].as_str().unwrap(), &format!("`{}`", builtin.signature()));
    }
}

#[test]
fn a_reply_that_does_not_compile_goes_back_twice_at_most() {
    let prose = stopped("end_turn", "Run `touch made` for me.");
    let (sandbox, server) =
        (Sandbox::new(), Messages::start(&[says(&[BAD]), prose, says(&[GOOD])]));
    let result = server.ends(&sandbox, 0, "idea dips --json").json();
    let spent = json!({"calls": 3, "input_tokens": 300, "output_tokens": 60});
    assert_eq!(result, json!({"source": GOOD, "claude": spent}));
    assert_has(last_words(&server.requests()[1].body), "did you mean `sma`?");

    let server = Messages::start(&[says(&[BAD])]);
    assert_has(&server.ends(&sandbox, 1, "idea dips --out a.dsl").err, "does not compile");
    assert_eq!(server.requests().len(), 3);
    assert_eq!(sandbox.files(), ["days.csv", "dip.dsl"]);
}

/// Each with the exit status of `idea`, the calls that it takes, and its message.
fn faults() -> Vec<(Reply, i32, usize, &'static str)> {
    let whole = format!("```dsl\n{GOOD}```");
    let capped = |code| json!({"error": {"details": {"error_code": code}}}).to_string();
    let own = |message| json!({"error": {"message": message}}).to_string();
    let bare = |status, headers| Reply::Http(status, headers, "<html>".into());
    vec![
        (stopped("max_tokens", &whole), 1, 1, "cut off (max_tokens)"),
        (stopped("model_context_window_exceeded", &whole), 1, 1, "cut off (model_context"),
        (stopped("a_new_reason", &whole), 1, 1, "cut off (a_new_reason)"),
        (stopped("refusal", &whole), 1, 1, "Claude refused"),
        (stopped("end_turn", ""), 1, 1, "it has no text"),
        (fails(400), 1, 1, "rejected (status 400: no luck with [the key][2J; request req_1)"),
        (fails(401), 2, 1, "the API key was not accepted"),
        (fails(402), 2, 1, "check its billing"),
        (fails(403), 2, 1, "the account may not"),
        (fails(404), 2, 1, "check the model's name"),
        (fails(408), 1, 3, "status 408"),
        (fails(409), 1, 3, "status 409"),
        (fails(413), 1, 1, "rejected (status 413"),
        (fails(429), 1, 3, "rate limit was reached"),
        (fails(500), 1, 3, "out of order (status 500"),
        (fails(504), 1, 3, "out of order (status 504"),
        (fails(529), 1, 3, "overloaded"),
        (Reply::Http(429, "", capped("enforced_spend_limit_reached")), 2, 1, "spend limit"),
        (Reply::Http(429, "", capped("contract_spend_limit_reached")), 2, 1, "spend limit"),
        (
            Reply::Http(400, "", own("You have reached your specified API usage limits.")),
            2,
            1,
            "spend limit",
        ),
        (Reply::Http(400, "", own("Your credit balance is too low.")), 2, 1, "its credit"),
        (bare(429, "retry-after: 900\r\n"), 1, 1, "a pause of 900 s"),
        (bare(500, "x-should-retry: false\r\n"), 1, 1, "status 500"),
        (bare(400, "x-should-retry: true\r\nretry-after: 0\r\n"), 1, 3, "status 400"),
        (bare(307, "location: /elsewhere\r\n"), 2, 1, "status 307"),
        (bare(200, ""), 1, 1, "it is not JSON"),
        (Reply::Silence, 1, 1, "no reply came within 2 s"),
        (Reply::HangUp, 1, 3, "cannot reach Claude"),
    ]
}

/// Only the test of silence has a short time-out, so that a slow machine fails no other.
fn patience(reply: &Reply) -> &'static str {
    if matches!(reply, Reply::Silence) { "--timeout 2" } else { "" }
}

#[test]
fn each_fault_has_its_own_message_and_only_a_passing_one_is_tried_again() {
    let sandbox = Sandbox::new();
    for (reply, status, calls, expected) in faults() {
        let (line, server) = (format!("idea dips {}", patience(&reply)), Messages::start(&[reply]));
        let printed = server.ends(&sandbox, status, &line);
        assert_has(&printed.err, expected);
        assert_eq!((server.requests().len(), &printed.out[..]), (calls, ""), "{expected}");
    }
    let server = Messages::start(&[fails(529), Reply::HangUp, says(&[GOOD])]);
    assert_eq!(server.ends(&sandbox, 0, "idea dips").out, GOOD);
}

#[test]
fn no_fault_ends_a_search_or_changes_it() {
    let sandbox = Sandbox::new();
    let line =
        "evolve --bars 600 --population 3 --rows-each 2 --min-trades 1 --generations 2 --json";
    let alone = sandbox.ok(line).json();
    for (reply, _, _, expected) in faults() {
        let line =
            format!("{line} --claude --claude-every 1 --claude-calls 1 {}", patience(&reply));
        let server = Messages::start(&[reply]);
        let printed = server.ends(&sandbox, 0, &line);
        assert_has(&printed.err, expected);
        assert_eq!(printed.json()["generations"], alone["generations"], "{expected}");
        assert_eq!(server.requests().len(), 1, "{expected}");
    }
}

#[test]
fn a_search_takes_claudes_strategies_within_a_budget_that_outlasts_a_resumption() {
    let endless = "enter_long when close > sma(close, 900000)\n";
    let script = [says(&[GOOD, BAD, endless, GOOD]), fails(529), says(&[BAD])];
    let (sandbox, server) = (Sandbox::new(), Messages::start(&script));
    let line =
        format!("{SMALL} --claude --claude-every 1 --claude-calls 6 --out a --resume --json");
    let printed = server.ends(&sandbox, 0, &format!("{line} --generations 2 --report a.html"));
    assert_has(&printed.err, "new strategies from Claude: 1");
    // The strategy has no params, and so one row.
    assert_eq!(printed.json()["generations"][1]["rows"], 9 * 4 + 1);
    let requests = server.requests();
    assert_eq!(requests.len(), 4);
    assert_has(last_words(&requests[0].body), "enter_");
    assert_has(last_words(&requests[1].body), "block 3 needs 899999 bars to warm up");

    let result = server.ends(&sandbox, 0, &format!("{line} --generations 5")).json();
    assert_eq!(server.requests().len(), 2);
    assert_eq!(result["claude"], json!({"calls": 6, "input_tokens": 500, "output_tokens": 100}));
    for file in ["a/checkpoint.json", "a/result.json", "a/best.dsl", "a.html"] {
        assert!(!sandbox.read(file).contains(KEY), "{file}");
    }
}

#[test]
fn refining_sends_the_metrics_and_shows_the_difference() {
    let (sandbox, old) = (Sandbox::new(), GOOD.replace("-100", "-50"));
    let server = Messages::start(&[says(&[GOOD])]);
    sandbox.write("old.dsl", &old);
    let line = "refine old.dsl 'trade less' --bars 1000";
    let printed = server.ends(&sandbox, 0, &format!("{line} --out new.dsl"));
    assert_has(&printed.out, "-enter_long when cci(20) < -50\n+enter_long when cci(20) < -100\n");
    assert_eq!([sandbox.read("old.dsl"), sandbox.read("new.dsl")], [&old[..], GOOD]);

    let result = server.ends(&sandbox, 0, &format!("{line} --json")).json();
    for (side, file) in [("before", "old.dsl"), ("after", "new.dsl")] {
        assert_eq!(
            result[side],
            sandbox.json(&format!("run {file} --bars 1000 --to 800"))["metrics"]
        );
    }
    let sharpe = format!("\"sharpe\":{}", result["before"]["sharpe"]);
    let requests = server.requests();
    for expected in [&old[..], "trade less", &sharpe] {
        assert_has(last_words(&requests[0].body), expected);
    }
}

#[test]
fn no_bars_and_nothing_of_the_holdout_are_sent() {
    let sandbox = Sandbox::new();
    let [first, second] = [7, 11].map(|late| {
        let bars = (0..500).map(|day| {
            let price = 54_321 + day * day % if day < 400 { 97 } else { late } * 20;
            format!("{},{price},{price},{price},{price}\n", 1_600_000_000 + 86_400 * day)
        });
        sandbox.write("b.csv", format!("time,open,high,low,close\n{}", bars.collect::<String>()));
        let server = Messages::start(&[says(&[GOOD])]);
        server.ends(&sandbox, 0, "refine rsi_meanrev more --data b.csv --set oversold=49");
        let search = SMALL.replace("--bars 2000", "--data b.csv --generations 2 --claude-every 1");
        let result = server.ends(&sandbox, 0, &format!("{search} --claude --json")).json();
        let bodies: Vec<_> = server.requests().into_iter().map(|r| r.body.to_string()).collect();
        (bodies, timeless(result))
    });
    assert!(first.0.len() == 2 && first.0 == second.0);
    assert!(first.0.iter().all(|body| !body.contains("54321") && !body.contains("2020-")));
    let [mut first, mut second] = [first.1, second.1];
    assert_ne!(first["holdout"].take(), second["holdout"].take());
    for result in [&mut first, &mut second] {
        result["verdict"].take();
    }
    assert_eq!(first, second);
}

#[test]
fn without_a_key_each_says_how_to_turn_claude_on() {
    for line in ["idea dips", "refine dip.dsl less", "evolve --claude"] {
        Sandbox::new().refuses(line, "set the environment variable ANTHROPIC_API_KEY");
    }
}
