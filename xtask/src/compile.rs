//! Compiles `gpu/kernels` with rustc's NVPTX back end, to the same text in any checkout.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::tools;

const TARGET: &str = "nvptx64-nvidia-cuda";
/// Set while cargo runs this program in place of rustc.
const WRAPPING: &str = "WARPSWEEP_WRAP_RUSTC";

/// Whether the build may change the kernels' lock file.
#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    Update,
    Keep,
}

/// Where the kernels are built.
pub fn folder(root: &Path) -> PathBuf {
    root.join("target").join("ptx")
}

pub fn ptx(root: &Path, lock: Lock) -> Result<String> {
    // The output's name has a hash in it, so clear earlier ones. Cargo rebuilds what is missing.
    for stale in kernel_outputs(root) {
        fs::remove_file(&stale).with_context(|| format!("removing {}", stale.display()))?;
    }
    let mut cargo = cargo(root, "rustc")?;
    cargo.args((lock == Lock::Keep).then_some("--locked")).args(["--", "--emit", "asm"]);
    cargo.env("RUSTC_WRAPPER", env::current_exe()?).env(WRAPPING, "1");
    ensure!(cargo.status().context("running cargo")?.success(), "the kernels did not compile");

    let listing = kernel_outputs(root)
        .find(|path| path.extension().is_some_and(|extension| extension == "s"))
        .context("rustc wrote no PTX")?;
    Ok(fs::read_to_string(listing)?)
}

pub fn clippy(root: &Path) -> Result<()> {
    let status = cargo(root, "clippy")?.args(["--", "-D", "warnings"]).status();
    ensure!(status.context("running cargo")?.success(), "clippy found faults in the kernels");
    Ok(())
}

fn kernel_outputs(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder(root).join(TARGET).join("release").join("deps"))
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().contains("kernels-"))
        .map(|entry| entry.path())
}

fn cargo(root: &Path, subcommand: &str) -> Result<Command> {
    let library = tools::library_source()?;
    let cargo_home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let remap = |from: &Path, to: &str| format!("--remap-path-prefix={}={to}", from.display());

    let mut flags = vec![
        "-Ctarget-cpu=sm_70".to_owned(),
        // This pass copies a vote or a barrier into both arms of a branch, which is undefined.
        "-Zmir-enable-passes=-JumpThreading".to_owned(),
        // Hoisting every loop's constants out to the kernel's start leaves none of its registers free.
        "-Cllvm-args=-opt-disable=licm -disable-machine-licm".to_owned(),
        remap(root, "warpsweep"),
        remap(&library, "library"),
    ];
    flags.extend(cargo_home.map(|home| remap(&home, "cargo")));

    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo
        .current_dir(root.join("gpu").join("kernels"))
        .args([subcommand, "--release", "--target", TARGET, "-Zbuild-std=core", "--target-dir"])
        .arg(folder(root))
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
    Ok(cargo)
}

pub fn is_wrapper() -> bool {
    env::var_os(WRAPPING).is_some()
}

/// Runs rustc with each crate's symbol salt made from its version.
///
/// Cargo's own salt hashes the absolute path of a crate outside the workspace, as `vm` is here.
/// It ends up in every mangled name, where `--remap-path-prefix` does not reach.
pub fn wrap_rustc() -> Result<ExitCode> {
    let mut args = env::args_os().skip(1);
    let rustc = args.next().context("cargo named no compiler")?;
    let version = env::var("CARGO_PKG_VERSION").unwrap_or_default();
    let status = Command::new(rustc).args(args.map(|arg| resalt(arg, &version))).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn resalt(arg: OsString, version: &str) -> OsString {
    match arg.to_str() {
        Some(text) if text.starts_with("metadata=") => format!("metadata={version}").into(),
        _ => arg,
    }
}
