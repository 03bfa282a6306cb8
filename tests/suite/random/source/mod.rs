//! Random strategies over the whole grammar.
//!
//! Any expression may stand anywhere, but most tests compare like with like, so that most
//! strategies trade. Functions come from the compiler's table, so a new one is covered at once.

mod definitions;
mod expressions;

use definitions::{Function, Name};
use dsl::builtins::{self, Builtin};
use dsl::syntax::{Setting, Signal};

use super::Dice;
use super::bars::INPUTS;

const HELD: [&str; 3] = ["at_entry", "highest_since_entry", "lowest_since_entry"];
const ZONES: &[&str] = &["America/New_York", "Europe/London", "Asia/Kolkata", "UTC"];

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
