//! All the words that are sent to Claude.

use std::fmt::Write;

use dsl::limits::{MAX_COSTLY_LENGTH, MAX_PARAMS};
use dsl::syntax::{Infix, Setting, Signal};

use crate::{Run, Strategy};

/// The language, with its names taken from the compiler's own tables.
pub(super) fn system() -> String {
    let signals = Signal::ALL.map(|signal| signal.names()[0]).join(", ");
    let settings = Setting::ALL.map(Setting::name).join(", ");
    let operators = Infix::ALL.map(Infix::symbol).join(" ");
    let (example, builtins) = (dsl::samples::ALL[0].source, dsl::builtins::manual());
    format!(
        "You write trading strategies for Warpsweep, a backtester. Put each whole strategy in one \
         block fenced as ```dsl. Only those blocks are read, so explain in `#` comments.

## The language

One statement a line. A line goes on while a bracket is open.

- `param NAME = 20 in [5, 100] step 5`: a number that a sweep varies; at most {MAX_PARAMS}.
- `require TEST`: leaves rows out of a sweep. It reads only params and numbers.
- `let NAME = EXPRESSION`: visible on the lines below.
- `var NAME = EXPRESSION`: a variable, which starts as that and carries over from bar to bar. Below \
         it, `NAME := EXPRESSION` assigns on every bar, and `NAME := EXPRESSION when TEST` on some. \
         Assignments run in line order, and `NAME[1]` is what the bar before left. There are no `if` \
         blocks and no loops. Prefer a built-in where one does the job, since it runs faster.
- `def NAME(a, b) = EXPRESSION`: a function for the lines below. For a longer one, write \
         `def NAME(a, b) {{`, then `let`, `var` and `:=` lines, then `return EXPRESSION` and `}}`. Each \
         call has its own variables. A function cannot call itself or name a variable from outside.
- `SIGNAL when TEST`, where SIGNAL is one of {signals}.
- `set SETTING = EXPRESSION`, where SETTING is one of {settings}. The stops and the target are \
         fractions of the price, so 0.02 is 2%. The size is the fraction of the equity, from 0 to 1.

The infix operators are {operators}. There are also `not x`, `-x`, and `x[k]` for `x` as it was `k` \
         bars ago. Comparisons do not chain. Lengths use only params and numbers; keep them under \
         {MAX_COSTLY_LENGTH}.

Every line is worked out at each bar's close, and orders fill at the next open, with a fee and \
         slippage. There is one position at a time, and only its own exit rule or a stop closes it. \
         Give each number worth tuning a param with a range and a step. Prices may be of any size, \
         so compare them only with other prices.

```dsl
{example}```

## Built-ins

There are no others.

{builtins}"
    )
}

pub(super) fn idea(description: &str) -> String {
    format!("Write one strategy for this idea:\n\n{description}")
}

pub(super) fn refine(strategy: &Strategy, run: &Run, wish: &str) -> String {
    let row = strategy.params().into_iter().zip(&run.params);
    let row: Vec<_> = row.map(|(name, value)| format!("{name}={value}")).collect();
    format!(
        "Here is a strategy:\n\n```dsl\n{}\n```\n\nWith the params [{}], on {} bars at {:.0} bars a \
         year, it had these metrics:\n\n{}\n\nWrite it out whole again, with only the changes that \
         this wish needs:\n\n{wish}",
        strategy.source().trim_end(),
        row.join(" "),
        run.bars.len(),
        run.bars_per_year,
        serde_json::to_string(&run.metrics).expect("metrics are plain data"),
    )
}

/// `best` has sources, each with its fitness.
pub(crate) fn rivals(best: &[(&str, f64)], wanted: usize, volume: bool, trades: u32) -> String {
    let mut text = String::from(
        "A genetic search is looking for a strategy. Fitness is about the t-statistic of the median \
         row's returns after costs, less a penalty for size. Its best so far follow, if it has any.\n",
    );
    for (source, fitness) in best {
        let _ = write!(text, "\nFitness {fitness:.2}:\n```dsl\n{source}```\n");
    }
    let volume = if volume { "" } else { " The bars have no volume." };
    format!(
        "{text}\nWrite {wanted} short strategies that rest on other ideas than these, and than one \
         another. Each needs two to five params with about eight values each, and must make at \
         least {trades} trades.{volume}"
    )
}

pub(super) fn repair(errors: &str) -> String {
    format!("The compiler said this:\n\n{errors}\n\nWrite again, whole, only what had errors.")
}
