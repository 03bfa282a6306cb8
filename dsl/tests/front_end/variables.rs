//! Variables and functions: what they compile to, and what is refused.

use warpsweep_dsl::{compile, compile_expression};

use crate::{assert_one_error, brief, program};

#[test]
fn each_slip_of_syntax_is_named() {
    let cases = [
        ("var n\nn := 1", " | expected `=`, found the end of the line | a variable needs a start"),
        ("var n := 1", ":= | expected `=`, found `:=` | write `=` here"),
        (
            "var n = 1 when close",
            "when | expected an operator or the end of the line, found `when` | only `:=`",
        ),
        (
            "var n = 0\nn = n + 1",
            "n | expected a statement, found `n` | write `let n = ...`, or `n :=",
        ),
        ("var n = 0\nn += 1", "n | expected a statement, found `n` | write `n := n + ...`"),
        ("var n = 0\nn := 1 if close", "if | expected an operator, `when` or the end of the line"),
        ("var n = 0\nn := 1 when", " | expected a value, found the end of the line"),
        (
            "var n = 0\nif close {\n  n := 1\n}",
            "if | expected a statement, found `if` | there are no `if` blocks",
        ),
        ("def f = 1\nbuy when f()", "= | expected `(`, found `=` | a function reads like"),
        ("def f(x) => x", "> | expected a value, found `>`"),
        ("def f(x)", " | expected `=` or `{`, found the end of the line | a function reads like"),
        ("def f(x) {\n  let y = x\n}\nbuy when f(1)", "} | the function has no `return`"),
        ("def f(x) {\n  let y = x\n  return y\nbuy when f(1)", "{ | this `{` is never closed"),
        ("def f(x) {\n  return (x\n}\nbuy when f(1)", "( | this `(` is never closed"),
        (
            "def f(x) {\n  buy when x\n  return x\n}",
            "buy when x | this line cannot stand in a function",
        ),
        (
            "def f(x) {\n  def g(y) {\n return y\n }\n  return x\n}",
            "def g(y) { | this line cannot stand",
        ),
        ("def f(x) {\n  return x\n  return 1\n}", "return 1 | this line comes after"),
        ("return 1", "return 1 | this `return` is in no function"),
        ("buy when 1\n}", "} | this `}` closes nothing"),
        ("input s or close", "close | expected a number, found `close` | write `input signal`, or"),
        ("input s = 0", "= | expected `or` or the end of the line"),
    ];
    cases.into_iter().for_each(|(source, start)| assert_one_error(source, start));
}

#[test]
fn each_slip_of_meaning_is_named() {
    let cases = [
        ("n := 1", "n | `n` is not a variable | start it on a line above: `var n = 0`"),
        ("var count = 0\ncuont := 1", "cuont | `cuont` is not a variable | did you mean `count`?"),
        ("let n = 0\nn := 1", "n | `n` is not a variable | write `var` in place of its `let`"),
        ("param n = 0\nn := 1", "n | `n` is not a variable | copy it"),
        ("def f(x) {\n x := 1\n return x\n}", "x | `x` is not a variable | copy it"),
        ("size := 1", "size | `size` is not a variable | write `set size = ...`"),
        ("n := 1\nvar n = 0", "n | `n` is assigned above its `var`"),
        ("buy when n\nvar n = 0", "n | `n` is used above its `var`"),
        ("var n = n[1] + 1", "n | `n` is defined in terms of itself | to read its earlier values"),
        ("var n = 0\nvar n = 1", "n | `n` is already defined"),
        ("var close = 0", "close | `close` is built in"),
        ("var n = 5\nbuy when sma(close, n)", "n | `n` in `sma(x, n)` cannot change"),
        ("var n = 5\nrequire n > 1", "n > 1 | `require` can read only params"),
        (
            "var n = 5\nbuy when n[4097]",
            "4097 | `delay` has a length of 4,097, and the limit is 4,096",
        ),
        (
            "var n = 0\nbuy when on(\"1h\", n)\nn := equity",
            "n | `on` cannot read trade state | it does so through",
        ),
        ("var n = 0\nn := on(\"1h\", n + 1)", "n + 1 | `on` cannot read another `on`"),
        ("var n = 0\ndef f(x) = x + n", "n | a function cannot read `n`, which is not its own"),
        ("var n = 0\ndef f(x) {\n n := x\n return x\n}", "n | a function cannot assign `n`"),
        ("def f(x) = f(x)\nbuy when f(1)", "f | `f` cannot call itself"),
        ("def f(x) = g(x)\ndef g(x) = x", "g | `g` is used above its `def`"),
        ("def f(x) = y\nlet y = 1\nbuy when f(1) + f(2)", "y | `y` is used above its `let`"),
        ("def f(x) = x\ndef g(y) = x", "x | unknown name `x`"),
        ("def f(x, x) = x", "x | `x` is already defined"),
        ("def f(x) = x\ndef f(y) = y", "f | `f` is already defined"),
        (
            "def spread(a, b) = a\nbuy when spread(1)",
            "spread(1) | `spread` takes 2 arguments, and has 1 | write `spread(a, b)`",
        ),
        (
            "def spread(a) = a\nbuy when spraed(1)",
            "spraed | unknown function `spraed` | did you mean `spread`?",
        ),
        ("def f() = 1\nbuy when f", "f | `f` is a function, and needs its arguments | write `f()`"),
        ("def f(x) = x\nbuy when f(\"1h\")", "\"1h\" | `f` takes a value here, and not text"),
        (
            "def f(m) = sma(low, m) + ema(low, m)\ndef g(m) = f(m)\nbuy when g(2) + g(volume)",
            "g(volume) | in `g`, on line 1: `n` in `sma(x, n)` cannot change from bar to bar",
        ),
        ("def f(m) = sma(low, m)\nbuy when f(2e6)", "f(2e6) | `sma` has a length of 2,000,000"),
    ];
    cases.into_iter().for_each(|(source, start)| assert_one_error(source, start));
}

#[test]
fn the_new_words_are_still_free_as_names() {
    let source = "param var = 1\nparam def = 2\nlet return = var + def\nlet quantity = 3\n\
        input entries\nlet sum_since = (\nvar\n+ def or\nreturn and 1)\nvar when = 0\nvar short = 0\n\
        when := when when when\nshort := quantity\nshort when short + entries + sum_since\ncover when 1";
    assert_eq!(program(source).warnings().to_string(), "");
    let free = compile_expression("var + sma(close, entries)\n* def").unwrap();
    let names: Vec<_> = free.program.params().iter().map(|param| &param.name).collect();
    assert_eq!(names, ["var", "entries", "def"]);
}

#[test]
fn a_call_is_its_body_with_the_names_above_its_def() {
    let called = program(
        "param n = 3\ndef atr(n) = atr(n) / hl2\nlet hl2 = 5\ndef twice(x) = atr(x) + hl2\n\
         let twice = twice(n + 1)\nbuy when twice",
    );
    let written = program("param n = 3\nbuy when atr(n + 1) / hl2 + 5");
    let shape = |program: &warpsweep_dsl::Program| {
        fn text(graph: &warpsweep_dsl::graph::Graph, id: warpsweep_dsl::graph::NodeId) -> String {
            let inputs: Vec<_> = graph.node(id).inputs().iter().map(|&x| text(graph, x)).collect();
            let own = format!("{:?}", graph.node(id));
            format!("{}{inputs:?}", own.split("NodeId").next().unwrap())
        }
        text(program.graph(), program.rules().enter_long.unwrap())
    };
    assert_eq!(shape(&called), shape(&written));
}

#[test]
fn a_param_is_whole_if_functions_use_it_only_as_a_length() {
    let source = "param a = 2\nparam b = 2\nparam c = 2\ndef f(n, k) = k * sma(close, n)\n\
                  var x = 0\nx := f(a, b) + x[c]\nbuy when x\nplot f(b, a)";
    let whole: Vec<_> = program(source).params().iter().map(|param| param.whole).collect();
    assert_eq!(whole, [true, false, true]);
}

#[test]
fn a_variable_is_formed_once_its_start_and_the_assignments_above_are() {
    let lines = "var x = sma(close, 3)\nlet first = x[9]\nx := sma(close, 5)\nlet second = x[9]\n\
                 x := 1 when close > close[7]\nbuy when";
    let warmup = |test| program(&format!("{lines} {test}")).warmup(&[]);
    assert_eq!(["first", "second", "x", "x[9]", "delay(x, 9)"].map(warmup), [2, 4, 7, 7, 16]);
}

#[test]
fn a_param_that_only_a_later_assignment_reads_is_in_use() {
    let source = "param k = 2\nvar x = 0\nbuy when x\nsell when x\nx := k";
    assert_eq!(program(source).warnings().to_string(), "");
}

#[test]
fn variables_are_limited_with_those_of_each_call() {
    let calls = |count| {
        "def f(x) {\nvar n = x\nreturn n\n}\n".to_owned() + &"buy when f(1)\n".repeat(count)
    };
    assert_eq!(program(&calls(256)).graph().variables().len(), 256);
    assert_one_error(&calls(300), "f(1) | a strategy can have at most 256 variables");
}

#[test]
fn functions_that_double_each_other_are_refused_before_they_are_written_out() {
    let source = |levels: usize, called: usize| {
        let defs = (0..levels).map(|i| format!("def f{}(x) = f{i}(x) + f{i}(x + 1)\n", i + 1));
        format!(
            "def f0(x) = x\n{}buy when f{called}(low)\nsell when f{called}(1)",
            defs.collect::<String>()
        )
    };
    assert_eq!(compile(&source(99, 11)).err(), None);
    assert_one_error(&source(99, 12), "f12(1) | with this call, the functions come to over 50,000");
    assert_one_error(&source(99, 99), "f99(low) | with this call");

    let chain = |levels| {
        let defs = (0..levels).map(|i: usize| format!("def f{}(x) = f{i}(x)\n", i + 1));
        format!("def f0(x) = x\n{}buy when f{levels}(low)", defs.collect::<String>())
    };
    assert_eq!(compile(&chain(99)).err(), None);
    let errors = brief(&compile(&chain(3000)).unwrap_err());
    assert_eq!(errors, ["f100 | functions call each other more than 100 deep | "]);
}

#[test]
fn a_lone_expression_may_follow_definitions() {
    let source = "def up(x) {\n  var n = 0\n  n := n + k when x > x[m]\n  return (n)\n}\n\
                  var top = 0\ntop := max(top, up(close))\n\ntop\n  - j";
    let expression = compile_expression(source).unwrap();
    let names: Vec<_> = expression.program.params().iter().map(|param| &param.name).collect();
    assert_eq!(names, ["k", "m", "j"]);
    assert_eq!(expression.formed(&[1.0, 4.0, 1.0]), 4);
    for (source, start) in [
        ("var n = 0\nn := 1", "n := 1 | no expression follows this line"),
        ("buy when 1\nclose", "buy when 1 | this line belongs in a strategy"),
        ("var n = 0\nn := position\nn", "position | `position` has a value only in a strategy"),
        ("let a = b\nlet b = 1\na", "b | `b` is used above its `let`"),
    ] {
        let errors = brief(&compile_expression(source).unwrap_err());
        assert!(errors.len() == 1 && errors[0].starts_with(start), "{errors:?}");
    }
}

#[test]
fn obp1_refuses_each_thing_that_it_lacks_once() {
    let refusals =
        |source| brief(&warpsweep_dsl::obp::export(&program(source), &[], None).unwrap_err());
    let found = refusals(
        "var a = 0\nvar b = 1\na := a[1] + b\nbuy when a > last_pnl\nsell when change(obv)",
    );
    let found: Vec<_> = found.iter().map(|line| line.rsplit_once(" | ").unwrap().0).collect();
    assert_eq!(
        found,
        [
            "var a = 0 | OBP1 has no `var`",
            "last_pnl | OBP1 has no `last_pnl`",
            "change(obv) | OBP1 has no `value_when`"
        ]
    );
    let found = refusals("buy when 1\nset size = position + 1\nset stop_loss = 5 / entry_price");
    assert!(found.len() == 1 && found[0].starts_with("5 / entry_price | OBP1's machine does not"));
    let waiting = program("buy when 1\nset stop_loss = 5 / entry_price[0] + 1 / equity");
    assert!(warpsweep_dsl::obp::export(&waiting, &[], None).is_ok());
    let bytes = |source| warpsweep_dsl::obp::export(&program(source), &[], None).unwrap().bytes;
    assert_eq!(
        bytes("def f(x, n) = x > sma(x, n)\nbuy when f(low, 3)"),
        bytes("buy when low > sma(low, 3)")
    );
}
