//! The lines that define variables and functions. A search tunes their params and changes nothing
//! else in them.

use super::{Expr, Genome, Head};

#[derive(Clone, Debug)]
pub(super) struct Line {
    pub verb: Verb,
    pub name: String,
    /// The place of the line that brings its name in: its own, unless it is an assignment.
    pub owner: usize,
    /// Its value, and then an assignment's test.
    pub exprs: Vec<Expr>,
    /// A function's arguments, lines and `return`.
    pub body: Vec<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verb {
    Argument,
    Let,
    Var,
    Assign,
    Def,
    Return,
}

impl Line {
    /// Its own expressions, and those of its body.
    pub fn all_exprs(&self) -> impl Iterator<Item = &Expr> {
        self.exprs.iter().chain(self.body.iter().flat_map(|line| &line.exprs))
    }
}

impl Expr {
    /// The line of the genome that it names.
    pub(super) fn line(&self) -> Option<usize> {
        if let Head::Variable(at) | Head::Function(at) = self.head { Some(at) } else { None }
    }
}

impl Genome {
    /// The places of the lines that `roots` need, in rising order. To read a variable is to need
    /// all of its assignments.
    pub(super) fn lines_read<'a>(&'a self, roots: impl Iterator<Item = &'a Expr>) -> Vec<usize> {
        if self.lines.is_empty() {
            return Vec::new();
        }
        let (mut open, mut read): (Vec<_>, _) = (roots.collect(), vec![false; self.lines.len()]);
        while let Some(expr) = open.pop() {
            for owner in expr.nodes().filter_map(Expr::line).map(|at| self.lines[at].owner) {
                if !std::mem::replace(&mut read[owner], true) {
                    open.extend(self.lines_of(owner).flat_map(|(_, line)| line.all_exprs()));
                }
            }
        }
        (0..read.len()).filter(|&at| read[self.lines[at].owner]).collect()
    }

    /// The lines of one variable or function, with their places.
    pub(super) fn lines_of(&self, owner: usize) -> impl Iterator<Item = (usize, &Line)> {
        self.lines.iter().enumerate().filter(move |(_, line)| line.owner == owner)
    }

    /// `roots`, and then the expressions of the lines that they need.
    pub(super) fn with_lines<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a Expr> + Clone,
    ) -> impl Iterator<Item = &'a Expr> {
        let lines = self.lines_read(roots.clone()).into_iter();
        roots.chain(lines.flat_map(|at| self.lines[at].all_exprs()))
    }
}
