//! The steps' values on one set of bars, from one bar to the next.

use std::collections::VecDeque;

use data::{Bars, Longer};
use dsl::limits::MAX_COSTLY_LENGTH;

use crate::broker::Account;
use crate::formula::{Context, Formula, Value};
use crate::rounded;
use crate::steps::{Op, Steps};
use crate::totals::{Total, Totals};

/// Of the equity that a trade started from: how far from its `pnl` an engine's may be.
const MONEY: f64 = 1e-9;

/// One value of one step.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// A place in [`Steps::frames`], or none for the data's own bars.
    pub frame: Option<usize>,
    /// Among that frame's bars.
    pub bar: usize,
    pub step: usize,
    /// Where the result is a difference of larger terms: the error that their size excuses.
    pub slack: f64,
}

/// The steps of a frame, worked out on its bars.
struct FrameValues {
    longer: Longer,
    /// Each step's values, and the first longer bar on which it is formed.
    series: Vec<(Vec<f32>, usize)>,
}

pub(super) struct Evaluator<'a> {
    pub steps: &'a Steps,
    bars: &'a Bars,
    row: &'a [f32],
    frames: Vec<FrameValues>,
    pub formulas: Vec<Formula>,
    totals: Vec<Totals>,
    /// What the latest bars left in each variable, the last first.
    left: Vec<VecDeque<f32>>,
    inputs: Vec<Value>,
    /// Those of the latest bar.
    pub values: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    pub fn new(steps: &'a Steps, bars: &'a Bars, row: &'a [f32]) -> Self {
        let count = steps.list.len();
        let (formulas, values) = (vec![Formula::default(); count], vec![Value::default(); count]);
        let totals = vec![Totals::default(); count];
        let (left, frames) = (vec![VecDeque::new(); steps.variables.len()], Vec::new());
        Self { steps, bars, row, frames, formulas, totals, left, inputs: Vec::new(), values }
    }

    /// Works out the longer bars that close before the bar `end`.
    pub fn evaluate_frames(&mut self, end: usize, mut round: impl FnMut(Cell, f64) -> f32) {
        for (index, frame) in self.steps.frames.iter().enumerate() {
            let longer = self.steps.group(index, self.bars);
            let closed = longer.closed_by(end - 1);
            let mut evaluator = Evaluator::new(self.steps, &longer.bars, self.row);
            let mut series = vec![(Vec::new(), 0); self.steps.list.len()];
            // Even if none has closed, one bar shows when each step would be formed.
            for bar in 0..closed.max(1) {
                for &step in &frame.steps {
                    let kept = |exact, slack| match bar < closed {
                        true => round(Cell { frame: Some(index), bar, step, slack }, exact),
                        false => rounded(exact),
                    };
                    let Value { value, formed, .. } =
                        evaluator.evaluate(step, bar, Account::default(), kept);
                    series[step].0.push(value);
                    series[step].1 = formed;
                }
                evaluator.end_bar();
            }
            self.frames.push(FrameValues { longer, series });
        }
    }

    /// Moves a step to the bar `t`. `round` rounds its result, and is told its [`Cell::slack`].
    pub fn evaluate(
        &mut self,
        index: usize,
        t: usize,
        account: Account,
        round: impl FnOnce(f64, f64) -> f32,
    ) -> Value {
        let step = &self.steps.list[index];
        self.inputs.clear();
        self.inputs.extend(step.inputs.iter().map(|&input| self.values[input]));
        let (op, inputs) = (&step.op, &self.inputs[..]);
        let all_formed = inputs.iter().map(|input| input.formed).max().unwrap_or(0);
        let (exact, formed) = match (op, inputs) {
            (&Op::On(frame), _) => {
                let FrameValues { longer, series } = &self.frames[frame];
                let (values, formed) = &series[step.inputs[0]];
                let latest = values[..longer.closed_by(t)].last().copied().unwrap_or(0.0);
                (latest.into(), longer.closings.get(*formed).map_or(u32::MAX, |&bar| bar) as usize)
            }
            (&Op::Var(variable), &[start]) => (self.earlier(variable, start, t, 1), all_formed),
            (Op::Past(_), &[_, now, k]) if k.value < 1.0 => (now.value.into(), all_formed),
            (&Op::Past(variable), &[start, _, k]) => {
                (self.earlier(variable, start, t, k.value as usize), all_formed)
            }
            (Op::Assign, _) => (assigned(inputs, t).into(), all_formed),
            _ => {
                let (bars, zone, row) = (self.bars, self.steps.zone.as_ref(), self.row);
                self.formulas[index].next(op, inputs, &Context { t, bars, zone, row, account })
            }
        };
        let slack = match Total::difference(op, inputs) {
            Some((_, slack)) => slack,
            None if op.builtin() == "last_pnl" => MONEY * account.last_stake,
            None => 0.0,
        };
        let total = self.totals[index].next(op, inputs, exact, t >= all_formed);
        self.values[index] = Value { value: round(exact, slack), formed, total };
        self.values[index]
    }

    /// Keeps what a bar leaves in the variables.
    pub fn end_bar(&mut self) {
        for (left, &last) in self.left.iter_mut().zip(&self.steps.variables) {
            left.push_front(self.values[last].value);
            left.truncate(MAX_COSTLY_LENGTH as usize);
        }
    }

    /// What the bar `t - k` left in a variable. Its start stands in for a bar on which that was not
    /// yet formed.
    fn earlier(&self, variable: usize, start: Value, t: usize, k: usize) -> f64 {
        if t < start.formed + k { start.value } else { self.left[variable][k - 1] }.into()
    }
}

/// A variable after an assignment on the bar `t`, from its value before, the new one and the test.
pub(super) fn assigned(inputs: &[Value], t: usize) -> f32 {
    let (before, new, test) = (inputs[0], inputs[1], inputs[2]);
    if t >= new.formed && t >= test.formed && test.value != 0.0 { new.value } else { before.value }
}
