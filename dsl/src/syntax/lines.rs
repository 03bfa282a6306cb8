//! Cuts the source into statements before it is parsed.
//!
//! Parsing each on its own lets one pass report many errors, and counting brackets here keeps the
//! parser's recursion within its limit.

use super::Signal;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits::MAX_NESTING;

/// The text of one statement, which goes on over line breaks while a bracket is open. A `{` ends
/// one, and a `}` is one by itself.
pub(super) struct Line {
    pub span: Span,
    /// What is wrong with its brackets.
    pub fault: Option<Diagnostic>,
    /// If it ends with `{`: how many of the next lines belong to it, the `}` included.
    pub block: usize,
    /// It is the lone expression that the source ends with.
    pub is_value: bool,
}

/// What a source holds. No line break ends a lone expression.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Strategy,
    Expression,
    /// Statements, and then an expression.
    Script,
}

/// The statements and the comments of `source`.
pub(super) fn split(source: &str, form: Form) -> (Vec<Line>, Vec<Span>) {
    let (mut lines, mut comments) = (Vec::new(), Vec::new());
    let (mut pending, mut in_value) = (Pending::default(), form == Form::Expression);
    let (mut offset, mut braces) = (0, 0);
    for text in source.split_inclusive('\n') {
        let code = text.split('#').next().unwrap_or(text);
        if code.len() < text.len() {
            comments.push(Span::new(offset + code.len(), offset + text.trim_end().len()));
        }
        let start = code.trim_start_matches(is_space);
        let (goes_on, begins) =
            (start.is_empty() || start.starts_with('{'), begins_statement(start));
        if !in_value && (pending.open.is_empty() && !goes_on || begins) {
            lines.extend(std::mem::take(&mut pending).finish());
            in_value = form == Form::Script && braces == 0 && !begins;
        }
        for (at, mark) in code.char_indices() {
            let opens = mark == '{' && !in_value && pending.open.is_empty();
            let closes = mark == '}' && !in_value && (braces > 0 || pending.span.is_none());
            if closes {
                lines.extend(std::mem::take(&mut pending).finish());
            }
            pending.take(offset + at, mark);
            if opens || closes {
                lines.extend(std::mem::take(&mut pending).finish());
                braces = if opens { braces + 1 } else { braces.max(1) - 1 };
            }
        }
        offset += text.len();
    }
    lines.extend(pending.finish().map(|line| Line { is_value: in_value, ..line }));
    pair_braces(source, &mut lines);
    (lines, comments)
}

/// Sets [`Line::block`]. A `{` that is never closed takes the lines up to a `return`.
fn pair_braces(source: &str, lines: &mut [Line]) {
    let mut open = Vec::new();
    for at in 0..lines.len() {
        let text = lines[at].span.of(source);
        if text.ends_with('{') && !lines[at].is_value {
            open.push(at);
        } else if text == "}"
            && let Some(head) = open.pop()
        {
            lines[head].block = at - head;
        }
    }
    for head in open {
        let texts = lines[head + 1..].iter().map(|line| line.span.of(source));
        let mut body = texts.take_while(|text| !text.ends_with('{'));
        let block = body.position(|text| word(text).0 == "return").map_or(0, |at| at + 1);
        let Line { span, fault, .. } = &mut lines[head];
        fault.get_or_insert(never_closed(Span::new(span.end - 1, span.end), '{'));
        lines[head].block = block;
    }
}

fn is_space(mark: char) -> bool {
    mark.is_whitespace() || mark == '\u{feff}'
}

#[derive(Default)]
struct Pending {
    span: Option<Span>,
    open: Vec<(Span, char)>,
    fault: Option<Diagnostic>,
}

impl Pending {
    fn take(&mut self, at: usize, mark: char) {
        if is_space(mark) {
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
        let unclosed = self.open.last().map(|&(span, open)| never_closed(span, open));
        Some(Line { span: self.span?, fault: self.fault.or(unclosed), block: 0, is_value: false })
    }
}

fn never_closed(span: Span, open: char) -> Diagnostic {
    Diagnostic::error(span, format!("this `{open}` is never closed"))
        .help(format!("add the missing `{}`", closer(open)))
}

fn closer(open: char) -> char {
    match open {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

/// The words that can begin a statement.
pub(super) fn first_words() -> impl Iterator<Item = &'static str> + Clone {
    let signals = Signal::ALL.into_iter().flat_map(Signal::names);
    ["param", "input", "timezone", "require", "let", "var", "def", "return", "set", "plot"]
        .into_iter()
        .chain(signals)
}

/// The name or number that `text` starts with, and what follows the spaces after it.
pub(super) fn word(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    (&text[..end], text[end..].trim_start())
}

/// Whether a line starts a statement even though a bracket above is open: neither `:=`, nor a
/// keyword and then a second word or text, can be part of an expression.
fn begins_statement(code: &str) -> bool {
    let (first, rest) = word(code);
    let second = rest.starts_with('"') || !matches!(word(rest).0, "" | "and" | "or");
    rest.starts_with(":=") || second && first_words().any(|known| known == first)
}
