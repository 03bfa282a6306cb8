//! Which files of a folder or an archive are read.

use std::fs;
use std::path::{Path, PathBuf};

use super::Collector;
use crate::read::layout::{is_listed, mentions};
use crate::text::quote;
use crate::{Error, Result};

/// What lies beside bars and never holds them. Anything else must be readable, so that a damaged
/// file cannot become a silent gap.
const OTHER_ENDINGS: &str = "md rst pdf doc docx htm html url png jpg jpeg gif svg py ipynb r sh \
    bat toml yaml yml ini log checksum sha256 md5 crc lock part crdownload tmp bak dsl obp";
const OTHER_STEMS: &str =
    "readme license licence changelog thumbs _success _metadata _common_metadata";

impl Collector<'_> {
    pub(super) fn folder(&mut self, path: &Path) -> Result<()> {
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let entries: Vec<PathBuf> = entries.map_err(|cause| Error::from_io(&cause))?;
        let named = entries.into_iter().map(|path| {
            (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path)
        });
        // Opening a pipe would wait for ever.
        let is_special =
            |path: &Path| path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
        for (name, path) in self.choose(named.filter(|(_, path)| !is_special(path)).collect()) {
            self.inside("", &name, |this| this.path(&path))?;
        }
        Ok(())
    }

    /// The entries to read, by name. If some are named for the wanted symbol, only those.
    pub(super) fn choose<T>(&mut self, mut entries: Vec<(String, T)>) -> Vec<(String, T)> {
        let is_hidden = |part: &str| {
            (part.starts_with('.') && part != "." && part != "..")
                || part.starts_with("~$")
                || part == "__MACOSX"
        };
        entries.retain(|(name, _)| !name.split('/').any(is_hidden));
        entries.sort_by_cached_key(|(name, _)| natural_key(name));
        entries.retain(|(name, _)| {
            let file = name.rsplit('/').next().unwrap_or_default().to_lowercase();
            let (stem, ending) = file.rsplit_once('.').unwrap_or((&file, ""));
            let is_other = is_listed(OTHER_ENDINGS, ending) || is_listed(OTHER_STEMS, stem);
            if is_other {
                self.remarks.passed_over.add(|| quote(name));
            }
            !is_other
        });
        if let Some(symbol) = &self.options.symbol
            && entries.iter().any(|(name, _)| mentions(name, symbol))
        {
            entries.retain(|(name, _)| mentions(name, symbol));
            self.used_symbol = true;
        }
        entries
    }
}

/// Sorts `part2` before `part10`.
fn natural_key(name: &str) -> Vec<u8> {
    let runs =
        name.as_bytes().chunk_by(|one, other| one.is_ascii_digit() == other.is_ascii_digit());
    let padded = runs.flat_map(|run| {
        let padding = if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 };
        std::iter::repeat_n(b'0', padding).chain(run.iter().copied())
    });
    padded.collect()
}
