//! Things that are allowed, and probably not meant.

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::fixed::Fixed;
use crate::graph::{NodeId, Varies};
use crate::interval::{Interval, Intervals};
use crate::program::Program;
use crate::space::Axis;
use crate::syntax::{Setting, Signal, StatementKind};

pub(super) fn of(program: &Program) -> Diagnostics {
    let mut warnings = Diagnostics::new(&program.source);
    entries(program, &mut warnings);
    unused_params(program, &mut warnings);
    for setting in [Setting::StopLoss, Setting::TakeProfit, Setting::TrailStop] {
        fraction(program, setting, &mut warnings);
    }
    warnings
}

fn entries(program: &Program, warnings: &mut Diagnostics) {
    let (rules, statements) = (&program.rules, &program.tree.statements);
    if rules.enter_long.is_none() && rules.enter_short.is_none() {
        let span = statements.last().map_or(Span::default(), |statement| statement.span);
        warnings.push(
            Diagnostic::warning(span, "the strategy has no entry rule, so it never trades")
                .help("add `enter_long when ...` or `enter_short when ...`"),
        );
    }
    let protected = [rules.stop_loss, rules.take_profit, rules.trail_stop]
        .into_iter()
        .flatten()
        .any(|node| extent(program, node).is_none_or(|extent| extent.hi > 0.0));
    let sides = [
        (Signal::EnterLong, rules.exit_long, "long"),
        (Signal::EnterShort, rules.exit_short, "short"),
    ];
    for (entry, exit, side) in sides {
        let line = statements
            .iter()
            .find(|s| matches!(s.kind, StatementKind::Rule { signal, .. } if signal == entry));
        if let Some(line) = line.filter(|_| exit.is_none() && !protected) {
            let message = format!("nothing closes a {side} position before the last bar");
            warnings.push(Diagnostic::warning(line.span, message).help(format!(
                "add `exit_{side} when ...` or a stop; an opposite entry alone closes nothing"
            )));
        }
    }
}

fn unused_params(program: &Program, warnings: &mut Diagnostics) {
    let roots = program.rules.nodes().chain(program.requires.iter().map(|require| require.node));
    let used = roots.fold(0, |used, node| used | program.graph.params(node));
    for (index, param) in program.params.iter().enumerate() {
        if used >> index & 1 == 0 {
            warnings.push(
                Diagnostic::warning(param.span, format!("param `{}` is unused", param.name))
                    .help("no rule or setting reads it, so sweeping it only repeats results"),
            );
        }
    }
}

fn fraction(program: &Program, setting: Setting, warnings: &mut Diagnostics) {
    let last = program.tree.statements.iter().rev().find_map(|statement| match statement.kind {
        StatementKind::Set { setting: set, value } if set == setting => Some(value),
        _ => None,
    });
    let Some(expr) = last else { return };
    let (node, span, name) = (program.node(expr), program.tree[expr].span, setting.name());

    // A target can well be a gain of 100% or more.
    let largest = extent(program, node).map_or(0.0, |extent| extent.hi);
    if setting != Setting::TakeProfit && (1.0..f32::MAX).contains(&largest) {
        let verb = if program.graph.params(node) == 0 { "is" } else { "can be" };
        let message = format!("`{name}` {verb} {largest}, which is the whole price or more");
        let help = format!("it is a fraction: for {largest}%, write {}", largest / 100.0);
        warnings.push(Diagnostic::warning(span, message).help(help));
    }
}

/// The values of a node over the defaults and the declared ranges, if it is fixed for a row.
fn extent(program: &Program, node: NodeId) -> Option<Interval> {
    if program.graph.varies(node) != Varies::Row {
        return None;
    }
    let mut fixed = Fixed::new(&program.graph, [node]);
    fixed.set_row(&program.defaults());
    let mut intervals = Intervals::new(&program.graph, [node]);
    intervals.set_params(|index| {
        let axis = Axis::declared(&program.params[index]);
        axis.interval((0, axis.len() - 1))
    });
    let (default, Interval { lo, hi }) = (fixed.value(node), intervals.of(node));
    Some(Interval { lo: lo.min(default), hi: hi.max(default) })
}
