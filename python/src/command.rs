//! Starting a command, and describing its flags.

use std::any::TypeId;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context as _;
use boolsieve::results::Listing;
use clap::{Arg, ArgAction};
use itertools::Itertools;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::Error;
use crate::failure::Failure;
use crate::invocation::{self, Invocation};
use crate::job::{Job, Mailbox};
use crate::kept::Kept;
use crate::networks::Networks;
use crate::session::{Session, Status};

/// An argument or a flag of a command.
#[pyclass(frozen, get_all, module = "boolsieve._native")]
pub struct Parameter {
    name: String,
    /// As it is typed; none for an argument.
    flag: Option<String>,
    is_required: bool,
    is_switch: bool,
    is_repeated: bool,
    is_path: bool,
    default: Option<String>,
    choices: Vec<String>,
    help: String,
}

impl From<&Arg> for Parameter {
    fn from(arg: &Arg) -> Self {
        let choices = arg.get_possible_values().into_iter().filter(|choice| !choice.is_hide_set());
        Self {
            name: arg.get_id().to_string(),
            flag: arg.get_long().map(|long| format!("--{long}")),
            is_required: arg.is_required_set(),
            is_switch: matches!(arg.get_action(), ArgAction::SetTrue),
            is_repeated: matches!(arg.get_action(), ArgAction::Append),
            is_path: arg.get_value_parser().type_id() == TypeId::of::<PathBuf>(),
            default: arg.get_default_values().first().map(|value| value.to_string_lossy().into_owned()),
            choices: choices.map(|choice| choice.get_name().to_owned()).collect(),
            help: arg.get_help().map(ToString::to_string).unwrap_or_default(),
        }
    }
}

/// For each command, its arguments in order, then its flags as `--help` has them.
#[pyfunction]
pub fn parameters() -> HashMap<String, Vec<Parameter>> {
    let parser = invocation::parser();
    let of = |command: &clap::Command| {
        let place = |arg: &&Arg| match arg.get_help_heading() {
            None if !arg.is_positional() => 1 + arg.get_display_order(),
            None => 0,
            Some(_) => usize::MAX,
        };
        let args = command.get_arguments().chain(parser.get_arguments()).filter(|arg| !arg.is_hide_set());
        (command.get_name().to_owned(), args.sorted_by_key(place).map_into().collect())
    };
    parser.get_subcommands().map(of).collect()
}

/// What `run` or `learn` has found, which can be saved again.
#[pyclass(frozen, module = "boolsieve._native")]
pub struct Found(Kept);

#[pymethods]
impl Found {
    fn networks(&self) -> Networks {
        Networks::from(self.0.clone())
    }
}

/// How a command ended.
#[pyclass(frozen, module = "boolsieve._native")]
pub struct Outcome {
    /// What it would have printed.
    #[pyo3(get)]
    text: String,
    /// False if it stopped at a limit.
    #[pyo3(get)]
    is_finished: bool,
    kept: Option<Kept>,
}

#[pymethods]
impl Outcome {
    #[getter]
    fn found(&self) -> Option<Found> {
        self.kept.clone().map(Found)
    }
}

/// Starts the command line `words`, in which a path may be the name of one of `inputs`.
///
/// With `scratch`, the results go there and not to `--out`. `lists` says whether `learn` lists its
/// networks, whatever the flags say. With `found`, that is saved in place of a new search.
#[pyfunction]
#[pyo3(signature = (words, inputs, scratch=None, lists=None, found=None))]
pub fn start(
    words: Vec<OsString>,
    inputs: HashMap<PathBuf, PyBackedBytes>,
    scratch: Option<PathBuf>,
    lists: Option<bool>,
    found: Option<&Found>,
) -> PyResult<Job> {
    // A list comes as a repeated flag, so a comma can be part of a name.
    let parser =
        invocation::parser().mut_subcommands(|command| command.mut_args(|arg| arg.value_delimiter(None)));
    let Invocation { mut global, command, name } = Invocation::parse(parser, &words).map_err(refusal)?;
    let is_scratch = scratch.is_some();
    global.out = scratch.unwrap_or(global.out);

    let mailbox = Arc::<Mailbox>::default();
    let mut session = Session::new(&global, &words, mailbox.clone());
    session.in_memory = inputs.into_iter().map(|(name, bytes)| (name, bytes.to_vec())).collect();
    session.listing = lists.map(|lists| if lists { Listing::All } else { Listing::Nothing });
    if is_scratch {
        session.hide_path();
    }
    let earlier = found.map(|found| found.0.clone());
    Job::start(mailbox.clone(), session.context.clone(), global.threads(), move || {
        let status = match earlier {
            Some(kept) => {
                session.check_writable().context("--out").and_then(|()| kept.conclude(&mut session))
            }
            None => command.run(&mut session),
        };
        let status = status.map_err(|error| Failure::new(&error, &name, &global.out))?;
        Ok(Outcome { text: mailbox.text(), is_finished: status == Status::Done, kept: session.kept })
    })
}

/// The first paragraph of the parser's message. The rest is about the command line.
fn refusal(error: clap::Error) -> PyErr {
    let text = error.to_string();
    let cause = text.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
    Error::new_err(cause.map(str::trim).join(" "))
}
