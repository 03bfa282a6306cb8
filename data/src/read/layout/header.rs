//! Where the names are among a table's first rows, and where its data starts.

use super::Columns;
use super::names::{Meaning, Role};
use super::profile::{Content, commonest};
use crate::read::cell::{Cell, Dialect, Row, SampleRow};
use crate::text::printable;

pub struct Header {
    /// The row of names, if there is one.
    pub row: Option<usize>,
    /// The first row after it that holds data.
    pub body: usize,
    /// Empty where a column has none.
    pub names: Vec<String>,
    /// What the other rows of the header say about each column, such as its symbol.
    pub groups: Vec<String>,
}

fn figures(row: &SampleRow) -> usize {
    // A header's row of symbols, which are numbers on some exchanges.
    if ["ticker", "symbol"].iter().any(|name| row.cells.cell(0).text().eq_ignore_ascii_case(name)) {
        return 0;
    }
    row.cells.cells().filter(|&cell| Content::of(cell).is_figure()).count()
}

/// pandas writes `0,1,2,3` above columns that have no names.
fn is_numbering(row: &SampleRow) -> bool {
    let filled = row.cells.cells().skip_while(|&cell| cell == Cell::Empty);
    row.cells.filled_width() > 3
        && filled.enumerate().all(|(at, cell)| cell.text() == at.to_string())
}

/// The role of each cell of a row, if it were a header.
pub fn roles_in(row: &impl Row, columns: &Columns) -> Vec<Option<Role>> {
    let role = |cell: Cell<'_>| {
        let name = (Content::of(cell) == Content::Words).then(|| cell.text())?;
        columns.role_named(&name).or_else(|| Some(Meaning::of(&name)?.role))
    };
    row.cells().map(role).collect()
}

impl Header {
    /// `None` if no row holds data.
    pub fn find(sample: &[SampleRow], dialect: &Dialect, columns: &Columns) -> Option<Self> {
        let counts: Vec<usize> = sample.iter().map(figures).collect();
        let usual = commonest(counts.iter().copied().filter(|&count| count > 0))?;
        let is_data = |row: usize| 2 * counts[row] > usual && !is_numbering(&sample[row]);
        let named = if dialect.has_names {
            Some(0)
        } else {
            let distinct_roles = |row: usize| {
                let mut roles: Vec<_> =
                    roles_in(&sample[row].cells, columns).into_iter().flatten().collect();
                roles.sort_by_key(|&role| role as u8);
                roles.dedup();
                let has_price = roles.iter().any(|role| Role::PRICES.contains(role));
                if has_price { roles.len() } else { 0 }
            };
            let rows = (0..sample.len()).rev().filter(|&row| !is_data(row));
            let best = rows.map(|row| (row, distinct_roles(row))).max_by_key(|&(_, roles)| roles);
            best.filter(|&(_, roles)| roles >= 2).map(|(row, _)| row)
        };
        let first_data = |from: usize| (from..sample.len()).find(|&row| is_data(row));
        let body = first_data(named.map_or(0, |row| row + 1))?;
        // Names that mean nothing here still make a header, if there is one over each number.
        let row = named.or_else(|| {
            let data = &sample[body].cells;
            let numbers = || (0..data.width()).filter(|&at| Content::of(data.cell(at)).is_figure());
            let covers = |row: &usize| {
                let is_name = |at| Content::of(sample[*row].cells.cell(at)) == Content::Words;
                numbers().all(|at| is_name(at) || (at == 0 && data.width() > 1))
            };
            let has_price =
                |row: &usize| roles_in(&sample[*row].cells, columns).contains(&Some(Role::Close));
            let above = (body.saturating_sub(3)..body).rev().filter(covers);
            above.clone().find(has_price).or(above.clone().next())
        });
        let mut header = Self { row, body, names: Vec::new(), groups: Vec::new() };
        if let Some(row) = row {
            header.read_names(sample, row, dialect);
        }
        Some(header)
    }

    fn read_names(&mut self, sample: &[SampleRow], row: usize, dialect: &Dialect) {
        let texts = |row: &SampleRow| -> Vec<String> {
            row.cells.cells().map(|cell| printable(&cell.text()).trim().into()).collect()
        };
        self.names = texts(&sample[row]);
        if dialect.separator == Some(b' ') {
            let is_half = |name: &String| name.trim_end_matches('.').eq_ignore_ascii_case("adj");
            while let Some(at) = self.names.windows(2).position(|pair| is_half(&pair[0])) {
                let second = self.names.remove(at + 1);
                self.names[at] = format!("{} {second}", self.names[at]);
            }
        }
        self.groups = vec![String::new(); self.names.len()];
        let above = row.checked_sub(1).filter(|&above| sample[above].line + 1 == sample[row].line);
        for other in (row + 1..self.body).take(2).chain(above) {
            if figures(&sample[other]) > 0 {
                continue;
            }
            let mut spanning = String::new();
            let texts = texts(&sample[other]);
            let is_title = sample[other].cells.filled_width() < 2;
            for (at, (name, group)) in self.names.iter_mut().zip(&mut self.groups).enumerate() {
                let text = texts.get(at).map_or("", String::as_str);
                if name.is_empty() && Meaning::of(text).is_some() {
                    *name = text.into();
                } else if group.is_empty() && !is_title {
                    // A cell above that is merged over several columns is stored in the first.
                    if !text.is_empty() || other > row {
                        spanning = text.into();
                    }
                    group.clone_from(&spanning);
                }
            }
        }
    }
}
