//! The hash of the kernels' sources, kept beside the PTX so that a test can tell when that is stale.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

pub const FILE: &str = "gpu/ptx/sources.sha256";
const SOURCES: [&str; 3] = ["vm/src", "gpu/kernels/src", "gpu/kernels/Cargo.toml"];

/// The hash of the sources as they are now, without their comments, layout and tests.
pub fn line(root: &Path) -> Result<String> {
    let mut files = Vec::new();
    for source in SOURCES {
        list(root, source.to_owned(), &mut files).with_context(|| format!("listing {source}"))?;
    }
    files.sort();

    let mut hash = Sha256::new();
    for file in files {
        let text =
            fs::read_to_string(root.join(&file)).with_context(|| format!("reading {file}"))?;
        let lines = text.lines().take_while(|&line| line != "#[cfg(test)]");
        // No string in these sources holds two slashes.
        let code = lines.flat_map(|line| line.split("//").take(1)).flat_map(str::split_whitespace);
        for part in code.chain([&*file]) {
            hash.update(part);
            hash.update([0]);
        }
    }
    let hex: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("{hex}\n"))
}

fn list(root: &Path, relative: String, files: &mut Vec<String>) -> Result<()> {
    let path = root.join(&relative);
    if !fs::metadata(&path)?.is_dir() {
        files.push(relative);
        return Ok(());
    }
    for entry in fs::read_dir(path)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        // Editors and file managers leave hidden files about.
        if !name.starts_with('.') {
            list(root, format!("{relative}/{name}"), files)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stamp_of(vm_file: &str, text: &str) -> String {
        let root = tempfile::tempdir().unwrap();
        for file in [vm_file, "gpu/kernels/src/lib.rs", "gpu/kernels/Cargo.toml"] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, if file == vm_file { text } else { "" }).unwrap();
        }
        line(root.path()).unwrap()
    }

    #[test]
    fn the_stamp_follows_names_and_contents_but_not_comments() {
        let stamp = stamp_of("vm/src/deep/a.rs", "one\ntwo\n");
        assert_eq!(
            stamp,
            stamp_of("vm/src/deep/a.rs", "/// A.\r\none // B.\r\n two\n#[cfg(test)]\nthree")
        );
        assert_ne!(stamp, stamp_of("vm/src/deep/a.rs", "one\nthree\n"));
        assert_ne!(stamp, stamp_of("vm/src/deep/b.rs", "one\ntwo\n"));
    }

    #[test]
    fn the_committed_ptx_was_built_from_these_sources() {
        let stamp = fs::read_to_string(crate::root().join(FILE)).unwrap();
        let expected = line(crate::root()).unwrap();
        assert_eq!(stamp, expected, "stale PTX: run `cargo xtask ptx`");
    }
}
