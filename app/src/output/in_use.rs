//! Checks on a result's path, made before the work so that a slip costs no time.

use std::path::{self, Component, Path, PathBuf};

use data::AtomicFile;
use data::fetch::Cache;
use walkdir::{DirEntry, WalkDir};

use super::Destination;
use crate::{Mention, Message, Result, input};

/// The files and folders that a job reads, and the paths that it has claimed for its results.
#[derive(Clone, Default)]
pub struct InUse {
    inputs: Vec<PathBuf>,
    outputs: Vec<PathBuf>,
}

impl InUse {
    pub fn reading<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Self {
        Self { inputs: paths.into_iter().map(Into::into).collect(), outputs: Vec::new() }
    }

    /// Takes `path` for a result, unless it is on or inside an input, or is another result's.
    /// `what` names it to the user.
    pub fn claim(&mut self, what: impl Into<Message>, path: &Path) -> Result {
        let (place, cache) = (resolved(path), Cache::at(None).ok());
        // What a folder holds may be a link to something outside it.
        let within = self.inputs.iter().filter(|input| input.is_dir());
        let within = within.flat_map(|folder| WalkDir::new(folder).follow_links(true)).flatten();
        let (mut folders, files): (Vec<_>, Vec<_>) =
            within.map(DirEntry::into_path).partition(|it| it.is_dir());
        // Fetched bars are an input that goes by no path.
        folders.extend(cache.map(|cache| cache.root().into()));
        if let Some(folder) = folders.iter().find(|folder| place.starts_with(resolved(folder))) {
            let folder = folder.display();
            return Err(input!(
                what,
                " is in the folder {folder}, and would be read with its bars; choose another place"
            ));
        }
        let mut taken = self.inputs.iter().chain(&self.outputs).chain(&files);
        let is_same = |other: &&PathBuf| match path.exists() {
            true => {
                path.is_file()
                    && other.is_file()
                    && same_file::is_same_file(path, other).unwrap_or(false)
            }
            false => place == resolved(other),
        };
        if let Some(other) = taken.find(is_same) {
            let other = other.display();
            return Err(input!(
                what,
                " would overwrite {other}, which is also in use here; choose another name"
            ));
        }
        place.parent().inspect(|folder| AtomicFile::clear_dead_drafts(folder));
        self.outputs.push(path.into());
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

/// Where a path leads through its links, or will once its folders are made.
fn resolved(path: &Path) -> PathBuf {
    let whole = path::absolute(path).unwrap_or(path.into());
    whole.components().fold(PathBuf::new(), |so_far, step| match step {
        Component::ParentDir => so_far.parent().map_or(so_far.clone(), Into::into),
        step => so_far.join(step).canonicalize().unwrap_or_else(|_| so_far.join(step)),
    })
}
