//! Checks on a result's path, made before the work so that a slip costs no time.

use std::path::{Path, PathBuf};

use data::AtomicFile;

use super::Destination;
use crate::{Mention, Message, Result, input};

/// The files that a job reads, and those that it has claimed for its results.
#[derive(Clone, Default)]
pub struct InUse(Vec<PathBuf>);

impl InUse {
    pub fn reading<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self(paths.into_iter().map(Into::into).collect())
    }

    /// Takes `path` for a result, unless it is in use. `what` names it to the user.
    pub fn claim(&mut self, what: impl Into<Message>, path: &Path) -> Result {
        if let Some(other) = self.0.iter().find(|other| same_file(path, other)) {
            let other = other.display();
            return Err(input!(
                what,
                " would overwrite {other}, which is also in use here; choose another name"
            ));
        }
        self.0.push(path.into());
        Ok(())
    }

    /// Claims the table that `option` asks for, if it does.
    pub fn table(&mut self, option: &str, path: Option<&Path>) -> Result<Option<Destination>> {
        let check =
            |path: &Path| Destination::check(Mention::given(option, path.display()), path, self);
        path.map(check).transpose()
    }
}

/// Refuses a path that cannot be written.
pub fn check_writable(path: &Path) -> Result {
    // Opening and closing a pipe would tell its reader that the output had ended.
    if !path.exists() || path.is_file() || path.is_dir() {
        AtomicFile::create(path)?;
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
