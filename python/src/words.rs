//! Keywords, as the text that their flags would have.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;

use pyo3::prelude::*;
use warpsweep::data::ReadOptions;
use warpsweep::support::words::clip;
use warpsweep::{EngineKind, EngineOptions, Length, Settings, Split, WalkOptions, units};

use crate::failure::{Result, input};

#[derive(FromPyObject)]
pub struct Words(HashMap<String, String>);

/// Reads the value of the keyword `name`, and names that in any error.
pub fn read<T, E: Display>(
    name: impl Display,
    text: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T> {
    parse(text).map_err(|why| input!("{name}={:?}: {why}", clip(text)))
}

impl Words {
    pub fn get<T, E: Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.0.get(name).map(|text| read(name, text, parse)).transpose()
    }

    /// Leaves `place` as it is, unless the keyword is given.
    pub fn set<T, E: Display>(
        &self,
        place: &mut T,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<()> {
        self.get(name, parse)?.into_iter().for_each(|value| *place = value);
        Ok(())
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        self.get(name, str::parse)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        let parse = |text: &str| match text {
            "True" => Ok(true),
            "False" => Ok(false),
            _ => Err("expected True or False"),
        };
        Ok(self.get(name, parse)?.unwrap_or(default))
    }

    pub fn seed(&self) -> Result<u64> {
        Ok(self.get("seed", units::whole)?.unwrap_or(0))
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        self.set(&mut settings.cash, "cash", units::number)?;
        self.set(&mut settings.fee, "fee", units::cost)?;
        self.set(&mut settings.slippage, "slippage", units::cost)?;
        (settings.from, settings.to) = (self.parsed("from_")?, self.parsed("to")?);
        settings.warmup = self.get("warmup", units::whole)?;
        settings.bars_per_year = self.get("bars_per_year", units::number)?;
        settings.validate()?;
        Ok(settings)
    }

    pub fn reading(&self) -> Result<ReadOptions> {
        let mut options = ReadOptions::default();
        options.resample = self.parsed("resample")?;
        options.adjust = self.flag("adjust", false)?;
        options.repair = self.flag("repair", false)?;
        options.symbol = self.parsed("symbol")?;
        options.timezone = self.parsed("timezone")?;
        options.date_format = self.parsed("date_format")?;
        options.decimal = self.parsed("decimal")?;
        options.columns = self.parsed("columns")?;
        options.interval = self.parsed("interval")?;
        options.sheet = self.parsed("sheet")?;
        Ok(options)
    }

    pub fn engine(&self) -> Result<EngineOptions> {
        let mut options = EngineOptions::default();
        self.set(&mut options.kind, "engine", |text| match text {
            "auto" => Ok(None),
            "cpu" => Ok(Some(EngineKind::Cpu)),
            "gpu" => Ok(Some(EngineKind::Gpu)),
            "reference" => Ok(Some(EngineKind::Reference)),
            _ => Err("expected \"auto\", \"cpu\", \"gpu\", \"reference\" or an Engine"),
        })?;
        options.all_devices = self.0.get("device").is_some_and(|device| device == "all");
        if !options.all_devices {
            let expected = |_| "expected a GPU's number, or \"all\"";
            options.device = self.get("device", |text| units::whole(text).map_err(expected))?;
        }
        options.threads = self.get("threads", units::count)?;
        options.memory = self.get("memory", units::size)?;
        Ok(options)
    }

    pub fn walk(&self) -> Result<WalkOptions> {
        let mut options = WalkOptions::default();
        let lengths = (self.parsed::<Length>("train")?, self.parsed("test")?);
        options.split = match (self.get("folds", units::count)?, lengths) {
            (folds, (None, None)) => folds.map_or(options.split, Split::Folds),
            (None, (Some(train), Some(test))) => Split::Lengths { train, test },
            _ => return Err(input!("expected either folds=, or both train= and test=")),
        };
        options.anchored = self.flag("anchored", false)?;
        self.set(&mut options.gap, "gap", str::parse)?;
        Ok(options)
    }
}
