//! Reading models and conditions.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use boolsieve::formats::feedback::{conditions, read_models};
use boolsieve::formats::midas::{self, Against};
use boolsieve::model::feedback::{Conditions, Model};
use boolsieve::model::{Names, Prior, Species, UnknownName};
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;

use crate::inputs::{DataArgs, SetupArgs};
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

pub(super) fn read_model(session: &mut Session, path: &Path, row: Option<usize>) -> Result<Model> {
    session.read(path, |bytes| {
        let models = read_models(bytes)?;
        let count = models.count();
        let model = row.or((count == 1).then_some(1)).and_then(|row| models.get(row - 1));
        model.ok_or_else(|| {
            anyhow!("the file has {}; give --row a number from 1 to {count}", counted(count, "model"))
        })
    })
}

/// The species that conditions may name.
pub enum Vocabulary<'a> {
    /// Those of a model.
    Model(&'a Model),
    /// These, which a prior connects.
    Prior(&'a Prior, &'a Names),
    /// Any: they are added as they are met.
    Open(&'a mut Names),
}

impl Vocabulary<'_> {
    fn resolve(&mut self, name: &str) -> Result<Species, UnknownName> {
        let names = match self {
            Self::Model(model) => model.names(),
            Self::Prior(_, names) => names,
            Self::Open(names) => return Ok(names.intern(name)),
        };
        // As in a MIDAS file, another letter case will do where it leaves no doubt.
        names.resolve(name).or_else(|unknown| {
            let alike = names.species().filter(|&species| names.name(species).eq_ignore_ascii_case(name));
            alike.exactly_one().map_err(|_| unknown)
        })
    }

    /// What the columns of a MIDAS file are matched against.
    fn prior(&self) -> Option<Prior> {
        match self {
            Self::Model(model) => Some(model.to_prior()),
            Self::Prior(prior, _) => Some((*prior).clone()),
            Self::Open(_) => None,
        }
    }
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
    pub(super) fn read(&self, session: &mut Session, mut vocabulary: Vocabulary) -> Result<Conditions> {
        let setup = self.setup.read(session)?;
        let options = self.data.options(session, setup.as_ref())?;
        let (conditions, warnings) = session.read(self.path, |bytes| -> Result<_> {
            if !conditions::is_midas(bytes) {
                return Ok((conditions::read(bytes, |name| vocabulary.resolve(name))?, Vec::new()));
            }
            let prior = vocabulary.prior();
            let measurements =
                midas::read(bytes, &options, prior.as_ref().map_or(Against::Nothing, Against::Prior))?;
            let conditions =
                Conditions::from_dataset(&measurements.at(self.time)?, |name| vocabulary.resolve(name));
            Ok((conditions.context("a column names no species")?, measurements.warnings))
        })?;
        warnings.iter().for_each(|warning| session.warn(format_args!("{}: {warning}", self.path.display())));
        Ok(conditions)
    }
}
