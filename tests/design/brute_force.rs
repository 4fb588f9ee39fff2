//! Every objective and constraint, alone and combined, against trying every set of experiments.

use std::collections::BTreeSet;

use boolsieve::Context;
use boolsieve::design::{
    Addition, Candidates, Constraint, Cost, Lab, Method, Objective, Options, conflict, design,
    separated_pairs, suggest,
};
use boolsieve::model::{Cue, Family, Perturbation, Setup};
use boolsieve::predict::predict;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::random::{self, Random, perturbations, readouts, seeded, study};

/// The readouts and the experiments of a design.
type Choice = (Vec<usize>, BTreeSet<Perturbation>);

#[derive(Clone)]
struct Case {
    family: Family,
    setup: Setup,
    candidates: Candidates,
    options: Options,
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |one| (one + 1..count).map(move |other| (one, other)))
}

impl Case {
    /// Each constraint is present with probability `chance`.
    fn new(seed: u64, objective: Objective, chance: f64) -> Self {
        let random = &mut seeded(seed);
        let (family, setup) = study(random);
        let (all, cues) = (perturbations(&setup), setup.cues().collect_vec());
        let mut options =
            Options { objective, max_experiments: random.random_range(1..=3), ..Options::default() };
        let mut candidates = Candidates::default();
        let cost =
            |random: &mut Random| Cost::try_from(*[0.0, 0.0, 0.5, 1.0, 3.0].choose(random).unwrap()).unwrap();
        let rows = |random: &mut Random, count| {
            (0..count).map(|_| all.choose(random).unwrap().clone()).collect_vec()
        };
        for feature in 0..13 {
            if !random.random_bool(chance) {
                continue;
            }
            match feature {
                0 => candidates.max_stimuli = Some(random.random_range(1..=2)),
                1 => candidates.max_inhibitors = Some(random.random_range(0..=1)),
                2 => {
                    candidates.list = Some(rows(random, 12));
                    options.max_experiments += random.random_range(0..=3);
                }
                3 => candidates.done = rows(random, 8),
                4 => candidates.lab.unavailable = vec![*cues.choose(random).unwrap()],
                5 => candidates.lab.incompatible = vec![[cues[0], *cues[1..].choose(random).unwrap()]],
                6 => candidates.lab.readout_costs = setup.readouts().iter().map(|_| cost(random)).collect(),
                7 => {
                    candidates.lab.experiment_cost = cost(random);
                    candidates.lab.cue_costs = cues.iter().map(|_| cost(random)).collect();
                    options.budget = random
                        .random_bool(0.5)
                        .then(|| f64::from(random.random_range(0..8)).try_into().unwrap());
                }
                8 => options.redundancy = random.random_range(2..=3).try_into().unwrap(),
                9 => options.max_distinct_inhibitors = Some(random.random_range(0..=2)),
                10 => options.fewest_distinct_inhibitors = true,
                11 => options.fewest_readouts = true,
                _ => options.inhibitors_first = true,
            }
        }
        Self { family, setup, candidates, options }
    }

    fn allowed(&self) -> Vec<Perturbation> {
        let Self { family, setup, candidates, options } = self;
        let catalog = &family.catalog;
        let is = |cue: Cue, species| catalog.names().name(species) == setup.cue_name(cue);
        let regulates = |cue, id| catalog[id].regulators.iter().any(|regulator| is(cue, regulator.species));
        let in_use = |cue| {
            family.members.iter().any(|member| member.network.clauses().iter().any(|&id| regulates(cue, id)))
        };
        let in_prior =
            |cue: &Cue| catalog.iter().any(|(id, clause)| regulates(*cue, id) || is(*cue, clause.target));
        let within = |one: &Perturbation| {
            let stimuli = one.present().filter(|&cue| setup.is_stimulus(cue)).count();
            candidates.max_stimuli.is_none_or(|most| stimuli <= most)
                && candidates.max_inhibitors.is_none_or(|most| one.present().count() - stimuli <= most)
                && (options.objective != Objective::Relaxed || one.present().all(in_use))
        };
        let mut allowed = perturbations(setup);
        allowed.retain(|one| {
            candidates.list.as_ref().map_or_else(|| within(one), |list| list.contains(one))
                && !candidates
                    .done
                    .iter()
                    .any(|done| done.present().filter(in_prior).eq(one.present().filter(in_prior)))
                && !candidates.lab.unavailable.iter().any(|&cue| one.has(cue))
                && !candidates.lab.incompatible.iter().any(|&[a, b]| one.has(a) && one.has(b))
        });
        allowed
    }

    /// The value of each readout in each behaviour.
    fn responses(&self, perturbation: &Perturbation) -> Vec<Vec<bool>> {
        let Self { family, setup, .. } = self;
        family
            .members
            .iter()
            .map(|member| readouts(&family.catalog, &member.network, setup, perturbation))
            .collect()
    }

    /// The criteria of a design and the information that it gives, unless it is not valid.
    fn judge(&self, panel: &[usize], chosen: &[&(Perturbation, Vec<Vec<bool>>)]) -> Option<([i64; 8], f64)> {
        let Self { family, setup, candidates: Candidates { lab, .. }, options } = self;
        let distance = |(one, other): (usize, usize)| -> usize {
            chosen
                .iter()
                .map(|(_, values)| {
                    panel.iter().filter(|&&readout| values[one][readout] != values[other][readout]).count()
                })
                .sum()
        };
        let distances = pairs(family.members.len()).map(distance).collect_vec();
        let differences = distances.iter().sum::<usize>() as i64;
        let needed = usize::from(options.redundancy.get());
        let missed = distances.iter().filter(|&&distance| distance < needed).count();
        let valid = match options.objective {
            Objective::Differences => missed == 0 && !distances.is_empty(),
            Objective::Relaxed => chosen.len() == options.max_experiments && differences > 0,
            Objective::Pairs | Objective::Entropy => missed < distances.len(),
        };
        if !valid {
            return None;
        }
        let cues = chosen.iter().flat_map(|(perturbation, _)| perturbation.present()).collect_vec();
        let price = |costs: &[Cost], index: usize| costs.get(index).map_or(0.0, |&cost| f64::from(cost));
        let each = f64::from(lab.experiment_cost)
            + panel.iter().map(|&readout| price(&lab.readout_costs, readout)).sum::<f64>();
        let cost = each * chosen.len() as f64
            + cues.iter().map(|cue| price(&lab.cue_costs, cue.index())).sum::<f64>();
        let (stimuli, inhibitors): (Vec<Cue>, Vec<Cue>) =
            cues.into_iter().partition(|&cue| setup.is_stimulus(cue));
        let drugs = inhibitors.iter().collect::<BTreeSet<_>>().len();
        if options.budget.is_some_and(|budget| cost > budget.into())
            || options.max_distinct_inhibitors.is_some_and(|cap| drugs > cap)
        {
            return None;
        }
        let [first, second] =
            if options.inhibitors_first { [inhibitors, stimuli] } else { [stimuli, inhibitors] };
        let score = [
            if options.objective == Objective::Relaxed { -differences } else { missed as i64 },
            i64::from(options.fewest_distinct_inhibitors) * drugs as i64,
            i64::from(options.fewest_readouts) * panel.len() as i64,
            (cost * 2.0) as i64,
            chosen.len() as i64,
            -differences,
            first.len() as i64,
            second.len() as i64,
        ];
        let share = |index: usize| family.members[index].weight as f64 / family.networks() as f64;
        let all = 0..if options.objective == Objective::Entropy { family.members.len() } else { 0 };
        let alike =
            |one| all.clone().filter(|&other| distance((one, other)) < needed).map(share).sum::<f64>();
        Some((score, all.clone().map(|one| -share(one) * alike(one).log2()).sum()))
    }

    /// All the best designs, and the most information that a valid one gives.
    fn best(&self) -> (BTreeSet<Choice>, f64) {
        let table = self.allowed().into_iter().map(|one| (one.clone(), self.responses(&one))).collect_vec();
        let costs = &self.candidates.lab.readout_costs;
        let is_free = |readout| {
            !self.options.fewest_readouts && costs.get(readout).is_none_or(|&cost| cost == Cost::default())
        };
        let all = 0..self.setup.readouts().len();
        let panels = all
            .clone()
            .powerset()
            .filter(|panel| all.clone().all(|readout| !is_free(readout) || panel.contains(&readout)));
        let (mut best, mut choices, mut most) = ([i64::MAX; 8], BTreeSet::new(), 0.0);
        for panel in panels {
            for chosen in (1..=self.options.max_experiments).flat_map(|size| table.iter().combinations(size))
            {
                let Some((score, information)) = self.judge(&panel, &chosen) else { continue };
                most = information.max(most);
                if score < best {
                    best = score;
                    choices.clear();
                }
                if score == best {
                    choices.insert((panel.clone(), chosen.into_iter().map(|(one, _)| one.clone()).collect()));
                }
            }
        }
        (choices, most)
    }

    /// Says whether there was a design to compare.
    fn check(&self, seed: u64) -> bool {
        let context = Context::default().verifying();
        let [outcome, other] = [Method::Sat, Method::BranchAndBound].map(|method| {
            let options = Options { method: Some(method), ..self.options.clone() };
            design(&self.family, &self.setup, &self.candidates, &options, &context).unwrap()
        });
        let designs = outcome.value();
        let [found, by_branching] = [designs, other.value()].map(|designs| -> Vec<Choice> {
            let choices = designs.iter();
            choices
                .map(|design| (design.readouts().to_vec(), design.candidates().cloned().collect()))
                .collect()
        });
        let (best, most) = self.best();
        let about = format!("seed {seed}: {:?} {:?}", self.options, self.candidates);
        assert_eq!((&found, outcome.is_proved()), (&by_branching, other.is_proved()), "{about}");
        assert_eq!(outcome.is_proved(), !designs.is_heuristic(), "{about}");
        if outcome.is_proved() {
            assert_eq!(found.iter().sorted().collect_vec(), best.iter().collect_vec(), "{about}");
            assert_eq!(*designs.count(), best.len().into(), "{about}");
        }
        assert_eq!(designs.reason().is_some(), found.is_empty(), "{about}");
        let Some(first) = designs.first() else { return false };

        let chosen = first.candidates().map(|one| (one.clone(), self.responses(one))).collect_vec();
        assert!(chosen.len() <= self.options.max_experiments && first.candidates().all_unique(), "{about}");
        assert!(first.candidates().all(|one| self.allowed().contains(one)), "{about}");
        let (score, information) = self.judge(first.readouts(), &chosen.iter().collect_vec()).expect(&about);
        assert_eq!(
            (first.differences() as i64, (f64::from(first.cost()) * 2.0) as i64),
            (-score[5], score[3]),
            "{about}"
        );
        if self.options.objective != Objective::Relaxed {
            assert_eq!(first.unseparated().len() as i64, score[0], "{about}");
        }
        if self.options.objective == Objective::Entropy {
            assert!((first.information() - information).abs() < 1e-9, "{about}");
            // Information is submodular, so a greedy design has a guarantee when only its size is limited.
            let Options { budget, max_distinct_inhibitors, redundancy, .. } = self.options;
            let plain = budget.is_none() && max_distinct_inhibitors.is_none() && redundancy.get() == 1;
            let share = if outcome.is_proved() { 1.0 - 1e-9 } else { f64::from(plain) * 0.63 };
            assert!(information >= most * share, "{about}");
        }
        for (experiment, (_, values)) in first.experiments().iter().zip(&chosen) {
            let differ = |&(one, other): &(usize, usize)| {
                first.readouts().iter().any(|&readout| values[one][readout] != values[other][readout])
            };
            assert_eq!(experiment.pairs as usize, pairs(values.len()).filter(differ).count(), "{about}");
        }
        assert!(first.experiments().is_sorted_by(|a, b| a.pairs >= b.pairs), "{about}");
        true
    }
}

fn agrees(objective: Objective, first_seed: u64) {
    let cases = std::env::var("BOOLSIEVE_CASES").map_or(400, |cases| cases.parse().unwrap());
    let seeds = first_seed..first_seed + cases;
    let solved = seeds
        .filter(|&seed| Case::new(seed, objective, [0.0, 0.1, 0.25, 0.5][seed as usize % 4]).check(seed));
    assert!(solved.count() as u64 > cases / 4, "too few cases have a design to compare");
}

#[test]
fn the_fewest_experiments_agree_with_brute_force() {
    agrees(Objective::Differences, 0);
}

#[test]
fn relaxed_designs_agree_with_brute_force() {
    agrees(Objective::Relaxed, 1_000_000);
}

#[test]
fn the_most_pairs_agree_with_brute_force() {
    agrees(Objective::Pairs, 2_000_000);
}

#[test]
fn the_most_information_is_valid_and_near_the_best() {
    agrees(Objective::Entropy, 3_000_000);
}

#[test]
fn the_constraints_that_are_blamed_allow_no_design_by_themselves() {
    let mut several = 0;
    for seed in 0..300 {
        let case = Case::new(seed, Objective::Differences, 0.3);
        if case.family.members.len() < 2 || !case.best().0.is_empty() {
            continue;
        }
        let context = Context::default();
        let blamed =
            conflict(&case.family, &case.setup, &case.candidates, &case.options, &context).constraints;
        let has = |constraint| blamed.contains(&constraint);
        let Case { candidates, options, .. } = case.clone();
        let lab = Lab {
            unavailable: candidates
                .lab
                .unavailable
                .into_iter()
                .filter(|_| has(Constraint::Unavailable))
                .collect(),
            incompatible: candidates
                .lab
                .incompatible
                .into_iter()
                .filter(|_| has(Constraint::Incompatible))
                .collect(),
            ..candidates.lab
        };
        let candidates = Candidates {
            max_stimuli: candidates.max_stimuli.filter(|_| has(Constraint::Stimuli)),
            max_inhibitors: candidates.max_inhibitors.filter(|_| has(Constraint::Inhibitors)),
            list: candidates.list.filter(|_| has(Constraint::List)),
            done: candidates.done.into_iter().filter(|_| has(Constraint::Done)).collect(),
            lab,
        };
        let options = Options {
            max_experiments: if has(Constraint::Experiments) { options.max_experiments } else { 32 },
            budget: options.budget.filter(|_| has(Constraint::Budget)),
            max_distinct_inhibitors: options
                .max_distinct_inhibitors
                .filter(|_| has(Constraint::DistinctInhibitors)),
            redundancy: if has(Constraint::Redundancy) {
                options.redundancy
            } else {
                Options::default().redundancy
            },
            ..options
        };
        assert!(
            design(&case.family, &case.setup, &candidates, &options, &context)
                .unwrap()
                .value()
                .first()
                .is_none(),
            "seed {seed}"
        );
        several += usize::from(blamed.len() > 1);
    }
    assert!(several > 5);
}

#[test]
fn predictions_and_separated_pairs_agree_with_plain_evaluation() {
    for seed in 0..100 {
        let case = Case::new(seed, Objective::Differences, 0.0);
        let Case { family, setup, .. } = &case;
        let all = perturbations(setup);
        let predicted = predict(family, setup, &all, &Context::default()).unwrap().proved().unwrap();
        for (perturbation, row) in all.iter().zip(predicted) {
            let responses = case.responses(perturbation);
            let mean = |value: &dyn Fn(&[bool]) -> f64| {
                let weighted = family
                    .members
                    .iter()
                    .zip(&responses)
                    .map(|(member, own)| member.weight as f64 * value(own));
                weighted.sum::<f64>() / family.networks() as f64
            };
            for (readout, cell) in row.into_iter().enumerate() {
                assert!((cell.mean - mean(&|own| own[readout].into())).abs() < 1e-12);
                assert!(
                    (cell.variance() - mean(&|own| (f64::from(own[readout]) - cell.mean).powi(2))).abs()
                        < 1e-12
                );
            }
        }
        let some = all[1..3].iter().map(|one| case.responses(one)).collect_vec();
        let separated = pairs(family.members.len())
            .filter(|&(one, other)| some.iter().any(|values| values[one] != values[other]));
        assert_eq!(separated_pairs(family, setup, &all[1..3]), Ok(separated.count() as u64));
    }
}

#[test]
fn suggestions_are_exactly_the_additions_that_split_the_family() {
    let mut seen = 0;
    for seed in 0..60 {
        let family = random::family(&mut seeded(seed), 2, 7, 12, false);
        let setup_with = |inhibitors: &[usize], readouts: &[usize]| {
            let names = |indices: &[usize]| indices.iter().copied().map(random::name).collect();
            Setup::new(names(&[0, 1]), names(inhibitors), names(readouts)).unwrap()
        };
        let behaviors = |setup: Setup| {
            let all = perturbations(&setup);
            let responses =
                |network| all.iter().map(|one| readouts(&family.catalog, network, &setup, one)).collect_vec();
            family.members.iter().map(|member| responses(&member.network)).unique().count()
        };
        let today = behaviors(setup_with(&[], &[6]));
        let measured = (0..6).map(|new| (random::name(new), true, behaviors(setup_with(&[], &[6, new]))));
        let inhibited = (0..7).map(|new| (random::name(new), false, behaviors(setup_with(&[new], &[6]))));
        let expected = measured.chain(inhibited).filter(|split| split.2 > today).sorted().collect_vec();
        let found = suggest(&family, &setup_with(&[], &[6]), &Context::default()).unwrap().proved().unwrap();
        assert!(found.is_sorted_by(|a, b| a.behaviors >= b.behaviors));
        let found =
            found.into_iter().map(|one| (one.species, one.addition == Addition::Readout, one.behaviors));
        assert_eq!(found.sorted().collect_vec(), expected, "seed {seed}");
        seen += expected.len();
    }
    assert!(seen > 100);
}
