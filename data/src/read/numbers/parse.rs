//! One cell as a number, in any usual spelling. The digits are rounded to `f32` once.

use crate::read::Decimal;
use crate::read::cell::Cell;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    Missing,
    Unreadable,
    /// Says nothing about the decimal mark: `12`, `1 234`, or a typed number.
    Plain(f32),
    /// Reads in one way only: `1.5`, `1.234,5`, `1,234,567`.
    Marked(f32, Decimal),
    /// `1.234` or `1,234`, with its value under each decimal mark.
    Either {
        point: f32,
        comma: f32,
    },
}

const MISSING: [&str; 15] = [
    "null", "nan", "-nan", "na", "n/a", "n.a.", "<na>", "none", "nil", "nat", "n/d", "k.a.", "\\n",
    ".", "?",
];
/// Longer spellings come before the shorter ones that they contain.
const CURRENCIES: [&str; 46] = [
    "USDT", "USD", "EUR", "GBP", "JPY", "CHF", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN",
    "CZK", "HUF", "RUB", "TRY", "BRL", "MXN", "INR", "CNY", "HKD", "KRW", "ZAR", "US$", "CA$",
    "HK$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹", "₽", "₩", "₺", "₿", "zł", "Kč", "kr",
    "Ft", "Rs.", "Fr.",
];
const MAGNITUDES: [(&[&str], i32); 4] = [
    (&["k", "tsd"], 3),
    (&["m", "mm", "mn", "mio", "mln"], 6),
    (&["b", "bn", "md", "mrd", "mld"], 9),
    (&["t", "tn"], 12),
];

impl Number {
    pub fn of(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Empty => Self::Missing,
            Cell::Text(text) => str::from_utf8(text).map_or(Self::Unreadable, Self::of_text),
            Cell::Literal(text) => Self::plain(fast_float2::parse(text).ok()),
            Cell::Integer(integer) => Self::Plain(integer as f32),
            Cell::Float(float) if float.is_nan() => Self::Missing,
            Cell::Float(float) => Self::plain(Some(float as f32)),
            Cell::Time { .. } | Cell::Clock(_) => Self::Unreadable,
        }
    }

    /// What [`of`](Self::of) gives for a few digits with at most one mark, in a fraction of the time.
    #[inline]
    pub fn of_simple(text: &[u8]) -> Option<Self> {
        const POWERS: [f64; 15] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
        if text.len() > POWERS.len() {
            return None;
        }
        let (mut digits, mut mark_at) = (0_i64, None);
        for (at, &byte) in text.iter().enumerate() {
            match byte {
                b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
                b'.' | b',' if mark_at.is_none() => mark_at = Some(at),
                _ => return None,
            }
        }
        let Some(at) = mark_at else { return Some(Self::Plain(digits as f32)) };
        let places = text.len() - at - 1;
        // Both are exact, so the quotient is rounded once. A second rounding can go wrong only
        // from exactly half way between two `f32`s.
        let quotient = digits as f64 / POWERS[places];
        if places == 0 || quotient.to_bits() % (1 << 29) == 1 << 28 {
            return None;
        }
        let could_be_thousands = places == 3 && (1..=3).contains(&at) && text[0] != b'0';
        let mark = if text[at] == b'.' { Decimal::Point } else { Decimal::Comma };
        Some(Self::with_mark(mark, quotient as f32, could_be_thousands.then_some(digits as f32)))
    }

    /// `as_thousands` is the value if the mark could also part thousands.
    #[inline]
    fn with_mark(mark: Decimal, as_decimal: f32, as_thousands: Option<f32>) -> Self {
        match (mark, as_thousands) {
            (_, None) => Self::Marked(as_decimal, mark),
            (Decimal::Point, Some(comma)) => Self::Either { point: as_decimal, comma },
            (Decimal::Comma, Some(point)) => Self::Either { point, comma: as_decimal },
        }
    }

    pub fn is_number(self) -> bool {
        !matches!(self, Self::Missing | Self::Unreadable)
    }

    fn plain(value: Option<f32>) -> Self {
        value.filter(|value| value.is_finite()).map_or(Self::Unreadable, Self::Plain)
    }

    fn of_text(text: &str) -> Self {
        match Spelling::of(text) {
            Some(spelling) => spelling.number().unwrap_or(Self::Unreadable),
            None if is_missing(text.trim()) => Self::Missing,
            None => Self::Unreadable,
        }
    }
}

fn is_missing(text: &str) -> bool {
    let is_spreadsheet_error =
        text.starts_with('#') && (text.ends_with(['!', '?']) || text.len() < 5);
    without_currency(text).chars().all(|letter| matches!(letter, '-' | '–' | '—'))
        || is_spreadsheet_error && !text.trim_matches('#').is_empty()
        || MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn without_currency(text: &str) -> &str {
    let stripped =
        CURRENCIES.iter().find_map(|sign| text.strip_prefix(sign).or(text.strip_suffix(sign)));
    stripped.unwrap_or(text).trim()
}

/// A number with its sign, currency and suffix taken off.
struct Spelling<'a> {
    negative: bool,
    /// Digits and marks.
    body: &'a str,
    /// The power of ten from an exponent or a suffix such as `M`.
    power: i32,
    has_exponent: bool,
}

impl<'a> Spelling<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let mut spelling = Self { negative: false, body: text, power: 0, has_exponent: false };
        if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.' || byte == b',') {
            return text.bytes().any(|byte| byte.is_ascii_digit()).then_some(spelling);
        }
        let first = text.find(|letter: char| letter.is_ascii_digit())?;
        let (mut before, _) = text.split_at(first);
        if before.ends_with(['.', ',']) && !CURRENCIES.iter().any(|sign| before.ends_with(sign)) {
            before = &before[..first - 1];
        }
        let rest = &text[before.len()..];
        let end = rest.find(|letter: char| !letter.is_ascii_digit() && mark(letter).is_none());
        let (body, after) = rest.split_at(end.unwrap_or(rest.len()));
        spelling.body = body.trim_end();
        let (mut before, mut after) = (before.trim(), after.trim());

        if let (Some(opened), Some(closed)) = (before.strip_prefix('('), after.strip_suffix(')')) {
            (before, after, spelling.negative) = (opened, closed, true);
        }
        spelling.negative |= before.contains(['-', '−']);
        if !before.is_empty()
            && !without_currency(before.trim_matches(['-', '−', '+', ' '])).is_empty()
        {
            return None;
        }
        if let Some(Ok(power)) = after.strip_prefix(['e', 'E']).map(str::parse::<i16>) {
            return Some(Self { power: power.into(), has_exponent: true, ..spelling });
        }
        spelling.power = power_of(after).or_else(|| power_of(without_currency(after)))?;
        Some(spelling)
    }

    fn number(&self) -> Option<Number> {
        let Some((at, last)) =
            self.body.char_indices().rfind(|&(_, letter)| mark(letter).is_some())
        else {
            return self.value(0).map(Number::Plain);
        };
        let (whole, fraction) = (&self.body[..at], &self.body[at + last.len_utf8()..]);
        let decimal = match last {
            '.' => Decimal::Point,
            ',' => Decimal::Comma,
            _ => return is_grouped(self.body).then(|| self.value(0))?.map(Number::Plain),
        };
        if whole.contains(last) {
            return is_grouped(self.body)
                .then(|| self.value(0))?
                .map(|value| Number::Marked(value, decimal.other()));
        }
        let is_bare = whole.bytes().all(|byte| byte.is_ascii_digit());
        if !(is_bare || is_grouped(whole)) || (fraction.is_empty() && last == ',') {
            return None;
        }
        let as_decimal = self.value(fraction.len())?;
        let could_be_thousands = is_bare
            && fraction.len() == 3
            && (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && !self.has_exponent;
        let as_thousands = if could_be_thousands { Some(self.value(0)?) } else { None };
        Some(Number::with_mark(decimal, as_decimal, as_thousands))
    }

    /// The value if the last `places` digits are the fraction.
    fn value(&self, places: usize) -> Option<f32> {
        // Scaling the rounded digits would round twice, so the power joins the text.
        let mut text = [0; 128];
        let mut length = 0;
        for digit in self.body.bytes().filter(u8::is_ascii_digit) {
            *text.get_mut(length)? = digit;
            length += 1;
        }
        let power = self.power - places as i32;
        let digit = |place| b'0' + (power.abs().min(999) / place % 10) as u8;
        let exponent = [b'e', if power < 0 { b'-' } else { b'+' }, digit(100), digit(10), digit(1)];
        text.get_mut(length..length + exponent.len())?.copy_from_slice(&exponent);
        let value: f32 = fast_float2::parse(&text[..length + exponent.len()]).ok()?;
        value.is_finite().then_some(if self.negative { -value } else { value })
    }
}

/// The power of ten for what follows a number. A percentage keeps its face value.
fn power_of(suffix: &str) -> Option<i32> {
    if suffix.is_empty() || suffix == "%" {
        return Some(0);
    }
    let suffix = suffix.strip_suffix('.').unwrap_or(suffix);
    let named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(suffix));
    MAGNITUDES.iter().find(|(names, _)| named(names)).map(|&(_, power)| power)
}

/// The marks that can stand between digits, with every kind of space or apostrophe as one.
fn mark(letter: char) -> Option<char> {
    match letter {
        '.' | ',' => Some(letter),
        ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => Some(' '),
        _ => None,
    }
}

/// Whether one kind of mark parts the digits in threes, or in the Indian way (`12,34,567`).
fn is_grouped(whole: &str) -> bool {
    let mut marks = whole.chars().filter_map(mark);
    let first_mark = marks.next();
    let mut groups = whole.split(|letter| mark(letter).is_some()).map(str::len);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let middle = groups.next().unwrap_or(3);
    let is_indian = middle == 2 && first_mark == Some(',');
    marks.all(|other| Some(other) == first_mark)
        && (middle == 3 || is_indian)
        && groups.all(|length| length == middle)
        && (1..=middle).contains(&first)
        && last == 3
        && !whole.starts_with('0')
}

#[cfg(test)]
mod tests {
    use super::Number::*;
    use super::*;
    use crate::read::Decimal::{Comma, Point};

    #[test]
    fn usual_spellings() {
        for (text, expected) in [
            ("12", Plain(12.0)),
            ("1 234", Plain(1234.0)),
            ("1'234.5", Marked(1234.5, Point)),
            ("1\u{202f}234,5 €", Marked(1234.5, Comma)),
            ("$1,234.50", Marked(1234.5, Point)),
            ("-$.5", Marked(-0.5, Point)),
            ("(2,5)", Marked(-2.5, Comma)),
            ("Rs.57,77,575", Marked(5_777_575.0, Point)),
            ("1.469.980", Marked(1_469_980.0, Comma)),
            ("12,09M", Marked(12_090_000.0, Comma)),
            ("1,2 Mrd. EUR", Marked(1.2e9, Comma)),
            ("2,853E-05", Marked(2.853e-5, Comma)),
            ("0.123", Marked(0.123, Point)),
            ("114.984", Either { point: 114.984, comma: 114_984.0 }),
            ("1,234K", Either { point: 1_234_000.0, comma: 1234.0 }),
            ("#DIV/0!", Missing),
            ("N/A", Missing),
            ("--", Missing),
        ] {
            assert_eq!(Number::of_text(text), expected, "{text}");
        }
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in ["01.02.2024", "1,23,4", "1 2", "1.2.3", "12,", "about 5", "5x", "inf", "1e99"]
        {
            assert_eq!(Number::of_text(text), Unreadable, "{text}");
        }
    }

    #[test]
    fn the_short_way_gives_what_the_long_way_does() {
        // 16777217 and 8388608.5 are ties.
        let digits = (0..3_000_u64).map(|step| step.pow(4) + step).chain([16_777_217, 83_886_085]);
        let mut compared = 0;
        for digits in digits.map(|digits| digits.to_string()) {
            for (at, mark) in (0..=digits.len()).flat_map(|at| [(at, "."), (at, ","), (at, "")]) {
                let text = format!("{}{mark}{}", &digits[..at], &digits[at..]);
                if let Some(short) = Number::of_simple(text.as_bytes()) {
                    assert_eq!(short, Number::of_text(&text), "{text}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 50_000);
    }

    #[test]
    fn digits_are_rounded_once() {
        // Just above the tie between 1 and the next `f32`. By way of `f64` it would round down.
        let expected = Marked(1.0_f32.next_up(), Comma);
        assert_eq!(Number::of_text("1,00000005960464477539062500001"), expected);
    }
}
