//! The strategy, and changes to its params.

use std::path::{Path, PathBuf};

use clap::Args;
use dsl::space::{Overrides, ParamRange};
use warpsweep::Strategy;

use crate::{Caller, Failure, Result, input, units};

#[derive(Args)]
pub struct StrategyArg {
    /// A strategy's file, or the name of a built-in sample
    #[arg(help_heading = None::<&str>)]
    strategy: PathBuf,
}

impl From<PathBuf> for StrategyArg {
    fn from(strategy: PathBuf) -> Self {
        Self { strategy }
    }
}

impl StrategyArg {
    /// The file, unless this names a sample. A file hides the sample of its name.
    pub fn path(&self) -> Option<&Path> {
        self.sample_name().is_none().then_some(&self.strategy)
    }

    fn sample_name(&self) -> Option<&str> {
        let name = self.strategy.to_str().filter(|name| !name.contains(['.', '/', '\\']))?;
        (!self.strategy.exists() || self.strategy.is_dir()).then_some(name)
    }

    /// Its name and its text, which need not compile.
    pub fn source(&self) -> Result<(String, String)> {
        let source = match self.path() {
            Some(path) => Strategy::read_source(path)?,
            None => self.read()?.source().into(),
        };
        Ok((self.strategy.display().to_string(), source))
    }

    /// Compiles the file or the sample.
    pub fn read(&self) -> Result<Strategy> {
        let Some(name) = self.sample_name() else { return Ok(Strategy::read(&self.strategy)?) };
        let missing = |why| input!("there is no file `{name}`, and ", Failure::from(why).message());
        Strategy::sample(name).map_err(missing)
    }

    /// The caller's strategy of this name.
    pub fn load(&self, caller: &dyn Caller, overrides: Overrides) -> Result<Strategy> {
        Ok(caller.timed("compile", || caller.strategy(&self.strategy))?.with_overrides(overrides))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Params")]
pub struct SetArgs {
    /// Fix a param; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, f64)>,
}

impl SetArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides { set: self.set.clone(), ..Overrides::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Params")]
pub struct RangeArgs {
    #[command(flatten)]
    set: SetArgs,
    /// Give a param a range; may be repeated
    #[arg(long, value_name = "NAME=LO:HI[:STEP]", value_parser = named_range)]
    range: Vec<(String, ParamRange)>,
    /// How many values a range with no step has in a grid [default: 10]
    #[arg(long, value_name = "N", value_parser = units::count::<u32>)]
    points: Option<u32>,
}

impl RangeArgs {
    pub fn overrides(&self) -> Overrides {
        Overrides { ranges: self.range.clone(), points: self.points, ..self.set.overrides() }
    }
}

fn assignment(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE, such as fast=20")?;
    Ok((name.trim().into(), units::number(value)?))
}

fn named_range(text: &str) -> Result<(String, ParamRange), String> {
    let (name, range) = text
        .split_once('=')
        .ok_or("expected NAME=LO:HI or NAME=LO:HI:STEP, such as fast=5:50:5")?;
    Ok((name.trim().into(), range.parse::<ParamRange>().map_err(|fault| fault.to_string())?))
}
