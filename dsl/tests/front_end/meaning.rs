use warpsweep_dsl::fixed::Fixed;
use warpsweep_dsl::graph::Column;
use warpsweep_dsl::space::{Overrides, Space};
use warpsweep_dsl::{builtins, compile_expression, samples};

use crate::program;

fn value(text: &str) -> f32 {
    let expression = compile_expression(text).unwrap();
    let mut fixed = Fixed::new(expression.program.graph(), [expression.node()]);
    fixed.set_row(&[]);
    fixed.value(expression.node())
}

#[test]
fn operators_bind_in_the_documented_order() {
    for (text, expected) in [
        ("1 or 0 and 0", 1.0),
        ("not 0 and 0", 0.0),
        ("not 1 > 2", 1.0),
        ("3 > 1 + 1", 1.0),
        ("2 + 3 * 4", 14.0),
        ("10 - 4 - 3", 3.0),
        ("12 / 3 / 2", 2.0),
        ("-2 - -3", 1.0),
        ("(2 > 1) + (2 > 1)", 2.0),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
    let lagged = program("buy when -close[1]\nsell when -(close[1])");
    assert_eq!(lagged.rules().enter_long, lagged.rules().exit_long);
}

#[test]
fn numbers_have_every_documented_spelling() {
    let spellings = ["12", "1.5", ".5", "5.", "1e-3", "10_000", "5.E+1", "7.038531e-26"];
    assert_eq!(spellings.map(value), [12.0, 1.5, 0.5, 5.0, 1e-3, 1e4, 50.0, 7.038531e-26]);
    // Read through an `f64`, this one would land on its neighbour.
    assert_eq!(program("param p = -7.038531e-26").defaults(), [-7.038531e-26]);
}

#[test]
fn shorthands_are_what_they_stand_for() {
    for (short, long) in [
        ("change(low)", "low - low[1]"),
        ("roc(low, 4)", "(low - delay(low, 4)) / delay(low, 4)"),
        ("macd(low, 3, 7)", "ema(low, 3) - ema(low, 7)"),
        ("bb_upper(low, 5, 2)", "sma(low, 5) + 2 * stddev(low, 5)"),
        ("bb_lower(low, 5, 2)", "sma(low, 5) - 2 * stddev(low, 5)"),
        ("stoch_k(5)", "100 * (close - lowest(low, 5)) / (highest(high, 5) - lowest(low, 5))"),
        ("willr(5)", "100 * (close - highest(high, 5)) / (highest(high, 5) - lowest(low, 5))"),
        ("vwap(5)", "sma(close * volume, 5) / sma(volume, 5)"),
    ] {
        let rules = *program(&format!("buy when {short}\nsell when {long}")).rules();
        assert_eq!(rules.enter_long, rules.exit_long, "{short}");
    }
}

#[test]
fn rules_are_ored_and_the_last_setting_counts() {
    let rules = *program("buy when open\nenter_long when low\nsell when open or low").rules();
    assert_eq!(rules.enter_long, rules.exit_long);
    let rules = *program("set size = 1\nset size = low\nbuy when low").rules();
    assert_eq!(rules.size, rules.enter_long);
}

#[test]
fn warmup_is_the_largest_among_rules_and_effective_settings() {
    for (source, expected) in [
        ("buy when crossover(sma(close, n), ema(close, 3))", 10),
        ("buy when rsi(sma(close, 3), n)[2]", 14),
        ("buy when 1\nset size = atr(n)", 10),
        ("let idle = atr(n)\nset size = atr(n)\nset size = 1\nbuy when sma(close, -n)", 0),
    ] {
        assert_eq!(
            program(&format!("{source}\nparam n = 1")).warmup(&[10.9]),
            expected,
            "{source}"
        );
    }
}

#[test]
fn keywords_and_functions_can_be_names() {
    let source = "param short = 2 in [1, 3] step 1\nparam step = 1\nlet sma = sma(close, short)\n\
                  short when (sma >\n short and\n step)";
    assert!(program(source).rules().enter_short.is_some());
}

#[test]
fn the_tree_keeps_comments_and_places() {
    let source = "\u{feff}# one\r\nbuy when max( # two (\r\n  open,\r\n\r\n  low) # three\r\n";
    let program = program(source);
    let tree = program.tree();
    let comments: Vec<_> = tree.comments.iter().map(|span| span.of(source)).collect();
    assert_eq!(comments, ["# one", "# two (", "# three"]);
    let exprs: Vec<_> = tree.exprs().map(|(_, expr)| expr.span.of(source)).collect();
    assert_eq!(exprs, ["open", "low", "max( # two (\r\n  open,\r\n\r\n  low)"]);
}

#[test]
fn only_rules_and_settings_count_as_reading_a_column() {
    assert!(program("buy when vwap(3)").reads(Column::Volume));
    assert!(!program("let idle = volume\nbuy when close").reads(Column::Volume));
}

#[test]
fn the_free_names_of_an_expression_are_its_params() {
    let expression = compile_expression("alma(close, n, offset, 6)[n]").unwrap();
    let params = expression.program.params();
    let params: Vec<_> = params.iter().map(|param| (param.name.as_str(), param.whole)).collect();
    assert_eq!(params, [("n", true), ("offset", false)]);
    assert_eq!(expression.formed(&[5.0, 0.85]), 9);
}

#[test]
fn samples_are_clean_and_ready_to_sweep() {
    for sample in samples::ALL {
        let program = program(sample.source);
        assert!(program.warnings().is_empty(), "{}", program.warnings());
        let space = Space::new(&program, &Overrides::default()).unwrap();
        assert_eq!(space.row(), Ok(program.defaults()));
        assert!((500..10_000).contains(&space.grid().unwrap().count()), "{}", sample.name);
    }
}

#[test]
fn only_the_first_ten_values_are_reserved() {
    assert_eq!(builtins::all().filter(|builtin| builtin.reserved).count(), 10);
    assert!(builtins::all().all(|b| std::ptr::eq(builtins::find(b.name).unwrap(), b)));
}

#[test]
fn if_clamp_and_sign_give_an_operand_exactly() {
    for (text, expected) in [
        ("if(-0.5, 0.1, 3e38)", 0.1),
        ("if(false, 3e38, 1e-45)", 1e-45),
        ("clamp(7, 1, 5) + clamp(-7, 1, 5) * 10 + clamp(3, 1, 5) * 100", 315.0),
        ("sign(1e-45) - sign(-9) + sign(0) + true", 3.0),
    ] {
        assert_eq!(value(text), expected, "{text}");
    }
}

#[test]
fn a_newer_value_gives_way_to_a_name_and_can_be_called() {
    let source = "param true_range = 2\nlet hl2 = open\nbuy when hl2 + true_range\n\
                  sell when open + true_range\nshort when true_range()\n\
                  cover when max(high, close[1]) - min(low, close[1])";
    let rules = *program(source).rules();
    assert_eq!((rules.enter_long, rules.enter_short), (rules.exit_long, rules.exit_short));
}

#[test]
fn a_plot_changes_neither_the_warmup_nor_the_rows() {
    let source = "param n = 5 in [2, 9]\nbuy when sma(close, n)\nplot ema(close, 50) + n";
    let program = program(source);
    assert_eq!(program.plots()[0].span.of(source), "ema(close, 50) + n");
    assert_eq!((program.warmup(&[5.0]), program.params()[0].whole), (4, true));
}
