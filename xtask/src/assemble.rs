//! Assembles the PTX for real cards, which needs no card, and shows what each kernel costs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The oldest architecture supported, and the H100's.
const ARCHITECTURES: [&str; 2] = ["sm_70", "sm_90"];

#[derive(Debug, Default, PartialEq)]
struct Kernel {
    name: String,
    registers: u32,
    stack_bytes: u32,
    spilled_bytes: u32,
}

pub fn report(ptxas: &Path, ptx: &Path) -> Result<()> {
    println!(
        "{:<8}{:<32}{:>10}{:>13}{:>15}",
        "arch", "kernel", "registers", "stack bytes", "spilled bytes"
    );
    for arch in ARCHITECTURES {
        let output = Command::new(ptxas)
            .args(["-v", "--gpu-name", arch, "--output-file"])
            .arg(ptx.with_extension(format!("{arch}.cubin")))
            .arg(ptx)
            .output()
            .with_context(|| format!("running {}", ptxas.display()))?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "ptxas refused the PTX for {arch}:\n{log}");
        for Kernel { name, registers, stack_bytes, spilled_bytes } in kernels(&log) {
            println!("{arch:<8}{name:<32}{registers:>10}{stack_bytes:>13}{spilled_bytes:>15}");
        }
    }
    Ok(())
}

/// Reads `ptxas -v`. The functions that a kernel calls follow it, and count towards it.
fn kernels(log: &str) -> Vec<Kernel> {
    let mut kernels: Vec<_> = log
        .split("Compiling entry function '")
        .skip(1)
        .map(|section| Kernel {
            name: section.split('\'').next().unwrap_or_default().to_owned(),
            registers: sum_before(section, " registers"),
            stack_bytes: sum_before(section, " bytes stack frame"),
            spilled_bytes: sum_before(section, " bytes spill stores"),
        })
        .collect();
    kernels.sort_by(|a, b| a.name.cmp(&b.name));
    kernels
}

fn sum_before(text: &str, label: &str) -> u32 {
    text.match_indices(label)
        .filter_map(|(at, _)| text[..at].split_whitespace().next_back()?.parse::<u32>().ok())
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_registers_and_spills() {
        let log = "ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'trade' for 'sm_70'
ptxas info    : Function properties for trade
    48 bytes stack frame, 12 bytes spill stores, 16 bytes spill loads
ptxas info    : Used 64 registers, used 0 barriers, 400 bytes cmem[0]";
        let trade =
            Kernel { name: "trade".into(), registers: 64, stack_bytes: 48, spilled_bytes: 12 };
        assert_eq!(kernels(log), [trade]);
    }
}
