//! `--columns`.

use std::str::FromStr;

use super::names::{Role, words};
use crate::error::{input, refusal};
use crate::text::{quote, quote_some};
use crate::{Error, Mention, Result};

/// Which column is which. Either pairs, as in `close=Last,volume=7,symbol=none`, which leave the
/// rest to the header; or every column in order, as in `date,time,open,high,low,close,_,trades`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Columns {
    choices: Vec<(Role, Choice)>,
    /// The names in order, or none for pairs. An empty one is a column to leave out.
    pub(super) listed: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
enum Choice {
    Absent,
    Position(usize),
    /// A name, or failing that a number counted from 1.
    Named(String),
}

fn role_of(key: &str, has_date: bool) -> Option<Role> {
    Some(match words(key).concat().as_str() {
        "time" if has_date => Role::Clock,
        "time" | "date" | "datetime" | "timestamp" | "t" => Role::Time,
        "clock" => Role::Clock,
        "open" | "o" => Role::Open,
        "high" | "h" => Role::High,
        "low" | "l" => Role::Low,
        "close" | "c" => Role::Close,
        "volume" | "vol" | "v" => Role::Volume,
        "adjclose" => Role::AdjustedClose,
        "symbol" | "ticker" => Role::Symbol,
        _ => return None,
    })
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let items = text.split(',').map(|item| match item.split_once('=') {
            Some((key, name)) => (key.trim(), Some(name.trim())),
            None => (item.trim(), None),
        });
        let has_date = items.clone().any(|(key, _)| key.eq_ignore_ascii_case("date"));
        let is_list = !text.contains('=');
        let mut columns = Self::default();
        for (position, (key, name)) in items.enumerate() {
            if is_list {
                columns
                    .listed
                    .push(if matches!(key, "_" | "-" | "skip") { "" } else { key }.into());
            }
            let (role, choice) = match (role_of(key, has_date), name) {
                (None, _) if is_list => continue,
                (Some(role), _) if is_list => (role, Choice::Position(position)),
                (Some(role), Some("" | "none")) if role != Role::Close => (role, Choice::Absent),
                (Some(role), Some(name)) => (role, Choice::Named(name.into())),
                _ => {
                    return Err(input!(
                        "expected pairs such as close=Last, for time, clock, open, high, low, \
                         close, volume, adj_close or symbol, found {}",
                        quote(key)
                    ));
                }
            };
            if columns.choice(role).is_some() {
                return Err(input!("{} is given twice", role.key()));
            }
            columns.choices.push((role, choice));
        }
        if is_list && columns.choice(Role::Close).is_none() {
            return Err(input!(
                "expected every column in order, as in time,open,high,low,close, or pairs such as \
                 close=Last, found {} with no close",
                quote(text)
            ));
        }
        Ok(columns)
    }
}

impl Columns {
    fn choice(&self, role: Role) -> Option<&Choice> {
        self.choices.iter().find(|(chosen, _)| *chosen == role).map(|(_, choice)| choice)
    }

    /// Whether the user has settled this role, if only by saying that no column has it.
    pub(super) fn settles(&self, role: Role) -> bool {
        !self.listed.is_empty() || self.choice(role).is_some()
    }

    /// The role given to a name of the header.
    pub(super) fn role_named(&self, name: &str) -> Option<Role> {
        let is_named = |choice: &Choice| matches!(choice, Choice::Named(it) if same(it, name));
        self.choices.iter().find(|(_, choice)| is_named(choice)).map(|&(role, _)| role)
    }

    /// The column of each role that has one.
    pub(super) fn resolve(&self, names: &[String]) -> Result<Vec<(Role, usize)>> {
        let mut places = Vec::new();
        for (role, choice) in &self.choices {
            let (place, wanted) = match choice {
                Choice::Absent => continue,
                Choice::Position(position) => (Some(*position), (position + 1).to_string()),
                Choice::Named(wanted) => {
                    let exact = names.iter().position(|name| name == wanted);
                    let named = exact.or_else(|| names.iter().position(|name| same(name, wanted)));
                    let numbered = || wanted.parse::<usize>().ok()?.checked_sub(1);
                    (named.or_else(numbered), quote(wanted))
                }
            };
            let place = place.filter(|&place| place < names.len()).ok_or_else(|| {
                let (key, names) = (role.key(), quote_some(names));
                refusal!(
                    Mention::named("columns"),
                    " asks for column {wanted} as the {key}, but the columns are {names}"
                )
            })?;
            places.push((*role, place));
        }
        Ok(places)
    }
}

fn same(one: &str, other: &str) -> bool {
    let letters = words(one).concat();
    one == other || (!letters.is_empty() && letters == words(other).concat())
}
