//! The tests cry "real" about as seldom as they claim on noise, and do find a planted edge.
//!
//! The seeds are the first ones, and each bound is about three standard errors from its ideal.
//! `--nocapture` prints the figures that `docs/validation.md` quotes.

use warpsweep::{Conclusion, Market, Metric, SweepOptions, SweepVerdict, Trials, WalkOptions};

use super::{PLANTED_LAG, echo, free_of_costs, market, moves};

const WALKS: u64 = 100;
const PLANTED: u64 = 10;

fn verdict(market: &Market) -> SweepVerdict {
    let (strategy, settings, options) = (echo(), free_of_costs(), SweepOptions::default());
    let sweep = market.sweep(&strategy, &settings, &options).unwrap();
    market.verdict(&strategy, &settings, &options, &sweep, 0).unwrap()
}

fn p_value(market: &Market, shuffles: usize, seed: u64) -> f64 {
    let options = SweepOptions::default();
    market.permute(&echo(), &free_of_costs(), &options, shuffles, seed).unwrap().p_value
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    values.sum::<f64>() / WALKS as f64
}

#[test]
fn on_random_walks_p_values_are_uniform() {
    let values: Vec<_> =
        (0..WALKS).map(|seed| p_value(&market(&moves(400, 0.0, seed)), 19, seed)).collect();
    let share_up_to = |p: f64| mean(values.iter().map(|&value| f64::from(value <= p)));
    let levels = (1..=20).map(|step| f64::from(step) / 20.0);
    let distance = levels.map(|p| (share_up_to(p) - p).abs()).fold(0.0, f64::max);
    let (average, small) = (mean(values.iter().copied()), share_up_to(0.05));
    println!("p: mean {average}, at most 0.05 in {small}, Kolmogorov distance {distance}");
    // Uniform values are this far off once in a hundred tries.
    assert!(distance < 0.163 && small <= 0.11 && (0.44..0.61).contains(&average));
}

#[test]
fn on_random_walks_overfitting_is_a_half_and_no_winner_is_real() {
    let all: Vec<_> = (0..WALKS).map(|seed| verdict(&market(&moves(1_000, 0.0, seed)))).collect();
    let pbo = mean(all.iter().map(|verdict| verdict.pbo.unwrap()));
    let dsr = mean(all.iter().map(|verdict| verdict.dsr.unwrap()));
    let naive = all.iter().filter(|verdict| verdict.deflated.unwrap().psr >= 0.95).count();
    let real = all.iter().filter(|verdict| verdict.conclusion == Conclusion::LikelyReal).count();
    println!("mean PBO {pbo}, mean DSR {dsr}, called real {real}, real if not deflated {naive}");
    assert!((0.43..0.57).contains(&pbo) && (0.4..0.6).contains(&dsr));
    assert!(real == 0 && naive > 40);
}

#[test]
fn a_planted_edge_is_found_by_every_test() {
    for seed in 0..PLANTED {
        let (market, options) = (market(&moves(2_000, 0.25, seed)), SweepOptions::default());
        let (verdict, p) = (verdict(&market), p_value(&market, 39, seed));
        let walk = market.walkforward(&echo(), &free_of_costs(), &options, &WalkOptions::default());
        let walk = walk.unwrap();
        println!(
            "DSR {:?}, PBO {:?}, p {p}, efficiency {:?}",
            verdict.dsr, verdict.pbo, walk.efficiency
        );
        assert!(verdict.dsr.unwrap() > 0.95 && verdict.pbo.unwrap() < 0.05 && p == 1.0 / 40.0);
        assert_eq!([verdict.conclusion, walk.verdict().conclusion], [Conclusion::LikelyReal; 2]);
        let chosen = walk.folds.iter().map(|fold| fold.choice.as_ref().unwrap().params[0]);
        assert!(chosen.eq([PLANTED_LAG as f32; 5]));
    }
}

#[test]
fn the_verdict_is_what_each_rows_own_run_gives() {
    let (market, settings) = (market(&moves(801, 0.1, 3)), free_of_costs());
    let run = |lag: u8| market.run(&echo().set("lag", lag.into()), &settings).unwrap();
    let (runs, mut trials) = ((1..=20).map(run).collect::<Vec<_>>(), Trials::default());
    runs.iter().rev().for_each(|run| trials.add(&run.metrics));
    let sharpes: Vec<_> = runs.iter().map(|run| run.metrics.get(Metric::Sharpe).unwrap()).collect();
    let best = (0..20).max_by(|&a, &b| sharpes[a].total_cmp(&sharpes[b])).unwrap();

    let (verdict, expected) = (verdict(&market), trials.deflate(&runs[best]).unwrap());
    let found = verdict.deflated.unwrap();
    let pairs = [
        (found.dsr, expected.dsr),
        (found.skew, expected.skew),
        (found.kurtosis, expected.kurtosis),
    ];
    assert!(pairs.iter().all(|(a, b)| (a - b).abs() < 1e-9), "{pairs:?}");
    // The best of 20 standard normal values is expected at 1.9007, by the paper's formula.
    let centre = sharpes.iter().sum::<f64>() / 20.0;
    let variance = sharpes.iter().map(|sharpe| (sharpe - centre).powi(2)).sum::<f64>() / 19.0;
    assert!(
        (found.luck / variance.sqrt() - 1.9007).abs() < 1e-4,
        "{}",
        found.luck / variance.sqrt()
    );

    let near = verdict.neighbours.unwrap();
    assert_eq!((verdict.trials, near.count), (20, 2));
    assert_eq!(near.worst, Some(sharpes[best - 1].min(sharpes[best + 1])));
}
