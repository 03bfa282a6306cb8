//! Numbers as users write them, in flags and in keywords.

/// Any number, which may be written `10_000`. Whoever uses it checks its range.
pub fn number(text: &str) -> Result<f64, String> {
    text.trim().replace('_', "").parse().map_err(|_| "expected a number".into())
}

/// A fraction, a percentage (`0.1%`) or basis points (`10bp`).
pub fn cost(text: &str) -> Result<f64, String> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, places) = [("%", 2), ("bps", 4), ("bp", 4)]
        .into_iter()
        .find_map(|(unit, places)| Some((lower.strip_suffix(unit)?.trim_end(), places)))
        .unwrap_or((&lower, 0));
    // Moving the decimal point gives `0.07%` the bits of `0.0007`, which dividing would not.
    let (digits, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let exponent = exponent.parse::<i32>().ok().map(|exponent| exponent.saturating_sub(places));
    exponent
        .and_then(|exponent| format!("{digits}e{exponent}").parse().ok())
        .ok_or_else(|| "expected a fraction such as 0.001, or 0.1% or 10bp".into())
}

/// Bytes, with an optional unit: `64MB` is 64 million and `64MiB` is 64 times 2^20.
pub fn size(text: &str) -> Result<u64, String> {
    let bytes = parse_size::parse_size(text.trim()).ok().filter(|&bytes| bytes > 0);
    bytes.ok_or_else(|| "expected a size such as 64MB, 1.5GB or 512MiB".into())
}

/// A whole number, which may be written `10_000`.
pub fn whole<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let number: u64 =
        text.replace('_', "").parse().map_err(|_| "expected a whole number, 0 or more")?;
    T::try_from(number).map_err(|_| "the number is too large".into())
}

/// A whole number above 0.
pub fn count<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    match whole::<u64>(text) {
        Ok(1..) => whole(text),
        _ => Err("expected a whole number, 1 or more".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_cost_has_the_same_bits() {
        for text in ["0.0007", "7e-4", "0.07%", "7E-2 %", "7bp", "7bps"] {
            assert_eq!(cost(text), Ok(0.0007), "{text}");
        }
        for text in ["", "%", "nan", "inf", "1e", "1%%", "ten"] {
            assert!(cost(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_take_decimal_and_binary_units() {
        for (text, bytes) in
            [("64MB", 64_000_000), ("1.5g", 1_500_000_000), ("2 KiB", 2048), ("9", 9)]
        {
            assert_eq!(size(text), Ok(bytes), "{text}");
        }
        for text in ["", "MB", "0", "-1MB", "3XB", "1é"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn counts_start_at_one_and_must_fit() {
        assert_eq!(count::<u64>("10_000"), Ok(10_000));
        assert!(count::<u64>("0").is_err() && count::<u8>("256").is_err());
    }
}
