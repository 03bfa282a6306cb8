//! A word that may differ from row to row, held once for each class of rows.

use std::rc::Rc;

use super::classes::{Classes, Classifier, Kind};

#[derive(Clone, Debug)]
pub enum Field {
    Same(u32),
    ByClass(Rc<Classes>, Rc<Vec<u32>>),
}

impl Field {
    pub fn new(classes: Rc<Classes>, words: Vec<u32>) -> Self {
        match words[..] {
            [word] => Self::Same(word),
            _ => Self::ByClass(classes, Rc::new(words)),
        }
    }

    /// The bits of a param's values.
    pub fn param(classifier: &Classifier, index: u8) -> Self {
        let (classes, value) = (classifier.of(1 << index), classifier.param(index.into()));
        let words = (0..classes.count()).map(|class| value(classes.first_row(class)).to_bits());
        Self::new(classes.clone(), words.collect())
    }

    /// The params with which it may change.
    pub fn params(&self) -> u32 {
        match self {
            Self::Same(_) => 0,
            Self::ByClass(classes, _) => classes.params,
        }
    }

    /// Each class's word.
    pub fn words(&self) -> &[u32] {
        match self {
            Self::Same(word) => std::slice::from_ref(word),
            Self::ByClass(_, words) => words,
        }
    }

    pub fn max(&self) -> u32 {
        self.words().iter().copied().max().unwrap_or(0)
    }

    #[inline]
    pub fn at(&self, row: usize) -> u32 {
        match self {
            Self::Same(word) => *word,
            Self::ByClass(classes, words) => words[classes.of_row(row)],
        }
    }

    pub fn map(&self, mut f: impl FnMut(u32) -> u32) -> Self {
        match self {
            Self::Same(word) => Self::Same(f(*word)),
            Self::ByClass(classes, words) => {
                Self::new(classes.clone(), words.iter().map(|&word| f(word)).collect())
            }
        }
    }

    pub fn zip(&self, other: &Self, classifier: &Classifier, f: impl Fn(u32, u32) -> u32) -> Self {
        match (self, other) {
            (Self::Same(a), _) => other.map(|b| f(*a, b)),
            (_, Self::Same(b)) => self.map(|a| f(a, *b)),
            _ => {
                let classes = classifier.of(self.params() | other.params());
                let mut words = vec![0; classes.count()];
                self.spread(&classes, 0, words.iter_mut(), |place, a| *place = a);
                other.spread(&classes, 0, words.iter_mut(), |place, b| *place = f(*place, b));
                Self::new(classes, words)
            }
        }
    }

    /// Hands `put` a place and the word of each of `finer` from the class `first` on. The params of
    /// `finer` must include this field's.
    #[inline]
    pub fn spread<P>(
        &self,
        finer: &Classes,
        first: usize,
        places: impl Iterator<Item = P>,
        mut put: impl FnMut(P, u32),
    ) {
        let Self::ByClass(own, words) = self else {
            return places.for_each(|place| put(place, self.at(0)));
        };
        let words = &words[..];
        // The usual cases get loops with no choice inside.
        match (&own.kind, &finer.kind) {
            (Kind::Some { of_row, .. }, Kind::Each(_)) => {
                places
                    .zip(&of_row[first..])
                    .for_each(|(place, &class)| put(place, words[class as usize]));
            }
            (own_kind, kind)
                if own.params == finer.params
                    || matches!((own_kind, kind), (Kind::Each(_), Kind::Each(_))) =>
            {
                places.zip(&words[first..]).for_each(|(place, &word)| put(place, word));
            }
            _ => places
                .zip(first..)
                .for_each(|(place, class)| put(place, self.at(finer.first_row(class)))),
        }
    }
}

impl From<u32> for Field {
    fn from(word: u32) -> Self {
        Self::Same(word)
    }
}

impl From<&Field> for Field {
    fn from(field: &Field) -> Self {
        field.clone()
    }
}

/// An array of fields, from words and references to fields.
macro_rules! fields {
    ($($field:expr),* $(,)?) => { [$($crate::plan::field::Field::from($field)),*] };
}
pub(super) use fields;
