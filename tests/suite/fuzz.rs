//! Damaged strategies: each is compiled or refused, and nothing panics.

use dsl::space::{Overrides, Space};
use dsl::syntax::format;
use dsl::{Diagnostics, Program};

use crate::random::{Dice, assert_common, each_seed, source};

const SCRAPS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    ",",
    "\n",
    "\r\n",
    "\r",
    "#",
    " ",
    "\t",
    "-",
    "=",
    "==",
    "<",
    ".",
    "_",
    "e",
    "0",
    "1e39",
    "1e-46",
    "99999999999999999999",
    "1000001",
    " not ",
    " and ",
    " when ",
    " in ",
    " step ",
    "\nparam ",
    "\nlet ",
    "\nvar ",
    "\ndef ",
    "\nreturn ",
    ":=",
    "{",
    "}",
    "fun0(",
    "\nset ",
    "\nplot ",
    "\nrequire ",
    "\ninput ",
    "\ntimezone ",
    "on(\"1h\", ",
    "\"99999999999999999mo\"",
    "at_entry(",
    "hma(",
    "close",
    "equity",
    "sma(",
    "()",
    "n",
    "v0",
    "\0",
    "\u{b}",
    "\u{a0}",
    "\u{feff}",
    "\u{2028}",
    "\u{301}",
    "é",
    "📈",
    "\"",
];

fn damaged(dice: &mut Dice) -> String {
    let mut text: Vec<char> = source::strategy(dice, &[]).chars().collect();
    for _ in 0..dice.pick(&[1, 1, 1, 2, 3, 20]) {
        let at = dice.below(text.len() + 1);
        let stretch = at..text.len().min(at + dice.pick(&[0, 0, 1, 1, 3, 40]));
        let scrap: Vec<char> = match dice.below(8) {
            0 => Vec::new(),
            1 => text[stretch.clone()].repeat(dice.pick(&[2, 2, 150])),
            2 => dice.pick(SCRAPS).repeat(dice.pick(&[2, 99, 101, 3000])).chars().collect(),
            _ => dice.pick(SCRAPS).chars().collect(),
        };
        text.splice(stretch, scrap);
    }
    text.into_iter().collect()
}

fn assert_explained(errors: &Diagnostics) {
    assert!(errors.to_string().starts_with("error"), "{errors:?}");
}

fn nodes(program: &Program) -> Vec<&dsl::graph::Node> {
    program.graph().ids().map(|id| program.graph().node(id)).collect()
}

#[test]
fn damaged_strategies_are_compiled_or_refused() {
    let compiled = each_seed(1000, |seed| {
        let dice = &mut Dice::new(seed);
        let source = damaged(dice);
        let line = dice.pick(&source.split('\n').collect::<Vec<_>>());
        let expression = line.split_once(" when ").map_or(line, |(_, test)| test);
        dsl::compile_expression(expression).inspect_err(assert_explained).ok();

        let tidy = format(&source).inspect_err(assert_explained).ok();
        if let Some(tidy) = &tidy {
            assert_eq!(format(tidy).as_ref(), Ok(tidy), "{source:?}");
            let visible =
                |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
            assert_eq!(visible(tidy), visible(&source));
        }

        let Ok(program) = dsl::compile(&source).inspect_err(assert_explained) else { return false };
        assert_eq!(program.warnings().to_string().is_empty(), program.warnings().is_empty());
        let tidied = dsl::compile(&tidy.expect("what compiles can be formatted")).unwrap();
        assert_eq!((nodes(&program), program.rules()), (nodes(&tidied), tidied.rules()));
        dsl::obp::export(&program, &program.defaults(), None).inspect_err(assert_explained).ok();
        let space = Space::new(&program, &Overrides::default());
        if let Ok(values) = space.and_then(|space| space.random(3, seed)?.values(0..3)) {
            assert_eq!(values.len(), 3 * program.params().len());
        }
        true
    });
    assert_common(&compiled, 0.05, "still compile");
}
