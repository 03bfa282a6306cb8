//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::{PathPersistError, TempPath};

use crate::{Error, Result};

const DRAFT_PREFIX: &str = ".warpsweep-";
const DRAFT_SUFFIX: &str = ".part";

/// A buffered file that takes its name only on [`commit`](Self::commit). Dropped before that, it
/// leaves whatever was there untouched.
///
/// Create it before long work, so that a wrong path is reported at once.
#[derive(Debug)]
pub struct AtomicFile {
    writer: BufWriter<File>,
    /// Absent for a pipe or a device, which renaming would replace instead of feeding.
    draft: Option<TempPath>,
    path: PathBuf,
}

impl AtomicFile {
    /// Removes the drafts that killed processes left in a folder. A live one is locked.
    pub fn clear_dead_drafts(folder: &Path) {
        let is_draft = |name: &str| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX);
        // They only waste room, so no failure here is a reason to stop.
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(is_draft)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && let Ok(draft) = File::options().write(true).open(entry.path())
                && draft.try_lock().is_ok()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    /// Starts a draft beside `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open(path).map_err(|cause| Error::io("write", path, &cause))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|found| !found.is_file()) {
            let file = File::options().write(true).open(path)?;
            return Ok(Self { writer: BufWriter::new(file), draft: None, path: path.into() });
        }
        // A symbolic link keeps pointing at the file.
        let path = if existing.is_some() { fs::canonicalize(path)? } else { path.into() };
        let folder = path.parent().ok_or(ErrorKind::InvalidFilename)?;
        // An ordinary open follows the umask, where a temporary file would be private.
        let (file, draft) = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .make_in(folder, locked)?
            .into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), draft: Some(draft), path })
    }

    /// Puts the content on disk and gives it its name.
    pub fn commit(self) -> Result<()> {
        self.finish(|draft, path| draft.persist(path))
    }

    /// The same, unless a file has taken the name meanwhile.
    pub fn commit_new(self) -> Result<()> {
        self.finish(|draft, path| draft.persist_noclobber(path))
    }

    fn finish(mut self, name: fn(TempPath, &Path) -> Result<(), PathPersistError>) -> Result<()> {
        let failed = |cause: io::Error| Error::io("write", &self.path, &cause);
        self.writer.flush().map_err(failed)?;
        let Some(draft) = self.draft else { return Ok(()) };
        self.writer.get_ref().sync_all().map_err(failed)?;
        name(draft, &self.path).map_err(|refusal| failed(refusal.error))
    }
}

fn locked(draft: &Path) -> io::Result<File> {
    let file = File::create_new(draft)?;
    // Where there are no locks, no draft is taken for dead either.
    let _ = file.lock();
    // One that was cleared before it was locked is made again, under another name.
    if draft.exists() { Ok(file) } else { Err(ErrorKind::AlreadyExists.into()) }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes `path` whole, or not at all if `fill` fails.
pub fn write_atomically(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut AtomicFile) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let mut file = AtomicFile::create(path)?;
    fill(&mut file).map_err(|cause| Error::io("write", path, &cause))?;
    file.commit()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        write_atomically(&path, |file| file.write_all(b"old")).unwrap();
        let failure = write_atomically(&path, |file| {
            file.write_all(b"new")?;
            Err(io::Error::other("disk full"))
        });
        assert!(!failure.unwrap_err().is_input());
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_live_draft_is_not_cleared_and_a_new_file_replaces_none() {
        let folder = tempfile::tempdir().unwrap();
        let (path, dead) = (folder.path().join("a"), folder.path().join(".warpsweep-dead.part"));
        let [first, second] = [(); 2].map(|()| AtomicFile::create(&path).unwrap());
        fs::write(&dead, "").unwrap();
        AtomicFile::clear_dead_drafts(folder.path());
        first.commit_new().unwrap();
        assert!(!dead.exists() && second.commit_new().is_err());
    }

    #[test]
    fn a_wrong_path_is_the_inputs_fault() {
        let folder = tempfile::tempdir().unwrap();
        assert!(AtomicFile::create(folder.path().join("missing/out.csv")).unwrap_err().is_input());
        assert!(AtomicFile::create(folder.path()).unwrap_err().is_input());
    }
}
