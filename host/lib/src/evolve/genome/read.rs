//! From a compiled strategy to a genome.

use std::collections::HashMap;

use dsl::builtins;
use dsl::syntax::{ExprId, ExprKind, Prefix, Setting, Signal, StatementKind};

use super::{Expr, Genome, Head, MAX_NODES, Param, call, number};
use crate::Strategy;
use crate::error::{Result, input};

impl Genome {
    /// The strategy's rules, with the changes that were made to its params. `row` gives the
    /// defaults, in place of its own.
    pub fn read(strategy: &Strategy, row: Option<&[f32]>) -> Result<Self> {
        let (program, space) = (strategy.program(), strategy.space()?);
        let (tree, mut genome) = (program.tree(), Self::default());
        // A name's value is `None` if it is too large, which matters only if a rule reads it.
        let mut names = HashMap::new();
        for (at, param) in program.params().iter().enumerate() {
            let (default, range) = (row.unwrap_or(space.defaults())[at], space.ranges()[at]);
            let (name, whole) = (param.name.clone(), param.whole);
            genome.params.push(Param { name, default, range, whole });
            names.insert(&param.name[..], Some(Expr::leaf(Head::Param(at))));
        }
        for statement in &tree.statements {
            match &statement.kind {
                StatementKind::Input(name) => {
                    names.insert(&name.text, Some(Expr::leaf(Head::Input(name.text.clone()))));
                }
                StatementKind::Timezone(zone) => genome.timezone = Some(zone.text.clone()),
                _ => {}
            }
        }

        let (mut exprs, mut made, mut room) = (tree.exprs(), Vec::new(), MAX_NODES);
        for statement in &tree.statements {
            let Some(root) = statement.kind.expr() else { continue };
            for (_, expr) in exprs.by_ref().take(root.index() + 1 - made.len()) {
                let expr = convert(&expr.kind, &names, &mut made);
                made.push(expr.filter(|expr| node_count(expr) <= MAX_NODES));
            }
            let expr = made[root.index()].take();
            let mut counted = |expr: Option<Expr>, joins: usize| {
                let left =
                    expr.as_ref().and_then(|expr| room.checked_sub(node_count(expr) + joins));
                room = left.unwrap_or(0);
                expr.filter(|_| left.is_some()).ok_or_else(|| {
                    input!(
                        "{}: by line {} it has over {MAX_NODES} values and operations, with its \
                         `let`s written out; a search can start only from smaller strategies",
                        strategy.name(),
                        statement.span.position(program.source()).0
                    )
                })
            };
            match &statement.kind {
                StatementKind::Let { name, .. } => {
                    let named = expr.map(|expr| match expr.head {
                        // An alias of a `let` would only make the tree deeper.
                        Head::Let(_) => expr,
                        _ => Expr { head: Head::Let(name.text.clone()), args: vec![expr] },
                    });
                    names.insert(&name.text, named);
                }
                StatementKind::Require(_) => genome.requires.push(counted(expr, 0)?),
                StatementKind::Rule { signal, .. } => {
                    let rule = &mut genome.rules[place(Signal::ALL, signal)];
                    *rule = Some(match rule.take() {
                        Some(earlier) => call("or", [earlier, counted(expr, 1)?]),
                        None => counted(expr, 0)?,
                    });
                }
                StatementKind::Set { setting, .. } => {
                    let at = Signal::ALL.len() + place(Setting::ALL, setting);
                    genome.rules[at] = Some(counted(expr, 0)?);
                }
                _ => {}
            }
        }
        Ok(genome)
    }
}

/// `let` names are not counted, so that writing a genome and reading it again never adds nodes.
pub(super) fn node_count(expr: &Expr) -> usize {
    expr.nodes().filter(|node| !matches!(node.head, Head::Let(_))).count()
}

fn place<T: PartialEq>(all: [T; 4], one: &T) -> usize {
    all.iter().position(|each| each == one).expect("the list is whole")
}

/// One expression, whose operands are taken from `made`.
fn convert(
    kind: &ExprKind,
    names: &HashMap<&str, Option<Expr>>,
    made: &mut [Option<Expr>],
) -> Option<Expr> {
    let mut take = |id: &ExprId| made[id.index()].take();
    let builtin = |name: &str| builtins::find(name).map(|builtin| Head::Call(builtin.name));
    Some(match kind {
        ExprKind::Number(value) => number(*value),
        ExprKind::Text(text) => Expr::leaf(Head::Text(text.clone())),
        ExprKind::Name(name) => match names.get(&name[..]) {
            Some(known) => known.clone()?,
            None => Expr::leaf(builtin(name)?),
        },
        ExprKind::Group(inner) => take(inner)?,
        ExprKind::Prefix(Prefix::Minus, x) => call("neg", [take(x)?]),
        ExprKind::Prefix(Prefix::Not, x) => call("not", [take(x)?]),
        ExprKind::Infix(op, a, b) => call(op.symbol(), [take(a)?, take(b)?]),
        ExprKind::Lag { input, by } => call("delay", [take(input)?, take(by)?]),
        ExprKind::Call { function, arguments } => Expr {
            head: builtin(&function.text)?,
            args: arguments.iter().map(take).collect::<Option<_>>()?,
        },
    })
}
