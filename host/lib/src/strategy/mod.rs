//! A compiled strategy, with the caller's changes to its params.

mod outline;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use dsl::Program;
use dsl::limits::MAX_SOURCE_BYTES;
use dsl::space::{Overrides, ParamRange, Space};
use dsl::words::{clip, thousands};

pub use outline::{Broker, Outline, Param, Stage, Step};

use crate::Bars;
use crate::error::{Error, Result, input, suggestion};

/// A strategy that has passed every check. Clones share the compiled code.
///
/// Changes to its params are checked when it is used.
#[derive(Clone, Debug)]
pub struct Strategy {
    name: String,
    program: Arc<Program>,
    overrides: Overrides,
}

/// The result of [`Strategy::export`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export {
    /// The file.
    pub bytes: Vec<u8>,
    /// Where the order-book machine will not behave as Warpsweep does.
    pub notes: Vec<String>,
}

impl Strategy {
    /// Compiles source text.
    pub fn compile(source: &str) -> Result<Self> {
        Self::named("strategy", source)
    }

    /// Compiles a file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::named(&path.display().to_string(), &Self::read_source(path)?)
    }

    /// The text of a strategy's file, not yet compiled.
    #[doc(hidden)]
    pub fn read_source(path: &Path) -> Result<String> {
        // One byte past the limit shows that it is passed, and the file may be endless.
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| data::Error::io("read", path, &cause))?;
        let name = path.display().to_string();
        if bytes.len() > MAX_SOURCE_BYTES {
            let limit = MAX_SOURCE_BYTES / 1024;
            return Err(input!("{name} is larger than {limit} KB, the limit for a strategy"));
        }
        let source = str::from_utf8(&bytes).map_err(|fault| {
            let line = 1 + bytes[..fault.valid_up_to()].iter().filter(|&&b| b == b'\n').count();
            input!("{name}: line {line} is not UTF-8 text; save the strategy as UTF-8")
        })?;
        Ok(source.into())
    }

    /// One of the built-in [`samples`](Self::samples).
    pub fn sample(name: &str) -> Result<Self> {
        let sample = dsl::samples::find(name).ok_or_else(|| {
            input!("there is no sample `{name}`; {}", suggestion(name, Self::samples()))
        })?;
        Self::named(name, sample.source)
    }

    /// The names of the built-in strategies.
    pub fn samples() -> impl Iterator<Item = &'static str> + Clone {
        dsl::samples::ALL.iter().map(|sample| sample.name)
    }

    /// What a sample does, in a line.
    #[doc(hidden)]
    pub fn about_sample(name: &str) -> Option<&'static str> {
        dsl::samples::find(name).map(|sample| sample.summary())
    }

    /// Source text in its canonical layout, with its comments. It must parse, and need not compile.
    /// Errors call it `name`.
    pub fn format(name: &str, source: &str) -> Result<String> {
        dsl::syntax::format(source).map_err(|errors| Error::Compile(errors.render(name, false)))
    }

    /// The strategy as an OBP1 file, with its [`row`](Self::row) for defaults. `warmup` takes the
    /// place of its own, which otherwise follows the params.
    pub fn export(&self, warmup: Option<u32>) -> Result<Export> {
        let export = dsl::obp::export(&self.program, &self.row()?, warmup)
            .map_err(|errors| Error::Compile(errors.render(&self.name, false)))?;
        Ok(Export {
            bytes: export.bytes,
            notes: export.notes.into_iter().map(Into::into).collect(),
        })
    }

    /// Buys at the first chance, and never sells.
    pub(crate) fn holding() -> Self {
        Self::compile("enter_long when 1").expect("it is valid")
    }

    /// Compiles source text, which errors and reports call `name`.
    pub fn named(name: &str, source: &str) -> Result<Self> {
        let program = dsl::compile(source).map_err(|e| Error::Compile(e.render(name, false)))?;
        Ok(Self { name: name.into(), program: program.into(), overrides: Overrides::default() })
    }

    /// Its file or sample name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn source(&self) -> &str {
        self.program.source()
    }

    /// Each param's default, or the value that it was [`set`](Self::set) to.
    pub fn defaults(&self) -> Result<Vec<f32>> {
        Ok(self.space()?.defaults().into())
    }

    /// The same, if they pass every `require`: the row that a run takes.
    pub fn row(&self) -> Result<Vec<f32>> {
        Ok(self.space()?.row()?)
    }

    /// The compiler's warnings, rendered with their lines.
    pub fn warnings(&self) -> Option<String> {
        let warnings = self.program.warnings();
        (!warnings.is_empty()).then(|| warnings.render(&self.name, false))
    }

    /// What a result on these bars should say: how many empty cells each input fills with its last
    /// value.
    pub fn notes(&self, bars: &Bars) -> Vec<String> {
        let note = |(name, count): (&str, usize)| {
            let (name, cells) = (clip(name), thousands(count as u64));
            let plural = if count == 1 { "" } else { "s" };
            format!(
                "`input {name}` carries its last value into {cells} empty cell{plural}; \
                 `input {name} or 0` reads those as 0"
            )
        };
        self.program.carried_forward(bars).into_iter().map(note).collect()
    }

    /// The params' names in their declared order, which is that of the values in a row.
    pub fn params(&self) -> Vec<&str> {
        param_names(&self.program)
    }

    /// Fixes a param, in place of any range. The value may lie outside the declared one.
    #[must_use]
    pub fn set(mut self, name: &str, value: f32) -> Self {
        set(&mut self.overrides, name, value);
        self
    }

    /// The strategy with every param fixed as in `row`, such as a sweep's [`Row`](crate::Row) has.
    #[must_use]
    pub fn with_row(&self, row: &[f32]) -> Self {
        let pairs = self.params().into_iter().zip(row);
        pairs.fold(self.clone(), |strategy, (name, &value)| strategy.set(name, value))
    }

    /// Gives a param another range. Without a step it is continuous.
    #[must_use]
    pub fn range(mut self, name: &str, lo: f64, hi: f64, step: Option<f64>) -> Self {
        range(&mut self.overrides, name, ParamRange { lo, hi, step });
        self
    }

    /// How many evenly spaced values a continuous range has in a grid: 10 by default.
    #[must_use]
    pub fn points(mut self, points: u32) -> Self {
        self.overrides.points = Some(points);
        self
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_overrides(self, overrides: Overrides) -> Self {
        Self { overrides, ..self }
    }

    #[doc(hidden)]
    pub fn program(&self) -> &Program {
        &self.program
    }

    #[doc(hidden)]
    pub fn space(&self) -> Result<Space<'_>> {
        Ok(Space::new(&self.program, &self.overrides)?)
    }
}

pub(crate) fn param_names(program: &Program) -> Vec<&str> {
    program.params().iter().map(|param| param.name.as_str()).collect()
}

pub(crate) fn set(overrides: &mut Overrides, name: &str, value: f32) {
    overrides.ranges.retain(|(ranged, _)| ranged != name);
    overrides.set.push((name.into(), value.into()));
}

pub(crate) fn range(overrides: &mut Overrides, name: &str, range: ParamRange) {
    overrides.set.retain(|(set, _)| set != name);
    overrides.ranges.push((name.into(), range));
}
