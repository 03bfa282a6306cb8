//! What a column's name says it holds.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::vocabulary::{ADJUSTED, DERIVED, FILLERS, NAMES, NOT_THE_OPENING, SIDES};

/// The part that a column plays in a bar.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Open,
    High,
    Low,
    Close,
    Volume,
    AdjustedClose,
    Time,
    /// The time of day, beside a date.
    Clock,
    Symbol,
}

impl Role {
    pub const PRICES: [Self; 4] = [Self::Open, Self::High, Self::Low, Self::Close];

    /// As `--columns` takes it.
    pub fn key(self) -> &'static str {
        ["open", "high", "low", "close", "volume", "adj_close", "time", "clock", "symbol"]
            [self as usize]
    }
}

/// How well a name fits its role, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// `close`, `open_time`.
    Exact,
    /// `Closing price`, `Schlusskurs`.
    Usual,
    /// With other words: `AAPL.Close`, `Volume BTC`.
    Qualified,
    /// Serves where there is nothing better: `Last`, `close_time`.
    Loose,
    /// `Price`.
    Vague,
    /// `Adj Open`.
    Adjusted,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Meaning {
    pub role: Role,
    pub fit: Fit,
    /// In a language other than English.
    pub is_foreign: bool,
}

static MEANINGS: LazyLock<HashMap<String, Meaning>> = LazyLock::new(|| {
    let mut meanings = HashMap::new();
    for (role, fit, english, foreign) in NAMES {
        for (names, is_foreign) in [(english, false), (foreign, true)] {
            for name in names.split_whitespace() {
                meanings.entry(key(&words(name))).or_insert(Meaning { role, fit, is_foreign });
            }
        }
    }
    meanings
});

/// A name's words in plain lower-case letters: `timeOpen` and `<TIME_OPEN>` give the same.
pub fn words(name: &str) -> Vec<String> {
    const LONGEST: usize = 200;
    let name: String = name.chars().take(LONGEST).collect();
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in deunicode::deunicode(&name.replace('%', " pct ")).chars() {
        if previous.is_ascii_lowercase() && letter.is_ascii_uppercase() {
            spaced.push(' ');
        }
        // Transliteration writes the Russian soft and hard signs as quotes.
        if !(previous.is_ascii_alphabetic() && matches!(letter, '\'' | '"')) {
            spaced.push(if letter.is_ascii_alphanumeric() { letter } else { ' ' });
            previous = letter;
        }
    }
    spaced.split_whitespace().map(str::to_ascii_lowercase).collect()
}

/// Whether `text` has `part` as whole words: `BTC-USD` is in `Close_btcusd`, and `A` not in `AAPL`.
pub fn mentions(text: &str, part: &str) -> bool {
    let (words, part) = (words(text), words(part).concat());
    (0..words.len())
        .any(|start| (start..words.len()).any(|end| words[start..=end].concat() == part))
}

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Whether a column holds the volume of one side, as `Up` does.
pub fn is_volume_side(name: &str) -> bool {
    SIDES.as_flattened().iter().any(|names| is_listed(names, &words(name).concat()))
}

fn key(words: &[String]) -> String {
    // An umlaut may be spelt out.
    words.concat().replace("ae", "a").replace("oe", "o").replace("ue", "u")
}

impl Meaning {
    pub fn of(name: &str) -> Option<Self> {
        let mut words = words(name);
        // Some services number their fields: `1. open`.
        if words.len() > 1 && words[0].len() == 1 && words[0].parse::<u8>().is_ok() {
            words.remove(0);
        }
        let has = |words: &[String], list| words.iter().any(|word| is_listed(list, word));
        if let Some(&meaning) = MEANINGS.get(&key(&words)) {
            return Some(meaning);
        }
        let is_adjusted = has(&words, ADJUSTED);
        let is_priced = has(&words, FILLERS);
        words.retain(|word| !is_listed(FILLERS, word) && !is_listed(ADJUSTED, word));
        let meaning = match MEANINGS.get(&key(&words)) {
            Some(&meaning) => Self { fit: meaning.fit.max(Fit::Usual), ..meaning },
            None if words.is_empty() && is_priced => {
                Self { role: Role::Close, fit: Fit::Vague, is_foreign: false }
            }
            None => match Self::of_one_word(&words).or_else(|| Self::of_short(name, &words))? {
                time @ Self { role: Role::Time, .. } if has(&words, NOT_THE_OPENING) => {
                    Self { fit: Fit::Loose, ..time }
                }
                Self { role, .. } if role != Role::Time && has(&words, DERIVED) => return None,
                meaning => meaning,
            },
        };
        Some(match meaning.role {
            Role::Close if is_adjusted => Self { role: Role::AdjustedClose, ..meaning },
            _ if is_adjusted => Self { fit: Fit::Adjusted, ..meaning },
            _ => meaning,
        })
    }

    /// The meaning of the one word that has any.
    fn of_one_word(words: &[String]) -> Option<Self> {
        let is_quote_side = words.len() == 2 && is_listed("bid ask mid", &words[0]);
        let known = words.iter().filter(|word| word.len() > 2 || is_quote_side);
        let found: Vec<Self> = known
            .filter_map(|word| MEANINGS.get(&key(std::slice::from_ref(word))).copied())
            .filter(|meaning| meaning.role != Role::Symbol && meaning.fit < Fit::Vague)
            .collect();
        // `Open time` is a time and `Close volume` a volume, but `High-Low` is neither price.
        let of_role = |role| found.iter().find(|meaning| meaning.role == role);
        let meaning = of_role(Role::Time).or(of_role(Role::Volume)).or_else(|| {
            found.first().filter(|first| found.iter().all(|other| other.role == first.role))
        })?;
        Some(Self { fit: meaning.fit.max(Fit::Qualified), ..*meaning })
    }

    /// A price's name cut short with a point, as in `Eröffn.`, if it starts no other role's.
    fn of_short(name: &str, words: &[String]) -> Option<Self> {
        const LEAST_LETTERS: usize = 4;
        let start = key(words);
        if !name.contains('.') || words.len() != 1 || start.len() < LEAST_LETTERS {
            return None;
        }
        let whole = MEANINGS.iter().filter(|(known, _)| known.starts_with(&start));
        let found: Vec<Self> = whole.map(|(_, &meaning)| meaning).collect();
        let best = *found.iter().min_by_key(|meaning| (meaning.fit, meaning.is_foreign))?;
        let is_sure = found.iter().all(|other| other.role == best.role);
        (is_sure && Role::PRICES.contains(&best.role))
            .then_some(Self { fit: best.fit.max(Fit::Loose), ..best })
    }
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;

    #[test]
    fn names_have_their_roles() {
        for (role, names) in [
            (Open, "<OPEN>|1. open|Eröffnung|Eroeffnungskurs|AAPL.Open|Cours d'ouverture|bid_o"),
            (High, "High Price|Máxima|Plus Haut|Najwyższy|Максимум|PX_HIGH|Høyeste"),
            (Low, "low (USD)|Mínimo|Tagestief|Düşük|L"),
            (Close, "Close/Last|Close*|Último|Prezzo di chiusura|Price|('Close', 'SPY')|收盘"),
            (Open, "Eröffn.|Apert.|Otwar."),
            (Close, "Chius.|Zamk.|Schl. Kurs"),
            (AdjustedClose, "Adj Close|adjClose|5. adjusted close|adjclose"),
            (Volume, "Vol.|volumefrom|Volume BTC|<TICKVOL>|Объём|Total Traded Quantity"),
            (Time, "Date|Gmt time|timeOpen|Time (EET)|Unix Timestamp|Fecha|close_time"),
            (Symbol, "<TICKER>|Symbol|Name"),
        ] {
            for name in names.split('|') {
                assert_eq!(Meaning::of(name).map(|meaning| meaning.role), Some(role), "{name}");
            }
        }
    }

    #[test]
    fn derived_columns_have_none() {
        let names =
            "PREV. CLOSE|52W High|Open Interest|High-Low|Volume MA|Change %|taker_buy_volume";
        // `Fech.` could be a close or a date.
        for name in names.split('|').chain(["Fech.", "Prev.", "Eröffn"]) {
            assert_eq!(Meaning::of(name), None, "{name}");
        }
    }
}
