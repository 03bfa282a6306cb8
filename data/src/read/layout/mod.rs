//! A table's layout, worked out from its first rows: which column is which.
//!
//! `--columns` comes first, then the names, then the values. Two equal claims are refused.

mod columns;
mod guess;
mod header;
mod names;
mod prices;
mod profile;
mod time;
mod vocabulary;
mod zone;

pub use columns::Columns;
pub use header::roles_in;
pub use names::{Fit, Meaning, Role, is_listed, is_volume_side, mentions, words};
pub use profile::Content;
pub use zone::Stated;

use self::header::Header;
use self::profile::{Body, commonest};
use super::cell::{Dialect, Row, SampleRow};
use super::times::TimeLayout;
use super::{ReadOptions, Stamps};
use crate::{Message, Result};

#[derive(Debug, Default)]
pub struct Layout {
    /// One for every column. Those that have none are `column3` and so on.
    pub names: Vec<String>,
    /// Where the names are in the sample, and the first row of data after them.
    pub header: Option<usize>,
    pub body: usize,
    pub time: Option<TimeLayout>,
    pub zone: Stated,
    pub stamps: Stamps,
    /// Open, high and low. Each that is absent is made from the others.
    pub range: [Option<usize>; 3],
    pub close: usize,
    /// The columns that may be the volume, best first.
    pub volumes: Vec<(usize, Fit)>,
    /// The volume on upticks and on downticks, whose sum serves where there is no other.
    pub sides: Option<[usize; 2]>,
    pub adjusted: Option<usize>,
    pub symbol: Option<usize>,
    /// Every column that is read as numbers.
    pub numeric: Vec<usize>,
    /// How many cells a line must have, and how many it has with any empty ones at the end.
    pub width: usize,
    pub padded_width: usize,
    /// Whether the prices were told apart by their values.
    pub is_guessed: bool,
    /// Whether `--columns` names the close.
    pub is_chosen: bool,
    /// Whether `--symbol` chose among the columns.
    pub used_symbol: bool,
    pub is_foreign: bool,
    pub notes: Vec<Message>,
}

/// Infers each column's role from the sample.
struct Sniffer<'a> {
    body: Body<'a>,
    /// Empty where a column has none.
    names: Vec<String>,
    groups: Vec<String>,
    meanings: Vec<Option<Meaning>>,
    has_header: bool,
    /// What `--columns` says.
    columns: &'a Columns,
    chosen: Vec<(Role, usize)>,
    options: &'a ReadOptions,
    unit: &'static str,
}

impl Layout {
    /// `None` if the sample has no rows of data.
    pub fn of(
        sample: &[SampleRow],
        dialect: &Dialect,
        options: &ReadOptions,
    ) -> Result<Option<Self>> {
        let unsaid = Columns::default();
        let columns = options.columns.as_ref().unwrap_or(&unsaid);
        let Some(mut header) = Header::find(sample, dialect, columns) else { return Ok(None) };
        let body = Body::new(&sample[header.body..], header.names.len());
        let usual_width = commonest(body.rows.iter().map(|row| row.cells.width())).unwrap_or(0);
        if header.names.len() + 1 == usual_width && lacks_first_name(&header.names, &body) {
            header.names.insert(0, String::new());
            header.groups.insert(0, String::new());
        }
        let mut layout = Self { header: header.row, body: header.body, ..Self::default() };
        (layout.width, layout.padded_width) = match header.row {
            _ if !columns.listed.is_empty() => (usual_width, usual_width),
            Some(_) => {
                let named = header.names.iter().rposition(|name| !name.is_empty());
                (named.map_or(0, |last| last + 1), header.names.len())
            }
            None => (usual_width, usual_width),
        };

        let Header { mut names, mut groups, .. } = header;
        if !columns.listed.is_empty() {
            names.clone_from(&columns.listed);
        }
        names.resize(body.contents.len(), String::new());
        groups.resize(names.len(), String::new());
        let numbered = names.iter().enumerate().map(|(at, name)| match name.as_str() {
            "" => format!("column{}", at + 1),
            name => name.into(),
        });
        layout.names = numbered.collect();
        let sniffer = Sniffer {
            meanings: names.iter().map(|name| Meaning::of(name)).collect(),
            chosen: columns.resolve(&layout.names)?,
            has_header: layout.header.is_some(),
            unit: dialect.unit(),
            body,
            names,
            groups,
            columns,
            options,
        };
        layout.is_chosen = columns.settles(Role::Close);
        sniffer.time(&mut layout, dialect);
        layout.numeric = sniffer.numeric(layout.time);
        sniffer.prices(&mut layout)?;
        layout.symbol = sniffer.symbol(&layout);
        layout.settle_numeric();
        sniffer.check_time(&layout)?;
        Ok(Some(layout))
    }

    pub fn prices(&self) -> impl Iterator<Item = usize> + Clone + use<> {
        self.range.into_iter().flatten().chain([self.close])
    }

    /// A price column is read even if the sample shows only words in it, so that it gets the error.
    fn settle_numeric(&mut self) {
        self.numeric.retain(|&column| Some(column) != self.symbol);
        self.numeric.extend(self.prices().chain(self.adjusted));
        self.numeric.extend(self.volumes.iter().map(|&(column, _)| column));
        self.numeric.sort_unstable();
        self.numeric.dedup();
    }
}

/// R leaves out the name of the first column, and spaces part a date from its time of day. Either
/// way the names fit the cells only when moved along by one.
fn lacks_first_name(names: &[String], body: &Body<'_>) -> bool {
    let fits = |shift: usize| {
        names.iter().zip(&body.contents[shift..]).all(|(name, &content)| match Meaning::of(name) {
            Some(Meaning { role: Role::Time, .. }) if shift == 0 && content == Content::Number => {
                body.contents[1] != Content::Date
            }
            Some(Meaning { role, .. }) if Role::PRICES.contains(&role) => {
                content == Content::Number
            }
            _ => true,
        })
    };
    body.contents.len() > 1 && !fits(0) && fits(1)
}

impl Sniffer<'_> {
    fn chosen(&self, role: Role) -> Option<usize> {
        self.chosen.iter().find(|(chosen, _)| *chosen == role).map(|&(_, column)| column)
    }

    /// The columns that `--columns` does not mention.
    fn free(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.names.len()).filter(|&at| {
            let is_left_out = !self.columns.listed.is_empty() && self.names[at].is_empty();
            !is_left_out && self.chosen.iter().all(|&(_, column)| column != at)
        })
    }

    fn fit(&self, column: usize, role: Role) -> Option<Fit> {
        self.meanings[column].filter(|meaning| meaning.role == role).map(|meaning| meaning.fit)
    }

    /// The columns of numbers, with those that are empty so far. Other times are left out, since
    /// an `f32` cannot hold them, and so is a column that only numbers the rows.
    fn numeric(&self, time: Option<TimeLayout>) -> Vec<usize> {
        let is_time = |at: usize| {
            let is_used = |time: TimeLayout| time.columns().any(|(_, column)| column == at);
            time.is_some_and(is_used) || self.is_another_time(at, time)
        };
        let is_row_number = |at: usize| {
            at == 0
                && (self.names[0].is_empty() || self.fit(0, Role::Time).is_some())
                && self.body.contents[1..].contains(&Content::Number)
                && (self.has_header || time.is_some())
                && self.body.numbers(0).iter().all(|value| value.fract() == 0.0)
        };
        let is_numeric =
            |at: usize| matches!(self.body.contents[at], Content::Number | Content::Nothing);
        self.free().filter(|&at| is_numeric(at) && !is_time(at) && !is_row_number(at)).collect()
    }

    fn symbol(&self, layout: &Layout) -> Option<usize> {
        if self.columns.settles(Role::Symbol) {
            return self.chosen(Role::Symbol);
        }
        if !self.has_header {
            return (0..layout.close).find(|&at| self.body.contents[at] == Content::Words);
        }
        let filled = self.free().filter(|&at| self.body.filled(at).next().is_some());
        filled.filter_map(|at| Some((self.fit(at, Role::Symbol)?, at))).min().map(|(_, at)| at)
    }
}
