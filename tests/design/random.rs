//! Small random families, and their values worked out the slow and obvious way.

use boolsieve::model::{
    Catalog, Clause, Family, Member, Names, Network, Perturbation, Regulator, Setup, Sign, Species,
};
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub fn seeded(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn name(index: usize) -> String {
    format!("s{index}")
}

/// Variations on one network over `species`, of which the first `inputs` have no clause.
pub fn family(random: &mut Random, inputs: usize, species: usize, members: usize, cyclic: bool) -> Family {
    let mut names = Names::default();
    let all = (0..species).map(|index| names.intern(&name(index))).collect_vec();
    let mut catalog = Catalog::new(names);
    for (index, &target) in all.iter().enumerate().skip(inputs) {
        for _ in 0..3 {
            let sources = if cyclic { &all[..] } else { &all[..index] };
            let regulators = (0..random.random_range(1..=2)).map(|_| Regulator {
                species: *sources.choose(random).unwrap(),
                sign: if random.random_bool(0.25) { Sign::Negative } else { Sign::Positive },
            });
            catalog.add(Clause { target, regulators: regulators.collect() });
        }
    }
    let base = catalog.iter().map(|(id, _)| (id, random.random_bool(0.5))).collect_vec();
    let change = *[0.1, 0.3].choose(random).unwrap();
    let members = (0..members).map(|_| {
        let clauses = base.iter().filter(|(_, used)| *used != random.random_bool(change));
        Member { network: clauses.map(|(id, _)| *id).collect(), weight: random.random_range(1..20) }
    });
    Family { members: members.collect(), catalog, complete: true }
}

/// An acyclic family and a setup of at most five cues. A species can have several roles, and a
/// stimulus or a readout can be missing from the networks.
pub fn study(random: &mut Random) -> (Family, Setup) {
    let (inputs, species) = (random.random_range(1..=3), random.random_range(5..=7));
    let members = random.random_range(2..=7);
    let mut family = family(random, inputs, species, members, false);
    let mut stimuli = (0..inputs).map(name).collect_vec();
    stimuli.extend((inputs < 3 && random.random_bool(0.4)).then(|| "stranger".to_owned()));
    let mut some = |from: usize, count: usize| {
        let mut names = (from..=species).map(name).collect_vec();
        names.shuffle(random);
        names.truncate(count);
        names
    };
    let setup = Setup::new(stimuli.clone(), some(0, 5 - stimuli.len().max(2)), some(inputs - 1, 3)).unwrap();
    if random.random_bool(0.9) {
        let all = perturbations(&setup);
        let behavior = |member: &Member| {
            all.iter().map(|one| readouts(&family.catalog, &member.network, &setup, one)).collect_vec()
        };
        family.members = family.members.iter().cloned().unique_by(behavior).collect();
    }
    (family, setup)
}

pub fn perturbations(setup: &Setup) -> Vec<Perturbation> {
    setup.cues().powerset().map(|cues| setup.perturbation(cues)).collect()
}

pub fn readouts(
    catalog: &Catalog,
    network: &Network,
    setup: &Setup,
    perturbation: &Perturbation,
) -> Vec<bool> {
    setup.readouts().iter().map(|name| value(catalog, network, setup, perturbation, name)).collect()
}

fn value(
    catalog: &Catalog,
    network: &Network,
    setup: &Setup,
    perturbation: &Perturbation,
    name: &str,
) -> bool {
    if setup.inhibitor(name).is_some_and(|cue| perturbation.has(cue)) {
        return false;
    } else if let Some(cue) = setup.stimulus(name) {
        return perturbation.has(cue);
    }
    let is_on =
        |species: Species| value(catalog, network, setup, perturbation, catalog.names().name(species));
    let clauses = network.clauses().iter().map(|&id| &catalog[id]);
    clauses.filter(|clause| catalog.names().name(clause.target) == name).any(|clause| {
        clause
            .regulators
            .iter()
            .all(|regulator| is_on(regulator.species) == (regulator.sign == Sign::Positive))
    })
}
