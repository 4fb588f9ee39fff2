//! A space and the conditions to fit, in the form on which either search works.

use itertools::Itertools;

use super::error::Error;
use super::space::{Rules, Space};
use crate::model::Species;
use crate::model::feedback::{Conditions, Model, Rule};
use crate::simulate::feedback::{CompiledRules, Panel, Scorer, Scoring};

/// The signs of the prior that a rule or a network reverses, and its regulators. Less is preferred.
pub(super) type Rank = [u32; 2];

/// The rules of a space, listed and ready to run.
pub(super) struct Instance {
    pub rules: Rules,
    pub ranks: Vec<Vec<Rank>>,
    /// For each species, its rules by rank.
    pub preferred: Vec<Vec<u32>>,
    /// The species that matter. The others are never chosen or simulated: their rules only multiply
    /// the count of the best networks.
    pub relevant: Vec<bool>,
    pub scorer: Scorer,
    pub panels: Vec<Panel>,
}

/// The rank of each of the `rules` of `space`.
pub(super) fn ranks(space: &Space, rules: &Rules) -> Vec<Vec<Rank>> {
    let rank = |species, rule: &Option<Rule>| {
        let size = rule.as_ref().map_or(0, |rule| rule.regulators().len());
        [space.reversed(species, rule.as_ref()).len() as u32, size as u32]
    };
    rules
        .iter()
        .enumerate()
        .map(|(species, rules)| rules.iter().map(|rule| rank(species, rule)).collect())
        .collect()
}

/// The rank of a network.
pub(super) fn rank(ranks: &[Vec<Rank>], choices: &[u32]) -> Rank {
    let own = ranks.iter().zip(choices).map(|(ranks, &choice)| ranks[choice as usize]);
    own.fold([0, 0], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
}

impl Instance {
    pub fn new(space: &Space, conditions: &Conditions, scoring: &Scoring) -> Result<Self, Error> {
        let (rules, relevant) = (space.rules(), space.relevant(conditions));
        let of = |species: Species| {
            let own = &rules[species.index()];
            own[..if relevant[species.index()] { own.len() } else { 0 }].iter().map(Option::as_ref)
        };
        let scorer = Scorer::new(CompiledRules::new(&Model::new(space.names()), of), scoring)?;
        let ranks = ranks(space, &rules);
        let by_rank =
            |own: &Vec<Rank>| (0..own.len() as u32).sorted_by_key(|&choice| own[choice as usize]).collect();
        Ok(Self {
            panels: scorer.panels(conditions),
            preferred: ranks.iter().map(by_rank).collect(),
            ranks,
            rules,
            relevant,
            scorer,
        })
    }

    /// The species that are never held and never measured.
    pub fn hidden(&self) -> impl Iterator<Item = usize> {
        (0..self.rules.len()).filter(|&species| {
            self.panels.iter().all(|panel| {
                let mut readouts = panel.readouts.iter();
                panel.fixed[species].known() & panel.cases == 0
                    && readouts.all(|readout| readout.species != species || readout.measured == 0)
            })
        })
    }
}
