//! From a compiled strategy to a genome.

use std::collections::HashMap;

use dsl::builtins;
use dsl::space::narrow;
use dsl::syntax::{ExprId, ExprKind, Function, Prefix, Setting, Signal, StatementKind, Tree};

use super::line::{Line, Verb};
use super::{Expr, Genome, Head, MAX_NODES, Param, call, number};
use crate::Strategy;
use crate::error::{Result, input};

/// A name's value is `None` if it is too large, which matters only if a rule reads it.
type Names<'a> = HashMap<&'a str, Option<Expr>>;

struct Reader<'a> {
    tree: &'a Tree,
    names: Names<'a>,
    /// Those of the function that is being read.
    locals: HashMap<&'a str, (usize, Verb)>,
    functions: HashMap<&'a str, usize>,
}

impl Genome {
    /// The strategy's rules, with the changes that were made to its params. `row` gives the
    /// defaults, in place of its own.
    pub fn read(strategy: &Strategy, row: Option<&[f32]>) -> Result<Self> {
        let (program, space) = (strategy.program(), strategy.space()?);
        let (tree, mut genome) = (program.tree(), Self::default());
        let (names, locals, functions) = Default::default();
        let mut reader = Reader { tree, names, locals, functions };
        for (at, param) in program.params().iter().enumerate() {
            let (default, range) = (row.unwrap_or(space.defaults())[at], space.ranges()[at]);
            let (name, whole) = (param.name.clone(), param.whole);
            genome.params.push(Param { name, default, range, whole });
            reader.names.insert(&param.name, Some(Expr::leaf(Head::Param(at))));
        }
        for statement in &tree.statements {
            match &statement.kind {
                StatementKind::Input { name, empty } => {
                    let empty = empty.map(|number| narrow(number.value).to_bits());
                    let input = Expr::leaf(Head::Input(name.text.clone(), empty));
                    reader.names.insert(&name.text, Some(input));
                }
                StatementKind::Timezone(zone) => genome.timezone = Some(zone.text.clone()),
                _ => {}
            }
        }

        let mut room = MAX_NODES;
        let mut spend = |nodes: Option<usize>, span: dsl::Span| -> Result<()> {
            room = nodes.and_then(|nodes| room.checked_sub(nodes)).ok_or_else(|| {
                input!(
                    "{}: by line {} it has over {MAX_NODES} values and operations, with its `let`s \
                     written out; a search can start only from smaller strategies",
                    strategy.name(),
                    span.position(program.source()).0
                )
            })?;
            Ok(())
        };
        // The size and the place of each of the genome's lines.
        let mut sizes = Vec::new();
        for statement in &tree.statements {
            let mut counted = |root: ExprId, joins: usize| -> Result<Expr> {
                let expr = reader.expr(root);
                spend(expr.as_ref().map(|expr| node_count(expr) + joins), statement.span)?;
                Ok(expr.expect("it has a size"))
            };
            match statement.kind {
                StatementKind::Let { ref name, value } => {
                    let named = reader.expr(value).map(|expr| match expr.head {
                        // An alias of a `let` would only make the tree deeper.
                        Head::Let(_) => expr,
                        _ => Expr { head: Head::Let(name.text.clone()), args: vec![expr] },
                    });
                    reader.names.insert(&name.text, named);
                }
                StatementKind::Var { .. }
                | StatementKind::Assign { .. }
                | StatementKind::Def(_) => {
                    let (line, fits) = reader.definition(&statement.kind, &genome.lines);
                    sizes.push((
                        fits.then(|| line.all_exprs().map(node_count).sum()),
                        statement.span,
                    ));
                    genome.lines.push(line);
                }
                StatementKind::Require(test) => genome.requires.push(counted(test, 0)?),
                StatementKind::Rule { signal, when } => {
                    let rule = &mut genome.rules[place(Signal::ALL, &signal)];
                    *rule = Some(match rule.take() {
                        Some(earlier) => call("or", [earlier, counted(when, 1)?]),
                        None => counted(when, 0)?,
                    });
                }
                StatementKind::Set { setting, value } => {
                    let at = Signal::ALL.len() + place(Setting::ALL, &setting);
                    genome.rules[at] = Some(counted(value, 0)?);
                }
                _ => {}
            }
        }
        for at in genome.lines_read(genome.rules.iter().flatten().chain(&genome.requires)) {
            spend(sizes[at].0, sizes[at].1)?;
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

/// The verb, the name and the expressions of a `let`, `var` or `:=` line.
fn outline(kind: &StatementKind) -> (Verb, &str, Vec<ExprId>) {
    match *kind {
        StatementKind::Let { ref name, value } => (Verb::Let, &name.text, vec![value]),
        StatementKind::Var { ref name, start } => (Verb::Var, &name.text, vec![start]),
        StatementKind::Assign { ref name, value, when } => {
            (Verb::Assign, &name.text, [value].into_iter().chain(when).collect())
        }
        _ => unreachable!("no other line names a value"),
    }
}

impl<'a> Reader<'a> {
    /// A `var`, `:=` or `def` line that follows those `above`, and whether it is small enough.
    fn definition(&mut self, kind: &'a StatementKind, above: &[Line]) -> (Line, bool) {
        let at = above.len();
        if let StatementKind::Def(function) = kind {
            return self.function(function, at);
        }
        let (verb, name, roots) = outline(kind);
        let before = self.names.get(name).and_then(|known| known.as_ref()?.line());
        let line = self.line(verb, name, before.map_or(at, |before| above[before].owner), &roots);
        self.names.insert(name, Some(Expr::leaf(Head::Variable(at))));
        line
    }

    fn function(&mut self, function: &'a Function, at: usize) -> (Line, bool) {
        let (mut whole, mut fits) = self.line(Verb::Def, &function.name.text, at, &[]);
        let arguments = function.arguments.iter().map(|name| (Verb::Argument, &*name.text, vec![]));
        let lines = arguments.chain(function.body.iter().map(|line| outline(&line.kind)));
        for (verb, name, roots) in lines.chain([(Verb::Return, "", vec![function.result])]) {
            let known = self.locals.get(name).copied().unwrap_or((whole.body.len(), verb));
            let (line, small) = self.line(verb, name, known.0, &roots);
            self.locals.insert(name, known);
            whole.body.push(line);
            fits &= small;
        }
        self.locals.clear();
        self.functions.insert(&function.name.text, at);
        (whole, fits)
    }

    fn line(&self, verb: Verb, name: &str, owner: usize, roots: &[ExprId]) -> (Line, bool) {
        let exprs: Vec<_> = roots.iter().filter_map(|&root| self.expr(root)).collect();
        let fits = exprs.len() == roots.len();
        (Line { verb, name: name.into(), owner, exprs, body: Vec::new() }, fits)
    }

    /// `None` if it is too large.
    fn expr(&self, root: ExprId) -> Option<Expr> {
        let mut made = HashMap::new();
        for (id, part) in self.tree.parts(root) {
            let expr = self.convert(&part.kind, &mut made)?;
            made.insert(id, Some(expr).filter(|expr| node_count(expr) <= MAX_NODES)?);
        }
        made.remove(&root)
    }

    /// One expression, whose operands are taken from `made`.
    fn convert(&self, kind: &ExprKind, made: &mut HashMap<ExprId, Expr>) -> Option<Expr> {
        let mut take = |id: &ExprId| made.remove(id);
        let builtin = |name: &str| builtins::find(name).map(|builtin| Head::Call(builtin.name));
        Some(match kind {
            ExprKind::Number(value) => number(*value),
            ExprKind::Text(text) => Expr::leaf(Head::Text(text.clone())),
            ExprKind::Name(name) => match (self.locals.get(&**name), self.names.get(&**name)) {
                (Some(&(owner, _)), _) => Expr::leaf(Head::Local(owner)),
                (None, Some(known)) => known.clone()?,
                (None, None) => Expr::leaf(builtin(name)?),
            },
            ExprKind::Group(inner) => take(inner)?,
            ExprKind::Prefix(Prefix::Minus, x) => call("neg", [take(x)?]),
            ExprKind::Prefix(Prefix::Not, x) => call("not", [take(x)?]),
            ExprKind::Infix(op, a, b) => call(op.symbol(), [take(a)?, take(b)?]),
            ExprKind::Lag { input, by } if self.is_variable(*input) => {
                Expr { args: vec![take(by)?], ..take(input)? }
            }
            ExprKind::Lag { input, by } => call("delay", [take(input)?, take(by)?]),
            ExprKind::Call { function, arguments } => Expr {
                head: match self.functions.get(&*function.text) {
                    Some(&at) => Head::Function(at),
                    None => builtin(&function.text)?,
                },
                args: arguments.iter().map(take).collect::<Option<_>>()?,
            },
        })
    }

    /// Whether an expression is a variable's own name.
    fn is_variable(&self, id: ExprId) -> bool {
        let ExprKind::Name(name) = &self.tree[id].kind else { return false };
        match self.locals.get(&**name) {
            Some(&(_, verb)) => verb == Verb::Var,
            None => {
                matches!(self.names.get(&**name), Some(Some(Expr { head: Head::Variable(_), .. })))
            }
        }
    }
}
