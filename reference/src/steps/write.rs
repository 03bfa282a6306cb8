//! Goes down a strategy's lines, and writes out each call as it comes.

use std::collections::HashMap;

use data::{Clock, Interval};
use dsl::syntax::{ExprId, ExprKind, Function, Statement, StatementKind, Tree};
use dsl::{Program, builtins};

use super::{Frame, Op, Step, Steps};

#[derive(Clone, Copy)]
enum Named {
    Step(usize),
    /// Its place among the variables, and the step of its starting expression.
    Variable(usize, usize),
}

/// The names that an expression can see.
#[derive(Default)]
struct Scope<'a> {
    /// Those of its function or its shorthand.
    own: HashMap<&'a str, Named>,
    /// It also sees what the strategy defines above this line, counted from 0.
    line: usize,
    in_function: bool,
    /// The call that a shorthand's expressions stand for.
    shorthand: Option<ExprId>,
}

struct Writer<'a> {
    program: &'a Program,
    steps: Steps,
    /// Params and inputs.
    everywhere: HashMap<&'a str, Op>,
    /// The strategy's own, each with its line.
    names: HashMap<&'a str, (usize, Named)>,
    functions: HashMap<&'a str, (usize, &'a Function)>,
}

pub(super) fn steps(program: &Program) -> Steps {
    let (steps, everywhere, names, functions) = Default::default();
    let (mut writer, tree) =
        (Writer { program, steps, everywhere, names, functions }, program.tree());
    let params = program.params().iter().enumerate().map(|(at, p)| (&*p.name, Op::Param(at)));
    let bound = program.bound_inputs().iter().map(|name| (&**name, Op::Input(name.clone(), None)));
    writer.everywhere.extend(params.chain(bound));
    for statement in &tree.statements {
        match &statement.kind {
            StatementKind::Input { name, empty } => {
                let empty = empty.map(|number| dsl::space::narrow(number.value));
                writer.everywhere.insert(&name.text, Op::Input(name.text.clone(), empty));
            }
            StatementKind::Timezone(name) => writer.steps.zone = name.text.parse().ok(),
            _ => {}
        }
    }
    for (line, statement) in tree.statements.iter().enumerate() {
        writer.statement(statement, &mut Scope { line, ..Scope::default() });
    }
    if let Some(value) = program.lone_value() {
        writer.expression(tree, value, &Scope { line: usize::MAX, ..Scope::default() });
    }
    writer.steps
}

impl<'a> Writer<'a> {
    fn statement(&mut self, statement: &'a Statement, scope: &mut Scope<'a>) {
        let tree = self.program.tree();
        let (name, named) = match statement.kind {
            StatementKind::Let { ref name, value } => {
                (name, Named::Step(self.expression(tree, value, scope)))
            }
            StatementKind::Var { ref name, start: expr } => {
                let start = self.expression(tree, expr, scope);
                let variable = self.steps.variables.len();
                let step = self.push(Op::Var(variable), vec![start], expr);
                self.steps.variables.push(step);
                (name, Named::Variable(variable, start))
            }
            StatementKind::Assign { ref name, value: expr, when } => {
                let value = self.expression(tree, expr, scope);
                let when = match when {
                    Some(test) => self.expression(tree, test, scope),
                    None => self.push(Op::Number(1.0), Vec::new(), expr),
                };
                if let Some(Named::Variable(variable, _)) = self.named(&name.text, scope) {
                    let inputs = vec![self.steps.variables[variable], value, when];
                    self.steps.variables[variable] = self.push(Op::Assign, inputs, expr);
                }
                return;
            }
            StatementKind::Def(ref function) => {
                self.functions.insert(&function.name.text, (scope.line, function));
                return;
            }
            StatementKind::Rule { signal, when } => {
                let step = self.expression(tree, when, scope);
                return self.steps.rules.push((signal, step));
            }
            StatementKind::Set { setting, value } => {
                let step = self.expression(tree, value, scope);
                self.steps.settings.retain(|&(earlier, _)| earlier != setting);
                return self.steps.settings.push((setting, step));
            }
            StatementKind::Require(expr) | StatementKind::Plot(expr) => {
                self.expression(tree, expr, scope);
                return;
            }
            StatementKind::Param { .. }
            | StatementKind::Input { .. }
            | StatementKind::Timezone(_) => return,
        };
        if scope.in_function {
            scope.own.insert(&name.text, named);
        } else {
            self.names.insert(&name.text, (scope.line, named));
        }
    }

    fn named(&self, name: &str, scope: &Scope) -> Option<Named> {
        let above = self.names.get(name).filter(|(line, _)| *line < scope.line);
        scope.own.get(name).or(above.map(|(_, named)| named)).copied()
    }

    /// The step with an expression's value.
    fn expression(&mut self, tree: &Tree, root: ExprId, scope: &Scope) -> usize {
        let mut made = HashMap::new();
        for (id, part) in tree.parts(root) {
            let first = self.steps.list.len();
            let step = self.part(tree, &part.kind, &made, scope, scope.shorthand.unwrap_or(id));
            if scope.shorthand.is_none() && step >= first {
                self.steps.list[step].inner = false;
            }
            if scope.shorthand.is_none() && !scope.in_function {
                self.steps.outer.push((id, step));
            }
            made.insert(id, step);
        }
        made[&root]
    }

    /// `made` has the steps of its operands.
    fn part(
        &mut self,
        tree: &Tree,
        kind: &ExprKind,
        made: &HashMap<ExprId, usize>,
        scope: &Scope,
        expr: ExprId,
    ) -> usize {
        let named = |id: &ExprId| match &tree[*id].kind {
            ExprKind::Name(name) => self.named(name, scope),
            _ => None,
        };
        let (op, inputs) = match kind {
            ExprKind::Number(value) => (Op::Number(*value), vec![]),
            ExprKind::Name(name) => match (self.named(name, scope), self.everywhere.get(&**name)) {
                (Some(Named::Step(step)), _) => return step,
                (Some(Named::Variable(variable, _)), _) => return self.steps.variables[variable],
                (None, Some(op)) if scope.shorthand.is_none() => (op.clone(), vec![]),
                (None, _) => return self.builtin(name, vec![], expr),
            },
            ExprKind::Text(text) => {
                (Op::Interval(text.parse().expect("the compiler has checked it")), vec![])
            }
            ExprKind::Group(inner) => return made[inner],
            ExprKind::Prefix(prefix, x) => (Op::Prefix(*prefix), vec![made[x]]),
            ExprKind::Infix(infix, a, b) => (Op::Infix(*infix), vec![made[a], made[b]]),
            ExprKind::Lag { input, by } => match named(input) {
                Some(Named::Variable(variable, start)) => {
                    (Op::Past(variable), vec![start, made[input], made[by]])
                }
                _ => (Op::Builtin("delay".into()), vec![made[input], made[by]]),
            },
            ExprKind::Call { function, arguments } => {
                let inputs = arguments.iter().map(|id| made[id]).collect();
                return match self.functions.get(&*function.text) {
                    Some(&(line, own)) if line < scope.line => self.call(line, own, inputs),
                    _ => self.builtin(&function.text, inputs, expr),
                };
            }
        };
        self.push(op, inputs, expr)
    }

    fn call(&mut self, line: usize, function: &'a Function, inputs: Vec<usize>) -> usize {
        let names = function.arguments.iter().map(|name| &*name.text);
        let own = names.zip(inputs.into_iter().map(Named::Step)).collect();
        let mut scope = Scope { own, line, in_function: true, shorthand: None };
        function.body.iter().for_each(|statement| self.statement(statement, &mut scope));
        self.expression(self.program.tree(), function.result, &scope)
    }

    fn builtin(&mut self, name: &str, inputs: Vec<usize>, call: ExprId) -> usize {
        if let Some(&Op::Interval(interval)) = inputs.first().map(|&step| &self.steps.list[step].op)
        {
            let op = match name {
                "is_first" => Op::Edge(Clock::IsFirst(interval)),
                "is_last" => Op::Edge(Clock::IsLast(interval)),
                _ => Op::On(self.frame(interval)),
            };
            return self.push(op, inputs[1..].to_vec(), call);
        }
        let builtin = builtins::find_part(name).expect("the compiler has checked every name");
        let Some(shorthand) = builtin.shorthand() else {
            return self.push(Op::Builtin(name.into()), inputs, call);
        };
        let names = builtin.arguments.iter().map(|argument| argument.name);
        let own = names.zip(inputs.into_iter().map(Named::Step)).collect();
        let (whole, _) = shorthand.exprs().next_back().expect("a shorthand is not empty");
        self.expression(shorthand, whole, &Scope { own, shorthand: Some(call), ..Scope::default() })
    }

    fn frame(&mut self, interval: Interval) -> usize {
        let frames = &mut self.steps.frames;
        frames.iter().position(|frame| frame.interval == interval).unwrap_or_else(|| {
            frames.push(Frame { interval, steps: Vec::new() });
            frames.len() - 1
        })
    }

    fn push(&mut self, op: Op, inputs: Vec<usize>, expr: ExprId) -> usize {
        self.steps.list.push(Step { op, inputs, expr, inner: true });
        self.steps.list.len() - 1
    }
}
