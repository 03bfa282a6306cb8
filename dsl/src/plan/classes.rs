//! Sorts rows into classes that agree on a set of params, so that work is planned once a class.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::request::Rows;

const SHIFT: f32 = (1 << 23) as f32;

/// A sorting of the rows. Rows in one class agree on `params`; rows in two may agree as well.
#[derive(Debug)]
pub struct Classes {
    pub params: u32,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    One,
    Some {
        of_row: Vec<u32>,
        /// The first row of each class.
        firsts: Vec<u32>,
    },
    /// Each of so many rows is its own class.
    Each(usize),
}

impl Classes {
    pub fn count(&self) -> usize {
        match &self.kind {
            Kind::One => 1,
            Kind::Some { firsts, .. } => firsts.len(),
            Kind::Each(rows) => *rows,
        }
    }

    #[inline]
    pub fn of_row(&self, row: usize) -> usize {
        match &self.kind {
            Kind::One => 0,
            Kind::Some { of_row, .. } => of_row[row] as usize,
            Kind::Each(_) => row,
        }
    }

    #[inline]
    pub fn first_row(&self, class: usize) -> usize {
        match &self.kind {
            Kind::Some { firsts, .. } => firsts[class] as usize,
            Kind::One | Kind::Each(_) => class,
        }
    }
}

/// Finds and remembers the classes for each set of params.
pub struct Classifier<'a> {
    rows: Rows<'a>,
    share: bool,
    known: RefCell<FxHashMap<u32, Rc<Classes>>>,
}

impl<'a> Classifier<'a> {
    pub fn new(rows: &Rows<'a>, share: bool) -> Self {
        Self { rows: *rows, share, known: RefCell::default() }
    }

    /// A class for every row.
    pub fn each(&self) -> Rc<Classes> {
        self.of(u32::MAX)
    }

    /// The classes for a set of params, a bit each.
    pub fn of(&self, params: u32) -> Rc<Classes> {
        if let Some(classes) = self.known.borrow().get(&params) {
            return classes.clone();
        }
        let classes = Rc::new(Classes { params, kind: self.find(params) });
        self.known.borrow_mut().insert(params, classes.clone());
        classes
    }

    pub fn row(&self, row: usize) -> &'a [f32] {
        self.rows.part(row, 1).values
    }

    pub fn param(&self, index: usize) -> impl Fn(usize) -> f32 {
        let (values, width) = (self.rows.values, self.rows.width());
        move |row| values[row * width + index]
    }

    fn find(&self, params: u32) -> Kind {
        let rows = self.rows.count;
        if params == 0 {
            return Kind::One;
        }
        if params == u32::MAX || !self.share {
            return Kind::Each(rows);
        }
        let last = params.ilog2();
        if params.is_power_of_two() {
            let value = self.param(last as usize);
            // Adding 2^23 leaves a whole number in the low bits, and lengths are small whole numbers.
            let whole = |row| (value(row) + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits());
            let most = (0..rows).try_fold(0, |most, row| {
                ((value(row) + SHIFT - SHIFT).to_bits() == value(row).to_bits())
                    .then(|| whole(row).max(most))
            });
            return match most.filter(|&most| most < 1 << 23) {
                Some(most) => by_key(rows, u64::from(most) + 1, |row| whole(row).into()),
                None => by_key(rows, u64::MAX, |row| value(row).to_bits().into()),
            };
        }
        let (a, b) = (self.of(params ^ 1 << last), self.of(1 << last));
        if matches!(a.kind, Kind::Each(_)) || matches!(b.kind, Kind::Each(_)) {
            return Kind::Each(rows);
        }
        let width = b.count() as u64;
        let key = |row| a.of_row(row) as u64 * width + b.of_row(row) as u64;
        by_key(rows, a.count() as u64 * width, key)
    }
}

/// Classes of rows with equal keys, all below `keys`. Sharing little is not worth its lookups.
fn by_key(rows: usize, keys: u64, key: impl Fn(usize) -> u64) -> Kind {
    const UNSEEN: u32 = u32::MAX;
    let direct = keys <= 4 * rows as u64 + 1024;
    if keys > rows as u64 && seem_distinct(rows, &key) {
        return Kind::Each(rows);
    }
    let mut firsts = Vec::new();
    let mut of_row = vec![0; rows];
    let mut note = |row: usize, class: &mut u32| {
        if *class == UNSEEN {
            *class = firsts.len() as u32;
            firsts.push(row as u32);
        }
        of_row[row] = *class;
        firsts.len() <= 1 + rows * 3 / 4
    };
    let shared = if direct {
        let mut listed = vec![UNSEEN; keys as usize];
        (0..rows).all(|row| note(row, &mut listed[key(row) as usize]))
    } else {
        let mut hashed = FxHashMap::default();
        (0..rows).all(|row| note(row, hashed.entry(key(row)).or_insert(UNSEEN)))
    };
    match firsts.len() {
        1 => Kind::One,
        _ if shared => Kind::Some { of_row, firsts },
        _ => Kind::Each(rows),
    }
}

/// Whether a sample has so few repeats that most rows must differ.
fn seem_distinct(rows: usize, key: impl Fn(usize) -> u64) -> bool {
    // If every key came twice, some 30 pairs would be expected in a sample of this size.
    let stride = rows.isqrt() / 4;
    if stride < 4 {
        return false;
    }
    let (mut seen, mut repeats) = (FxHashSet::default(), 0);
    for stratum in 0..rows / stride {
        // Neighbours, since a grid repeats its slow params in runs. Jitter, since it is periodic.
        let row = stratum * stride + (stratum.wrapping_mul(0x9e37_79b9) >> 8) % (stride - 1);
        repeats += [row, row + 1].into_iter().filter(|&row| !seen.insert(key(row))).count();
    }
    repeats < 12
}
