//! Random branches of a given unit, and random strategies.
//!
//! Ranges come from a few steps, so that strategies ask for the same series and a batch shares them.

use super::unit::Unit;
use super::{ENTRIES, EXITS, Expr, Genome, Head, Param, SIZE, STOPS, call, number, value};
use crate::rng::Rng;

/// Functions of one series and a length that can stand for one another.
pub(super) const AVERAGES: [&str; 4] = ["sma", "ema", "wma", "linreg"];

/// Makes and changes one genome.
pub(in crate::evolve) struct Mutator<'a> {
    pub(super) genome: Genome,
    pub(super) rng: &'a mut Rng,
    has_volume: bool,
}

impl<'a> Mutator<'a> {
    pub fn new(genome: Genome, rng: &'a mut Rng, has_volume: bool) -> Self {
        Self { genome, rng, has_volume }
    }

    pub fn finish(mut self) -> Genome {
        self.genome.simplify();
        self.genome
    }

    /// Fills an empty genome with a strategy.
    pub fn randomize(&mut self) {
        let (side, mut entry) = (self.rng.pick(&[0, 0, 1]), self.test());
        if self.rng.one_in(3) {
            entry = call("and", [entry, self.test()]);
        }
        self.genome.rules[ENTRIES[side]] = Some(entry);
        self.genome.rules[EXITS[side]] = Some(self.exit(side));
        if self.rng.one_in(3) {
            self.mirror(side);
        }
        for setting in STOPS.into_iter().chain([SIZE]) {
            if self.rng.one_in(8) {
                self.genome.rules[setting] = Some(self.setting(setting));
            }
        }
    }

    /// Gives the other side the mirror image of this one's rules.
    pub(super) fn mirror(&mut self, side: usize) {
        for rules in [ENTRIES, EXITS] {
            let mirrored = self.genome.rules[rules[side]].as_ref().map(Expr::mirrored);
            self.genome.rules[rules[1 - side]] = mirrored;
        }
    }

    pub(super) fn exit(&mut self, side: usize) -> Expr {
        match (self.rng.below(3), &self.genome.rules[ENTRIES[side]]) {
            (0, Some(entry)) => entry.opposite(),
            (1, _) => self.test(),
            _ => call(">=", [value("bars_held"), self.bars("hold")]),
        }
    }

    pub(super) fn setting(&mut self, rule: usize) -> Expr {
        let moving = self.rng.one_in(2);
        if rule == SIZE {
            if !moving {
                return self.param("stake", 3.0, 0.1, false);
            }
            // The size shrinks while volatility is above its usual level.
            let calm = call("/", [call("atr", [number(200.0)]), call("atr", [self.length()])]);
            return call("min", [calm, number(1.0)]);
        }
        let name = ["stop", "target", "trail"][rule - STOPS[0]];
        if moving {
            let step = self.rng.pick(&[0.5, 1.0, 2.0, 5.0]);
            let distance = [self.param(name, 2.0, step, false), call("atr", [number(20.0)])];
            return call("/", [call("*", distance), value("close")]);
        }
        let step = self.rng.pick(&[0.001, 0.002, 0.005, 0.01, 0.02]);
        self.param(name, 2.0, step, false)
    }

    /// A branch of this unit, if there are such.
    pub(super) fn branch(&mut self, unit: Unit) -> Option<Expr> {
        Some(match unit {
            Unit::Test => self.test(),
            Unit::Price if self.rng.one_in(4) => value(self.rng.pick(&["close", "high", "low"])),
            Unit::Price => self.line(),
            Unit::Move => self.movement(),
            Unit::Range => self.range(),
            Unit::Percent => self.oscillator(),
            Unit::Score => self.of_close("zscore"),
            Unit::Volume => call("sma", [value("volume"), self.length()]),
            Unit::Fixed | Unit::Other => return None,
        })
    }

    pub(super) fn test(&mut self) -> Expr {
        let relation = self.rng.pick(&[">", "<", ">", "<", "crossover", "crossunder"]);
        let sides = match self.rng.below(11 + u64::from(self.has_volume)) {
            0..3 => [value("close"), self.line()],
            3..5 => [self.average(), self.average()],
            5..7 => {
                let first = self.rng.pick(&[2.0, 4.0, 9.0, 11.0]);
                [self.oscillator(), self.param("level", first, 5.0, false)]
            }
            7 => {
                let first = self.rng.pick(&[-12.0, -9.0, 2.0, 5.0]);
                [self.of_close("zscore"), self.param("level", first, 0.2, false)]
            }
            8 => [self.movement(), number(0.0)],
            9 => {
                let distance = call("*", [self.width(), call("atr", [number(20.0)])]);
                let falls = self.rng.one_in(2);
                [self.of_close("mom"), if falls { call("neg", [distance]) } else { distance }]
            }
            10 => [call("atr", [self.length()]), call("atr", [self.length()])],
            _ => {
                let usual = call("sma", [value("volume"), self.length()]);
                [value("volume"), call("*", [self.width(), usual])]
            }
        };
        call(relation, sides)
    }

    fn line(&mut self) -> Expr {
        match self.rng.below(7 + u64::from(self.has_volume)) {
            0..3 => self.average(),
            3 => {
                let (extreme, of) = self.rng.pick(&[("highest", "high"), ("lowest", "low")]);
                call("delay", [call(extreme, [value(of), self.length()]), number(1.0)])
            }
            4 => {
                let band = self.rng.pick(&["bb_upper", "bb_lower"]);
                call(band, [value("close"), self.length(), self.width()])
            }
            5 => {
                let band = self.rng.pick(&["keltner_upper", "keltner_lower"]);
                call(band, [self.length(), self.width()])
            }
            6 => self.of_close("delay"),
            _ => call("vwap", [self.length()]),
        }
    }

    fn average(&mut self) -> Expr {
        let name = self.rng.pick(&AVERAGES);
        self.of_close(name)
    }

    fn movement(&mut self) -> Expr {
        match self.rng.below(3) {
            0 => self.of_close("mom"),
            1 => self.of_close("slope"),
            _ => call("change", [self.average()]),
        }
    }

    fn range(&mut self) -> Expr {
        if self.rng.one_in(2) { self.of_close("stddev") } else { call("atr", [self.length()]) }
    }

    fn oscillator(&mut self) -> Expr {
        match self.rng.below(4 + u64::from(self.has_volume)) {
            0..2 => self.of_close("rsi"),
            2 => call("stoch_k", [self.length()]),
            3 => call("stoch_d", [self.length(), number(3.0)]),
            _ => call("mfi", [self.length()]),
        }
    }

    fn of_close(&mut self, function: &'static str) -> Expr {
        call(function, [value("close"), self.length()])
    }

    pub(super) fn length(&mut self) -> Expr {
        self.bars("length")
    }

    fn bars(&mut self, name: &str) -> Expr {
        let step = self.rng.pick(&[1.0, 2.0, 5.0, 10.0, 20.0, 50.0]);
        self.param(name, 2.0, step, true)
    }

    fn width(&mut self) -> Expr {
        let (first, step) = self.rng.pick(&[(5.0, 0.2), (2.0, 0.5)]);
        self.param("width", first, step, false)
    }

    pub(super) fn param(&mut self, name: &str, first: f64, step: f64, whole: bool) -> Expr {
        self.add(Param::new(name, first, step, whole))
    }

    pub(super) fn add(&mut self, param: Param) -> Expr {
        self.genome.params.push(param);
        Expr::leaf(Head::Param(self.genome.params.len() - 1))
    }
}
