//! The same rule for the other side, and the rule that undoes it.

use super::unit::Unit;
use super::{COMPARISONS, Expr, Head, call, number};

const RELATIONS: [[&str; 2]; 3] = [[">", "<"], [">=", "<="], ["crossover", "crossunder"]];
const EXTREMES: [[&str; 2]; 6] = [
    ["high", "low"],
    ["highest", "lowest"],
    ["bb_upper", "bb_lower"],
    ["keltner_upper", "keltner_lower"],
    ["highest_since_entry", "lowest_since_entry"],
    ["+", "-"],
];

fn partner(name: &str, pairs: &[[&'static str; 2]]) -> Option<Head> {
    let other = |&[a, b]: &[&'static str; 2]| (name == a).then_some(b).or((name == b).then_some(a));
    pairs.iter().find_map(other).map(Head::Call)
}

impl Expr {
    /// The test with its comparison turned about, or else its negation.
    pub(super) fn opposite(&self) -> Self {
        match partner(self.bare().name(), &RELATIONS) {
            Some(head) => Self { head, args: self.bare().args.clone() },
            None => call("not", [self.clone()]),
        }
    }

    /// The test as it would be with the chart upside down. What has no direction stays.
    pub(super) fn mirrored(&self) -> Self {
        let Self { head, args } = self.bare();
        let name = self.bare().name();
        let turned = match (name, &args[..]) {
            ("and" | "or" | "not" | "delay" | "on", _) => {
                Self { head: head.clone(), args: args.iter().map(Self::mirrored).collect() }
            }
            (_, [a, b]) if COMPARISONS.contains(&name) => {
                let unit = if a.unit() == Unit::Fixed { b.unit() } else { a.unit() };
                if !matches!(unit, Unit::Price | Unit::Move | Unit::Percent | Unit::Score) {
                    return self.clone();
                }
                let head = partner(name, &RELATIONS).unwrap_or_else(|| head.clone());
                Self { head, args: vec![a.reflected(unit), b.reflected(unit)] }
            }
            _ => return self.clone(),
        };
        // A changed test loses its `let` name, which would mislead.
        if turned == *self.bare() { self.clone() } else { turned }
    }

    /// One side of a comparison of this unit, for the mirrored comparison.
    fn reflected(&self, compared: Unit) -> Self {
        let bare = self.bare();
        match (self.unit(), compared) {
            (Unit::Price, _) => {
                let head = partner(bare.name(), &EXTREMES).unwrap_or_else(|| bare.head.clone());
                let each = |arg: &Self| match arg.unit() {
                    Unit::Price => arg.reflected(compared),
                    _ => arg.clone(),
                };
                let turned = Self { head, args: bare.args.iter().map(each).collect() };
                if turned == *bare { self.clone() } else { turned }
            }
            (Unit::Fixed, Unit::Percent) => match &bare.args[..] {
                [whole, level] if bare.name() == "-" && *whole == number(100.0) => level.clone(),
                _ => call("-", [number(100.0), self.clone()]),
            },
            (Unit::Move, _) if bare.name() == "neg" => bare.args[0].clone(),
            (Unit::Fixed | Unit::Range, Unit::Move | Unit::Score) if *bare != number(0.0) => {
                call("neg", [self.clone()])
            }
            _ => self.clone(),
        }
    }
}
