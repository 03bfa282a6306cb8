//! The gaps of a series, as `info` and `fetch` report them.

use data::{Calendar, Gap, format_time};
use serde::Serialize;
use utoipa::ToSchema;

use crate::text;

const GAPS_SHOWN: usize = 5;

#[derive(Clone, Serialize, ToSchema)]
struct GapReport {
    /// The times of the bars on either side.
    after: String,
    until: String,
    missing: u64,
    #[serde(skip)]
    gap: Gap,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Gaps {
    gaps: usize,
    missing_bars: u64,
    longest_gaps: Vec<GapReport>,
}

impl Gaps {
    pub fn of(mut gaps: Vec<Gap>) -> Self {
        gaps.sort_by_key(|gap| std::cmp::Reverse(gap.missing));
        let report = |gap: &Gap| GapReport {
            after: format_time(gap.after),
            until: format_time(gap.until),
            missing: gap.missing,
            gap: *gap,
        };
        Self {
            gaps: gaps.len(),
            missing_bars: gaps.iter().map(|gap| gap.missing).sum(),
            longest_gaps: gaps.iter().take(GAPS_SHOWN).map(report).collect(),
        }
    }

    /// Rows for [`text::facts`].
    pub fn rows(&self, calendar: &Calendar) -> Vec<(&'static str, String)> {
        if self.gaps == 0 {
            return vec![("gaps", "none".into())];
        }
        let (count, missing) =
            (text::count(self.gaps as u64), text::counted(self.missing_bars, "bar"));
        let which = if self.gaps > GAPS_SHOWN { "; the longest are" } else { "" };
        let each = self.longest_gaps.iter().map(|GapReport { gap, missing, .. }| {
            let [after, until] = [gap.after, gap.until].map(|time| calendar.format(time));
            ("", format!("{} between {after} and {until}", text::counted(*missing, "bar")))
        });
        [("gaps", format!("{count}, with room for {missing}{which}"))]
            .into_iter()
            .chain(each)
            .collect()
    }
}
