//! What may not change a result: later bars, the engine's resources, shortcuts and other rows.

use dsl::plan::{Rows, Shortcuts};
use engine::{EngineError, Instructions, Limits, Resident, Runtime, Trace};
use reference::verify::Probe;
use vm::record::Trade;

use crate::engines::{CPU, OPEN_CPU, Open, Results, on_both_engines, usual};
use crate::random::{Case, Dice, assert_common, bars, each_seed};

on_both_engines!(
    no_look_ahead,
    any_resources,
    least_memory,
    any_shortcuts,
    any_other_rows,
    any_earlier_calls,
    run_repeats_a_row
);

fn no_look_ahead(open: Open) {
    let engine = open(&usual());
    let changed = each_seed(100, |seed| {
        let (mut case, dice) = (Case::new(seed), &mut Dice::new(!seed));
        // The last bar measured closes the position, so the cut comes before it.
        let last = dice.below(case.terms.to as usize - 1);
        let before = case.probe(&engine, 0);
        case.bars = bars::with_other_future(dice, &case.bars, last);
        let after = case.probe(&engine, 0);

        let past = |trace: &Trace| {
            let bits =
                |values: &Vec<f32>| values.iter().take(last + 1).map(|v| v.to_bits()).collect();
            let closed = |trade: &&Trade| trade.exit_bar as usize <= last;
            (
                trace.series.iter().map(bits).collect::<Vec<Vec<u32>>>(),
                trace.trades.iter().take_while(closed).copied().collect::<Vec<_>>(),
                trace.equity[..(last + 1).saturating_sub(case.terms.from as usize)].to_vec(),
            )
        };
        let same = past(&before) == past(&after);
        case.expect(same.then_some(()).ok_or(format!("bars after {last} changed its past")));
        before.equity != after.equity
    });
    assert_common(&changed, 0.3, "have another future");
}

/// Each of `variants` gives the bits of the CPU engine as it is by default.
fn assert_no_effect(open: Open, variants: impl IntoIterator<Item = (String, Limits)>) {
    let engines: Vec<(String, Runtime)> =
        variants.into_iter().map(|(name, limits)| (name, open(&limits))).collect();
    each_seed(60, |seed| {
        let case = Case::new(seed);
        let expected = Results::of(&case, &CPU);
        for (name, engine) in &engines {
            expected.assert_identical(&Results::of(&case, engine), &case, name);
        }
    });
}

fn any_resources(open: Open) {
    let threads = [1, 5].map(|n| (format!("{n} threads"), Limits { threads: Some(n), ..usual() }));
    let tiles = [1024, 2048, 1 << 20]
        .map(|n| (format!("tiles of {n}"), Limits { tile_bars: Some(n), ..usual() }));
    assert_no_effect(open, threads.into_iter().chain(tiles));
}

/// With only as much memory as a refusal asks for, rows are cut into batches and bars into tiles.
fn least_memory(open: Open) {
    fn squeezed<T>(
        open: Open,
        case: &Case,
        work: impl Fn(&Runtime, &Resident) -> Result<T, EngineError>,
    ) -> T {
        let mut memory = 1;
        loop {
            let engine = open(&Limits { memory: Some(memory), ..usual() });
            match work(&engine, &engine.upload(&case.bars).unwrap()) {
                Err(EngineError::MemoryLimit { needed, .. }) if needed > memory => memory = needed,
                outcome => {
                    assert!(memory > 1, "the limit had no effect");
                    return case.expect(outcome);
                }
            }
        }
    }
    each_seed(40, |seed| {
        let case = Case::new(seed);
        let totals = squeezed(open, &case, |engine, bars| {
            engine.totals(bars, &[case.rows()], &case.terms, &())
        });
        case.assert_same_totals("least memory", &totals, &case.totals(&CPU, &[case.rows()]));
        let probe = Probe::new(&case.program);
        let trace =
            squeezed(open, &case, |engine, bars| probe.trace(engine, bars, case.backtest(0)));
        case.expect(probe.identical(&trace, &case.probe(&CPU, 0), case.backtest(0)));
        if let Some(node) = case.market_node() {
            let series = squeezed(open, &case, |engine, _| case.series(engine, node));
            assert!(series == case.expect(case.series(&CPU, node)));
        }
    });
}

#[test]
fn any_instruction_set() {
    let limits =
        |set: Instructions| (set.name().into(), Limits { instructions: Some(set), ..usual() });
    assert_no_effect(OPEN_CPU, Instructions::available().map(limits));
}

fn any_shortcuts(open: Open) {
    let limits = |(name, shortcuts)| (format!("without `{name}`"), Limits { shortcuts, ..usual() });
    assert_no_effect(open, Shortcuts::each_off().map(limits));
}

/// Backwards, repeated, and between the rows of other strategies, with which they share series.
fn any_other_rows(open: Open) {
    let engine = open(&usual());
    each_seed(100, |seed| {
        let (case, other) = (Case::new(seed), Case::new(!seed));
        let values: Vec<f32> =
            (0..case.count).rev().flat_map(|row| case.row(row)).copied().collect();
        let backwards = Rows { values: &values, ..case.rows() };
        let mixed =
            case.totals(&engine, &[other.rows(), backwards, other.rows().part(1, 1), case.rows()]);

        let (others, mixed) = mixed.split_at(other.count);
        case.assert_same_totals(
            "the other strategy",
            others,
            &case.totals(&engine, &[other.rows()]),
        );
        let mut alone = case.totals(&engine, &[case.rows()]);
        case.assert_same_totals("among others", &mixed[case.count + 1..], &alone);
        alone.reverse();
        case.assert_same_totals("backwards", &mixed[..case.count], &alone);
    });
}

/// Calls on the same bars leave series for each other.
fn any_earlier_calls(open: Open) {
    let reused = each_seed(100, |seed| {
        let (case, other, engine) = (Case::new(seed), Case::new(!seed), open(&usual()));
        let (bars, half) = (engine.upload(&case.bars).unwrap(), case.count.div_ceil(2));
        let (all, theirs) = (case.rows(), other.rows());
        for batch in [&[all, theirs][..], &[all.part(0, half)], &[theirs], &[all], &[theirs, all]] {
            let found = case.expect(engine.totals(&bars, batch, &case.terms, &()));
            case.assert_same_totals("after other calls", &found, &case.totals(&CPU, batch));
        }
        engine.meter().recalled.get() > 0
    });
    assert_common(&reused, 0.5, "reuse a series");
}

fn run_repeats_a_row(open: Open) {
    let engine = open(&usual());
    each_seed(100, |seed| {
        let case = Case::new(seed);
        let runs: Vec<_> =
            (0..case.count).take(9).map(|row| case.run(&engine, row).totals).collect();
        let swept = case.totals(&engine, &[case.rows()]);
        case.assert_same_totals("run against sweep", &runs, &swept[..runs.len()]);

        // The same for `indicator`, whose rows are tied to the reference in this way.
        let (Some(node), row) = (case.market_node(), case.count - 1) else { return };
        let bars = engine.upload(&case.bars).unwrap();
        let alone =
            case.expect(engine.trace(&bars, &case.rows().part(row, 1), &case.terms, &[node]));
        let alone = alone.series[0][case.terms.from as usize..].iter().map(|v| Some(v.to_bits()));
        let same = alone.eq(case.expect(case.series(&engine, node)).swap_remove(row));
        case.expect(same.then_some(()).ok_or("a row's series differs among others"));
    });
}
