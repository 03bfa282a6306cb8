//! A strategy as a typed tree that can be cut and joined.
//!
//! Each `let` is written out where it is used, under its name, and each param is a number in a
//! list. So any branch holds all that it needs, and can move to another strategy.

mod grow;
mod identity;
mod knob;
mod mirror;
mod read;
mod site;
#[cfg(test)]
mod tests;
mod unit;
mod vary;
mod write;

use std::collections::HashSet;

pub(super) use grow::Grower;
use knob::Knob;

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
    /// Those that no rule reads are left out when it is written.
    knobs: Vec<Knob>,
    rules: [Option<Expr>; 8],
    requires: Vec<Expr>,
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
    Knob(usize),
    Input(String),
    Text(String),
    /// A name for its one argument.
    Let(String),
    /// A built-in, an infix operator, `not` or `neg`. A lag is `delay`.
    Call(&'static str),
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

    /// What it calls, or nothing.
    fn name(&self) -> &'static str {
        if let Head::Call(name) = self.head { name } else { "" }
    }

    /// Itself, without any name that a `let` gave it.
    fn bare(&self) -> &Self {
        if let Head::Let(_) = self.head { self.args[0].bare() } else { self }
    }

    /// Every node, users before their arguments and left before right.
    fn nodes(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || open.pop().inspect(|next| open.extend(next.args.iter().rev())))
    }

    /// Changes every node, arguments before their users.
    fn rewrite(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.args.iter_mut().for_each(|arg| arg.rewrite(change));
        change(self);
    }

    fn knobs(&self) -> impl Iterator<Item = usize> {
        self.nodes().filter_map(|node| if let Head::Knob(at) = node.head { Some(at) } else { None })
    }
}

impl Genome {
    fn nodes(&self) -> impl Iterator<Item = &Expr> {
        self.rules.iter().flatten().flat_map(Expr::nodes)
    }

    /// The params that the rules read, in the order of their first use.
    fn used_knobs(&self) -> Vec<usize> {
        let mut seen = HashSet::new();
        self.rules.iter().flatten().flat_map(Expr::knobs).filter(|&at| seen.insert(at)).collect()
    }

    /// The `require`s whose params are all still in use.
    fn live_requires(&self) -> impl Iterator<Item = &Expr> {
        let used = self.used_knobs();
        self.requires.iter().filter(move |test| test.knobs().all(|at| used.contains(&at)))
    }

    /// The time zone, if anything reads the clock.
    fn zone(&self) -> Option<&str> {
        let is_timed = |node: &Expr| {
            matches!(node.name(), "minute" | "hour" | "weekday" | "day" | "month" | "on")
        };
        self.timezone.as_deref().filter(|_| self.nodes().any(is_timed))
    }

    pub fn params(&self) -> usize {
        self.used_knobs().len()
    }

    /// Its rules and settings, and their different values and operations.
    pub fn size(&self) -> usize {
        let different: HashSet<_> = self.nodes().map(Expr::bare).collect();
        self.rules.iter().flatten().count() + different.len()
    }

    /// Whether it can enter, compares nothing with itself, and can be read again once written.
    pub fn is_sound(&self) -> bool {
        let is_idle = |node: &Expr| {
            COMPARISONS.contains(&node.name()) && node.args[0].bare() == node.args[1].bare()
        };
        let lines = self.rules.iter().flatten().chain(self.live_requires());
        ENTRIES.iter().any(|&entry| self.rules[entry].is_some())
            && !self.nodes().any(is_idle)
            && lines.map(read::weight).sum::<usize>() <= MAX_NODES
    }

    /// Drops what has no effect.
    fn tidy(&mut self) {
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
