use warpsweep_dsl::compile;

use crate::{assert_one_error, brief, program};

#[test]
fn brackets_nest_100_deep_and_no_deeper() {
    for (open, close) in [("(", ")"), ("abs(not 1 + -", ")"), ("1[0 * ", "]")] {
        let nested = |depth| format!("buy when {}1{}", open.repeat(depth), close.repeat(depth));
        // A lag is not fixed for a row, so nested lags fail, but only after parsing.
        assert_eq!(compile(&nested(100)).is_ok(), close == ")");
        for depth in [101, 5000] {
            let errors = brief(&compile(&nested(depth)).unwrap_err());
            assert!(errors[0].contains("brackets nest more than 100 deep"), "{errors:?}");
        }
    }
}

#[test]
fn long_chains_need_no_stack() {
    assert_eq!(program(&format!("buy when close{}", "[1]".repeat(30_000))).warmup(&[]), 30_000);
    for (source, nodes) in [
        (format!("buy when close{}", "+1".repeat(50_000)), 50_002),
        (format!("buy when {}close", "-".repeat(100_000)), 100_001),
        (format!("buy when {}close", "not ".repeat(25_000)), 25_001),
    ] {
        assert_eq!(program(&source).graph().ids().len(), nodes);
    }
}

#[test]
fn lets_that_double_each_other_stay_small() {
    let lets: String = (0..3500).map(|i| format!("let a{} = a{i} + a{i}\n", i + 1)).collect();
    let source = format!("param a0 = 0 in [0, 1]\n{lets}buy when sma(close, min(a3500, 9))");
    assert_eq!(program(&source).graph().ids().len(), 3505);
}

#[test]
fn size_and_params_are_limited() {
    let errors = compile(&"buy when 1\n".repeat(10_000)).unwrap_err();
    assert!(errors.to_string().contains("110,000 bytes long, and the limit is 100 KB"));

    let params = |count| (0..count).map(|i| format!("param p{i} = 1\n")).collect::<String>();
    assert_eq!(program(&params(32)).params().len(), 32);
    assert_one_error(&(params(40) + "buy when close[p39]"), "p32 | a strategy can have at most 32");
}

#[test]
fn intervals_are_limited() {
    let lines =
        |count| (1..=count).map(|i| format!("buy when on(\"{i}h\", low)\n")).collect::<String>();
    assert_eq!(compile(&lines(16)).err(), None);
    assert_one_error(&lines(17), "\"17h\" | a strategy can have at most 16 intervals");
}

#[test]
fn lengths_are_checked_over_the_ranges() {
    for (source, start) in [
        (
            "buy when sma(close, 1_000_001)",
            "1_000_001 | `sma` has a length of 1,000,001, and the limit is 1,000,000 |",
        ),
        ("buy when close[2e6]", "2e6 | `delay` has a length of 2,000,000"),
        (
            "buy when alma(close, 4097, 1, 6)",
            "4097 | `alma` has a length of 4,097, and the limit is 4,096 for",
        ),
        ("buy when cci(4097)", "4097 | `cci` has a length of 4,097, and the limit is 4,096 for"),
        ("buy when on(\"1h\", wma(low, 2e6))", "2e6 | `wma` has a length of 2,000,000"),
        (
            "buy when bb_upper(equity, 4097, 2)",
            "4097 | `bb_upper` has a length of 4,097, and the limit is 4,096 where",
        ),
        (
            "param n = 9 in [1, 2000]\nbuy when atr(n * n)",
            "n * n | `atr` has a length of 4,000,000 when n = 2000,",
        ),
        (
            "param n = 5000 in [1, 9]\nbuy when equity[n]",
            "n | `delay` has a length of 5,000 when n = 5000,",
        ),
        ("param k = 1 in [0, 1]\nbuy when sma(close, 100 / k)", "100 / k | `sma` has a length of"),
        (
            "param s = 6 in [0, 6] step 1\nbuy when alma(close, 9, 1, s)",
            "s | `sigma` of `alma` is 0 when s = 0,",
        ),
    ] {
        assert_one_error(source, start);
    }
}

#[test]
fn a_length_is_refused_only_if_some_row_has_it() {
    for source in [
        "buy when sma(close, 1_000_000.9) and equity[4096] and alma(close, 4096, -9, 1e-9)",
        "param k = 1 in [0, 5] step 1\nbuy when sma(close, 100 / k)",
        "param n = 9 in [1, 9000]\nrequire n <= 4096\nbuy when sma(equity, n)",
        "param a = 1 in [1, 1e7]\nbuy when sma(close, a - a + 3)",
    ] {
        assert_eq!(compile(source).err(), None);
    }
}

#[test]
fn bar_index_is_refused_where_it_would_be_rounded() {
    let check = |source: &str, count: usize| crate::program(source).check_bar_index(count);
    let numbered = "let n = bar_index\nbuy when sma(n, 3) > 9\nsell when close < open";
    assert!(check(numbered, 1 << 24).is_ok());
    let refusal = check(numbered, (1 << 24) + 1).unwrap_err().to_string();
    assert!(refusal.starts_with("line 1: `bar_index` is exact on up to 16,777,216"), "{refusal}");
    for test in ["obv > 0", "on(\"1h\", bar_index) > 9"] {
        assert!(check(&format!("buy when {test}\nsell when close < open"), 1 << 25).is_ok());
    }
}
