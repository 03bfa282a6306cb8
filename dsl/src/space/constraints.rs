//! The tests that a row must pass: `require`, and the limits on lengths.

use super::{SpaceError, refuse};
use crate::fixed::Fixed;
use crate::graph::NodeId;
use crate::limits::{Bound, Limit};
use crate::program::{Program, Require};
use crate::words::{amount, clip, thousands};

pub(super) struct Requires<'a> {
    program: &'a Program,
    fixed: Fixed<'a>,
}

impl<'a> Requires<'a> {
    pub fn new(program: &'a Program) -> Self {
        let fixed = Fixed::new(&program.graph, program.requires.iter().map(|r| r.node));
        Self { program, fixed }
    }

    #[inline]
    pub fn failed_by(&mut self, row: &[f32]) -> Option<&'a Require> {
        self.fixed.set_row(row);
        self.program.requires.iter().find(|require| self.fixed.value(require.node) == 0.0)
    }

    #[inline]
    pub fn pass(&mut self, row: &[f32]) -> bool {
        self.failed_by(row).is_none()
    }
}

pub(super) struct Bounds<'a> {
    program: &'a Program,
    fixed: Fixed<'a>,
}

impl<'a> Bounds<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, fixed: Fixed::new(&program.graph, program.bounds.iter().map(|b| b.node)) }
    }

    pub fn check(&mut self, row: &[f32]) -> Result<(), SpaceError> {
        let Self { program, fixed } = self;
        fixed.set_row(row);
        program.bounds.iter().try_for_each(|bound| match fixed.value(bound.node) {
            value if bound.allows(value) => Ok(()),
            value => {
                let line = bound.span.position(&program.source).0;
                Err(refuse!("line {line} of the strategy: ", complaint(program, bound, row, value)))
            }
        })
    }
}

/// What is wrong with a row that gives a bound's node this `value`.
pub(crate) fn complaint(program: &Program, bound: &Bound, row: &[f32], value: f32) -> String {
    let (function, when) = (bound.function, describe_row(program, row, bound.node));
    let reason = match bound.limit {
        Limit::Positive(name) => {
            return format!("`{name}` of `{function}` is {value}{when}, and must be above 0");
        }
        Limit::Length => "",
        Limit::CostlyLength => " for a function that reads its whole window on every bar",
        Limit::StateLength => " where the input reads trade state or a variable",
    };
    let (found, longest) = (amount(value.into()), thousands(bound.longest().into()));
    format!("`{function}` has a length of {found}{when}, and the limit is {longest}{reason}")
}

/// ` when fast = 20, slow = 100`, for the params that `node` reads. Empty if it reads none.
pub(super) fn describe_row(program: &Program, row: &[f32], node: NodeId) -> String {
    let params = program.params.iter().zip(row).zip(0..u32::BITS);
    let shown = params.filter(|&(_, index)| program.graph.params(node) >> index & 1 == 1);
    let parts = shown.map(|((param, value), _)| match value.abs() {
        0.0 | 1e-6..1e12 => format!("{} = {value}", param.name),
        _ => format!("{} = {value:e}", param.name),
    });
    let values = parts.collect::<Vec<_>>().join(", ");
    if values.is_empty() { values } else { format!(" when {values}") }
}

/// `` `require fast < slow` (line 3) ``
pub(super) fn describe_require(program: &Program, require: &Require) -> String {
    let (test, (line, _)) =
        (require.span.of(&program.source), require.span.position(&program.source));
    format!("`require {}` (line {line})", clip(test))
}

pub(super) fn describe_requires(program: &Program) -> String {
    match &program.requires[..] {
        [only] => describe_require(program, only),
        all => format!("all {} `require` lines", all.len()),
    }
}
