//! The shortest text that reads back to the same bits.

/// Appends a finite number.
pub fn float(out: &mut Vec<u8>, value: impl zmij::Float) {
    out.extend_from_slice(shortest(&mut zmij::Buffer::new(), value).as_bytes());
}

pub fn shortest(buffer: &mut zmij::Buffer, value: impl zmij::Float) -> &str {
    let text = buffer.format_finite(value);
    text.strip_suffix(".0").unwrap_or(text)
}

pub fn whole(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}
