//! Which keys a kind of request has, and how they nest.
//!
//! Only what is listed here or in a job's `Offered` gets in, so a client can name no path of the
//! server's, no address and no engine.

use app::args::{DataArgs, RangeArgs, RankArgs, RowArgs, SettingsArgs};
use app::keys::{self, Key, Takes};
use app::{Form, Kind};

/// Keys that several kinds of request nest under one.
pub struct Section {
    pub key: &'static str,
    /// Its name in the description of the API.
    pub title: &'static str,
    pub help: &'static str,
    pub keys: Vec<Key>,
}

#[derive(Default)]
pub struct Shape {
    pub keys: Vec<Key>,
    pub sections: Vec<Section>,
}

/// What JSON calls a key.
pub fn json_key(key: &str) -> &str {
    match key {
        "data" => "name",
        "strategy" => "source",
        key => key,
    }
}

/// A key whose flag takes a path, and which here takes text.
fn in_place_of_a_path(key: Key) -> Option<Key> {
    let help = match (key.takes, &*key.name) {
        (Takes::Path, "data") => "One of `GET /data`. Without it, synthetic minutes",
        (Takes::Path, "strategy") => "The strategy",
        (Takes::Path, "starts") => "Sources for the first generation",
        (Takes::Path, _) => return None,
        _ => return Some(key),
    };
    Some(Key { takes: Takes::Text, help: help.into(), is_list: key.name == "starts", ..key })
}

fn sections() -> [Section; 3] {
    let section = |key, title, help, keys: &[Vec<Key>]| {
        let keys = keys.concat().into_iter().filter(|key| key.takes != Takes::Params);
        Section { key, title, help, keys: keys.filter_map(in_place_of_a_path).collect() }
    };
    let (data, settings) = ([keys::keys::<DataArgs>], [keys::keys::<SettingsArgs>]);
    let rows = [keys::keys::<RangeArgs>, keys::keys::<RowArgs>, keys::keys::<RankArgs>];
    [
        section(
            "data",
            "DataRef",
            "Which bars, and how to read them.",
            &data.map(|of| of(Form::Ide)),
        ),
        section(
            "settings",
            "Settings",
            "The account's terms, and the bars that are measured.",
            &settings.map(|of| of(Form::Ide)),
        ),
        section(
            "rows",
            "Rows",
            "Which rows a sweep tries, and how it ranks them.",
            &rows.map(|of| of(Form::Ide)),
        ),
    ]
}

impl Shape {
    pub fn of(kind: Kind) -> Self {
        let (all, mut shape) = (kind.keys(Form::Ide), Self::default());
        let shared =
            all.iter().filter(|key| ["strategy", "starts", "params"].contains(&&*key.name));
        shape.keys.extend(shared.cloned().filter_map(in_place_of_a_path));
        let has = |key: &Key| all.iter().any(|own| own.name == key.name);
        if has(&Key { name: "strategy".into(), ..Key::default() }) {
            let help = "What errors and the history call the strategy".into();
            shape.keys.push(Key { name: "name".into(), help, ..Key::default() });
        }
        shape.keys.extend(kind.offered());
        shape
            .sections
            .extend(sections().into_iter().filter(|section| section.keys.iter().all(has)));
        shape
    }
}
