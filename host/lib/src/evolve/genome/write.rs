//! From a genome to source that a person can read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use dsl::builtins;
use dsl::syntax::{Setting, Signal};

use super::unit::Unit;
use super::{Expr, Genome, Head};

/// How tightly a name, a number, a call or a lag binds.
const ATOM: u8 = 8;

const NUMBERED: [&str; 8] = ["length", "level", "width", "hold", "lag", "factor", "signal", "line"];

#[derive(Default)]
struct Writer<'a> {
    taken: HashSet<String>,
    params: HashMap<usize, String>,
    /// How often each branch is used, with a repeated one's own parts counted once.
    uses: HashMap<&'a Expr, usize>,
    named: HashMap<&'a Expr, String>,
    lets: String,
}

impl Genome {
    pub fn source(&self) -> String {
        let (mut writer, mut top, mut rules) = (Writer::default(), String::new(), String::new());
        if let Some(zone) = self.zone() {
            let _ = writeln!(top, "timezone \"{zone}\"");
        }
        let inputs = self.nodes().filter_map(|node| match &node.head {
            Head::Input(name) => Some(name),
            _ => None,
        });
        for name in inputs.collect::<BTreeSet<_>>() {
            writer.taken.insert(name.clone());
            let _ = writeln!(top, "input {name}");
        }
        for at in self.used_params() {
            let (param, name) = (&self.params[at], writer.fresh(&self.params[at].name));
            let _ = write!(top, "param {name} = {}", param.default);
            if let Some(range) = param.range {
                let step = range.step.map(|step| format!(" step {step}")).unwrap_or_default();
                let _ = write!(top, " in [{}, {}]{step}", range.lo, range.hi);
            }
            top.push('\n');
            writer.params.insert(at, name);
        }
        self.rules.iter().flatten().for_each(|rule| writer.count(rule));
        let signals = Signal::ALL.map(|signal| format!("{} when", signal.names()[0]));
        let settings = Setting::ALL.map(|setting| format!("set {} =", setting.name()));
        for (start, rule) in signals.iter().chain(&settings).zip(&self.rules) {
            if let Some(rule) = rule {
                let _ = writeln!(rules, "{start} {}", writer.text(rule, 0));
            }
        }
        for test in self.active_requires() {
            let line = format!("require {}\n", writer.text(test, 0));
            // One that reads a `let` has to follow it.
            let reads_let = test.nodes().any(|node| writer.named.contains_key(node));
            let part = if reads_let { &mut writer.lets } else { &mut top };
            part.push_str(&line);
        }
        let parts = [top, writer.lets, rules].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n")
    }
}

impl<'a> Writer<'a> {
    /// `wanted`, or the like with a number, so that it hides no other name.
    fn fresh(&mut self, wanted: &str) -> String {
        let stem = wanted.trim_end_matches(|c: char| c.is_ascii_digit());
        // The search's own names are numbered afresh, so that dropped ones leave no gaps.
        let wanted = if NUMBERED.contains(&stem) { stem } else { wanted };
        let mut names = [wanted.into()].into_iter().chain((2..).map(|n| format!("{stem}{n}")));
        let is_free = |name: &String| builtins::find(name).is_none() && !self.taken.contains(name);
        let name = names.find(is_free).expect("the numbers do not end");
        self.taken.insert(name.clone());
        name
    }

    fn count(&mut self, expr: &'a Expr) {
        let uses = self.uses.entry(expr).or_default();
        *uses += 1;
        if *uses == 1 {
            expr.bare().args.iter().for_each(|arg| self.count(arg));
        }
    }

    /// The name for a branch that had a `let`, or that is used twice.
    fn let_name(&self, expr: &'a Expr) -> Option<&'a str> {
        if let Head::Let(name) = &expr.head {
            return Some(name);
        }
        if expr.args.is_empty() || self.uses.get(expr).is_none_or(|&uses| uses < 2) {
            return None;
        }
        match expr.unit() {
            Unit::Test => Some("signal"),
            Unit::Price => Some("line"),
            Unit::Move => Some("drift"),
            Unit::Range => Some("swing"),
            Unit::Percent => Some("strength"),
            Unit::Score => Some("stretch"),
            Unit::Volume => Some("activity"),
            Unit::Other => Some("value"),
            Unit::Fixed => None,
        }
    }

    /// The text of a branch, in brackets if it binds less tightly than `least`.
    fn text(&mut self, expr: &'a Expr, least: u8) -> String {
        if let Some(name) = self.named.get(expr.bare()) {
            return name.clone();
        }
        let Some(let_name) = self.let_name(expr) else {
            let (text, binding) = self.render(expr);
            return if binding < least { format!("({text})") } else { text };
        };
        let (text, _) = self.render(expr.bare());
        let name = self.fresh(let_name);
        let _ = writeln!(self.lets, "let {name} = {text}");
        self.named.insert(expr.bare(), name.clone());
        name
    }

    fn render(&mut self, expr: &'a Expr) -> (String, u8) {
        let name = match &expr.head {
            Head::Number(bits) => return (f32::from_bits(*bits).to_string(), ATOM),
            Head::Param(at) => return (self.params[at].clone(), ATOM),
            Head::Input(name) => return (name.clone(), ATOM),
            Head::Text(text) => return (format!("\"{text}\""), ATOM),
            Head::Let(_) => return self.render(expr.bare()),
            Head::Call(name) => *name,
        };
        let binding = match name {
            "or" => 1,
            "and" => 2,
            "not" => 3,
            ">" | "<" | ">=" | "<=" | "==" | "!=" => 4,
            "+" | "-" => 5,
            "*" | "/" => 6,
            "neg" => 7,
            _ => ATOM,
        };
        let text = match (name, &expr.args[..]) {
            (_, []) => name.into(),
            // Brackets that the grammar does not need, but a reader does.
            ("not", [x]) => format!("not {}", self.text(x, 5)),
            ("neg", [x]) => format!("-{}", self.text(x, 7)),
            ("delay", [x, by]) => format!("{}[{}]", self.text(x, ATOM), self.text(by, 0)),
            (_, [a, b]) if binding < ATOM => {
                let left = self.text(a, binding + u8::from(binding == 4));
                format!("{left} {name} {}", self.text(b, binding + 1))
            }
            (_, args) => {
                let args: Vec<_> = args.iter().map(|arg| self.text(arg, 0)).collect();
                format!("{name}({})", args.join(", "))
            }
        };
        (text, binding)
    }
}
