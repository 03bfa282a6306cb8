//! Wording that messages share.

/// A file's own text in backticks: short, and with nothing that a terminal would act on.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).collect();
    let more = if shown.len() < text.len() { "..." } else { "" };
    format!("`{}{more}`", printable(&shown))
}

pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The first few, quoted.
pub(crate) fn quote_some<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let mut texts = texts.into_iter();
    let shown: Vec<_> = texts.by_ref().take(MOST).map(|text| quote(text.as_ref())).collect();
    shown.join(", ") + if texts.next().is_some() { " and more" } else { "" }
}

/// `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
