//! The tests that a row must pass: `require`, and the limits on lengths.

use super::SpaceError;
use crate::fixed::Fixed;
use crate::program::{Program, Require};
use crate::words::clip;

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
        match program.bounds.iter().find(|bound| !bound.allows(fixed.value(bound.node))) {
            None => Ok(()),
            Some(bound) => Err(SpaceError::Limit {
                line: bound.span.position(&program.source).0,
                complaint: bound.complaint(program, row, fixed.value(bound.node)),
            }),
        }
    }
}

/// `fast = 20, slow = 100`, for the params whose bits are set in `which`.
pub(crate) fn describe_row(program: &Program, row: &[f32], which: u32) -> String {
    let params = program.params.iter().zip(row).zip(0..u32::BITS);
    let shown = params.filter(|&(_, index)| which >> index & 1 == 1);
    let parts = shown.map(|((param, value), _)| match value.abs() {
        0.0 | 1e-6..1e12 => format!("{} = {value}", param.name),
        _ => format!("{} = {value:e}", param.name),
    });
    parts.collect::<Vec<_>>().join(", ")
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
