//! A request's flags as keys, for the front ends that have no command line.
//!
//! The IDE's JSON and Python's keywords become words, and the flags' own parsers read those. So an
//! option has one name, one default, one help text and one check in all three.

use std::any::TypeId;
use std::error::Error as _;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::Resettable;
use clap::error::{ContextKind, ContextValue};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};
use dsl::space::ParamRange;
use dsl::words::either;

use crate::{Failure, Form, Mention, Result, input};

/// A key, and its value as it would be typed after its flag. A list has a word for each item.
pub type Word = (String, OsString);

#[derive(Clone, Debug, Default)]
pub struct Key {
    pub name: String,
    pub takes: Takes,
    pub help: String,
    /// What the help calls its value, such as `INTERVAL`.
    pub placeholder: String,
    /// Its only values, if it has such a list.
    pub choices: Vec<String>,
    pub is_required: bool,
    pub is_list: bool,
    pub is_positional: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Takes {
    Switch,
    Whole,
    Number,
    #[default]
    Text,
    Path,
    /// Words such as `fast=20`.
    Params,
    /// Words such as `fast=5:50:5`.
    Ranges,
}

/// The key that stands for a flag. `--no-verdict` is `verdict`, set to false.
pub fn key_of(flag: &str) -> String {
    match flag.replace('-', "_").as_str() {
        "set" => "params".into(),
        name => name.strip_prefix("no_").unwrap_or(name).into(),
    }
}

fn flag_of(arg: &Arg) -> &str {
    arg.get_long().unwrap_or(arg.get_id().as_str())
}

impl From<&Arg> for Key {
    fn from(arg: &Arg) -> Self {
        let parsed = arg.get_value_parser().type_id();
        let types = [
            (TypeId::of::<bool>(), Takes::Switch),
            (TypeId::of::<u32>(), Takes::Whole),
            (TypeId::of::<u64>(), Takes::Whole),
            (TypeId::of::<usize>(), Takes::Whole),
            (TypeId::of::<f64>(), Takes::Number),
            (TypeId::of::<PathBuf>(), Takes::Path),
            (TypeId::of::<(String, f64)>(), Takes::Params),
            (TypeId::of::<(String, ParamRange)>(), Takes::Ranges),
        ];
        let takes = types.into_iter().find(|(id, _)| parsed == *id).map_or(Takes::Text, |it| it.1);
        let mut help = arg.get_help().map(ToString::to_string).unwrap_or_default();
        if flag_of(arg).starts_with("no-") {
            help = format!("If false: {help}");
        } else if let ([default], false) = (arg.get_default_values(), takes == Takes::Switch) {
            help = format!("{help} [default: {}]", default.display());
        }
        Self {
            name: key_of(flag_of(arg)),
            takes,
            help,
            placeholder: arg
                .get_value_names()
                .map(|names| names[0].to_string())
                .unwrap_or_default(),
            choices: arg.get_possible_values().iter().map(|it| it.get_name().into()).collect(),
            is_required: arg.is_required_set(),
            is_list: matches!(arg.get_action(), ArgAction::Append),
            is_positional: arg.is_positional(),
        }
    }
}

fn command<T: Args>(form: Form) -> Command {
    let name = if form == Form::Ide { IDE } else { "" };
    T::augment_args(Command::new(name).no_binary_name(true).disable_help_flag(true))
}

/// The keys of a request, or of a part of one.
pub fn keys<T: Args>(form: Form) -> Vec<Key> {
    let mut keys = Vec::<Key>::new();
    for key in command::<T>(form).get_arguments().map(Key::from) {
        // A switch and its `no-` twin are one key.
        if keys.iter().all(|other| other.name != key.name) {
            keys.push(key);
        }
    }
    keys
}

/// The names of all the keys that a part of a request can have.
pub fn names<T: Args>() -> Vec<String> {
    keys::<T>(Form::Ide).into_iter().map(|key| key.name).collect()
}

/// Reads those of the words that are keys of `T`.
pub fn parse<T: Args>(form: Form, words: &[Word]) -> Result<T> {
    // Forms send every field, so an option that has no effect without another is no fault here.
    let mut command = command::<T>(form).mut_args(|arg| arg.requires(Resettable::Reset));
    command.build();
    let (mut flags, mut positionals) = (Vec::new(), vec![OsString::from("--")]);
    for arg in command.get_arguments() {
        let key = key_of(flag_of(arg));
        for (_, value) in words.iter().filter(|(name, _)| *name == key) {
            let Some(long) = arg.get_long() else {
                positionals.push(value.clone());
                continue;
            };
            if arg.get_action().takes_values() {
                flags.push([format!("--{long}=").into(), value.clone()].into_iter().collect());
            } else if is_on(long, value)? != long.starts_with("no-") {
                flags.push(format!("--{long}").into());
            }
        }
    }
    let matches = command.try_get_matches_from_mut(flags.into_iter().chain(positionals));
    matches.and_then(|matches| T::from_arg_matches(&matches)).map_err(|why| refusal(&command, &why))
}

fn is_on(flag: &str, value: &OsString) -> Result<bool> {
    let text = value.to_string_lossy();
    let refused = |_| input!(Mention::given(flag, &text), ": expected True or False");
    text.to_ascii_lowercase().parse().map_err(refused)
}

fn refusal(command: &Command, error: &clap::Error) -> Failure {
    let said = |kind| error.get(kind).map(ContextValue::to_string).unwrap_or_default();
    let (at_fault, value) = (said(ContextKind::InvalidArg), said(ContextKind::InvalidValue));
    let Some(arg) = command.get_arguments().find(|arg| arg.to_string() == at_fault) else {
        return input!(error.kind().to_string(), ": {at_fault}");
    };
    let choices = Key::from(arg).choices;
    let why = match error.source() {
        Some(why) => why.to_string(),
        None if choices.is_empty() => error.kind().to_string(),
        None => format!("expected {}", either(&choices.iter().map(|it| &**it).collect::<Vec<_>>())),
    };
    input!(Mention::given(flag_of(arg), value), ": {why}")
}

const IDE: &str = "ide";

/// Options that only the IDE has. Elsewhere they have their defaults.
pub struct IdeOnly<T>(pub T);

impl<T: Args + Default> Args for IdeOnly<T> {
    fn augment_args(command: Command) -> Command {
        if command.get_name() == IDE { T::augment_args(command) } else { command }
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Args + Default> FromArgMatches for IdeOnly<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = matches.ids().any(|id| Some(id) == T::group_id().as_ref());
        if is_given { T::from_arg_matches(matches).map(Self) } else { Ok(Self(T::default())) }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::args::SettingsArgs;
    use crate::jobs::SweepRequest;
    use crate::{Kind, Offer};

    fn words(pairs: &[(&str, &str)]) -> Vec<Word> {
        pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
    }

    #[test]
    fn a_word_is_read_by_its_flags_parser_and_is_never_a_flag_itself() {
        let read = |pairs| parse::<SettingsArgs>(Form::Python, &words(pairs));
        assert_eq!(read(&[("fee", "7bp")]).unwrap().settings().unwrap().fee, 0.0007);
        let refusal = read(&[("bars_per_year", "--cash=1")]).err().unwrap().message();
        let mention = refusal.mentions().next().unwrap();
        assert_eq!(mention.option, "bars_per_year");
        assert_eq!(mention.value, Offer::Given("--cash=1".into()));
    }

    #[test]
    fn only_the_ide_has_a_map() {
        let has_map = |form| keys::<SweepRequest>(form).iter().any(|key| key.name == "map");
        assert_eq!([Form::Ide, Form::Python, Form::Terminal].map(has_map), [true, false, false]);
    }

    #[test]
    fn the_ide_is_offered_no_path_and_no_address() {
        for key in Kind::ALL.iter().flat_map(|kind| kind.offered()) {
            assert!(key.takes != Takes::Path && key.placeholder != "URL", "{key:?}");
        }
    }
}
