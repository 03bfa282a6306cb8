//! Cuts the compiler's one PTX module into a module for each kernel.
//!
//! The driver then compiles only the kernels that a job launches. Numbers that count through the
//! whole listing are taken out of names, so a kernel's file changes only when its code does.

use std::collections::BTreeMap;

use crate::lint::is_narrowing_store;

/// The most with which 32 warps fit a multiprocessor. The kernels wait on latency with fewer.
const REGISTERS: u32 = 64;
/// These hold many values in each lane, and wait on little.
const WIDE_KERNELS: [(&str, u32); 5] =
    [("step", 128), ("step_spliced", 80), ("filter", 96), ("cci", 80), ("slide_more", 128)];

const NOTICE: &str = "// Generated from vm and gpu/kernels by `cargo xtask ptx`. Do not edit.";

/// The name in a line that starts a table, a function or its declaration, or a kernel.
fn heading(line: &str) -> Option<&str> {
    [".global", ".func", ".visible"].iter().find(|start| line.starts_with(**start))?;
    line.split('[').next()?.trim_end_matches('(').split(' ').next_back()
}

/// Each kernel's name and module.
pub fn modules(listing: &str) -> BTreeMap<String, String> {
    let mut items = vec![("", format!("{NOTICE}\n"))];
    for line in listing.lines().flat_map(|line| line.split("//").take(1)).map(str::trim_end) {
        items.extend(heading(line).map(|name| (name, String::new())));
        if let Some((_, text)) = items.last_mut().filter(|_| !line.is_empty()) {
            text.extend([&*narrowed(line), "\n"]);
        }
    }
    // The assembler's unrolled loops would push the interpreter out of the instruction cache.
    let header = items.remove(0).1 + ".pragma \"nounroll\";\n";
    let (kernels, shared): (Vec<_>, Vec<_>) =
        items.into_iter().partition(|(_, text)| text.starts_with(".visible"));
    // The operations that the host splices are one module, so that they share their functions.
    let (operations, mut kernels): (Vec<_>, Vec<_>) =
        kernels.into_iter().partition(|(name, _)| name.starts_with("operation_"));
    if !operations.is_empty() {
        kernels.push(("operations", operations.into_iter().map(|(_, text)| text).collect()));
    }
    let module = |(name, text): (&str, String)| {
        // Rust cannot state a register limit.
        let wide = WIDE_KERNELS.iter().find(|wide| wide.0 == name);
        let limit = format!("\n.maxnreg {}\n{{\n", wide.map_or(REGISTERS, |wide| wide.1));
        let text = header.clone() + &reached(&text, &shared) + &text.replacen("\n{\n", &limit, 1);
        (
            name.to_owned(),
            ["$L__BB", "$L_brx_", "__local_depot", "anon_"].into_iter().fold(text, renumber),
        )
    };
    kernels.into_iter().map(module).collect()
}

/// A store of a 64-bit register's low half, with that half taken out first. LLVM means the bits, but
/// where the register holds a float, NVIDIA's assembler stores its value as an integer.
fn narrowed(line: &str) -> String {
    match line.rsplit_once(", ").filter(|_| is_narrowing_store(line.trim())) {
        Some((store, wide)) => {
            format!("\t{{ .reg .b32 low, high; mov.b64 {{low, high}}, {wide}\n{store}, low; }}")
        }
        None => line.to_owned(),
    }
}

/// The functions and tables that some code names at any depth, in their order.
fn reached(code: &str, shared: &[(&str, String)]) -> String {
    let (mut used, mut unread) = (vec![false; shared.len()], vec![code]);
    while let Some(code) = unread.pop() {
        for ((name, text), used) in shared.iter().zip(&mut used) {
            if !*used && code.contains(name) {
                *used = true;
                unread.push(text);
            }
        }
    }
    shared.iter().zip(used).filter(|(_, used)| *used).map(|((_, text), _)| &**text).collect()
}

/// Numbers the names that start with `prefix` in the order in which they first appear.
fn renumber(text: String, prefix: &str) -> String {
    let (mut parts, mut numbers) = (text.split(prefix), BTreeMap::new());
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |renumbered, part| {
        let rest = part.trim_start_matches(|c: char| c.is_alphanumeric() || "_$".contains(c));
        let next = numbers.len();
        let number = numbers.entry(&part[..part.len() - rest.len()]).or_insert(next);
        renumbered + &format!("{prefix}{number}{rest}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_of_a_wide_register_is_stored_from_a_narrow_one() {
        let lines =
            "\t{ .reg .b32 low, high; mov.b64 {low, high}, %rd9;\n\tst.global.b32 [%rd1], low; }";
        assert_eq!(narrowed("\tst.global.b32 [%rd1], %rd9;"), lines);
        for kept in ["\tst.global.b64 [%rd1], %rd9;", "\tst.global.b32 [%rd1], %r9;"] {
            assert_eq!(narrowed(kept), kept);
        }
    }

    #[test]
    fn a_module_has_only_what_its_kernel_reaches() {
        let listing = "// LLVM\n.version 6.0\n.global .b8 anon_$_f_$_7[1] = {1};\n\
            .func  (.param .b32 r) log(\n)\n{\n\tld anon_$_f_$_7;\n}\n\
            .visible .entry cci(\n)\n{\n$L__BB4_1: // loop\n\tcall log;\n}\n\
            .visible .entry clean(\n)\n{\n}\n";
        let modules = modules(listing);
        let header = format!("{NOTICE}\n.version 6.0\n.pragma \"nounroll\";\n");
        assert_eq!(
            modules["clean"],
            format!("{header}.visible .entry clean(\n)\n.maxnreg 64\n{{\n}}\n")
        );
        let cci = ".global .b8 anon_0[1] = {1};\n.func  (.param .b32 r) log(\n)\n{\n\tld anon_0;\n}\n\
            .visible .entry cci(\n)\n.maxnreg 80\n{\n$L__BB0:\n\tcall log;\n}\n";
        assert_eq!(modules["cci"], header + cci);
    }
}
