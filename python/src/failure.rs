//! A job's failures as the package's exceptions.

use app::Failure;
use pyo3::prelude::*;

use crate::words::spell;

pub type Result<T, E = Exception> = std::result::Result<T, E>;

pub enum Exception {
    Ours(Failure),
    Python(PyErr),
}

macro_rules! ours {
    ($($error:ty),+) => {$(
        impl From<$error> for Exception {
            fn from(error: $error) -> Self {
                Self::Ours(error.into())
            }
        }
    )+};
}
ours!(Failure, warpsweep::Error, warpsweep::data::Error);

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        let failure = match exception {
            Exception::Ours(failure) => failure,
            Exception::Python(error) => return error,
        };
        let class = match failure {
            Failure::Diagnostics(_) => "CompileError",
            Failure::Gpu(_) => "GpuError",
            Failure::OutOfMemory(_) => "OutOfMemoryError",
            Failure::Input(_) => "InputError",
            _ => "Error",
        };
        Python::attach(|py| {
            let errors = py.import("warpsweep._errors");
            let made =
                errors.and_then(|all| all.call_method1(class, (failure.message().worded(spell),)));
            made.map_or_else(|fault| fault, Self::from_value)
        })
    }
}

/// Formats an `InputError`.
macro_rules! input {
    ($($message:tt)*) => {
        $crate::failure::Exception::Ours(app::Failure::Input(format!($($message)*).into()))
    };
}
pub(crate) use input;

/// A fault that no input explains.
pub fn system(cause: impl std::fmt::Display) -> Exception {
    Failure::System(cause.to_string()).into()
}
