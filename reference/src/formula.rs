//! Each operation and indicator, straight from its definition.

use data::{Bars, Clock, Timezone};
use dsl::syntax::{Infix, Prefix};

use crate::broker::Account;
use crate::steps::Op;
use crate::totals::Total;
use crate::trend::{Sar, Supertrend};
use crate::window::{self, History};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Value {
    pub value: f32,
    /// The first bar on which it is fully formed.
    pub formed: usize,
    /// If it is a running total.
    pub total: Option<Total>,
}

/// What a step can see besides its inputs.
pub(super) struct Context<'a> {
    pub t: usize,
    pub bars: &'a Bars,
    pub zone: Option<&'a Timezone>,
    pub row: &'a [f32],
    pub account: Account,
}

/// What one step remembers from bar to bar.
#[derive(Clone, Debug, Default)]
pub(super) struct Formula {
    history: [History; 2],
    weights: Vec<f64>,
    /// A part of the clock or an input's cells, for every bar.
    column: Vec<f32>,
    /// The first bar on which an input has a value.
    start: usize,
    running: f64,
    falls: f64,
    before: [f64; 2],
    /// A cross's test failed on the bar before.
    can_cross: bool,
    sar: Sar,
    supertrend: Supertrend,
}

impl Formula {
    /// The result on this bar, not yet rounded, and the first bar on which it is fully formed.
    pub fn next(&mut self, op: &Op, inputs: &[Value], context: &Context) -> (f64, usize) {
        let formed = inputs.iter().map(|input| input.formed).max().unwrap_or(0);
        if let Some(value) = plain(op, inputs) {
            return (value.into(), formed);
        }
        match op {
            Op::Param(index) => (context.row[*index].into(), 0),
            Op::Input(name, empty) => self.input(name, *empty, context),
            Op::Edge(part) => (self.clock(*part, context).into(), 0),
            Op::Builtin(name) if inputs.is_empty() => (self.value(name, context), 0),
            Op::Builtin(name) => {
                let (value, wait) = self.indicator(name, inputs, formed, context);
                (value, formed + wait)
            }
            _ => unreachable!("the reference has no formula for {op:?}"),
        }
    }

    /// The step's value on the same bar from other inputs. `None` if it is no plain operation.
    pub fn again(&self, op: &Op, inputs: &[Value]) -> Option<f32> {
        let crosses = |a: usize, b: usize| self.can_cross && inputs[a].value > inputs[b].value;
        match op.builtin() {
            "crossover" => Some(crosses(0, 1).into()),
            "crossunder" => Some(crosses(1, 0).into()),
            _ => plain(op, inputs),
        }
    }

    fn input(&mut self, name: &str, empty: Option<f32>, context: &Context) -> (f64, usize) {
        if context.t == 0 {
            let cells = dsl::timeline::column(context.bars, name);
            self.column = cells.expect("the bars have been checked").to_vec();
            for cell in self.column.iter_mut().filter(|cell| cell.is_nan()) {
                *cell = empty.unwrap_or(*cell);
            }
            self.start = self.column.iter().take_while(|cell| cell.is_nan()).count();
        }
        if !self.column[context.t].is_nan() {
            self.running = self.column[context.t].into();
        }
        (self.running, self.start)
    }

    fn clock(&mut self, part: Clock, context: &Context) -> f32 {
        if context.t == 0 {
            self.column = context.bars.clock(part, context.zone);
        }
        self.column[context.t]
    }

    /// A built-in that takes no arguments.
    fn value(&mut self, name: &str, context: &Context) -> f64 {
        if let Some(state) = context.account.state(name) {
            return state;
        }
        let bar = context.bars.bar(context.t);
        let mut clock = |part| self.clock(part, context);
        f64::from(match name {
            "open" => bar.open,
            "high" => bar.high,
            "low" => bar.low,
            "close" => bar.close,
            "volume" => bar.volume.unwrap_or(0.0),
            "bar_index" => context.t as f32,
            "minute" => clock(Clock::Minute),
            "hour" => clock(Clock::Hour),
            "weekday" => clock(Clock::Weekday),
            "day" => clock(Clock::Day),
            "month" => clock(Clock::Month),
            "year" => clock(Clock::Year),
            _ => unreachable!("the reference has no formula for `{name}`"),
        })
    }

    /// An indicator's value, and how many bars it needs once its inputs are `formed`.
    fn indicator(
        &mut self,
        name: &str,
        inputs: &[Value],
        formed: usize,
        context: &Context,
    ) -> (f64, usize) {
        let input = |i: usize| f64::from(inputs[i].value);
        let length = |i: usize| (input(i) as usize).max(1);
        let (t, x, [history, other_history]) = (context.t, input(0), &mut self.history);
        if let Some(formula) = window::formula(name) {
            return (formula(history.slide(x, length(1))), length(1) - 1);
        }
        match name {
            "delay" => {
                let k = input(1) as usize;
                (history.slide(x, k + 1)[0], k)
            }
            "crossover" | "crossunder" => {
                let (a, b) = if name == "crossover" { (x, input(1)) } else { (input(1), x) };
                let [a_before, b_before] = std::mem::replace(&mut self.before, [a, b]);
                self.can_cross = t > 0 && a_before <= b_before;
                (f64::from(self.can_cross && a > b), 1)
            }
            "covariance" => {
                let n = length(2);
                (window::covariance(history.slide(x, n), other_history.slide(input(1), n)), n - 1)
            }
            "alma" => {
                let n = length(1);
                if t == 0 {
                    self.weights = window::bell(n, input(2), input(3));
                    (0..n).for_each(|_| _ = history.slide(x, n));
                }
                (self.weights.iter().zip(history.slide(x, n)).map(|(w, x)| w * x).sum(), n - 1)
            }
            "rsi" => {
                let change = x - std::mem::replace(&mut self.before[0], x);
                if t > formed {
                    let k = (t - formed).min(length(1)) as f64;
                    self.running = toward(self.running, change.max(0.0), k);
                    self.falls = toward(self.falls, (-change).max(0.0), k);
                }
                let (gains, both) = (self.running, self.running + self.falls);
                (if both == 0.0 { 50.0 } else { 100.0 * gains / both }, length(1))
            }
            "_sar" => (self.sar.next(t, [x, input(1)], input(2), input(3)), 1),
            "_supertrend" => (self.supertrend.next(t > formed, x, input(1), input(2)), 0),
            _ => {
                let wait;
                (self.running, wait) = self.running(name, inputs, formed, context);
                (self.running, wait)
            }
        }
    }

    /// As [`Self::indicator`], for one that goes on from its value on the bar before.
    fn running(
        &mut self,
        name: &str,
        inputs: &[Value],
        formed: usize,
        context: &Context,
    ) -> (f64, usize) {
        let input = |i: usize| f64::from(inputs[i].value);
        let length = |i: usize| (input(i) as usize).max(1);
        let (t, x, last) = (context.t, input(0), self.running);
        let holds = t >= formed && x != 0.0;
        let (flat, just_filled) = (context.account.position == 0.0, context.account.bars_held == 0);
        let value = match name {
            "ema" | "rma" => {
                let n = length(1);
                let value = match (t + 1).saturating_sub(formed) {
                    0 | 1 => x,
                    k if k <= n => toward(last, x, k as f64),
                    _ if name == "ema" => toward(last, x, (n + 1) as f64 / 2.0),
                    _ => toward(last, x, n as f64),
                };
                return (value, n - 1);
            }
            "atr" => {
                let bar = context.bars.bar(t);
                let [high, low, close] = [bar.high, bar.low, bar.close].map(f64::from);
                let close_before = std::mem::replace(&mut self.before[0], close);
                let true_range = high.max(close_before) - low.min(close_before);
                let k = t.min(length(0)) as f64;
                return (if t == 0 { high - low } else { toward(last, true_range, k) }, length(0));
            }
            "ama" if t == 0 || t < formed => x,
            "ama" => {
                let k = input(1).clamp(0.0, 1.0);
                last * (1.0 - k) + x * k
            }
            "cum" if t <= formed => x,
            "cum" => last + x,
            "bars_since" if holds => 0.0,
            "bars_since" => last + 1.0,
            "value_when" if holds => input(1),
            "value_when" => last,
            "sum_since" | "highest_since" if holds || t <= formed => input(1),
            "sum_since" => last + input(1),
            "highest_since" => last.max(input(1)),
            "at_entry" => match std::mem::replace(&mut self.before[0], x) {
                _ if flat => x,
                on_signal if just_filled => on_signal,
                _ => last,
            },
            "highest_since_entry" | "lowest_since_entry" if flat || just_filled => x,
            "highest_since_entry" => last.max(x),
            "lowest_since_entry" => last.min(x),
            _ => unreachable!("the reference has no formula for `{name}`"),
        };
        (value, 0)
    }
}

/// The result of an operation that reads nothing but its inputs on this bar.
fn plain(op: &Op, inputs: &[Value]) -> Option<f32> {
    let input = |i: usize| inputs[i].value;
    Some(match op {
        Op::Number(value) => *value,
        Op::Interval(_) => 0.0,
        _ if let Some((difference, _)) = Total::difference(op, inputs) => difference,
        Op::Prefix(Prefix::Minus) => -input(0),
        Op::Prefix(Prefix::Not) => f32::from(input(0) == 0.0),
        Op::Infix(op) => infix(*op, input(0), input(1)),
        Op::Builtin(name) => match name.as_str() {
            "abs" => input(0).abs(),
            "sqrt" => input(0).sqrt(),
            "log" => libm::logf(input(0)),
            "exp" => libm::expf(input(0)),
            "pow" => libm::powf(input(0), input(1)),
            "floor" => input(0).floor(),
            "round" => input(0).round(),
            "min" => input(0).min(input(1)),
            "max" => input(0).max(input(1)),
            _ => return None,
        },
        _ => return None,
    })
}

fn infix(op: Infix, a: f32, b: f32) -> f32 {
    match op {
        Infix::Add => a + b,
        Infix::Sub => a - b,
        Infix::Mul => a * b,
        Infix::Div => a / b,
        Infix::Gt => f32::from(a > b),
        Infix::Lt => f32::from(a < b),
        Infix::Ge => f32::from(a >= b),
        Infix::Le => f32::from(a <= b),
        Infix::Eq => f32::from(a == b),
        Infix::Ne => f32::from(a != b),
        Infix::And => f32::from(a != 0.0 && b != 0.0),
        Infix::Or => f32::from(a != 0.0 || b != 0.0),
    }
}

/// `mean + (x - mean) / k`, in the form that does not lose a small `x` beside a large mean.
fn toward(mean: f64, x: f64, k: f64) -> f64 {
    (mean * (k - 1.0) + x) / k
}
