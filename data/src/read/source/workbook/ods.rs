//! The cells of OpenDocument spreadsheets, as a stream.
//!
//! The format says how often a row or a cell repeats, and `calamine` would hold every copy.

use std::fmt::Display;
use std::io::{BufReader, Read};

use calamine::Data;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::super::archive::{Zip, damaged};
use super::excel::cell;
use super::{FORMAT, PushRow};
use crate::read::cell::{OwnedCell, Value};
use crate::read::sampler::MAX_COLUMNS;
use crate::unwind::unreadable;
use crate::{Error, Result};

const SHEET: &str = "table:table";
const ROW: &str = "table:table-row";
const CELLS: [&str; 2] = ["table:table-cell", "table:covered-table-cell"];

pub struct Ods<'a> {
    xml: Reader<BufReader<Box<dyn Read + 'a>>>,
}

fn broken(cause: impl Display) -> Error {
    unreadable(FORMAT, cause)
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<Option<String>> {
    let found = tag.try_get_attribute(name).map_err(broken)?;
    let value = found
        .map(|it| Ok(it.normalized_value(XmlVersion::default()).map_err(broken)?.into_owned()));
    value.transpose()
}

fn repeats(tag: &BytesStart<'_>, name: &str) -> Result<u32> {
    attribute(tag, name)?.map_or(Ok(1), |count| count.parse().map_err(broken))
}

impl<'a> Ods<'a> {
    /// `content` is the place of `content.xml`.
    pub fn open(zip: &'a mut Zip, content: usize) -> Result<Self> {
        let source: Box<dyn Read> = Box::new(zip.by_index(content).map_err(damaged)?);
        let mut xml = Reader::from_reader(BufReader::new(source));
        xml.config_mut().expand_empty_elements = true;
        Ok(Self { xml })
    }

    pub fn names(&mut self) -> Result<Vec<String>> {
        let names = std::iter::from_fn(|| self.next_sheet().transpose());
        let names: Vec<String> = names.collect::<Result<_>>()?;
        if names.is_empty() { Err(broken("it has no sheets")) } else { Ok(names) }
    }

    fn next_sheet(&mut self) -> Result<Option<String>> {
        let mut buffer = Vec::new();
        loop {
            buffer.clear();
            match self.xml.read_event_into(&mut buffer).map_err(broken)? {
                Event::Start(tag) if tag.name().as_ref() == SHEET => {
                    return Ok(Some(attribute(&tag, "table:name")?.unwrap_or_default()));
                }
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// The next event within an element, which the file must not end in.
    fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Event<'b>> {
        buffer.clear();
        match self.xml.read_event_into(buffer).map_err(broken)? {
            Event::Eof => Err(broken("a sheet has no end")),
            event => Ok(event),
        }
    }

    /// Sheets must be asked for in their order.
    pub fn read(&mut self, sheet: &str, push: PushRow<'_>) -> Result<()> {
        while self.next_sheet()?.is_some_and(|name| name != sheet) {}
        let (mut buffer, mut cells) = (Vec::new(), Vec::new());
        let (mut rows, mut column) = (1..1_u32, 0);
        loop {
            match self.next(&mut buffer)? {
                Event::Start(tag) if tag.name().as_ref() == ROW => {
                    let count = repeats(&tag, "table:number-rows-repeated")?;
                    (rows, column) = (rows.end..rows.end.saturating_add(count), 0);
                    cells.clear();
                }
                Event::Start(tag) if CELLS.contains(&tag.name().as_ref()) => {
                    let count = repeats(&tag, "table:number-columns-repeated")? as usize;
                    let (value, end) = (self.value(&tag)?, (column + count).min(MAX_COLUMNS));
                    if value != Value::Empty {
                        cells.resize(column, Value::Empty);
                        cells.resize(end, value);
                    }
                    column = end;
                }
                Event::End(tag) if tag.name().as_ref() == ROW && !cells.is_empty() => {
                    rows.clone().try_for_each(|row| push(row, &cells))?;
                }
                Event::End(tag) if tag.name().as_ref() == SHEET => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads to the end of the cell that `tag` starts.
    fn value(&mut self, tag: &BytesStart<'_>) -> Result<OwnedCell> {
        let text = self.text()?;
        let get = |name| attribute(tag, name);
        Ok(cell(&if get("calcext:value-type")?.is_some_and(|kind| kind == "error") {
            Data::Empty
        } else if let Some(number) = get("office:value")? {
            Data::Float(number.parse().map_err(broken)?)
        } else if let Some(time) = get("office:date-value")? {
            Data::DateTimeIso(time)
        } else if let Some(clock) = get("office:time-value")? {
            Data::DurationIso(clock)
        } else {
            Data::String(get("office:string-value")?.filter(|it| !it.is_empty()).unwrap_or(text))
        }))
    }

    /// What a cell shows, less any comment on it.
    fn text(&mut self) -> Result<String> {
        let (mut buffer, mut text, mut depth) = (Vec::new(), String::new(), 0_usize);
        loop {
            match self.next(&mut buffer)? {
                Event::Start(tag) if tag.name().as_ref() == "office:annotation" => {
                    self.xml.read_to_end_into(tag.name(), &mut Vec::new()).map_err(broken)?;
                }
                Event::Start(tag) => {
                    let is_space = ["text:p", "text:s", "text:tab", "text:line-break"];
                    text.extend(is_space.contains(&tag.name().as_ref()).then_some(' '));
                    depth += 1;
                }
                Event::End(_) if depth == 0 => return Ok(text),
                Event::End(_) => depth -= 1,
                Event::Text(part) => text += &part.xml10_content(),
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", name.xml10_content());
                    text += &quick_xml::escape::unescape(&entity).map_err(broken)?;
                }
                _ => {}
            }
        }
    }
}
