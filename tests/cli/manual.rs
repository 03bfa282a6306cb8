//! The manual, the help and the completions agree with the program.

use std::process::Command;

use crate::sandbox::{FIVE_DAYS, Sandbox, assert_has};

const MANUAL: &str = include_str!("../../docs/cli.md");

#[test]
fn the_manual_has_every_command_and_the_flags_of_those_that_it_describes() {
    let sandbox = Sandbox::new();
    let help = sandbox.ok("--help").out;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"sweep"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert_has(MANUAL, &format!("`host {command}"));
    }
    for command in
        ["check", "run", "sweep", "walkforward", "permute", "indicator", "verify", "bench"]
    {
        let help = sandbox.ok(&format!("{command} -h")).out;
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        for flag in flags.filter(|word| word.starts_with("--")) {
            assert!(MANUAL.contains(flag), "{flag}");
        }
    }
}

#[test]
fn the_searchs_manual_has_its_flags() {
    let pages = [MANUAL, include_str!("../../docs/evolve.md")].concat();
    for command in ["evolve", "idea", "refine"] {
        let help = Sandbox::new().ok(&format!("{command} -h")).out;
        let flags = help.lines().filter_map(|line| line.split_whitespace().next());
        flags.filter(|word| word.starts_with("--")).for_each(|flag| assert_has(&pages, flag));
    }
}

#[test]
fn each_name_of_the_program_completes_as_itself() {
    assert_has(&Sandbox::new().ok("completions fish").out, "complete -c host");
    let other =
        Command::new(env!("CARGO_BIN_EXE_warpsweep")).args(["completions", "fish"]).output();
    let script = String::from_utf8(other.unwrap().stdout).unwrap();
    assert_has(&script, "complete -c warpsweep");
    assert_has(&script, "min-trades");
}

#[test]
fn the_examples_run() {
    let (sandbox, readme) = (Sandbox::new(), include_str!("../../README.md"));
    let code = |page: &'static str| page.lines().filter_map(|line| line.strip_prefix("    "));
    let strategy = code(readme).skip_while(|&line| line != "# cross.dsl");
    let strategy: Vec<_> = strategy.take_while(|line| !line.starts_with("cargo")).collect();
    sandbox.write("cross.dsl", strategy.join("\n"));
    sandbox.write("bars.csv", FIVE_DAYS);

    let examples = [readme, MANUAL, include_str!("../../docs/validation.md")]
        .into_iter()
        .flat_map(code)
        .filter_map(|line| line.strip_prefix("host "));
    // The benchmarks take long, and other commands need files or a network that the pages do not give.
    let quick = |line: &&str| {
        ["check ", "run ", "sweep ", "walkforward ", "permute ", "indicator "]
            .iter()
            .any(|c| line.starts_with(c))
    };
    let printed: Vec<_> = examples.filter(quick).map(|line| sandbox.ok(line).out).collect();
    assert!(printed.len() >= 6 && printed.iter().all(|out| !out.is_empty()));
}
