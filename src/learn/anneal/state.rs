//! An admissible network that can be changed at random, scored, and changed back.

use fixedbitset::FixedBitSet;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::neighbors::Neighbors;
use crate::bits::{has, ones};
use crate::ensemble::draft::{Conjunction, Draft};
use crate::learn::Instance;
use crate::model::{Clause, ClauseId, Network, Regulator, Species};
use crate::random::Random;

type Entry<'a> = (ClauseId, &'a Clause);

impl<'a> Conjunction<'a> for Entry<'a> {
    fn regulators(&self) -> impl Iterator<Item = &'a Regulator> + Clone {
        self.1.regulators.iter()
    }
}

/// What a step does to a rule, or to one of its clauses.
#[derive(Clone, Copy)]
enum Step {
    Add,
    Drop,
    Replace,
    ReplaceRule,
    Lengthen,
    Shorten,
    /// Exchanges one regulator.
    Vary,
}

/// The kinds of step, each as often as it is to be taken.
const STEPS: [Step; 11] = {
    use Step::*;
    [Add, Add, Drop, Drop, Replace, Replace, ReplaceRule, Lengthen, Lengthen, Shorten, Vary]
};
/// The chance that a new clause gets a further regulator, and that one on a new path to it does.
const LONGER: f64 = 0.3;
const LONGER_ON_PATH: f64 = 0.1;

#[derive(Clone, Copy)]
enum Edit {
    Added(ClauseId),
    Dropped(ClauseId),
}

pub(in crate::learn) struct State<'a> {
    instance: &'a Instance,
    neighbors: &'a Neighbors,
    draft: Draft<'a, Entry<'a>>,
    is_readout: FixedBitSet,
    /// The signal of each readout in turn, as `rss` counts it.
    readouts: Vec<u64>,
    pub rss: u64,
    pub size: usize,
    /// Since the last [`Self::keep`].
    edits: Vec<Edit>,
    /// The species that would close a cycle as regulators of the clause that is being drawn.
    barred: FixedBitSet,
}

impl<'a> State<'a> {
    pub(super) fn new(instance: &'a Instance, neighbors: &'a Neighbors, network: &Network) -> Self {
        let Instance { fit, roles, readouts, .. } = instance;
        let mut state = Self {
            instance,
            neighbors,
            draft: Draft::new(roles, fit.batch()),
            is_readout: readouts.iter().map(|species| species.index()).collect(),
            readouts: vec![0; readouts.len() * fit.batch().words()],
            rss: (0..readouts.len()).flat_map(|readout| fit.cells(readout)).map(|cell| cell.rss[0]).sum(),
            size: 0,
            edits: Vec::new(),
            barred: FixedBitSet::with_capacity(roles.len()),
        };
        network.clauses().iter().for_each(|&id| state.add(id));
        // A readout can be a stimulus, and so on without a clause.
        state.draft.touched.insert_range(..);
        state.settle();
        state.keep();
        state
    }

    pub(super) fn network(&self) -> Network {
        self.neighbors.regulated.iter().flat_map(|&own| self.draft.rule(own)).map(|&(id, _)| id).collect()
    }

    pub fn has(&self, id: ClauseId) -> bool {
        self.draft.rule(self.instance.catalog[id].target).iter().any(|&(own, _)| own == id)
    }

    pub fn is_used(&self, species: Species) -> bool {
        self.instance.is_held(species) || !self.draft.rule(species).is_empty()
    }

    /// Changes one rule at random, and says whether the result is admissible. If not, it must be undone.
    pub(super) fn mutate(&mut self, random: &mut Random) -> bool {
        let target = loop {
            let species = *self.neighbors.regulated.choose(random).expect("some readout is among them");
            if self.is_used(species) || self.is_readout.contains(species.index()) {
                break species;
            }
        };
        let old = self.draft.rule(target).choose(random).map(|&(id, _)| id);
        let step = if old.is_some() { *STEPS.choose(random).expect("there are some") } else { Step::Add };
        if let (Some(old), Step::Drop) = (old, step) {
            return self.try_without(old);
        }
        self.barred.clear();
        self.draft.mark_downstream(target, &mut self.barred);
        let Neighbors { shorter, longer, .. } = self.neighbors;
        let part = |old: ClauseId, random: &mut Random| shorter[old.index()].choose(random).copied();
        let new = match (old, step) {
            (Some(old), Step::Lengthen) => self.draw(&longer[old.index()], random),
            (Some(old), Step::Shorten) => part(old, random),
            (Some(old), Step::Vary) => {
                part(old, random).and_then(|part| self.draw(&longer[part.index()], random))
            }
            _ => self.draw_for(target, LONGER, random),
        };
        let Some(new) = new.filter(|&new| !self.has(new) && self.ground(new, random)) else { return false };
        let entry = (new, &self.instance.catalog[new]);
        let is_replaced = |own: &&Entry<'a>| match step {
            Step::Add => own.nests(&entry),
            Step::ReplaceRule => true,
            _ => own.nests(&entry) || Some(own.0) == old,
        };
        while let Some(&(id, _)) = self.draft.rule(target).iter().find(is_replaced) {
            self.drop(id);
        }
        self.add(new);
        self.tidy()
    }

    /// The network without the clauses that it can lose, one at a time, at no cost in RSS above `enough`.
    pub(super) fn trimmed(mut self, enough: u64) -> Network {
        loop {
            let (network, size) = (self.network(), self.size);
            for &id in network.clauses() {
                let most = self.rss.max(enough);
                if self.try_without(id) && self.rss <= most { self.keep() } else { self.undo() }
            }
            if self.size == size {
                return network;
            }
        }
    }

    /// Drops a clause, and says whether the result is admissible. If not, it must be undone.
    fn try_without(&mut self, id: ClauseId) -> bool {
        self.has(id) && {
            self.drop(id);
            self.tidy()
        }
    }

    /// One of `clauses` that closes no cycle. One whose regulators are in use is likelier, as it costs less.
    fn draw(&self, clauses: &[ClauseId], random: &mut Random) -> Option<ClauseId> {
        let mut drawn = None;
        for _ in 0..1 << random.random_range(0..4) {
            let id = *clauses.choose(random)?;
            let mut sources = self.instance.catalog[id].regulators.iter().map(|regulator| regulator.species);
            if !sources.clone().any(|source| self.barred.contains(source.index())) {
                drawn = Some(id);
                if sources.all(|source| self.is_used(source)) {
                    break;
                }
            }
        }
        drawn
    }

    fn draw_for(&self, target: Species, chance_of_longer: f64, random: &mut Random) -> Option<ClauseId> {
        let mut id = self.draw(&self.neighbors.shortest[target.index()], random)?;
        while random.random_bool(chance_of_longer)
            && let Some(longer) = self.draw(&self.neighbors.longer[id.index()], random)
        {
            id = longer;
        }
        Some(id)
    }

    /// Gives each unused regulator of the clause `id` a path from species in use, and says whether that worked.
    fn ground(&mut self, id: ClauseId, random: &mut Random) -> bool {
        self.instance.catalog[id].regulators.iter().all(|&Regulator { species, .. }| {
            self.is_used(species) || {
                self.barred.insert(species.index());
                let own =
                    self.draw_for(species, LONGER_ON_PATH, random).filter(|&own| self.ground(own, random));
                self.barred.remove(species.index());
                own.map(|own| self.add(own)).is_some()
            }
        })
    }

    /// Drops what the edits have cut off from the stimuli or the readouts, and scores the result.
    fn tidy(&mut self) -> bool {
        let mut next = 0;
        while let Some(&edit) = self.edits.get(next) {
            next += 1;
            let Edit::Dropped(id) = edit else { continue };
            let Clause { target, regulators } = &self.instance.catalog[id];
            while !self.is_used(*target)
                && let Some(&user) = self.draft.targets(*target).first()
            {
                let uses = |own: &&Entry<'a>| own.regulators().any(|regulator| regulator.species == *target);
                self.drop(self.draft.rule(user).iter().find(uses).expect("it is a target").0);
            }
            for &Regulator { species, .. } in regulators {
                while self.draft.targets(species).is_empty()
                    && !self.is_readout.contains(species.index())
                    && let Some(&(id, _)) = self.draft.rule(species).first()
                {
                    self.drop(id);
                }
            }
        }
        self.settle();
        self.instance.requirements.iter().all(|required| required.clauses.iter().any(|&id| self.has(id)))
    }

    /// Brings the signals and the RSS up to date with the edits.
    fn settle(&mut self) {
        let Instance { catalog, fit, readouts, .. } = self.instance;
        for &(Edit::Added(id) | Edit::Dropped(id)) in &self.edits {
            self.draft.spread(catalog[id].target);
        }
        let counted = self.readouts.chunks_mut(fit.batch().words().max(1)).zip(readouts).enumerate();
        for (readout, (old, species)) in
            counted.filter(|(_, (_, own))| self.draft.touched.contains(own.index()))
        {
            let (new, cells) = (self.draft.signals.measured(*species), fit.cells(readout));
            for condition in ones(old.iter().zip(new).map(|(old, new)| old ^ new)) {
                let on = usize::from(has(new, condition));
                self.rss = self.rss + cells[condition].rss[on] - cells[condition].rss[1 - on];
            }
            old.copy_from_slice(new);
        }
        self.draft.touched.clear();
    }

    pub(super) fn keep(&mut self) {
        self.edits.clear();
    }

    /// Goes back to the network that was last kept.
    pub(super) fn undo(&mut self) {
        let count = self.edits.len();
        for position in (0..count).rev() {
            match self.edits[position] {
                Edit::Added(id) => self.drop(id),
                Edit::Dropped(id) => self.add(id),
            }
        }
        self.edits.truncate(count);
        self.settle();
        self.keep();
    }

    fn add(&mut self, id: ClauseId) {
        let clause = &self.instance.catalog[id];
        self.draft.link(clause.target, (id, clause));
        self.size += clause.regulators.len();
        self.edits.push(Edit::Added(id));
    }

    fn drop(&mut self, id: ClauseId) {
        let Clause { target, regulators } = &self.instance.catalog[id];
        let position = self.draft.rule(*target).iter().position(|&(own, _)| own == id);
        self.draft.unlink(*target, position.expect("the network has it"));
        self.size -= regulators.len();
        self.edits.push(Edit::Dropped(id));
    }
}
