//! The bars of one launch, for all rows at once. Whatever fills is left to [`Desk`], a row at a time.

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

/// On a cache line, since a vector that straddles two is slow to store and to load again.
#[repr(align(64))]
struct Aligned<T>(T);

struct Broker<'a, L, const N: usize, S> {
    crew: &'a Crew<'a>,
    strategy: &'a mut S,
    rows: &'a mut Across<Row, N>,
    books: &'a mut [Book; N],
    lanes: core::marker::PhantomData<L>,
}

/// Hands each of some rows to the desk.
macro_rules! attend {
    ($broker:expr, $lanes:expr, $task:ident($($bar:expr)?)) => {{
        let lanes = $lanes;
        let Broker { crew, strategy, rows, books, .. } = $broker;
        for_lanes::<N>(lanes, #[inline(always)] |lane| {
            L::apart(#[inline(always)] || {
                let book = &mut books[lane as usize % N];
                let mut desk = Desk::<L, N, S>::new(crew, strategy, lane, rows.at(lane), book);
                desk.$task($($bar)?);
                rows.set(lane, desk.row);
            })
        })
    }};
}

/// Runs a crew's rows through the bars of one launch.
#[inline(always)]
pub fn run<L: Lanes, const N: usize, S: Strategy<L, N>>(crew: &Crew, strategy: &mut S) {
    let (launch, (rows, mut books)) = (&crew.memory.launch, crew.saved::<N>());
    let Aligned(rows) = &mut Aligned(rows);
    // This keeps a GPU's books out of its registers, and in local memory, where a warp's are
    // interleaved so that one access serves all of its rows.
    core::hint::black_box(&mut books);
    let mut broker = Broker { crew, strategy, rows, books: &mut books, lanes: Default::default() };
    if launch.resume == 0 {
        broker.open();
    }
    let closes = crew.memory.column(column::CLOSE);
    let read = |strategy: &S, bar, ahead| match strategy.uses(uses::BARS) {
        true => closes.past(bar).read(ahead),
        false => 0f32,
    };
    let (mut bar, mut close) = (launch.resume, read(broker.strategy, launch.resume, 0));
    while bar < launch.pause {
        broker.strategy.start_chunk(bar);
        loop {
            // Loaded a bar ahead, so that nothing waits for it.
            let next = read(broker.strategy, bar, 1);
            broker.up_to_close(bar, close);
            if bar + 1 == launch.terms.to {
                return broker.finish(bar, close);
            }
            broker.mark(close);
            if bar >= launch.terms.from {
                attend!(&mut broker, broker.ordered(bar), fill_orders(bar));
            }
            (bar, close) = (bar + 1, next);
            if bar.is_multiple_of(CHUNK) {
                break;
            }
        }
        broker.flush();
    }
    if !broker.strategy.uses(uses::LEVELS) {
        // Nothing then keeps these in registers.
        broker.rows.update(|_, row| row.stops = StopLevels::zeroed());
    }
    crew.save(broker.rows, broker.books);
}

impl<L: Lanes, const N: usize, S: Strategy<L, N>> Broker<'_, L, N, S> {
    /// Opens the accounts. A lane without a row never trades.
    #[inline(always)]
    fn open(&mut self) {
        let (crew, terms) = (self.crew, &self.crew.memory.launch.terms);
        for lane in 0..N as u32 {
            let record = crew.record(lane);
            let first = if lane < crew.rows { field!(record, StepRow.warmup) } else { u32::MAX };
            let (ledger, log) = (Ledger::new(terms), field!(record, StepRow.log));
            self.books[lane as usize] =
                Book { ledger, scale: 1.0 / terms.cash, log, ..Book::zeroed() };
            self.rows.set(lane, Row { first, marks: Marks::new(), ..Row::zeroed() });
        }
        attend!(self, u32::MAX, publish());
    }

    /// A bar, from after the fills at its open until the strategy has run.
    #[inline(always)]
    fn up_to_close(&mut self, bar: u32, close: f32) {
        if self.strategy.uses(uses::LEVELS) {
            attend!(&mut *self, self.reaching(bar), protect(bar));
        }
        if self.strategy.uses(uses::SHORTS) {
            let near =
                lanes_where::<L, N>(|lane| self.rows.at(lane).marks.is_near_ruin::<L>(close));
            attend!(&mut *self, near, test_ruin(bar));
        }
        self.strategy.close(bar, close);
    }

    /// Moves the trails on to a bar, and gives the rows that it takes to a level.
    #[inline(always)]
    fn reaching(&mut self, bar: u32) -> u32 {
        let range = [self.crew.price(column::HIGH, bar), self.crew.price(column::LOW, bar)];
        let (strategy, first) = (&*self.strategy, port::SETTINGS);
        let (trail, stop, target) =
            (strategy.port(first), strategy.port(first + 1), strategy.port(first + 2));
        let mut reached = Across::<u32, N>::zeroed();
        self.rows.update(
            #[inline(always)]
            |lane, row| {
                let fractions = [trail.at(lane), stop.at(lane), target.at(lane)];
                let hit = row.stops.advance::<L>(row.side < 0.0, range, fractions);
                reached.set(lane, (hit & (row.side != 0.0)).into());
            },
        );
        lanes_where::<L, N>(|lane| reached.at(lane) != 0)
    }

    /// The rows whose signals at a close are an order.
    #[inline(always)]
    fn ordered(&self, bar: u32) -> u32 {
        let (strategy, enter, exit) = (&*self.strategy, port::ENTER, port::EXIT);
        let (long, short) = (strategy.port(enter), strategy.port(enter + 1));
        let (sell, cover) = (strategy.port(exit), strategy.port(exit + 1));
        lanes_where::<L, N>(
            #[inline(always)]
            |lane| {
                let Row { side, first, .. } = self.rows.at(lane);
                let enters = ((long.at(lane) != 0.0) != (short.at(lane) != 0.0)) & (bar >= first);
                let (sells, covers) = (sell.at(lane) != 0.0, cover.at(lane) != 0.0);
                (side == 0.0) & enters | (side > 0.0) & sells | (side < 0.0) & covers
            },
        )
    }

    #[inline(always)]
    fn mark(&mut self, close: f32) {
        if self.strategy.uses(uses::REPORT) {
            self.rows.update(
                #[inline(always)]
                |_, row| row.marks.close::<L>(close),
            );
        }
    }

    /// Moves the chunk's sums to `f64`.
    #[inline(always)]
    fn flush(&mut self) {
        let (rows, books) = (&mut *self.rows, &mut *self.books);
        L::apart(
            #[inline(always)]
            || {
                rows.update(
                    #[inline(always)]
                    |lane, row| row.marks.flush::<L>(&mut books[lane as usize % N].sums),
                );
            },
        );
    }

    /// Closes the positions at the last close, and writes the totals.
    #[inline(always)]
    fn finish(&mut self, bar: u32, close: f32) {
        if !self.strategy.uses(uses::REPORT) {
            return;
        }
        attend!(&mut *self, lanes_where::<L, N>(|lane| self.rows.at(lane).side != 0.0), end(bar));
        self.mark(close);
        self.flush();
        let memory = self.crew.memory;
        for lane in 0..if N == 1 { 1 } else { self.crew.rows } {
            let Book { ledger, sums: [returns, squares, downside_squares], .. } =
                self.books[lane as usize % N];
            let totals = Totals { returns, squares, downside_squares, ..ledger.totals() };
            let totals = totals.finished::<L>(self.rows.at(lane).marks.worst, &memory.launch.terms);
            memory.totals(self.crew.number(lane)).write(0, totals);
        }
    }
}
