//! A fold never sees past its training bars, and the folds join into one honest account.

use warpsweep::{
    Bound, Market, Metric, Run, Settings, Side, Split, Strategy, SweepOptions, WalkForward,
    WalkOptions,
};

use super::{costing, echo, free_of_costs, market, moves};

/// Its trades are long, so most windows end inside one.
const TREND: &str = "param n = 20 in [5, 80] step 5
    enter_long when close > sma(close, n)
    exit_long when close < sma(close, n)";

fn walk(strategy: &Strategy, moves: &[f64], options: &WalkOptions) -> WalkForward {
    let sweep = SweepOptions::default();
    market(moves).walkforward(strategy, &free_of_costs(), &sweep, options).unwrap()
}

#[test]
fn changing_the_bars_after_a_training_window_never_changes_its_choice() {
    let (real, other) = (moves(900, 0.0, 1), moves(900, 0.0, 2));
    let mut later_choices_changed = 0;
    for strategy in [echo(), Strategy::compile(TREND).unwrap()] {
        for (anchored, gap) in [(false, "0"), (true, "0"), (false, "10d")] {
            let mut options = WalkOptions::default();
            (options.anchored, options.gap) = (anchored, gap.parse().unwrap());
            let before = walk(&strategy, &real, &options).folds;
            for (number, fold) in before.iter().enumerate() {
                // A crash on the very next bar would show in any trade that ran over.
                let end = fold.train.end;
                let changed = [&real[..end], &[-0.4], &other[end + 1..]].concat();
                let after = walk(&strategy, &changed, &options).folds;
                let [old, new] = [fold, &after[number]].map(|fold| fold.choice.as_ref().unwrap());
                assert_eq!((&old.params, old.in_sample), (&new.params, new.in_sample));
                assert_ne!(old.out_of_sample, new.out_of_sample);
                let [old, new] = [&before, &after].map(|folds| folds[4].choice.as_ref().unwrap());
                later_choices_changed += u32::from(old.params != new.params);
            }
        }
    }
    assert!(later_choices_changed > 10, "the changes must matter to the folds that may see them");
}

fn lengths(train: &str, test: &str) -> WalkOptions {
    let mut options = WalkOptions::default();
    options.split = Split::Lengths { train: train.parse().unwrap(), test: test.parse().unwrap() };
    options
}

fn run_from(market: &Market, strategy: &Strategy, settings: &Settings, from: usize) -> Run {
    let mut settings = settings.clone();
    settings.from = Some(Bound::Bar(from));
    market.run(strategy, &settings).unwrap()
}

fn equity(run: &Run, bar: usize) -> f64 {
    run.equity[bar - run.bars.start]
}

/// The signed share of the equity that is in a position at the close of `bar`.
fn held(market: &Market, run: &Run, bar: usize) -> f64 {
    let open = run.trades.iter().find(|trade| (trade.entry_bar..trade.exit_bar).contains(&bar));
    let units =
        open.map_or(0.0, |trade| if trade.side == Side::Long { trade.qty } else { -trade.qty });
    units * f64::from(market.bars().close()[bar]) / equity(run, bar)
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} {expected}");
}

#[test]
fn each_test_continues_the_run_that_won_and_a_change_pays_for_the_difference() {
    let both = format!(
        "{TREND}\nshort when close < sma(close, n)\ncover when close > sma(close, n)\nset size = n / 80"
    );
    let (strategy, market) = (Strategy::compile(&both).unwrap(), market(&moves(900, 0.0, 4)));
    let (settings, mut options) = (costing(0.001, 0.0005), SweepOptions::default());
    let (mut changes, mut stays, mut keeps, mut efficiencies) = (0, 0, 0, 0);
    for (anchored, gap, by, filter) in [
        (false, "0", "sharpe", None),
        (true, "0", "plateau", None),
        (false, "9", "sharpe", Some("sharpe > 0.3")),
    ] {
        let mut walk = lengths("200d", "25");
        (walk.anchored, walk.gap) = (anchored, gap.parse().unwrap());
        (options.by, options.filter) =
            (by.parse().unwrap(), filter.map(|test| test.parse().unwrap()));
        let result = market.walkforward(&strategy, &settings, &options, &walk).unwrap();
        let best = |bars: &std::ops::Range<usize>| {
            let mut within = settings.clone();
            (within.from, within.to) = (Some(Bound::Bar(bars.start)), Some(Bound::Bar(bars.end)));
            market
                .sweep(&strategy, &within, &options)
                .unwrap()
                .best
                .map(|best| (best.params, best.metrics))
        };
        let (mut run, mut worth, mut logs) = (None::<Run>, settings.cash, [0.0; 4]);
        for fold in &result.folds {
            let chosen =
                fold.choice.as_ref().ok().map(|choice| (choice.params.clone(), choice.in_sample));
            assert_eq!(chosen, best(&fold.train));
            let (before, start) = (fold.test.start - 1, worth);
            match &chosen {
                Some((row, _)) if run.as_ref().is_none_or(|run| run.params != *row) => {
                    let new =
                        run_from(&market, &strategy.with_row(row), &settings, fold.train.start);
                    let old = run.as_ref().map_or(0.0, |old| held(&market, old, before));
                    worth *= 1.0 - 0.0015 * (held(&market, &new, before) - old).abs();
                    (run, changes) = (Some(new), changes + 1);
                }
                Some(_) => stays += 1,
                None => keeps += u32::from(run.is_some()),
            }
            assert_eq!(fold.traded.as_ref(), run.as_ref().map(|run| &run.params));
            for bar in fold.test.clone() {
                worth *= run.as_ref().map_or(1.0, |run| equity(run, bar) / equity(run, bar - 1));
                assert_near(result.equity[bar - result.bars.start], worth);
            }
            assert_near(
                fold.out_of_sample.get(Metric::FinalEquity).unwrap(),
                worth / start * settings.cash,
            );
            if let Some((_, trained)) = chosen {
                let trained = trained.get(Metric::TotalReturn).unwrap().ln_1p();
                let own = [
                    trained,
                    fold.train.len() as f64,
                    (worth / start).ln(),
                    fold.test.len() as f64,
                ];
                logs.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
        }
        assert_near(
            settings.cash + result.trades.iter().map(|trade| trade.pnl).sum::<f64>(),
            worth,
        );
        assert!(result.trades.is_sorted_by(|a, b| a.exit_bar <= b.entry_bar));
        assert_eq!(result.efficiency.is_some(), logs[0] > 0.0);
        if let Some(efficiency) = result.efficiency {
            assert_near(efficiency, logs[2] / logs[3] / (logs[0] / logs[1]));
            efficiencies += 1;
        }

        let (next, end) = (&result.next, 900 - gap.parse::<usize>().unwrap());
        assert_eq!(next.train, if anchored { 0 } else { end - 200 }..end);
        assert_eq!(next.params, best(&next.train).map_or(run.unwrap().params, |best| best.0));
    }
    assert!(
        changes > 10 && stays > 10 && keeps > 2 && efficiencies > 0,
        "{changes} {stays} {keeps}"
    );
}

#[test]
fn a_strategy_with_one_row_gives_its_continuous_backtest() {
    // It does not trade in the first training windows, and then remembers its account.
    let source =
        "buy when bar_index > 130 and close > sma(close, 9) and equity > 0.97 * sma(equity, 50)
        sell when bars_held > 12\nset stop_loss = 0.02";
    let (strategy, market) = (Strategy::compile(source).unwrap(), market(&moves(900, 0.0, 5)));
    let (settings, options) = (Settings::default(), SweepOptions::default());
    let result = market.walkforward(&strategy, &settings, &options, &lengths("100", "7")).unwrap();
    let run = run_from(&market, &strategy, &settings, 99);
    result.equity.iter().zip(&run.equity[1..]).for_each(|(&found, &own)| assert_near(found, own));
    assert!(run.trades.len() > 20 && result.folds[0].choice.is_err());
    for (found, own) in result.trades.iter().zip(&run.trades) {
        let ends = |trade: &warpsweep::Trade| {
            (trade.entry_bar, trade.exit_bar, trade.exit_price, trade.reason)
        };
        assert!(
            ends(found) == ends(own) && (found.pnl - own.pnl).abs() < 1e-6,
            "{found:?} {own:?}"
        );
    }
    for &metric in Metric::ALL {
        let [joined, own] = [result.out_of_sample, run.metrics].map(|m| m.get(metric).unwrap());
        assert!((joined - own).abs() <= 1e-4 * own.abs(), "{metric}: {joined} {own}");
    }
}

#[test]
fn a_ruin_ends_the_joined_account() {
    let mut moves = moves(800, 0.0, 6);
    moves[450] = 3.0;
    let result = walk(&Strategy::compile("short when 1").unwrap(), &moves, &WalkOptions::default());
    let chose: Vec<_> = result.folds.iter().map(|fold| fold.choice.is_ok()).collect();
    assert_eq!(chose, [true, true, false, false, false]);
    assert!(result.out_of_sample.ruined() && result.equity[149] > 0.0);
    assert_eq!(result.equity[150..], [0.0; 350]);
}
