//! The language's functions and built-in values.
//!
//! One table drives the compiler's checks, the lowering, the manual and the random programs of
//! the test suite. A shorthand needs only its entry. Any other function also needs its formula in
//! the reference engine.

mod entry;
mod indicators;
mod lower;
mod table;

use std::fmt::Write;

pub use table::TOPICS;

use crate::graph::{Binary, Graph, NodeId, Unary};
use crate::syntax::{Infix, Prefix};

/// Built-ins that the manual lists together.
#[derive(Debug)]
pub struct Topic {
    pub title: &'static str,
    pub builtins: &'static [Builtin],
}

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// None for a value, which is written without brackets.
    pub arguments: &'static [Argument],
    /// Whether a param or a `let` may not take the name. Only the first ten values are reserved,
    /// so that a new built-in never breaks an old strategy.
    pub reserved: bool,
    /// Markdown.
    pub help: &'static str,
    pub definition: Definition,
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    /// Adds the built-in's nodes, given one node an argument.
    Nodes(fn(&mut Graph, &[NodeId]) -> NodeId),
    /// An expression of its arguments and of other built-ins, which it equals bit for bit.
    Shorthand(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: &'static str,
    pub kind: Kind,
}

/// What an argument takes. All but a series are fixed for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Series,
    /// A number of bars, at least 1.
    Length,
    /// A number of bars, at least 0.
    Delay,
    Number,
    /// A number above 0.
    Positive,
    /// The length of a bar, in quotes.
    Interval,
}

impl Builtin {
    pub fn is_value(&self) -> bool {
        self.arguments.is_empty()
    }

    /// Whether it reads the account.
    pub fn is_trade_state(&self) -> bool {
        table::TRADE_STATE.iter().any(|state| state.name == self.name)
    }

    /// `close`, or `sma(x, n)`.
    pub fn signature(&self) -> String {
        let names: Vec<_> = self.arguments.iter().map(|argument| argument.name).collect();
        match self.is_value() {
            true => self.name.to_owned(),
            false => format!("{}({})", self.name, names.join(", ")),
        }
    }

    /// The help, and what a shorthand stands for, as Markdown.
    pub fn description(&self) -> String {
        match self.definition {
            Definition::Shorthand(text)
                if !indicators::PARTS.iter().any(|p| text.contains(p.name)) =>
            {
                format!("{} Stands for `{text}`.", self.help)
            }
            _ => self.help.to_owned(),
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Builtin> + Clone {
    TOPICS.iter().flat_map(|topic| topic.builtins)
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|builtin| builtin.name == name)
}

/// As [`find`], for a name inside a shorthand.
pub fn find_part(name: &str) -> Option<&'static Builtin> {
    find(name).or_else(|| indicators::PARTS.iter().find(|part| part.name == name))
}

/// The manual's tables, as Markdown.
pub fn manual() -> String {
    let mut page = String::new();
    for topic in TOPICS {
        let _ = write!(page, "### {}\n\n| name | value |\n|---|---|\n", topic.title);
        for builtin in topic.builtins {
            let _ = writeln!(page, "| `{}` | {} |", builtin.signature(), builtin.description());
        }
        page.push('\n');
    }
    page
}

impl From<Prefix> for Unary {
    fn from(prefix: Prefix) -> Self {
        match prefix {
            Prefix::Minus => Self::Neg,
            Prefix::Not => Self::Not,
        }
    }
}

impl From<Infix> for Binary {
    fn from(infix: Infix) -> Self {
        match infix {
            Infix::Or => Self::Or,
            Infix::And => Self::And,
            Infix::Gt => Self::Gt,
            Infix::Lt => Self::Lt,
            Infix::Ge => Self::Ge,
            Infix::Le => Self::Le,
            Infix::Eq => Self::Eq,
            Infix::Ne => Self::Ne,
            Infix::Add => Self::Add,
            Infix::Sub => Self::Sub,
            Infix::Mul => Self::Mul,
            Infix::Div => Self::Div,
        }
    }
}
