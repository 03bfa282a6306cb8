//! Runs a loaded OBP1 file. Its recurrences start from one sample, as the real machine's do.
//! Its sums are in `f64`, so that any other difference from the reference is the exporter's.
//! For the same reason its prices, which count ten-thousandths, are never rounded.

use data::Bars;

use super::loader::Loaded;

const PARTS_A_UNIT: f64 = 10_000.0;
const VOLUME: usize = 4;

pub struct Machine<'a> {
    file: &'a Loaded,
    params: &'a [f32],
    series: [&'a [f32]; 5],
    /// For each slot: every input so far, or its running values.
    memory: Vec<Vec<f64>>,
}

impl<'a> Machine<'a> {
    pub fn new(file: &'a Loaded, params: &'a [f32], bars: &'a Bars) -> Self {
        let series = [bars.open(), bars.high(), bars.low(), bars.close(), bars.volume().unwrap()];
        Self { file, params, series, memory: vec![Vec::new(); file.slots.len()] }
    }

    /// The four signals and the four settings on bar `t`, given `position`, `entry_price` and `equity`.
    pub fn step(&mut self, t: usize, account: [f32; 3]) -> [Option<f32>; 8] {
        let mut results = [None; 8];
        let (mut stack, mut locals) = (Vec::new(), vec![None; self.file.locals as usize]);
        for &(opcode, operand) in &self.file.code {
            let index = operand as usize;
            let mut pop = || -> f64 { stack.pop().unwrap() };
            let value = match opcode {
                0 => self.file.constants[index].into(),
                1 => self.params[index].into(),
                2 => self.value(index, t),
                3 => self.lagged(operand, t),
                4 if index == 0 => t as f64,
                4 if index == 1 => account[0].into(),
                4 => f64::from(account[index - 1]) * PARTS_A_UNIT,
                5 => locals[index].expect("a local is stored before it is loaded"),
                6 => {
                    locals[index] = Some(pop());
                    continue;
                }
                11 => -pop(),
                12 => pop().abs(),
                15 => rounded(pop().sqrt()),
                16 => libm::logf(pop() as f32).into(),
                25 => f64::from(pop() == 0.0),
                7..=24 => {
                    let (b, a) = (pop(), pop());
                    rounded(binary(opcode, a, b))
                }
                29 | 36..=40 => self.indicator(opcode, index, t, 0.0, pop()),
                26..=35 => {
                    let (b, a) = (pop(), pop());
                    self.indicator(opcode, index, t, a, b)
                }
                41..=48 => {
                    let earlier = results[opcode as usize - 41].replace(pop() as f32);
                    assert_eq!(earlier, None, "a second signal would be left on the stack");
                    continue;
                }
                _ => break,
            };
            stack.push(if value.is_finite() { value } else { 0.0 });
        }
        results
    }

    fn value(&self, series: usize, t: usize) -> f64 {
        f64::from(self.series[series][t]) * if series == VOLUME { 1.0 } else { PARTS_A_UNIT }
    }

    fn lagged(&self, source: u32, t: usize) -> f64 {
        self.value(source as usize >> 16, t.saturating_sub(source as usize & 0xffff))
    }

    fn indicator(&mut self, opcode: u32, slot: usize, t: usize, x: f64, n: f64) -> f64 {
        let super::loader::Slot { kind, capacity, aux, .. } = self.file.slots[slot];
        let x = if kind == 5 { self.lagged(aux, t) } else { x };
        let (high, low, close) = (self.value(1, t), self.value(2, t), self.value(3, t.max(1) - 1));
        let (length, memory) = ((n as usize).max(1), &mut self.memory[slot]);
        let smooth = |mean: &mut f64, x: f64, bars: f64| *mean += (x - *mean) / bars;
        let value = match opcode {
            27 => {
                memory.resize(1, x);
                smooth(&mut memory[0], x, (length + 1) as f64 / 2.0);
                memory[0]
            }
            28 => {
                memory.resize(1 + 2 * usize::from(t > 0), 0.0);
                let change = x - std::mem::replace(&mut memory[0], x);
                let [_, rise, fall] = &mut memory[..] else { return 50.0 };
                let bars = if t == 1 { 1.0 } else { length as f64 };
                smooth(rise, change.max(0.0), bars);
                smooth(fall, (-change).max(0.0), bars);
                if *rise + *fall == 0.0 { 50.0 } else { 100.0 * *rise / (*rise + *fall) }
            }
            29 => {
                let range = high.max(close) - low.min(close);
                memory.resize(1, range);
                smooth(&mut memory[0], range, length as f64);
                memory[0]
            }
            34 | 35 => {
                let holds = if opcode == 34 { x > n } else { x < n };
                memory.push(holds.into());
                f64::from(memory.ends_with(&[0.0, 1.0]))
            }
            _ => {
                memory.push(x);
                let length = if matches!(opcode, 33 | 40) { n as usize + 1 } else { length };
                assert!(length <= capacity as usize, "{length} values in a slot for {capacity}");
                window(opcode, &memory[memory.len().saturating_sub(length)..])
            }
        };
        let is_price = opcode == 29 || (kind == 5 && aux as usize >> 16 != VOLUME);
        if is_price { value } else { rounded(value) }
    }
}

fn rounded(value: f64) -> f64 {
    (value as f32).into()
}

fn window(opcode: u32, values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = || values.iter().sum::<f64>() / count;
    match opcode {
        26 | 36 => mean(),
        30 | 37 => values.iter().copied().fold(f64::MIN, f64::max),
        31 | 38 => values.iter().copied().fold(f64::MAX, f64::min),
        32 | 39 => {
            let mean = mean();
            (values.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / count).sqrt()
        }
        _ => values[0],
    }
}

fn binary(opcode: u32, a: f64, b: f64) -> f64 {
    let tests =
        [a > b, a < b, a >= b, a <= b, a == b, a != b, a != 0.0 && b != 0.0, a != 0.0 || b != 0.0];
    match opcode {
        7 => a + b,
        8 => a - b,
        9 => a * b,
        10 => a / b,
        13 => a.min(b),
        14 => a.max(b),
        _ => tests[opcode as usize - 17].into(),
    }
}
