//! The experiments that tell networks with feedback apart, in the form that acyclic networks get.

use itertools::Itertools;

use super::Behaviors;
use crate::Context;
use crate::design::{CueKind, Error, Plan, Proposal};
use crate::model::{Cue, Setup, Species};

impl Behaviors {
    /// The best designs. Each species that can be held is a stimulus and an inhibitor of their setup.
    /// The candidates are those that the networks were classified under, and not those of `plan`.
    pub fn propose(&self, plan: &Plan, context: &Context) -> Result<Proposal, Error> {
        let (held, names) = (self.candidates.held_species(), self.representatives.names());
        let named = |species: &[Species]| species.iter().map(|&one| names.name(one).to_owned()).collect_vec();
        let setup = Setup::new(named(&held), named(&held), named(&self.candidates.readouts));
        let setup = setup.expect("no species is listed twice");
        let perturbation = |row: usize| {
            let cue = |(at, &species)| {
                Some(Cue::new(if self.candidates.rows[row].holds(species)? { at } else { held.len() + at }))
            };
            setup.perturbation(held.iter().enumerate().filter_map(cue))
        };
        let designs = self.design(&plan.options, context)?;
        let designs = designs.map(|designs| designs.map(perturbation));
        Ok(Proposal {
            complete: self.representatives.complete,
            ..Proposal::new(designs, setup, CueKind::Holds, plan)
        })
    }
}
