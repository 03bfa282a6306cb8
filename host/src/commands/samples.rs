//! `host samples`

use warpsweep::Strategy;

use crate::console;
use crate::failure::Result;
use crate::output::text;

#[derive(clap::Args)]
pub struct Args {
    /// The sample whose source to print
    name: Option<String>,
}

impl Args {
    pub fn run(self) -> Result {
        if let Some(name) = self.name {
            return console::print(Strategy::sample(&name)?.program().source().trim_end());
        }
        let rows = dsl::samples::ALL.iter().map(|s| vec![s.name.into(), s.summary().into()]);
        console::print(text::table(["sample", "what it does"], 2, rows))
    }
}
