//! Assembles the PTX for real cards, which needs no card, and shows what each kernel costs.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The oldest architecture supported, and the H100's.
const ARCHITECTURES: [&str; 2] = ["sm_70", "sm_90"];

pub fn report(ptxas: &Path, ptx: &Path) -> Result<()> {
    for arch in ARCHITECTURES {
        let output = Command::new(ptxas)
            .args(["-v", "--gpu-name", arch, "--output-file"])
            .arg(ptx.with_extension(format!("{arch}.cubin")))
            .arg(ptx)
            .output()
            .with_context(|| format!("running {}", ptxas.display()))?;
        let log = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "ptxas refused the PTX for {arch}:\n{log}");
        let [registers, stack, spilled] = costs(&log);
        let kernel = ptx.file_stem().unwrap_or_default().to_string_lossy();
        println!(
            "{kernel:<16}{arch}{registers:>5} registers{stack:>6} stack bytes{spilled:>5} spilled"
        );
    }
    Ok(())
}

/// Reads `ptxas -v`. Each figure is the largest among a module's kernels and functions.
fn costs(log: &str) -> [u32; 3] {
    [" registers", " bytes stack frame", " bytes spill stores"].map(|label| most_before(log, label))
}

fn most_before(text: &str, label: &str) -> u32 {
    text.match_indices(label)
        .filter_map(|(at, _)| text[..at].split_whitespace().next_back()?.parse::<u32>().ok())
        .max()
        .unwrap_or(0)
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
        assert_eq!(costs(log), [64, 48, 12]);
    }
}
