//! The last close's values, worked out again for an account that has changed since.

use crate::broker::Account;
use crate::evaluator::{Evaluator, assigned};
use crate::formula::Value;
use crate::rounded;
use crate::steps::{Op, Step};
use crate::totals::Total;

impl Evaluator<'_> {
    /// With `at_entry` and its kin replaced by their arguments. An entry's size reads these, so that
    /// a reversal's does not describe the trade that it closes.
    pub fn when_flat(&self) -> Vec<Value> {
        self.restated(|step, inputs| is_held(&step.op).then(|| inputs[0].value))
    }

    /// After the fill that opens a trade, at the open that follows the close of the bar `t`.
    /// `following` is from [`Self::following`].
    pub fn after_entry(&self, t: usize, account: Account, following: &[bool]) -> Vec<Value> {
        self.restated(|step, inputs| match step.op {
            Op::Var(variable) if following[variable] => {
                Some(self.values[self.steps.variables[variable]].value)
            }
            Op::Assign => Some(assigned(inputs, t)),
            _ if is_held(&step.op) => Some(self.values[step.inputs[0]].value),
            _ if matches!(step.op.builtin(), "equity" | "positions") => None,
            _ => account.state(step.op.builtin()).map(rounded),
        })
    }

    /// For each variable, whether it reads trade state through plain operations or through another
    /// such variable. Those take one more step after a fill.
    pub fn following(&self) -> Vec<bool> {
        let mut reads = vec![false; self.steps.list.len()];
        loop {
            let before = reads.clone();
            for (index, step) in self.steps.list.iter().enumerate() {
                let input_does = step.inputs.iter().any(|&input| reads[input]);
                reads[index] = match step.op {
                    Op::Var(variable) => input_does || reads[self.steps.variables[variable]],
                    Op::Assign => input_does,
                    _ if is_held(&step.op) => true,
                    _ if Account::default().state(step.op.builtin()).is_some() => true,
                    _ => {
                        input_does
                            && self.formulas[index]
                                .again(&step.op, &[Value::default(); 2])
                                .is_some()
                    }
                };
            }
            if reads == before {
                return self.steps.variables.iter().map(|&last| reads[last]).collect();
            }
        }
    }

    /// `new` gives a step's value from its restated inputs. Where it gives none, a plain operation
    /// follows its inputs, and anything else stays.
    fn restated(&self, new: impl Fn(&Step, &[Value]) -> Option<f32>) -> Vec<Value> {
        let (mut all, mut inputs) = (Vec::<Value>::new(), Vec::new());
        for ((step, formula), own) in self.steps.list.iter().zip(&self.formulas).zip(&self.values) {
            inputs.clear();
            inputs.extend(step.inputs.iter().map(|&input| all[input]));
            let changed = step.inputs.iter().any(|&input| all[input] != self.values[input]);
            let again = || formula.again(&step.op, &inputs).filter(|_| changed);
            let value = new(step, &inputs).or_else(again).map_or(own.value, |x| rounded(x.into()));
            all.push(Value { value, total: Total::after(&step.op, &inputs).or(own.total), ..*own });
        }
        all
    }
}

fn is_held(op: &Op) -> bool {
    matches!(op.builtin(), "at_entry" | "highest_since_entry" | "lowest_since_entry")
}
