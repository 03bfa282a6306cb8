//! Results that feed later work without leaving the engine.

use warpsweep::{
    EngineKind, Indicator, Metric, Progress, Rows, Settings, Strategy, SweepOptions, ToDevice,
    ToHost, View,
};

use super::{BARS, all_rows, bars, market, on_each_kind, open, open_with, valid_bits};

on_each_kind!(
    only_the_top_rows_come_back,
    a_kept_result_is_the_same_however_it_is_cut,
    a_matrix_gives_rows_for_each_of_its_own,
    variables_need_no_bars,
    foreign_memory_is_read_in_place
);

const RULES: &str = "param under = 30 in [10, 45] step 1\nparam over = 70 in [55, 90] step 1
    enter_long when strength < under and close > on(\"5m\", sma(close, 3)) * 0.9
    exit_long when strength > over";

fn only_the_top_rows_come_back(kind: EngineKind) {
    let (market, settings) = (market(kind), Settings::default());
    let engine = market.engine();
    let rules = RULES.replace(" and close > on(\"5m\", sma(close, 3)) * 0.9", "");
    let strategy = Strategy::compile(&format!("input strength\n{rules}")).unwrap();
    let alma =
        Indicator::compile("alma(close, n, 0.85, 6)").unwrap().range("n", 10., 30., Some(5.));
    let rsi = Indicator::with_inputs("rsi(x, 14)", &["x"]).unwrap();

    let before = engine.usage();
    assert_eq!(before.uploaded_bytes, 5 * 4 * BARS as u64);
    let smooth = market.indicator(&alma, ToDevice).unwrap();
    let strength = engine.indicator(&rsi, &[smooth.row(2).unwrap()], ToDevice).unwrap();
    assert_eq!(strength.view().first_valid(), [19 + 14]);
    let chained = market.with_input("strength", strength.view()).unwrap();
    let kept =
        chained.sweep_rows(&strategy, &settings, &Rows::grid(), &Progress::default(), ToDevice);
    let kept = kept.unwrap();
    assert_eq!(engine.usage().downloaded_bytes, 0);
    let top = kept.top(Metric::Sharpe, 10).unwrap();
    let after = engine.usage();
    assert_eq!((after.uploaded_bytes, after.downloaded_bytes), (before.uploaded_bytes, 10 * 88));

    let whole = format!("let strength = rsi(alma(close, 20, 0.85, 6), 14)\n{rules}");
    let whole = Strategy::compile(&whole).unwrap();
    assert_eq!(top, market.sweep(&whole, &settings, &SweepOptions::default()).unwrap().top);
    assert!(top.len() == 10 && top[0].metrics.trades() > 0);
}

#[test]
fn every_engine_reads_a_bound_input_as_it_would_the_expression() {
    for kind in [EngineKind::Cpu, EngineKind::Reference] {
        let market = market(kind);
        let rsi = market.indicator(&Indicator::compile("rsi(close, 40)").unwrap(), ToDevice);
        let bound = market.with_input("strength", rsi.unwrap().view()).unwrap();
        let run = |market: &warpsweep::Market, first: &str| {
            let strategy = Strategy::compile(&format!("{first}\n{RULES}")).unwrap();
            market
                .run(&strategy.set("under", 45.0).set("over", 55.0), &Settings::default())
                .unwrap()
        };
        let (own, given) =
            (run(&market, "let strength = rsi(close, 40)"), run(&bound, "input strength"));
        assert!(!own.trades.is_empty());
        assert_eq!((given.trades, given.warmup), (own.trades, 40), "{kind}");
    }
}

fn a_kept_result_is_the_same_however_it_is_cut(kind: EngineKind) {
    let bars = warpsweep::synthetic_bars(20_000, 3).unwrap();
    // The last has rows that repeat, whose series are not evenly spaced.
    for source in ["sma(close, n)", "alma(ema(close, n), n, 0.85, 6)", "sma(close, abs(n - 9) + 1)"]
    {
        let indicator = Indicator::compile(source).unwrap().range("n", 2.0, 21.0, Some(1.0));
        let expected =
            market_of(EngineKind::Cpu, None, &bars).indicator(&indicator, ToHost).unwrap();
        for memory in [None, Some(2_900_000)] {
            let market = market_of(kind, memory, &bars);
            let kept = market.indicator(&indicator, ToDevice).unwrap();
            assert!(kept.download().unwrap() == expected, "{source}, {memory:?}");
            let corner = kept.view().slice(3..7, 5..19_000).unwrap().slice(1..3, 18_990..18_995);
            let corner = corner.unwrap().download().unwrap();
            assert_eq!(corner.row(1), &expected.row(5)[18_990..18_995]);
            drop(kept);
            let late = market.indicator(&indicator.clone().bars(1_500..20_000), ToDevice).unwrap();
            assert_eq!(late.download().unwrap().row(19), &expected.row(19)[1_500..]);
        }
    }
}

fn market_of(kind: EngineKind, memory: Option<u64>, bars: &warpsweep::Bars) -> warpsweep::Market {
    open_with(kind, memory).upload(bars).unwrap()
}

fn a_matrix_gives_rows_for_each_of_its_own(kind: EngineKind) {
    let (engine, bars) = (open(kind), bars());
    let mut values = [bars.high(), bars.low()].concat();
    values[BARS..][..100].fill(f32::NAN);
    let (matrix, close) = (engine.upload_matrix(&values, 2), engine.upload_series(bars.close()));
    let (matrix, close) = (matrix.unwrap(), close.unwrap());
    let gap =
        Indicator::with_inputs("sma(x - y, n)", &["x", "y"]).unwrap().range("n", 5., 7., Some(1.));

    let found = engine.indicator(&gap, &[matrix.view(), close.view()], ToDevice).unwrap();
    assert_eq!(found.view().first_valid(), [4, 5, 6, 104, 105, 106]);
    let found = found.download().unwrap();
    assert_eq!(engine.indicator(&gap, &[matrix.view(), close.view()], ToHost).unwrap(), found);
    let expected = Indicator::compile("sma(low - close, 6)").unwrap();
    let expected = market(EngineKind::Cpu).indicator(&expected, ToHost).unwrap();
    assert_eq!(valid_bits(&found)[4][105..], valid_bits(&expected)[0][105..]);

    for engine in [engine.clone(), open(EngineKind::Reference)] {
        let rows = engine.indicator_from_slices(&gap, &[&values[BARS..], bars.close()]).unwrap();
        assert!(rows[1][104].is_nan() && (rows[1][105] - expected.row(0)[105]).abs() < 1e-4);
    }

    // Bars keep their numbers in a result, whichever of them a view has.
    let tail = |view: View<'_>| view.slice(0..1, 1_000..BARS).unwrap().download().unwrap();
    let views = [matrix.view(), close.view()].map(|view| view.slice(0..1, 1_000..BARS).unwrap());
    let late = engine.indicator(&gap, &views, ToDevice).unwrap();
    assert_eq!(tail(late.view()).first_valid(0), 1_004);
    assert!((tail(late.view()).row(0)[4] - found.row(0)[1_004]).abs() < 1e-4);
}

fn foreign_memory_is_read_in_place(kind: EngineKind) {
    let (theirs, engine) = (open(kind), open(kind));
    let nan = f32::NAN;
    let owned = theirs.upload_matrix(&[1.0, 2.0, 4.0, 9.0, nan, nan, 8.0, 9.0], 2).unwrap();
    // SAFETY: `owned` outlives the view, and nothing writes it.
    let view = unsafe { View::from_raw(&engine, owned.view().as_ptr(), 3, 4, &[1, 1]) }.unwrap();
    let same = Indicator::with_inputs("x", &["x"]).unwrap();
    let found = engine.indicator(&same, &[view], ToHost).unwrap();
    assert_eq!([found.row(0), found.row(1)], [[0.0, 2.0, 4.0], [0.0, 0.0, 8.0]]);
    assert_eq!(engine.usage().uploaded_bytes, 0);
}

/// There are no prices here, so nothing may read one. The series is long enough to fault if it does.
fn variables_need_no_bars(kind: EngineKind) {
    let source = "var top = 0\ntop := x + 1 when x > top\ntop - top[2]";
    let values: Vec<f32> = (0..3_000_000).map(|bar| bar as f32).collect();
    let indicator = Indicator::with_inputs(source, &["x"]).unwrap();
    let rows = open(kind).indicator_from_slices(&indicator, &[&values]).unwrap();
    assert_eq!(rows[0][..4], [0.0, 2.0, 2.0, 2.0]);
    assert_eq!(rows[0][values.len() - 1], 2.0);
}

#[test]
fn slices_give_the_rows_of_a_sweep() {
    let (strategy, rows) = (Strategy::sample("sma_cross").unwrap(), Rows::random(20, 1));
    let values = strategy.rows(&rows).unwrap();
    let slices: Vec<_> = values.iter().map(Vec::as_slice).collect();
    let found =
        open(EngineKind::Cpu).sweep_from_slices(&bars(), &strategy, &Settings::default(), &slices);
    assert_eq!(found.unwrap(), all_rows(&market(EngineKind::Cpu), &strategy, &rows));
}
