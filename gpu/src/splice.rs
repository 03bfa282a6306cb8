//! Builds the PTX of a kernel for one stepped strategy.
//!
//! Only declarations, loads and stores are written here. The broker and each operation are what rustc
//! compiled from `vm`. The bodies are pasted, since the driver's assembler does not inline calls.

use std::fmt::Write;
use std::sync::LazyLock;

use vm::LANES;
use vm::step::code::{Instruction, Slot};

pub(crate) const KERNEL: &str = "step_spliced";
const BROKER: &str = include_str!("../ptx/step_spliced.ptx");
const ENTRY: &str = ".visible .entry ";
/// A slot's register is this and its number. In an operation's body the number is an operand's.
const SLOT: &str = "%slot";
const DECLARATION: &str = ".reg .b32 %slot<";

/// With this many registers a thread, 24 warps fit a multiprocessor.
const USUAL_REGISTERS: usize = 80;
/// What the broker takes of them.
const BROKER_REGISTERS: usize = 48;

struct Operations {
    /// The functions and tables that some of them call.
    shared: &'static str,
    /// By number.
    bodies: Vec<String>,
}

static OPERATIONS: LazyLock<Operations> = LazyLock::new(|| {
    let mut entries = include_str!("../ptx/operations.ptx").split(ENTRY);
    let head = entries.next().and_then(|head| head.split_once("\"nounroll\";\n"));
    let mut bodies: Vec<_> = entries.map(body).collect();
    bodies.sort_unstable();
    let bodies = bodies.into_iter().map(|(_, body)| body).collect();
    Operations { shared: head.expect("a module has a header").1, bodies }
});

/// An operation's number, and its kernel as a block that can stand inside the broker.
fn body(entry: &str) -> (u32, String) {
    let (name, rest) = entry.split_once('(').expect("a kernel has parameters");
    let number = name.trim_start_matches("operation_").parse().expect("operations are numbered");
    let (_, rest) = rest.split_once("\n{\n").expect("a kernel has a body");
    let lines =
        rest.trim_end().trim_end_matches('}').lines().filter(|line| !line.contains(DECLARATION));
    let code = lines.collect::<Vec<_>>().join("\n").replace(name, KERNEL).replace("$L_", "$O_");
    let code = code.strip_suffix("\tret;").unwrap_or(&code).replace("ret;", "bra $O_end;");
    (number, format!("{{\n{code}\n$O_end:\n}}\n"))
}

/// The only accesses that name no state space are to the rings, which are in `space`.
fn paste(instruction: Instruction, space: &str, ptx: &mut String) {
    let body =
        OPERATIONS.bodies[instruction.op() as usize].replace("\tld.b", &format!("\tld.{space}.b"));
    let body = body.replace("\tst.b", &format!("\tst.{space}.b"));
    let mut parts = body.split(SLOT);
    ptx.extend(parts.next());
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        let operand = part[..part.len() - rest.len()].parse().expect("operands are numbered");
        _ = write!(ptx, "{SLOT}{}{rest}", instruction.place(operand, 1));
    }
}

/// Moves the slots between their registers and the account at `address`, and likewise the rings if
/// they have so many words of shared memory.
fn transfer(load: bool, address: &str, slots: &[Slot], shared: u32, ptx: &mut String) {
    let place = |word| format!("mad.wide.u32 %at, %pitch, {}, {address};", 4 * word);
    ptx.push_str("{ .reg .b64 %at; .reg .b32 %word;\n");
    if load && shared == 0 {
        _ = writeln!(
            ptx,
            "{} cvta.to.global.u64 %rings, %at; mov.b32 %stride, %pitch;",
            place(slots.len())
        );
    } else if load {
        ptx.push_str("mov.u64 %at, near_rings; mov.b32 %word, %tid.x;\n");
        _ = writeln!(ptx, "mad.wide.u32 %rings, %word, 4, %at; mov.b32 %stride, {LANES};");
    }
    for (slot, &kind) in slots.iter().enumerate() {
        _ = match (kind, load) {
            (Slot::Literal(bits), true) => writeln!(ptx, "mov.b32 {SLOT}{slot}, {bits};"),
            (Slot::Given | Slot::Carried, true) => {
                writeln!(ptx, "{} ld.b32 {SLOT}{slot}, [%at];", place(slot))
            }
            (Slot::Carried, false) => writeln!(ptx, "{} st.b32 [%at], {SLOT}{slot};", place(slot)),
            _ => Ok(()),
        };
    }
    for word in 0..shared {
        let (far, near) =
            (place(slots.len() + word as usize), format!("[%rings+{}]", 4 * LANES * word));
        _ = match load {
            true => writeln!(ptx, "{far} ld.b32 %word, [%at]; st.shared.b32 {near}, %word;"),
            false => writeln!(ptx, "{far} ld.shared.b32 %word, {near}; st.b32 [%at], %word;"),
        };
    }
    ptx.push_str("}\n");
}

/// The module of a strategy with these bits of [`vm::step::code::uses`], sections and slots. Its rings
/// take `shared` words a row of shared memory, or if that is 0 stay in the account.
pub fn splice(uses: u32, sections: &[Vec<Instruction>; 3], slots: &[Slot], shared: u32) -> String {
    let calls = |code: &Instruction| OPERATIONS.bodies[code.op() as usize].contains("call");
    let lasting = slots.iter().filter(|slot| matches!(slot, Slot::Given | Slot::Carried)).count();
    let registers = (BROKER_REGISTERS + lasting).next_multiple_of(8).clamp(USUAL_REGISTERS, 255);
    let (space, mut ptx) = (if shared > 0 { "shared" } else { "global" }, String::new());
    for line in BROKER.lines() {
        let mark =
            line.trim().strip_prefix(".pragma \"splice ").map(|mark| mark.trim_end_matches("\";"));
        match mark.map(|mark| mark.split_once(' ').unwrap_or((mark, ""))) {
            Some(("load", address)) => {
                _ = writeln!(ptx, "mov.b32 %uses, {uses};");
                transfer(true, address, slots, shared, &mut ptx);
            }
            Some(("save", address)) => transfer(false, address, slots, shared, &mut ptx),
            Some((name, _)) => {
                let section = ["chunk", "close", "restate"].iter().position(|&known| known == name);
                let code = &sections[section.expect("the marks are known")];
                code.iter().for_each(|&instruction| paste(instruction, space, &mut ptx));
            }
            None if line.starts_with(".maxnreg") => _ = writeln!(ptx, ".maxnreg {registers}"),
            None if line.contains(DECLARATION) => {
                let (_, rest) = line.split_once('>').expect("it declares a range");
                _ = writeln!(ptx, "{DECLARATION}{}>{rest}", slots.len());
                if shared > 0 {
                    _ = writeln!(ptx, ".shared .align 4 .b32 near_rings[{}];", shared * LANES);
                }
            }
            None => {
                if line.starts_with(ENTRY) && sections.iter().flatten().any(calls) {
                    ptx.push_str(OPERATIONS.shared);
                }
                ptx.extend([line, "\n"]);
            }
        }
    }
    ptx
}

#[cfg(test)]
mod tests {
    use vm::op::{Binary, Unary};
    use vm::step::code::{op, port};

    use super::*;

    #[test]
    fn every_mark_is_filled_and_operands_become_slots() {
        let mut slots = vec![Slot::Temporary; port::COUNT as usize];
        slots.resize(100, Slot::Temporary);
        slots.extend([Slot::Literal(7), Slot::Given, Slot::Carried]);
        let add = Instruction::new(op::BINARY + Binary::Add as u32, 102, [100, 101, 0]);
        let ptx = splice(5, &[vec![], vec![add], vec![]], &slots, 0);
        assert!(!ptx.contains("\"splice") && !ptx.contains("operation_") && !ptx.contains(".func"));
        for line in [
            "%slot<103>",
            "mov.b32 %uses, 5;",
            "mov.b32 %slot100, 7;",
            "ld.b32 %slot101",
            "], %slot102;",
        ] {
            assert!(ptx.contains(line), "{line}");
        }
        assert!(ptx.contains("mov.b32 %slot102, %r") && !ptx.contains("], %slot101;"));

        let log = Instruction::new(op::UNARY + Unary::Log as u32, 102, [100, 0, 0]);
        assert!(splice(5, &[vec![], vec![], vec![log]], &slots, 0).contains(".func"));
    }
}
