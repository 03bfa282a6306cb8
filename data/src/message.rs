//! Sentences that name options.
//!
//! An option is a field of the message and never part of its text, so the command line can show a
//! flag, Python a keyword and the IDE a control, and a user's own text is never taken for one.

use std::fmt;

/// A sentence for the user. It prints with the command line's flags.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Message(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Text(String),
    Option(Mention),
}

/// An option that a [`Message`] names.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// As a request spells it, such as `date_format`.
    pub option: String,
    pub value: Offer,
}

/// What a [`Message`] says to give an option.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Offer {
    /// Nothing: the option is only named.
    None,
    /// The option is a switch, to be turned on.
    On,
    /// A value that settles the matter as it stands.
    Choice(String),
    /// A value to adapt, such as `close=NAME`.
    Example(String),
    /// The value that the user gave, which is at fault.
    Given(String),
}

impl Message {
    /// The options that it names, in order.
    pub fn mentions(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter().filter_map(|part| match part {
            Part::Option(mention) => Some(mention),
            Part::Text(_) => None,
        })
    }

    /// The sentence, with each option as `spell` writes it.
    pub fn worded(&self, spell: impl Fn(&Mention) -> String) -> String {
        let part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Option(mention) => spell(mention),
        };
        self.0.iter().map(part).collect()
    }

    #[doc(hidden)]
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    #[doc(hidden)]
    pub fn join(messages: impl IntoIterator<Item = Self>, joint: &str) -> Self {
        messages.into_iter().reduce(|all, next| all.then(joint).then(next)).unwrap_or_default()
    }
}

#[doc(hidden)]
impl Mention {
    pub fn named(option: &str) -> Self {
        Self { option: option.into(), value: Offer::None }
    }

    pub fn switch(option: &str) -> Self {
        Self { option: option.into(), value: Offer::On }
    }

    pub fn choice(option: &str, value: impl fmt::Display) -> Self {
        Self { option: option.into(), value: Offer::Choice(value.to_string()) }
    }

    pub fn example(option: &str, value: impl fmt::Display) -> Self {
        Self { option: option.into(), value: Offer::Example(value.to_string()) }
    }

    pub fn given(option: &str, value: impl fmt::Display) -> Self {
        Self { option: option.replace('-', "_"), value: Offer::Given(value.to_string()) }
    }
}

impl Offer {
    /// The value, if there is one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Choice(text) | Self::Example(text) | Self::Given(text) => Some(text),
            Self::None | Self::On => None,
        }
    }
}

impl fmt::Display for Mention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.option.replace('_', "-"))?;
        self.value.text().map_or(Ok(()), |value| write!(f, " {value}"))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Mention::to_string))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Mention> for Message {
    fn from(mention: Mention) -> Self {
        Self(vec![Part::Option(mention)])
    }
}

impl From<Option<Self>> for Message {
    fn from(message: Option<Self>) -> Self {
        message.unwrap_or_default()
    }
}

/// Joins texts, [`Mention`]s and messages into a [`Message`]. A literal is a format string.
#[doc(hidden)]
#[macro_export]
macro_rules! message {
    (@join $so_far:expr;) => { $so_far };
    (@join $so_far:expr; $text:literal $(, $($rest:tt)*)?) => {
        $crate::message!(@join $so_far.then(format!($text)); $($($rest)*)?)
    };
    (@join $so_far:expr; $part:expr $(, $($rest:tt)*)?) => {
        $crate::message!(@join $so_far.then($part); $($($rest)*)?)
    };
    ($($parts:tt)+) => { $crate::message!(@join $crate::Message::default(); $($parts)+) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mentions_are_reworded() {
        let cell = "--repair";
        let order = Mention::choice("date_format", "dmy");
        let message = message!("`{cell}` is unclear; pass ", order.clone());
        assert_eq!(message.to_string(), "`--repair` is unclear; pass --date-format dmy");
        assert_eq!(
            message.worded(|it| it.option.clone()),
            "`--repair` is unclear; pass date_format"
        );
        assert_eq!(message.mentions().collect::<Vec<_>>(), [&order]);
    }
}
