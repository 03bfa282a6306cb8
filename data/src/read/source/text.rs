//! Text files: their encoding, and whether they are JSON or lines of cells.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::lines::Splitter;
use super::{Collector, json, separator};
use crate::error::input;
use crate::read::cell::Dialect;
use crate::{Error, Result};

impl Collector<'_> {
    /// `source` gives the whole file, of which `head` is the start.
    pub(super) fn text(&mut self, head: &[u8], source: &mut dyn Read) -> Result<()> {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(head, false);
        let (head, encoding, _) = detector.guess(None, Utf8Detection::Allow).decode(head);
        if head.trim_end_matches('\0').contains('\0') {
            return Err(input!(
                "expected text, JSON, Parquet, Feather, a workbook, gzip, Zstandard or zip, found \
                 other binary data; if it is text in UTF-16 with no byte order mark, save it as UTF-8"
            ));
        }
        let start: String = head.trim_start().chars().take(9).collect();
        if ["<!doctype", "<html", "<?xml", "<table"]
            .iter()
            .any(|tag| start.to_lowercase().starts_with(tag))
        {
            return Err(input!(
                "expected bars, found a web page or XML; download the data again, or save it as CSV"
            ));
        }
        let mut source = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(source);
        if json::is_json(head.as_bytes()) {
            let mut content = Vec::new();
            source.read_to_end(&mut content).map_err(|cause| Error::from_io(&cause))?;
            return self.json(&String::from_utf8_lossy(&content));
        }
        let separator = separator::find(&head, self.options.decimal);
        let mut reader = self.reader(Dialect {
            description: format!(
                "text in {}, separated by {}",
                encoding.name(),
                separator::name(separator)
            ),
            separator: Some(separator),
            has_lines: true,
            ..Dialect::default()
        });
        Splitter::new(separator).read(&mut source, |line, row| reader.push(line, row))?;
        self.collect(reader)
    }
}
