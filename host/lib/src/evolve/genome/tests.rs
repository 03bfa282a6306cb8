use std::collections::BTreeSet;

use super::unit::Unit;
use super::*;
use crate::rng::{Purpose, Rng};
use crate::{Engine, Settings, Strategy};

/// Shadowed built-ins, repeated rules, brackets that matter, trade state and longer bars.
const AWKWARD: &str = "timezone \"Europe/Paris\"
    let span = 2 * sma
    require span > 8
    param sma = 9 in [4, 40] step 2
    param k = -0.5 in [-2, 2]
    let mid = hl2
    let hl2 = ema(mid, span) - (close - (open - low)) / -(2 * k)
    buy when not (close > hl2 or (close < open) == 1) and on(\"5m\", close > close[1])
    buy when (close - open)[2] > atr(5) and hour != 3
    sell when close < highest_since_entry(high) - 2 * atr(14) or bars_held > 30
    set size = 1
    set size = 0.5";

/// Values from before an assignment, both kinds of lag, and names that functions hide.
const STATEFUL: &str = "param n = 9 in [4, 40] step 2
    param gap = 2 in [1, 3]
    def twice(n) = 2 * n
    require twice(n) > 8
    var up = 0
    let before = up
    let earlier = up[n]
    up := up + 1 when close > open
    let middle = up
    up := 0 when close < low[1]
    def rsi(x) = rsi(x, n) + before
    def trail(x, n) {
      let floor = x - gap * atr(n)
      var line = floor
      line := if(x[1] > line, max(line[1], floor), floor)
      return (line + (line)[1] + delay(line, 2)) / 3
    }
    var idle = 0
    var wait = 0
    wait := max(wait - 1, 0)
    wait := 3 when closed_trades > closed_trades[1] and last_pnl < 0
    buy when middle > before and middle[1] >= earlier and wait == 0 and rsi(close) > 50
    sell when close < trail(close, twice(n)) or up[1] > (up)[2] + 1";

fn read(source: &str) -> Genome {
    Genome::read(&Strategy::compile(source).unwrap(), None).unwrap()
}

fn starts() -> Vec<Strategy> {
    let samples = Strategy::samples().map(Strategy::sample);
    samples.chain([AWKWARD, STATEFUL].map(Strategy::compile)).map(Result::unwrap).collect()
}

#[test]
fn a_strategy_that_is_read_and_written_trades_as_before() {
    let market = Engine::cpu().unwrap().upload(&crate::synthetic_bars(3_000, 1).unwrap()).unwrap();
    for strategy in starts() {
        let source = Genome::read(&strategy, None).unwrap().source();
        let [before, after] = [&strategy, &Strategy::compile(&source).unwrap()]
            .map(|strategy| market.run(strategy, &Settings::default()).unwrap());
        assert!(before.trades == after.trades && !before.trades.is_empty(), "{source}");
        assert_eq!(dsl::syntax::format(&source).unwrap(), source);
    }
}

#[test]
fn every_child_compiles_and_compares_like_with_like() {
    let mut pool: Vec<_> = starts().iter().map(|s| Genome::read(s, None).unwrap()).collect();
    let (mut rules, mut units) = (BTreeSet::new(), BTreeSet::new());
    for number in 0..1_000 {
        let mut rng = Rng::new(1, Purpose::Breed, number);
        let [parent, donor] = [(); 2].map(|()| rng.take(pool.iter().collect()).unwrap());
        let start = if number % 8 == 0 { Genome::default() } else { parent.clone() };
        let mut mutator = Mutator::new(start, &mut rng, true);
        match number % 8 {
            0 => mutator.randomize(),
            1..4 => mutator.cross(donor),
            _ => mutator.mutate(),
        }
        let child = mutator.finish();
        let source = child.source();
        let strategy = Strategy::compile(&source).unwrap_or_else(|e| panic!("{source}\n{e}"));
        for node in child.nodes().filter(|node| COMPARISONS.contains(&node.name())) {
            let pair = [0, 1].map(|side| match node.args[side].unit() {
                Unit::Range => Unit::Move,
                unit => unit,
            });
            let is_open = pair.iter().any(|unit| matches!(unit, Unit::Fixed | Unit::Other));
            assert!(pair[0] == pair[1] || is_open, "{pair:?} in\n{source}");
            assert!(!pair.contains(&Unit::Price) || !pair.contains(&Unit::Fixed), "{source}");
            units.insert(format!("{:?}", pair[0]));
        }
        let shape = |genome: &Genome, rule: usize| genome.rules[rule].clone();
        rules.extend((0..8).filter(|&r| number % 8 > 3 && shape(&child, r) != shape(parent, r)));
        let again = Genome::read(&strategy, None).unwrap();
        assert_eq!(again.key(), child.key(), "{source}");
        pool.extend((child.size() < 50 && child.param_count() < 9).then_some(again));
    }
    assert_eq!(rules.len(), 8, "every rule and setting mutates");
    assert!(units.len() >= 6, "{units:?}");
}

#[test]
fn a_branch_brings_its_lets_and_params_and_no_others() {
    let mut child = read("param n = 3 in [2, 9]\nlet line = sma(close, n)\nbuy when close > line");
    let donor = read(
        "param n = 50 in [20, 90]\nparam idle = 1\nlet line = ema(high, n)\nlet far = line + atr(n)
         let unread = 7\nbuy when low > idle\nsell when close > far",
    );
    let donor = child.adopt(&donor);
    child.rules[EXITS[0]].clone_from(&donor.rules[EXITS[0]]);
    let expected = "param n = 3 in [2, 9]\nparam n2 = 50 in [20, 90]\n\n\
        let line = sma(close, n)\nlet line2 = ema(high, n2)\nlet far = line2 + atr(n2)\n\n\
        enter_long when close > line\nexit_long when close > far\n";
    assert_eq!(child.source(), expected);
}

#[test]
fn a_branch_brings_its_variables_and_functions_whole() {
    let mut child = read("var n = 0\nn := n + 1\nbuy when n > 5");
    let donor = read(
        "param k = 2 in [1, 3]\ndef idle(x) = x\ndef count(c) {\nvar n = 0\nn := n[1] + k when c\n\
         return n\n}\nvar n = 1\nlet was = n\nn := count(low > open)\nbuy when idle(1)\nsell when n > was",
    );
    let donor = child.adopt(&donor);
    child.rules[EXITS[0]].clone_from(&donor.rules[EXITS[0]]);
    let expected = "param k = 2 in [1, 3]\n\nvar n = 0\nn := n + 1\n\
        def count(c) {\n  var n2 = 0\n  n2 := n2[1] + k when c\n  return n2\n}\n\
        var n2 = 1\nlet old_n = n2\nn2 := count(low > open)\n\n\
        enter_long when n > 5\nexit_long when n2 > old_n\n";
    assert_eq!(child.source(), expected);
    assert_ne!(child.key(), read(&expected.replace("n2[1]", "n2[2]")).key());
    assert_eq!(child.key(), read(&expected.replace("n2", "m")).key());
}

#[test]
fn equal_programs_have_one_key() {
    let key = |params: &str, rule: &str| read(&format!("{params}\nbuy when {rule}")).key();
    let two = "param a = 3 in [2, 9]\nparam b = 3 in [2, 9]";
    let first = key(two, "close > sma(close, a) and crossover(low, ema(low, b)) and open > 1");
    let respelt = "param y = 5 in [2, 9]\nparam x = 4 in [2, 9]\nlet m = sma(close, x)";
    assert_eq!(first, key(respelt, "1 < open and (crossunder(ema(low, y), low) and m < close)"));
    for other in [
        "close > sma(close, a) and crossover(low, ema(low, a)) and open > 1",
        "close < sma(close, a) and crossover(low, ema(low, b)) and open > 1",
        "close > sma(close, a) and crossover(low, ema(low, b)) or open > 1",
    ] {
        assert_ne!(first, key(two, other), "{other}");
    }
}

#[test]
fn the_other_side_is_the_chart_upside_down() {
    let mut genome = read(
        "buy when close > highest(high, 9)[1] and rsi(close, 5) < 30 and atr(3) > atr(9)
         sell when mom(close, 4) > 2 * atr(7) or bars_held > 5",
    );
    let [entry, exit] = [0, 1].map(|rule| genome.rules[rule].take().unwrap().mirrored());
    (genome.rules[2], genome.rules[3]) = (Some(entry), Some(exit));
    let expected = "enter_short when close < lowest(low, 9)[1] and rsi(close, 5) > 100 - 30 and \
        atr(3) > atr(9)\nexit_short when mom(close, 4) < -(2 * atr(7)) or bars_held > 5\n";
    assert_eq!(genome.source(), expected);
}

#[test]
fn lets_that_multiply_are_refused_with_their_line() {
    let lets: String = (1..60).map(|n| format!("let x{n} = x{0} + x{0}\n", n - 1)).collect();
    let strategy = |rule| Strategy::compile(&format!("let x0 = close\n{lets}{rule}")).unwrap();
    assert!(Genome::read(&strategy("buy when x3 > 1"), None).is_ok());
    let refusal = Genome::read(&strategy("buy when x59 > 1"), None).unwrap_err();
    assert!(refusal.to_string().contains("by line 61 it has over 400"), "{refusal}");
}
