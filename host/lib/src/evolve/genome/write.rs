//! From a genome to source that a person can read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;

use dsl::builtins;
use dsl::syntax::{Setting, Signal};

use super::line::{Line, Verb};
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
    /// The name of the variable or the function of each of the genome's lines so far.
    defined: HashMap<usize, String>,
    /// The name and the verb of each line so far of the function that is being written.
    locals: Vec<(String, Verb)>,
    /// The `let`s and the genome's lines.
    lets: String,
}

impl Genome {
    pub fn source(&self) -> String {
        let (mut writer, mut top, mut rules) = (Writer::default(), String::new(), String::new());
        if let Some(zone) = self.zone() {
            let _ = writeln!(top, "timezone \"{zone}\"");
        }
        let inputs = self.nodes().filter_map(|node| match &node.head {
            Head::Input(name, empty) => Some((name, empty)),
            _ => None,
        });
        for (name, empty) in inputs.collect::<BTreeSet<_>>() {
            writer.taken.insert(name.clone());
            let or = empty.map(|bits| format!(" or {}", f32::from_bits(bits))).unwrap_or_default();
            let _ = writeln!(top, "input {name}{or}");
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
        self.write_lines(&mut writer);
        let signals = Signal::ALL.map(|signal| format!("{} when", signal.names()[0]));
        let settings = Setting::ALL.map(|setting| format!("set {} =", setting.name()));
        for (start, rule) in signals.iter().chain(&settings).zip(&self.rules) {
            if let Some(rule) = rule {
                let _ = writeln!(rules, "{start} {}", writer.text(rule, 0));
            }
        }
        for test in self.active_requires() {
            let line = format!("require {}\n", writer.text(test, 0));
            // One that reads a `let` or a function has to follow it.
            let reads_let =
                test.nodes().any(|node| writer.named.contains_key(node) || node.line().is_some());
            let part = if reads_let { &mut writer.lets } else { &mut top };
            part.push_str(&line);
        }
        let parts = [top, writer.lets, rules].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n")
    }

    fn write_lines<'a>(&'a self, writer: &mut Writer<'a>) {
        let (read, mut latest) = (self.lines_read(self.roots()), HashMap::new());
        read.iter().flat_map(|&at| &self.lines[at].exprs).for_each(|expr| writer.count(expr));
        for (done, &at) in read.iter().enumerate() {
            let line = &self.lines[at];
            // An assignment hides the value before it, so what still reads that needs a `let` now.
            let hidden = latest.insert(line.owner, at).map(Head::Variable);
            let below = read[done + 1..].iter().flat_map(|&at| self.lines[at].all_exprs());
            for node in below.chain(self.rules.iter().flatten()).flat_map(Expr::nodes) {
                if Some(&node.head) == hidden.as_ref() && !writer.named.contains_key(node) {
                    writer.name(node, &format!("old_{}", line.name));
                }
            }
            let name = writer.defined.get(&line.owner).cloned();
            let name = name.unwrap_or_else(|| writer.fresh(&line.name));
            let text = writer.line(line, &name);
            let _ = writeln!(writer.lets, "{text}");
            writer.defined.insert(at, name);
        }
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

    fn line(&mut self, line: &'a Line, name: &str) -> String {
        let exprs: Vec<_> = line.exprs.iter().map(|expr| self.text(expr, 0)).collect();
        let value = exprs.join(" when ");
        match line.verb {
            Verb::Argument => name.into(),
            Verb::Let => format!("let {name} = {value}"),
            Verb::Var => format!("var {name} = {value}"),
            Verb::Assign => format!("{name} := {value}"),
            Verb::Return => format!("return {value}"),
            Verb::Def => self.function(&line.body, name),
        }
    }

    fn function(&mut self, body: &'a [Line], name: &str) -> String {
        let mut texts = Vec::new();
        for line in body {
            let known = self.locals.get(line.owner).map(|(name, _)| name.clone());
            let name = known.unwrap_or_else(|| self.fresh(&line.name));
            texts.push(self.line(line, &name));
            self.locals.push((name, line.verb));
        }
        self.locals.drain(..).for_each(|(name, _)| _ = self.taken.remove(&name));
        let (arguments, lines) = texts.split_at(body.partition_point(|l| l.verb == Verb::Argument));
        let head = format!("def {name}({})", arguments.join(", "));
        match lines[0].strip_prefix("return ").filter(|_| lines.len() == 1) {
            Some(value) => format!("{head} = {value}"),
            None => format!("{head} {{\n  {}\n}}", lines.join("\n  ")),
        }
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
        self.name(expr, let_name)
    }

    /// Writes a `let` for a branch, and gives its name.
    fn name(&mut self, expr: &'a Expr, wanted: &str) -> String {
        let (text, _) = self.render(expr.bare());
        let name = self.fresh(wanted);
        let _ = writeln!(self.lets, "let {name} = {text}");
        self.named.insert(expr.bare(), name.clone());
        name
    }

    fn render(&mut self, expr: &'a Expr) -> (String, u8) {
        let name = match &expr.head {
            Head::Number(bits) => return (f32::from_bits(*bits).to_string(), ATOM),
            Head::Param(at) => return (self.params[at].clone(), ATOM),
            Head::Input(name, _) => return (name.clone(), ATOM),
            Head::Text(text) => return (format!("\"{text}\""), ATOM),
            Head::Let(_) => return self.render(expr.bare()),
            Head::Call(name) => *name,
            Head::Variable(at) => return (self.lagged(self.defined[at].clone(), &expr.args), ATOM),
            Head::Local(at) => return (self.lagged(self.locals[*at].0.clone(), &expr.args), ATOM),
            Head::Function(at) => return (self.call(&self.defined[at].clone(), &expr.args), ATOM),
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
            ("delay", [x, by]) if !self.is_variable(x) => {
                format!("{}[{}]", self.text(x, ATOM), self.text(by, 0))
            }
            (_, [a, b]) if binding < ATOM => {
                let left = self.text(a, binding + u8::from(binding == 4));
                format!("{left} {name} {}", self.text(b, binding + 1))
            }
            (_, args) => self.call(name, args),
        };
        (text, binding)
    }

    fn call(&mut self, name: &str, args: &'a [Expr]) -> String {
        let args: Vec<_> = args.iter().map(|arg| self.text(arg, 0)).collect();
        format!("{name}({})", args.join(", "))
    }

    fn lagged(&mut self, name: String, lag: &'a [Expr]) -> String {
        lag.iter().fold(name, |name, by| format!("{name}[{}]", self.text(by, 0)))
    }

    /// Whether it may be written as a variable's own name, whose `[k]` would be no plain lag.
    fn is_variable(&self, expr: &Expr) -> bool {
        match expr.bare().head {
            Head::Local(at) => self.locals[at].1 == Verb::Var,
            ref head => matches!(head, Head::Variable(_)),
        }
    }
}
