//! What a job can be asked to do.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa::openapi::{Object, ObjectBuilder, Type};

use super::{DataRef, Rows, Settings, from_json};
use crate::fault::Result;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Data,
    Fetch,
    Run,
    Sweep,
    Walkforward,
    Permute,
    Evolve,
    Idea,
    Refine,
}

/// The keys that say which strategy is traded, on what, and how.
#[derive(Clone, Copy)]
pub struct Backtest<'a> {
    pub source: &'a str,
    pub name: Option<&'a str>,
    pub params: &'a BTreeMap<String, f32>,
    pub data: &'a DataRef,
    pub settings: &'a Settings,
}

fn only(word: &str) -> Object {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some([word])).build()
}

/// Declares a request of one kind, and with `backtest` gives it the keys of a [`Backtest`]. Serde
/// can neither refuse unknown keys nor name a bad one through a tag or a flattened struct.
macro_rules! request {
    ($(#[$doc:meta])* $name:ident = $word:literal { $($fields:tt)* }) => {
        $(#[$doc])*
        #[derive(Deserialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            #[serde(rename = "kind")]
            #[schema(schema_with = $name::kind)]
            _kind: Kind,
            $($fields)*
        }

        impl $name {
            fn kind() -> Object {
                only($word)
            }
        }
    };
    ($(#[$doc:meta])* $name:ident = $word:literal backtest { $($fields:tt)* }) => {
        request! {
            $(#[$doc])* $name = $word {
                source: String,
                /// For errors and the history.
                name: Option<String>,
                /// Fixes params.
                #[serde(default)]
                params: BTreeMap<String, f32>,
                #[serde(default)]
                data: DataRef,
                #[serde(default)]
                settings: Settings,
                $($fields)*
            }
        }

        impl $name {
            pub fn backtest(&self) -> Backtest<'_> {
                let Self { source, name, params, data, settings, .. } = self;
                Backtest { source, name: name.as_deref(), params, data, settings }
            }
        }
    };
}

request! {
    /// Reads bars, and says how they were understood.
    DataRequest = "data" {
        #[serde(default)]
        pub data: DataRef,
    }
}

request! {
    /// Downloads bars from Binance's archive.
    FetchRequest = "fetch" {
        pub symbol: String,
        pub interval: String,
        /// `spot`, `um` or `cm`.
        pub market: Option<String>,
        pub from: Option<String>,
        pub to: Option<String>,
    }
}

request! {
    /// One backtest.
    RunRequest = "run" backtest {
        /// False skips the result's `robustness`.
        pub verdict: Option<bool>,
    }
}

request! {
    /// Many backtests.
    SweepRequest = "sweep" backtest {
        #[serde(default)]
        pub rows: Rows,
        /// One or two params to draw a heat map of.
        #[serde(default)]
        pub map: Vec<String>,
        /// How many of the best rows: 5 by default, and at most 1,000.
        pub top: Option<usize>,
        /// False skips it.
        pub verdict: Option<bool>,
    }
}

request! {
    /// Chooses rows on past bars, and tests them on the bars after.
    WalkRequest = "walkforward" backtest {
        #[serde(default)]
        pub rows: Rows,
        /// 5 by default.
        pub folds: Option<usize>,
        /// With `test`, in place of `folds`: a time such as `180d`, or a number of bars.
        pub train: Option<String>,
        pub test: Option<String>,
        pub gap: Option<String>,
        #[serde(default)]
        pub anchored: bool,
    }
}

request! {
    /// Sweeps again on shuffled bars.
    PermuteRequest = "permute" backtest {
        #[serde(default)]
        pub rows: Rows,
        /// 200 by default.
        pub shuffles: Option<usize>,
    }
}

request! {
    /// Breeds strategies. The options and their defaults are those of `host evolve`.
    EvolveRequest = "evolve" {
        #[serde(default)]
        pub data: DataRef,
        #[serde(default)]
        pub settings: Settings,
        /// Sources for the first generation.
        #[serde(default)]
        pub starts: Vec<String>,
        pub population: Option<usize>,
        pub generations: Option<usize>,
        pub rows_each: Option<usize>,
        pub periods: Option<usize>,
        pub min_trades: Option<u32>,
        pub seed: Option<u64>,
        #[serde(default)]
        pub claude: bool,
        pub claude_every: Option<usize>,
        pub claude_calls: Option<u64>,
    }
}

request! {
    /// Has Claude write a strategy.
    IdeaRequest = "idea" {
        pub text: String,
    }
}

request! {
    /// Has Claude revise one.
    RefineRequest = "refine" backtest {
        pub text: String,
    }
}

/// `kind` says which it is. Unknown keys are refused.
#[derive(Deserialize, ToSchema)]
#[serde(untagged)]
pub enum Request {
    Data(DataRequest),
    Fetch(FetchRequest),
    Run(RunRequest),
    Sweep(SweepRequest),
    Walkforward(WalkRequest),
    Permute(PermuteRequest),
    Evolve(EvolveRequest),
    Idea(IdeaRequest),
    Refine(RefineRequest),
}

impl Request {
    pub fn read(text: &[u8]) -> Result<(Kind, Self)> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object with a `kind`")]
        struct Tagged {
            kind: Kind,
        }
        let Tagged { kind } = from_json(text)?;
        let request = match kind {
            Kind::Data => Self::Data(from_json(text)?),
            Kind::Fetch => Self::Fetch(from_json(text)?),
            Kind::Run => Self::Run(from_json(text)?),
            Kind::Sweep => Self::Sweep(from_json(text)?),
            Kind::Walkforward => Self::Walkforward(from_json(text)?),
            Kind::Permute => Self::Permute(from_json(text)?),
            Kind::Evolve => Self::Evolve(from_json(text)?),
            Kind::Idea => Self::Idea(from_json(text)?),
            Kind::Refine => Self::Refine(from_json(text)?),
        };
        Ok((kind, request))
    }
}
