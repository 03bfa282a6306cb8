//! From source text to a checked program.

mod bounds;
mod longer;
mod lower;
mod names;
mod warnings;
mod whole;

use lower::Lowering;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::graph::Node;
use crate::program::{Expression, Program};
use crate::syntax::{self, ExprId, ExprKind, Name, Parsed, Tree};

/// Compiles a strategy, or gives all that is wrong with it.
pub fn compile(source: &str) -> Result<Program, Diagnostics> {
    let Parsed { tree, errors, lost_names } = syntax::read(source)?;
    if tree.statements.is_empty() && errors.is_empty() {
        let error = Diagnostic::error(Span::default(), "the strategy is empty")
            .help("start with a rule such as `enter_long when close > sma(close, 50)`");
        return Err(Diagnostics::one(source, error));
    }
    let mut lowering = Lowering::new(&tree, errors);
    lowering.names.lost.extend(lost_names);
    lowering.statements();
    let mut program = finish(source, &tree, lowering, None)?;
    program.warnings = warnings::of(&program);
    Ok(program)
}

/// Compiles a lone expression. Its free names become params, in the order of their first use.
pub fn compile_expression(source: &str) -> Result<Expression, Diagnostics> {
    compile_expression_with(source, &[])
}

/// As [`compile_expression`], with some of the names taken as inputs.
pub fn compile_expression_with(source: &str, inputs: &[&str]) -> Result<Expression, Diagnostics> {
    let (tree, root) = syntax::parse_expression(source)?;
    let mut lowering = Lowering::new(&tree, Diagnostics::new(source));
    for &name in inputs {
        let named = |kind: &ExprKind| matches!(kind, ExprKind::Name(used) if used == name);
        let used = tree.exprs().find(|(_, expr)| named(&expr.kind));
        let node = Some(lowering.program.graph.add(Node::Input(name.into())));
        let span = used.map_or_else(Span::default, |(_, expr)| expr.span);
        lowering.names.define(name, span, node, &mut lowering.errors);
    }
    for (_, expr) in tree.exprs() {
        if let ExprKind::Name(name) = &expr.kind {
            lowering.declare_if_free(name, expr.span);
        }
    }
    lowering.expressions_through(root);
    for ((_, expr), node) in tree.exprs().zip(&lowering.nodes) {
        if let ExprKind::Name(name) | ExprKind::Call { function: Name { text: name, .. }, .. } =
            &expr.kind
            && let Some(Node::State(_) | Node::Held(..)) =
                node.map(|node| lowering.program.graph.node(node))
        {
            lowering.errors.push(
                Diagnostic::error(expr.span, format!("`{name}` has a value only in a strategy"))
                    .help("a lone expression reads the bars, and has no account"),
            );
        }
    }
    lowering.program.bound_inputs = inputs.iter().map(|&name| name.into()).collect();
    Ok(Expression { program: finish(source, &tree, lowering, Some(root))?, root })
}

/// The checks that need the whole graph. `value` is the root of a lone expression.
fn finish(
    source: &str,
    tree: &Tree,
    lowering: Lowering,
    value: Option<ExprId>,
) -> Result<Program, Diagnostics> {
    let Lowering { mut program, nodes, mut errors, .. } = lowering;
    whole::mark(tree, &program.graph, &nodes, value, &mut program.params);
    (program.source, program.tree) = (source.to_owned(), tree.clone());
    // Only an expression with an error lacks a node, and then the program is dropped.
    program.nodes = nodes.into_iter().flatten().collect();
    bounds::check_declared(&program, &mut errors);
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}
