//! The strategies that are built in.

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub name: &'static str,
    pub source: &'static str,
}

impl Sample {
    /// The comment on its first line.
    pub fn summary(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! samples {
    ($($name:literal),*) => {
        &[$(Sample { name: $name, source: include_str!(concat!("../samples/", $name, ".dsl")) }),*]
    };
}

pub const ALL: &[Sample] =
    samples!("sma_cross", "alma_cross", "breakout", "macd_hold", "rsi_meanrev", "two_sided");

pub fn find(name: &str) -> Option<&'static Sample> {
    ALL.iter().find(|sample| sample.name == name)
}
