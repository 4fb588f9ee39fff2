//! Trying a strategy on every network, and saying what must change if it fails.
//!
//! A value that was not reached has a reason. A species is not on because each of its clauses has a
//! regulator that was not reached, and not off because some clause has none that was made false.
//! Following reasons upstream gives a set of values of which none can be the first to be reached,
//! even around a cycle, unless a strategy holds one of them or stops holding its opposite.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{Scenario, Setting};
use crate::model::{Catalog, Family, Network, Regulator, Setup, Sign, Species};
use crate::simulate::feedback::{Spreading, Truth};
use crate::{Context, Stopped};

/// Settings of which a valid strategy must take up (true) or drop (false) at least one.
pub(super) type Changes = Vec<(Setting, bool)>;

/// One network, cut down to what lies upstream of the goals.
struct Case {
    network: Network,
    spreading: Spreading,
    /// The species that are off for want of a clause.
    silent: Vec<Species>,
}

/// Up to 64 scenarios, one to a bit.
struct Lanes {
    held: Vec<Truth>,
    goals: Vec<(Setting, u64)>,
}

pub(super) struct Judge<'a> {
    catalog: &'a Catalog,
    cases: Vec<Case>,
    lanes: Vec<Lanes>,
    upstream: FixedBitSet,
}

fn reached(values: &[Truth], setting: Setting) -> u64 {
    let truth = values[setting.species.index()];
    if setting.on { truth.on } else { truth.off }
}

impl<'a> Judge<'a> {
    pub fn new(
        family: &'a Family,
        scenarios: &[Scenario],
        setup: Option<&Setup>,
        context: &Context,
    ) -> Result<Self, Stopped> {
        let catalog = &family.catalog;
        let names = catalog.names();
        let mut upstream = FixedBitSet::with_capacity(names.len());
        let goals = scenarios
            .iter()
            .flat_map(|scenario| &scenario.goals)
            .map(|goal| goal.species)
            .unique()
            .collect_vec();
        let mut networks = IndexSet::<Network, FxBuildHasher>::default();
        for member in &family.members {
            context.check()?;
            let (inside, kept) = catalog.upstream(&goals, member.network.clauses().iter().copied());
            upstream.union_with(&inside);
            networks.insert(kept.into_iter().collect());
        }

        let needs_clause =
            |species: &Species| setup.is_some_and(|setup| setup.stimulus(names.name(*species)).is_none());
        let needing =
            names.species().filter(|species| upstream[species.index()]).filter(needs_clause).collect_vec();
        let case = |network: Network| {
            context.check()?;
            let lacks_clause =
                |species: &Species| network.clauses().iter().all(|&id| catalog[id].target != *species);
            let silent = needing.iter().copied().filter(lacks_clause).collect();
            Ok(Case { spreading: Spreading::of_network(catalog, &network), silent, network })
        };
        let cases = networks.into_iter().map(case).try_collect()?;

        let always_on =
            setup.into_iter().flat_map(Setup::always_on).filter_map(|name| names.get(name)).collect_vec();
        let pack = |scenarios: &[Scenario]| {
            let mut lanes = Lanes { held: vec![Truth::UNKNOWN; names.len()], goals: Vec::new() };
            for (lane, scenario) in scenarios.iter().enumerate() {
                let basal = always_on.iter().map(|&species| Setting { species, on: true });
                for Setting { species, on } in scenario.held.iter().copied().chain(basal) {
                    lanes.held[species.index()] =
                        lanes.held[species.index()].or_else(Truth::held(on, 1 << lane));
                }
                lanes.goals.extend(scenario.goals.iter().map(|&goal| (goal, 1 << lane)));
            }
            lanes
        };
        Ok(Self { catalog, cases, lanes: scenarios.chunks(64).map(pack).collect(), upstream })
    }

    /// Whether holding `species` can affect a goal.
    pub fn matters(&self, species: Species) -> bool {
        self.upstream[species.index()]
    }

    /// For each goal missed in the first network that misses any, what must change.
    pub fn objections(&mut self, strategy: &[Setting], context: &Context) -> Result<Vec<Changes>, Stopped> {
        let mut values = Vec::new();
        for lanes in &self.lanes {
            let mut held = lanes.held.clone();
            strategy
                .iter()
                .for_each(|setting| held[setting.species.index()] = Truth::held(setting.on, u64::MAX));
            for (index, case) in self.cases.iter().enumerate() {
                if index % 256 == 255 {
                    context.check()?;
                }
                values.clone_from(&held);
                for species in &case.silent {
                    values[species.index()] = values[species.index()].or_else(Truth::held(false, u64::MAX));
                }
                case.spreading.spread(&mut values);
                let missed = lanes.goals.iter().filter(|(goal, lane)| reached(&values, *goal) & lane == 0);
                let explain = |&(goal, lane): &(Setting, u64)| {
                    let is_fixed = |species: Species| held[species.index()].known() & lane != 0;
                    self.explain(&case.network, strategy, goal, is_fixed, |setting| {
                        reached(&values, setting) & lane != 0
                    })
                };
                let objections = missed.map(explain).unique().collect_vec();
                if !objections.is_empty() {
                    // A network that has objected is likely to do so again.
                    self.cases[..=index].rotate_right(1);
                    return Ok(objections);
                }
            }
        }
        Ok(Vec::new())
    }

    fn explain(
        &self,
        network: &Network,
        strategy: &[Setting],
        goal: Setting,
        is_held: impl Fn(Species) -> bool,
        is_reached: impl Fn(Setting) -> bool,
    ) -> Changes {
        let mut missing = IndexSet::<_, FxBuildHasher>::from_iter([goal]);
        let mut changes = Vec::new();
        while let Some(&setting) = missing.get_index(changes.len()) {
            let opposed = strategy.contains(&setting.opposite());
            changes.push(if opposed { (setting.opposite(), false) } else { (setting, true) });
            if is_held(setting.species) {
                continue;
            }
            // The value of a regulator that would bring the target closer to `setting`.
            let helpful = |regulator: &Regulator| Setting {
                species: regulator.species,
                on: (regulator.sign == Sign::Positive) == setting.on,
            };
            let clauses = network.clauses().iter().map(|&id| &self.catalog[id]);
            let rule = clauses.filter(|clause| clause.target == setting.species);
            let rule = rule.map(|clause| clause.regulators.iter().map(helpful));
            // Where there is a choice of reasons, the one that adds the least makes the strongest clause.
            if setting.on {
                for clause in rule {
                    let reason = clause
                        .filter(|&value| !is_reached(value))
                        .min_by_key(|value| !missing.contains(value));
                    missing.extend(reason);
                }
            } else {
                let alive = rule.filter(|clause| !clause.clone().any(&is_reached));
                let reason = alive
                    .min_by_key(|clause| clause.clone().filter(|value| !missing.contains(value)).count());
                missing.extend(reason.into_iter().flatten());
            }
        }
        changes
    }
}
