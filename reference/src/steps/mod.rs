//! The syntax tree as a list of steps, with names looked up and functions written out.

mod write;

use data::{Bars, Clock, Interval, Longer, Timezone};
use dsl::Program;
use dsl::syntax::{ExprId, Infix, Prefix, Setting, Signal};

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Number(f32),
    /// What is between quotes. Its value is 0.
    Interval(Interval),
    Param(usize),
    /// A column, and what its empty cells read as if they do not repeat the last value.
    Input(String, Option<f32>),
    /// Its input on the bars of the frame at this place.
    On(usize),
    /// `is_first` or `is_last`.
    Edge(Clock),
    Prefix(Prefix),
    Infix(Infix),
    /// A built-in value or function that is not a shorthand.
    Builtin(String),
    /// The variable at this place, as it starts a bar. Its input is its starting expression.
    Var(usize),
    /// A variable after an assignment, from its value before, the new one and the test.
    Assign,
    /// A lag of the variable at this place, from its starting expression, its value and the lag.
    Past(usize),
}

impl Op {
    /// The built-in's name, or else the empty string.
    pub fn builtin(&self) -> &str {
        if let Self::Builtin(name) = self { name } else { "" }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub op: Op,
    /// Earlier steps.
    pub inputs: Vec<usize>,
    /// The expression that this step gives the value of, or is a part of.
    pub expr: ExprId,
    /// It is a part of a shorthand, and not the whole.
    pub inner: bool,
}

/// The steps that are also worked out on the longer bars of one interval.
#[derive(Debug)]
pub struct Frame {
    pub interval: Interval,
    /// In rising order.
    pub steps: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Steps {
    pub list: Vec<Step>,
    pub frames: Vec<Frame>,
    pub zone: Option<Timezone>,
    pub rules: Vec<(Signal, usize)>,
    /// The last `set` of each setting.
    settings: Vec<(Setting, usize)>,
    /// For each variable, the step whose value a bar leaves in it.
    pub variables: Vec<usize>,
    /// The step of each expression that is in no function, in the order of the source.
    pub outer: Vec<(ExprId, usize)>,
}

impl Steps {
    pub fn of(program: &Program) -> Self {
        let mut steps = write::steps(program);
        for frame in 0..steps.frames.len() {
            steps.frames[frame].steps = steps.read_on(frame);
        }
        steps
    }

    /// The bars of a frame.
    pub fn group(&self, frame: usize, bars: &Bars) -> Longer {
        let longer = bars.longer(self.frames[frame].interval, self.zone.as_ref());
        longer.expect("the bars have been checked")
    }

    pub fn setting(&self, wanted: Setting) -> Option<usize> {
        self.settings.iter().find(|&&(setting, _)| setting == wanted).map(|&(_, step)| step)
    }

    /// The steps that the broker reads.
    pub fn drivers(&self) -> impl Iterator<Item = usize> {
        self.rules.iter().map(|rule| rule.1).chain(self.settings.iter().map(|set| set.1))
    }

    /// The steps that a frame's `on`s read, at any depth.
    fn read_on(&self, frame: usize) -> Vec<usize> {
        let ons = self.list.iter().filter(|step| step.op == Op::On(frame));
        let mut open: Vec<_> = ons.map(|step| step.inputs[0]).collect();
        let mut read = vec![false; self.list.len()];
        while let Some(index) = open.pop() {
            if !std::mem::replace(&mut read[index], true) {
                open.extend(&self.list[index].inputs);
                if let Op::Var(variable) = self.list[index].op {
                    open.push(self.variables[variable]);
                }
            }
        }
        (0..read.len()).filter(|&step| read[step]).collect()
    }
}
