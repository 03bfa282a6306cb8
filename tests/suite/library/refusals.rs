//! What the library refuses, and that an engine works on afterwards.

use std::fmt::Debug;

use warpsweep::{
    Engine, EngineKind, Error, Indicator, Metric, Progress, Result, Rows, Settings, Strategy,
    SweepOptions, ToDevice, ToHost, View,
};

use super::{BARS, bars, market, on_each_kind, open, open_with};

on_each_kind!(a_result_past_the_limit_is_out_of_memory);

#[track_caller]
fn assert_refused(outcome: Result<impl Debug>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.is_input() && error.to_string().contains(words), "{error}");
}

#[test]
fn an_upload_needs_whole_rows_of_finite_values() {
    let engine = open(EngineKind::Cpu);
    assert_refused(engine.upload_series(&[]), "2 to 100,000,000 bars, found 0");
    assert_refused(engine.upload_matrix(&[1.0; 5], 2), "5 values do not make 2 rows");
    assert_refused(engine.upload_matrix(&[], 0), "0 rows");
    assert_refused(engine.upload_matrix(&[1.0, 2.0, 3.0, f32::NAN], 2), "row 1, bar 1");
    assert_refused(engine.upload_series(&[f32::NAN, f32::INFINITY]), "found inf");
    assert_eq!(engine.usage().allocations, 0);
}

#[test]
fn a_raw_view_is_checked() {
    let (engine, values) = (open(EngineKind::Cpu), [1.0f32; 8]);
    let start = values.as_ptr();
    let cases: [(_, _, _, &[usize], _); 9] = [
        (std::ptr::null(), 4, 4, &[0], "expected a pointer"),
        (start.wrapping_byte_add(1), 4, 4, &[0], "expected a pointer"),
        (start, 1, 4, &[0], "found 1"),
        (start, 1 << 40, 1 << 40, &[0], "100,000,000 bars"),
        (start, 4, 3, &[0, 0], "cannot start 3 values apart"),
        (start, 4, 4, &[], "found none"),
        (start, 4, 4, &[0, 5], "row 1 is valid from bar 5"),
        (start, 4, usize::MAX / 4, &[0, 0], "overflow"),
        (start.with_addr(usize::MAX - 7), 4, 4, &[0], "overflow"),
    ];
    for (pointer, bars, stride, first_valid, words) in cases {
        // SAFETY: no view is made, and none would be read.
        assert_refused(
            unsafe { View::from_raw(&engine, pointer, bars, stride, first_valid) },
            words,
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn a_raw_view_must_lie_in_the_gpus_memory() {
    let (engine, values) = (open(EngineKind::Gpu), [1.0f32; 8]);
    let owned = engine.upload_series(&values).unwrap();
    // SAFETY: no view is made, and none would be read.
    let view = |pointer, bars| unsafe { View::from_raw(&engine, pointer, bars, bars, &[0]) };
    assert_refused(view(values.as_ptr(), 8), "not in the memory of GPU 0");
    assert_refused(view(owned.view().as_ptr(), 90_000_000), "past their allocation");
}

#[test]
fn a_view_must_suit_its_use() {
    let (market, other) = (market(EngineKind::Cpu), open(EngineKind::Cpu));
    let engine = market.engine();
    let upload = |engine: &Engine, rows, bars| engine.upload_matrix(&vec![1.0; rows * bars], rows);
    let [two, three, short] =
        [(2, BARS), (3, BARS), (1, 9)].map(|(r, b)| upload(engine, r, b).unwrap());
    let elsewhere = upload(&other, 1, BARS).unwrap();
    let sum = Indicator::with_inputs("a + b", &["a", "b"]).unwrap();
    let compute = |views: &[View]| engine.indicator(&sum, views, ToDevice);
    let before = engine.usage();

    assert_refused(two.row(2), "there is no row 2");
    assert_refused(two.view().slice(1..3, 0..5), "the rows 0..2, found 1..3");
    assert_refused(two.view().slice(0..1, 5..5), "the bars 0..3000, found 5..5");
    assert_refused(market.with_input("x", elsewhere.view()), "another engine");
    assert_refused(market.with_input("x", short.view()), "on the bars 0..3000, found 0..9");
    assert_refused(market.with_input("x", two.view()), "one row as `x`, found 2");
    assert_refused(compute(&[two.view()]), "for each of [\"a\", \"b\"], found 1");
    assert_refused(compute(&[two.view(), elsewhere.view()]), "`b` is in the memory of another");
    assert_refused(compute(&[two.view(), short.view()]), "`b` on the bars 0..3000");
    assert_refused(compute(&[two.view(), three.view()]), "`a` to have 1 row or 3, found 2");
    for source in ["x + close", "x + hour"] {
        let priced = Indicator::with_inputs(source, &["x"]).unwrap();
        assert_refused(engine.indicator(&priced, &[two.view()], ToHost), "on bars");
    }
    assert_refused(Indicator::with_inputs("sma(close, 3)", &["close"]), "`close` is built in");
    assert_refused(market.indicator(&sum, ToHost), "`input a` names no column");
    assert_refused(
        market.indicator(&Indicator::compile("1").unwrap().bars(0..9_000), ToHost),
        "0..3000",
    );
    assert_eq!(engine.usage(), before);
}

#[test]
fn a_bound_input_is_not_regrouped_or_shuffled() {
    let (market, settings) = (market(EngineKind::Cpu), Settings::default());
    let series = market.engine().upload_series(bars().close()).unwrap();
    let market = market.with_input("x", series.view()).unwrap();
    let strategy = |rule| Strategy::compile(&format!("input x\nenter_long when {rule}")).unwrap();
    assert_refused(
        market.run(&strategy("on(\"1h\", x) > 1"), &settings),
        "line 2: `on` cannot read `x`",
    );
    let shuffled = market.permute(&strategy("x > 1"), &settings, &SweepOptions::default(), 5, 1);
    assert_refused(shuffled, "`x` is bound on the engine");
}

#[test]
fn a_kept_sweep_checks_its_requests() {
    let (market, settings) = (market(EngineKind::Cpu), Settings::default());
    let (strategy, progress) = (Strategy::sample("sma_cross").unwrap(), Progress::default());
    let sweep =
        |rows| market.sweep_rows(&strategy, &settings, &Rows::random(rows, 1), &progress, ToDevice);
    assert_refused(sweep(60_000_000), "too many to keep");
    let kept = sweep(5).unwrap();
    assert_refused(kept.heat_map(Metric::Sharpe, &["fast", "fast"], 9), "different params");
    assert_refused(kept.heat_map(Metric::Sharpe, &["fsat"], 9), "did you mean `fast`");
    assert_refused(kept.heat_map(Metric::Sharpe, &["fast"], 0), "1 to 1024");
    let ragged = market.engine().sweep_from_slices(&bars(), &strategy, &settings, &[&[1.0]]);
    assert_refused(ragged, "row 0: expected a value for each");
    progress.cancel();
    assert!(matches!(sweep(5), Err(Error::Cancelled)));

    assert_refused(Engine::join(&[]), "one or more");
    assert_refused(Engine::join(&[open(EngineKind::Reference)]), "CPU or GPU");
    assert_refused(Engine::join(&[market.engine().clone(), market.engine().clone()]), "itself");
}

fn a_result_past_the_limit_is_out_of_memory(kind: EngineKind) {
    let market = open_with(kind, Some(4_000_000)).upload(&bars()).unwrap();
    let rows = |count| Indicator::compile("sma(close, n)").unwrap().range("n", 1., count, Some(1.));
    let is_out = |outcome: Result<_>| matches!(outcome, Err(Error::OutOfMemory(_)));
    assert!(is_out(market.indicator(&rows(400.0), ToDevice)));
    let first = market.indicator(&rows(150.0), ToDevice).unwrap();
    assert!(is_out(market.indicator(&rows(150.0), ToDevice)));
    let expected = first.download().unwrap();
    drop(first);
    assert!(market.indicator(&rows(150.0), ToDevice).unwrap().download().unwrap() == expected);
    assert_eq!(market.indicator(&rows(400.0), ToHost).unwrap().rows(), 400);
    assert!(market.engine().usage().allocated_bytes <= 4_000_000);
}

#[test]
#[ignore = "needs a GPU"]
fn a_gpu_that_ran_out_of_memory_still_works() {
    let bars = warpsweep::synthetic_bars(2_000_000, 1).unwrap();
    let market = open_with(EngineKind::Gpu, Some(u64::MAX)).upload(&bars).unwrap();
    // Eight terabytes.
    let vast = Indicator::compile("close * n").unwrap().range("n", 1.0, 1e6, Some(1.0));
    assert!(matches!(market.indicator(&vast, ToDevice), Err(Error::OutOfMemory(_))));
    assert_eq!(market.indicator(&vast.set("n", 1.0), ToHost).unwrap().row(0), bars.close());
}
