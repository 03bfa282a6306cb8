//! A folder of files that clients name. No name reaches outside it.

use std::fs::{self, File, Metadata};
use std::path::PathBuf;

use data::AtomicFile;
use dsl::words::clip;

use crate::fault::{Fault, Result, fault};

/// File systems allow 255, and an extension may be added.
const MAX_NAME_BYTES: usize = 200;

pub struct Folder(PathBuf);

/// While it lives, no other thread or server changes the folder.
pub struct Turn<'a> {
    folder: &'a Folder,
    _lock: File,
}

impl Folder {
    pub fn open(path: PathBuf) -> Result<Self> {
        fs::create_dir_all(&path).map_err(|cause| Fault::io("make", &path, &cause))?;
        AtomicFile::clear_dead_drafts(&path);
        Ok(Self(path))
    }

    fn entries(&self) -> Result<impl Iterator<Item = (String, Metadata)> + use<>> {
        let entries = fs::read_dir(&self.0).map_err(|cause| Fault::io("read", &self.0, &cause))?;
        Ok(entries.flatten().filter_map(|entry| {
            Some((entry.file_name().into_string().ok()?, fs::metadata(entry.path()).ok()?))
        }))
    }

    /// What a client can name, in the order of the alphabet.
    pub fn list(&self) -> Result<Vec<(String, Metadata)>> {
        let mut all: Vec<_> = self.entries()?.filter(|(name, _)| check(name).is_ok()).collect();
        all.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
        Ok(all)
    }

    /// Where the file of this name and ending is, or would be.
    pub fn path(&self, name: &str, ending: &str) -> Result<PathBuf> {
        check(name).map_err(|why| fault!(Input, "`{}` cannot be a name: {why}", clip(name)))?;
        Ok(self.0.join([name, ending].concat()))
    }

    pub fn turn(&self) -> Result<Turn<'_>> {
        let path = self.0.join(".lock");
        let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Turn { folder: self, _lock: lock.map_err(|cause| Fault::io("lock", &path, &cause))? })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        // A rename outlasts a power cut only once its folder is on disk. Windows has no such call.
        let _ = File::open(&self.folder.0).and_then(|folder| folder.sync_all());
    }
}

/// The same rules on every system, so that a folder can be copied to any.
fn check(name: &str) -> Result<(), String> {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = ["com", "lpt"].iter().any(|port| {
        stem.strip_prefix(port).is_some_and(|rest| matches!(rest.as_bytes(), [b'0'..=b'9']))
    });
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        Err(format!("expected 1 to {MAX_NAME_BYTES} bytes, found {}", name.len()))
    } else if name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c)) {
        Err(r#"it may not hold / \ : * ? " < > | or a control character"#.into())
    } else if name.trim_matches(['.', ' ']) != name {
        Err("it may not start or end with a dot or a space".into())
    } else if is_port || ["con", "prn", "aux", "nul"].contains(&&*stem) {
        Err("Windows keeps it for a device".into())
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_plain_file_on_any_system() {
        for name in ["a", "Trend (v2) 50%", "趋势.csv.gz", "console", "com10"] {
            assert_eq!(check(name), Ok(()), "{name}");
        }
        let long = "a".repeat(MAX_NAME_BYTES + 1);
        for name in [
            "", ".", "..", "../a", "a/b", "a\\b", "C:a", ".lock", "a.", "a\0", "NUL.csv", "com1",
            &long,
        ] {
            assert!(check(name).is_err(), "{name}");
        }
    }
}
