//! `sar` and `supertrend`, a bar at a time.

#[derive(Clone, Debug, Default)]
pub(super) struct Sar {
    long: bool,
    stop: f64,
    extreme: f64,
    pace: f64,
    /// The high and the low of the bar before.
    before: [f64; 2],
}

impl Sar {
    pub fn next(&mut self, t: usize, [high, low]: [f64; 2], step: f64, most: f64) -> f64 {
        let [mut high_before, mut low_before] = std::mem::replace(&mut self.before, [high, low]);
        let step = step.min(most);
        if t == 0 {
            return low;
        }
        if t == 1 {
            let (rise, fall) = (high - high_before, low_before - low);
            self.long = fall <= rise.max(0.0);
            (self.stop, self.extreme) =
                if self.long { (low_before, high) } else { (high_before, low) };
            (self.pace, high_before, low_before) = (step, high, low);
        }

        // The stop never lies inside this bar or the one before.
        let (top, bottom) = (high.max(high_before), low.min(low_before));
        let outside = |long, stop: f64| if long { stop.min(bottom) } else { stop.max(top) };
        let met = if self.long { low <= self.stop } else { high >= self.stop };
        let further = if self.long { high > self.extreme } else { low < self.extreme };
        if met {
            self.long = !self.long;
            (self.stop, self.pace) = (outside(self.long, self.extreme), step);
        } else if further {
            self.pace = (self.pace + step).min(most);
        }
        if met || further {
            self.extreme = if self.long { high } else { low };
        }
        let value = self.stop;
        self.stop = outside(self.long, value + self.pace * (self.extreme - value));
        value
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Supertrend {
    rising: bool,
    lower: f64,
    upper: f64,
    close: f64,
}

impl Supertrend {
    /// `started` is whether the bands were formed on the bar before.
    pub fn next(&mut self, started: bool, mut lower: f64, mut upper: f64, close: f64) -> f64 {
        if started && self.close >= self.lower {
            lower = lower.max(self.lower);
        }
        if started && self.close <= self.upper {
            upper = upper.min(self.upper);
        }
        let turns = if self.rising { close < lower } else { close > upper };
        *self = Self { rising: !started || self.rising != turns, lower, upper, close };
        if self.rising { lower } else { upper }
    }
}
