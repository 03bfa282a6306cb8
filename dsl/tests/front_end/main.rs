//! The front end through its public interface: source in; a program, rows or messages out.

mod errors;
mod format;
mod limits;
mod manual;
mod meaning;
mod rows;
mod variables;

use warpsweep_dsl::{Program, compile};

fn program(source: &str) -> Program {
    compile(source).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Each diagnostic as `text under the caret | message | help`.
fn brief(diagnostics: &warpsweep_dsl::Diagnostics) -> Vec<String> {
    // Rendering is where a span that is out of place would show.
    assert_eq!(diagnostics.to_string().is_empty(), diagnostics.is_empty());
    let line = |d: &warpsweep_dsl::Diagnostic| {
        let help = d.help.as_deref().unwrap_or("");
        format!("{} | {} | {help}", d.span.of(diagnostics.text()), d.message)
    };
    diagnostics.iter().map(line).collect()
}

#[track_caller]
fn assert_one_error(source: &str, start: &str) {
    let errors = brief(&compile(source).expect_err(source));
    assert!(errors.len() == 1 && errors[0].starts_with(start), "{source}\n{errors:#?}");
}
