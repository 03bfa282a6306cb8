//! Finds what would let the GPU's bits differ from the CPU's, or poison its context.

use std::collections::{HashMap, VecDeque};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    Approximate,
    FlushToZero,
    /// Without a rounding mode the driver may fuse a product into a sum.
    Unrounded,
    /// Sums in the order in which threads happen to arrive.
    AtomicSum,
    /// The assembler may convert the value, where its low bits are meant.
    NarrowingStore,
    Trap,
    Panic,
    /// A call whose target cannot be read, and so cannot be cleared.
    UnknownCall,
    NoKernel,
}

#[derive(Debug)]
pub struct Fault {
    rule: Rule,
    line: usize,
    text: String,
    /// The calls that lead from a kernel to the line.
    path: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.rule {
            Rule::Approximate => "approximate arithmetic",
            Rule::FlushToZero => "subnormals flushed to zero",
            Rule::Unrounded => "float arithmetic that the driver may fuse",
            Rule::AtomicSum => "a float sum in no fixed order",
            Rule::NarrowingStore => "a narrow store from a 64-bit register",
            Rule::Trap => "a trap",
            Rule::Panic => "a path to a panic",
            Rule::UnknownCall => "a call to code that is not in the file",
            Rule::NoKernel => return write!(f, "{}: no kernel found", self.line),
        };
        write!(f, "{}: {what} in {}: {}", self.line, self.path, self.text)
    }
}

struct Statement {
    line: usize,
    text: String,
}

struct Function {
    name: String,
    kernel: bool,
    body: Vec<Statement>,
}

/// Every fault in the code that a kernel can reach.
pub fn faults(ptx: &str) -> Vec<Fault> {
    let functions = functions(ptx);
    let mut unvisited: HashMap<_, _> = functions.iter().map(|f| (f.name.as_str(), f)).collect();
    let mut queue: VecDeque<_> =
        functions.iter().filter(|f| f.kernel).map(|f| (f, f.name.clone())).collect();
    if queue.is_empty() {
        return vec![Fault { rule: Rule::NoKernel, line: 1, text: "".into(), path: "".into() }];
    }

    let mut faults = Vec::new();
    while let Some((function, path)) = queue.pop_front() {
        for Statement { line, text } in &function.body {
            let rule = match callee(text) {
                None if is_narrowing_store(text) => Some(Rule::NarrowingStore),
                None => broken_rule(opcode(text)),
                Some(name) if is_panic(name) => Some(Rule::Panic),
                Some(name) if !functions.iter().any(|f| f.name == name) => Some(Rule::UnknownCall),
                Some(name) => {
                    queue.extend(unvisited.remove(name).map(|f| (f, format!("{path} > {name}"))));
                    None
                }
            };
            if let Some(rule) = rule {
                faults.push(Fault { rule, line: *line, text: text.clone(), path: path.clone() });
            }
        }
    }
    faults
}

fn broken_rule(opcode: &str) -> Option<Rule> {
    let parts: Vec<_> = opcode.split('.').collect();
    let has = |wanted: &[&str]| parts.iter().any(|part| wanted.contains(part));
    let float = has(&["f16", "f16x2", "bf16", "bf16x2", "f32", "f32x2", "f64"]);
    match parts[0] {
        "trap" | "brkpt" => Some(Rule::Trap),
        _ if has(&["approx", "full"]) => Some(Rule::Approximate),
        _ if has(&["ftz"]) => Some(Rule::FlushToZero),
        "atom" | "red" if float && has(&["add"]) => Some(Rule::AtomicSum),
        "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt"
            if float && !has(&["rn"]) =>
        {
            Some(Rule::Unrounded)
        }
        _ => None,
    }
}

pub fn is_narrowing_store(statement: &str) -> bool {
    let (opcode, value) = (opcode(statement), statement.split_once("],").unwrap_or_default().1);
    opcode.starts_with("st.") && !opcode.ends_with("64") && value.contains("%rd")
}

fn is_panic(symbol: &str) -> bool {
    ["panic", "rust_begin_unwind", "_fail"].iter().any(|mark| symbol.contains(mark))
}

/// An instruction's name and modifiers, past any label and predicate.
fn opcode(statement: &str) -> &str {
    let mut words = statement.split_whitespace();
    words.find(|word| !word.starts_with('@') && !word.ends_with(':')).unwrap_or_default()
}

/// The target in `call (result), target, (arguments)`.
fn callee(statement: &str) -> Option<&str> {
    let opcode = opcode(statement);
    if opcode.split('.').next() != Some("call") {
        return None;
    }
    Some(name_after_result(statement.split_once(opcode)?.1))
}

fn name_after_result(text: &str) -> &str {
    let text = text.trim_start();
    let text =
        if text.starts_with('(') { text.split_once(')').unwrap_or_default().1 } else { text };
    text.split([' ', ',', '(']).find(|word| !word.is_empty()).unwrap_or_default()
}

/// The functions that have a body. Statements may span lines or share one, and blocks nest.
fn functions(ptx: &str) -> Vec<Function> {
    let mut functions = Vec::new();
    let mut open: Option<Function> = None;
    let (mut depth, mut pending) = (0usize, String::new());
    for (index, line) in ptx.lines().enumerate() {
        let code = line.split("//").next().unwrap_or_default();
        for c in code.chars().chain([' ']) {
            match c {
                ';' => {
                    let text = pending.split_whitespace().collect::<Vec<_>>().join(" ");
                    if let Some(function) = &mut open {
                        function.body.push(Statement { line: index + 1, text });
                    }
                    pending.clear();
                }
                '{' => {
                    if depth == 0 {
                        open = heading(&pending);
                        pending.clear();
                    }
                    depth += 1;
                }
                '}' => {
                    depth = depth.saturating_sub(1);
                    if depth == 0 {
                        functions.extend(open.take());
                    }
                }
                _ => pending.push(if c.is_whitespace() { ' ' } else { c }),
            }
        }
    }
    functions
}

fn heading(text: &str) -> Option<Function> {
    let (kernel, rest) = match text.split_once(".entry ") {
        Some((_, rest)) => (true, rest),
        None => (false, text.split_once(".func ")?.1),
    };
    Some(Function { name: name_after_result(rest).to_owned(), kernel, body: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rules(before: &str, body: &str) -> Vec<Rule> {
        let ptx = format!(
            ".version 6.0\n.global .b8 table[2] = {{1, 2}};\n{before}\n\
             .visible .entry sweep(\n\t.param .u64 out\n)\n{{\n\t{body}\n\tret;\n}}\n"
        );
        faults(&ptx).iter().map(|fault| fault.rule).collect()
    }

    #[test]
    fn exact_arithmetic_passes() {
        let body = "add.rn.f32 %f1, %f2, %f3; // not add.f32; nor trap;
            fma.rn.f64 %fd1, %fd2, %fd3, %fd4;
            mul.lo.s32 %r1, %r2, %r3;
            cvt.rzi.u32.f32 %r1, %f1;
            max.f32 %f1, %f2, %f3;
            atom.global.add.u32 %r1, [%rd1], 1;
            ld.global.v2.f32 {%f1, %f2}, [%rd1];";
        assert_eq!(rules("", body), []);
    }

    #[test]
    fn each_inexact_instruction_is_caught() {
        for (instruction, rule) in [
            ("div.approx.f32 %f1, %f2, %f3;", Rule::Approximate),
            ("div.full.f32 %f1, %f2, %f3;", Rule::Approximate),
            ("@%p1 lg2.approx.f32 %f1, %f2;", Rule::Approximate),
            ("add.rn.ftz.f32 %f1, %f2, %f3;", Rule::FlushToZero),
            ("setp.lt.ftz.f32 %p1, %f2, %f3;", Rule::FlushToZero),
            ("add.f32 %f1, %f2, %f3;", Rule::Unrounded),
            ("$L__BB0_1:\n\tmul.f64 %fd1, %fd2, %fd3;", Rule::Unrounded),
            ("{ .reg .f32 t; sub.f32 t, %f2, %f3; }", Rule::Unrounded),
            ("atom.global.add.f32 %f1, [%rd1], %f2;", Rule::AtomicSum),
            ("st.global.b32 [%rd1], %rd2;", Rule::NarrowingStore),
            ("@!%p1 trap;", Rule::Trap),
        ] {
            assert_eq!(rules("", instruction), [rule], "{instruction}");
        }
    }

    #[test]
    fn a_trap_counts_only_when_a_kernel_can_reach_it() {
        let helpers = ".func inner()\n{\n\ttrap;\n}\n\
            .func  (.param .b32 r) outer(\n)\n{\n\tcall.uni inner, ();\n}";
        assert_eq!(rules(helpers, ""), []);
        let call = "{ // callseq 0\n\tcall.uni (retval0),\n\touter,\n\t(\n\tparam0\n\t);\n\t}";
        assert_eq!(rules(helpers, call), [Rule::Trap]);
    }

    #[test]
    fn a_panic_is_caught_even_if_it_only_spins() {
        let spin = ".func _ZN4core9panicking9panic_fmt17h0E()\n.noreturn\n{\nL: bra.uni L;\n}";
        assert_eq!(rules(spin, "call.uni _ZN4core9panicking9panic_fmt17h0E, ();"), [Rule::Panic]);
    }

    #[test]
    fn calls_out_of_sight_are_caught() {
        assert_eq!(rules(".extern .func logf();", "call.uni logf, ();"), [Rule::UnknownCall]);
        assert_eq!(rules("", "call (retval0), %rd4, (param0), prototype_1;"), [Rule::UnknownCall]);
    }

    #[test]
    fn a_file_with_no_kernel_fails() {
        assert_eq!(faults(".version 6.0\n")[0].rule, Rule::NoKernel);
    }
}
