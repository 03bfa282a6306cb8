//! Checks on a result's path, made before the work so that a slip costs no time.

use std::path::Path;

use super::AtomicFile;
use crate::error::{Result, input};

/// Refuses a path that cannot be written.
pub fn check_writable(path: &Path) -> Result<()> {
    // Opening and closing a pipe would tell its reader that the output had ended.
    if !path.exists() || path.is_file() || path.is_dir() {
        AtomicFile::create(path)?;
    }
    Ok(())
}

/// Refuses a path that is one of `taken`.
pub fn refuse_overwrite(flag: &str, path: &Path, taken: &[&Path]) -> Result<()> {
    if let Some(other) = taken.iter().find(|other| same_file(path, other)) {
        return Err(input!(
            "{flag} {} would overwrite {}, which is also in use here; choose another name",
            path.display(),
            other.display()
        ));
    }
    Ok(())
}

/// Whether two paths name one file, by any link, or would once it exists.
fn same_file(a: &Path, b: &Path) -> bool {
    let planned = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    if a.exists() {
        a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
    } else {
        planned(a).is_some_and(|a| Some(a) == planned(b))
    }
}
