//! `boolsieve._native`: the program's commands as background jobs, and the networks that they find.
//!
//! The commands are compiled from the program's own source, so Python has the same flags, messages and
//! files. `python/boolsieve` turns keywords into a command line, and a results folder into objects.

#[path = "../../src/bin/boolsieve/main.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod program;

mod command;
mod job;
mod network;
mod networks;

// The program's files look for each other under `crate`.
use program::*;
use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;

create_exception!(boolsieve, Error, PyException, "A call failed. The message is the command's.");
create_exception!(boolsieve, Stopped, Error, "The time limit came before there was any result.");
create_exception!(
    boolsieve,
    InternalError,
    Error,
    "A bug in boolsieve ended the call. Other calls can go on."
);

#[pymodule]
mod _native {
    use std::borrow::Cow;
    use std::ffi::OsString;

    use boolsieve::formats;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::command::{Found, Outcome, Parameter, parameters, start};
    #[pymodule_export]
    use crate::job::Job;
    #[cfg(debug_assertions)]
    #[pymodule_export]
    use crate::job::start_panic;
    #[pymodule_export]
    use crate::network::Network;
    #[pymodule_export]
    use crate::networks::Networks;
    #[pymodule_export]
    use crate::{Error, InternalError, Stopped};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// The command `boolsieve`. It takes over the process, and ends it.
    #[pyfunction]
    fn main(py: Python<'_>) -> PyResult<()> {
        let mut words: Vec<OsString> = py.import("sys")?.getattr("argv")?.extract()?;
        words[0] = "boolsieve".into();
        std::process::exit(crate::execute(&words).into())
    }

    /// A name as a table's cell must have it.
    #[pyfunction]
    fn protect(text: &str) -> Cow<'_, str> {
        formats::protect(text)
    }

    /// The name for which a table's cell stands.
    #[pyfunction]
    fn unprotect(text: &str) -> &str {
        formats::unprotect(text)
    }
}
