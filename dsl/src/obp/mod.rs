//! Export to OBP1, the bytecode of the itch-orderbook project's stack machine.
//!
//! A file that this writes passes every check of that project's loader. What the machine cannot
//! express is refused, with the expression that needs it.

mod code;
mod file;
mod lacks;
mod reversal;
mod warmup;

use code::Emitter;
use file::Fault;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::{AfterFill, Binary, Node, NodeId, Rules, TradeState, Window};
use crate::program::Program;
use crate::syntax::{Signal, StatementKind};
use crate::words::clip;

/// Finding the place of each takes a pass over the strategy.
const MAX_FAULTS: usize = 40;

#[derive(Clone, Debug)]
pub struct Export {
    pub bytes: Vec<u8>,
    /// Where the other machine will not behave as Warpsweep does.
    pub notes: Vec<&'static str>,
}

/// Writes a strategy with `defaults` for its params. Its windows have room for the declared ranges.
/// `warmup` takes the place of the strategy's own, which otherwise follows the params.
pub fn export(
    program: &Program,
    defaults: &[f32],
    warmup: Option<u32>,
) -> Result<Export, Diagnostics> {
    let (mut graph, mut rules) = (program.graph.clone(), program.rules);
    let first_bar = match warmup {
        Some(bars) => (bars > 0).then(|| graph.number(bars as f32)),
        None => warmup::first_bar(program, defaults, &mut graph),
    };
    if let Some(first_bar) = first_bar {
        let bar = graph.add(Node::BarIndex);
        let warm = graph.binary(Binary::Ge, bar, first_bar);
        for entry in [&mut rules.enter_long, &mut rules.enter_short] {
            *entry = entry.map(|signal| graph.binary(Binary::And, signal, warm));
        }
    }

    let (file, faults) = Emitter::new(program, defaults, &graph, &rules).emit();
    let mut errors = Diagnostics::new(&program.source);
    let reached = graph.reached(rules.nodes());
    let mut places = Vec::new();
    let mut lacking = FxHashSet::default();
    let is_new = |(_, fault): &(_, Fault)| match *fault {
        Fault::Lacks { name, .. } => lacking.insert(name),
        _ => true,
    };
    for (node, fault) in faults.into_iter().rev().filter(is_new).take(MAX_FAULTS) {
        // A shorthand may need several things that the machine lacks.
        let place = span(program, &reached, node);
        if !places.contains(&place) {
            places.push(place);
            errors.push(fault.at(place));
        }
    }
    for (entry, side) in reversal::reversing_sides(&program.graph, &program.rules) {
        errors.push(reversal_error(program, entry, side));
    }
    if let Some(span) = restated_setting(program).filter(|_| errors.is_empty()) {
        errors.push(
            Diagnostic::error(span, "OBP1's machine does not work a stop or a target out again after a fill")
                .help("write `entry_price[0]` and `position[0]` here, so that the backtest also waits for the close"),
        );
    }
    for param in program.params.iter().filter(|param| param.name.len() > u16::MAX.into()) {
        let message = format!("the name `{}` is too long for OBP1", clip(&param.name));
        errors.push(Diagnostic::error(param.span, message));
    }
    if !errors.is_empty() {
        return Err(errors);
    }

    let used =
        |kind: fn(&Node) -> bool| graph.ids().any(|id| reached[id.index()] && kind(graph.node(id)));
    let notes = [
        (
            used(|node| matches!(node, Node::Recurrence { .. })),
            "an OBP1 machine starts `ema`, `rsi` and `atr` from one sample and works in 32 bits, \
             so their early values will differ, and later ones in the last digits",
        ),
        (
            used(|node| matches!(node, Node::Window { kind: Window::Sma | Window::Stddev, .. })),
            "an OBP1 machine sums `sma` and `stddev` in 32 bits, so a close comparison can fall \
             the other way",
        ),
        (
            used(|node| matches!(node, Node::State(TradeState::Equity))),
            "`equity` is the machine's account in whole units, so start it with the backtest's cash",
        ),
        (
            !program.requires.is_empty(),
            "OBP1 has no `require`, so its machine will accept any values for the params",
        ),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    Ok(Export { bytes: file.bytes(&program.params, defaults), notes })
}

/// The first protective setting whose value an entry's fill changes.
fn restated_setting(program: &Program) -> Option<Span> {
    let (graph, mut follows) = (&program.graph, Vec::new());
    for id in graph.ids() {
        let node = graph.node(id);
        let reads =
            matches!(node, Node::State(_)) || node.inputs().iter().any(|x| follows[x.index()]);
        follows.push(reads && graph.after_fill(id) == AfterFill::Again);
    }
    let Rules { stop_loss, take_profit, trail_stop, .. } = program.rules;
    let node =
        [stop_loss, take_profit, trail_stop].into_iter().flatten().find(|x| follows[x.index()])?;
    program.passages.iter().rfind(|passage| passage.node == node).map(|passage| passage.span)
}

fn reversal_error(program: &Program, entry: Signal, side: &str) -> Diagnostic {
    let is_entry =
        |kind: &_| matches!(*kind, StatementKind::Rule { signal, .. } if signal == entry);
    let rule = program.tree.statements.iter().find(|statement| is_entry(&statement.kind));
    let message = format!(
        "this entry can reverse a {side} on the bar of its exit, which OBP1's machine never does"
    );
    Diagnostic::error(rule.map(|rule| rule.span).unwrap_or_default(), message).help(
        "add `and position == 0` to each of this side's entries, so that the backtest also waits \
         until it is flat",
    )
}

/// The first expression in use that needs a node. The warm-up's nodes have none, and get the last.
fn span(program: &Program, reached: &[bool], node: NodeId) -> Span {
    let last = program.tree.statements.last().map(|statement| statement.span);
    program.first_reader(node, reached).or(last).unwrap_or_default()
}
