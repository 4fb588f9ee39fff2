//! Reading models and conditions.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use boolsieve::attractors::Observations;
use boolsieve::formats::convert::{Models, read_models};
use boolsieve::formats::feedback::boolmore::{self, Config};
use boolsieve::formats::feedback::{Vocabulary, read_any_observations};
use boolsieve::formats::{self, midas};
use boolsieve::model::feedback::{Conditions, Model};
use boolsieve::refine::Constraints;
use boolsieve::simulate::feedback::Bins;
use boolsieve::words::counted;
use serde::Serialize;

use crate::inputs::{self, DataArgs, SetupArgs};
use crate::session::Session;
use crate::values::positive;

/// The argument MODEL, and which row of it to take.
#[derive(clap::Args, Serialize)]
pub struct ModelArgs {
    /// BooleanNet or BoolNet text, SBML-qual, a models.csv, or a file of networks
    model: PathBuf,
    /// The row to take, from 1, if MODEL is a table of several
    #[arg(long, value_name = "N", value_parser = positive)]
    row: Option<usize>,
}

impl ModelArgs {
    pub fn read(&self, session: &mut Session) -> Result<Model> {
        read_model(session, &self.model, self.row)
    }
}

pub fn read_model(session: &mut Session, path: &Path, row: Option<usize>) -> Result<Model> {
    pick_model(&inputs::parse(session, path, read_models)?, path, row)
}

/// The only one of the `models` in the file `path`, or that in `row`.
pub fn pick_model(models: &Models, path: &Path, row: Option<usize>) -> Result<Model> {
    let count = models.count();
    let model = row.or((count == 1).then_some(1)).and_then(|row| models.get(row - 1));
    model.ok_or_else(|| {
        anyhow!(
            "{}: the file has {}; give --row a number from 1 to {count}",
            path.display(),
            counted(count, "model")
        )
    })
}

/// How to read conditions that come as a MIDAS file.
#[derive(clap::Args, Serialize, Default)]
pub struct ConditionArgs {
    /// The time point to read, of a MIDAS file that has several
    #[arg(long, value_name = "T", help_heading = "Reading the files")]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    data: DataArgs,
    #[command(flatten)]
    #[serde(flatten)]
    setup: SetupArgs,
}

impl ConditionArgs {
    pub fn read(&self, session: &mut Session, path: &Path, vocabulary: Vocabulary) -> Result<Conditions> {
        Source { path, time: self.time, data: &self.data, setup: &self.setup }.read(session, vocabulary)
    }
}

/// A file of conditions, for a command that has its own flags for reading measurements.
pub struct Source<'a> {
    pub path: &'a Path,
    pub time: Option<f64>,
    pub data: &'a DataArgs,
    pub setup: &'a SetupArgs,
}

impl Source<'_> {
    pub(super) fn read(&self, session: &mut Session, vocabulary: Vocabulary) -> Result<Conditions> {
        self.read_with(session, |bytes, options| vocabulary.read(bytes, options, self.time))
    }

    fn read_with<T>(
        &self,
        session: &mut Session,
        read: impl FnOnce(&[u8], &midas::Options) -> Result<(T, Vec<String>), formats::Error>,
    ) -> Result<T> {
        let setup = self.setup.read(session)?;
        let options = self.data.options(session, setup.as_ref())?;
        let (content, warnings) = session.read(self.path, |bytes| read(bytes, &options))?;
        warnings.iter().for_each(|warning| session.warn(format_args!("{}: {warning}", self.path.display())));
        Ok(content)
    }
}

/// Reads observations of `model`, and boolmore's configuration if there is one.
pub fn read_observations(
    session: &mut Session,
    source: &Source,
    config: Option<&Path>,
    model: &Model,
    bins: &Bins,
) -> Result<(Observations, Constraints)> {
    let observations = source.read_with(session, |bytes, options| {
        read_any_observations(bytes, model, bins, options, source.time)
    })?;
    let config = config.map(|path| session.read(path, |bytes| boolmore::read_config(bytes, model.names())));
    let Config { defaults, constraints } = config.transpose()?.unwrap_or_default();
    Ok((Observations { defaults, ..observations }, constraints))
}
