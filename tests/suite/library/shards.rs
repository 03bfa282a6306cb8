//! A sweep's result does not depend on how its rows or its markets are cut up.

use std::ops::Range;

use warpsweep::shards::{Shard, Sweeper};
use warpsweep::{Engine, Error, Market, Settings, Strategy, Sweep, SweepOptions};

const SOURCE: &str = "param n = 9 in [4, 40] step 4\nparam m = 9 in [10, 60] step 10\nrequire n < m
                      buy when close > sma(close, n)\nsell when close < sma(close, m)";

fn market(seed: u64) -> Market {
    Engine::cpu().unwrap().upload(&warpsweep::synthetic_bars(1_500, seed).unwrap()).unwrap()
}

fn shard(sweeper: &Sweeper, rows: Range<u64>) -> Shard {
    sweeper.shard(rows, |_| Ok::<_, Error>(())).unwrap()
}

fn assert_same(found: Sweep, whole: &Sweep) {
    let figures = |sweep: &Sweep| (sweep.rows, sweep.ranked_rows, sweep.trials, sweep.top.clone());
    assert_eq!(figures(&found), figures(whole));
}

#[test]
fn shards_merge_in_any_order_to_the_whole_sweep() {
    let (strategy, settings) = (Strategy::compile(SOURCE).unwrap(), Settings::default());
    let [one, two] = [1, 2].map(market);
    let cases: [(&[&Market], _, _); 4] = [
        (&[&one], "sharpe", None),
        (&[&one], "plateau", None),
        (&[&one], "trades", Some(3)),
        (&[&one, &two], "plateau(calmar)", None),
    ];
    for (markets, by, folds) in cases {
        let mut options = SweepOptions::default();
        (options.by, options.folds, options.top) = (by.parse().unwrap(), folds, 4);
        options.filter = Some("max_drawdown > 0.01".parse().unwrap());
        let each = |_: &_| Ok::<_, Error>(());
        let whole = Market::sweep_across(markets, &strategy, &settings, &options, each).unwrap();
        assert_eq!(whole.top.len(), 4);

        let sweeper = Sweeper::new(markets, &strategy, &settings, &options).unwrap();
        let mut merged = sweeper.empty();
        for rows in [20..sweeper.rows(), 0..1, 9..20, 1..9] {
            merged.merge(shard(&sweeper, rows)).unwrap();
        }
        assert_same(sweeper.finish(merged).unwrap(), &whole);
        if folds.is_none() {
            let alone = |market| Sweeper::new(&[market], &strategy, &settings, &options)?.sums();
            let sums: Vec<_> = markets.iter().map(|&market| alone(market).unwrap()).collect();
            assert_same(sweeper.finish(sweeper.shard_of(&sums).unwrap()).unwrap(), &whole);
        }
    }
}

#[test]
fn a_row_that_comes_twice_or_never_is_refused() {
    let (strategy, market) = (Strategy::compile(SOURCE).unwrap(), market(1));
    let options = SweepOptions::default();
    let sweeper = Sweeper::new(&[&market], &strategy, &Settings::default(), &options).unwrap();
    let mut merged = shard(&sweeper, 0..5);
    let twice = merged.merge(shard(&sweeper, 4..9)).unwrap_err();
    assert_eq!(twice.to_string(), "two shards both have row 4");
    merged.merge(shard(&sweeper, 6..9)).unwrap();
    let never = sweeper.finish(merged).unwrap_err();
    assert_eq!(never.to_string(), "a sweep cannot end with only the rows [0..5, 6..9]");
}
