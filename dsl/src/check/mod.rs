//! From source text to a checked program.

mod bounds;
mod expression;
mod functions;
mod longer;
mod lower;
mod names;
mod unknown;
mod variables;
mod warnings;
mod whole;

use lower::Lowering;

use crate::diagnostic::{Diagnostic, Diagnostics, Span};
use crate::program::{Expression, Program};
use crate::syntax::{self, ExprKind, Parsed, StatementKind};

/// Compiles a strategy, or gives all that is wrong with it.
pub fn compile(source: &str) -> Result<Program, Diagnostics> {
    let Parsed { tree, errors, lost_names, .. } = syntax::read(source)?;
    if tree.statements.is_empty() && errors.is_empty() {
        let error = Diagnostic::error(Span::default(), "the strategy is empty")
            .help("start with a rule such as `enter_long when close > sma(close, 50)`");
        return Err(Diagnostics::one(source, error));
    }
    let mut lowering = Lowering::new(source, &tree, errors);
    lowering.names.lost.extend(lost_names);
    lowering.statements();
    let mut program = finish(lowering)?;
    program.warnings = warnings::of(&program);
    Ok(program)
}

/// Compiles a lone expression, below any `let`, `var`, `:=` and `def` lines that it needs. Its free
/// names become params, in the order of their first use.
pub fn compile_expression(source: &str) -> Result<Expression, Diagnostics> {
    compile_expression_with(source, &[])
}

/// As [`compile_expression`], with some of the names taken as inputs.
pub fn compile_expression_with(source: &str, inputs: &[&str]) -> Result<Expression, Diagnostics> {
    let (tree, root) = syntax::read_script(source)?;
    let mut lowering = Lowering::new(source, &tree, Diagnostics::new(source));
    lowering.lone = true;
    for &name in inputs {
        let named = |kind: &ExprKind| matches!(kind, ExprKind::Name(used) if used == name);
        let used = tree.exprs().find(|(_, expr)| named(&expr.kind));
        lowering.input(name, used.map_or_else(Span::default, |(_, expr)| expr.span), None);
    }
    for line in &tree.statements {
        use StatementKind::{Assign, Def, Let, Var};
        if !matches!(line.kind, Let { .. } | Var { .. } | Assign { .. } | Def(_)) {
            lowering.errors.push(
                Diagnostic::error(line.span, "this line belongs in a strategy")
                    .help("an expression can follow only `let`, `var`, `:=` and `def` lines"),
            );
        }
    }
    lowering.statements();
    lowering.expression(root);
    lowering.program.bound_inputs = inputs.iter().map(|&name| name.into()).collect();
    lowering.program.lone_value = Some(root);
    Ok(Expression { program: finish(lowering)? })
}

/// The checks that need the whole graph.
fn finish(mut lowering: Lowering) -> Result<Program, Diagnostics> {
    lowering.program.graph.propagate();
    lowering.recheck_longer_bars();
    let Lowering { tree, mut program, uses, mut errors, .. } = lowering;
    uses.mark(&mut program.params);
    program.tree = tree.clone();
    bounds::check_declared(&program, &mut errors);
    if errors.is_empty() { Ok(program) } else { Err(errors) }
}
