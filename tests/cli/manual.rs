//! The manual, the help and the completions agree with the program.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_has};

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
fn the_other_pages_have_their_commands_flags() {
    let pages =
        [MANUAL, include_str!("../../docs/evolve.md"), include_str!("../../docs/ide.md")].concat();
    for command in ["evolve", "idea", "refine", "serve"] {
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
