//! A family held as a decision diagram, which can be far smaller than the list of its networks.
//!
//! Each branch gives one species its rule, and each path from the root to the end is one network.
//! Networks that differ only in their first choices share the nodes for the rest, so counting,
//! averaging and classifying cost time in step with the diagram, not with the family.

mod behaviors;
mod budget;
mod compile;
mod filter;
mod plan;
mod product;
mod verify;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::enumerate::Signal;
use super::{Error, Instance, Rule};
use crate::model::{Catalog, ClauseId, Family, Frequency, Member, Network, Species};
use crate::score::Score;
use crate::simulate::Signals;
use crate::{Context, Outcome};

pub(super) use product::Product;

/// A rule for one species, with the signal that it then has.
#[derive(Clone, Debug)]
struct Choice {
    species: Species,
    rule: Rule,
    signal: Signal,
    size: usize,
    rss: u64,
    squared_error: f64,
}

impl Choice {
    fn new(instance: &Instance, species: Species, rule: &[ClauseId], signal: &[u64]) -> Self {
        let readout = instance.readouts.iter().position(|&readout| readout == species);
        let (rss, squared_error) = readout.map_or((0, 0.0), |readout| instance.fit.cost(readout, signal));
        let size = instance.catalog.size_of(rule);
        Self { species, rule: rule.into(), signal: signal.into(), size, rss, squared_error }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Branch {
    choice: u32,
    next: u32,
}

/// The node at which every path ends.
const END: u32 = 0;

/// All the networks of a family. Every readout has a choice on every path.
#[derive(Clone, Debug)]
pub struct Diagram {
    instance: Arc<Instance>,
    choices: Vec<Choice>,
    /// The branches of each node, which lead to earlier nodes. The last is the root.
    nodes: Vec<Box<[Branch]>>,
    /// The number of paths from each node to the end.
    paths: Vec<u128>,
    /// Whether it is proved to be the whole family. Its lists are marked accordingly.
    complete: bool,
}

impl Diagram {
    fn new(instance: &Arc<Instance>, choices: Vec<Choice>, nodes: Vec<Box<[Branch]>>) -> Result<Self, Error> {
        let mut paths = vec![1_u128];
        for branches in &nodes[1..] {
            let mut onward = branches.iter().map(|branch| paths[branch.next as usize]);
            let total = onward.try_fold(0, u128::checked_add);
            paths.push(total.ok_or(Error::FamilyTooLarge)?);
        }
        Ok(Self { instance: Arc::clone(instance), choices, nodes, paths, complete: false })
    }

    /// The diagram that starts at `root`, or with none, the empty one.
    fn rooted(
        instance: &Arc<Instance>,
        choices: Vec<Choice>,
        nodes: IndexSet<Box<[Branch]>, FxBuildHasher>,
        root: Option<u32>,
    ) -> Result<Self, Error> {
        let mut nodes = nodes.into_iter().collect_vec();
        nodes.push(root.map(|root| nodes[root as usize].clone()).unwrap_or_default());
        Self::new(instance, choices, nodes)
    }

    /// A path of its own for each of `networks`, which are distinct.
    pub(super) fn of_networks<'n>(
        instance: &Arc<Instance>,
        networks: impl Iterator<Item = &'n Network>,
    ) -> Self {
        let wiring = instance.wiring();
        let mut choices = IndexSet::<(Species, Rule, Signal), FxBuildHasher>::default();
        let (mut nodes, mut roots) = (vec![Box::default()], Vec::new());
        for network in networks.sorted() {
            let circuit = wiring.circuit(network).expect("an admissible network has no cycle");
            let states = circuit.evaluate(instance.fit.batch());
            let is_unregulated = |&&readout: &&Species| circuit.rules().all(|(target, _)| target != readout);
            let unregulated = instance.readouts.iter().filter(is_unregulated).map(|&own| (own, &[][..]));
            let mut branch = None;
            for (species, rule) in unregulated.chain(circuit.rules()).collect_vec().into_iter().rev() {
                nodes.extend(branch.map(|branch| Box::from([branch])));
                let choice = choices.insert_full((species, rule.into(), states.row(species).into())).0 as u32;
                let next = if branch.is_some() { nodes.len() as u32 - 1 } else { END };
                branch = Some(Branch { choice, next });
            }
            roots.extend(branch);
        }
        nodes.push(roots.into());
        let choices = choices.iter().map(|(own, rule, signal)| Choice::new(instance, *own, rule, signal));
        Self::new(instance, choices.collect(), nodes).expect("a list can be counted")
    }

    pub(super) fn into_outcome(self, complete: bool) -> Outcome<Self> {
        Outcome::new(Self { complete, ..self }, complete)
    }

    /// The clauses that the networks draw on.
    pub fn catalog(&self) -> &Catalog {
        &self.instance.catalog
    }

    /// How many networks there are.
    pub fn count(&self) -> u128 {
        self.paths[self.root()]
    }

    fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// Calls `visit` with the clauses (in no order) and score of each network, until it breaks.
    pub fn for_each<B>(&self, mut visit: impl FnMut(&[ClauseId], Score) -> ControlFlow<B>) -> ControlFlow<B> {
        let mut clauses = Vec::new();
        let mut path = vec![(self.nodes[self.root()].iter(), 0, Score { rss: 0, mse: 0.0, size: 0 })];
        while let Some((branches, length, sums)) = path.last_mut() {
            let Some(branch) = branches.next() else {
                path.pop();
                continue;
            };
            let choice = &self.choices[branch.choice as usize];
            let sums = Score {
                rss: sums.rss + choice.rss,
                mse: sums.mse + choice.squared_error,
                size: sums.size + choice.size,
            };
            clauses.truncate(*length);
            clauses.extend_from_slice(&choice.rule);
            if branch.next == END {
                visit(&clauses, Score { mse: self.instance.fit.mean(sums.mse), ..sums })?;
            } else {
                path.push((self.nodes[branch.next as usize].iter(), clauses.len(), sums));
            }
        }
        ControlFlow::Continue(())
    }

    /// The network at `index` in the order of [`Self::for_each`], found without visiting the others.
    pub fn get(&self, mut index: u128) -> Option<(Network, Score)> {
        let (mut node, mut path) = (self.root(), Vec::new());
        while node != END as usize {
            let branch = self.nodes[node].iter().find(|branch| {
                let beyond = index.checked_sub(self.paths[branch.next as usize]);
                index = beyond.unwrap_or(index);
                beyond.is_none()
            })?;
            path.push(&self.choices[branch.choice as usize]);
            node = branch.next as usize;
        }
        let score = Score {
            rss: path.iter().map(|choice| choice.rss).sum(),
            mse: self.instance.fit.mean(path.iter().map(|choice| choice.squared_error).sum()),
            size: path.iter().map(|choice| choice.size).sum(),
        };
        Some((path.iter().flat_map(|choice| choice.rule.iter().copied()).collect(), score))
    }

    /// The first `most` networks as a list, which is marked complete if that is the whole family.
    pub fn list(&self, most: usize) -> Family {
        let mut members = Vec::new();
        let listed = self.for_each(|clauses, _| {
            if members.len() == most {
                return ControlFlow::Break(());
            }
            members.push(Member { network: clauses.iter().copied().collect(), weight: 1 });
            ControlFlow::Continue(())
        });
        Family { catalog: self.catalog().clone(), members, complete: self.complete && listed.is_continue() }
    }

    /// For each choice, how many networks make it, among those that make only `allowed` ones.
    fn uses(&self, allowed: impl Fn(&Choice) -> bool) -> Vec<u128> {
        let allowed = self.choices.iter().map(allowed).collect_vec();
        let branches = |node: usize| self.nodes[node].iter().filter(|branch| allowed[branch.choice as usize]);
        let mut onward = vec![1_u128];
        for node in 1..self.nodes.len() {
            onward.push(branches(node).map(|branch| onward[branch.next as usize]).sum());
        }
        let (mut arriving, mut uses) = (vec![0_u128; self.nodes.len()], vec![0; self.choices.len()]);
        arriving[self.root()] = 1;
        for node in (1..self.nodes.len()).rev() {
            for branch in branches(node) {
                arriving[branch.next as usize] += arriving[node];
                uses[branch.choice as usize] += arriving[node] * onward[branch.next as usize];
            }
        }
        uses
    }

    /// For each clause, how many networks have it, among those that lack the clause `without`.
    fn clause_counts(&self, without: Option<ClauseId>) -> Vec<u128> {
        let uses = self.uses(|choice| without.is_none_or(|id| !choice.rule.contains(&id)));
        let mut counts = vec![0; self.catalog().len()];
        for (choice, uses) in self.choices.iter().zip(uses) {
            choice.rule.iter().for_each(|id| counts[id.index()] += uses);
        }
        counts
    }

    /// The frequency of each clause that occurs. Items are indices into the catalog.
    ///
    /// If stopped, the shares are still exact, but some inclusive and exclusive partners are missing.
    pub fn frequencies(&self, context: &Context) -> Outcome<Vec<Frequency>> {
        let finished = Cell::new(true);
        let frequencies = Frequency::from_counts(self.count(), &self.clause_counts(None), |item| {
            finished.set(context.check().is_ok());
            finished.get().then(|| self.clause_counts(Some(ClauseId::new(item))))
        });
        Outcome::new(frequencies, finished.get())
    }

    /// The clauses that some network has.
    pub(super) fn clauses_in_use(&self) -> Vec<ClauseId> {
        self.clause_counts(None).into_iter().positions(|count| count > 0).map(ClauseId::new).collect()
    }

    /// How many networks have at least one of `clauses`.
    pub(super) fn count_with_any(&self, clauses: &[ClauseId]) -> u128 {
        let uses = self.uses(|choice| !choice.rule.iter().any(|id| clauses.contains(id)));
        // Every path has one choice for the first readout.
        let first = self.choices.iter().zip(uses);
        let first = first.filter(|(choice, _)| Some(&choice.species) == self.instance.readouts.first());
        self.count() - first.map(|(_, uses)| uses).sum::<u128>()
    }

    /// The MSE of the family's mean prediction, or `None` if the family is empty.
    pub fn weighted_mse(&self) -> Option<f64> {
        let Instance { fit, readouts, .. } = &*self.instance;
        let mut signals = Signals::new(readouts.len());
        for (choice, uses) in self.choices.iter().zip(self.uses(|_| true)) {
            if let Some(readout) = readouts.iter().position(|&readout| readout == choice.species) {
                signals.add(readout, &choice.signal, uses);
            }
        }
        signals.shares(fit.conditions().len()).map(|shares| fit.mse_of(&shares))
    }
}
