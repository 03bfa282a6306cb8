//! The values and tests of a random strategy.

use dsl::builtins::{self, Builtin, Kind};

use super::{HELD, INPUTS, Writer};

const INTERVALS: &[&str] = &["1h", "1h", "1h", "90m", "2h", "4h", "1d", "1d", "1w", "1mo"];
const COMPARISONS: &[&str] = &[">", "<", ">", "<", ">=", "<=", "==", "!="];
const NUMBERS: &[&str] = &["0", "1", "2", ".5", "3.", "100", "1e-3", "10_000", "0.1", "1.5"];
const EXTREME_NUMBERS: &[&str] = &["1e30", "3e38", "1e-30", "1e-40", "16777216"];
const LENGTHS: &[&str] =
    &["0", "1", "1", "2", "2.7", "-3", "3", "4", "5", "7", "8", "9", "14", "17"];
/// Around the sizes at which the kernels change their method.
const LONG_LENGTHS: &[&str] = &["31", "32", "33", "63", "64", "65", "72", "100", "136", "257"];
const HUGE_LENGTHS: &[&str] = &["520", "1023", "1024", "1025", "2060", "4096"];

impl Writer<'_> {
    pub fn builtin(&mut self, wanted: impl Fn(&Builtin) -> bool) -> &'static Builtin {
        let choices: Vec<_> =
            builtins::all().filter(|b| wanted(b) && self.allows(b.name)).collect();
        self.dice.pick(&choices)
    }

    fn call(&mut self, builtin: &Builtin, series: impl Fn(&mut Self) -> String) -> String {
        let outer = (self.in_indicator, self.in_on);
        self.in_on |= builtin.name == "on";
        self.in_indicator |= builtin.arguments.iter().any(|a| a.kind != Kind::Series);
        let arguments: Vec<_> = (builtin.arguments.iter())
            .map(|argument| match argument.kind {
                Kind::Series => series(self),
                Kind::Length | Kind::Delay => self.length(),
                Kind::Positive if builtin.name == "sar" && self.dice.chance(0.8) => {
                    self.either("n / 100", &["0.02", "0.2", "0.2", "0.001"])
                }
                Kind::Number if builtin.name == "supertrend" && self.dice.chance(0.5) => "3".into(),
                Kind::Number => self.either("k / 3", &["0.85", "0", "1", "0.5", "-2"]),
                Kind::Positive => self.either("k + 2", &["6", "6", "0.1", "50", "1e4"]),
                Kind::Interval => format!("\"{}\"", self.dice.pick(INTERVALS)),
            })
            .collect();
        (self.in_indicator, self.in_on) = outer;
        let separator = if self.dice.chance(0.03) { ",\n  " } else { ", " };
        format!("{}({})", builtin.name, arguments.join(separator))
    }

    /// An expression of the params, or else one of the constants.
    pub fn either(&mut self, swept: &str, constants: &[&str]) -> String {
        if self.swept && self.dice.chance(0.5) { swept } else { self.dice.pick(constants) }.into()
    }

    pub fn length(&mut self) -> String {
        let swept = self.dice.pick(&["n", "n", "m", "m", "n * 2", "m / 3 + k", "max(n, 4) - 1"]);
        let constants = match self.dice.below(40) {
            0 => HUGE_LENGTHS,
            1..10 => LONG_LENGTHS,
            _ => LENGTHS,
        };
        self.either(swept, constants)
    }

    /// Something that an operator can take without brackets.
    pub fn leaf(&mut self) -> String {
        let (name, has_state) = (self.name(), self.allows("position"));
        match self.dice.below(20) {
            0..5 if let Some(name) = name => name,
            15..18 if self.inputs => self.dice.pick(&INPUTS).into(),
            5..11 if has_state => self.builtin(|b| b.is_value() && b.is_trade_state()).name.into(),
            11..14 => {
                let param = self.dice.pick(&["k", "f", "n"]);
                self.either(param, NUMBERS)
            }
            14 if self.dice.chance(0.5) => self.dice.pick(EXTREME_NUMBERS).into(),
            _ => self.builtin(Builtin::is_value).name.into(),
        }
    }

    pub fn value(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf() };
        if let Some(call) = self.own_call(|writer| writer.value(depth)) {
            return call;
        }
        match self.dice.below(14) {
            0 if self.allows("cum") && self.dice.chance(0.6) => {
                let total = self.total(depth + 1);
                let other = if self.dice.chance(0.7) { total.clone() } else { self.total(depth) };
                format!("({total} - {})", self.earlier_total(&other))
            }
            0 => self.leaf(),
            1 => format!("-{}", self.value(depth)),
            2 => format!("({})[{}]", self.value(depth), self.length()),
            3 => format!("({})", self.test(depth)),
            4..8 => {
                let (a, op) = (self.value(depth), self.dice.pick(&["+", "-", "*", "/"]));
                let b = self.value(depth);
                if self.dice.chance(0.5) {
                    format!("{a} {op} {b}")
                } else {
                    format!("{a} {op} ({b})")
                }
            }
            choice => {
                // The functions with kernels of their own are few, and matter most.
                let builtin =
                    self.builtin(|b| !b.is_value() && (choice < 11 || b.shorthand().is_none()));
                self.call(builtin, |writer| writer.value(depth))
            }
        }
    }

    /// A running total.
    fn total(&mut self, depth: u32) -> String {
        match self.dice.below(if depth == 0 { 3 } else { 6 }) {
            0 => self.dice.pick(&["obv", "ad", "cum(close * volume)"]).into(),
            1..4 => format!("cum({})", self.value(depth.min(1))),
            4 => format!("({} + {})", self.leaf(), self.total(depth - 1)),
            _ => {
                let total = self.total(depth - 1);
                self.earlier_total(&total)
            }
        }
    }

    fn earlier_total(&mut self, total: &str) -> String {
        match self.dice.chance(0.5) {
            true => format!("{total}[{}]", self.length()),
            false => format!("value_when(close > {}, {total})", self.price(1)),
        }
    }

    /// A series that stays near the price.
    pub fn price(&mut self, depth: u32) -> String {
        const SMOOTHERS: [&str; 6] = ["sma", "ema", "alma", "highest", "lowest", "delay"];
        const OTHERS: [&str; 7] = ["wma", "rma", "kama", "linreg", "hma", "sar", "supertrend"];
        if self.dice.chance(0.3)
            && let Some(name) = self.price_name()
        {
            return name;
        }
        match self.dice.below(12) {
            10 if depth > 0 && self.allows("on") => {
                self.call(builtins::find("on").unwrap(), |writer| writer.price(depth - 1))
            }
            11 if depth > 0 && self.allows(HELD[0]) => {
                format!("{}({})", self.dice.pick(&HELD), self.price(depth - 1))
            }
            0 if self.allows("entry_price") => "entry_price".into(),
            1 if depth > 0 => format!(
                "{} * (1 + {})",
                self.price(depth - 1),
                self.either("f * k", &["0.01", "-0.01"])
            ),
            2..8 if depth > 0 => {
                let more = self.dice.chance(0.5);
                let builtin = self
                    .builtin(|b| SMOOTHERS.contains(&b.name) || more && OTHERS.contains(&b.name));
                self.call(builtin, |writer| writer.price(depth - 1))
            }
            _ => self.dice.pick(&["close", "close", "open", "high", "low", "hl2"]).into(),
        }
    }

    pub fn test(&mut self, depth: u32) -> String {
        let op = self.dice.pick(COMPARISONS);
        let cross = self.dice.pick(&["crossover", "crossunder"]);
        match self.dice.below(if depth == 0 { 12 } else { 20 }) {
            0..3 => format!("{} {op} {}", self.price(1), self.price(2)),
            3..5 => format!("{cross}({}, {})", self.price(1), self.price(2)),
            5 if self.allows("bars_held") => format!("bars_held {op} {}", self.length()),
            6 if self.allows("position") => format!("position {op} 0"),
            10 if self.allows("hour") && self.dice.chance(0.3) => {
                format!("{} {op} 4", self.dice.pick(&["minute", "hour", "weekday", "day"]))
            }
            7 => format!("{} {op} {}", self.value(depth + 1), self.value(depth)),
            8 => format!("{cross}({}, {})", self.value(depth + 1), self.value(depth)),
            9 => self.value(depth),
            5..12 => {
                let value = self.value(depth + 1);
                let builtin = self.builtin(|b| ["sma", "ema", "delay"].contains(&b.name));
                format!("{value} {op} {}", self.call(builtin, |_| value.clone()))
            }
            12 => format!("not {}", self.test(depth - 1)),
            13 => format!("({})[{}]", self.test(depth - 1), self.length()),
            14..16 => format!("({}) and ({})", self.test(depth - 1), self.test(depth - 1)),
            16 => format!("{} and {}", self.test(depth - 1), self.test(depth - 1)),
            _ => format!("{} or {}", self.test(depth - 1), self.test(depth - 1)),
        }
    }
}
