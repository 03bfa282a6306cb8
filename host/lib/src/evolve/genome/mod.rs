//! A strategy as a typed tree that can be cut and joined.
//!
//! Each `let` is written out where it is used, under its name, and each param is a number in a
//! list. So any branch holds all that it needs, and can move to another strategy. Variables and
//! functions are [lines](line) of their own, which follow the branches that read them.

mod grow;
mod identity;
mod line;
mod mirror;
mod param;
mod read;
mod site;
mod stops;
#[cfg(test)]
mod tests;
mod unit;
mod vary;
mod write;

use std::collections::HashSet;

pub(super) use grow::Mutator;
use line::Line;
use param::Param;
pub(super) use stops::MeanBar;

/// The most nodes in a genome with its `let`s written out. It also bounds every recursion here.
pub(super) const MAX_NODES: usize = 400;

/// The places in [`Genome::rules`], which follow `Signal::ALL` and then `Setting::ALL`.
const ENTRIES: [usize; 2] = [0, 2];
const EXITS: [usize; 2] = [1, 3];
const STOPS: [usize; 3] = [4, 5, 6];
const SIZE: usize = 7;

const COMPARISONS: [&str; 8] = [">", "<", ">=", "<=", "==", "!=", "crossover", "crossunder"];

#[derive(Clone, Debug, Default)]
pub(super) struct Genome {
    /// Params that no rule reads are left out of the source.
    params: Vec<Param>,
    rules: [Option<Expr>; 8],
    requires: Vec<Expr>,
    /// In the order of the source. Those that nothing reads are left out of it.
    lines: Vec<Line>,
    timezone: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Expr {
    head: Head,
    args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Head {
    /// The bits of an `f32` that is not negative.
    Number(u32),
    Param(usize),
    /// With the bits of what an empty cell reads as.
    Input(String, Option<u32>),
    Text(String),
    /// A name for its one argument.
    Let(String),
    /// A built-in, an infix operator, `not` or `neg`. A lag is `delay`.
    Call(&'static str),
    /// A variable as this line of the genome leaves it. With an argument, it is the variable's lag.
    Variable(usize),
    /// A call of the function that this line defines.
    Function(usize),
    /// The name that this line of a function's body brings in. With an argument, it is the lag of
    /// that variable.
    Local(usize),
}

fn call<const N: usize>(name: &'static str, args: [Expr; N]) -> Expr {
    Expr { head: Head::Call(name), args: args.into() }
}

fn value(name: &'static str) -> Expr {
    call(name, [])
}

fn number(value: f32) -> Expr {
    Expr::leaf(Head::Number(value.to_bits()))
}

impl Expr {
    fn leaf(head: Head) -> Self {
        Self { head, args: Vec::new() }
    }

    /// The function or operator that it calls, or the empty string.
    fn name(&self) -> &'static str {
        if let Head::Call(name) = self.head { name } else { "" }
    }

    /// The expression under any `let` names.
    fn bare(&self) -> &Self {
        if let Head::Let(_) = self.head { self.args[0].bare() } else { self }
    }

    /// Every node, in pre-order.
    fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|next| open.extend(next.args.iter().rev())))
    }

    /// Changes every node, in post-order.
    fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.args.iter_mut().for_each(|arg| arg.rewrite(change));
        change(self);
    }
}

impl Genome {
    /// Those of the rules, and of the lines that they read.
    fn nodes(&self) -> impl Iterator<Item = &Expr> {
        self.with_lines(self.rules.iter().flatten()).flat_map(Expr::nodes)
    }

    /// The params that `roots` read, with repeats.
    fn params_of<'a>(&'a self, roots: impl Iterator<Item = &'a Expr> + Clone) -> Vec<usize> {
        let param = |node: &Expr| if let Head::Param(at) = node.head { Some(at) } else { None };
        self.with_lines(roots).flat_map(Expr::nodes).filter_map(param).collect()
    }

    /// The params that the rules read, in the order of their first use.
    fn used_params(&self) -> Vec<usize> {
        let (mut params, mut seen) = (self.params_of(self.rules.iter().flatten()), HashSet::new());
        params.retain(|&at| seen.insert(at));
        params
    }

    /// The `require`s whose params are all still in use.
    fn active_requires(&self) -> impl Iterator<Item = &Expr> + Clone {
        let used = self.used_params();
        self.requires.iter().filter(move |&test| {
            self.params_of([test].into_iter()).iter().all(|at| used.contains(at))
        })
    }

    /// The rules, the settings and the `require`s that its source has.
    fn roots(&self) -> impl Iterator<Item = &Expr> + Clone {
        self.rules.iter().flatten().chain(self.active_requires())
    }

    /// The time zone, if anything reads the clock.
    fn zone(&self) -> Option<&str> {
        let is_timed = |node: &Expr| {
            let name = node.name();
            matches!(name, "minute" | "hour" | "weekday" | "day" | "month" | "year")
                || matches!(name, "is_first" | "is_last" | "on" | "session_vwap")
        };
        self.timezone.as_deref().filter(|_| self.nodes().any(is_timed))
    }

    /// The sides that it enters: 0 for long and 1 for short.
    fn sides(&self) -> Vec<usize> {
        (0..2).filter(|&side| self.rules[ENTRIES[side]].is_some()).collect()
    }

    pub fn param_count(&self) -> usize {
        self.used_params().len()
    }

    /// The number of its rules and settings, plus that of their distinct subexpressions.
    pub fn size(&self) -> usize {
        let different: HashSet<_> = self.nodes().map(Expr::bare).collect();
        self.rules.iter().flatten().count() + different.len()
    }

    /// Whether it can enter, compares nothing with itself, and can be read again once written.
    pub fn is_valid(&self) -> bool {
        let is_trivial = |node: &Expr| {
            COMPARISONS.contains(&node.name()) && node.args[0].bare() == node.args[1].bare()
        };
        !self.sides().is_empty()
            && !self.nodes().any(is_trivial)
            && self.with_lines(self.roots()).map(read::node_count).sum::<usize>() <= MAX_NODES
    }

    /// Drops what has no effect.
    fn simplify(&mut self) {
        for (entry, exit) in ENTRIES.into_iter().zip(EXITS) {
            if self.rules[entry].is_none() {
                self.rules[exit] = None;
            }
        }
        let mut shorten = |node: &mut Expr| match (&node.head, &node.args[..]) {
            (Head::Let(_), [inner]) if inner.args.is_empty() || inner.bare() != inner => {
                *node = inner.clone();
            }
            (Head::Call("and" | "or"), [a, b]) if a.bare() == b.bare() && a.is_test() => {
                *node = a.clone();
            }
            (Head::Call("not"), [inner]) if inner.name() == "not" && inner.args[0].is_test() => {
                *node = inner.args[0].clone();
            }
            (Head::Call("neg"), [inner]) if inner.name() == "neg" => *node = inner.args[0].clone(),
            _ => {}
        };
        self.rules.iter_mut().flatten().for_each(|rule| rule.rewrite(&mut shorten));
    }
}
