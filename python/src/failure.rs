//! The library's errors as the package's exceptions.

use pyo3::prelude::*;
use warpsweep::Error;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

pub enum Failure {
    Library(Error),
    Python(PyErr),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<warpsweep::data::Error> for Failure {
    fn from(error: warpsweep::data::Error) -> Self {
        Self::Library(error.into())
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        let error = match failure {
            Failure::Library(error) => error,
            Failure::Python(error) => return error,
        };
        let class = match error {
            Error::Compile(_) => "CompileError",
            Error::Gpu(_) => "GpuError",
            Error::OutOfMemory(_) => "OutOfMemoryError",
            _ if error.is_input() => "InputError",
            _ => "Error",
        };
        Python::attach(|py| {
            let errors = py.import("warpsweep._errors");
            let made =
                errors.and_then(|e| e.call_method1("from_native", (class, error.to_string())));
            made.map_or_else(|fault| fault, Self::from_value)
        })
    }
}

/// Formats an [`Error::Input`].
macro_rules! input {
    ($($message:tt)*) => {
        $crate::failure::Failure::Library(warpsweep::Error::Input(format!($($message)*)))
    };
}
pub(crate) use input;

/// A fault that no input explains.
pub fn system(cause: impl std::fmt::Display) -> Failure {
    Error::System(cause.to_string()).into()
}
