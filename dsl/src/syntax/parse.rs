//! From text to the syntax tree.

use pest::Parser;
use pest::iterators::Pair;

use super::build::{Builder, Item, next};
use super::lines::{self, Form, Line};
use super::{ExprId, Function, Grammar, Rule, Statement, StatementKind, Tree, explain};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::limits::MAX_SOURCE_BYTES;
use crate::words::thousands;

const BODY: &str = "a body has `let`, `var` and `:=` lines, and ends with one `return`";

/// Parses a strategy without checking its names.
pub fn parse(source: &str) -> Result<Tree, Diagnostics> {
    let Parsed { tree, errors, .. } = read(source)?;
    if errors.is_empty() { Ok(tree) } else { Err(errors) }
}

/// Parses a lone expression, which is the last in its tree.
pub fn parse_expression(source: &str) -> Result<(Tree, ExprId), Diagnostics> {
    lone(source, Form::Expression)
}

/// The same, below the lines that define what it reads.
pub(crate) fn read_script(source: &str) -> Result<(Tree, ExprId), Diagnostics> {
    lone(source, Form::Script)
}

/// The statements that could be parsed, and why the others could not.
pub(crate) struct Parsed<'a> {
    source: &'a str,
    pub tree: Tree,
    pub errors: Diagnostics,
    /// What the broken lines were to define, so that its uses are not reported as well.
    pub lost_names: Vec<&'a str>,
}

pub(crate) fn read(source: &str) -> Result<Parsed<'_>, Diagnostics> {
    let (lines, mut parsed) = begin(source, Form::Strategy)?;
    parsed.statements(&lines);
    Ok(parsed)
}

fn lone(source: &str, form: Form) -> Result<(Tree, ExprId), Diagnostics> {
    let (mut lines, mut parsed) = begin(source, form)?;
    let last = lines.pop_if(|line| line.is_value);
    parsed.statements(&lines);
    let root = match (last, lines.last()) {
        (Some(line), _) => {
            let mut builder = Builder { tree: &mut parsed.tree, offset: line.span.start };
            pairs(source, &line, Rule::lone_expression).and_then(|pair| builder.expr(pair))
        }
        (None, Some(line)) => Err(Diagnostic::error(line.span, "no expression follows this line")
            .help("end with the value to work out, on a line of its own")),
        (None, None) => Err(Diagnostic::error(Span::default(), "the expression is empty")
            .help("write one such as `sma(close, 20)`")),
    };
    match root.map_err(|error| parsed.errors.push(error)) {
        Ok(root) if parsed.errors.is_empty() => Ok((parsed.tree, root)),
        _ => Err(parsed.errors),
    }
}

fn begin(source: &str, form: Form) -> Result<(Vec<Line>, Parsed<'_>), Diagnostics> {
    if source.len() > MAX_SOURCE_BYTES {
        let message = format!(
            "the strategy is {} bytes long, and the limit is {} KB",
            thousands(source.len() as u64),
            MAX_SOURCE_BYTES / 1024
        );
        let error = Diagnostic::error(Span::default(), message)
            .help("check that this is a strategy and not a data file");
        return Err(Diagnostics::one("", error));
    }
    let (lines, comments) = lines::split(source, form);
    let (tree, errors) = (Tree { comments, ..Tree::default() }, Diagnostics::new(source));
    Ok((lines, Parsed { source, tree, errors, lost_names: Vec::new() }))
}

pub(super) fn pairs<'a>(
    source: &'a str,
    line: &Line,
    rule: Rule,
) -> Result<Pair<'a, Rule>, Diagnostic> {
    if let Some(fault) = &line.fault {
        return Err(fault.clone());
    }
    Grammar::parse(rule, line.span.of(source))
        .map(|mut pairs| next(&mut pairs))
        .map_err(|error| explain::failure(source, line.span, &error))
}

impl Parsed<'_> {
    fn statements(&mut self, mut lines: &[Line]) {
        while let [line, below @ ..] = lines {
            let (block, kept) = (&below[..line.block], self.tree.exprs.len());
            lines = &below[line.block..];
            let span = line.span.to(block.last().unwrap_or(line).span);
            if let Some(kind) = self.statement(line, block) {
                self.tree.statements.push(Statement { kind, span });
            } else {
                self.tree.exprs.truncate(kept);
                let (first, rest) = lines::word(line.span.of(self.source));
                let name = if rest.starts_with('=') { first } else { lines::word(rest).0 };
                self.lost_names.push(name);
            }
        }
    }

    /// `block` has the lines after its `{`, if it has one.
    fn statement(&mut self, line: &Line, block: &[Line]) -> Option<StatementKind> {
        let error = match self.item(line)? {
            Item::Statement(kind) => return Some(kind),
            Item::Head(name, arguments) => {
                let (body, result) = self.body(block)?;
                return Some(StatementKind::Def(Function { name, arguments, body, result }));
            }
            Item::Return(_) => Diagnostic::error(line.span, "this `return` is in no function")
                .help("it belongs between the `{` and the `}` of a `def`"),
            Item::End => Diagnostic::error(line.span, "this `}` closes nothing")
                .help("remove it, or add the `def` line that opens it"),
        };
        self.errors.push(error);
        None
    }

    /// A function's lines and its result, if all of them are sound. `block` ends with the `}`.
    fn body(&mut self, block: &[Line]) -> Option<(Vec<Statement>, ExprId)> {
        let (end, mut lines) = block.split_last()?;
        let (mut body, mut result, mut sound) = (Vec::new(), None, true);
        while let [line, below @ ..] = lines {
            lines = &below[line.block..];
            let item = self.item(line);
            let misplaced = match item {
                None => None,
                _ if result.is_some() => Some("this line comes after the function's `return`"),
                Some(Item::Return(value)) => {
                    result = Some(value);
                    continue;
                }
                Some(Item::Statement(
                    kind @ (StatementKind::Let { .. }
                    | StatementKind::Var { .. }
                    | StatementKind::Assign { .. }),
                )) => {
                    body.push(Statement { kind, span: line.span });
                    continue;
                }
                _ => Some("this line cannot stand in a function"),
            };
            sound = false;
            if let Some(message) = misplaced {
                self.errors.push(Diagnostic::error(line.span, message).help(BODY));
            }
        }
        if sound && result.is_none() {
            self.errors
                .push(Diagnostic::error(end.span, "the function has no `return`").help(BODY));
        }
        Some((body, result.filter(|_| sound)?))
    }

    fn item(&mut self, line: &Line) -> Option<Item> {
        let mut builder = Builder { tree: &mut self.tree, offset: line.span.start };
        let item = match explain::unknown_statement(self.source, line.span) {
            Some(unknown) => Err(unknown),
            None => pairs(self.source, line, Rule::statement).and_then(|pair| builder.item(pair)),
        };
        item.map_err(|error| self.errors.push(error)).ok()
    }
}
