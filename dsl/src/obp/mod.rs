//! Export to OBP1, the bytecode of the itch-orderbook project's stack machine.
//!
//! A file that this writes passes every check of that project's loader. What the machine cannot
//! express is refused, with the expression that needs it.

mod code;
mod file;
mod lacks;
mod warmup;

use code::Emitter;
use file::Fault;
use rustc_hash::FxHashSet;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::{Binary, Node, NodeId, Window};
use crate::program::Program;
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
            !program.requires.is_empty(),
            "OBP1 has no `require`, so its machine will accept any values for the params",
        ),
    ];
    let notes = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    Ok(Export { bytes: file.bytes(&program.params, defaults), notes })
}

/// The first expression in use that needs a node. The warm-up's nodes have none, and get the last.
fn span(program: &Program, reached: &[bool], node: NodeId) -> Span {
    let graph = &program.graph;
    let mut needs = vec![false; graph.ids().len()];
    for id in graph.ids().filter(|id| reached[id.index()]) {
        needs[id.index()] = id == node || graph.node(id).inputs().iter().any(|x| needs[x.index()]);
    }
    let user = program.passages.iter().find(|passage| needs[passage.node.index()]);
    let last = program.tree.statements.last().map(|statement| statement.span);
    user.map(|passage| passage.span).or(last).unwrap_or_default()
}
