//! The syntax tree, and the parser that makes it.
//!
//! Expressions live in one list with operands before their users, so every pass is a loop and a
//! chain of 50,000 operators needs no stack. Spans give back each spelling (`buy`, `10_000`), and
//! brackets and comments are kept, so the tree has all that a formatter needs.

mod build;
mod explain;
mod format;
mod keywords;
mod lines;
mod parse;

use std::ops::Index;

pub use format::format;
pub use keywords::{KEYWORDS, Keyword};
pub(crate) use parse::{Parsed, read, read_script};
pub use parse::{parse, parse_expression};

use crate::diagnostic::Span;
use crate::words::clip;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/grammar.pest"]
struct Grammar;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    pub statements: Vec<Statement>,
    /// Each from its `#` to the end of its line, in source order.
    pub comments: Vec<Span>,
    exprs: Vec<Expr>,
}

impl Tree {
    /// Every expression, operands first, one statement after another.
    pub fn exprs(&self) -> impl DoubleEndedIterator<Item = (ExprId, &Expr)> + ExactSizeIterator {
        self.exprs.iter().enumerate().map(|(index, expr)| (ExprId(index as u32), expr))
    }

    /// An expression and all its parts, operands first. They lie side by side, and end with it.
    pub fn parts(&self, root: ExprId) -> impl ExactSizeIterator<Item = (ExprId, &Expr)> {
        let first_operand = |&id: &ExprId| match self[id].kind {
            ExprKind::Number(_) | ExprKind::Name(_) | ExprKind::Text(_) => None,
            ExprKind::Group(x) | ExprKind::Prefix(_, x) | ExprKind::Infix(_, x, _) => Some(x),
            ExprKind::Lag { input, .. } => Some(input),
            ExprKind::Call { ref arguments, .. } => arguments.first().copied(),
        };
        let first = std::iter::successors(Some(root), first_operand).last().unwrap_or(root);
        (first.0..root.0 + 1).map(|index| (ExprId(index), &self[ExprId(index)]))
    }

    fn push(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, span });
        ExprId(self.exprs.len() as u32 - 1)
    }
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.index()]
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Param {
        name: Name,
        default: Literal,
        range: Option<RangeClause>,
    },
    Input {
        name: Name,
        /// What an empty cell reads as, in place of the last value.
        empty: Option<Literal>,
    },
    /// What is between the quotes.
    Timezone(Name),
    Require(ExprId),
    Plot(ExprId),
    Let {
        name: Name,
        value: ExprId,
    },
    Var {
        name: Name,
        start: ExprId,
    },
    /// `name := value when test`
    Assign {
        name: Name,
        value: ExprId,
        when: Option<ExprId>,
    },
    Def(Function),
    Rule {
        signal: Signal,
        when: ExprId,
    },
    Set {
        setting: Setting,
        value: ExprId,
    },
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Name,
    pub arguments: Vec<Name>,
    /// Only `let`, `var` and `:=` lines.
    pub body: Vec<Statement>,
    pub result: ExprId,
}

impl Function {
    /// `spread(a, b)`.
    pub fn signature(&self) -> String {
        let names: Vec<_> = self.arguments.iter().map(|argument| clip(&argument.text)).collect();
        format!("{}({})", clip(&self.name.text), names.join(", "))
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// A signed number in a `param` line. It is an `f64` so that its decimal digits survive.
#[derive(Clone, Copy, Debug)]
pub struct Literal {
    pub value: f64,
    pub span: Span,
}

/// `in [lo, hi] step step`
#[derive(Clone, Copy, Debug)]
pub struct RangeClause {
    pub lo: Literal,
    pub hi: Literal,
    pub step: Option<Literal>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    EnterLong,
    ExitLong,
    EnterShort,
    ExitShort,
}

impl Signal {
    pub const ALL: [Self; 4] = [Self::EnterLong, Self::ExitLong, Self::EnterShort, Self::ExitShort];

    /// The full name, then the short one.
    pub fn names(self) -> [&'static str; 2] {
        match self {
            Self::EnterLong => ["enter_long", "buy"],
            Self::ExitLong => ["exit_long", "sell"],
            Self::EnterShort => ["enter_short", "short"],
            Self::ExitShort => ["exit_short", "cover"],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    StopLoss,
    TakeProfit,
    TrailStop,
    Size,
}

impl Setting {
    pub const ALL: [Self; 4] = [Self::StopLoss, Self::TakeProfit, Self::TrailStop, Self::Size];

    pub fn name(self) -> &'static str {
        match self {
            Self::StopLoss => "stop_loss",
            Self::TakeProfit => "take_profit",
            Self::TrailStop => "trail_stop",
            Self::Size => "size",
        }
    }
}

/// An expression's place in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);

impl ExprId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Number(f32),
    Name(String),
    /// What is between quotes, as the first argument of a call.
    Text(String),
    /// An expression in round brackets.
    Group(ExprId),
    Prefix(Prefix, ExprId),
    Infix(Infix, ExprId, ExprId),
    /// `input[by]`
    Lag {
        input: ExprId,
        by: ExprId,
    },
    Call {
        function: Name,
        arguments: Vec<ExprId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    Minus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Or,
    And,
    Gt,
    Lt,
    Ge,
    Le,
    Eq,
    Ne,
    Add,
    Sub,
    Mul,
    Div,
}

impl Infix {
    pub const ALL: [Self; 12] = {
        use Infix::*;
        [Or, And, Gt, Lt, Ge, Le, Eq, Ne, Add, Sub, Mul, Div]
    };

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Gt => ">",
            Self::Lt => "<",
            Self::Ge => ">=",
            Self::Le => "<=",
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
        }
    }

    pub fn compares(self) -> bool {
        matches!(self, Self::Gt | Self::Lt | Self::Ge | Self::Le | Self::Eq | Self::Ne)
    }
}
