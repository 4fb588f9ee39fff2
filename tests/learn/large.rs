//! Priors that are too large or too hard to finish, and hard ones that can be finished.

use std::path::Path;

use boolsieve::Context;
use boolsieve::ensemble::EnsembleOptions;
use boolsieve::formats::{midas::Sheet, sif};
use boolsieve::inputs::Inputs;
use boolsieve::learn::{self, Search, Tolerance};
use boolsieve::prepare::CompressionOrder;
use boolsieve::study::{Round, StudyOptions};
use itertools::Itertools;

use crate::commands::warnings;
use crate::support::{Workspace, dataset, published};
use crate::tables::networks;

fn inputs(folder: &Path, prior: &str, data: &str) -> Inputs {
    let read = |name| std::fs::read(folder.join(name)).unwrap();
    let (prior, table) =
        (sif::read(&read(prior), &Default::default()).unwrap(), Sheet::read(&read(data)).unwrap());
    Inputs::new(prior, vec![(data.into(), table)], &Default::default(), &Context::default()).unwrap()
}

fn with_pairs(inputs: &Inputs) -> Round {
    let mut options = learn::Options::with_length(2);
    options.clauses.compression = CompressionOrder::Caspo;
    Round::new(inputs, None, &options).unwrap()
}

#[test]
fn a_hub_gets_a_cap_on_length_and_every_claim_says_so() {
    let (workspace, ligands) = (Workspace::new(), 0..16);
    let row = |on: &[usize], value| {
        format!("{},5,{value}\n", ligands.clone().map(|ligand| u8::from(on.contains(&ligand))).join(","))
    };
    let header = ligands.clone().map(|ligand| format!("TR:s{ligand}")).join(",");
    let rows = [row(&[0, 1], 1), row(&[0], 0), row(&[1], 0), row(&(2..16).collect_vec(), 0)].concat();
    workspace
        .write("prior.sif", ligands.clone().map(|ligand| format!("s{ligand} 1 hub\n")).join(""))
        .write("data.csv", format!("{header},DA:ALL,DV:hub\n{rows}"));

    assert!(warnings(&workspace, "learn prior.sif data.csv").contains("only clauses of up to 2 regulators"));
    assert!(workspace.succeed("learn prior.sif data.csv").contains("proved optimal for `--length 2`"));
    assert_eq!(workspace.json("out/learn.json")["length_cap"], 2);
    assert_eq!(networks(&workspace.read("out/networks.csv")), ["hub<-s0+s1"]);
    assert!(warnings(&workspace, "run prior.sif data.csv --fit 0").contains("up to 2 regulators"));

    assert!(workspace.succeed("learn prior.sif data.csv --length 2").contains("proved optimal, is"));
    assert!(workspace.json("out/learn.json")["length_cap"].is_null());
    workspace.refuse("learn prior.sif data.csv --length 16", &["65535 clauses", "--length"]);
}

/// The answers are those of an independent MaxSAT solver.
#[test]
fn cycles_that_are_split_into_cases_give_the_known_optima() {
    let Some(folder) = published("crc-2017") else { return };
    for (line, expected) in [("SW837", (1_205_914, 20, 2)), ("HT29", (1_235_178, 30, 2))] {
        let round = with_pairs(&inputs(
            &folder,
            "PKN.sif",
            &format!("MD-{line}_Ktuned_v1_n4_all_noEGFRi_CNORode.csv"),
        ));
        let learned = Search::new(&round.problem).learn(Tolerance::default(), &Context::default()).unwrap();
        let (score, family) = (learned.anchor.score(), learned.family.proved().unwrap());
        assert_eq!((score.rss, score.size, family.count()), expected);
    }
}

/// The limits are what a plain annealing program reached in two seconds.
#[test]
fn a_stopped_search_has_a_good_network_and_still_gives_advice() {
    let Some(folder) = published("planted") else { return };
    for (case, most) in [("ring-a", (1_038_519, 36)), ("omnipath", (205_609, 67))] {
        let round = with_pairs(&inputs(&folder.join(case), "prior.sif", "data.csv"));
        let study =
            round.study(&StudyOptions::default(), &Context::default().with_work_limit(1 << 30)).unwrap();
        let best = study.exact.findings.learned.anchor.score();
        assert!(best.rss <= most.0 && best.size <= most.1, "{case}: {best:?}");
        assert!(!study.is_finished() && !study.exact.proposal.as_ref().unwrap().complete);
        assert!(!study.next_experiments().is_empty());
    }
}

#[test]
fn a_fitted_round_that_is_stopped_before_its_ranking_still_has_one() {
    let (inputs, context) = (inputs(&dataset("signalling"), "prior.sif", "data.csv"), Context::default());
    let round = Round::fitted(&inputs, &EnsembleOptions::default(), Default::default(), &context).unwrap();
    context.stop();
    let study = round.study(&StudyOptions::default(), &context).unwrap();
    assert!(!study.is_finished() && !study.next_experiments().is_empty());
}
