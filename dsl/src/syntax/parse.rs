//! From text to the syntax tree.

use pest::Parser;
use pest::iterators::Pair;

use super::lines::{self, Line};
use super::{
    ExprId, ExprKind, Grammar, Infix, Literal, Name, Prefix, RangeClause, Rule, Setting, Signal,
    Statement, StatementKind, Tree, explain,
};
use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::limits::MAX_SOURCE_BYTES;
use crate::words::{clip, closest, thousands};

/// Parses a strategy without checking its names.
pub fn parse(source: &str) -> Result<Tree, Diagnostics> {
    let Parsed { tree, errors, .. } = read(source)?;
    if errors.is_empty() { Ok(tree) } else { Err(errors) }
}

/// The statements that could be parsed, and why the others could not.
pub(crate) struct Parsed<'a> {
    pub tree: Tree,
    pub errors: Diagnostics,
    /// What the broken lines were to define, so that its uses are not reported as well.
    pub lost_names: Vec<&'a str>,
}

pub(crate) fn read(source: &str) -> Result<Parsed<'_>, Diagnostics> {
    let (lines, mut tree) = begin(source, false)?;
    let (mut errors, mut lost_names) = (Diagnostics::new(source), Vec::new());
    for line in lines {
        let (span, kept) = (line.span, tree.exprs.len());
        let mut builder = Builder { tree: &mut tree, offset: span.start };
        let statement = match explain::unknown_statement(source, span) {
            Some(unknown) => Err(unknown),
            None => pairs(source, line, Rule::statement).and_then(|pair| builder.statement(pair)),
        };
        match statement {
            Ok(kind) => tree.statements.push(Statement { kind, span }),
            Err(error) => {
                tree.exprs.truncate(kept);
                errors.push(error);
                let (first, rest) = lines::word(span.of(source));
                lost_names.push(if rest.starts_with('=') { first } else { lines::word(rest).0 });
            }
        }
    }
    Ok(Parsed { tree, errors, lost_names })
}

/// Parses a lone expression, which is the last in its tree.
pub fn parse_expression(source: &str) -> Result<(Tree, ExprId), Diagnostics> {
    let (mut lines, mut tree) = begin(source, true)?;
    let root = match lines.pop() {
        Some(line) => {
            let mut builder = Builder { tree: &mut tree, offset: line.span.start };
            pairs(source, line, Rule::lone_expression).and_then(|pair| builder.expr(pair))
        }
        None => Err(Diagnostic::error(Span::default(), "the expression is empty")
            .help("write one such as `sma(close, 20)`")),
    };
    root.map(|root| (tree, root)).map_err(|error| Diagnostics::one(source, error))
}

fn begin(source: &str, whole: bool) -> Result<(Vec<Line>, Tree), Diagnostics> {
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
    let (lines, comments) = lines::split(source, whole);
    Ok((lines, Tree { comments, ..Tree::default() }))
}

pub(super) fn pairs(source: &str, line: Line, rule: Rule) -> Result<Pair<'_, Rule>, Diagnostic> {
    if let Some(fault) = line.fault {
        return Err(fault);
    }
    Grammar::parse(rule, line.span.of(source))
        .map(|mut pairs| next(&mut pairs))
        .map_err(|error| explain::failure(source, line.span, &error))
}

/// A rule's parts, without keywords and punctuation.
fn parts(pair: Pair<'_, Rule>) -> impl DoubleEndedIterator<Item = Pair<'_, Rule>> {
    use Rule::*;
    pair.into_inner().filter(|part| {
        let word = [
            kw_param, kw_input, kw_zone, kw_require, kw_plot, kw_let, kw_set, kw_when, kw_in,
            kw_step,
        ];
        let mark = [assign, comma, open_round, close_round, open_square, close_square];
        !word.contains(&part.as_rule()) && !mark.contains(&part.as_rule())
    })
}

fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Pair<'a, Rule> {
    parts.next().expect("the grammar requires this part")
}

fn unquoted(text: &Pair<Rule>) -> String {
    text.as_str().trim_matches('"').to_owned()
}

struct Builder<'a> {
    tree: &'a mut Tree,
    /// Where in the source the parsed text starts.
    offset: usize,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        Span::new(self.offset + pair.as_span().start(), self.offset + pair.as_span().end())
    }

    fn name(&self, pair: Pair<Rule>) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(&pair) }
    }

    fn statement(&mut self, pair: Pair<Rule>) -> Result<StatementKind, Diagnostic> {
        let rule = pair.as_rule();
        let mut parts = parts(pair);
        let first = next(&mut parts);
        Ok(match rule {
            Rule::param => StatementKind::Param {
                name: self.name(first),
                default: self.literal(next(&mut parts))?,
                range: parts.next().map(|range| self.range(range)).transpose()?,
            },
            Rule::column => StatementKind::Input(self.name(first)),
            Rule::zone => {
                StatementKind::Timezone(Name { text: unquoted(&first), span: self.span(&first) })
            }
            Rule::require => StatementKind::Require(self.expr(first)?),
            Rule::plot => StatementKind::Plot(self.expr(first)?),
            Rule::binding => {
                StatementKind::Let { name: self.name(first), value: self.expr(next(&mut parts))? }
            }
            Rule::setting => StatementKind::Set {
                setting: setting(&self.name(first))?,
                value: self.expr(next(&mut parts))?,
            },
            _ => StatementKind::Rule {
                signal: (Signal::ALL.into_iter().find(|s| s.names().contains(&first.as_str())))
                    .expect("the grammar has the same signals"),
                when: self.expr(next(&mut parts))?,
            },
        })
    }

    fn range(&self, pair: Pair<Rule>) -> Result<RangeClause, Diagnostic> {
        let span = self.span(&pair);
        let mut parts = parts(pair);
        Ok(RangeClause {
            lo: self.literal(next(&mut parts))?,
            hi: self.literal(next(&mut parts))?,
            step: parts.next().map(|step| self.literal(step)).transpose()?,
            span,
        })
    }

    fn literal(&self, pair: Pair<Rule>) -> Result<Literal, Diagnostic> {
        let span = self.span(&pair);
        let sign = if pair.as_str().starts_with('-') { -1.0 } else { 1.0 };
        let (_, value) = self.number(&next(&mut parts(pair).rev()))?;
        Ok(Literal { value: sign * value, span })
    }

    /// Each width is read from the text: going through `f64` would round twice.
    fn number(&self, pair: &Pair<Rule>) -> Result<(f32, f64), Diagnostic> {
        let digits = pair.as_str().replace('_', "");
        match (digits.parse::<f32>(), digits.parse::<f64>()) {
            (Ok(narrow), Ok(wide)) if narrow.is_finite() => Ok((narrow, wide)),
            _ => Err(Diagnostic::error(
                self.span(pair),
                format!("`{}` is too large", clip(pair.as_str())),
            )
            .help("values are 32-bit floats, which end at about 3.4e38")),
        }
    }

    fn expr(&mut self, mut pair: Pair<Rule>) -> Result<ExprId, Diagnostic> {
        // Most levels of precedence hold one operand and no operator.
        while pair.clone().into_inner().len() == 1 {
            pair = next(&mut pair.into_inner());
        }
        let span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::number => ExprKind::Number(self.number(&pair)?.0),
            Rule::name => ExprKind::Name(pair.as_str().to_owned()),
            Rule::text => ExprKind::Text(unquoted(&pair)),
            Rule::group => ExprKind::Group(self.expr(next(&mut parts(pair)))?),
            Rule::call => {
                let mut parts = parts(pair);
                let function = self.name(next(&mut parts));
                let arguments = parts.map(|part| self.expr(part)).collect::<Result<_, _>>()?;
                ExprKind::Call { function, arguments }
            }
            Rule::negation => return self.prefixed(Prefix::Not, pair),
            Rule::signed => return self.prefixed(Prefix::Minus, pair),
            Rule::lagged => return self.lagged(pair),
            _ => return self.chain(pair),
        };
        Ok(self.tree.push(kind, span))
    }

    fn prefixed(&mut self, prefix: Prefix, pair: Pair<Rule>) -> Result<ExprId, Diagnostic> {
        let mut parts = parts(pair).rev();
        let mut operand = self.expr(next(&mut parts))?;
        for operator in parts {
            let span = self.span(&operator).to(self.tree[operand].span);
            operand = self.tree.push(ExprKind::Prefix(prefix, operand), span);
        }
        Ok(operand)
    }

    fn lagged(&mut self, pair: Pair<Rule>) -> Result<ExprId, Diagnostic> {
        let mut lags = parts(pair);
        let mut input = self.expr(next(&mut lags))?;
        for lag in lags {
            let span = self.tree[input].span.to(self.span(&lag));
            let by = self.expr(next(&mut parts(lag)))?;
            input = self.tree.push(ExprKind::Lag { input, by }, span);
        }
        Ok(input)
    }

    /// Operators of one precedence, which group from the left.
    fn chain(&mut self, pair: Pair<Rule>) -> Result<ExprId, Diagnostic> {
        let mut parts = parts(pair);
        let first = self.expr(next(&mut parts))?;
        let mut left = first;
        while let Some(operator) = parts.next() {
            let infix = (Infix::ALL.into_iter().find(|infix| infix.symbol() == operator.as_str()))
                .expect("the grammar has the same operators");
            if infix.compares() && left != first {
                return Err(Diagnostic::error(self.span(&operator), "comparisons do not chain")
                    .help("write `a < b and b < c`"));
            }
            let right = self.expr(next(&mut parts))?;
            let span = self.tree[left].span.to(self.tree[right].span);
            left = self.tree.push(ExprKind::Infix(infix, left, right), span);
        }
        Ok(left)
    }
}

fn setting(name: &Name) -> Result<Setting, Diagnostic> {
    Setting::ALL.into_iter().find(|setting| setting.name() == name.text).ok_or_else(|| {
        let error = Diagnostic::error(name.span, format!("unknown setting `{}`", clip(&name.text)));
        match closest(&name.text, Setting::ALL.map(Setting::name)) {
            Some(meant) => error.suggest(meant),
            None => {
                error.help("the settings are `stop_loss`, `take_profit`, `trail_stop` and `size`")
            }
        }
    })
}
