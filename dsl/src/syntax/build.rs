//! From the parser's pairs to the statements and expressions of the tree.

use pest::iterators::Pair;

use super::{
    ExprId, ExprKind, Function, Infix, Literal, Name, Prefix, RangeClause, Rule, Setting, Signal,
    StatementKind, Tree,
};
use crate::diagnostic::{Diagnostic, Span};
use crate::words::{clip, closest};

/// What one line holds.
pub(super) enum Item {
    Statement(StatementKind),
    /// A function's name and arguments, before its `{`.
    Head(Name, Vec<Name>),
    Return(ExprId),
    /// A `}`.
    End,
}

/// A rule's parts, without keywords and punctuation.
fn parts(pair: Pair<'_, Rule>) -> impl DoubleEndedIterator<Item = Pair<'_, Rule>> {
    use Rule::*;
    pair.into_inner().filter(|part| {
        let word = [
            kw_param, kw_input, kw_zone, kw_require, kw_plot, kw_let, kw_set, kw_when, kw_in,
            kw_step, kw_var, kw_def, kw_return,
        ];
        let mark = [assign, becomes, comma, open_round, close_round, open_square, close_square];
        !word.contains(&part.as_rule()) && !mark.contains(&part.as_rule())
    })
}

pub(super) fn next<'a>(parts: &mut impl Iterator<Item = Pair<'a, Rule>>) -> Pair<'a, Rule> {
    parts.next().expect("the grammar requires this part")
}

fn unquoted(text: &Pair<Rule>) -> String {
    text.as_str().trim_matches('"').to_owned()
}

pub(super) struct Builder<'a> {
    pub tree: &'a mut Tree,
    /// Where in the source the parsed text starts.
    pub offset: usize,
}

impl Builder<'_> {
    fn span(&self, pair: &Pair<Rule>) -> Span {
        Span::new(self.offset + pair.as_span().start(), self.offset + pair.as_span().end())
    }

    fn name(&self, pair: Pair<Rule>) -> Name {
        Name { text: pair.as_str().to_owned(), span: self.span(&pair) }
    }

    pub fn item(&mut self, pair: Pair<Rule>) -> Result<Item, Diagnostic> {
        match pair.as_rule() {
            Rule::function => self.function(pair),
            Rule::result => self.expr(next(&mut parts(pair))).map(Item::Return),
            Rule::end => Ok(Item::End),
            _ => self.statement(pair).map(Item::Statement),
        }
    }

    fn function(&mut self, pair: Pair<Rule>) -> Result<Item, Diagnostic> {
        let mut all = parts(pair);
        let name = self.name(next(&mut all));
        let arguments = parts(next(&mut all)).map(|argument| self.name(argument)).collect();
        let rest = next(&mut all);
        if rest.as_rule() == Rule::open_curly {
            return Ok(Item::Head(name, arguments));
        }
        let function = Function { name, arguments, body: Vec::new(), result: self.expr(rest)? };
        Ok(Item::Statement(StatementKind::Def(function)))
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
            Rule::column => StatementKind::Input {
                name: self.name(first),
                empty: parts.next_back().map(|number| self.literal(number)).transpose()?,
            },
            Rule::zone => {
                StatementKind::Timezone(Name { text: unquoted(&first), span: self.span(&first) })
            }
            Rule::require => StatementKind::Require(self.expr(first)?),
            Rule::plot => StatementKind::Plot(self.expr(first)?),
            Rule::binding => {
                StatementKind::Let { name: self.name(first), value: self.expr(next(&mut parts))? }
            }
            Rule::variable => {
                StatementKind::Var { name: self.name(first), start: self.expr(next(&mut parts))? }
            }
            Rule::assignment => StatementKind::Assign {
                name: self.name(first),
                value: self.expr(next(&mut parts))?,
                when: parts.next().map(|test| self.expr(test)).transpose()?,
            },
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

    pub fn expr(&mut self, mut pair: Pair<Rule>) -> Result<ExprId, Diagnostic> {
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
