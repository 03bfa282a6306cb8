//! Arithmetic and tests on a row's metrics, in the syntax of the language.
//!
//! It is worked out in `f64`. What is undefined stays undefined, where the language would give 0:
//! a row with no Sharpe ratio must not pass `sharpe < 1`, or outrank one that lost money.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use dsl::syntax::{Expr, ExprKind, Infix, Prefix, parse_expression};
use dsl::words::clip;

use crate::error::{Error, Result, input, suggestion};
use crate::{Metric, Metrics};

/// Bounds the depth to which evaluation recurses.
const MAX_TERMS: usize = 200;

type Operation = fn(f64, f64) -> f64;

const FUNCTIONS: [(&str, usize, Operation); 5] = [
    ("abs", 1, |x, _| x.abs()),
    ("sqrt", 1, |x, _| x.sqrt()),
    ("log", 1, |x, _| libm::log(x)),
    ("min", 2, f64::min),
    ("max", 2, f64::max),
];

/// Operands are places in the formula's list of terms.
#[derive(Clone, Copy, Debug)]
enum Term {
    Number(f64),
    Metric(Metric),
    Same(usize),
    Prefix(Prefix, usize),
    Infix(Infix, usize, usize),
    Call(Operation, usize, usize),
}

#[derive(Clone, Debug)]
pub(super) struct Formula {
    text: Arc<str>,
    /// The whole is the last.
    terms: Arc<[Term]>,
}

impl Formula {
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Err(input!("expected a metric or an expression of metrics, found nothing"));
        }
        let (tree, _) = parse_expression(text).map_err(|errors| {
            let fault = &errors[0];
            input!("column {}: {}", fault.span.position(text).1, fault.message)
        })?;
        if tree.exprs().len() > MAX_TERMS {
            let found = tree.exprs().len();
            return Err(input!("expected at most {MAX_TERMS} terms, found {found}"));
        }
        let terms = tree.exprs().map(|(_, expr)| term(expr, text)).collect::<Result<_>>()?;
        Ok(Self { text: text.trim().into(), terms })
    }

    /// The metric, if the formula is nothing more.
    pub fn metric(&self) -> Option<Metric> {
        match self.whole() {
            Term::Metric(metric) => Some(metric),
            _ => None,
        }
    }

    fn whole(&self) -> Term {
        let mut term = self.terms[self.terms.len() - 1];
        while let Term::Same(inner) = term {
            term = self.terms[inner];
        }
        term
    }

    pub fn value(&self, metrics: &Metrics) -> Option<f64> {
        self.at(self.terms.len() - 1, metrics)
    }

    fn at(&self, place: usize, metrics: &Metrics) -> Option<f64> {
        let at = |place| self.at(place, metrics);
        let value = match self.terms[place] {
            Term::Number(number) => number,
            Term::Metric(metric) => metrics.get(metric)?,
            Term::Same(inner) => at(inner)?,
            Term::Prefix(Prefix::Minus, x) => -at(x)?,
            Term::Prefix(Prefix::Not, x) => (at(x)? == 0.0).into(),
            Term::Infix(op, a, b) => infix(op, at(a), at(b))?,
            Term::Call(function, a, b) if a == b => function(at(a)?, 0.0),
            Term::Call(function, a, b) => function(at(a)?, at(b)?),
        };
        value.is_finite().then_some(value)
    }
}

fn term(expr: &Expr, text: &str) -> Result<Term> {
    let quoted = clip(expr.span.of(text));
    Ok(match &expr.kind {
        // The tree has it as an `f32`, in which 0.3 is more than a drawdown of 0.3.
        &ExprKind::Number(narrow) => {
            Term::Number(expr.span.of(text).replace('_', "").parse().unwrap_or(narrow.into()))
        }
        ExprKind::Name(name) => Term::Metric(name.parse()?),
        ExprKind::Group(inner) => Term::Same(inner.index()),
        &ExprKind::Prefix(op, x) => Term::Prefix(op, x.index()),
        &ExprKind::Infix(op, a, b) => Term::Infix(op, a.index(), b.index()),
        ExprKind::Lag { .. } => return Err(input!("`{quoted}`: a metric has no earlier values")),
        ExprKind::Text(_) => return Err(input!("expected a metric or a number, found `{quoted}`")),
        ExprKind::Call { function, arguments } => {
            let name = &function.text;
            let known = FUNCTIONS.iter().find(|known| known.0 == name);
            let &(_, count, function) = known.ok_or_else(|| {
                let names = FUNCTIONS.iter().map(|known| known.0);
                input!(
                    "there is no function `{}` of metrics; {}",
                    clip(name),
                    suggestion(name, names)
                )
            })?;
            if arguments.len() != count {
                let expected = ["one argument", "two arguments"][count - 1];
                return Err(input!("`{quoted}`: expected {expected}, found {}", arguments.len()));
            }
            Term::Call(function, arguments[0].index(), arguments[count - 1].index())
        }
    })
}

fn infix(op: Infix, a: Option<f64>, b: Option<f64>) -> Option<f64> {
    // One side can settle these, even if the other is undefined.
    let either_is = |truth| [a, b].iter().flatten().any(|&x| (x != 0.0) == truth);
    Some(match op {
        Infix::Or if either_is(true) => 1.0,
        Infix::And if either_is(false) => 0.0,
        Infix::Or => a.and(b).map(|_| 0.0)?,
        Infix::And => a.and(b).map(|_| 1.0)?,
        Infix::Gt => (a? > b?).into(),
        Infix::Lt => (a? < b?).into(),
        Infix::Ge => (a? >= b?).into(),
        Infix::Le => (a? <= b?).into(),
        Infix::Eq => (a? == b?).into(),
        Infix::Ne => (a? != b?).into(),
        Infix::Add => a? + b?,
        Infix::Sub => a? - b?,
        Infix::Mul => a? * b?,
        Infix::Div => a? / b?,
    })
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

/// A test that a row must pass to be ranked, parsed from text such as `max_drawdown < 0.3`.
#[derive(Clone, Debug)]
pub struct Filter(Formula);

impl Filter {
    /// Whether a row passes. It does not if the answer hangs on a metric that it lacks.
    pub fn passes(&self, metrics: &Metrics) -> bool {
        self.0.value(metrics).is_some_and(|value| value != 0.0)
    }
}

impl FromStr for Filter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let formula = Formula::parse(text)?;
        match formula.whole() {
            Term::Metric(Metric::Ruined) | Term::Prefix(Prefix::Not, _) => {}
            Term::Infix(op, ..) if op.compares() || matches!(op, Infix::And | Infix::Or) => {}
            _ => {
                let found = clip(text);
                return Err(input!(
                    "expected a test such as `max_drawdown < 0.3`, found `{found}`"
                ));
            }
        }
        Ok(Self(formula))
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use vm::record::{Terms, Totals};

    use super::*;
    use crate::metrics::Basis;

    /// It never lost, so it has no profit factor.
    fn metrics() -> Metrics {
        let terms = Terms { cash: 100.0, fee: 0.0, slippage: 0.0, from: 0, to: 10 };
        let totals =
            Totals { final_equity: 150.0, max_drawdown: 0.3, trades: 16, ..Totals::default() };
        Metrics::new(totals, Basis::new(&terms, 365.0))
    }

    #[test]
    fn arithmetic_has_the_languages_precedence_and_no_stand_in_for_the_undefined() {
        for (text, expected) in [
            ("total_return * sqrt(trades) - 1_0 / -(2 + 3)", Some(4.0)),
            ("min(trades, 5) + max(1, abs(-2)) + log(1)", Some(7.0)),
            ("trades / 0", None),
            ("max(profit_factor, 1)", None),
        ] {
            assert_eq!(Formula::parse(text).unwrap().value(&metrics()), expected, "{text}");
        }
    }

    #[test]
    fn a_test_that_hangs_on_an_absent_metric_fails() {
        for (text, expected) in [
            ("max_drawdown >= 0.3 and not ruined", true),
            ("max_drawdown < 0.3", false),
            ("profit_factor < 2", false),
            ("not (profit_factor < 2)", false),
            ("profit_factor > 2 or trades == 16", true),
            ("not (profit_factor > 2 and trades != 16)", true),
        ] {
            assert_eq!(text.parse::<Filter>().unwrap().passes(&metrics()), expected, "{text}");
        }
    }

    #[test]
    fn each_slip_is_named() {
        for (text, expected) in [
            (" ", "found nothing"),
            ("sharp > 1", "did you mean `sharpe`?"),
            ("sharpe >", "column "),
            ("sharpe[1] > 0", "no earlier values"),
            ("sma(sharpe, 3) > 0", "no function `sma`"),
            ("min(sharpe) > 0", "expected two arguments, found 1"),
            ("sharpe + 1", "expected a test"),
            (&"1 + ".repeat(150).chars().chain(['1']).collect::<String>(), "at most 200 terms"),
        ] {
            let refusal = text.parse::<Filter>().unwrap_err().to_string();
            assert!(refusal.contains(expected), "{text}: {refusal}");
        }
    }
}
