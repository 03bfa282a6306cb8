//! A fold never sees past its training bars, and the folds join into one honest account.

use warpsweep::{Metric, Reason, Split, Strategy, SweepOptions, WalkForward, WalkOptions};

use super::{echo, free_of_costs, market, moves, within};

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

#[test]
fn each_fold_is_a_sweep_and_then_a_run_with_warm_indicators() {
    let (strategy, moves) = (Strategy::compile(TREND).unwrap(), moves(900, 0.0, 4));
    let mut options = WalkOptions::default();
    options.split = Split::Lengths { train: "200d".parse().unwrap(), test: "50".parse().unwrap() };
    let (result, market) = (walk(&strategy, &moves, &options), market(&moves));
    assert_eq!((result.folds.len(), result.bars.clone(), result.equity.len()), (14, 200..900, 700));

    let (mut growth, mut trades, mut prompt_entries) = (1.0, 0, 0);
    for fold in &result.folds {
        let choice = fold.choice.as_ref().unwrap();
        let sweep =
            market.sweep(&strategy, &within(&fold.train), &SweepOptions::default()).unwrap();
        assert_eq!(
            (&choice.params, choice.in_sample),
            (&sweep.top[0].params, sweep.top[0].metrics)
        );
        let run = market.run(&strategy.with_row(&choice.params), &within(&fold.test)).unwrap();
        assert_eq!(choice.out_of_sample, run.metrics);
        prompt_entries += run.trades.iter().filter(|t| t.entry_bar == fold.test.start + 1).count();
        growth *= run.metrics.get(Metric::FinalEquity).unwrap() / 10_000.0;
        trades += run.metrics.trades();
        assert!((result.equity[fold.test.end - 201] / (growth * 10_000.0) - 1.0).abs() < 1e-9);
    }
    assert!(prompt_entries > 2, "a cold average could not signal on a window's first bar");
    assert!(result.trades.iter().any(|trade| trade.reason == Reason::End));
    assert_eq!(result.out_of_sample.trades(), trades);
    let pnl: f64 = result.trades.iter().map(|trade| trade.pnl).sum();
    assert!((pnl / 10_000.0 + 1.0 - growth).abs() < 1e-9);
}

#[test]
fn the_joined_metrics_of_one_fold_are_that_folds() {
    let mut options = WalkOptions::default();
    options.split = Split::Folds(1);
    let result = walk(&echo(), &moves(900, 0.0, 5), &options);
    let own = result.folds[0].choice.as_ref().unwrap().out_of_sample;
    for &metric in Metric::ALL {
        let [joined, own] = [result.out_of_sample, own].map(|m| m.get(metric).unwrap());
        assert!((joined - own).abs() <= 1e-4 * own.abs(), "{metric}: {joined} {own}");
    }
}

#[test]
fn a_ruin_ends_the_joined_account_and_a_fold_with_no_row_stays_flat() {
    let mut moves = moves(800, 0.0, 6);
    moves[450] = 3.0;
    let result = walk(&Strategy::compile("short when 1").unwrap(), &moves, &WalkOptions::default());
    let chose: Vec<_> = result.folds.iter().map(|fold| fold.choice.is_ok()).collect();
    assert_eq!(chose, [true, true, false, false, false]);
    assert!(result.out_of_sample.ruined() && result.equity[149] > 0.0);
    assert_eq!(result.equity[150..], [0.0; 350]);
}
