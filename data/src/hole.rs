//! Bars that the market had and a download lacks. A backtest may not run across them.

use std::fmt;
use std::ops::Range;

use crate::error::refusal;
use crate::{Bars, Mention, Result, format_time};

#[derive(Debug, Clone)]
pub(crate) struct Hole {
    pub span: Range<i64>,
    /// The one that fills it.
    pub command: String,
}

impl fmt::Display for Hole {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [from, to] = [self.span.start, self.span.end].map(format_time);
        write!(
            out,
            "the bars from {from} until {to} have not been fetched; `{}` gets them",
            self.command
        )
    }
}

impl Bars {
    /// Refuses a window of bars that has a hole in it.
    #[doc(hidden)]
    pub fn check_holes(&self, window: &Range<usize>) -> Result<()> {
        let is_within = |hole: &&Hole| {
            let end = self.interval().after(self.time()[window.end - 1], 1).unwrap_or(i64::MAX);
            self.time()[window.start] < hole.span.end && hole.span.start < end
        };
        let Some(hole) = self.holes().iter().find(is_within) else { return Ok(()) };
        Err(refusal! {
            "a trade could be held across a hole: {hole}\nfill it, stay on one side of it with ",
            Mention::named("from"), " or ", Mention::named("to"), ", or accept it with ",
            Mention::switch("repair"),
        })
    }
}
