//! Puts the parser's failures into words.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::Rule;
use super::lines::{first_words, word};
use crate::diagnostic::{Diagnostic, Span};
use crate::words::{clip, closest, either};

/// The parser's failure on the text at `line`.
pub(super) fn failure(source: &str, line: Span, error: &Error<Rule>) -> Diagnostic {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let (before, rest) = line.of(source).split_at(at);
    let found = token(rest);
    let span = Span::new(line.start + at, line.start + at + found.len());
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return Diagnostic::error(span, error.variant.message());
    };

    let wants_value = positives.iter().any(|&rule| describe(rule) == Some(VALUE));
    let mut expected = Vec::new();
    for wanted in positives.iter().filter_map(|&rule| describe(rule)) {
        if !expected.contains(&wanted) {
            expected.push(wanted);
        }
    }
    // The only operator of an `input` line.
    if word(before).0 == "input" && positives.contains(&Rule::or) {
        expected = vec!["`or`", END];
    }
    if expected.is_empty() && positives.contains(&Rule::open_round) {
        expected.push("`(`");
    }
    // A lag is an operator too.
    if expected.contains(&OPERATOR) {
        expected.retain(|&wanted| wanted != "`[`");
    }
    expected.sort_by_key(|&wanted| (wanted != OPERATOR, wanted == END));
    if wants_value {
        expected = vec![VALUE];
    }
    let shown = match found {
        "" => END.to_owned(),
        _ if found.starts_with(char::is_control) => format!("`{}`", found.escape_debug()),
        _ => format!("`{}`", clip(found)),
    };
    let diagnostic =
        Diagnostic::error(span, format!("expected {}, found {shown}", either(&expected)));
    match advice(before.trim_end(), found, &expected) {
        Some(advice) => diagnostic.help(advice),
        None => diagnostic,
    }
}

/// The error for a line whose first word begins no statement, if this is one.
pub(super) fn unknown_statement(source: &str, line: Span) -> Option<Diagnostic> {
    let text = line.of(source);
    let (first, rest) = word(text);
    let assigns = rest.starts_with('=') && !first.is_empty();
    let known = first_words().any(|known| known == first) || rest.starts_with(":=") || text == "}";
    if known && !assigns {
        return None;
    }
    let found = token(text);
    let span = Span::new(line.start, line.start + found.len());
    let diagnostic = Diagnostic::error(
        span,
        format!("expected a statement, found `{}`", clip(found).escape_debug()),
    );
    let name = clip(first);
    let updates = rest.strip_prefix(['+', '-', '*', '/']).is_some_and(|rest| rest.starts_with('='));
    Some(if assigns && super::Setting::ALL.iter().any(|setting| setting.name() == first) {
        diagnostic.help(format!("write `set {name} = ...`"))
    } else if assigns {
        diagnostic.help(format!("write `let {name} = ...`, or `{name} := ...` for a variable"))
    } else if updates && !first.is_empty() {
        diagnostic.help(format!("write `{name} := {name} {} ...`", &rest[..1]))
    } else if matches!(first, "if" | "else") {
        diagnostic.help("there are no `if` blocks: write `x := a when test`, or `if(test, a, b)`")
    } else if found == "//" {
        diagnostic.help(COMMENTS)
    } else if super::Infix::ALL.iter().any(|infix| infix.symbol() == found) {
        diagnostic.help(CONTINUING)
    } else if let Some(meant) = closest(first, first_words()) {
        diagnostic.suggest(meant)
    } else {
        diagnostic.help(
            "a line begins with `param`, `input`, `timezone`, `require`, `let`, `var`, `def`, `set`, \
             `plot`, a variable and `:=`, or a rule such as `enter_long when`",
        )
    })
}

const VALUE: &str = "a value";
const OPERATOR: &str = "an operator";
const END: &str = "the end of the line";
const COMMENTS: &str = "a comment starts with `#`";
const CONTINUING: &str =
    "a statement goes on to the next line only inside brackets: wrap the expression in `( )`";

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::expression
        | Rule::conjunction
        | Rule::negation
        | Rule::comparison
        | Rule::sum
        | Rule::product
        | Rule::signed
        | Rule::lagged
        | Rule::group
        | Rule::not => VALUE,
        Rule::or | Rule::and | Rule::compare | Rule::add | Rule::multiply => OPERATOR,
        Rule::literal | Rule::number => "a number",
        Rule::name => "a name",
        Rule::text => "text in double quotes",
        Rule::range | Rule::kw_in => "`in`",
        Rule::kw_step => "`step`",
        Rule::kw_when => "`when`",
        Rule::assign => "`=`",
        Rule::comma => "`,`",
        Rule::open_curly => "`{`",
        Rule::open_square => "`[`",
        Rule::close_round => "`)`",
        Rule::close_square => "`]`",
        Rule::EOI => END,
        // A call's `(` could follow any name, so it would only be noise.
        _ => return None,
    })
}

/// The word or mark that `text` starts with.
fn token(text: &str) -> &str {
    let (word, _) = word(text);
    let pairs = ["&&", "||", "//", "==", "!=", ">=", "<=", "=>", "=<", ":="];
    let length = match pairs.iter().find(|&pair| text.starts_with(pair)) {
        Some(pair) => pair.len(),
        None if word.is_empty() => text.chars().next().map_or(0, char::len_utf8),
        None => word.len(),
    };
    &text[..length]
}

/// Advice for habits brought from other languages.
fn advice(before: &str, found: &str, expected: &[&str]) -> Option<&'static str> {
    let wants = |what: &str| expected.contains(&what);
    Some(match found {
        _ if wants("`when`") && !wants(OPERATOR) => {
            "a rule reads like `enter_long when close > open`"
        }
        _ if word(before).0 == "def" && !before.contains('=') => {
            "a function reads like `def spread(a, b) = a - b`, or has a body in `{ }`"
        }
        _ if word(before).0 == "input" && !wants("a name") => {
            "write `input signal`, or `input signal or 0` to read an empty cell as 0"
        }
        "" if word(before).0 == "var" && wants("`=`") => "a variable needs a start: `var n = 0`",
        ":=" if wants("`=`") => "write `=` here; `:=` assigns to a variable on a later line",
        "when" if matches!(word(before).0, "let" | "var") => {
            "only `:=` takes a test: write `var x = 0`, and below it `x := a when test`"
        }
        _ if word(before).0 == "timezone" => "write `timezone \"America/New_York\"`",
        _ if before.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with(" on(") => {
            "an interval goes in double quotes, as in `on(\"1h\", close)`"
        }
        "=" if wants(OPERATOR) => "write `==` to compare",
        "=>" => "write `>=`",
        "=<" => "write `<=`",
        ">" if before.ends_with('<') => "write `!=`",
        "&&" | "&" | "AND" => "write `and`",
        "||" | "|" | "OR" => "write `or`",
        "!" | "~" => "write `not`",
        "%" => "write a percentage as a fraction: 2% is 0.02",
        "^" => "there is no power operator: write `pow(x, y)`",
        "*" if before.ends_with('*') => "there is no power operator: write `pow(x, y)`",
        "/" if before.ends_with('/') => COMMENTS,
        "//" => COMMENTS,
        "?" => "write `if(test, a, b)`",
        ";" => "write one statement a line, with no `;`",
        "not" if wants(VALUE) => "`not` binds loosely: put it and its operand in brackets",
        "and" | "or" | "not" if wants("a name") => "that word is an operator: choose another name",
        "" if wants(VALUE)
            && !before.ends_with(" when")
            && !before.ends_with(" =")
            && !before.ends_with(":=")
            && before != "return" =>
        {
            CONTINUING
        }
        _ if word(before).0 == "param" => {
            "a param reads like `param fast = 20 in [5, 100] step 5`, with plain numbers; \
             the range, and its step, are optional"
        }
        _ => return None,
    })
}
