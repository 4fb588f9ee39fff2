//! What the commands on networks with feedback share, and what `score`, `classify` and `design` do
//! with `--dynamics async` or `attractors`.

mod behaviors;
mod files;
mod score;

use anyhow::Result;
use boolsieve::simulate::feedback::{Bins, Scoring};
use itertools::Itertools;
use serde::Serialize;

use crate::values::positive;

pub use behaviors::{HoldArgs, group};
pub use files::{ConditionArgs, ModelArgs, Source, pick_model, read_model, read_observations};
pub use score::score;

const HEADING: &str = "Networks with feedback";

/// The flag `--dynamics`, and the settings that go with `async`.
#[derive(clap::Args, Serialize)]
pub struct DynamicsArgs {
    /// How the networks run
    #[arg(long, value_enum, default_value_t = Dynamics::Acyclic, help_heading = HEADING)]
    dynamics: Dynamics,
    #[command(flatten)]
    #[serde(flatten)]
    scoring: ScoringArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Dynamics {
    /// Networks of clauses with no cycle
    Acyclic,
    /// Rules with feedback, updated in random order; the second file is a table of conditions
    Async,
    /// Rules with feedback, by their minimal trap spaces; the second file may also be boolmore's observations
    Attractors,
}

impl DynamicsArgs {
    pub fn has_feedback(&self) -> bool {
        self.dynamics != Dynamics::Acyclic
    }

    pub fn by_attractors(&self) -> bool {
        self.dynamics == Dynamics::Attractors
    }
}

/// How values are sampled and compared.
#[derive(clap::Args, Serialize)]
pub struct ScoringArgs {
    /// First sample of a value that the held species do not decide (rounded up to whole blocks)
    #[arg(long, value_name = "N", default_value_t = Scoring::default().replicates, value_parser = positive, help_heading = HEADING)]
    replicates: usize,
    /// A value near the edge of a level is sampled further, up to this many replicates
    #[arg(long, value_name = "N", default_value_t = Scoring::default().max_replicates, value_parser = positive, help_heading = HEADING)]
    max_replicates: usize,
    /// Rounds in a replicate [default: 20 + twice the number of species]
    #[arg(long, value_name = "R", value_parser = positive, help_heading = HEADING)]
    rounds: Option<usize>,
    /// Seed of the random draws
    #[arg(long, value_name = "S", default_value_t = 0, help_heading = HEADING)]
    seed: u64,
    /// The four edges between the levels 0, 0.25, 0.5, 0.75 and 1
    #[arg(long, value_name = "EDGES", default_value = "0.2,0.4,0.6,0.8", value_parser = bins, help_heading = HEADING)]
    bins: Bins,
}

fn bins(text: &str) -> Result<Bins> {
    let edges: Vec<f64> = text.split(',').map(|edge| edge.trim().parse()).try_collect()?;
    Ok(Bins::new(&edges)?)
}

impl ScoringArgs {
    pub fn scoring(&self) -> Scoring {
        let Self { replicates, max_replicates, rounds, seed, bins } = *self;
        Scoring { replicates, max_replicates, rounds, seed, bins }
    }
}
