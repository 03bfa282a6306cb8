//! A profit that is no edge is put down to its cause, and a real one stays real.
//!
//! Each case is on made-up bars, and again on real ones where those are at hand.

use warpsweep::{
    Bars, Cause, Conclusion, EvolveOptions, Indicator, Market, Metric, Settings, Split, Strategy,
    SweepOptions, ToDevice, WalkOptions,
};

use super::walks::{DAY_OFF, TIGHT_STOP, TREND, Walk};
use super::{costing, echo, free_of_costs, upload, verdict};

fn fund(name: &str) -> Market {
    let path = format!("{}/../../shared/data/markets/etf/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    upload(&warpsweep::read_bars(path).unwrap())
}

fn compiled(source: &str) -> Strategy {
    Strategy::compile(source).unwrap()
}

/// A sweep, a walk-forward and a run of the best row each name the cause in these words.
#[track_caller]
fn assert_caused(
    market: &Market,
    strategy: &Strategy,
    settings: &Settings,
    cause: Cause,
    words: &str,
) {
    let (options, walk) = (SweepOptions::default(), WalkOptions::default());
    let sweep = market.sweep(strategy, settings, &options).unwrap();
    let swept = market.verdict(strategy, settings, &options, &sweep, 0).unwrap();
    let walked = market.walkforward(strategy, settings, &options, &walk).unwrap();
    let best = strategy.with_row(&sweep.top[0].params);
    let run = market.robustness(&best, settings, &market.run(&best, settings).unwrap(), 0).unwrap();
    println!("{swept:#?}\n{:#?}\n{:#?}", walked.verdict(), run.points());
    assert!(swept.deflated.unwrap().psr > 0.99 && walked.psr.unwrap() > 0.95, "they beat nothing");
    assert_eq!([swept.evidence, walked.evidence, run.evidence].map(|e| e.cause), [Some(cause); 3]);
    assert!(![swept.conclusion, walked.verdict().conclusion].contains(&Conclusion::LikelyReal));
    for text in [&swept.headline, &walked.verdict().headline, &run.points()[0].1] {
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn holding_but_for_a_day_is_the_markets_rise_or_fall() {
    let (walk, settings) =
        (Walk { bars: 3_000, drift: 0.001, ..Walk::default() }, costing(1e-4, 0.0));
    let market = upload(&walk.bars(0));
    assert_caused(&market, &compiled(DAY_OFF), &settings, Cause::MarketRise, "the market's rise");
    let market = upload(&Walk { drift: -0.001, ..walk }.bars(0));
    let short = compiled(&DAY_OFF.replace("_long", "_short"));
    assert_caused(&market, &short, &settings, Cause::MarketFall, "the market's fall");
}

#[test]
#[ignore = "needs ../shared"]
fn on_shared_bars_holding_spy_but_for_a_day_is_the_markets_rise() {
    let source = "param m = 1 in [1, 12] step 1\nparam d = 1 in [1, 31] step 1
        let off = month == m and day == d\nenter_long when not off\nexit_long when off";
    let (market, settings) = (fund("SPY"), Settings::default());
    assert_caused(&market, &compiled(source), &settings, Cause::MarketRise, "the market's rise");
}

/// A search finds no such stop, and does not let the user's own win.
fn tight_stops_are_an_artefact(market: &Market) {
    let (strategy, settings) = (compiled(TIGHT_STOP), costing(0.0, 0.00005));
    assert_caused(market, &strategy, &settings, Cause::Fills, "fills inside a bar");
    let mut options = EvolveOptions::default();
    (options.population, options.generations, options.rows_each) = (24, 4, 8);
    options.starts.push(strategy);
    let found = market.evolve(&settings, &options).unwrap();
    println!("{}\n{:#?}", found.strategy.source(), found.verdict());
    let trades = &found.search.trades;
    let is_stopped = |trade: &&warpsweep::Trade| trade.reason == warpsweep::Reason::Stop;
    let is_tight =
        |trade: &&warpsweep::Trade| (trade.exit_price / trade.entry_price - 1.0).abs() < 0.002;
    assert!(trades.iter().filter(is_stopped).filter(is_tight).count() * 10 < trades.len());
    assert_ne!(found.verdict().conclusion, Conclusion::LikelyReal);
}

#[test]
fn tight_stops_on_coarse_prices_are_an_artefact() {
    tight_stops_are_an_artefact(&upload(
        &Walk { bars: 2_000, tick: 0.02, ..Walk::default() }.bars(0),
    ));
}

#[test]
#[ignore = "needs ../shared"]
fn on_shared_bars_tight_stops_on_xlu_are_an_artefact() {
    tight_stops_are_an_artefact(&fund("XLU"));
}

#[test]
fn a_holdout_that_rose_does_not_make_a_search_real() {
    let market = upload(&Walk { bars: 3_000, drift: 0.002, ..Walk::default() }.bars(1));
    let mut options = EvolveOptions::default();
    (options.population, options.generations, options.rows_each) = (8, 1, 8);
    options.starts.push(compiled(DAY_OFF));
    let found = market.evolve(&free_of_costs(), &options).unwrap();
    let said = found.verdict();
    assert!(found.holdout_psr > Some(0.99) && said.conclusion == Conclusion::Luck, "{said:?}");
    assert!(said.headline.contains("the market's rise"), "{said:?}");
}

/// After every 200th minute, the next 20 go on as it went.
fn with_planted_edge(bars: &Bars, edge: f64) -> Bars {
    let (mut push, mut scale) = (0.0, 1.0);
    let mut columns = [(); 4].map(|()| Vec::new());
    for (at, bar) in bars.iter().enumerate() {
        let before = scale;
        scale *= 1.0 + if (1..=20).contains(&(at % 200)) { push } else { 0.0 };
        let [open, close] =
            [f64::from(bar.open) * before, f64::from(bar.close) * scale].map(|x| x as f32);
        let [high, low] = [bar.high, bar.low].map(|price| (f64::from(price) * scale) as f32);
        let prices = [open, high.max(open).max(close), low.min(open).min(close), close];
        columns.iter_mut().zip(prices).for_each(|(all, price)| all.push(price));
        if at % 200 == 0 {
            push = if close > open { edge } else { -edge };
        }
    }
    let [open, high, low, close] = columns;
    Bars::new(bars.time().into(), open, high, low, close, None).unwrap()
}

fn rows_that_costs_sink_change_nothing(bars: &Bars, edge: f64) {
    let source = "param every = 200 in [4, 200] step 4\nparam hold = 20 in [4, 20] step 4
        let due = bar_index == every * floor(bar_index / every)
        enter_long when due and close > open\nenter_short when due and close <= open
        exit_long when bars_held >= hold - 1\nexit_short when bars_held >= hold - 1";
    let (market, settings) = (upload(&with_planted_edge(bars, edge)), costing(0.0005, 0.0));
    let narrow = compiled(source).range("every", 160.0, 200.0, Some(4.0));
    let [narrow, wide] = [narrow, compiled(source)].map(|rows| verdict(&market, &rows, &settings));
    println!("{narrow:#?}\n{wide:#?}");
    assert!(narrow.best == wide.best && wide.trials > 4 * narrow.trials);
    assert_eq!([narrow.conclusion, wide.conclusion], [Conclusion::LikelyReal; 2]);
    // So many independent rows would reach 2.8 standard errors.
    let error = (525_600.0 / bars.len() as f64).sqrt();
    assert!(wide.deflated.unwrap().luck < 2.0 * error);
}

#[test]
fn an_edge_on_minutes_is_real_among_rows_that_costs_sink() {
    rows_that_costs_sink_change_nothing(&warpsweep::synthetic_bars(30_000, 1).unwrap(), 1.4e-4);
}

#[test]
#[ignore = "needs ../shared"]
fn on_shared_bars_an_edge_planted_in_bitcoin_is_real_among_rows_that_costs_sink() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/btcusdt_1m.csv.gz");
    let bars = warpsweep::read_bars(path).unwrap();
    let first = |all: &[f32]| all[..360_000].to_vec();
    let [open, high, low, close] = [bars.open(), bars.high(), bars.low(), bars.close()].map(first);
    let bars = Bars::new(bars.time()[..360_000].into(), open, high, low, close, None).unwrap();
    rows_that_costs_sink_change_nothing(&bars, 7.5e-5);
}

fn always_long_is_buy_and_hold(market: &Market) {
    let (strategy, settings, mut walk) =
        (compiled("buy when 1"), Settings::default(), WalkOptions::default());
    walk.split = Split::Lengths { train: "365d".parse().unwrap(), test: "30d".parse().unwrap() };
    let found = market.walkforward(&strategy, &settings, &SweepOptions::default(), &walk).unwrap();
    let growth = |metrics: warpsweep::Metrics| 1.0 + metrics.get(Metric::TotalReturn).unwrap();
    let (own, close) = (growth(found.out_of_sample), market.bars().close());
    println!("{own} in {} folds", found.folds.len());
    let rise = f64::from(close[found.bars.end - 1]) / f64::from(close[found.bars.start - 1]);
    assert!((own / (rise * 0.9985 * 0.999 * 0.9995) - 1.0).abs() < 1e-9, "{own} {rise}");
    assert!((own / growth(found.buy_and_hold) - 1.0).abs() < 1e-9);
    assert!(found.folds.len() > 50 && found.trades.len() == 1);
    assert_eq!(found.evidence.cause, Some(Cause::MarketRise));
}

#[test]
fn a_walk_forward_that_is_always_long_is_buy_and_hold() {
    always_long_is_buy_and_hold(&upload(
        &Walk { bars: 3_000, drift: 0.001, ..Walk::default() }.bars(0),
    ));
}

#[test]
#[ignore = "needs ../shared"]
fn on_shared_bars_always_long_on_spy_is_buy_and_hold() {
    always_long_is_buy_and_hold(&fund("SPY"));
}

#[test]
fn costs_that_sank_the_best_row_are_named_with_its_break_even_cost() {
    let market = upload(&Walk { edge: 0.002, ..Walk::default() }.bars(0));
    let sunk = verdict(&market, &echo(), &costing(0.003, 0.0));
    assert_eq!((sunk.conclusion, sunk.evidence.cause), (Conclusion::NoEdge, Some(Cause::Costs)));
    assert!(sunk.headline.contains("costs sank it") && sunk.points[0].1.contains("break-even"));
    let even = verdict(&market, &echo(), &costing(sunk.break_even_cost.unwrap(), 0.0));
    assert!(even.best.get(Metric::TotalReturn).unwrap().abs() < 1e-9);

    let rising = upload(&Walk { drift: 0.0005, ..Walk::default() }.bars(0));
    let hopeless =
        verdict(&rising, &compiled("short when 1\nset size = 0.1"), &Settings::default());
    assert_eq!((hopeless.conclusion, hopeless.evidence.cause), (Conclusion::NoEdge, None));
}

#[test]
fn an_input_that_is_bound_on_the_engine_stays_as_a_column_would() {
    let bars = Walk { drift: 0.002, ..Walk::default() }.bars(2);
    let market = upload(&bars);
    let rose = market.indicator(&Indicator::compile("close > open").unwrap(), ToDevice).unwrap();
    let values = bars.iter().map(|bar| f32::from(bar.close > bar.open)).collect();
    let column = warpsweep::data::Column { name: "rose".into(), values };
    let strategy = compiled(&format!("input rose\n{TREND} and not rose"));
    let [bound, column] = [
        market.with_input("rose", rose.view()).unwrap(),
        upload(&bars.with_columns(vec![column]).unwrap()),
    ]
    .map(|market| verdict(&market, &strategy, &free_of_costs()));
    assert!(bound.evidence.baseline.is_some() && bound == column);
}
