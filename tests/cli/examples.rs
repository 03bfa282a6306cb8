//! Every command that the manual shows runs, in its page's order.

use std::fs;

use crate::archive::{Archive, hours};
use crate::messages::{Messages, says};
use crate::sandbox::Sandbox;
use crate::serve::{CROSS, Served};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

fn code(page: &str) -> impl Iterator<Item = &str> {
    page.lines().filter_map(|line| line.strip_prefix("    "))
}

/// The line with `flag` at `value`, whatever it had.
fn with(line: &str, flag: &str, value: &str) -> String {
    let mut words: Vec<_> = line.split(' ').collect();
    if let Some(at) = words.iter().position(|&word| word == flag) {
        words.drain(at..at + 2);
    }
    format!("{} {flag} {value}", words.join(" "))
}

/// Runs a page's commands, and counts them. Searches and benchmarks are cut short, and Binance and
/// Claude are stand-ins.
fn run(page: &str, strategy: &str) -> usize {
    let (sandbox, archive) = (Sandbox::new(), Archive::start());
    let claude = Messages::start(&[says(&[CROSS])]);
    archive.publish("spot", "2024-01", hours("2024-01", "2024-02"), 110);
    let mut bars = "time,open,high,low,close,volume\n".to_owned();
    for data::Bar { time, open, high, low, close, .. } in data::synthetic(4000, 1).unwrap().iter() {
        bars += &format!("{},{open},{high},{low},{close},1\n", data::format_time(time));
    }
    ["bars.csv", "prices.csv"].iter().for_each(|name| sandbox.write(name, &bars));
    ["cross.dsl", "mine.dsl"].iter().for_each(|name| sandbox.write(name, strategy));

    let lines: Vec<_> = code(page).filter_map(|line| line.strip_prefix("host ")).collect();
    for line in &lines {
        let line = line.split(" # ").next().unwrap().split(" > ").next().unwrap().replace('"', "'");
        let line = match line.split_once(' ').unwrap_or((&line, "")) {
            ("serve", flags) => {
                let served = Served::start(&sandbox, flags);
                served.get("/server").ok();
                for body in page.split(" -d '").skip(1).filter_map(|rest| rest.split('\'').next()) {
                    served.done(serde_json::from_str(body).unwrap());
                }
                continue;
            }
            ("evolve", _) => {
                with(&with(&line, "--population", "10"), "--generations", "4") + " --rows-each 2"
            }
            ("bench", _) => with(&line, "--max-rows", "1") + " --repeat 1",
            ("data", rest) if rest.starts_with("fetch") => with(&line, "--base-url", &archive.url),
            _ => line,
        };
        let printed = claude.ends(&sandbox, 0, &line);
        assert!(!(printed.out + &printed.err).is_empty(), "host {line}");
    }
    lines.len()
}

#[test]
fn each_pages_commands_run() {
    let read = |path: &str| fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
    let readme = read("README.md");
    let strategy = code(&readme).skip_while(|&line| line != "# cross.dsl");
    let strategy: Vec<_> = strategy.take_while(|line| !line.starts_with("cargo")).collect();
    let docs = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    let pages = docs.map(|path| fs::read_to_string(path).unwrap());
    let pages = pages.chain([readme.clone(), read("bench/README.md")]);
    let count: usize = pages.map(|page| run(&page, &strategy.join("\n"))).sum();
    assert!(count >= 30, "{count}");
}
