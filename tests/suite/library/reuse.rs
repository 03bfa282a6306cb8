//! What a later call takes over from an earlier one, and calls from several threads.

use std::thread;

use warpsweep::{EngineKind, Indicator, Progress, Rows, Settings, Strategy, ToDevice};

use super::{all_rows, market, on_each_kind, open};

on_each_kind!(
    a_second_sweep_allocates_nothing,
    series_are_shared_between_calls,
    a_dropped_result_makes_room_for_the_next,
    threads_share_an_engine,
    rows_that_start_early_keep_their_places
);

fn a_second_sweep_allocates_nothing(kind: EngineKind) {
    for name in Strategy::samples() {
        let (market, strategy) = (market(kind), Strategy::sample(name).unwrap());
        let first = all_rows(&market, &strategy, &Rows::random(300, 1));
        let before = market.engine().usage();
        assert_eq!(all_rows(&market, &strategy, &Rows::random(300, 1)), first);
        all_rows(&market, &strategy, &Rows::random(290, 2));
        let after = market.engine().usage();
        let moved = |usage: warpsweep::Usage| (usage.allocations, usage.uploaded_bytes);
        assert_eq!(moved(after), moved(before), "{name}");
    }
}

fn series_are_shared_between_calls(kind: EngineKind) {
    let strategy = |rule: &str| {
        let source =
            format!("param n = 9 in [2, 101] step 1\nbuy when {rule}\nsell when bars_held > 5");
        Strategy::compile(&source).unwrap()
    };
    let (market, grid) = (market(kind), Rows::grid());
    let reused = |rule| {
        let before = market.engine().usage().reused_series;
        let found = all_rows(&market, &strategy(rule), &grid);
        assert_eq!(
            found,
            all_rows(&super::market(EngineKind::Cpu), &strategy(rule), &grid),
            "{rule}"
        );
        market.engine().usage().reused_series - before
    };
    assert_eq!(reused("close > ema(close, n)"), 0);
    // The closes, and the hundred averages.
    assert_eq!(reused("close > ema(close, n)"), 101);
    assert_eq!(reused("hour > 1 and open < ema(close, n)[7]"), 101);
    market.engine().forget();
    assert_eq!(reused("close > ema(close, n)"), 0);
    market.engine().release();
    assert!(market.engine().usage().allocated_bytes < 100_000);
}

fn a_dropped_result_makes_room_for_the_next(kind: EngineKind) {
    let market = market(kind);
    let alma = Indicator::compile("alma(close, n, 0.85, 6)").unwrap().range("n", 9., 99., Some(1.));
    let first = market.indicator(&alma, ToDevice).unwrap().download().unwrap();
    let before = market.engine().usage().allocations;
    let second = market.indicator(&alma, ToDevice).unwrap();
    assert_eq!(market.engine().usage().allocations, before);
    // Later work leaves a result alone.
    all_rows(&market, &Strategy::sample("sma_cross").unwrap(), &Rows::random(50, 1));
    assert!(second.download().unwrap() == first);
}

fn threads_share_an_engine(kind: EngineKind) {
    let market = market(kind);
    let close = market.indicator(&Indicator::compile("close").unwrap(), ToDevice).unwrap();
    let work = |(number, name): (usize, &str)| {
        let mean =
            Indicator::with_inputs("sma(x, n)", &["x"]).unwrap().set("n", 2.0 + number as f32);
        let series = market.engine().indicator(&mean, &[close.view()], ToDevice).unwrap();
        let rows = all_rows(&market, &Strategy::sample(name).unwrap(), &Rows::random(60, 1));
        (rows, series.download().unwrap())
    };
    let jobs = || Strategy::samples().cycle().take(12).enumerate();
    let together: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = jobs().map(|job| scope.spawn(move || work(job))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(together == jobs().map(work).collect::<Vec<_>>());
}

/// A GPU starts on some of this many rows while it plans the rest.
fn rows_that_start_early_keep_their_places(kind: EngineKind) {
    let (strategy, rows) = (Strategy::sample("sma_cross").unwrap(), Rows::random(33_000, 1));
    let market = |kind| open(kind).upload(&warpsweep::synthetic_bars(600, 3).unwrap()).unwrap();
    let expected = all_rows(&market(EngineKind::Cpu), &strategy, &rows);
    assert!(expected.iter().filter(|row| row.trades() > 0).count() > 10_000);
    let (market, settings) = (market(kind), Settings::default());
    let kept = market.sweep_rows(&strategy, &settings, &rows, &Progress::default(), ToDevice);
    assert!(kept.unwrap().download().unwrap() == expected);
    assert!(all_rows(&market, &strategy, &rows) == expected);
}
