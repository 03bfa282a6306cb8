//! The stepping broker's code and jobs: whatever reads variables or trade state.

mod code;
mod indicator;
mod likeness;
mod lower;
mod orders;

use std::ops::Range;

use vm::LANES;
use vm::job::{Group, NONE, StepProgram};
use vm::step::ROW_WORDS;
use vm::step::code::{A, C, Instruction, Slot, op, port, uses};

use super::field::Field;
use super::market::Market;
use super::request::Rows;
use super::rules::Parts;
use crate::graph::NodeId;
use code::{Code, Slots, UNUSED};
use lower::Lowering;

/// With fewer rows, a CPU does better to step them one at a time.
const FEW_ROWS: usize = 4;

/// With so many words a row of shared memory, 24 warps still fit a large multiprocessor.
const NEAR_RINGS: u64 = 64;

/// One strategy's code, in the form that can be compiled. It is the same for most batches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Listing {
    pub uses: u32,
    /// For a chunk, for a close, and to restate.
    pub sections: [Vec<Instruction>; 3],
    pub slots: Vec<Slot>,
    /// The words of a row's rings, if they are few enough for a GPU's shared memory, and else 0.
    pub near_rings: u32,
}

/// The groups of one strategy's rows.
#[derive(Debug)]
pub struct Stepped {
    pub listing: Listing,
    /// Their places among the jobs of the stepping broker.
    pub jobs: Range<u32>,
    /// The operations on each bar, and the taps of filters.
    pub operations: u32,
}

/// What the stepped rows are for.
pub struct Purpose<'a> {
    /// Their rules, unless they need not trade.
    pub parts: &'a Parts,
    /// Each row's log, if their totals are wanted. Otherwise only their series are.
    pub report: Option<Field>,
    /// Nodes, and the series that take their values.
    pub traced: Vec<(NodeId, Field)>,
}

/// Adds the rows' jobs.
pub fn add(market: &mut Market, rows: &Rows, Purpose { parts, report, traced }: Purpose) {
    let warmup = market.warmup(rows);
    let mut lowering = Lowering::new(market);
    let (mut uses, restate) = lowering.orders(parts);
    for (id, series) in traced {
        let inputs = [lowering.given(series), lowering.value(id), UNUSED];
        lowering.close.push(op::EMIT, inputs);
    }
    let Lowering { mut slots, chunk, mut close, stores, ring_words, taps, choosing, .. } = lowering;
    stores.into_iter().for_each(|(slot, value)| close.store(slot, value));
    uses |= if report.is_some() { uses::REPORT } else { 0 };
    let sections = [&chunk, &close, &restate].map(|code| Code::assemble(code, &mut slots));
    let reads_close = |code: &Instruction| (A..=C).any(|input| code.place(input, 1) == port::CLOSE);
    if uses != 0 || rows.rules.nodes().next().is_some() || sections[1].iter().any(reads_close) {
        uses |= uses::BARS;
    }

    let fits = slots.kinds.len() <= (Instruction::REACH / LANES) as usize;
    let pitch = if rows.count >= FEW_ROWS && fits { LANES } else { 1 };
    let (program, arguments) = program(market, uses, &sections, &slots, pitch);
    let reports = report.is_some();
    let record: Vec<_> =
        [warmup, report.unwrap_or(NONE.into())].into_iter().chain(arguments).collect();
    let mut order: Vec<_> = (0..rows.count as u32).collect();
    if market.table.shortcuts.reorder && rows.count > LANES as usize {
        let read = market.graph.ids().filter(|&id| market.needs.of(id).reached);
        let params = read.fold(0, |all, id| all | market.graph.params(id));
        order = likeness::order(market.classifier, rows.count, params, choosing & params);
    }
    let places = market.table.list_rows(&market.classifier.each(), &record, &order, reports);

    let lane_words = u64::from(ROW_WORDS) + slots.kinds.len() as u64 + ring_words;
    let words = (lane_words * u64::from(pitch)).next_multiple_of(LANES.into());
    let table = &mut market.table;
    let first = table.stepped.last().map_or(0, |stepped| stepped.jobs.end);
    let groups = (rows.count as u32).div_ceil(pitch);
    let accounts = table.add_accounts(words * u64::from(groups));
    for (group, row) in (0..).zip((0..rows.count as u32).step_by(pitch as usize)) {
        // An arena that this overflows is refused when it is laid out.
        let (account, rows) =
            ((accounts + group * words) as u32, pitch.min(rows.count as u32 - row));
        table.add_group(Group { program, account, pitch, rows, places: places + row });
    }
    let near_rings = if ring_words <= NEAR_RINGS { ring_words as u32 } else { 0 };
    table.stepped.push(Stepped {
        jobs: first..first + groups,
        operations: sections[1].len() as u32 + taps,
        listing: Listing { uses, sections, slots: slots.kinds, near_rings },
    });
}

/// Writes a [`StepProgram`]. Gives its place, and the arguments that each row must have.
fn program(
    market: &mut Market,
    uses: u32,
    [chunk, close, restate]: &[Vec<Instruction>; 3],
    slots: &Slots,
    pitch: u32,
) -> (u32, Vec<Field>) {
    // The interpreter reads one instruction ahead.
    let end = [Instruction::new(op::END, 0, [0; 3]); 2];
    let all = [&chunk[..], close, &end[..1], restate, &end].concat();
    let all: Vec<_> = all.into_iter().map(|instruction| instruction.spread(pitch)).collect();
    let first = market.table.aligned(bytemuck::cast_slice(&all));
    let place = |before: usize| first + (before * size_of::<Instruction>() / 4) as u32;

    let own = (0..).zip(&slots.initial).filter(|(_, field)| field.params() != 0);
    let (homes, arguments): (Vec<u32>, Vec<_>) =
        own.map(|(slot, field)| (slot, field.clone())).unzip();
    let program = StepProgram {
        uses,
        chunk: first,
        close: place(chunk.len()),
        restate: place(chunk.len() + close.len() + 1),
        slots: slots.kinds.len() as u32,
        initial: market.table.constant(slots.initial.iter().map(|field| field.at(0)).collect()),
        arguments: homes.len() as u32,
        homes: market.table.constant(homes),
    };
    (market.table.constant(bytemuck::cast_slice(&[program]).to_vec()), arguments)
}
