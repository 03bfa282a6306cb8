//! When two genomes are one program, and when they are of one family.

use std::collections::BTreeSet;
use std::fmt::Write;

use dsl::builtins;
use sha2::{Digest, Sha256};

use super::{ENTRIES, Expr, Genome, Head};

/// The params, and the variables and functions, in the order in which they have been met.
#[derive(Default)]
struct Met {
    params: Vec<usize>,
    owners: Vec<usize>,
}

/// The place of `item` among those `met`, which it joins if it is new.
fn number(met: &mut Vec<usize>, item: usize) -> usize {
    met.iter().position(|&known| known == item).unwrap_or_else(|| {
        met.push(item);
        met.len() - 1
    })
}

impl Genome {
    /// A hash that is the same for programs that differ only in their names, their `let`s, the
    /// defaults of swept params, and the order of operands where that cannot matter.
    pub fn key(&self) -> u64 {
        let (mut text, mut order) = (self.zone().unwrap_or_default().to_owned(), Met::default());
        let mut line = |expr: Option<&Expr>| {
            let mut text = String::from(";");
            expr.inspect(|expr| self.describe(&self.canonical(expr), &mut order, &mut text));
            text
        };
        text.extend(self.rules.iter().map(|rule| line(rule.as_ref())));
        text.extend(self.active_requires().map(Some).map(line).collect::<BTreeSet<_>>());
        let mut done = 0;
        while let Some(&owner) = order.owners.get(done) {
            for line in self.lines_of(owner).map(|(_, line)| line) {
                let own = line.body.iter().map(|line| (line.owner, line));
                for (place, line) in [(0, line)].into_iter().chain(own) {
                    let _ = write!(text, ";{:?}{place}", line.verb);
                    for expr in &line.exprs {
                        self.describe(&self.canonical(expr), &mut order, &mut text);
                    }
                }
            }
            done += 1;
        }
        Sha256::digest(text)[..8].iter().fold(0, |key, &byte| key << 8 | u64::from(byte))
    }

    /// The sides that it trades, and the functions that its entries call.
    pub fn family(&self) -> String {
        let entries = ENTRIES.iter().flat_map(|&entry| &self.rules[entry]);
        let names = self.with_lines(entries).flat_map(|rule| rule.nodes().map(Expr::name));
        let is_indicator = |name: &&str| {
            !name.starts_with("cross") && builtins::find(name).is_some_and(|f| !f.is_value())
        };
        let names: BTreeSet<_> = names.filter(is_indicator).collect();
        let sides = self.sides().into_iter().map(|side| ["long", "short"][side]);
        sides.chain(names).collect::<Vec<_>>().join(" ")
    }

    /// A branch in canonical form: no `let`s, one direction of comparison, and sorted operands.
    fn canonical(&self, expr: &Expr) -> Expr {
        let expr = expr.bare();
        let mut args: Vec<_> = expr.args.iter().map(|arg| self.canonical(arg)).collect();
        let name = match expr.name() {
            "<" => ">",
            "<=" => ">=",
            "crossunder" => "crossover",
            name => name,
        };
        if name != expr.name() {
            args.reverse();
        }
        let is_logic = matches!(name, "and" | "or");
        if is_logic {
            let parts = |arg: Expr| if arg.name() == name { arg.args } else { vec![arg] };
            args = args.into_iter().flat_map(parts).collect();
        }
        if is_logic || matches!(name, "+" | "*" | "==" | "!=") {
            args.sort_by_cached_key(|arg| {
                let mut text = String::new();
                self.describe(arg, &mut Met::default(), &mut text);
                text
            });
        }
        Expr { head: if name.is_empty() { expr.head.clone() } else { Head::Call(name) }, args }
    }

    /// What has a name is numbered as it is met.
    fn describe(&self, expr: &Expr, order: &mut Met, text: &mut String) {
        let _ = match &expr.head {
            Head::Param(at) => match self.params[*at].range {
                None => write!(text, "{}", self.params[*at].default),
                Some(range) => {
                    let number = number(&mut order.params, *at);
                    let (lo, hi, step) = (range.lo, range.hi, range.step.unwrap_or(0.0));
                    write!(text, "#{number}:{lo}:{hi}:{step}")
                }
            },
            Head::Number(bits) => write!(text, "{}", f32::from_bits(*bits)),
            Head::Input(name, Some(empty)) => write!(text, "\"{name}\"{empty}"),
            Head::Input(name, _) | Head::Text(name) | Head::Let(name) => write!(text, "\"{name}\""),
            Head::Variable(at) | Head::Function(at) => {
                let owner = self.lines[*at].owner;
                let assignments = self.lines_of(owner).take_while(|(place, _)| place < at).count();
                write!(text, "${}:{assignments}", number(&mut order.owners, owner))
            }
            Head::Local(at) => write!(text, "@{at}"),
            Head::Call(name) => write!(text, "{name}"),
        };
        text.push('(');
        expr.args.iter().for_each(|arg| self.describe(arg, order, text));
        text.push(')');
    }
}
