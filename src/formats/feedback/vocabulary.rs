//! Reading conditions, from a table of them, of observations or of measurements,
//! in the names of a model or a prior.

use itertools::Itertools;

use super::{boolmore, conditions};
use crate::attractors::Observations;
use crate::formats::Error;
use crate::formats::midas::{self, Against};
use crate::model::feedback::{Conditions, Model};
use crate::model::{Names, Prior, Species, UnknownName};
use crate::simulate::feedback::Bins;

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
    /// Reads conditions, and gives the reader's warnings. `options` and `time` apply to a MIDAS file.
    pub fn read(
        mut self,
        bytes: &[u8],
        options: &midas::Options,
        time: Option<f64>,
    ) -> Result<(Conditions, Vec<String>), Error> {
        if !conditions::is_midas(bytes) {
            let conditions = conditions::read(bytes, |name| self.resolve(name)).or_else(|error| match self {
                Self::Model(model) if boolmore::is_observations(bytes) => {
                    Ok(boolmore::read_observations(bytes, model.names())?.conditions())
                }
                _ => Err(error),
            });
            return Ok((conditions?, Vec::new()));
        }
        let prior = self.prior();
        let measurements =
            midas::read(bytes, options, prior.as_ref().map_or(Against::Nothing, Against::Prior))?;
        let conditions = Conditions::from_dataset(&measurements.at(time)?, |name| self.resolve(name))
            .map_err(|unknown| Error::new(format_args!("a column names no species: {unknown}")))?;
        Ok((conditions, measurements.warnings.iter().map(ToString::to_string).collect()))
    }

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

/// Reads boolmore's observations of `model`, or else any conditions, whose values `bins` put in categories.
pub fn read_any_observations(
    bytes: &[u8],
    model: &Model,
    bins: &Bins,
    options: &midas::Options,
    time: Option<f64>,
) -> Result<(Observations, Vec<String>), Error> {
    if boolmore::is_observations(bytes) {
        return Ok((boolmore::read_observations(bytes, model.names())?, Vec::new()));
    }
    let (conditions, warnings) = Vocabulary::Model(model).read(bytes, options, time)?;
    Ok((Observations::from_conditions(&conditions, bins), warnings))
}
