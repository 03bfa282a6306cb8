//! The jobs. Each is a command, a `kind` of the server's and a call that Python can make.

mod evolve;
mod fetch;
mod gaps;
mod idea;
mod info;
mod permute;
mod refine;
mod run;
mod sweep;
mod validate;
mod walkforward;

use serde::{Deserialize, Serialize, Serializer};
use utoipa::ToSchema;

use crate::keys::{self, Key, Word};
use crate::{Caller, Done, Form, Result};

pub trait Job: clap::Args {
    /// The job's own options that the IDE may set. It never gets a path or an address.
    type Offered: clap::Args;
    const PACE: Pace;

    fn perform(&self, caller: &dyn Caller) -> Result<Done>;
}

/// The server queues each pace apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// At most a lone backtest.
    Quick,
    Long,
    /// It waits for another machine.
    Remote,
}

/// Lists each job once: its help, its kind, and its request and result.
macro_rules! jobs {
    ($($commands:ident {
        $(#[doc = $about:literal] $(#[$more:meta])* $kind:ident($module:ident::$request:ident) -> $result:ident;)+
    })+) => {
        $($(pub use $module::{$request, $result};)+)+

        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
        #[serde(rename_all = "snake_case")]
        pub enum Kind { $($($kind,)+)+ }

        impl Kind {
            pub const ALL: &[Self] = &[$($(Self::$kind,)+)+];

            pub fn about(self) -> &'static str {
                match self { $($(Self::$kind => $about.trim(),)+)+ }
            }

            /// The name of its request's type.
            pub fn request(self) -> &'static str {
                match self { $($(Self::$kind => stringify!($request),)+)+ }
            }

            pub fn pace(self) -> Pace {
                match self { $($(Self::$kind => $request::PACE,)+)+ }
            }

            pub fn keys(self, form: Form) -> Vec<Key> {
                match self { $($(Self::$kind => keys::keys::<$request>(form),)+)+ }
            }

            /// Those of [`Job::Offered`].
            pub fn offered(self) -> Vec<Key> {
                let own = match self {
                    $($(Self::$kind => keys::names::<<$request as Job>::Offered>(),)+)+
                };
                self.keys(Form::Ide).into_iter().filter(|key| own.contains(&key.name)).collect()
            }

            pub fn perform(self, words: &[Word], caller: &dyn Caller) -> Result<Done> {
                match self {
                    $($(Self::$kind => keys::parse::<$request>(caller.form(), words)?.perform(caller),)+)+
                }
            }
        }

        $(
            #[derive(clap::Subcommand)]
            #[allow(clippy::large_enum_variant, reason = "there is one a process")]
            pub enum $commands { $(#[doc = $about] $(#[$more])* $kind($request),)+ }

            impl $commands {
                pub fn perform(&self, caller: &dyn Caller) -> Result<Done> {
                    match self { $(Self::$kind(request) => request.perform(caller),)+ }
                }
            }
        )+

        #[derive(Serialize, ToSchema)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        #[schema(as = Outcome)]
        pub enum JobResult { $($($kind(Box<$result>),)+)+ }

        $($(impl From<$result> for JobResult {
            fn from(result: $result) -> Self {
                Self::$kind(result.into())
            }
        })+)+

        /// A result without its `kind`, for a caller that knows what it asked for.
        pub struct Untagged(pub JobResult);

        impl Serialize for Untagged {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match &self.0 { $($(JobResult::$kind(result) => result.serialize(serializer),)+)+ }
            }
        }
    };
}

jobs! {
    DataCommand {
        /// Show how a file of bars is understood
        #[command(name = "info")]
        Data(info::DataRequest) -> DataInfo;
    }
    FetchCommand {
        /// Download bars from Binance's public archive into the cache
        Fetch(fetch::FetchRequest) -> FetchResult;
    }
    Command {
        /// Backtest one row of params, and show its trades
        Run(run::RunRequest) -> RunResult;
        /// Backtest many rows of params, and show the best
        Sweep(sweep::SweepRequest) -> SweepResult;
        /// Choose rows on past bars, and test them on the bars after
        Walkforward(walkforward::WalkRequest) -> WalkResult;
        /// Sweep again on shuffled bars, to see how often luck does as well
        Permute(permute::PermuteRequest) -> PermuteResult;
        /// Sweep, walk forward and shuffle, and give one conclusion
        Validate(validate::ValidateRequest) -> ValidateResult;
        /// Breed strategies on most of the bars, and test the winner on the rest
        Evolve(evolve::EvolveRequest) -> EvolveResult;
        /// Have Claude write a strategy from a description
        Idea(idea::IdeaRequest) -> IdeaResult;
        /// Have Claude revise a strategy, and show the difference
        Refine(refine::RefineRequest) -> RefineResult;
    }
}

impl Kind {
    /// As requests spell it.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
