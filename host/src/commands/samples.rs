//! `host samples`

use app::{Result, text};
use warpsweep::Strategy;

use crate::console;

#[derive(clap::Args)]
pub struct Args {
    /// The sample whose source to print
    name: Option<String>,
}

impl Args {
    pub fn run(self) -> Result {
        if let Some(name) = self.name {
            return console::print(Strategy::sample(&name)?.source().trim_end());
        }
        let rows = Strategy::samples().map(|name| {
            [name].into_iter().chain(Strategy::about_sample(name)).map(Into::into).collect()
        });
        console::print(text::table(["sample", "what it does"], 2, rows))
    }
}
