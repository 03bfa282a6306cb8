//! gzip, Zstandard and zip. Unpacking is many times quicker than parsing, so an archive is measured
//! first, and one past the limit is refused before any of it is kept.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;

use super::Collector;
use crate::error::input;
use crate::read::ReadOptions;
use crate::read::table::NUMBERS_A_BAR;
use crate::{Error, Result};

/// The most that archives may unpack to, in bytes for each bar of the limit.
const BYTES_A_BAR: usize = 256;
/// Bars pack to about a fifth of their size, and a row that is said over and over to far less.
const MOST_RATIO: usize = 250;
/// Allowed beyond that ratio.
const SPARE_BYTES: usize = 64 << 20;
pub const CHUNK: usize = 256 << 10;
/// Chunks in a row with no end of a row, which no table has.
const MOST_BLANK_CHUNKS: usize = 64;

pub type Zip = ZipArchive<Cursor<Bytes>>;

/// What all compressed files so far have unpacked to.
#[derive(Default)]
pub struct UnpackedSize {
    /// Their own size.
    pub packed: usize,
    pub bytes: usize,
    rows: usize,
}

impl UnpackedSize {
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes.saturating_sub(SPARE_BYTES) / MOST_RATIO > self.packed {
            return Err(input!(
                "it unpacks to over {MOST_RATIO} times its size, which is past the limit; if it \
                 does hold bars, save them with no compression"
            ));
        }
        Ok(())
    }

    /// Unpacks to the end, and returns the content if it is no longer than `most_held`.
    fn measure(
        &mut self,
        mut source: impl Read,
        most_held: usize,
        options: &ReadOptions,
    ) -> Result<Option<Vec<u8>>> {
        let (mut held, mut chunk) = (Some(Vec::new()), Vec::with_capacity(CHUNK));
        let (mut blank_chunks, mut is_json) = (0, None);
        loop {
            chunk.clear();
            if source.by_ref().take(CHUNK as u64).read_to_end(&mut chunk).map_err(damaged)? == 0 {
                return Ok(held);
            }
            let count = |mark| memchr::memchr_iter(mark, &chunk).count();
            let is_json = *is_json.get_or_insert_with(|| super::json::is_json(&chunk));
            let marks = if is_json { [b'[', b'{'] } else { [b'\n', b'\r'] };
            // Columns in JSON, and the cells of a workbook, run on without such marks.
            let cells = count(if is_json { b',' } else { b'<' });
            let rows = count(marks[0]).max(count(marks[1])).max(cells / NUMBERS_A_BAR);
            blank_chunks = if rows == 0 { blank_chunks + 1 } else { 0 };
            self.rows += rows;
            self.add(chunk.len())?;
            // Titles and headers are not bars, so the exact count is left to the reader.
            if self.rows > options.row_limit() + options.row_limit() / 1_000 + 100 {
                return Err(options.too_many_rows());
            }
            if blank_chunks > MOST_BLANK_CHUNKS || self.bytes / BYTES_A_BAR > options.row_limit() {
                let megabytes = self.bytes >> 20;
                return Err(input!(
                    "it unpacks to over {megabytes} MB, far more than its rows need, so it is past the limit"
                ));
            }
            held = held.filter(|held| held.len() + chunk.len() <= most_held);
            held.iter_mut().for_each(|held| held.extend_from_slice(&chunk));
        }
    }
}

pub fn damaged(cause: impl Display) -> Error {
    input!("cannot unpack it ({cause}); it may be damaged or cut short, so get or pack it again")
}

impl Collector<'_> {
    /// Content of up to a byte for each bar of the limit is unpacked only once.
    fn most_held(&self) -> usize {
        self.options.row_limit()
    }

    /// One stream, which `open` unpacks from its start.
    pub(super) fn compressed<R: Read>(
        &mut self,
        wrapper: &'static str,
        open: impl Fn() -> io::Result<R>,
    ) -> Result<()> {
        let open = || open().map_err(damaged);
        let held = self.unpacked.measure(open()?, self.most_held(), self.options)?;
        self.inside(wrapper, "", |this| match held {
            Some(held) => this.bytes(held.into()),
            None => this.stream(&mut open()?),
        })
    }

    pub(super) fn zip(&mut self, content: Bytes) -> Result<()> {
        let mut zip = Zip::new(Cursor::new(content.clone())).map_err(damaged)?;
        let names = zip.file_names_raw().map(|name| String::from_utf8_lossy(name).into_owned());
        let mut entries: Vec<(String, usize)> = names.zip(0..).collect();
        if entries.iter().any(|(name, _)| name.starts_with("xl/workbook.") || name == "content.xml")
        {
            #[cfg(feature = "xlsx")]
            return self.zipped_workbook(content, zip, &entries);
            #[cfg(not(feature = "xlsx"))]
            return Err(super::not_built_in());
        }
        entries.retain(|(name, _)| !name.ends_with('/'));
        let entries = self.choose(entries);
        let all_held = self.measure_entries(&mut zip, &entries, self.most_held())?;
        for ((name, index), held) in entries.iter().zip(all_held) {
            self.inside(", in zip", name, |this| match held {
                Some(held) => this.bytes(held.into()),
                None => this.stream(&mut zip.by_index(*index).map_err(damaged)?),
            })?;
        }
        Ok(())
    }

    pub(super) fn measure_entries(
        &mut self,
        zip: &mut Zip,
        entries: &[(String, usize)],
        mut budget: usize,
    ) -> Result<Vec<Option<Vec<u8>>>> {
        let measure = |(name, index): &(String, usize)| {
            let entry = zip.by_index(*index).map_err(damaged);
            let held = entry.and_then(|entry| self.unpacked.measure(entry, budget, self.options));
            let held = held.map_err(|error| error.within(&crate::text::printable(name)))?;
            budget -= held.as_ref().map_or(0, Vec::len);
            Ok(held)
        };
        entries.iter().map(measure).collect()
    }
}
