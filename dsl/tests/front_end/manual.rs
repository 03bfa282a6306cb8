//! The manual agrees with the compiler.

use warpsweep_dsl::builtins;

use crate::program;

const MANUAL: &str = include_str!("../../../docs/language.md");
const START: &str = "<!-- built-ins -->\n";
const END: &str = "<!-- end of built-ins -->";

#[test]
fn the_tables_of_builtins_are_the_compilers() {
    let (before, rest) = MANUAL.split_once(START).unwrap();
    let (_, after) = rest.split_once(END).unwrap();
    let current = format!("{before}{START}\n{}{END}{after}", builtins::manual());
    if std::env::var_os("WARPSWEEP_UPDATE_MANUAL").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/language.md"), &current)
            .unwrap();
    }
    assert!(current == MANUAL, "docs/language.md is stale: WARPSWEEP_UPDATE_MANUAL=1 rewrites it");
}

#[test]
fn the_examples_compile_without_warnings() {
    let examples: Vec<_> = MANUAL.split("```dsl\n").skip(1).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert_eq!(program(example.split_once("```").unwrap().0).warnings().to_string(), "");
    }
}
