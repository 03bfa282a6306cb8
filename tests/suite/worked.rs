//! Small cases of the language whose answers come from the manual, and from no engine.

use data::{Bars, Column};
use engine::Limits;
use reference::verify::Probe;
use vm::record::{Reason, Terms};

use crate::engines::{Open, on_both_engines};
use crate::random::Case;

on_both_engines!(longer_bars, the_clock, periods, inputs, memories, the_open_trade, a_reversal);

const MINUTE: i64 = 60_000_000;

/// Bars that have one price each.
fn bars(time: Vec<i64>, prices: &[f32]) -> Bars {
    let price = || prices.to_vec();
    Bars::new(time, price(), price(), price(), price(), Some(vec![1.0; prices.len()])).unwrap()
}

pub fn minutes(prices: &[f32]) -> Bars {
    bars((0..prices.len() as i64).map(|bar| bar * MINUTE).collect(), prices)
}

pub fn at(times: &[&str]) -> Bars {
    let prices: Vec<f32> = (1..=times.len()).map(|bar| bar as f32).collect();
    bars(times.iter().map(|text| data::parse_time(text).unwrap()).collect(), &prices)
}

/// With no costs.
pub fn case(source: &str, bars: Bars) -> Case {
    let terms = Terms { cash: 1e4, fee: 0.0, slippage: 0.0, from: 0, to: bars.len() as u32 };
    Case { terms, bars, ..Case::on_synthetic_bars(source, None) }
}

/// The values of an expression below some lines, and its first formed bar. The reference agrees.
#[track_caller]
pub fn values(open: Open, lines: &str, expression: &str, bars: &Bars) -> (Vec<f32>, u32) {
    let case =
        case(&format!("{lines}\nplot {expression}\ncover when 0 * ({expression})"), bars.clone());
    let (engine, node) = (open(&Limits::default()), case.program.plots()[0].node);
    case.expect(Probe::new(&case.program).faithful(&case.probe(&engine, 0), case.backtest(0)));
    let trace = engine.trace(&engine.upload(bars).unwrap(), &case.rows(), &case.terms, &[node]);
    (case.expect(trace).series.remove(0), case.program.warmup_on(&[], bars).unwrap())
}

fn longer_bars(open: Open) {
    let six = minutes(&[10.0, 11.0, 12.0, 13.0, 14.0, 15.0]);
    for (x, expected, formed) in [
        ("close", [0.0, 0.0, 12.0, 12.0, 12.0, 15.0], 2),
        ("low", [0.0, 0.0, 10.0, 10.0, 10.0, 13.0], 2),
        ("volume", [0.0, 0.0, 3.0, 3.0, 3.0, 3.0], 2),
        ("sma(close, 2)", [0.0, 0.0, 12.0, 12.0, 12.0, 13.5], 5),
        ("close[2]", [0.0, 0.0, 12.0, 12.0, 12.0, 12.0], u32::MAX),
    ] {
        let found = values(open, "", &format!("on(\"3m\", {x})"), &six);
        assert_eq!(found, (expected.to_vec(), formed), "{x}");
    }

    // Minutes 2 and 5 are missing, as the times of the bars after them show.
    let gappy = bars([0, 1, 3, 4, 8, 9].map(|minute| minute * MINUTE).to_vec(), six.close());
    let found = values(open, "", "on(\"3m\", close)", &gappy);
    assert_eq!(found, (vec![0.0, 11.0, 11.0, 13.0, 14.0, 14.0], 1));

    // New York's day ends at 05:00 UTC in winter, and at 04:00 in summer.
    let zone = "timezone \"America/New_York\"";
    let hours = ["10T03", "10T04", "10T05", "11T02", "11T03", "11T04"];
    let hours = hours.map(|hour| format!("2024-03-{hour}:00:00Z"));
    let found = values(open, zone, "on(\"1d\", close)", &at(&hours.each_ref().map(|t| &t[..])));
    assert_eq!(found, (vec![0.0, 2.0, 2.0, 2.0, 5.0, 5.0], 1));
}

fn the_clock(open: Open) {
    // Either side of both changes of New York's clocks, and its last minute of the year.
    let times = at(&[
        "2024-03-10T06:59:00Z",
        "2024-03-10T07:00:00Z",
        "2024-11-03T05:30:00Z",
        "2024-11-03T06:30:00Z",
        "2025-01-01T04:59:00Z",
    ]);
    let zone = "timezone \"America/New_York\"";
    for (lines, part, expected) in [
        ("", "hour", [6.0, 7.0, 5.0, 6.0, 4.0]),
        (zone, "hour", [1.0, 3.0, 1.0, 1.0, 23.0]),
        (zone, "minute", [59.0, 0.0, 30.0, 30.0, 59.0]),
        (zone, "weekday", [7.0, 7.0, 7.0, 7.0, 2.0]),
        (zone, "day", [10.0, 10.0, 3.0, 3.0, 31.0]),
        (zone, "month", [3.0, 3.0, 11.0, 11.0, 12.0]),
        (zone, "year", [2024.0; 5]),
        ("", "year", [2024.0, 2024.0, 2024.0, 2024.0, 2025.0]),
    ] {
        assert_eq!(values(open, lines, part, &times), (expected.to_vec(), 0), "{part}");
    }
}

fn periods(open: Open) {
    // Good Friday is a holiday, and the file ends on a Friday.
    let days = ["03-26", "03-27", "03-28", "04-01", "04-02", "04-03", "04-04", "04-05"];
    let days = at(&days.map(|day| format!("2024-{day}")).each_ref().map(|day| &day[..]));
    // Wednesday is a half day, and Thursday a holiday.
    let hours = ["02T14", "02T15", "02T16", "03T14", "03T15", "05T14", "05T15", "05T16"];
    let hours = at(&hours.map(|hour| format!("2024-07-{hour}:30Z")).each_ref().map(|it| &it[..]));
    let zone = "timezone \"America/New_York\"";
    for (bars, x, expected, formed) in [
        (&days, "on(\"1w\", close)", [0, 0, 3, 3, 3, 3, 3, 8], 2),
        (&days, "is_last(\"1w\")", [0, 0, 1, 0, 0, 0, 0, 1], 0),
        (&days, "is_last(\"1mo\")", [0, 0, 1, 0, 0, 0, 0, 0], 0),
        (&days, "is_first(\"1mo\")", [1, 0, 0, 1, 0, 0, 0, 0], 0),
        (&days, "is_first(\"1h\")", [1; 8], 0),
        (&days, "weekday", [2, 3, 4, 1, 2, 3, 4, 5], 0),
        (&days, "on(\"1w\", is_last(\"1mo\"))", [0, 0, 1, 1, 1, 1, 1, 0], 2),
        (&hours, "on(\"1d\", close)", [0, 0, 3, 3, 5, 5, 5, 8], 2),
        (&hours, "on(\"1d\", weekday)", [0, 0, 2, 2, 3, 3, 3, 5], 2),
        (&hours, "is_first(\"1d\")", [1, 0, 0, 1, 0, 1, 0, 0], 0),
        (&hours, "is_last(\"1d\")", [0, 0, 1, 0, 1, 0, 0, 1], 0),
    ] {
        let expected = expected.map(|value: u8| f32::from(value)).to_vec();
        assert_eq!(values(open, zone, x, bars), (expected, formed), "{x}");
    }
}

fn inputs(open: Open) {
    let cells = vec![f32::NAN, 2.0, f32::NAN, f32::NAN, -1.0, f32::NAN];
    let column = Column { name: "Funding Rate".into(), values: cells };
    let bars = minutes(&[1.0; 6]).with_columns(vec![column]).unwrap();
    for (x, expected, formed) in [
        ("funding_rate", [0.0, 2.0, 2.0, 2.0, -1.0, -1.0], 1),
        ("ema(funding_rate, 3)", [0.0, 2.0, 2.0, 2.0, 0.5, -0.25], 3),
        ("on(\"2m\", funding_rate)", [0.0, 2.0, 2.0, 2.0, 2.0, -1.0], 1),
    ] {
        assert_eq!(
            values(open, "input funding_rate", x, &bars),
            (expected.to_vec(), formed),
            "{x}"
        );
    }
    for (x, expected) in [
        ("funding_rate", [0.5, 2.0, 0.5, 0.5, -1.0, 0.5]),
        ("on(\"2m\", funding_rate)", [0.0, 2.0, 2.0, 0.5, 0.5, -1.0]),
    ] {
        assert_eq!(values(open, "input funding_rate or 0.5", x, &bars).0, expected, "{x}");
    }
    let program = |line| dsl::compile(&format!("input {line}\nbuy when funding_rate")).unwrap();
    assert_eq!(program("funding_rate").carried_forward(&bars), [("funding_rate", 3)]);
    let zeros = program("funding_rate or 0");
    assert_eq!((zeros.carried_forward(&bars), zeros.warmup_on(&[], &bars).unwrap()), (vec![], 0));
}

fn memories(open: Open) {
    let bars = minutes(&[3.0, 5.0, 4.0, 4.0, 6.0, 2.0]);
    for (x, expected, formed) in [
        ("bars_since(close > 4)", [1.0, 0.0, 1.0, 2.0, 0.0, 1.0], 0),
        ("bars_since(close >= close[1])", [1.0, 0.0, 1.0, 0.0, 0.0, 1.0], 1),
        ("value_when(close > 4, 2 * close)", [0.0, 10.0, 10.0, 10.0, 12.0, 12.0], 0),
        ("sum_since(close > 4, close)", [3.0, 5.0, 9.0, 13.0, 6.0, 8.0], 0),
        ("sum_since(close > 5, close[2])", [3.0, 3.0, 3.0, 8.0, 4.0, 8.0], 2),
        ("highest_since(close == 4, close)", [3.0, 5.0, 4.0, 4.0, 6.0, 6.0], 0),
        ("lowest_since(close > 4, close)", [3.0, 5.0, 4.0, 4.0, 6.0, 2.0], 0),
        ("lowest_since(close > 5, close)", [3.0, 3.0, 3.0, 3.0, 6.0, 2.0], 0),
        ("highest_bars(close, 3)", [0.0, 0.0, 1.0, 2.0, 0.0, 1.0], 2),
        ("round(close / 2) - floor(-close / 2)", [4.0, 6.0, 4.0, 4.0, 6.0, 2.0], 0),
        ("pow(close - 4, 3) + pow(-1, 0.5) + exp(99)", [-1.0, 1.0, 0.0, 0.0, 8.0, -8.0], 0),
    ] {
        assert_eq!(values(open, "", x, &bars), (expected.to_vec(), formed), "{x}");
    }
}

fn the_open_trade(open: Open) {
    // The signal is on bar 1, and the trade is open on bars 2 to 4.
    let bars = minutes(&[9.0, 8.0, 5.0, 7.0, 4.0, 6.0, 3.0]);
    let rules = "buy when bar_index == 1\nsell when bar_index == 4";
    for (x, expected) in [
        ("at_entry(close)", [9.0, 8.0, 8.0, 8.0, 8.0, 6.0, 3.0]),
        ("highest_since_entry(close)", [9.0, 8.0, 5.0, 7.0, 7.0, 6.0, 3.0]),
        ("lowest_since_entry(close)", [9.0, 8.0, 5.0, 5.0, 4.0, 6.0, 3.0]),
    ] {
        assert_eq!(values(open, rules, x, &bars).0, expected, "{x}");
    }
}

/// The long's fraction is 0.1 and the short's 0.4, also on the bar of its fill.
fn a_reversal(open: Open) {
    let source = "buy when bar_index == 0\nsell when bar_index == 3\nshort when bar_index == 3\n\
                  let f = at_entry((bar_index + 1) / 10)\nset size = f\nset stop_loss = f";
    let [price, mut high] = [[100.0; 7]; 2];
    (high[4], high[5]) = (130.0, 150.0);
    let columns = [price, high, price, price, price].map(Vec::from);
    let case = case(source, crate::random::bars::from_columns(columns));
    let engine = open(&Limits::default());
    case.expect(Probe::new(&case.program).faithful(&case.probe(&engine, 0), case.backtest(0)));

    let short = case.run(&engine, 0).trades[1];
    assert_eq!((short.exit_bar, short.exit_price, short.reason), (5, 140.0, Reason::Stop));
    assert_eq!(short.qty as f32, 40.0);
}
