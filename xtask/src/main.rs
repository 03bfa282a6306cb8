//! Tasks that need more than a stable toolchain, run as `cargo xtask`.

mod api;
mod assemble;
mod compile;
mod lint;
mod split;
mod stamp;
mod tools;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "\
usage: cargo xtask ptx            rebuild gpu/ptx from gpu/kernels and vm
       cargo xtask ptx --check    rebuild it, and fail if a committed file differs
       cargo xtask clippy         run clippy on the kernels, for their own target
       cargo xtask api            list the library's public items in tests/pinned/rust.txt
       cargo xtask api --check    fail if that list is out of date";

const PTX: &str = "gpu/ptx";
const API: &str = "tests/pinned/rust.txt";

fn main() -> ExitCode {
    let outcome = if compile::is_wrapper() { compile::wrap_rustc() } else { run() };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["ptx"] => write_ptx(root())?,
        ["ptx", "--check"] => {
            for (file, fresh) in build(root(), compile::Lock::Keep)? {
                check(&file, &fresh, "ptx")?;
            }
        }
        ["api"] => fs::write(root().join(API), api::list(root())?).context(API)?,
        ["api", "--check"] => check(API, &api::list(root())?, "api")?,
        ["clippy"] => compile::clippy(root())?,
        _ => bail!("unknown task\n{USAGE}"),
    }
    Ok(ExitCode::SUCCESS)
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}

fn write_ptx(root: &Path) -> Result<()> {
    for (file, fresh) in build(root, compile::Lock::Update)? {
        // An untouched file does not make cargo rebuild everything that embeds it.
        if !fs::read_to_string(root.join(&file)).is_ok_and(|old| old == fresh) {
            fs::write(root.join(&file), &fresh).with_context(|| format!("writing {file}"))?;
            println!("wrote {file} ({} lines)", fresh.lines().count());
        }
    }
    Ok(())
}

fn check(file: &str, fresh: &str, task: &str) -> Result<()> {
    let committed =
        fs::read_to_string(root().join(file)).with_context(|| format!("reading {file}"))?;
    let same = fresh.lines().zip(committed.lines()).take_while(|(a, b)| a == b).count();
    ensure!(
        fresh.lines().eq(committed.lines()),
        "{file} differs from a fresh build, first on line {}; run `cargo xtask {task}`",
        same + 1
    );
    println!("{file} is up to date");
    Ok(())
}

/// The generated files by path, once each module has passed the lint and the assembler.
fn build(root: &Path, lock: compile::Lock) -> Result<BTreeMap<String, String>> {
    let ptxas = tools::ptxas()?;
    let mut files = BTreeMap::from([(stamp::FILE.to_owned(), stamp::line(root)?)]);
    for (kernel, ptx) in split::modules(&compile::ptx(root, lock)?) {
        let draft = compile::folder(root).join(format!("{kernel}.ptx"));
        fs::write(&draft, &ptx).with_context(|| format!("writing {}", draft.display()))?;
        let faults = lint::faults(&ptx);
        faults.iter().for_each(|fault| eprintln!("{}:{fault}", draft.display()));
        ensure!(faults.is_empty(), "the PTX breaks the rules above, so {PTX} was left as it was");

        let file = format!("{PTX}/{kernel}.ptx");
        // What is committed has been assembled before.
        if lock == compile::Lock::Keep
            || !fs::read_to_string(root.join(&file)).is_ok_and(|old| old == ptx)
        {
            assemble::report(&ptxas, &draft)?;
        }
        files.insert(file, ptx);
    }
    Ok(files)
}
