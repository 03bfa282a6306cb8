//! `host data`

mod convert;
mod fetch;
mod info;
mod list;

use serde::Serialize;
use warpsweep::data::{Gap, format_time};

use crate::failure::Result;
use crate::output::text;
use crate::timings::Timings;

const GAPS_SHOWN: usize = 5;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show how a file of bars is understood
    Info(info::Args),
    /// Write bars as plain CSV, JSON or Parquet
    Convert(convert::Args),
    /// Download bars from Binance's public archive into the cache
    Fetch(fetch::Args),
    /// List the bars in the cache
    List(list::Args),
}

impl Command {
    pub fn run(self, timings: &Timings) -> Result {
        match self {
            Self::Info(args) => args.run(timings),
            Self::Convert(args) => args.run(timings),
            Self::Fetch(args) => args.run(),
            Self::List(args) => args.run(),
        }
    }
}

#[derive(Serialize)]
struct GapReport {
    /// The times of the bars on either side.
    after: String,
    until: String,
    missing: u64,
}

/// The gaps of a series, as `info` and `fetch` report them.
#[derive(Serialize)]
struct Gaps {
    gaps: usize,
    missing_bars: u64,
    longest_gaps: Vec<GapReport>,
}

impl Gaps {
    fn of(mut gaps: Vec<Gap>) -> Self {
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.missing));
        let report = |gap: &Gap| GapReport {
            after: format_time(gap.after),
            until: format_time(gap.until),
            missing: gap.missing,
        };
        Self {
            gaps: gaps.len(),
            missing_bars: gaps.iter().map(|gap| gap.missing).sum(),
            longest_gaps: gaps.iter().take(GAPS_SHOWN).map(report).collect(),
        }
    }

    /// Rows for [`facts`].
    fn rows(&self) -> Vec<(&'static str, String)> {
        if self.gaps == 0 {
            return vec![("gaps", "none".into())];
        }
        let (count, missing) =
            (text::count(self.gaps as u64), text::counted(self.missing_bars, "bar"));
        let which = if self.gaps > GAPS_SHOWN { "; the longest are" } else { "" };
        let each = self.longest_gaps.iter().map(|GapReport { after, until, missing }| {
            ("", format!("{} between {after} and {until}", text::counted(*missing, "bar")))
        });
        [("gaps", format!("{count}, with room for {missing}{which}"))]
            .into_iter()
            .chain(each)
            .collect()
    }
}

/// Labels, and what they stand for. A row with nothing to say is left out.
fn facts<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let filled = rows.into_iter().filter(|(_, fact)| !fact.is_empty());
    filled.map(|(label, fact)| format!("{label:<15}{fact}")).collect::<Vec<_>>().join("\n")
}
