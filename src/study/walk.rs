//! A random walk over the admissible networks of a prior.
//!
//! A step from one admissible network to another may need a whole new path. So the walk keeps a
//! rule for every species that stimuli can reach, used or not, and its network is the part upstream
//! of the readouts. A step changes one clause, and where that clause names an unused species, a path
//! comes with it. Steps are symmetric, so the Metropolis rule decides where the walk spends its time.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::model::{ClauseId, Network, Species};
use crate::random::Random;
use crate::simulate::Wiring;
use crate::{Context, Stopped};

/// Each regulator makes a rule this much less likely, which keeps the unused rules small.
const REGULATOR_ODDS: f64 = 0.25;

pub(crate) struct Walk<'a> {
    wiring: &'a Wiring<'a>,
    /// The clauses that a network can hold.
    usable: Vec<ClauseId>,
    /// The clauses of each species. Together they have no cycle.
    rules: Vec<Vec<ClauseId>>,
    network: Network,
}

impl<'a> Walk<'a> {
    /// Starts at `network`, and gives each species that it leaves out one random clause.
    pub fn new(wiring: &'a Wiring<'a>, network: &Network, random: &mut Random) -> Self {
        let catalog = wiring.catalog();
        let is_held = |species: Species| wiring.roles()[species.index()].is_held();
        let mut rules = vec![Vec::new(); wiring.roles().len()];
        network.clauses().iter().for_each(|&id| rules[catalog[id].target.index()].push(id));
        let is_usable = |rules: &[Vec<ClauseId>], id: ClauseId| {
            let mut sources = catalog[id].regulators.iter().map(|regulator| regulator.species);
            !is_held(catalog[id].target)
                && sources.all(|source| is_held(source) || !rules[source.index()].is_empty())
        };
        let mut usable = catalog.iter().map(|(id, _)| id).collect_vec();
        usable.shuffle(random);
        let mut spreading = true;
        while std::mem::take(&mut spreading) {
            for &id in &usable {
                if rules[catalog[id].target.index()].is_empty() && is_usable(&rules, id) {
                    rules[catalog[id].target.index()].push(id);
                    spreading = true;
                }
            }
        }
        usable.retain(|&id| is_usable(&rules, id));
        let mut walk = Self { wiring, usable, rules, network: Network::default() };
        walk.network = walk.upstream(wiring.readouts().to_vec()).collect();
        walk
    }

    /// Where the walk is.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The clauses that a network can hold.
    pub fn usable(&self) -> &[ClauseId] {
        &self.usable
    }

    /// Takes `steps` steps, with networks weighted by exp(−`energy`).
    pub fn advance(
        &mut self,
        steps: usize,
        random: &mut Random,
        mut energy: impl FnMut(&Network) -> f64,
        context: &Context,
    ) -> Result<(), Stopped> {
        let mut current = energy(&self.network);
        for _ in 0..steps {
            let Some((target, rule)) = self.propose(random) else { continue };
            let previous = std::mem::replace(&mut self.rules[target.index()], rule);
            if !previous.first().is_some_and(|&id| self.network.contains(id)) {
                continue;
            }
            context.check()?;
            let network = self.upstream(self.wiring.readouts().to_vec()).collect();
            let proposed = energy(&network);
            if random.random::<f64>() < (current - proposed).exp() {
                (self.network, current) = (network, proposed);
            } else {
                self.rules[target.index()] = previous;
            }
        }
        Ok(())
    }

    /// A rule with one clause added, dropped or exchanged, unless that is inadmissible or unlucky.
    fn propose(&self, random: &mut Random) -> Option<(Species, Vec<ClauseId>)> {
        let catalog = self.wiring.catalog();
        let &id = self.usable.choose(random)?;
        let (clause, target) = (&catalog[id], catalog[id].target);
        let current = &self.rules[target.index()];
        let mut rule = current.iter().copied().filter(|&other| other != id).collect_vec();
        let is_new = rule.len() == current.len();
        if is_new {
            rule.push(id);
        }
        if random.random() {
            rule.swap_remove(is_new.then(|| random.random_range(0..current.len()))?);
        }
        let growth = catalog.size_of(&rule) as i32 - catalog.size_of(current) as i32;
        if rule.is_empty() || random.random::<f64>() >= REGULATOR_ODDS.powi(growth) {
            return None;
        }
        if is_new {
            let mut others = rule.iter().filter(|&&other| other != id).map(|&other| &catalog[other]);
            let sources = clause.regulators.iter().map(|regulator| regulator.species).collect();
            if others.any(|other| other.contains(clause) || clause.contains(other))
                || self.upstream(sources).any(|other| catalog[other].target == target)
            {
                return None;
            }
        }
        Some((target, rule))
    }

    /// The clauses of the `pending` species, and of all upstream of them.
    fn upstream(&self, mut pending: Vec<Species>) -> impl Iterator<Item = ClauseId> {
        let mut seen = vec![false; self.rules.len()];
        let rules = std::iter::from_fn(move || {
            let species = std::iter::from_fn(|| pending.pop())
                .find(|species| !std::mem::replace(&mut seen[species.index()], true))?;
            let rule = &self.rules[species.index()];
            let regulators = rule.iter().flat_map(|&id| &self.wiring.catalog()[id].regulators);
            pending.extend(regulators.map(|regulator| regulator.species));
            Some(rule)
        });
        rules.flatten().copied()
    }
}
