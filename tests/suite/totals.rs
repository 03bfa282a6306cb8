//! A difference of running totals is right to its own last digits, however large they have grown.

use data::Bars;
use warpsweep::{Engine, Settings, Strategy};

use crate::conformance::shared;
use crate::engines::{Open, on_both_engines};
use crate::worked::{at, values};

on_both_engines!(small_steps_of_large_totals, the_days_vwap);

fn small_steps_of_large_totals(open: Open) {
    // Some 28 bits of every later volume lie below the last bit of the total.
    let bars = data::synthetic(3000, 1).unwrap();
    let volume = |bar| if bar == 2 { 3e8 } else { 1.0 + (bar * 37 % 101) as f32 / 7.0 };
    let volume: Vec<f32> = (0..bars.len()).map(volume).collect();
    let [opens, high, low, close] =
        [bars.open(), bars.high(), bars.low(), bars.close()].map(Vec::from);
    let bars = Bars::new(bars.time().to_vec(), opens, high, low, close, Some(volume)).unwrap();

    let lines = "let mark = minute == 5\nlet all = cum(volume)";
    let flow = "((close - low) - (high - close)) / (high - low) * volume";
    for (difference, direct) in [
        ("change(all)", "volume"),
        ("all[3] - all[10]", "sum(volume, 7)[3]"),
        ("all - value_when(mark, all[1])", "sum_since(mark, volume)"),
        ("value_when(mark, all)[2] - value_when(mark, all[1])[2]", "value_when(mark, volume)[2]"),
        ("change(obv)", "sign(change(close)) * volume"),
        ("obv - value_when(mark, obv[1])", "sum_since(mark, sign(change(close)) * volume)"),
        ("cum(round(volume)) - cum(round(volume) - 1)", "bar_index + 1 - (bar_index > 1)"),
        (&format!("change(cum(round({flow})))"), &format!("round({flow})")),
    ] {
        let [found, wanted] = [difference, direct].map(|x| values(open, lines, x, &bars).0);
        for (bar, (found, wanted)) in found.iter().zip(wanted).enumerate().skip(70) {
            assert!(
                (found - wanted).abs() <= 1.2e-7 * wanted.abs(),
                "{difference}, bar {bar}: {found}, not {wanted}"
            );
        }
    }
}

fn the_days_vwap(open: Open) {
    // New York's day ends at 05:00 UTC. The prices are 1 to 5, and each volume is 1.
    let hours = ["03", "04", "05", "06", "07"].map(|hour| format!("2024-01-10T{hour}:00:00Z"));
    let bars = at(&hours.each_ref().map(|hour| &hour[..]));
    let found = values(open, "timezone \"America/New_York\"", "session_vwap", &bars);
    assert_eq!(found, (vec![1.0, 1.5, 3.0, 3.5, 4.0], 0));
    assert_eq!(values(open, "", "session_vwap", &bars).0, [1.0, 1.5, 2.0, 2.5, 3.0]);
}

#[test]
#[ignore = "needs the reference material"]
fn shared_minutes_trade_alike_on_each_spelling_of_the_days_vwap() {
    let bars = warpsweep::read_bars(shared("data/btcusdt_1m.csv.gz")).unwrap();
    let market = Engine::cpu().unwrap().upload(&bars).unwrap();
    for vwap in ["session_vwap", "today(hlc3 * volume) / today(volume)"] {
        let source = format!(
            "def today(x) = cum(x) - value_when(day != day[1], cum(x)[1])\nlet line = {vwap}\n\
             buy when close < line * 0.997 and bar_index > 1\nsell when close > line"
        );
        let run = market.run(&Strategy::compile(&source).unwrap(), &Settings::default()).unwrap();
        // As counted in 64 bits with NumPy. Totals that are rounded first give 4,507.
        assert_eq!(run.trades.len(), 2331, "{vwap}");
    }
}
