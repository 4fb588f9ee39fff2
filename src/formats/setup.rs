//! `setup.json`: the lists `stimuli`, `inhibitors` and `readouts`, and optionally `always_on`.

use std::io;

use serde::{Deserialize, Serialize};

use super::table::{check_name, decode};
use super::{Error, limits};
use crate::model::Setup;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "an object with lists of names")]
struct Lists {
    #[serde(alias = "Stimuli", alias = "STIMULI")]
    stimuli: Vec<String>,
    #[serde(alias = "Inhibitors", alias = "INHIBITORS")]
    inhibitors: Vec<String>,
    #[serde(alias = "Readouts", alias = "READOUTS")]
    readouts: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    always_on: Vec<String>,
}

/// Reads a setup.
pub fn read(bytes: &[u8]) -> Result<Setup, Error> {
    let mut lists: Lists = serde_json::from_str(&decode(bytes)?).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::new(cause).line(error.line()).column(error.column().max(1)).remedy(
            r#"a setup is JSON like {"stimuli": ["EGF"], "inhibitors": ["MEK"], "readouts": ["ERK"]}"#,
        )
    })?;
    limits::TREATMENTS.check(lists.stimuli.len() + lists.inhibitors.len() + lists.always_on.len())?;
    limits::READOUTS.check(lists.readouts.len())?;
    let Lists { stimuli, inhibitors, readouts, always_on } = &mut lists;
    for name in [stimuli, inhibitors, readouts, always_on].into_iter().flatten() {
        check_name(name)?;
        *name = name.trim().to_owned();
        if name.is_empty() {
            return Err(Error::new("a name is empty").remedy("remove it from its list"));
        }
    }
    let setup = Setup::new(lists.stimuli, lists.inhibitors, lists.readouts).map_err(Error::new)?;
    Ok(setup.with_always_on(lists.always_on))
}

/// Writes a setup.
pub fn write(mut out: impl io::Write, setup: &Setup) -> io::Result<()> {
    let lists = Lists {
        stimuli: setup.stimuli().to_vec(),
        inhibitors: setup.inhibitors().to_vec(),
        readouts: setup.readouts().to_vec(),
        always_on: setup.always_on().to_vec(),
    };
    serde_json::to_writer_pretty(&mut out, &lists)?;
    writeln!(out)
}
