//! The memory that `calamine` will take to open a workbook, known before it does. It holds some
//! parts whole, and a failed allocation would end the process.

use std::io::{Cursor, Read};

use super::super::archive::{CHUNK, Zip, damaged};
use super::{FORMAT, SPARE_CELLS, too_many_cells};
use crate::Result;
use crate::bars::check_room;
use crate::error::input;
use crate::unwind::catch_panic;

/// Enough for a full sheet of bars with every cell as text.
const MOST_HELD: usize = 1 << 30;
/// Words in the names of the parts that are held, with the bytes that each tag in them takes.
const HELD: [(&str, usize); 5] =
    [("sharedstrings", 24), ("styles", 400), ("theme", 400), ("workbook", 100), (".rels", 100)];

/// For xlsx and xlsb.
pub fn check_parts(zip: &mut Zip, entries: &[(String, usize)]) -> Result<()> {
    let (mut held, mut chunk) = (0, Vec::new());
    for (name, at) in entries {
        let name = name.to_lowercase();
        let Some((_, bytes_a_tag)) = HELD.iter().find(|(word, _)| name.contains(word)) else {
            continue;
        };
        let mut part = zip.by_index(*at).map_err(damaged)?;
        while part.by_ref().take(CHUNK as u64).read_to_end(&mut chunk).map_err(damaged)? > 0 {
            let tags = match name.ends_with(".bin") {
                true => chunk.len() / 4,
                false => memchr::memchr_iter(b'<', &chunk).count(),
            };
            held += chunk.len() + tags * bytes_a_tag;
            if held > MOST_HELD {
                return Err(input!(
                    "its texts and styles would take over 1 GB, which is past the limit; save the \
                     bars as CSV"
                ));
            }
            chunk.clear();
        }
    }
    check_room(held, "its texts and styles; save the bars as CSV")
}

/// Every sheet of an xls file is held as the rectangle around its cells.
pub fn check_xls(content: &[u8]) -> Result<()> {
    /// The records that start with a row and a column.
    const CELLS: [u16; 8] = [0x0006, 0x00bd, 0x00d6, 0x00fd, 0x0203, 0x0204, 0x0205, 0x027e];
    const END_OF_SHEET: u16 = 0x000a;
    /// For a value, a formula, and the copy that is read.
    const BYTES_A_CELL: usize = 88;

    let mut stream = Vec::new();
    catch_panic(FORMAT, || {
        let mut file = cfb::CompoundFile::open(Cursor::new(content))?;
        file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?.read_to_end(&mut stream)
    })?;
    let word = |at: usize| Some(u16::from_le_bytes(*stream.get(at..)?.first_chunk()?));
    let (mut at, mut cells, mut extent) = (0, 0, [0_usize; 2]);
    while let Some((kind, length)) = word(at).zip(word(at + 2)) {
        if CELLS.contains(&kind) {
            let [row, column] = [4, 6].map(|offset| usize::from(word(at + offset).unwrap_or(0)));
            // One kind holds a run of cells, of six bytes each.
            extent = [extent[0].max(row + 1), extent[1].max(column + 1 + usize::from(length) / 6)];
        } else if kind == END_OF_SHEET {
            cells += std::mem::take(&mut extent).iter().product::<usize>();
        }
        at += 4 + usize::from(length);
    }
    let cells = cells + extent[0] * extent[1];
    if cells > content.len() + 8 * SPARE_CELLS {
        return Err(too_many_cells());
    }
    check_room(cells * BYTES_A_CELL, "its cells; save the bars as CSV")
}
