//! Reading and writing models.

use boolsieve::formats::feedback::{booleannet, boolnet, models, read_model, rule_text};
use boolsieve::model::feedback::{Ensemble, Model, Rule};
use boolsieve::model::{Names, Species};
use itertools::Itertools;

use crate::{model, oracle, support};

fn texts(model: &Model) -> Vec<(String, Option<String>)> {
    let names = model.names();
    let text =
        |species| (names.name(species).to_owned(), model.rule(species).map(|rule| rule_text(rule, names)));
    names.species().map(text).sorted().collect()
}

#[test]
fn every_spelling_of_a_rule_is_read() {
    let expected = texts(&model("Ca2+c* = ((not RAS-GTP) and B) or C"));
    for text in [
        "Ca2+c *= not RAS-GTP and B or C",
        "\u{feff}# a comment\r\n\r\n 2: Ca2+c * = not RAS-GTP and B or C # another\r\n",
        "targets, factors\rCa2+c, !RAS-GTP & B | C\rB, B\r",
        "Ca2+c,!!!RAS-GTP&&B||(C)",
        "p_score,Ca2+c\n0,not RAS-GTP and B or C",
        "B,Ca2+c,p_score\n,not RAS-GTP and B or C,0.25",
    ] {
        assert_eq!(texts(&read_model(text.as_bytes()).unwrap()), expected, "{text}");
    }
}

#[test]
fn faults_are_located() {
    let open = format!("A* = {}B", "(".repeat(1_000_000));
    let deep = format!("A* = {}B{}", "B and (C or (".repeat(150), "))".repeat(150));
    for (text, message) in [
        ("A* = B\nB* = A and", "line 2, column 11: expected a species or `(`, but the line ends"),
        ("A* = (B or C", "line 1, column 13: expected an operator or `)`"),
        ("A* = B C", "line 1, column 8: expected an operator or the end of the rule, found `C`"),
        ("É* = B ^ C", "line 1, column 8: "),
        ("A* = B\n\nA* = C", "line 3, column 1: `A` has a second rule"),
        ("A = B", "line 1, column 5: `B` has no start value yet"),
        ("targets, factors\nA, B &", "line 2, column 7: "),
        (
            "A,B,p_score\nB,A or,0",
            "line 2, column 2: expected a species or `(`, but the line ends, at character 5",
        ),
        ("A,B,p_score\nb,,0", "line 2, column 1: `b` has no column"),
        ("# nothing", "there is no rule"),
        (&open, "line 1, column 100007: over the limit of 100000 brackets"),
        (&deep, "line 1, column 2158: over the limit of 200 operators inside"),
    ] {
        let error = read_model(text.as_bytes()).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    assert_eq!(model(&format!("A* = {}B", "not ".repeat(100_001))), model("A* = not B"));
}

#[test]
fn any_name_and_rule_survive_every_format() {
    let mut names = Names::default();
    for name in [
        "Ca2+",
        "Ca2_",
        "Na+K",
        "NA",
        "a,b (c)",
        "not",
        "14-3-3",
        "=x \"y\" #z",
        "NFκB",
        "p_score",
        "all",
        "1",
    ] {
        names.intern(name);
    }
    for seed in 0..30 {
        let (mut random, mut original) = (oracle::random(seed), Model::new(names.clone()));
        let rules = names.species().map(|species| {
            Some(oracle::random_rule(&mut random, names.len(), 3))
                .filter(|rule| *rule != Rule::Species(species))
        });
        let rules = rules.collect_vec();
        names.species().for_each(|species| original.set_rule(species, rules[species.index()].clone()));
        let mut ensemble = Ensemble::new(names.clone(), seed % 2 == 0);
        ensemble.push(1, |species: Species| &rules[species.index()]);

        let mut files = [Vec::new(), Vec::new(), Vec::new()];
        assert_eq!(booleannet::write(&mut files[0], &original).unwrap().len(), 6);
        assert_eq!(boolnet::write(&mut files[1], &original).unwrap().len(), 9);
        models::write_weighted(&mut files[2], &ensemble).unwrap();
        for file in files {
            assert_eq!(
                texts(&read_model(&file).unwrap()),
                texts(&original),
                "{}",
                String::from_utf8_lossy(&file)
            );
        }
    }
}

#[test]
fn start_values_and_ranks_survive_booleannet() {
    let original = model("A = Random\nB = C = Random\nD = A and not B\n2: A* = D or Random\nB* = True");
    let mut file = Vec::new();
    booleannet::write(&mut file, &original).unwrap();
    assert_eq!(booleannet::read(&file).unwrap(), original);
    assert!(boolnet::write(Vec::new(), &original).unwrap_err().to_string().contains("Random"));
}

#[test]
fn published_models_are_read() {
    let Some(folder) = support::published("") else { return };
    for (name, species) in [
        ("models-booleannet/ABA.txt", 43),
        ("models-bnet/faure_cellcycle.bnet", 10),
        ("models-bnet/grieco_mapk.bnet", 53),
        ("models-bnet/klamt_tcr.bnet", 40),
    ] {
        assert_eq!(
            read_model(&std::fs::read(folder.join(name)).unwrap()).unwrap().names().len(),
            species,
            "{name}"
        );
    }
    for name in ["models-booleannet/Bb.txt", "models-booleannet/LGL.txt"] {
        let text = std::fs::read_to_string(folder.join(name)).unwrap();
        let rules = text.lines().filter(|line| !line.starts_with('#') && line.contains('*')).count();
        assert_eq!(read_model(text.as_bytes()).unwrap().rules().count(), rules, "{name}");
    }
}
