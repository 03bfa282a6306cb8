//! What can be said of a strategy without bars.

use std::fmt;

use dsl::graph::{NodeId, Varies};
use dsl::plan::cause_of_stepping;
use dsl::space::SpaceError;
use dsl::words::clip;
use dsl::{Passage, Program};
use serde::Serialize;

use crate::{Result, Strategy};

/// The result of [`Strategy::outline`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outline {
    /// In their declared order.
    pub params: Vec<Param>,
    /// The rows of the grid, before `require`.
    pub grid: f64,
    /// Those after it, unless the grid is too large to sweep.
    pub rows: Option<u64>,
    /// The first bar whose entry signals count, with the defaults.
    pub warmup: u32,
    /// Whether inputs or longer bars can make that later.
    pub warmup_depends_on_bars: bool,
    /// Why the grid or the defaults would be refused.
    #[serde(skip)]
    pub warnings: Vec<String>,
    /// How often a sweep of the grid computes each part.
    #[serde(skip)]
    pub steps: Vec<Step>,
    /// Which broker runs it.
    #[serde(skip)]
    pub broker: Broker,
}

/// The two brokers follow the same rules. Which one runs depends on nothing but the strategy.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "path", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Broker {
    /// The fast path, for trades that the market alone decides: it jumps from signal to signal.
    Scanning,
    /// It goes bar by bar.
    Stepping {
        /// The first variable or value of trade state that needs it, as it is written.
        because: String,
        /// Its line, from 1.
        line: usize,
    },
}

impl fmt::Display for Broker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scanning => {
                f.write_str("scanning, the fast path: the market alone decides the trades")
            }
            Self::Stepping { because, line } => {
                write!(f, "stepping, bar by bar: the trades depend on `{because}` (line {line})")
            }
        }
    }
}

/// A param, with any changes that the caller has made.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Param {
    /// Its name.
    pub name: String,
    /// Its value in a run.
    pub default: f32,
    /// The start of its range, if it has one.
    pub lo: Option<f64>,
    /// The end.
    pub hi: Option<f64>,
    /// The step.
    pub step: Option<f64>,
    /// Whether it is a length or a delay, which is cut to a whole number.
    pub whole: bool,
    /// How many values it has in the grid.
    pub values: u64,
}

/// How often a [`Step`] is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// It reads only params and numbers.
    Fixed,
    /// It reads the market, and several rows have the same series.
    Shared,
    /// It reads the market, and each row has its own series.
    PerRow,
    /// It reads a variable or the row's own trading, so the broker works it out as it goes.
    BarByBar,
}

/// A part of a strategy.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// How often it is computed.
    pub stage: Stage,
    /// Its line, from 1.
    pub line: usize,
    /// Its text, cut short if it is long.
    pub expression: String,
    /// At most so many different ones over the grid.
    pub distinct: f64,
}

impl Strategy {
    /// Its params, the size of its grid, its warm-up, and what its rows share.
    pub fn outline(&self) -> Result<Outline> {
        let (program, space, mut warnings) = (self.program(), self.space()?, Vec::new());
        let rows = match space.grid() {
            Ok(grid) => Some(grid.count()),
            Err(SpaceError::GridTooLarge(_)) => None,
            Err(refusal @ SpaceError::NoRowLeft { .. }) => {
                warnings.push(refusal.to_string());
                Some(0)
            }
            Err(refusal) => return Err(refusal.into()),
        };
        warnings.extend(space.row().err().map(|why| format!("`run` would refuse this row: {why}")));
        let (shape, grid) = (space.grid_shape(), space.grid_size());
        let params = self.params().into_iter().enumerate().map(|(place, name)| {
            let range = space.ranges()[place];
            Param {
                name: name.into(),
                default: space.defaults()[place],
                lo: range.map(|range| range.lo),
                hi: range.map(|range| range.hi),
                step: range.and_then(|range| range.step),
                whole: program.params()[place].whole,
                values: shape[place],
            }
        });
        Ok(Outline {
            params: params.collect(),
            grid,
            rows,
            warmup: program.warmup(space.defaults()),
            warmup_depends_on_bars: program.warmup_needs_bars(),
            warnings,
            broker: broker(program),
            steps: steps(program, &shape, rows.map_or(grid, |rows| rows.max(1) as f64)),
        })
    }
}

fn broker(program: &Program) -> Broker {
    let (graph, source) = (program.graph(), program.source());
    let Some(cause) = cause_of_stepping(graph, program.rules()) else { return Broker::Scanning };
    let read = graph.reached([cause]);
    let stepped = |node: NodeId| read[node.index()] && graph.varies(node) > Varies::Market;
    let first = program.passages().iter().find(|passage| stepped(passage.node));
    let span = first.expect("a rule is an expression").span;
    Broker::Stepping { because: clip(span.of(source)).into_owned(), line: span.position(source).0 }
}

/// The calls, lags and whole statements that a rule or a setting depends on, each once.
fn steps(program: &Program, shape: &[u64], rows: f64) -> Vec<Step> {
    let (graph, source) = (program.graph(), program.source());
    let mut wanted = graph.reached(program.rules().nodes());
    let line_breaks: Vec<_> = source.match_indices('\n').map(|(at, _)| at).collect();
    let mut steps = Vec::new();
    for &Passage { node, span, stands_out } in program.passages() {
        if !stands_out || !std::mem::take(&mut wanted[node.index()]) {
            continue;
        }
        let read =
            shape.iter().enumerate().filter(|(param, _)| graph.params(node) >> param & 1 == 1);
        let distinct = rows.min(read.map(|(_, &values)| values as f64).product());
        let (stage, distinct) = match graph.varies(node) {
            Varies::Row => (Stage::Fixed, distinct),
            Varies::Market if distinct < rows || graph.params(node) == 0 => {
                (Stage::Shared, distinct)
            }
            Varies::Market => (Stage::PerRow, rows),
            Varies::Variable | Varies::Trading => (Stage::BarByBar, rows),
        };
        let expression = clip(span.of(source)).into_owned();
        let line = 1 + line_breaks.partition_point(|&at| at < span.start);
        steps.push(Step { stage, line, expression, distinct });
    }
    steps.sort_by_key(|step| step.stage);
    steps
}
