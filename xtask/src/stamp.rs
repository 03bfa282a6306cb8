//! The hash of the kernels' sources, which heads the PTX so that a stale file can be told.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

const SOURCES: [&str; 3] = ["vm/src", "gpu/kernels/src", "gpu/kernels/Cargo.toml"];

/// The first line of PTX that was built from the sources as they are now.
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
        // Git may check a file out with either line ending.
        for part in [file, text.replace("\r\n", "\n")] {
            hash.update(part);
            hash.update([0]);
        }
    }
    let hex: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(format!("// sources: {hex}"))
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
    fn the_stamp_follows_names_and_contents_but_not_line_endings() {
        let stamp = stamp_of("vm/src/deep/a.rs", "one\ntwo\n");
        assert_eq!(stamp, stamp_of("vm/src/deep/a.rs", "one\r\ntwo\r\n"));
        assert_ne!(stamp, stamp_of("vm/src/deep/a.rs", "one\nthree\n"));
        assert_ne!(stamp, stamp_of("vm/src/deep/b.rs", "one\ntwo\n"));
    }

    #[test]
    fn the_committed_ptx_was_built_from_these_sources() {
        let ptx = fs::read_to_string(crate::root().join(crate::PTX)).unwrap();
        let expected = line(crate::root()).unwrap();
        assert_eq!(ptx.lines().next(), Some(&*expected), "stale PTX: run `cargo xtask ptx`");
    }
}
