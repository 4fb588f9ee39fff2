//! The flags that say how a network meets the measurements.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::ensemble::{EnsembleOptions, Scale};
use boolsieve::prepare::ClauseOptions;
use serde::Serialize;

use crate::inputs::PriorArgs;
use crate::session::Session;
use crate::values::{Choices, one_of};

const HEADING: &str = "The model";

pub const SCALES: Choices<Scale> = &[
    ("unit", Scale::Unit, "Between 0 and 1"),
    ("linear", Scale::Linear, "Any numbers, fitted as they are"),
    ("log", Scale::Log, "Raw intensities, fitted as logarithms"),
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Levels {
    /// Each readout has its own off level, on level and noise
    Fitted,
    /// Off is 0 and on is 1, as in caspo
    Binary,
}

#[derive(clap::Args, Serialize)]
pub struct LevelsArgs {
    /// What off and on mean [default: binary for learn and for an exact design, and otherwise fitted]
    #[arg(long, value_enum, help_heading = HEADING)]
    levels: Option<Levels>,
    /// With fitted levels, the scale of the values [default: the one that they seem to be on]
    #[arg(long, value_parser = one_of(SCALES), help_heading = HEADING)]
    scale: Option<Scale>,
    /// With fitted levels, propose only these edges as missing from the prior
    #[arg(long, value_name = "SIF", help_heading = HEADING)]
    extra_edges: Option<PathBuf>,
}

impl LevelsArgs {
    /// The levels that were asked for, or else the `usual` ones.
    pub fn or(&self, usual: Levels) -> Result<Levels> {
        let levels = self.levels.unwrap_or(usual);
        ensure!(
            levels == Levels::Fitted || self.scale.is_none() && self.extra_edges.is_none(),
            "--scale and --extra-edges need `--levels fitted`"
        );
        Ok(levels)
    }

    /// Reads the extra edges as `prior` says.
    pub fn options(
        &self,
        session: &mut Session,
        prior: &PriorArgs,
        clauses: ClauseOptions,
    ) -> Result<EnsembleOptions> {
        let extra_edges = self.extra_edges.as_deref().map(|path| prior.read(session, path)).transpose()?;
        Ok(EnsembleOptions { scale: self.scale, extra_edges, clauses, ..EnsembleOptions::default() })
    }
}
