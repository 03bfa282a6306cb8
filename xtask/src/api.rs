//! The library's public items, listed from rustdoc's JSON.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// One line for each item that a user of `warpsweep` can name.
pub fn list(root: &Path) -> Result<String> {
    let folder = root.join("target/api");
    let status = Command::new(env!("CARGO"))
        .current_dir(root)
        .args(["doc", "--locked", "--no-deps", "--lib", "-p", "warpsweep", "-p", "warpsweep-data"])
        .arg("--target-dir")
        .arg(&folder)
        // JSON is not yet a stable format of rustdoc's.
        .env("RUSTC_BOOTSTRAP", "1")
        .env("RUSTDOCFLAGS", "-D warnings -Z unstable-options --output-format json")
        .status();
    ensure!(status.context("running cargo doc")?.success(), "cargo doc failed");

    let mut lines = items(&folder.join("doc/warpsweep.json"))?;
    // Rustdoc does not look inside another crate's items, so those that are passed on are added.
    let passed_on = lines.iter().filter_map(|line| line.strip_prefix("pub use warpsweep::"));
    let names: Vec<_> = passed_on.filter_map(|path| path.rsplit("::").next()).collect();
    let mut theirs = items(&folder.join("doc/warpsweep_data.json"))?;
    theirs.retain(|line| owner(line).is_some_and(|owner| names.contains(&owner)));
    lines.extend(theirs);
    Ok(lines.join("\n") + "\n")
}

fn items(json: &Path) -> Result<Vec<String>> {
    let builder = public_api::Builder::from_rustdoc_json(json).omit_blanket_impls(true);
    let api = builder.build().with_context(|| format!("reading {}", json.display()))?;
    Ok(api.items().map(ToString::to_string).filter(|line| is_promise(line)).collect())
}

/// Of the automatic traits, programs rely on `Send` and `Sync`.
fn is_promise(line: &str) -> bool {
    let incidental = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];
    !incidental.iter().any(|name| line.contains(name))
}

/// The top-level item of `warpsweep_data` that a line is about.
fn owner(line: &str) -> Option<&str> {
    let about = line.split_once(" for ").map_or(line, |(_, implementer)| implementer);
    let path = about.split_once("warpsweep_data::")?.1;
    path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()
}
