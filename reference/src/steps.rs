//! The syntax tree as a list of steps, with names looked up and shorthands written out.

use std::collections::{HashMap, HashSet};

use data::{Bars, Clock, Interval, Longer, Timezone};
use dsl::syntax::{ExprId, ExprKind, Infix, Prefix, Setting, Signal, StatementKind};
use dsl::{Program, builtins};

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Number(f32),
    Param(usize),
    Input(String),
    /// Its input on the bars of the frame at this place.
    On(usize),
    /// `is_first` or `is_last`.
    Edge(Clock),
    Prefix(Prefix),
    Infix(Infix),
    /// A built-in value or function that is not a shorthand.
    Builtin(String),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    /// Earlier steps.
    pub inputs: Vec<usize>,
    /// The expression that this step gives the value of, or is a part of.
    pub expr: ExprId,
    /// It is a part of a shorthand, and not the whole.
    pub inner: bool,
}

/// The steps that are also worked out on the longer bars of one interval.
#[derive(Debug)]
pub struct Frame {
    pub interval: Interval,
    /// In rising order.
    pub steps: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Steps {
    pub list: Vec<Step>,
    pub frames: Vec<Frame>,
    pub zone: Option<Timezone>,
    pub rules: Vec<(Signal, usize)>,
    /// The last `set` of each setting.
    settings: Vec<(Setting, usize)>,
}

type Names<'a> = HashMap<&'a str, usize>;

fn checked(interval: &str) -> Interval {
    interval.parse().expect("the compiler has checked every interval")
}

impl Steps {
    pub fn of(program: &Program) -> Self {
        let tree = program.tree();
        let (mut steps, mut names) = (Self::default(), Names::new());
        let mut statements = tree.statements.iter().filter(|s| s.kind.expr().is_some()).peekable();
        let mut columns = HashSet::new();
        for statement in &tree.statements {
            match &statement.kind {
                StatementKind::Input(name) => _ = columns.insert(&name.text),
                StatementKind::Timezone(name) => steps.zone = name.text.parse().ok(),
                _ => {}
            }
        }
        columns.extend(program.bound_inputs());
        let mut made: Vec<usize> = Vec::new();
        for (id, expr) in tree.exprs() {
            let named = |name: &str| program.params().iter().position(|param| param.name == name);
            let step = match &expr.kind {
                ExprKind::Name(name) if let Some(param) = named(name) => {
                    steps.push(Op::Param(param), Vec::new(), id)
                }
                ExprKind::Name(name) if columns.contains(name) => {
                    steps.push(Op::Input(name.clone()), Vec::new(), id)
                }
                ExprKind::Call { arguments, .. }
                    if let [interval, x] = arguments[..]
                        && let ExprKind::Text(interval) = &tree[interval].kind =>
                {
                    let frame = steps.frame(interval);
                    steps.push(Op::On(frame), vec![made[x.index()]], id)
                }
                ExprKind::Call { function, arguments }
                    if let [interval] = arguments[..]
                        && let ExprKind::Text(interval) = &tree[interval].kind =>
                {
                    let edge =
                        if function.text == "is_first" { Clock::IsFirst } else { Clock::IsLast };
                    steps.push(Op::Edge(edge(checked(interval))), Vec::new(), id)
                }
                kind => steps.add(kind, &made, &names, id),
            };
            steps.list[step].inner = false;
            made.push(step);

            match statements.next_if(|s| s.kind.expr() == Some(id)).map(|s| &s.kind) {
                Some(StatementKind::Let { name, .. }) => drop(names.insert(&name.text, step)),
                Some(&StatementKind::Rule { signal, .. }) => steps.rules.push((signal, step)),
                Some(&StatementKind::Set { setting, .. }) => {
                    steps.settings.retain(|&(earlier, _)| earlier != setting);
                    steps.settings.push((setting, step));
                }
                _ => {}
            }
        }
        for frame in 0..steps.frames.len() {
            steps.frames[frame].steps = steps.read_on(frame);
        }
        steps
    }

    /// The bars of a frame.
    pub fn group(&self, frame: usize, bars: &Bars) -> Longer {
        let longer = bars.longer(self.frames[frame].interval, self.zone.as_ref());
        longer.expect("the bars have been checked")
    }

    pub fn setting(&self, wanted: Setting) -> Option<usize> {
        self.settings.iter().find(|&&(setting, _)| setting == wanted).map(|&(_, step)| step)
    }

    /// The steps that the broker reads.
    pub fn drivers(&self) -> impl Iterator<Item = usize> {
        self.rules.iter().map(|rule| rule.1).chain(self.settings.iter().map(|set| set.1))
    }

    fn frame(&mut self, interval: &str) -> usize {
        let interval = checked(interval);
        self.frames.iter().position(|frame| frame.interval == interval).unwrap_or_else(|| {
            self.frames.push(Frame { interval, steps: Vec::new() });
            self.frames.len() - 1
        })
    }

    /// The steps that a frame's `on`s read, at any depth.
    fn read_on(&self, frame: usize) -> Vec<usize> {
        let mut read = vec![false; self.list.len()];
        for (index, step) in self.list.iter().enumerate().rev() {
            if read[index] || step.op == Op::On(frame) {
                step.inputs.iter().for_each(|&input| read[input] = true);
            }
        }
        (0..read.len()).filter(|&step| read[step]).collect()
    }

    /// The step with an expression's value. `made` has those of the expressions before it.
    fn add(&mut self, kind: &ExprKind, made: &[usize], names: &Names, expr: ExprId) -> usize {
        let of = |id: &ExprId| made[id.index()];
        let (op, inputs) = match kind {
            ExprKind::Number(value) => (Op::Number(*value), vec![]),
            ExprKind::Name(name) => match names.get(name.as_str()) {
                Some(&step) => return step,
                None => return self.builtin(name, vec![], expr),
            },
            ExprKind::Text(_) => (Op::Number(0.0), vec![]),
            ExprKind::Group(inner) => return of(inner),
            ExprKind::Prefix(prefix, x) => (Op::Prefix(*prefix), vec![of(x)]),
            ExprKind::Infix(infix, a, b) => (Op::Infix(*infix), vec![of(a), of(b)]),
            ExprKind::Lag { input, by } => (Op::Builtin("delay".into()), vec![of(input), of(by)]),
            ExprKind::Call { function, arguments } => {
                return self.builtin(&function.text, arguments.iter().map(of).collect(), expr);
            }
        };
        self.push(op, inputs, expr)
    }

    fn builtin(&mut self, name: &str, inputs: Vec<usize>, call: ExprId) -> usize {
        let builtin = builtins::find_part(name).expect("the compiler has checked every name");
        let Some(shorthand) = builtin.shorthand() else {
            return self.push(Op::Builtin(name.into()), inputs, call);
        };
        let arguments = builtin.arguments.iter().map(|a| a.name).zip(inputs).collect();
        let mut made = Vec::new();
        for (_, part) in shorthand.exprs() {
            made.push(self.add(&part.kind, &made, &arguments, call));
        }
        made[made.len() - 1]
    }

    fn push(&mut self, op: Op, inputs: Vec<usize>, expr: ExprId) -> usize {
        self.list.push(Step { op, inputs, expr, inner: true });
        self.list.len() - 1
    }
}
