//! The model from which learning starts: every edge of a prior that lies between a cue and a readout.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::space::Constraints;
use crate::groups::group_by;
use crate::model::feedback::{Model, Rule};
use crate::model::{Edge, Perturbation, Prior, Regulator, Setup, Sign, Species};

/// A model over the cues, the readouts, and the species between them.
///
/// A readout under its own inhibitor may stay phosphorylated, and feedback often shows in just that
/// way. So such a species has a *site*: a further species that takes its regulators, that it
/// follows unless it is inhibited, and that can be read in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Scaffold {
    /// In it, any activator switches a species on, and any inhibitor switches it off.
    pub model: Model,
    pub constraints: Constraints,
    /// The edges that may be used, between real species.
    pub edges: Vec<Edge>,
    /// For each real species, its site, or else itself. The sites follow the real species.
    sites: Vec<Species>,
    pub stimuli: Vec<Species>,
    pub cues: Vec<Species>,
    pub readouts: Vec<Species>,
}

/// For each of so many species, the fewest `edges` that lead to it from one of `starts`.
pub(super) fn distances(
    count: usize,
    starts: &[Species],
    edges: impl IntoIterator<Item = [Species; 2]>,
) -> Vec<Option<usize>> {
    let (leaving, mut distances) = (group_by(edges, |edge| edge[0]), vec![None; count]);
    let mut queue: std::collections::VecDeque<_> = starts.iter().map(|&start| (start, 0)).collect();
    while let Some((species, distance)) = queue.pop_front() {
        if distances[species.index()].is_none() {
            distances[species.index()] = Some(distance);
            queue.extend(leaving.get(&species).into_iter().flatten().map(|edge| (edge[1], distance + 1)));
        }
    }
    distances
}

/// Those of `edges` that lie on a path from one of `cues` to one of `readouts`.
pub(super) fn between(count: usize, edges: &[Edge], cues: &[Species], readouts: &[Species]) -> Vec<Edge> {
    let reached = distances(count, cues, edges.iter().map(|edge| [edge.source, edge.target]));
    let observed = distances(count, readouts, edges.iter().map(|edge| [edge.target, edge.source]));
    edges
        .iter()
        .copied()
        .filter(|edge| reached[edge.source.index()].and(observed[edge.target.index()]).is_some())
        .collect()
}

impl Scaffold {
    pub fn new(prior: &Prior, setup: &Setup) -> Self {
        let inputs = [setup.stimuli(), setup.always_on()].concat();
        let cues = [&inputs[..], setup.inhibitors()].concat();
        let in_prior =
            |names: &[String]| names.iter().filter_map(|name| prior.names().get(name)).collect_vec();
        let (held, mut edges) = (in_prior(&inputs), prior.regulations());
        edges.retain(|edge| !held.contains(&edge.target));
        let edges = between(prior.names().len(), &edges, &in_prior(&cues), &in_prior(setup.readouts()));

        // By name, so that the order of lines and columns changes nothing.
        let ends = edges
            .iter()
            .flat_map(|edge| [edge.source, edge.target])
            .map(|species| prior.names().name(species));
        let mut model = Model::default();
        ends.chain(cues.iter().chain(setup.readouts()).map(String::as_str))
            .sorted()
            .for_each(|name| _ = model.add_species(name));
        let names = model.names().clone();
        let own = |name: &str| names.get(name).expect("it was added");
        let moved = |species| own(prior.names().name(species));
        let edges =
            edges.iter().map(|edge| Edge { source: moved(edge.source), target: moved(edge.target), ..*edge });
        let edges = edges.sorted().dedup().collect_vec();
        let [stimuli, cues, inhibited, readouts] = [&inputs[..], &cues, setup.inhibitors(), setup.readouts()]
            .map(|all| all.iter().map(|name| own(name)).collect_vec());

        let (mut sites, mut constraints) = (names.species().collect_vec(), Constraints::default());
        let incoming = group_by(&edges, |edge| edge.target);
        for species in names.species().filter(|species| !stimuli.contains(species)) {
            if inhibited.contains(&species) && readouts.contains(&species) {
                // No name from a file has a line break.
                sites[species.index()] = model.add_species(&format!("{}\nsite", names.name(species)));
                model.set_rule(species, Some(Rule::Species(sites[species.index()])));
            }
            let (target, incoming) = (sites[species.index()], incoming.get(&species).into_iter().flatten());
            let regulators =
                incoming.clone().filter(|edge| edge.source != species).unique_by(|edge| edge.source);
            let (activators, inhibitors): (Vec<&&Edge>, Vec<_>) =
                regulators.partition(|edge| edge.sign == Sign::Positive);
            let literal = |edge: &&Edge| Rule::from(Regulator { species: edge.source, sign: edge.sign });
            let any = (!activators.is_empty()).then(|| Rule::any(activators.into_iter().map(literal)));
            model.set_rule(
                target,
                Some(Rule::all(any.into_iter().chain(inhibitors.into_iter().map(literal)))),
            );
            constraints.prior.extend(incoming.map(|&&edge| Edge { target, ..edge }));
            constraints.possible_constant.push(target);
        }
        Self { model, constraints, edges, sites, stimuli, cues, readouts }
    }

    /// The species that can stand for `readout`: itself, and its site if it has one.
    pub fn probes(&self, readout: usize) -> impl Iterator<Item = Species> {
        let species = self.readouts[readout];
        [species, self.sites[species.index()]].into_iter().dedup()
    }

    /// What `perturbation` holds. An inhibitor has the last word.
    pub fn held(&self, setup: &Setup, perturbation: &Perturbation) -> Vec<(Species, bool)> {
        let own = |name: &str| self.model.names().get(name).expect("every cue is a species");
        let cues = setup.cues().rev().filter(|&cue| perturbation.has(cue) || setup.is_stimulus(cue));
        let cues =
            cues.map(|cue| (own(setup.cue_name(cue)), setup.is_stimulus(cue) && perturbation.has(cue)));
        cues.chain(setup.always_on().iter().map(|name| (own(name), true))).unique_by(|held| held.0).collect()
    }

    /// `model` over the real species alone, each with the rule of its site.
    pub fn without_sites(&self, model: &Model) -> Model {
        let names: Vec<String> = model.names().iter().take(self.sites.len()).map(str::to_owned).collect();
        let mut real = Model::new(names.into());
        for (species, &site) in self.sites.iter().enumerate() {
            real.set_rule(Species::new(species), model.rule(site).cloned());
        }
        real
    }
}
