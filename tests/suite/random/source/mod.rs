//! Random strategies over the whole grammar.
//!
//! Any expression may stand anywhere, but most tests compare like with like, so that most
//! strategies trade. Functions come from the compiler's table, so a new one is covered at once.

mod definitions;

use definitions::{Function, Name};
use dsl::builtins::{self, Builtin, Kind};
use dsl::syntax::{Setting, Signal};

use super::Dice;
use super::bars::INPUTS;

const HELD: [&str; 3] = ["at_entry", "highest_since_entry", "lowest_since_entry"];
const INTERVALS: &[&str] = &["1h", "1h", "1h", "90m", "2h", "4h", "1d", "1d", "1w", "1mo"];
const ZONES: &[&str] = &["America/New_York", "Europe/London", "Asia/Kolkata", "UTC"];
const COMPARISONS: &[&str] = &[">", "<", ">", "<", ">=", "<=", "==", "!="];
const NUMBERS: &[&str] = &["0", "1", "2", ".5", "3.", "100", "1e-3", "10_000", "0.1", "1.5"];
const EXTREME_NUMBERS: &[&str] = &["1e30", "3e38", "1e-30", "1e-40", "16777216"];
const LENGTHS: &[&str] =
    &["0", "1", "1", "2", "2.7", "-3", "3", "4", "5", "7", "8", "9", "14", "17"];
/// Around the sizes at which the kernels change their method.
const LONG_LENGTHS: &[&str] = &["31", "32", "33", "63", "64", "65", "72", "100", "136", "257"];
const HUGE_LENGTHS: &[&str] = &["520", "1023", "1024", "1025", "2060", "4096"];

pub fn strategy(dice: &mut Dice, banned: &[&str]) -> String {
    let state = dice.pick(&[Reads::Never, Reads::Never, Reads::Directly, Reads::Anywhere]);
    let swept = dice.chance(0.85);
    let inputs = dice.chance(0.3) && !banned.contains(&"input");
    let defines = dice.chance(0.45);
    let (names, functions, in_indicator, in_on) = Default::default();
    let writer = Writer {
        dice,
        banned,
        state,
        swept,
        inputs,
        defines,
        in_indicator,
        in_on,
        names,
        functions,
    };
    writer.strategy()
}

/// Where trade state may be read. The engines take another path for each.
#[derive(Clone, Copy, PartialEq)]
enum Reads {
    Never,
    Directly,
    Anywhere,
}

struct Writer<'a> {
    dice: &'a mut Dice,
    banned: &'a [&'a str],
    state: Reads,
    /// The strategy has params.
    swept: bool,
    /// It has `input` lines.
    inputs: bool,
    in_indicator: bool,
    in_on: bool,
    /// It has variables and functions.
    defines: bool,
    /// Those in sight.
    names: Vec<Name>,
    functions: Vec<Function>,
}

impl Writer<'_> {
    fn strategy(mut self) -> String {
        let mut lines = vec!["# A random strategy.".to_owned()];
        if self.swept {
            lines.push("param n = 5 in [1, 12] step 1".into());
            lines.push(format!("param m = 20 in [2, {}]", self.dice.pick(&[30, 80, 300])));
            lines.push("param k = 1 in [-1, 3] step 0.5".into());
            lines.push("param f = 0.02 in [0, 0.08]".into());
            lines.extend(self.dice.chance(0.2).then(|| "require n < m or not k".into()));
        }
        if self.inputs {
            let mut or = || self.dice.pick(&["", "", " or 0", " or -1.5"]);
            lines.extend(INPUTS.map(|name| format!("input {name}{}", or())));
        }
        if self.dice.chance(0.5) {
            lines.push(format!("timezone \"{}\"", self.dice.pick(ZONES)));
        }
        let crowded = self.dice.chance(0.06);
        for index in 0..if crowded { 45 } else { self.dice.pick(&[0, 1, 2, 3, 12]) } {
            self.in_on = self.dice.chance(0.2);
            lines.push(self.binding(format!("v{index}")));
            self.in_on = false;
        }
        for index in 0..if self.defines { self.dice.pick(&[1, 2, 4, 8]) } else { 0 } {
            self.in_on = self.dice.chance(0.2);
            lines.extend(self.definition(index));
            self.in_on = false;
        }
        if crowded {
            // All are needed at once, twice over, which is more than an interpreter has slots for.
            let nested = |op: &str| {
                self.names
                    .iter()
                    .take(45)
                    .map(|name| &name.text)
                    .fold("1".into(), |rest: String, name| format!("sign({name}) {op} ({rest})"))
            };
            lines.push(format!("let crowd = {} + ({})", nested("-"), nested("+ 2 *")));
            lines.push("buy when crowd > crowd[1]\nsell when crowd < 0".into());
        }
        let sides = self.dice.pick(&[0..2, 2..4, 0..4, 0..4]);
        // One test often serves an exit and the opposite entry, as a reversal needs.
        let shared = self.dice.chance(0.4).then(|| self.test(1));
        for (index, signal) in
            Signal::ALL.into_iter().enumerate().filter(|(i, _)| sides.contains(i))
        {
            for _ in 0..self.dice.pick(&[1, 1, 1, 1, 1, 2, index % 2 * 3, 1 - index % 2]) {
                let test = match &shared {
                    Some(test) if index % 3 == 0 && self.dice.chance(0.8) => test.clone(),
                    Some(test) if self.dice.chance(0.8) => format!("not ({test})"),
                    _ => self.test(2),
                };
                lines.push(format!("{} when {test}", self.dice.pick(&signal.names())));
            }
        }
        if self.dice.chance(0.5) {
            // Many random tests never hold, and this one often does.
            let (entry, op) = (Signal::ALL[sides.start].names()[0], self.dice.pick(&[">", "<"]));
            lines.push(format!("{entry} when close {op} {}", self.price(1)));
        }
        // A rule above may read what this leaves for the next bar.
        lines.extend(self.assignment());
        for setting in Setting::ALL {
            for _ in 0..self.dice.pick(&[0, 0, 0, 0, 1, 1, 2]) {
                let value = if setting == Setting::Size { self.size() } else { self.fraction() };
                lines.push(format!("set {} = {value}", setting.name()));
            }
        }
        if self.dice.chance(0.1) {
            lines.push(format!("plot {}  # not traded on", self.value(1)));
        }
        lines.join("\n") + "\n"
    }

    fn allows(&self, name: &str) -> bool {
        let state =
            self.state == Reads::Anywhere || self.state == Reads::Directly && !self.in_indicator;
        let trades = builtins::find(name).is_some_and(Builtin::is_trade_state);
        let fits = if trades { state && !self.in_on } else { name != "on" || !self.in_on };
        fits && !self.banned.contains(&name)
    }

    fn builtin(&mut self, wanted: impl Fn(&Builtin) -> bool) -> &'static Builtin {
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
    fn either(&mut self, swept: &str, constants: &[&str]) -> String {
        if self.swept && self.dice.chance(0.5) { swept } else { self.dice.pick(constants) }.into()
    }

    fn length(&mut self) -> String {
        let swept = self.dice.pick(&["n", "n", "m", "m", "n * 2", "m / 3 + k", "max(n, 4) - 1"]);
        let constants = match self.dice.below(40) {
            0 => HUGE_LENGTHS,
            1..10 => LONG_LENGTHS,
            _ => LENGTHS,
        };
        self.either(swept, constants)
    }

    /// Something that an operator can take without brackets.
    fn leaf(&mut self) -> String {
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

    fn value(&mut self, depth: u32) -> String {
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
    fn price(&mut self, depth: u32) -> String {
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

    fn test(&mut self, depth: u32) -> String {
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

    fn fraction(&mut self) -> String {
        let fixed = self.either("f", &["0.01", "0.05", "0.002", "0.25", "0", "-1", "2", "3e38"]);
        match self.dice.below(10) {
            0 => format!("{} * stddev(close, {}) / close", self.either("k", &["2"]), self.length()),
            1 => format!("({}) * {fixed}", self.test(0)),
            2 => format!("abs({} / close - 1)", self.price(1)),
            3 => self.value(2),
            4 if self.allows(HELD[0]) => format!("{}({})", self.dice.pick(&HELD), self.fraction()),
            6 if self.allows("entry_price") => format!("abs(1 - {} / entry_price)", self.price(1)),
            7 if let Some(name) = self.name() => format!("0.03 / (1 + abs({name}))"),
            5 if self.allows(HELD[0]) => format!("{}(atr(3) / close)", self.dice.pick(&HELD)),
            _ => fixed,
        }
    }

    fn size(&mut self) -> String {
        let fixed = self.either("k / 2", &["0.5", "1", "0.1", "2", "1e-6"]);
        match self.dice.below(6) {
            0 => format!("({}) * {fixed}", self.test(0)),
            1 => self.value(2),
            2 => format!("0.5 * {} / close", self.price(1)),
            3 if self.allows(HELD[0]) => format!("0.9 * at_entry({})", self.size()),
            _ => fixed,
        }
    }
}
