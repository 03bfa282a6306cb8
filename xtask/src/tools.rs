//! Finds the two tools that a stock toolchain lacks.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const CACHE: &str = ".cache/warpsweep/ptx-tools";
const LIBRARY: &str = "lib/rustlib/src/rust/library";

/// The folder in which the toolchain is installed.
pub fn sysroot() -> Result<PathBuf> {
    let output =
        Command::new("rustc").args(["--print", "sysroot"]).output().context("running rustc")?;
    ensure!(output.status.success(), "rustc: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

/// The standard library's source, from which `core` is built for the GPU.
pub fn library_source() -> Result<PathBuf> {
    [Some(sysroot()?), cache()]
        .into_iter()
        .flatten()
        .map(|prefix| prefix.join(LIBRARY))
        .find(|library| library.join("core").is_dir())
        .with_context(|| {
            missing("the standard library's source", "`rustup component add rust-src`")
        })
}

/// NVIDIA's assembler.
pub fn ptxas() -> Result<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain(cache().map(|prefix| prefix.join("bin")))
        .map(|folder| folder.join(format!("ptxas{}", env::consts::EXE_SUFFIX)))
        .find(|program| program.is_file())
        .with_context(|| missing("`ptxas`", "a CUDA 12 toolkit on your PATH"))
}

fn cache() -> Option<PathBuf> {
    env::home_dir().map(|home| home.join(CACHE))
}

fn missing(tool: &str, usual_way: &str) -> String {
    format!(
        "cannot find {tool}; get it with {usual_way}, or with\n  micromamba create -y -p ~/{CACHE} \
         -c conda-forge --no-deps rust-src=1.95.0 cuda-nvcc-tools=12.9"
    )
}
