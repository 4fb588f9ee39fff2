//! What we write, we read back the same, whatever the names.

use boolsieve::Context;
use boolsieve::formats::convert::{Conversion, Format, Selection};
use boolsieve::formats::midas::{self, Against};
use boolsieve::formats::{networks, setup, sif};
use boolsieve::model::feedback::{Model, Rule};
use boolsieve::model::{
    Catalog, Clause, ClauseId, Dataset, Experiment, Names, Network, Prior, Regulator, Setup, Sign, Species,
};
use itertools::Itertools;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{edges, read_prior};

pub const SPECIES: usize = 5;

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(400) }
}

/// Distinct names, made of everything that some format gives a meaning.
fn names() -> impl Strategy<Value = Vec<String>> {
    let name = r##"(Ca2\+|Na\+K|NA|not|<-|[aAi1α+!<=@'"#,;:()\\/& -]){1,4}"##
        .prop_map(|name| name.trim().to_owned());
    btree_set(name.prop_filter("a name", |name| !name.is_empty()), SPECIES).prop_map(Vec::from_iter)
}

fn regulator() -> impl Strategy<Value = Regulator> {
    (0..SPECIES, any::<bool>()).prop_map(|(index, positive)| Regulator {
        species: Species::new(index),
        sign: if positive { Sign::Positive } else { Sign::Negative },
    })
}

pub fn rule() -> impl Strategy<Value = Rule> {
    let leaf =
        prop_oneof![8 => regulator().prop_map(Rule::from), 1 => any::<bool>().prop_map(Rule::Constant)];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 2..4).prop_map(Rule::all),
            vec(inner.clone(), 2..4).prop_map(Rule::any),
            inner.prop_map(|rule| !rule)
        ]
    })
}

fn interned(names: &[String]) -> Names {
    let mut interned = Names::default();
    names.iter().for_each(|name| _ = interned.intern(name));
    interned
}

pub fn holds(rule: &Rule, is_on: &dyn Fn(Species) -> bool) -> bool {
    match rule {
        Rule::Constant(value) => *value,
        Rule::Species(species) => is_on(*species),
        Rule::Not(inner) => !holds(inner, is_on),
        Rule::And(parts) => parts.iter().all(|part| holds(part, is_on)),
        Rule::Or(parts) => parts.iter().any(|part| holds(part, is_on)),
        Rule::Random => unreachable!("no rule here has a coin"),
    }
}

/// The next value of `target` in each state of `names`. Without a rule it is off, or else stays.
fn truth_table(model: &Model, target: &str, names: &[String], stays: bool) -> Vec<bool> {
    let states = (0..1 << names.len()).map(|state: usize| {
        let is_on = |species| {
            state >> names.iter().position(|name| name == model.names().name(species)).unwrap() & 1 == 1
        };
        model.names().get(target).is_some_and(|target| {
            model.rule(target).map_or(stays && is_on(target), |rule| holds(rule, &is_on))
        })
    });
    states.collect()
}

fn assert_no_formula(csv: &[u8]) {
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(csv).into_records();
    for record in records.map(Result::unwrap) {
        assert!(!record.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "{record:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn priors(names in names(), pairs in vec((regulator(), 0..SPECIES), 1..8)) {
        let mut prior = Prior::default();
        names.iter().for_each(|name| _ = prior.add_species(name));
        pairs.iter().for_each(|(source, target)| prior.add_edge(&names[source.species.index()], source.sign, &names[*target]));
        let mut bytes = Vec::new();
        sif::write(&mut bytes, &prior).unwrap();
        let again = read_prior(&bytes).unwrap();
        prop_assert_eq!(edges(&again), edges(&prior));
        prop_assert!(again.names().iter().sorted().eq(names.iter()));
    }

    #[test]
    fn setups(names in names()) {
        let original = Setup::new(names[..2].to_vec(), names[1..3].to_vec(), names[2..].to_vec()).unwrap().with_always_on(names[4..].to_vec());
        let mut bytes = Vec::new();
        setup::write(&mut bytes, &original).unwrap();
        prop_assert_eq!(setup::read(&bytes), Ok(original));
    }

    #[test]
    fn measurements(names in names(), rows in vec((vec(any::<bool>(), 4), 0.0..=1.0, proptest::option::of(0.0..=1.0)), 1..5)) {
        let setup = Setup::new(names[..2].to_vec(), names[1..3].to_vec(), names[3..].to_vec()).unwrap();
        let experiments = rows.iter().map(|(present, first, second)| Experiment {
            perturbation: setup.perturbation(setup.cues().filter(|cue| present[cue.index()])),
            values: vec![Some(*first), *second],
        });
        let dataset = Dataset::new(setup.clone(), experiments.collect());
        let mut bytes = Vec::new();
        midas::write(&mut bytes, &dataset, 2.5, Some(&names[0])).unwrap();
        assert_no_formula(&bytes);
        let again = midas::read(&bytes, &midas::Options::default(), Against::Nothing).unwrap();
        prop_assert_eq!(again.cell_line.as_ref(), Some(&names[0]));
        prop_assert_eq!(again.at(Some(2.5)), Ok(dataset));
    }

    #[test]
    fn families(
        names in names(),
        clauses in vec((0..SPECIES, vec(regulator(), 1..4)), 0..12),
        rows in vec((any::<u16>(), 1..u128::MAX / 8), 0..5),
        complete: bool,
    ) {
        let mut catalog = Catalog::new(interned(&names));
        clauses.into_iter().for_each(|(target, regulators)| _ = catalog.add(Clause { target: Species::new(target), regulators }));
        let network = |bits: u16| (0..catalog.len()).filter(|index| bits >> index & 1 == 1).map(ClauseId::new).collect::<Network>();
        let mut bytes = Vec::new();
        let list = if complete { networks::Completeness::Complete } else { networks::Completeness::Incomplete };
        let mut writer = networks::Writer::new(&mut bytes, &catalog, &["networks", "mse"], list).unwrap();
        rows.iter().for_each(|(bits, weight)| writer.row(network(*bits).clauses(), &[weight, &0.125]).unwrap());
        writer.finish().unwrap();
        assert_no_formula(&bytes);

        let spelled = |catalog: &Catalog| {
            let name = |species| catalog.names().name(species).to_owned();
            let regulators = |clause: &Clause| clause.regulators.iter().map(|regulator| (name(regulator.species), regulator.sign)).collect_vec();
            catalog.iter().map(|(_, clause)| (name(clause.target), regulators(clause))).collect_vec()
        };
        // An empty line on top sends the file down the general path instead of the fast one.
        for bytes in [[b"\n", &bytes[..]].concat(), bytes] {
            let again = networks::read(&bytes).unwrap();
            prop_assert_eq!((spelled(&again.catalog), again.complete), (spelled(&catalog), complete));
            prop_assert!(again.members.into_iter().map(|member| (member.network, member.weight)).eq(rows.iter().map(|&(bits, weight)| (network(bits), weight))));
        }
    }

    #[test]
    fn models(names in names(), rules in vec(rule(), SPECIES - 1)) {
        let mut model = Model::new(interned(&names));
        // One rule is plain, so that every format has something to write.
        let rules = rules.into_iter().chain([Rule::Species(Species::new(0))]);
        rules.enumerate().for_each(|(index, rule)| model.set_rule(Species::new(index), Some(rule)));
        for format in [Format::Sif, Format::BoolNet, Format::BooleanNet, Format::Sbml, Format::Networks] {
            let mut bytes = Vec::new();
            let written = Conversion::from(model.clone()).write(&mut bytes, format, &Context::default()).unwrap();
            let text = String::from_utf8_lossy(&bytes);
            let again = Conversion::read(&bytes, &sif::Options::default(), &Selection::default(), &Context::default());
            let again = again.unwrap_or_else(|error| panic!("{text}\n{error}")).content.model;
            let stays = !matches!(format, Format::Sif | Format::Networks);
            for name in &names {
                let found = if written.always_on.contains(name) { vec![true; 1 << SPECIES] } else { truth_table(&again, name, &names, stays) };
                prop_assert_eq!(found, truth_table(&model, name, &names, stays), "{} in {}", name, text);
            }
        }
    }
}
