//! Finds the params that are only ever a length or a delay.

use crate::builtins::{self, Kind};
use crate::graph::{Graph, Node, NodeId};
use crate::program::Param;
use crate::syntax::{ExprId, ExprKind, StatementKind, Tree};

/// Sets [`Param::whole`]. Uses in `require` and `plot` are ignored: `require fast < slow` should not
/// make lengths fractional, and a plot must not change a sweep's rows.
pub(super) fn mark(
    tree: &Tree,
    graph: &Graph,
    nodes: &[Option<NodeId>],
    value: Option<ExprId>,
    params: &mut [Param],
) {
    let (mut as_length, mut otherwise) = (0u32, 0u32);
    let mut used = |expr: ExprId, kind: Kind| {
        if let Some(&Node::Param(index)) = nodes[expr.index()].map(|node| graph.node(node)) {
            match kind {
                Kind::Length | Kind::Delay => as_length |= 1 << index,
                _ => otherwise |= 1 << index,
            }
        }
    };

    let mut parts = Vec::new();
    let mut done = 0;
    for statement in &tree.statements {
        let Some(root) = statement.kind.expr() else { continue };
        match statement.kind {
            StatementKind::Require(_) | StatementKind::Plot(_) => {}
            StatementKind::Let { .. } => parts.push(tree.between(done, root)),
            _ => {
                parts.push(tree.between(done, root));
                used(root, Kind::Series);
            }
        }
        done = root.index() + 1;
    }
    parts.extend(value.map(|root| tree.between(done, root)));

    for expr in parts.into_iter().flatten() {
        match expr.kind {
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Text(_) | ExprKind::Group(_) => {}
            ExprKind::Prefix(_, x) => used(x, Kind::Series),
            ExprKind::Infix(_, a, b) => {
                used(a, Kind::Series);
                used(b, Kind::Series);
            }
            ExprKind::Lag { input, by } => {
                used(input, Kind::Series);
                used(by, Kind::Delay);
            }
            ExprKind::Call { ref function, ref arguments } => {
                let kinds = builtins::find(&function.text).map_or(&[][..], |f| f.arguments);
                arguments.iter().zip(kinds).for_each(|(&expr, argument)| used(expr, argument.kind));
            }
        }
    }
    for (index, param) in params.iter_mut().enumerate().take(u32::BITS as usize) {
        param.whole = (as_length & !otherwise) >> index & 1 == 1;
    }
}
