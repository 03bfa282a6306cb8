//! The steps' values on one set of bars, from one bar to the next.

use data::{Bars, Longer};

use crate::broker::Account;
use crate::formula::{Context, Formula, Value};
use crate::rounded;
use crate::steps::{Op, Steps};

/// One value of one step.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    /// A place in [`Steps::frames`], or none for the data's own bars.
    pub frame: Option<usize>,
    /// Among that frame's bars.
    pub bar: usize,
    pub step: usize,
}

/// The steps of a frame, worked out on its bars.
struct FrameValues {
    longer: Longer,
    /// Each step's values, and the first longer bar on which it is formed.
    series: Vec<(Vec<f32>, usize)>,
}

pub(super) struct Evaluator<'a> {
    steps: &'a Steps,
    bars: &'a Bars,
    row: &'a [f32],
    frames: Vec<FrameValues>,
    formulas: Vec<Formula>,
    inputs: Vec<Value>,
    /// Those of the latest bar.
    pub values: Vec<Value>,
}

impl<'a> Evaluator<'a> {
    pub fn new(steps: &'a Steps, bars: &'a Bars, row: &'a [f32]) -> Self {
        let count = steps.list.len();
        let (formulas, values) = (vec![Formula::default(); count], vec![Value::default(); count]);
        Self { steps, bars, row, frames: Vec::new(), formulas, inputs: Vec::new(), values }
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
                    let cell = Cell { frame: Some(index), bar, step };
                    let kept =
                        |exact| if bar < closed { round(cell, exact) } else { rounded(exact) };
                    let Value { value, formed } =
                        evaluator.evaluate(step, bar, Account::default(), kept);
                    series[step].0.push(value);
                    series[step].1 = formed;
                }
            }
            self.frames.push(FrameValues { longer, series });
        }
    }

    /// Moves a step to the bar `t`. `round` rounds its result.
    pub fn evaluate(
        &mut self,
        index: usize,
        t: usize,
        account: Account,
        round: impl FnOnce(f64) -> f32,
    ) -> Value {
        let step = &self.steps.list[index];
        let (exact, formed) = if let Op::On(frame) = step.op {
            let FrameValues { longer, series } = &self.frames[frame];
            let (values, formed) = &series[step.inputs[0]];
            let latest = values[..longer.closed_by(t)].last().copied().unwrap_or(0.0);
            (latest.into(), longer.closings.get(*formed).map_or(u32::MAX, |&bar| bar) as usize)
        } else {
            self.inputs.clear();
            self.inputs.extend(step.inputs.iter().map(|&input| self.values[input]));
            let (bars, zone, row) = (self.bars, self.steps.zone.as_ref(), self.row);
            self.formulas[index].next(
                &step.op,
                &self.inputs,
                &Context { t, bars, zone, row, account },
            )
        };
        self.values[index] = Value { value: round(exact), formed };
        self.values[index]
    }

    /// The latest bar's values with `at_entry` and its like replaced by their arguments. An entry's
    /// settings read these, so that a reversal's do not describe the trade that it closes.
    pub fn when_flat(&self) -> Vec<f32> {
        let mut flat: Vec<f32> = Vec::new();
        for ((step, formula), own) in self.steps.list.iter().zip(&self.formulas).zip(&self.values) {
            let value = formula.when_flat(&step.op, |i| flat[step.inputs[i]]);
            flat.push(value.map_or(own.value, |value| rounded(value.into())));
        }
        flat
    }
}
