//! Each way to rank, against the same worked out from single runs.

use warpsweep::{Market, Metric, Metrics, Settings, Strategy, Sweep, SweepOptions};

use super::{echo, free_of_costs, market, moves, within};

fn options(by: &str) -> SweepOptions {
    let mut options = SweepOptions::default();
    (options.by, options.top) = (by.parse().unwrap(), usize::MAX);
    options
}

fn run(market: &Market, strategy: &Strategy, row: &[f32], settings: &Settings) -> Metrics {
    market.run(&strategy.with_row(row), settings).unwrap().metrics
}

/// The rows' scores must be the expected ones, and in order.
#[track_caller]
fn assert_ranked(sweep: &Sweep, sign: f64, expected: impl Fn(&[f32]) -> f64) {
    let scores: Vec<_> = sweep.top.iter().map(|row| row.score.unwrap()).collect();
    assert!(scores.len() > 3 && scores.is_sorted_by(|a, b| sign * a >= sign * b), "{scores:?}");
    for (row, score) in sweep.top.iter().zip(scores) {
        assert!((score - expected(&row.params)).abs() < 1e-12, "{row:?}");
    }
}

#[test]
fn an_expression_ranks_the_rows_that_pass_the_filter() {
    let (market, settings) = (market(&moves(600, 0.0, 1)), free_of_costs());
    let mut options = options("cagr - 2 * max_drawdown");
    options.filter = Some("win_rate > 0.5".parse().unwrap());
    let sweep = market.sweep(&echo(), &settings, &options).unwrap();
    let get = |row: &[f32], metric| run(&market, &echo(), row, &settings).get(metric).unwrap();
    assert_ranked(&sweep, 1.0, |row| get(row, Metric::Cagr) - 2.0 * get(row, Metric::MaxDrawdown));
    let passing = (1..=20u8).filter(|&lag| get(&[lag.into()], Metric::WinRate) > 0.5).count();
    assert!(passing < 20 && sweep.top.len() == passing && sweep.ranked_rows == passing as u64);
    assert_eq!(sweep.trials.count(), 20, "rows that were filtered out were still tried");
}

#[test]
fn a_plateau_is_the_mean_of_a_row_and_its_neighbours_that_pass_require() {
    let source = "param a = 2 in [2, 10] step 2\nparam b = 9 in [4, 16] step 4\nrequire a < b
        buy when sma(close, a) > sma(close, b)\nsell when sma(close, a) < sma(close, b)";
    let (strategy, settings) = (Strategy::compile(source).unwrap(), free_of_costs());
    let market = market(&moves(600, 0.0, 2));
    let sweep = market.sweep(&strategy, &settings, &options("plateau(sortino)")).unwrap();
    assert_ranked(&sweep, 1.0, |row| {
        let steps = [(0., 0.), (-2., 0.), (2., 0.), (0., -4.), (0., 4.)];
        let near = steps.map(|(a, b)| [row[0] + a, row[1] + b]).into_iter();
        let near =
            near.filter(|&[a, b]| a < b && (2.0..=10.0).contains(&a) && (4.0..=16.0).contains(&b));
        let scores: Vec<_> = near
            .map(|row| run(&market, &strategy, &row, &settings).get(Metric::Sortino).unwrap())
            .collect();
        scores.iter().sum::<f64>() / scores.len() as f64
    });
    assert!(
        sweep.top.iter().all(|row| row.metrics == run(&market, &strategy, &row.params, &settings))
    );

    let by = Metric::Sortino.into();
    let map = market.heat_map(&strategy, &settings, &by, &["b", "a"], &[2.0, 9.0], 9).unwrap();
    assert_eq!(map.axes, [[4.0, 8.0, 9.0, 12.0, 16.0], [2.0, 4.0, 6.0, 8.0, 10.0]]);
    let expected = run(&market, &strategy, &[4.0, 12.0], &settings).get(Metric::Sortino);
    assert_eq!([map.scores[5], map.scores[8]], [None, expected]);
}

#[test]
fn folds_rank_by_the_mean_and_a_spread_that_always_counts_against() {
    let market = market(&moves(600, 0.0, 3));
    for (by, sign) in [(Metric::Sharpe, 1.0), (Metric::MaxDrawdown, -1.0)] {
        let mut options = options(by.name());
        options.folds = Some(2);
        let sweep = market.sweep(&echo(), &free_of_costs(), &options).unwrap();
        assert_eq!(sweep.parts, [0..300, 300..600]);
        assert_ranked(&sweep, sign, |row| {
            let [a, b] = [0..300, 300..600]
                .map(|bars| run(&market, &echo(), row, &within(&bars)).get(by).unwrap());
            (a + b) / 2.0 - sign * (a - b).abs() / 2f64.sqrt()
        });
    }
}

#[test]
fn instruments_rank_by_the_median_and_the_worst() {
    let markets =
        [(500, 4), (600, 5), (700, 6)].map(|(bars, seed)| market(&moves(bars, 0.0, seed)));
    let (settings, keep) = (free_of_costs(), |_: &_| Ok::<_, warpsweep::Error>(()));
    let sweep =
        Market::sweep_across(&markets.each_ref(), &echo(), &settings, &options("sharpe"), keep);
    let sweep = sweep.unwrap();
    assert_ranked(&sweep, 1.0, |row| {
        let mut sharpes = markets
            .each_ref()
            .map(|m| run(m, &echo(), row, &settings).get(Metric::Sharpe).unwrap());
        sharpes.sort_by(f64::total_cmp);
        (sharpes[0] + sharpes[1]) / 2.0
    });
    let best = &sweep.top[0];
    assert_eq!(best.metrics.get(Metric::Sharpe), Some(best.spread.unwrap().median));
    assert_eq!(
        (best.metrics, sweep.bars.len()),
        (best.parts[best.market], 500 + 100 * best.market)
    );
}

#[test]
fn a_row_with_no_score_is_never_the_best() {
    let source =
        "param n = 9 in [50, 70] step 10\nbuy when close > sma(close, n)\nsell when bars_held > 3";
    let (strategy, options) = (Strategy::compile(source).unwrap(), options("sharpe"));
    let markets = [(500, 4), (40, 5), (700, 6)].map(|(bars, seed)| market(&moves(bars, 0.0, seed)));
    let (settings, keep) = (free_of_costs(), |_: &_| Ok::<_, warpsweep::Error>(()));
    let sweep =
        Market::sweep_across(&markets.each_ref(), &strategy, &settings, &options, keep).unwrap();
    assert_eq!((&sweep.best, sweep.top.len(), &sweep.idle_markets), (&None, 3, &vec![1]));
    let refusal =
        markets[0].verdict(&strategy, &settings, &options, &sweep, 0).unwrap_err().to_string();
    assert!(refusal.contains("on 1 of the 3 (in the order given: 2)"), "{refusal}");
}

#[test]
fn rows_that_never_traded_rank_last_by_everything() {
    // The first row is idle, and the others only lose.
    let source = "param k = 0 in [0, 3] step 1\nbuy when k > 0\nsell when bars_held >= k";
    let (strategy, market) = (Strategy::compile(source).unwrap(), market(&moves(600, 0.0, 7)));
    let others = ["plateau(total_return)", "-max_drawdown", "1 - exposure"];
    for by in Metric::ALL.iter().map(|metric| metric.name()).chain(others) {
        for folds in [None, Some(2)] {
            let mut options = options(by);
            options.folds = folds;
            let top = market.sweep(&strategy, &super::costing(0.02, 0.0), &options).unwrap().top;
            assert_eq!((top[3].row, top[3].score), (0, None), "{by}");
        }
    }
}
