//! Strategies against trying every way of holding species, cycles included.

use boolsieve::Context;
use boolsieve::control::{ControlOptions, Scenario, Setting, control};
use boolsieve::model::{Family, Network, Regulator, Setup, Sign};
use itertools::Itertools;
use rand::RngExt;

use crate::random::{self, Random, seeded};

fn reaches(
    family: &Family,
    network: &Network,
    scenario: &Scenario,
    strategy: &[Setting],
    options: &ControlOptions,
) -> bool {
    let catalog = &family.catalog;
    let mut values = vec![None; catalog.names().len()];
    scenario
        .held
        .iter()
        .chain(strategy)
        .for_each(|setting| values[setting.species.index()] = Some(setting.on));
    for species in (0..values.len()).flat_map(|_| catalog.names().species()) {
        let rule = network
            .clauses()
            .iter()
            .map(|&id| &catalog[id])
            .filter(|clause| clause.target == species)
            .collect_vec();
        let holds = |regulator: &Regulator| {
            values[regulator.species.index()].map(|on| on == (regulator.sign == Sign::Positive))
        };
        let is_silent = options
            .setup
            .as_ref()
            .is_some_and(|setup| setup.stimulus(catalog.names().name(species)).is_none());
        let on = rule
            .iter()
            .any(|clause| clause.regulators.iter().all(|regulator| holds(regulator) == Some(true)));
        let off = (is_silent || !rule.is_empty())
            && rule
                .iter()
                .all(|clause| clause.regulators.iter().any(|regulator| holds(regulator) == Some(false)));
        values[species.index()] = values[species.index()].or((on || off).then_some(on));
    }
    scenario.goals.iter().all(|goal| values[goal.species.index()] == Some(goal.on))
}

#[test]
fn strategies_agree_with_brute_force() {
    let mut total = 0;
    for seed in 0..600 {
        let random = &mut seeded(seed);
        let mut family = random::family(random, 2, 7, 1 + seed as usize % 3, seed % 2 == 0);
        family.members.iter_mut().for_each(|member| member.weight = 1);
        let species = family.catalog.names().species().collect_vec();
        let some = |random: &mut Random, from: usize, chance| {
            let drawn = species[from..]
                .iter()
                .map(|&species| (random.random_bool(chance), Setting { species, on: random.random() }));
            drawn.filter(|(taken, _)| *taken).map(|(_, setting)| setting).collect_vec()
        };
        let mut scenarios = (0..random.random_range(1..=2))
            .map(|_| Scenario { held: some(random, 0, 0.25), goals: some(random, 4, 0.5) })
            .collect_vec();
        if seed % 50 == 0 {
            scenarios.splice(0..0, vec![Scenario::default(); 63]);
        }
        let options = ControlOptions {
            interventions: species
                .iter()
                .flat_map(|&species| Setting::both(species))
                .filter(|_| random.random_bool(0.8))
                .collect(),
            max_size: random.random_bool(0.3).then_some(2),
            setup: random
                .random_bool(0.5)
                .then(|| Setup::new(vec![random::name(0)], vec![], vec![]).unwrap()),
        };

        let ways = |species| {
            [None].into_iter().chain(
                Setting::both(species)
                    .into_iter()
                    .filter(|way| options.interventions.contains(way))
                    .map(Some),
            )
        };
        let all = species
            .iter()
            .copied()
            .map(ways)
            .multi_cartesian_product()
            .map(|ways| ways.into_iter().flatten().collect_vec());
        let mut expected: Vec<Vec<Setting>> = Vec::new();
        for strategy in all.sorted_by_key(|strategy| (strategy.len(), strategy.clone())) {
            let mut trials = family.members.iter().cartesian_product(&scenarios);
            if options.max_size.is_none_or(|most| strategy.len() <= most)
                && !expected.iter().any(|smaller| smaller.iter().all(|setting| strategy.contains(setting)))
                && trials.all(|(member, scenario)| {
                    reaches(&family, &member.network, scenario, &strategy, &options)
                })
            {
                expected.push(strategy);
            }
        }
        total += expected.len();
        assert_eq!(
            control(&family, &scenarios, &options, &Context::default().verifying()).unwrap().proved(),
            Ok(expected),
            "seed {seed}"
        );
    }
    assert!(total > 600);
}
