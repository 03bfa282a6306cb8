//! The words of the language that are no built-ins, with an editor's help for each.

#[derive(Debug)]
pub struct Keyword {
    pub name: &'static str,
    pub topic: &'static str,
    pub example: &'static str,
    /// Markdown.
    pub help: &'static str,
}

const fn word([name, topic, example]: [&'static str; 3], help: &'static str) -> Keyword {
    Keyword { name, topic, example, help }
}

#[rustfmt::skip]
pub const KEYWORDS: &[Keyword] = &[
    word(["param", "Statements", "param n = 20 in [5, 100] step 5"],
        "A number that a sweep varies. The range and the step are optional."),
    word(["in", "Statements", "param n = 20 in [5, 100]"],
        "The range of a param, with both ends."),
    word(["step", "Statements", "param n = 20 in [5, 100] step 5"],
        "The distance between a param's values in a grid."),
    word(["require", "Statements", "require fast < slow"],
        "Leaves the rows that fail it out of a sweep. It reads only params and numbers."),
    word(["input", "Statements", "input funding"],
        "Another column of the data, as a series. An empty cell repeats the last value, or is 0 after `or 0`."),
    word(["timezone", "Statements", "timezone \"America/New_York\""],
        "The zone of the clock and of longer bars. UTC by default."),
    word(["let", "Statements", "let trend = sma(close, 200)"],
        "Names a value for the lines below."),
    word(["var", "Statements", "var top = high"],
        "A variable, which carries over from bar to bar. Assign to it with `top := x`, or `top := x when test`."),
    word(["def", "Statements", "def spread(a, b) = log(a / b)"],
        "A function for the lines below. A body in `{ }` can have `let`, `var` and `:=` lines."),
    word(["return", "Statements", "def half(x) { return x / 2 }"],
        "The last line of a function's body, which gives its value."),
    word(["set", "Statements", "set stop_loss = 0.02"],
        "Gives a setting its value, which may change from bar to bar."),
    word(["plot", "Statements", "plot sma(close, 200)"],
        "Draws a series in the charts. It changes no result."),
    word(["when", "Signals", "enter_long when close > open"],
        "The test of a signal or of an assignment, worked out at each close."),
    word(["enter_long", "Signals", "enter_long when close > open"],
        "Buys at the next open."),
    word(["exit_long", "Signals", "exit_long when close < open"],
        "Closes a long at the next open."),
    word(["enter_short", "Signals", "enter_short when close < open"],
        "Sells short at the next open."),
    word(["exit_short", "Signals", "exit_short when close > open"],
        "Closes a short at the next open."),
    word(["buy", "Signals", "buy when close > open"],
        "The same as `enter_long`."),
    word(["sell", "Signals", "sell when close < open"],
        "The same as `exit_long`."),
    word(["short", "Signals", "short when close < open"],
        "The same as `enter_short`."),
    word(["cover", "Signals", "cover when close > open"],
        "The same as `exit_short`."),
    word(["stop_loss", "Settings", "set stop_loss = 0.02"],
        "Closes a trade that goes this fraction of its entry price against it. Off unless above 0."),
    word(["take_profit", "Settings", "set take_profit = 0.05"],
        "Closes a trade that gains this fraction of its entry price. Off unless above 0."),
    word(["trail_stop", "Settings", "set trail_stop = 0.03"],
        "Closes a trade that gives back this fraction of its best price. Off unless above 0."),
    word(["size", "Settings", "set size = 0.5"],
        "The fraction of the equity to stake, from 0 to 1. It is 1 if not set."),
    word(["and", "Logic", "close > open and volume > 0"],
        "True where both sides are."),
    word(["or", "Logic", "close > open or volume > 0"],
        "True where either side is."),
    word(["not", "Logic", "not close > open"],
        "True where what follows is not."),
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::syntax::{Setting, parse, parse_expression};

    #[test]
    fn every_word_of_the_grammar_and_every_setting_has_help() {
        let rules = include_str!("grammar.pest").lines().filter(|line| line.contains("!letter"));
        let signals = crate::syntax::Signal::ALL.into_iter().flat_map(|signal| signal.names());
        let words = rules.filter_map(|rule| rule.split('"').nth(1)).chain(signals);
        let words: BTreeSet<_> = words.chain(Setting::ALL.map(Setting::name)).collect();
        assert_eq!(KEYWORDS.iter().map(|word| word.name).collect::<BTreeSet<_>>(), words);
    }

    #[test]
    fn every_example_parses_and_has_its_word() {
        for Keyword { name, example, .. } in KEYWORDS {
            assert!(parse(example).is_ok() || parse_expression(example).is_ok(), "{example}");
            assert!(example.split(' ').any(|word| word == *name), "{example}");
        }
    }
}
