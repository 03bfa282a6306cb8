//! From the body of a reply to the strategies in it.

use serde_json::Value;

use super::ClaudeError;
use crate::Spent;

/// The text of a finished reply, after `clean`. Its tokens count even if it is of no use.
pub(super) fn text(
    reply: &Value,
    spent: &mut Spent,
    clean: impl Fn(&str) -> String,
) -> Result<String, ClaudeError> {
    let [input_tokens, output_tokens] =
        ["input_tokens", "output_tokens"].map(|kind| reply["usage"][kind].as_u64().unwrap_or(0));
    spent.add(Spent { calls: 0, input_tokens, output_tokens });
    match reply["stop_reason"].as_str() {
        Some("end_turn") => {}
        Some("refusal") => return Err(ClaudeError::Refused),
        // Half of a strategy may compile, so an unknown reason counts as cut off.
        Some(other) => return Err(ClaudeError::CutOff(super::http::brief(&clean(other)))),
        None => return Err(ClaudeError::Unreadable("it has no stop_reason".into())),
    }
    let blocks = reply["content"].as_array().into_iter().flatten();
    let texts = blocks.filter(|block| block["type"] == "text").filter_map(|b| b["text"].as_str());
    Some(clean(&texts.collect::<String>()))
        .filter(|text| !text.trim().is_empty())
        .ok_or_else(|| ClaudeError::Unreadable("it has no text".into()))
}

/// The blocks fenced as `dsl`; or else all fenced blocks; or else the whole text.
pub(super) fn sources(text: &str) -> Vec<String> {
    let (mut blocks, mut is_open) = (Vec::<(&str, String)>::new(), false);
    for line in text.lines() {
        if let Some(label) = line.trim().strip_prefix("```") {
            is_open = !is_open;
            blocks.extend(is_open.then(|| (label.trim(), String::new())));
        } else if let Some((_, source)) = blocks.last_mut().filter(|_| is_open) {
            source.extend([line, "\n"]);
        }
    }
    if blocks.iter().any(|(label, _)| *label == "dsl") {
        blocks.retain(|(label, _)| *label == "dsl");
    }
    match blocks.is_empty() {
        true => vec![format!("{}\n", text.trim())],
        false => blocks.into_iter().map(|(_, source)| source).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_and_other_code_are_left_out() {
        assert_eq!(sources("Here:\n```dsl\na\nb\n```\nRun:\n```sh\nc\n```"), ["a\nb\n"]);
        assert_eq!(sources("```\na\n```\nor\n  ```text\nb"), ["a\n", "b\n"]);
        assert_eq!(sources("\nbuy when 1 "), ["buy when 1\n"]);
    }
}
