//! Which rows a sweep tries: the grid, a random sample, or those of a file.

use std::path::{Path, PathBuf};

use clap::Args;
use dsl::space::Overrides;
use warpsweep::{Rows, Strategy};

use super::rows_file;
use crate::{Caller, Failure, Mention, Result, input, text, units};

#[derive(Args)]
#[command(next_help_heading = "Rows")]
pub struct RowArgs {
    /// Draw so many rows from the params' ranges, in place of the grid
    #[arg(long, value_name = "N", value_parser = units::count::<u64>)]
    random: Option<u64>,
    /// Draw them as a Latin hypercube, which covers each range evenly
    #[arg(long)]
    latin: bool,
    /// The seed of the random rows [default: 0]
    #[arg(long, value_name = "S", requires = "random", value_parser = units::whole::<u64>)]
    seed: Option<u64>,
    /// Take the rows from a CSV file with a column a param, such as a sweep's own output
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
}

impl RowArgs {
    pub fn path(&self) -> Option<&Path> {
        self.rows.as_deref()
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// The rows, and how many of them there are. `overrides` are those that `strategy` was given.
    pub fn load(
        &self,
        caller: &dyn Caller,
        strategy: &Strategy,
        overrides: &Overrides,
    ) -> Result<(Rows, u64)> {
        let [rows, random, range, points] =
            ["rows", "random", "range", "points"].map(Mention::named);
        let (rows, count, asked, source) = match (&self.rows, self.random) {
            (_, None) if self.latin => {
                return Err(input!(
                    Mention::switch("latin"),
                    " needs ",
                    Mention::example("random", "N")
                ));
            }
            (Some(_), Some(_)) => {
                return Err(input!("expected ", rows, " or ", random, ", found both"));
            }
            (Some(_), None) if !overrides.ranges.is_empty() || overrides.points.is_some() => {
                return Err(input!(
                    rows,
                    " gives every row, so ",
                    range,
                    " and ",
                    points,
                    " cannot go with it"
                ));
            }
            (Some(path), None) => {
                let (names, values) = match caller.listed_rows() {
                    Some(listed) => listed,
                    None => {
                        let names = strategy.params().into_iter().map(String::from).collect();
                        (names, rows_file::read(caller, path, strategy, overrides)?)
                    }
                };
                let asked = (values.len() / names.len()) as u64;
                let rows = Rows::given(names, values);
                let count =
                    strategy.count(&rows).map_err(|why| Failure::from(why).at(path.display()))?;
                (rows, count, asked, path.display().to_string())
            }
            (None, random) => {
                let draw = if self.latin { Rows::latin } else { Rows::random };
                let rows = random.map_or_else(Rows::grid, |count| draw(count, self.seed()));
                let count = strategy.count(&rows)?;
                (rows, count, random.unwrap_or(count), "the hypercube".into())
            }
        };
        if asked > count {
            let left_out = text::counted(asked - count, "row");
            caller.note(format!("left out {left_out} of {source} for failing `require`"));
        }
        Ok((rows, count))
    }
}
