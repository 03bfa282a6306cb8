use warpsweep_dsl::{compile, compile_expression, samples};

use crate::{assert_one_error, brief, program};

#[test]
fn an_error_shows_the_line_a_caret_and_a_suggestion() {
    let errors = compile("# a slip\nenter_long when clsoe > 1\n").unwrap_err();
    let expected = "\
error: unknown name `clsoe`
 --> slip.dsl:2:17
  |
2 | enter_long when clsoe > 1
  |                 ^^^^^
  |
  = help: did you mean `close`?";
    assert_eq!(errors.render("slip.dsl", false), expected);
    assert_eq!(errors[0].replacement.as_deref(), Some("close"));
    assert_eq!(errors[0].span.position(errors.text()), (2, 17));
}

#[test]
fn each_slip_of_syntax_is_named() {
    let cases = [
        ("buy when close >", " | expected a value, found the end of the line | a statement goes"),
        (
            "buy when close = 1",
            "= | expected an operator or the end of the line, found `=` | write `==`",
        ),
        (
            "buy when 1 && 2",
            "&& | expected an operator or the end of the line, found `&&` | write `and`",
        ),
        ("buy when 1 < 2 < 3", "< | comparisons do not chain"),
        ("buy when 1 + not 2", "not | expected a value, found `not` | `not` binds loosely"),
        ("buy close > 1", "close | expected `when`, found `close` | a rule reads like"),
        ("buy when sma(close 3)", "3 | expected an operator, `,` or `)`, found `3`"),
        ("buy when sma(close, )", ") | expected a value, found `)`"),
        ("buy when (close", "( | this `(` is never closed"),
        ("buy when close)", ") | this `)` closes nothing"),
        ("buy when close[1)", ") | expected `]`, found `)`"),
        ("buy when close ≥ 1", "≥ | expected an operator or the end of the line, found `≥`"),
        ("buy when 1e39", "1e39 | `1e39` is too large"),
        ("buy when 1\nand 2", "and | expected a statement, found `and` | a statement goes on"),
        (
            "enter_lnog when 1",
            "enter_lnog | expected a statement, found `enter_lnog` | did you mean `enter_long`?",
        ),
        ("f = 1\nbuy when f", "f | expected a statement, found `f` | write `let f = ...`, or"),
        ("set stop_los = 0.1", "stop_los | unknown setting `stop_los` | did you mean `stop_loss`?"),
        (
            "set stop_loss = 2%",
            "% | expected an operator or the end of the line, found `%` | write a percentage",
        ),
        ("let and = 1", "and | expected a name, found `and` | that word is an operator"),
        ("param n = close", "close | expected a number, found `close` | a param reads like"),
        ("param n = 1 step 2", "step | expected `in` or the end of the line, found `step`"),
        ("param n = 1 in (1, 2)", "( | expected `[`, found `(`"),
        ("# nothing\n", " | the strategy is empty"),
    ];
    cases.into_iter().for_each(|(source, start)| assert_one_error(source, start));
}

#[test]
fn each_slip_of_meaning_is_named() {
    let cases = [
        ("buy when Close", "Close | unknown name `Close` | did you mean `close`?"),
        ("buy when stdev(close, 3)", "stdev | unknown function `stdev` | did you mean `stddev`?"),
        (
            "buy when sma(close)",
            "sma(close) | `sma` takes 2 arguments, and has 1 | write `sma(x, n)`",
        ),
        ("buy when rsi > 70", "rsi | `rsi` is a function, and needs its arguments"),
        ("buy when close(1)", "close | `close` is not a function"),
        ("buy when f\nlet f = 1", "f | `f` is used above its `let`"),
        ("let f = f[1]", "f | `f` is defined in terms of itself"),
        ("let f = 1\nparam f = 2", "f | `f` is already defined"),
        ("let close = 1", "close | `close` is built in"),
        (
            "buy when sma(close, volume)",
            "volume | `n` in `sma(x, n)` cannot change from bar to bar",
        ),
        ("buy when close[bars_held]", "bars_held | `k` in `delay(x, k)` cannot change"),
        ("buy when on(60, close)", "60 | `on` starts with an interval in quotes"),
        ("buy when on(\"1x\", close)", "\"1x\" | expected an interval"),
        ("buy when sma(\"1h\", 3)", "\"1h\" | `sma` takes a value here, and not text"),
        ("buy when on(\"1h\", at_entry(low))", "at_entry(low) | `on` cannot read trade state"),
        ("let d = on(\"1d\", low)\nbuy when on(\"1h\", d)", "d | `on` cannot read another `on`"),
        ("timezone \"Mars/Base\"", "\"Mars/Base\" | expected a time zone"),
        ("timezone \"UTC\"\ntimezone \"CET\"", "\"CET\" | the strategy already has a `timezone`"),
        ("input close", "close | `close` is built in"),
        ("input f\nparam f = 1", "f | `f` is already defined"),
        ("buy when sar(0, 0.2)", "0 | `step` of `sar` is 0, and must be above 0"),
        ("buy when _whole(3)", "_whole | unknown function `_whole`"),
        ("require close > 1", "close > 1 | `require` can read only params and numbers"),
        ("param n = 1 in [2, 1]", "in [2, 1] | the range runs backwards"),
        ("param n = 1 in [1, 2] step 0", "in [1, 2] step 0 | the step is 0, and must be above 0"),
        ("param n = 1 in [1, 2] step 1e-30", "in [1, 2] step 1e-30 | a step of 1e-30 is too fine"),
    ];
    cases.into_iter().for_each(|(source, start)| assert_one_error(source, start));
}

#[test]
fn errors_come_together_in_order_and_do_not_cascade() {
    let source = "buy when hihg > f\nlet f = sma(close, 3\nlet g = f + lwo\nsell when g >\n";
    let errors = compile(source).unwrap_err();
    let under_carets: Vec<_> = errors.iter().map(|error| error.span.of(source)).collect();
    assert_eq!(under_carets, ["hihg", "(", "lwo", ""]);

    let many = compile(&"buy when nope\n".repeat(5000)).unwrap_err();
    assert_eq!((many.len(), many.omitted()), (20, 4980));
    assert!(many.to_string().ends_with("and 4980 more"));
}

#[test]
fn each_warning_is_given_only_where_it_applies() {
    let cases = [
        ("buy when 1", Some("buy when 1 | nothing closes a long position")),
        ("buy when 1\nshort when 0\nsell when 1", Some("short when 0 | nothing closes a short")),
        ("buy when 1\nset stop_loss = 0", Some("buy when 1 | nothing closes a long")),
        ("buy when 1\nset take_profit = 2", None),
        (
            "buy when 1\nset stop_loss = 2",
            Some(
                "2 | `stop_loss` is 2, which is the whole price or more | it is a fraction: for 2%, write 0.02",
            ),
        ),
        ("buy when 1\nset stop_loss = 2\nset stop_loss = 0.5", None),
        (
            "param s = 0.5 in [0.5, 5]\nbuy when 1\nset trail_stop = s",
            Some("s | `trail_stop` can be 5"),
        ),
        ("buy when 1\nset stop_loss = 9 / entry_price", None),
        ("param n = 1\nlet idle = n\nbuy when 1\nsell when 1", Some("n | param `n` is unused")),
        ("sell when 1", Some("sell when 1 | the strategy has no entry rule")),
    ];
    for (source, expected) in cases {
        let warnings = brief(program(source).warnings());
        assert_eq!(warnings.len(), expected.iter().len(), "{source}\n{warnings:#?}");
        assert!(expected.is_none_or(|start| warnings[0].starts_with(start)), "{warnings:#?}");
    }
}

#[test]
fn a_lone_expression_has_no_account() {
    let errors = brief(&compile_expression("sma(equity, n)").unwrap_err());
    assert!(errors[0].starts_with("equity | `equity` has a value only in a strategy"));
    assert!(brief(&compile_expression(" ").unwrap_err())[0].contains("is empty"));
}

/// Every sample with one character replaced, and cut short at every character.
#[test]
fn damaged_source_is_compiled_or_explained() {
    let marks = ["", "(", "]", "\n", "é", "\0", "-", "\r", "#", "9e9", "\u{2028}", "\u{feff}"];
    let mut refused = 0;
    for sample in samples::ALL {
        for (at, mark) in (0..sample.source.len()).zip(marks.iter().cycle()) {
            let (before, after) = (&sample.source[..at], &sample.source[at + 1..]);
            for source in [format!("{before}{mark}{after}"), before.to_owned()] {
                match compile(&source) {
                    Ok(program) => drop(brief(program.warnings())),
                    Err(errors) => refused += usize::from(!brief(&errors).is_empty()),
                }
            }
        }
    }
    assert!(refused > 1000, "{refused}");
}
