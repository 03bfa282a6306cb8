//! Every format as tables. A file's content tells its format, and its name plays no part.

mod archive;
#[cfg(feature = "columnar")]
mod arrow;
mod folder;
mod json;
mod lines;
mod separator;
mod text;
#[cfg(feature = "xlsx")]
mod workbook;

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use bytes::Bytes;
use flate2::bufread::MultiGzDecoder;

use super::ReadOptions;
use super::cell::Dialect;
use super::report::Remarks;
use super::sampler::TableReader;
use super::table::Table;
use crate::error::input;
use crate::text::quote;
use crate::{Error, Mention, Result, message};

/// Enough of a file to tell its format, its encoding and its separator.
const HEAD: u64 = 256 << 10;
/// How deep folders and archives may lie in one another.
const DEEPEST: usize = 8;

/// The first bytes of formats that are not read, so that the refusal can name them.
const OTHER_FORMATS: [(usize, &[u8], &str); 11] = [
    (257, b"ustar", "a tar archive"),
    (0, b"7z\xbc\xaf", "a 7-Zip archive"),
    (0, b"Rar!\x1a", "a RAR archive"),
    (0, b"\xfd7zXZ", "an xz archive"),
    (4, b"1AY&SY", "a bzip2 archive"),
    (0, b"%PDF", "a PDF document"),
    (0, b"SQLite format", "an SQLite database"),
    (0, b"\x89HDF", "an HDF5 file"),
    (0, b"FEA1", "Feather of version 1"),
    (0, b"\xff\xfe\0\0", "text in UTF-32"),
    (0, b"\0\0\xfe\xff", "text in UTF-32"),
];

/// Gathers the tables of a file, a folder or an archive.
pub struct Collector<'a> {
    options: &'a ReadOptions,
    pub tables: Vec<Table>,
    pub remarks: Remarks,
    /// The name of what is being read, within the user's folder or archive.
    label: String,
    /// The folders and archives around it, as they end its description.
    wrappers: Vec<&'static str>,
    rows: usize,
    unpacked: archive::UnpackedSize,
    /// Why the first file with no rows of data had none.
    first_empty: Option<Error>,
    /// Whether `--symbol` chose among files or sheets.
    used_symbol: bool,
}

impl<'a> Collector<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            tables: Vec::new(),
            remarks: Remarks::default(),
            label: String::new(),
            wrappers: Vec::new(),
            rows: 0,
            unpacked: archive::UnpackedSize::default(),
            first_empty: None,
            used_symbol: false,
        }
    }

    pub fn path(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() {
            return self.folder(path);
        }
        self.stream(&mut File::open(path).map_err(|cause| Error::from_io(&cause))?)
    }

    pub fn bytes(&mut self, content: Bytes) -> Result<()> {
        // What comes out of an archive is measured against that archive.
        if self.wrappers.iter().all(|wrapper| wrapper.is_empty()) {
            self.unpacked.packed += content.len();
        }
        match Packing::of(&content)? {
            None => self.stream(&mut &content[..]),
            Some(Packing::Gzip) => {
                self.compressed(", in gzip", || Ok(MultiGzDecoder::new(&content[..])))
            }
            #[cfg(feature = "columnar")]
            Some(Packing::Zstandard) => {
                self.compressed(", in Zstandard", || zstd::Decoder::with_buffer(&content[..]))
            }
            Some(Packing::Zip) => self.zip(content),
            #[cfg(feature = "columnar")]
            Some(Packing::Columnar) => self.columnar(content),
            #[cfg(feature = "xlsx")]
            Some(Packing::OldWorkbook) => self.old_workbook(content),
            #[cfg(not(all(feature = "columnar", feature = "xlsx")))]
            Some(_) => Err(not_built_in()),
        }
    }

    /// Streams text. The other formats need random access, so they are held in memory.
    fn stream(&mut self, source: &mut dyn Read) -> Result<()> {
        let mut head = Vec::new();
        source.take(HEAD).read_to_end(&mut head).map_err(|cause| Error::from_io(&cause))?;
        if Packing::of(&head)?.is_some() {
            source.read_to_end(&mut head).map_err(|cause| Error::from_io(&cause))?;
            return self.bytes(head.into());
        }
        self.text(&head, &mut Cursor::new(&head).chain(source))
    }

    /// Reads something that lies in a folder or an archive. `name` is empty if it has none.
    fn inside(
        &mut self,
        wrapper: &'static str,
        name: &str,
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.wrappers.len() == DEEPEST {
            return Err(input!("folders and archives lie more than {DEEPEST} deep; unpack them"));
        }
        let name = crate::text::printable(name);
        let joint = if self.label.is_empty() || name.is_empty() { "" } else { "/" };
        let label = format!("{}{joint}{name}", self.label);
        let outer = std::mem::replace(&mut self.label, label);
        self.wrappers.push(wrapper);
        let outcome = read(self);
        self.wrappers.pop();
        self.label = outer;
        outcome.map_err(|error| error.within(&name))
    }

    fn reader(&self, mut dialect: Dialect) -> TableReader<'a> {
        dialect.description.extend(self.wrappers.iter().rev().copied());
        TableReader::new(&self.label, dialect, self.options, self.options.row_limit() - self.rows)
    }

    fn collect(&mut self, mut reader: TableReader<'_>) -> Result<()> {
        match reader.finish()? {
            Some(table) => self.keep(table),
            None => {
                self.first_empty.get_or_insert_with(|| reader.nothing_found().within(&self.label));
                self.remarks.passed_over.add(|| quote(&self.label));
            }
        }
        Ok(())
    }

    fn keep(&mut self, table: Table) {
        self.rows += table.lines.len();
        self.used_symbol |= table.layout.used_symbol || table.layout.symbol.is_some();
        self.tables.push(table);
    }

    /// One or more tables.
    pub fn finish(mut self) -> Result<(Vec<Table>, Remarks)> {
        if self.tables.is_empty() {
            return Err(self.first_empty.unwrap_or_else(|| input!("it holds no files of bars")));
        }
        if let Some(symbol) = self.options.symbol.as_ref().filter(|_| !self.used_symbol) {
            let symbol = quote(symbol);
            self.remarks.warn(message!(
                Mention::named("symbol"),
                " changed nothing: no column or file is named for {symbol}"
            ));
        }
        Ok((self.tables, self.remarks))
    }
}

/// The formats other than text.
enum Packing {
    Gzip,
    Zstandard,
    /// Also the newer workbooks.
    Zip,
    Columnar,
    OldWorkbook,
}

impl Packing {
    fn of(head: &[u8]) -> Result<Option<Self>> {
        let has =
            |at: usize, mark: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(mark));
        if let Some((.., name)) = OTHER_FORMATS.iter().find(|(at, mark, _)| has(*at, mark)) {
            return Err(input!(
                "it is {name}, which cannot be read; unpack it, or save the bars as CSV, JSON, \
                 Parquet or xlsx"
            ));
        }
        Ok(match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a frame to skip, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Self::Zstandard)
            }
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::OldWorkbook),
            _ if has(0, b"PAR1") || has(0, b"ARROW1") || has(0, &[0xff; 4]) => Some(Self::Columnar),
            _ => None,
        })
    }
}

#[cfg(not(all(feature = "columnar", feature = "xlsx")))]
fn not_built_in() -> Error {
    input!("this build reads no Parquet, Feather, Zstandard or workbooks; turn on their features")
}
