//! A sweep over joined engines. Two on one device stand in for two devices.

use warpsweep::{
    Engine, EngineKind, Indicator, Metric, Progress, Rows, Settings, Strategy, SweepOptions,
    ToDevice,
};

use super::{all_rows, bars, market, on_each_kind, open};

on_each_kind!(joined_engines_give_the_bits_of_one);

fn joined_engines_give_the_bits_of_one(kind: EngineKind) {
    let parts = [open(kind), open(kind), open(EngineKind::Cpu)];
    let source =
        "input x\nparam n = 9 in [2, 200]\nbuy when close > sma(x, n)\nsell when close < x";
    let (strategy, settings) = (Strategy::compile(source).unwrap(), Settings::default());
    let joined = Engine::join(&parts).unwrap().upload(&bars()).unwrap();
    let [joined, one] = [joined, market(EngineKind::Cpu)].map(|market| {
        let x = market.indicator(&Indicator::compile("ema(close, 30)").unwrap(), ToDevice);
        market.with_input("x", x.unwrap().view()).unwrap()
    });

    for count in [1, 2, 5, 1_001] {
        let rows = Rows::random(count, 1);
        let before = parts.each_ref().map(|part| part.usage().downloaded_bytes);
        assert_eq!(all_rows(&joined, &strategy, &rows), all_rows(&one, &strategy, &rows));
        let worked =
            parts.iter().zip(before).filter(|(p, before)| p.usage().downloaded_bytes > *before);
        assert_eq!(worked.count() as u64, count.min(3));
    }
    let kept =
        joined.sweep_rows(&strategy, &settings, &Rows::grid(), &Progress::default(), ToDevice);
    let expected = one.sweep(&strategy, &settings, &SweepOptions::default()).unwrap().top;
    assert_eq!(kept.unwrap().top(Metric::Sharpe, 10).unwrap(), expected);
}
