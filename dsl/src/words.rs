//! Small helpers for the wording of messages.

use std::borrow::Cow;

/// Longer text is cut in messages, and longer names get no suggestion.
const MAX_QUOTED: usize = 60;

/// The candidate that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.is_empty() || name.len() > MAX_QUOTED {
        return None;
    }
    let name = name.to_lowercase();
    let allowed = (name.len() + 1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// Source text as it is quoted: on one line, and not too long.
pub fn clip(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_QUOTED && !text.contains('\n') {
        return text.into();
    }
    let code = text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    let mut marks = code.flat_map(|line| line.chars().chain([' ']));
    let start: String = marks.by_ref().take(MAX_QUOTED).collect();
    let more = if marks.any(|mark| mark != ' ') { "..." } else { "" };
    format!("{}{more}", start.trim_end()).into()
}

/// `a`, `a or b`, `a, b or c`.
pub fn either(choices: &[&str]) -> String {
    match choices {
        [] => "something else".to_owned(),
        [only] => (*only).to_owned(),
        [rest @ .., last] => format!("{} or {last}", rest.join(", ")),
    }
}

/// `1,000,000`.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1000), number % 1000),
    }
}

/// A count that may be too large to write out.
pub fn amount(number: f64) -> String {
    if number < 1e15 { thousands(number as u64) } else { format!("{number:.1e}") }
}
