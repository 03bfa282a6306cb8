//! Exported strategies load, and give the reference engine's signals and settings.

mod loader;
mod machine;

use dsl::Program;
use dsl::builtins::Kind;
use dsl::obp::export;
use dsl::syntax::{Setting, Signal, StatementKind};
use loader::load;
use machine::Machine;
use reference::steps::{Op, Steps};
use reference::{rounded, run_steps};
use vm::record::Trade;

use crate::random::{Case, assert_common, each_seed};

/// `ema`, `rsi`, `atr` and what is built on them, which the machine starts differently.
const RECURRENT: &[&str] = &[
    "ema",
    "rsi",
    "atr",
    "dema",
    "tema",
    "zlema",
    "natr",
    "keltner_upper",
    "keltner_lower",
    "cmo",
    "macd",
    "macd_signal",
    "macd_hist",
    "ppo",
    "trix",
    "tsi",
    "stoch_rsi",
];

/// What the machine cannot express.
const LACKING: &str = "minute hour weekday day month year is_first is_last on bars_held at_entry highest_since_entry \
    lowest_since_entry exp pow floor round bars_since value_when cum rma wma hma ama kama sum linreg \
    slope alma highest_bars lowest_bars covariance correl cci efficiency plus_di minus_di adx \
    aroon_up aroon_down supertrend sar obv ad adosc quantity entries exits last_fill last_pnl \
    closed_trades positions sum_since highest_since lowest_since session_vwap";

/// Runs the file with the case's first row in place of its defaults, and compares from `first` on.
fn assert_same_decisions(case: &Case, bytes: &[u8], first: usize, tolerance: f32) {
    let (steps, row) = (Steps::of(&case.program), case.row(0));
    let mut values = vec![Vec::new(); case.terms.to as usize];
    let outcome = run_steps(&steps, &case.bars, row, &case.terms, case.warmup, |cell, exact| {
        values[cell.bar].push(rounded(exact));
        rounded(exact)
    });
    let state = ["position", "entry_price", "equity"]
        .map(|name| steps.list.iter().position(|step| step.op == Op::Builtin(name.into())));

    let reverses = |pair: &[Trade]| pair[0].exit_bar == pair[1].entry_bar;
    assert!(!outcome.trades.windows(2).any(reverses), "a reversal\n{}", case.program.source());

    let file = load(bytes).unwrap();
    let mut machine = Machine::new(&file, row, &case.bars);
    for (t, values) in values.iter().enumerate() {
        let found = machine.step(t, state.map(|step| step.map_or(0.0, |step| values[step])));
        if t < first {
            continue;
        }
        let source = case.program.source();
        for (index, signal) in Signal::ALL.into_iter().enumerate() {
            let up = steps.rules.iter().any(|&(s, step)| s == signal && values[step] != 0.0);
            let expected = up && (index % 2 == 1 || t >= outcome.warmup as usize);
            assert_eq!(
                found[index].is_some_and(|v| v != 0.0),
                expected,
                "{signal:?}, bar {t}\n{source}"
            );
        }
        for (&found, setting) in found[4..].iter().zip(Setting::ALL) {
            let expected = steps.setting(setting).map(|step| values[step]);
            let near =
                found.zip(expected).is_some_and(|(a, b)| (a - b).abs() <= tolerance * b.abs());
            assert!(
                near || found == expected,
                "{setting:?}, bar {t}: {found:?}, not {expected:?}\n{source}"
            );
        }
    }
}

fn exported(case: &Case) -> Vec<u8> {
    export(&case.program, &case.program.defaults(), case.warmup).unwrap().bytes
}

/// As the refusals of a reversal and of a restated setting advise.
fn as_advised(program: &Program) -> Program {
    let mut source = program.source().to_owned();
    for statement in program.tree().statements.iter().rev() {
        let (expr, guard) = match statement.kind {
            StatementKind::Rule { signal: Signal::EnterLong | Signal::EnterShort, when } => {
                (when, " and position == 0")
            }
            StatementKind::Set { value, .. } => (value, "[0]"),
            _ => continue,
        };
        let span = program.tree()[expr].span;
        source.replace_range(span.range(), &format!("({}){guard}", span.of(program.source())));
    }
    dsl::compile(&source).unwrap()
}

#[test]
fn random_strategies_give_the_same_decisions() {
    let written = each_seed(100, |seed| {
        let banned: Vec<_> = LACKING.split(' ').chain(["input", "var"]).collect();
        let mut case = Case::without(seed, &[RECURRENT, &banned].concat());
        let attempt = |case: &Case| export(&case.program, &case.program.defaults(), case.warmup);
        if attempt(&case).is_err_and(|errors| errors.to_string().contains("OBP1's machine")) {
            case.program = as_advised(&case.program);
        }
        match attempt(&case) {
            Ok(export) => assert_same_decisions(&case, &export.bytes, 0, 0.0),
            Err(errors) => {
                assert!(errors.iter().all(|error| error.message.contains("limit")), "{errors}");
                return false;
            }
        }
        true
    });
    assert_common(&written, 0.8, "fit the format");
}

#[test]
fn recurrences_agree_once_their_start_has_faded() {
    let source = "buy when crossover(ema(close, 5), ema(hl2, 20))\nsell when rsi(close, 9) > 60\n\
                  set trail_stop = 3 * atr(14) / close\nset size = rsi(sma(low, 3), 7) / 100";
    let case = Case::on_synthetic_bars(source, None);
    assert_same_decisions(&case, &exported(&case), 600, 1e-6);
}

#[test]
fn the_warmup_follows_the_params() {
    for call in ["ema(close, n)", "rsi(close, n / 2)", "atr(n)[2]", "tema(sma(close, 4), n * 0.7)"]
    {
        for n in [0.0, 1.0, 7.0, 30.0] {
            let source = format!("param n = 9 in [0, 30] step 1\nbuy when {call} > -1");
            let case = Case::on_synthetic_bars(&source, Some(vec![n]));
            assert_same_decisions(&case, &exported(&case), 0, 0.0);
        }
    }
}

#[test]
fn a_deep_expression_keeps_within_the_stack() {
    let source = format!("set size = {}close{}", "open - (low * 2 - (".repeat(45), "))".repeat(45));
    let case = Case::on_synthetic_bars(&source, None);
    assert_same_decisions(&case, &exported(&case), 0, 0.0);
}

#[test]
fn the_given_values_are_the_defaults_and_have_room() {
    let program =
        dsl::compile("param n = 5 in [2, 50]\nparam k = 1\nsell when sma(low, n) > k").unwrap();
    let capacity = |n| {
        let file = load(&export(&program, &[n, 0.25], None).unwrap().bytes).unwrap();
        assert_eq!((file.names, file.defaults), (vec!["n".into(), "k".into()], vec![n, 0.25]));
        file.slots[0].capacity
    };
    assert_eq!([capacity(7.0), capacity(80.5)], [50, 81]);
}

#[test]
fn each_builtin_loads_or_is_refused_with_its_call() {
    for builtin in dsl::builtins::all() {
        let arguments = builtin.arguments.iter().map(|argument| match argument.kind {
            Kind::Series => "low",
            Kind::Interval => "\"1h\"",
            _ => "3",
        });
        let call = match arguments.collect::<Vec<_>>().join(", ") {
            none if none.is_empty() => builtin.name.to_owned(),
            arguments => format!("{}({arguments})", builtin.name),
        };
        // The unused line makes the nodes, and is not what needs them.
        let source = format!("let idle = {call}\nbuy when bar_index > 7\nsell when 2 * {call} > 1");
        let lacking = LACKING.split(' ').any(|name| name == builtin.name);
        match export(&dsl::compile(&source).unwrap(), &[], None) {
            Ok(export) => assert!(!lacking && load(&export.bytes).is_ok(), "{call}"),
            Err(errors) => {
                let named = errors.len() == 1 && errors[0].span.of(&source) == call;
                assert!(lacking && named, "{errors}");
            }
        }
    }
}

#[test]
fn what_the_machine_lacks_is_refused_at_its_place() {
    let long = format!("1{}", " + close".repeat(3100));
    for (test, place, message) in [
        ("bars_held > 3", "bars_held", "OBP1 has no `bars_held`"),
        ("alma(low, 9, 1, 6) > 3", "alma(low, 9, 1, 6)", "OBP1 has no `alma`"),
        ("low > funding\ninput funding", "funding", "OBP1 has no `input`"),
        ("low[4096]", "low[4096]", "4,097 bars of memory"),
        ("sma(hl2, 4096) > sma(-low, 4096)", "sma(-low, 4096)", "8,192 remembered values"),
        (&long, "1 + close", "6,144 instructions"),
    ] {
        let source = format!("buy when close > open\nsell when {test}");
        let errors = export(&dsl::compile(&source).unwrap(), &[], None).unwrap_err();
        assert!(errors.len() == 1 && errors[0].message.contains(message), "{errors}");
        assert!(errors[0].span.of(&source).starts_with(place), "{errors}");
    }
}

#[test]
fn prices_and_money_are_in_whole_units() {
    let source = "buy when close > 100 and highest(high, 5) - low[2] > 0.2 and volume > 5\n\
                  sell when close < entry_price - 0.5 or equity > 10_050\n\
                  set size = 50 / sma(close, 9)\nset stop_loss = log(close) / 1000";
    let case = Case::on_synthetic_bars(source, None);
    assert_same_decisions(&case, &exported(&case), 0, 0.0);
}

#[test]
fn a_strategy_that_can_reverse_is_refused_at_its_entry() {
    for (exit, entry, reverses) in [
        ("close < open", "close < open", true),
        ("rsi(close, 9) > 50", "rsi(close, 9) > 70", true),
        ("close < open or volume > 9", "close > open", true),
        ("close < open", "close < open and position[1] == 0", true),
        ("close < open", "close < open and position == 0", false),
        ("close < open", "low < open and not position", false),
        ("close < open", "open < close and volume > 9", false),
        ("rsi(close, 9) < 30", "rsi(close, 9) > 70", false),
        ("not volume > 9 or close < open", "volume > 9 and close > open", false),
    ] {
        let source = format!("buy when low < low[1]\nsell when {exit}\nshort when {entry}");
        match export(&dsl::compile(&source).unwrap(), &[], None) {
            Ok(_) => assert!(!reverses, "{source}"),
            Err(errors) => {
                assert!(reverses && errors[0].message.contains("reverse a long"), "{errors}");
                assert!(errors[0].span.of(&source).starts_with("short when"), "{errors}");
            }
        }
    }
}

#[test]
fn the_loader_notices_damage() {
    let bytes = exported(&Case::on_synthetic_bars("sell when position", None));
    let damaged = |at: usize, byte: u8| {
        let mut bytes = bytes.clone();
        bytes[at] = byte;
        load(&bytes).unwrap_err()
    };
    let faults = [(0, 0), (4, 2), (8, 4), (28, 1), (32, 2), (36, 4), (39, 11), (43, 25), (47, 25)];
    assert_eq!(
        faults.map(|(at, byte)| damaged(at, byte)),
        ["magic", "version", "length", "state", "peak", "operand", "underflow", "stack", "halt"]
    );
}
