//! One bar, for all rows at once. Whatever fills is left to [`Desk`], one row at a time.

use bytemuck::{Pod, Zeroable};

use super::across::{Across, for_lanes, lanes_where};
use super::code::{port, uses};
use super::desk::{Book, Desk};
use super::marks::Marks;
use super::{Crew, Strategy};
use crate::CHUNK;
use crate::job::{StepRow, field};
use crate::lanes::Lanes;
use crate::ledger::Ledger;
use crate::levels::StopLevels;
use crate::memory::column;
use crate::record::Totals;

/// What every bar needs of a row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row {
    /// 1 for a long, -1 for a short, and 0 when flat.
    pub side: f32,
    /// Its warm-up, or past any bar once it is ruined.
    pub first: u32,
    pub stops: StopLevels,
    pub marks: Marks,
}

/// The sums of [`Marks::recent`] over the chunks so far.
pub type Sums = [f64; 3];

/// On a cache line, since a vector that straddles two is slow to store and to load again.
#[repr(align(64))]
struct Aligned<T>(T);

/// Runs a crew's rows through the bars of one launch.
#[inline(always)]
pub fn run<L: Lanes, const N: usize>(crew: &Crew, strategy: &mut impl Strategy<L, N>) {
    let launch = &crew.memory.launch;
    let (rows, mut sums): (Across<Row, N>, Across<Sums, N>) = crew.saved();
    let Aligned(rows) = &mut Aligned(rows);
    if launch.resume == 0 {
        sums = Across::zeroed();
        for lane in 0..N as u32 {
            rows.set(lane, open(crew, strategy, lane));
        }
    }
    let (mut bar, end) = (launch.resume, launch.pause.min(launch.terms.to));
    while bar < end {
        strategy.start_chunk(bar);
        let stop = end.min(bar + CHUNK);
        while bar < stop {
            step(crew, strategy, rows, bar);
            bar += 1;
        }
        sums.update(
            #[inline(always)]
            |lane, sums| {
                let recent = rows.at(lane).marks.recent;
                (0..3).for_each(|sum| sums[sum] += f64::from(recent[sum]));
            },
        );
        rows.update(|_, row| row.marks.recent = [0.0; 3]);
    }
    crew.save(*rows, sums);
    if end == launch.terms.to && strategy.uses(uses::REPORT) {
        for lane in 0..if N == 1 { 1 } else { crew.rows } {
            let [returns, squares, downside_squares] = sums.at(lane);
            let totals =
                Totals { returns, squares, downside_squares, ..crew.book(lane).ledger.totals() };
            let totals = totals.finished::<L>(rows.at(lane).marks.worst, &launch.terms);
            crew.memory.totals(crew.number(lane)).write(0, totals);
        }
    }
}

/// Opens a row's account. A lane without a row never trades.
#[inline(always)]
fn open<L: Lanes, const N: usize>(
    crew: &Crew,
    strategy: &mut impl Strategy<L, N>,
    lane: u32,
) -> Row {
    let (terms, record) = (&crew.memory.launch.terms, crew.record(lane));
    let first = if lane < crew.rows { field!(record, StepRow.warmup) } else { u32::MAX };
    let (ledger, log) = (Ledger::new(terms), field!(record, StepRow.log));
    let book = Book { ledger, scale: 1.0 / terms.cash, log, padding: 0 };
    let row = Row { first, marks: Marks::new(), ..Row::zeroed() };
    let mut desk = Desk { crew, strategy, lane, row, book, lanes: core::marker::PhantomData };
    desk.publish();
    desk.leave()
}

/// From a bar's open, once its market orders have filled, to the same moment of the next.
#[inline(always)]
fn step<L: Lanes, const N: usize, S: Strategy<L, N>>(
    crew: &Crew,
    strategy: &mut S,
    rows: &mut Across<Row, N>,
    bar: u32,
) {
    /// Hands each of some rows to the desk.
    macro_rules! attend {
        ($lanes:expr, $task:ident) => {
            for_lanes::<N>(
                $lanes,
                #[inline(always)]
                |lane| {
                    L::apart(
                        #[inline(always)]
                        || {
                            let mut desk = Desk::new(crew, &mut *strategy, lane, rows.at(lane));
                            desk.$task(bar);
                            rows.set(lane, desk.leave());
                        },
                    )
                },
            )
        };
    }
    let close = crew.price(column::CLOSE, bar);
    if strategy.uses(uses::LEVELS) {
        let (high, low) = (crew.price(column::HIGH, bar), crew.price(column::LOW, bar));
        let [trail, stop, target] = [
            strategy.port(port::SETTINGS),
            strategy.port(port::SETTINGS + 1),
            strategy.port(port::SETTINGS + 2),
        ];
        let mut reached = Across::<u32, N>::zeroed();
        rows.update(
            #[inline(always)]
            |lane, row| {
                let fractions = [trail.at(lane), stop.at(lane), target.at(lane)];
                let hit = row.stops.advance::<L>(row.side < 0.0, [high, low], fractions);
                reached.set(lane, (hit & (row.side != 0.0)).into());
            },
        );
        attend!(lanes_where::<L, N>(|lane| reached.at(lane) != 0), protect);
    }
    if strategy.uses(uses::SHORTS) {
        attend!(
            lanes_where::<L, N>(|lane| rows.at(lane).marks.is_near_ruin::<L>(close)),
            test_ruin
        );
    }

    strategy.close(bar);
    let last = bar + 1 == crew.memory.launch.terms.to;
    if last {
        attend!(lanes_where::<L, N>(|lane| rows.at(lane).side != 0.0), end);
    }
    if strategy.uses(uses::REPORT) {
        rows.update(
            #[inline(always)]
            |_, row| row.marks.close::<L>(close),
        );
    }

    if last | (bar < crew.memory.launch.terms.from) {
        return;
    }
    let (enter, exit) = (port::ENTER, port::EXIT);
    let signals = [
        strategy.port(enter),
        strategy.port(enter + 1),
        strategy.port(exit),
        strategy.port(exit + 1),
    ];
    let ordered = lanes_where::<L, N>(
        #[inline(always)]
        |lane| {
            let (Row { side, first, .. }, holds) =
                (rows.at(lane), |rule: usize| signals[rule].at(lane) != 0.0);
            let enters = (side == 0.0) & (holds(0) != holds(1)) & (bar >= first);
            enters | (side > 0.0) & holds(2) | (side < 0.0) & holds(3)
        },
    );
    attend!(ordered, fill_orders);
}
