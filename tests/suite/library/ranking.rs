//! Ranking on the engine gives what ranking on the host does.

use warpsweep::{
    EngineKind, Metric, Objective, Progress, Rows, Settings, Strategy, SweepOptions, ToDevice,
};

use super::{market, on_each_kind};

on_each_kind!(the_top_rows_are_a_sweeps, a_heat_map_has_each_cells_best);

/// It has rows that tie, that never trade and that are ruined.
fn strategy() -> Strategy {
    let source =
        "param n = 9 in [2, 40]\nparam gap = 0 in [0, 0.02]\nparam hold = 1 in [1, 9] step 1
        enter_long when close > sma(close, n) * (1 + gap) or gap < 0.001
        exit_long when bars_held >= hold or gap < 0.001";
    Strategy::compile(source).unwrap()
}

fn the_top_rows_are_a_sweeps(kind: EngineKind) {
    let (market, strategy, mut settings) = (market(kind), strategy(), Settings::default());
    settings.fee = 0.03;
    for count in [1, 2, 33, 1_025, 2_500] {
        let mut options = SweepOptions::default();
        options.rows = Rows::random(count, 5);
        let kept =
            market.sweep_rows(&strategy, &settings, &options.rows, &Progress::default(), ToDevice);
        let mut kept = kept.unwrap();
        if count > 1_000 {
            let all = kept.download().unwrap();
            assert!(all.iter().any(|row| row.ruined()) && all.iter().any(|row| row.trades() == 0));
        }
        let ways = [(0, 10), (0, 0), (3, 7), (0, 5_000), (5, 5_000)].into_iter().cycle();
        for (&by, (min_trades, top)) in Metric::ALL.iter().zip(ways.skip(count as usize % 4)) {
            (options.by, options.min_trades, options.top) = (by.into(), min_trades, top);
            kept = kept.min_trades(min_trades);
            let expected = market.sweep(&strategy, &settings, &options).unwrap().top;
            assert!(kept.top(by, top).unwrap() == expected, "{count} rows by {by}");
        }
    }
}

fn a_heat_map_has_each_cells_best(kind: EngineKind) {
    let (market, strategy, rows) = (market(kind), strategy(), Rows::random(2_000, 5));
    let kept =
        market.sweep_rows(&strategy, &Settings::default(), &rows, &Progress::default(), ToDevice);
    let kept = kept.unwrap().min_trades(2);
    let (params, all) = (strategy.rows(&rows).unwrap(), kept.download().unwrap());
    let maps: [(_, &[_], &[usize]); 2] =
        [(Metric::Sharpe, &["hold", "gap"], &[2, 1]), (Metric::MaxDrawdown, &["n"], &[0])];
    for (by, names, places) in maps {
        let before = market.engine().usage().downloaded_bytes;
        let map = kept.heat_map(by, names, 16).unwrap();
        assert_eq!(market.engine().usage().downloaded_bytes - before, 8 * map.scores.len() as u64);
        assert_eq!(map.scores.len(), if names.len() == 2 { 9 * 16 } else { 16 });

        let mut expected = vec![None::<f64>; map.scores.len()];
        for (row, metrics) in params.iter().zip(&all).filter(|(_, metrics)| metrics.trades() >= 2) {
            let place =
                |axis: usize| map.axes[axis].iter().rposition(|&lo| lo <= row[places[axis]]);
            let cell = place(0).unwrap() + places.get(1).map_or(0, |_| 9 * place(1).unwrap());
            let scores = [expected[cell], Objective::from(by).score(metrics)].into_iter().flatten();
            expected[cell] = scores.reduce(if by == Metric::Sharpe { f64::max } else { f64::min });
        }
        assert_eq!(map.scores, expected);
        assert!(expected.iter().flatten().count() > 8);
    }
}
