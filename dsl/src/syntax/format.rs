//! The canonical layout of a strategy.
//!
//! Only white space changes. Spellings, brackets, comments and the author's line breaks stay.

use super::parse::{pairs, parse};
use super::{Rule, lines};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::limits::MAX_SOURCE_BYTES;

/// Of a line that goes on inside a bracket.
const INDENT: &str = "    ";
/// Of a function's body.
const BODY: &str = "  ";

#[derive(Default)]
struct Line<'a> {
    /// A blank line comes before it.
    spaced: bool,
    code: String,
    comment: Option<&'a str>,
}

/// Lays out a strategy, which must parse. Its names are not checked.
pub fn format(source: &str) -> Result<String, Diagnostics> {
    parse(source)?;
    let text = join(&lay_out(source).map_err(|error| Diagnostics::one(source, error))?);
    if text.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES / 1024;
        let message = format!("once formatted, the strategy would pass the limit of {limit} KB");
        return Err(Diagnostics::one("", Diagnostic::error(Span::default(), message)));
    }
    Ok(text)
}

/// Every word, mark and comment, in source order.
fn tokens(source: &str) -> Result<Vec<(Span, Rule)>, Diagnostic> {
    let (statements, comments) = lines::split(source, lines::Form::Strategy);
    let mut tokens: Vec<_> = comments.into_iter().map(|span| (span, Rule::COMMENT)).collect();
    for line in statements {
        let start = line.span.start;
        let parts = pairs(source, &line, Rule::statement)?.into_inner().flatten();
        tokens.extend(parts.filter(|part| part.clone().into_inner().is_empty()).map(|token| {
            let span = token.as_span();
            (Span::new(start + span.start(), start + span.end()), token.as_rule())
        }));
    }
    tokens.sort_by_key(|(span, _)| span.start);
    Ok(tokens)
}

fn lay_out(source: &str) -> Result<Vec<Line<'_>>, Diagnostic> {
    let mut lines = vec![Line::default()];
    // For each open bracket, the indentation of the line that opened it.
    let mut open: Vec<usize> = Vec::new();
    let (mut indent, mut margin) = (0, "");
    let mut before: Option<(Span, Rule)> = None;
    for (span, rule) in tokens(source)? {
        let closed = if closes(rule) { open.pop() } else { None };
        if rule == Rule::close_curly {
            margin = "";
        }
        let breaks =
            before.map_or(0, |(last, _)| source[last.end..span.start].matches('\n').count());
        if breaks > 0 {
            indent = closed.unwrap_or(open.last().map_or(0, |outer| outer + 1));
            let code = margin.to_owned() + &INDENT.repeat(indent);
            lines.push(Line { spaced: breaks > 1, code, comment: None });
        }
        let line = lines.last_mut().expect("there is a first line");
        if rule == Rule::COMMENT {
            line.comment = Some(span.of(source));
        } else {
            if breaks == 0 && before.is_some_and(|(_, last)| apart(last, rule)) {
                line.code.push(' ');
            }
            line.code.push_str(span.of(source));
        }
        if opens(rule) {
            open.push(indent);
        } else if rule == Rule::open_curly {
            margin = BODY;
        }
        before = Some((span, rule));
    }
    Ok(if before.is_some() { lines } else { Vec::new() })
}

fn opens(rule: Rule) -> bool {
    matches!(rule, Rule::open_round | Rule::open_square)
}

fn closes(rule: Rule) -> bool {
    matches!(rule, Rule::close_round | Rule::close_square)
}

/// Whether a space goes between two tokens.
fn apart(left: Rule, right: Rule) -> bool {
    match right {
        _ if opens(left) || left == Rule::minus || closes(right) => false,
        Rule::comma => false,
        Rule::open_round => left != Rule::name,
        Rule::open_square => left == Rule::kw_in,
        _ => true,
    }
}

/// The comments that follow code on neighbouring lines share a column.
fn join(lines: &[Line]) -> String {
    let trailing = |line: &Line| line.comment.is_some() && !line.code.trim_start().is_empty();
    let mut text = String::new();
    for block in lines.chunk_by(|a, b| trailing(a) && trailing(b) && !b.spaced) {
        let column = block.iter().map(|line| line.code.len() + 2).max().unwrap_or(0);
        for line in block {
            if line.spaced {
                text.push('\n');
            }
            text.push_str(&line.code);
            if trailing(line) {
                text.push_str(&" ".repeat(column - line.code.len()));
            }
            text.push_str(line.comment.unwrap_or(""));
            text.push('\n');
            // Padding can multiply the size, and the caller refuses it from here on.
            if text.len() > MAX_SOURCE_BYTES {
                return text;
            }
        }
    }
    text
}
