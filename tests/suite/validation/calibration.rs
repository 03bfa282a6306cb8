//! The tests cry "real" about as seldom as they claim on noise, and do find a planted edge.
//!
//! The seeds are the first ones. `--nocapture` prints the figures that `docs/validation.md` quotes.

use warpsweep::{Conclusion, Market, Metric, Settings, Strategy, SweepOptions, WalkOptions};

use super::walks::{DAY_OFF, TIGHT_STOP, TREND, Walk};
use super::{ECHO, PLANTED_LAG, costing, echo, free_of_costs, market, moves, upload, verdict};

const WALKS: u64 = 200;
const PLANTED: u64 = 50;

/// The bets of [`ECHO`]. A row with a `churn` bets on a bar that tells nothing, and trades more.
const CHURNED: &str = "param lag = 1 in [1, 20] step 1
    param churn = 0 in [0, 10] step 1
    let rose = delay(close > open, lag + 20 * churn)
    enter_long when rose
    exit_long when not rose or churn
    enter_short when not rose
    exit_short when rose or churn";

struct Kind {
    name: &'static str,
    walk: Walk,
    /// The walks take turns with these.
    rules: &'static [&'static str],
    settings: Settings,
}

fn kind(number: usize) -> Kind {
    let (plain, free) = (Walk::default(), free_of_costs());
    let (name, walk, rules, settings): (_, _, &[_], _) = match number {
        0 => ("no drift", plain, &[ECHO, TREND], free),
        1 => ("strong drift", Walk { drift: 0.0015, ..plain }, &[TREND, DAY_OFF], free),
        2 => ("costs", plain, &[ECHO, TREND], costing(0.0001, 0.0001)),
        3 => ("spells", Walk { spells: true, ..plain }, &[ECHO, TREND], free),
        _ => ("coarse prices", Walk { tick: 0.05, ..plain }, &[TIGHT_STOP], costing(0.0, 0.00005)),
    };
    Kind { name, walk, rules, settings }
}

impl Kind {
    fn each<T>(&self, test: impl Fn(&Market, &Strategy) -> T) -> Vec<T> {
        let rules: Vec<_> =
            self.rules.iter().map(|rules| Strategy::compile(rules).unwrap()).collect();
        let one = |(seed, rules)| test(&upload(&self.walk.bars(seed)), rules);
        (0..WALKS).zip(rules.iter().cycle()).map(one).collect()
    }

    fn sweeps_are_seldom_real(&self) {
        let all = self.each(|market, strategy| verdict(market, strategy, &self.settings));
        let real = all.iter().filter(|found| found.conclusion == Conclusion::LikelyReal).count();
        let naive = all.iter().filter(|found| found.deflated.unwrap().psr >= 0.95).count();
        let pbo = all.iter().map(|found| found.pbo.unwrap()).sum::<f64>() / WALKS as f64;
        println!(
            "{}: {real} of {WALKS} real, {naive} if judged alone; mean pbo {pbo:.2}",
            self.name
        );
        assert!(real * 20 <= WALKS as usize && naive * 10 > WALKS as usize);
    }
}

#[test]
fn no_drift_is_seldom_real() {
    kind(0).sweeps_are_seldom_real();
}

#[test]
fn strong_drift_with_long_rules_is_seldom_real() {
    kind(1).sweeps_are_seldom_real();
}

#[test]
fn a_walk_with_costs_is_seldom_real() {
    kind(2).sweeps_are_seldom_real();
}

#[test]
fn calm_and_wild_spells_are_seldom_real() {
    kind(3).sweeps_are_seldom_real();
}

#[test]
fn coarse_prices_with_tight_stops_are_seldom_real() {
    kind(4).sweeps_are_seldom_real();
}

#[test]
#[ignore = "takes minutes"]
fn walk_forwards_are_seldom_real_on_any_kind() {
    let (sweep, walk) = (SweepOptions::default(), WalkOptions::default());
    for kind in (0..5).map(kind) {
        let all =
            kind.each(|market, rules| market.walkforward(rules, &kind.settings, &sweep, &walk));
        let conclusions = all.into_iter().map(|walk| walk.unwrap().verdict().conclusion);
        let real = conclusions.filter(|&found| found == Conclusion::LikelyReal).count();
        println!("{}: {real} of {WALKS} walk-forwards real", kind.name);
        assert!(real * 20 <= WALKS as usize);
    }
}

#[test]
fn a_planted_edge_is_real_however_many_hopeless_rows_are_added() {
    // The right row pays for a round trip on every other bar, and keeps 6 standard errors.
    let (cost, all) = (0.002, Strategy::compile(CHURNED).unwrap());
    let walk = Walk { edge: cost + 6.0 * 0.0102 / 1_000f64.sqrt(), ..Walk::default() };
    let (settings, few) = (costing(cost, 0.0), all.clone().set("churn", 0.0));
    let (mut real, mut t) = ([0, 0], 0.0);
    for seed in 0..PLANTED {
        let market = upload(&walk.bars(seed));
        let found = [&few, &all].map(|strategy| verdict(&market, strategy, &settings));
        assert!(found[1].trials == 11 * found[0].trials && found[1].contenders < 5);
        t +=
            found[0].best.get(Metric::Sharpe).unwrap() * (999.0f64 / 365.0).sqrt() / PLANTED as f64;
        for (real, found) in real.iter_mut().zip(found) {
            *real += u64::from(found.conclusion == Conclusion::LikelyReal);
        }
    }
    println!("planted, with costs: mean t {t:.2}; of {PLANTED}, real without and with: {real:?}");
    assert!((5.6..6.3).contains(&t) && real.iter().all(|real| real * 10 >= PLANTED * 9));
}

#[test]
fn a_planted_edge_is_real_among_rows_that_all_contend() {
    let walk = Walk { edge: 6.0 * 0.01 / 1_000f64.sqrt(), ..Walk::default() };
    let found =
        (0..PLANTED).map(|seed| verdict(&upload(&walk.bars(seed)), &echo(), &free_of_costs()));
    let real = found.filter(|found| found.conclusion == Conclusion::LikelyReal).count() as u64;
    println!("planted, with no costs: {real} of {PLANTED} real");
    assert!(real * 10 >= PLANTED * 9);
}

fn p_value(market: &Market, shuffles: usize, seed: u64) -> f64 {
    let options = SweepOptions::default();
    market.permute(&echo(), &free_of_costs(), &options, shuffles, seed).unwrap().p_value
}

/// The Kolmogorov distance of p-values from uniform ones, at every twentieth.
fn distance_from_uniform(values: &[f64]) -> f64 {
    let share_up_to =
        |p| values.iter().filter(|&&value| value <= p).count() as f64 / values.len() as f64;
    let levels = (1..=20).map(|step| f64::from(step) / 20.0);
    levels.map(|p| (share_up_to(p) - p).abs()).fold(0.0, f64::max)
}

#[test]
fn on_random_walks_a_permutation_tests_p_values_are_uniform() {
    let values: Vec<_> =
        (0..100).map(|seed| p_value(&market(&moves(400, 0.0, seed)), 19, seed)).collect();
    let (distance, small) =
        (distance_from_uniform(&values), values.iter().filter(|&&p| p <= 0.05).count());
    println!("permutation: {small} of 100 at most 0.05, Kolmogorov distance {distance:.2}");
    // Uniform values are this far off once in a hundred tries.
    assert!(distance < 0.163 && small <= 11);
}

#[test]
fn a_planted_edge_is_found_by_every_test() {
    for seed in 0..5 {
        let (market, options) = (market(&moves(2_000, 0.25, seed)), SweepOptions::default());
        let found =
            market.validate(&echo(), &free_of_costs(), &options, &WalkOptions::default(), 19, seed);
        let found = found.unwrap();
        let (sweep, walk) = (&found.sweep_verdict, &found.walk);
        assert!(sweep.dsr.unwrap() > 0.95 && sweep.pbo.unwrap() < 0.05, "{sweep:?}");
        assert_eq!(
            (found.verdict().conclusion, found.permutation.p_value),
            (Conclusion::LikelyReal, 0.05)
        );
        let chosen = walk.folds.iter().map(|fold| fold.choice.as_ref().unwrap().params[0]);
        assert!(chosen.chain([walk.next.params[0]]).eq([PLANTED_LAG as f32; 6]));
    }
}

#[test]
fn the_verdict_is_what_each_rows_own_run_gives() {
    let (market, settings) = (market(&moves(801, 0.1, 3)), free_of_costs());
    let run = |lag: u8| market.run(&echo().set("lag", lag.into()), &settings).unwrap();
    let (runs, mut trials) = ((1..=20).map(run).collect::<Vec<_>>(), warpsweep::Trials::default());
    runs.iter().rev().for_each(|run| trials.add(&run.metrics));
    let sharpes: Vec<_> = runs.iter().map(|run| run.metrics.get(Metric::Sharpe).unwrap()).collect();
    let best = (0..20).max_by(|&a, &b| sharpes[a].total_cmp(&sharpes[b])).unwrap();

    let (verdict, expected) =
        (verdict(&market, &echo(), &settings), trials.deflate(&runs[best]).unwrap());
    let found = verdict.deflated.unwrap();
    assert_eq!(
        [found.psr, found.skew, found.kurtosis],
        [expected.psr, expected.skew, expected.kurtosis]
    );
    // The rows are independent, and the best of 20 such is expected at 1.9 standard errors.
    let error = (365.0f64 / 800.0).sqrt();
    let contenders = sharpes.iter().filter(|&&sharpe| sharpe > -2.0 * error).count();
    assert_eq!((verdict.trials, verdict.contenders), (20, contenders as u64));
    assert!((verdict.separate_trials / contenders as f64 - 1.0).abs() < 0.1, "{verdict:?}");
    assert!((1.8..2.5).contains(&(found.luck / error)), "{verdict:?}");

    let near = verdict.neighbours.unwrap();
    assert_eq!((near.count, near.worst), (2, Some(sharpes[best - 1].min(sharpes[best + 1]))));
}
