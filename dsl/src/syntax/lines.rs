//! Cuts the source into statements before it is parsed.
//!
//! Parsing each on its own lets one pass report many errors, and counting brackets here keeps the
//! parser's recursion within its limit.

use super::Signal;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits::MAX_NESTING;

/// The text of one statement, which goes on over line breaks while a bracket is open.
pub(super) struct Line {
    pub span: Span,
    /// What is wrong with its brackets.
    pub fault: Option<Diagnostic>,
}

/// The statements and the comments of `source`. With `whole`, no line break ends a statement.
pub(super) fn split(source: &str, whole: bool) -> (Vec<Line>, Vec<Span>) {
    let (mut lines, mut comments) = (Vec::new(), Vec::new());
    let mut pending = Pending::default();
    let mut offset = 0;
    for text in source.split_inclusive('\n') {
        let code = text.split('#').next().unwrap_or(text);
        if code.len() < text.len() {
            comments.push(Span::new(offset + code.len(), offset + text.trim_end().len()));
        }
        if !whole && (pending.open.is_empty() || begins_statement(code)) {
            lines.extend(std::mem::take(&mut pending).finish());
        }
        for (at, mark) in code.char_indices() {
            pending.take(offset + at, mark);
        }
        offset += text.len();
    }
    lines.extend(pending.finish());
    (lines, comments)
}

#[derive(Default)]
struct Pending {
    span: Option<Span>,
    open: Vec<(Span, char)>,
    fault: Option<Diagnostic>,
}

impl Pending {
    fn take(&mut self, at: usize, mark: char) {
        if mark.is_whitespace() || mark == '\u{feff}' {
            return;
        }
        let here = Span::new(at, at + mark.len_utf8());
        self.span = Some(self.span.map_or(here, |span| span.to(here)));
        let fault = match mark {
            '(' | '[' => {
                self.open.push((here, mark));
                (self.open.len() > MAX_NESTING).then(|| {
                    Diagnostic::error(here, format!("brackets nest more than {MAX_NESTING} deep"))
                        .help("give an inner part a name with `let`")
                })
            }
            ')' | ']' => match self.open.pop().map(|(_, open)| closer(open)) {
                Some(wanted) if wanted == mark => None,
                Some(wanted) => {
                    Some(Diagnostic::error(here, format!("expected `{wanted}`, found `{mark}`")))
                }
                None => Some(
                    Diagnostic::error(here, format!("this `{mark}` closes nothing"))
                        .help("remove it, or add the bracket that opens it"),
                ),
            },
            _ => None,
        };
        self.fault = self.fault.take().or(fault);
    }

    fn finish(self) -> Option<Line> {
        let unclosed = self.open.last().map(|&(span, open)| {
            Diagnostic::error(span, format!("this `{open}` is never closed"))
                .help(format!("add the missing `{}`", closer(open)))
        });
        Some(Line { span: self.span?, fault: self.fault.or(unclosed) })
    }
}

fn closer(open: char) -> char {
    if open == '(' { ')' } else { ']' }
}

/// The words that can begin a statement.
pub(super) fn first_words() -> impl Iterator<Item = &'static str> + Clone {
    let signals = Signal::ALL.into_iter().flat_map(Signal::names);
    ["param", "input", "timezone", "require", "let", "set", "plot"].into_iter().chain(signals)
}

/// The name or number that `text` starts with, and what follows the spaces after it.
pub(super) fn word(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}

/// Whether a line starts a statement even though a bracket above is open: a keyword and then a
/// second word cannot be part of an expression.
fn begins_statement(code: &str) -> bool {
    let (first, rest) = word(code.trim_start());
    first_words().any(|known| known == first) && !matches!(word(rest).0, "" | "and" | "or")
}
