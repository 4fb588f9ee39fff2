//! Every published file is read rightly, or refused with a way out that works.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use boolsieve::formats::convert::{self, Content};
use boolsieve::formats::feedback::{boolmore, boolnet, conditions};
use boolsieve::formats::midas::{Sample, Sheet};
use boolsieve::formats::{experiments, networks, setup, sif};
use boolsieve::model::Names;
use itertools::Itertools;

use crate::support::{Workspace, published};

const ALIASES: &str = "column,species,role
Teri,TERIFLUNOMIDE\nPLXmuti,BRAF,inhibitor\nEGFRi-Gefin,EGFR,inhibitor
statin_1uM,statin\nstatin_2uM,statin\nstatin_5uM,statin\nstatin_10uM,statin
05HC,HC\n1HC,HC\n02T09,T09\n1T09,T09\n02GW,GW\n1GW,GW
SREBP1_s129,SREBP1\nSREBP1_s130,SREBP1\nSREBP2_s27,SREBP2\nSREBP2_s28,SREBP2\nLDLR_s06,LDLR\nLDLR_s07,LDLR
NPC1_s69,NPC1\nNPC1_c,NPC1\nQ01581_s62,Q01581\nQ01581_s63,Q01581";

const COMBIMS: &str = "combims/combiMS_PKN_No_Duplication_Activation_sign_PREPROCESSED.sif";
const ERBB: &str = "egfr-erbb-2009/EGFR-ErbB_PCB2009_ORonly.sif";
const PRIHU: &str = "prihu-mcp2010/PKN-ExtLiverPriHuMCP2010.sif";

/// A file of measurements, its prior, the flags that refusals name in turn, and its numbers of
/// stimuli, inhibitors, readouts, and names that the prior lacks.
#[rustfmt::skip]
const MEASUREMENTS: &[(&str, &str, &[&str], [usize; 4])] = &[
    ("aml-dream9/k10_CR.csv", "aml-dream9/kegg.sif", &[], [4, 6, 23, 0]),
    ("aml-dream9/k15_CR.csv", "aml-dream9/kegg.sif", &[], [5, 10, 23, 0]),
    ("aml-dream9/k20_CR.csv", "aml-dream9/kegg.sif", &[], [6, 14, 23, 0]),
    ("aml-dream9/k20_PR.csv", "aml-dream9/kegg.sif", &[], [6, 14, 23, 0]),
    ("caspo-extliver/dataset.csv", "caspo-extliver/pkn.sif", &[], [7, 7, 15, 0]),
    ("caspo-liverdream/dataset.csv", "caspo-liverdream/pkn.sif", &[], [4, 4, 7, 0]),
    ("caspo-livertoy/dataset.csv", "caspo-livertoy/pkn.sif", &[], [2, 2, 6, 0]),
    ("caspo-toy/dataset.csv", "caspo-toy/pkn.sif", &[], [3, 1, 2, 0]),
    ("cholesterol/pert_HepG2_drugs_prot.csv", "cholesterol/network.txt", &["--aliases"], [6, 0, 15, 0]),
    ("cholesterol/pert_HepG2_siRNA_prot.csv", "cholesterol/network.txt", &["--aliases"], [6, 5, 15, 0]),
    ("combims/CH003_merged.csv", COMBIMS, &["normalize", "--aliases"], [20, 1, 19, 3]),
    ("combims/CH003_normalised.csv", COMBIMS, &[], [20, 0, 17, 0]),
    ("combims/CH003_processed.csv", COMBIMS, &[], [20, 0, 17, 0]),
    ("combims/CH003_raw.csv", COMBIMS, &["normalize", "--aliases"], [20, 1, 19, 3]),
    ("crc-2017/MD-HT29_Ktuned_v1_n4_all_noEGFRi_CNORode.csv", "crc-2017/PKN.sif", &[], [6, 7, 25, 0]),
    ("crc-2017/MD-HT29_Ktuned_v1_n4_raw.csv", "crc-2017/PKN.sif", &["normalize", "--input", "--aliases"], [5, 8, 14, 0]),
    ("crc-2017/MIDAS-HT29.csv", "crc-2017/PKN.sif", &["--clip"], [5, 7, 14, 0]),
    ("datarail/MD-LGA-11111-CytoInh17phFI-BLK.csv", "liver-msb2009/PKN-LiverMSB2009_journal.sif", &["--cell-line", "normalize", "--detection"], [10, 7, 19, 3]),
    ("datarail/MD-hpn_insilico.csv", "", &["normalize"], [4, 3, 20, 25]),
    ("egfr-erbb-2009/BoolData-Exp1.csv", ERBB, &["--cell-line"], [1, 6, 11, 0]),
    ("egfr-erbb-2009/BoolData-Exp2.csv", ERBB, &[], [5, 1, 11, 0]),
    ("egfr-erbb-2009/MD-EGFR-ErbB_PCB2009.csv", ERBB, &["--cell-line"], [1, 6, 11, 0]),
    ("egfr-erbb-2009/RawData-Exp1.csv", ERBB, &["--cell-line", "normalize"], [1, 6, 11, 0]),
    ("egfr-erbb-2009/RawData-Exp2.csv", ERBB, &["normalize"], [5, 1, 11, 0]),
    ("hpn-dream/BT20Refined-remove-ready.csv", "hpn-dream/merge_hpn_cmpr_CS.sif", &[], [7, 2, 23, 0]),
    ("liver-msb2009/MD-LiverMSB2009.csv", "liver-msb2009/PKN-LiverMSB2009.sif", &["normalize"], [4, 5, 15, 0]),
    ("liver-msb2009/MD-LiverMSB2009_journal.csv", "liver-msb2009/PKN-LiverMSB2009_journal.sif", &["normalize", "--aliases"], [4, 5, 15, 0]),
    ("melas-2012/data_norm_midas_followup.csv", "melas-2012/subset.sif", &[], [12, 3, 16, 5]),
    ("melas-2012/data_norm_midas_screening.csv", "melas-2012/subset.sif", &[], [78, 1, 14, 69]),
    ("prihu-mcp2010/MD-ExtLiverPriHuMCP2010-mod5.csv", PRIHU, &["normalize"], [7, 7, 12, 0]),
    ("prihu-mcp2010/MD-ExtLiverPriHuMCP2010.csv", PRIHU, &["--clip"], [7, 7, 12, 0]),
    ("toy-mmb/MD-ToyMMB.csv", "toy-mmb/PKN-ToyMMB.xml", &[], [2, 2, 7, 0]),
    ("toy-mmb/MD-ToyMMB_T2.csv", "toy-mmb/PKN-ToyMMB_T2.sif", &[], [2, 2, 7, 0]),
];

/// The rows of a plain CSV file, split without any of the readers under test.
pub fn cells(text: &str) -> Vec<Vec<&str>> {
    let lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    lines.map(|line| line.split(',').map(|cell| cell.trim_matches([' ', '"'])).collect()).collect()
}

/// How many values a MIDAS file has for the cell line HepG2, or for its only one.
pub fn count_values(text: &str) -> usize {
    let rows = cells(text);
    let line = rows[0].iter().position(|heading| heading.starts_with("TR:HepG2:"));
    let chosen = rows[1..].iter().filter(|row| line.is_none_or(|line| row[line] == "1"));
    let values =
        chosen.flat_map(|row| row.iter().zip(&rows[0])).filter(|(_, heading)| heading.starts_with("DV:"));
    values.filter(|(cell, _)| cell.parse::<f64>().is_ok_and(f64::is_finite)).count()
}

#[test]
fn measurements_have_their_roles_and_values() {
    let Some(folder) = published("") else { return };
    for &(data, prior, ways_out, expected) in MEASUREMENTS {
        let workspace = Workspace::new();
        let prior = if prior.is_empty() {
            b"loLIG1 1 AB1".to_vec()
        } else {
            std::fs::read(folder.join(prior)).unwrap()
        };
        workspace
            .write("prior", prior)
            .write("aliases.csv", ALIASES)
            .write("data.csv", std::fs::read(folder.join(data)).unwrap());

        let (mut check, mut normalize) = ("check prior data.csv --length 1".to_owned(), None::<String>);
        for &way_out in ways_out {
            let flag = |value| format!(" {way_out} {value}");
            match (way_out, &mut normalize) {
                ("--input" | "--detection", Some(normalize)) => {
                    workspace.refuse(normalize, &[way_out]);
                    *normalize += &flag(if way_out == "--input" { "log2" } else { "0" });
                }
                _ => {
                    workspace.refuse(&check.replacen("check", "learn", 1), &[way_out]);
                    let output = workspace.run(&check).get_output().clone();
                    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                    assert!(said.contains(way_out), "{data}: {said}");
                }
            }
            match way_out {
                "--aliases" => check += &flag("aliases.csv"),
                "--cell-line" => check += &flag("HepG2"),
                "--clip" => check += &flag(""),
                "normalize" => {
                    (check, normalize) =
                        (check.replace("data.csv", "out/normalized.csv"), Some("normalize data.csv".into()))
                }
                _ => {}
            }
            normalize.iter().for_each(|normalize| _ = workspace.run(normalize));
        }
        workspace.succeed(&check);

        let report = workspace.json("out/check.json");
        assert_eq!(
            ["stimuli", "inhibitors", "readouts", "unmatched"]
                .map(|key| report[key].as_array().unwrap().len()),
            expected,
            "{data}"
        );
        let values: u64 =
            report["times"].as_array().unwrap().iter().map(|time| time["values"].as_u64().unwrap()).sum();
        let file = if normalize.is_some() { "out/normalized.csv" } else { "data.csv" };
        assert_eq!(values as usize, count_values(&workspace.read(file)), "{data}");
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_other_file_has_its_counts() {
    let Some(folder) = published("") else { return };
    for path in
        files(&folder).iter().filter(|path| !MEASUREMENTS.iter().any(|(data, ..)| path.ends_with(data)))
    {
        let (name, text) =
            (path.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(path).unwrap());
        let (bytes, rows) = (text.as_bytes(), cells(&text));
        let statements =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let model =
            || match convert::read(bytes, &sif::Options::default(), &Default::default()).unwrap().content {
                Content::Models(models) => models,
                Content::Prior(_) => panic!("{name} was taken for SIF"),
            };
        let case = || {
            let case = path.ancestors().find(|folder| folder.join("setup.json").exists()).unwrap();
            let read = |name| std::fs::read(case.join(name)).unwrap();
            (
                networks::read(&read("expected/behaviors.csv")).unwrap(),
                setup::read(&read("setup.json")).unwrap(),
            )
        };
        let base = || {
            let mut files =
                ["start.bnet", "ABA_GA_base_A.bnet"].into_iter().map(|name| path.with_file_name(name));
            boolnet::read(&files.find_map(|path| std::fs::read(path).ok()).unwrap()).unwrap()
        };
        let (found, expected) = match (name, path.extension().unwrap_or_default().to_str().unwrap()) {
            (_, "sif") | ("network.txt", _) => {
                let lines = statements
                    .map(|line| line.split_whitespace().join(" "))
                    .filter(|line| !line.starts_with("source "));
                let prior = crate::read_prior(bytes).unwrap();
                assert_eq!(BTreeSet::from_iter(crate::edges(&prior)), lines.collect(), "{name}");
                continue;
            }
            ("PKN-ToyMMB.xml", _) => {
                let edges = |bytes: &[u8]| crate::edges(&crate::read_prior(bytes).unwrap());
                assert_eq!(edges(bytes), edges(&std::fs::read(path.with_extension("sif")).unwrap()));
                continue;
            }
            (_, "bnet") => (
                model().get(0).unwrap().names().len(),
                statements.filter(|line| !line.starts_with("targets")).count(),
            ),
            (_, "txt" | "booleannet") => (
                model().get(0).unwrap().rules().count(),
                statements.filter(|line| line.contains('*')).count(),
            ),
            ("data_A.tsv" | "train.tsv" | "held-out.tsv", _) => {
                let observations = boolmore::read_observations(bytes, base().names()).unwrap();
                (observations.rows.len(), statements.count() - 1)
            }
            ("ABA_A.json" | "ABA_A_more_edges.json", _) => {
                let pool = boolmore::read_config(bytes, base().names()).unwrap().constraints.pool;
                (pool.len(), text.matches("\"0\"]").count() + text.matches("\"1\"]").count())
            }
            (_, "json") => {
                let setup = setup::read(bytes).unwrap();
                (setup.cues().len() + setup.readouts().len(), text.matches('"').count() / 2 - 3)
            }
            _ if name.ends_with("networks.csv") && !name.starts_with("stats") || name == "behaviors.csv" => {
                let family = networks::read(bytes).unwrap();
                let ones = rows[1..]
                    .iter()
                    .flat_map(|row| row.iter().zip(&rows[0]))
                    .filter(|(cell, heading)| **cell == "1" && heading.contains("<-"));
                assert_eq!(family.members.len(), rows.len() - 1);
                (family.members.iter().map(|member| member.network.clauses().len()).sum(), ones.count())
            }
            ("designs.csv" | "predictions.csv", _) => {
                let (family, setup) = case();
                let listed =
                    experiments::list::read(bytes, &family.catalog, &setup, &Default::default()).unwrap();
                let ones = rows[1..]
                    .iter()
                    .flat_map(|row| row.iter().zip(&rows[0]))
                    .filter(|(cell, heading)| **cell == "1" && heading.starts_with("TR:"));
                (listed.iter().map(|perturbation| perturbation.present().count()).sum(), ones.count())
            }
            ("scenarios.csv", _) => {
                (experiments::scenarios::read(bytes, &case().0, None).unwrap().rows.len(), rows.len() - 1)
            }
            ("nine-zero-score.csv", _) => (model().count(), rows.len() - 1),
            ("three-readouts.csv" | "five-readouts.csv", _) => {
                let mut names = Names::default();
                (
                    conditions::read(bytes, |name| Ok(names.intern(name))).unwrap().measurements(),
                    count_values(&text),
                )
            }
            (_, "csv") if text.contains("DV:") => {
                let sheet = boolsieve::formats::midas::Sheet::read(bytes).unwrap();
                (
                    sheet.samples.iter().flat_map(|sample| &sample.values).flatten().count(),
                    count_values(&text),
                )
            }
            ("LICENSE", _) => continue,
            // Notes, and results that other tests compare with.
            (_, "md")
            | (
                "stats-networks.csv" | "stats-strategies.csv" | "strategies.csv" | "three-species-exact.csv",
                _,
            ) => continue,
            _ => panic!("{} has no test", path.display()),
        };
        assert_eq!(found, expected, "{}", path.display());
    }
}

fn normalized(workspace: &Workspace) -> Sheet {
    Sheet::read(workspace.read("out/normalized.csv").as_bytes()).unwrap()
}

#[test]
fn normalize_reproduces_the_published_hepatocyte_values() {
    let Some(folder) = published("prihu-mcp2010") else { return };
    let workspace = Workspace::new();
    workspace
        .copy_from(&folder)
        .succeed("normalize MD-ExtLiverPriHuMCP2010-mod5.csv --noise 0.1 --saturation 18000 --keep-signs");
    let (ours, theirs) = (
        normalized(&workspace),
        Sheet::read(workspace.read("MD-ExtLiverPriHuMCP2010.csv").as_bytes()).unwrap(),
    );
    assert_eq!(
        (&ours.treatments, &ours.readouts, ours.samples.len()),
        (&theirs.treatments, &theirs.readouts, theirs.samples.len())
    );
    let mut compared = 0;
    for expected in &theirs.samples {
        let is_same = |sample: &&Sample| (&sample.doses, sample.time) == (&expected.doses, expected.time);
        for pair in ours.samples.iter().find(is_same).unwrap().values.iter().zip(&expected.values) {
            match pair {
                (Some(ours), Some(theirs)) if (ours - theirs).abs() < 1e-12 => compared += 1,
                _ => assert_eq!(pair, (&None, &None), "line {}", expected.line),
            }
        }
    }
    assert_eq!(compared, 2182);
}

/// Normalises `raw`, checks values of the first row after time 0 with `treatment`, and designs.
fn from_raw_to_design(prior: &str, raw: &str, flags: [&str; 2], treatment: &str, values: &[(&str, f64)]) {
    let Some(folder) = published("") else { return };
    let workspace = Workspace::new();
    let read = |name| std::fs::read(folder.join(name)).unwrap();
    workspace.write("prior.sif", read(prior)).write("raw.csv", read(raw)).write("aliases.csv", ALIASES);
    workspace.succeed(&format!("normalize raw.csv {}", flags[0]));
    let sheet = normalized(&workspace);
    let column = sheet.treatments.iter().position(|other| other.name == treatment).unwrap();
    let sample = sheet.samples.iter().find(|sample| sample.time > 0.0 && sample.doses[column] > 0.0).unwrap();
    for (readout, expected) in values {
        let found = sample.values[sheet.readouts.iter().position(|name| name == readout).unwrap()].unwrap();
        assert!((found - expected).abs() < 1e-6, "{readout}: {found}");
    }
    workspace.succeed(&format!(
        "run prior.sif out/normalized.csv {} --aliases aliases.csv --levels binary",
        flags[1]
    ));
    assert!(workspace.json("out/design.json")["perturbations"].as_u64().unwrap() > 0);
}

#[test]
fn colorectal_log_ratios_lead_to_a_design() {
    let values = [("AKT", 0.4566038), ("ERK", 0.9438094)];
    from_raw_to_design(
        "crc-2017/PKN.sif",
        "crc-2017/MD-HT29_Ktuned_v1_n4_raw.csv",
        ["--input log2", "--length 2"],
        "EGF",
        &values,
    );
}

#[test]
fn multiple_sclerosis_intensities_lead_to_a_design() {
    let values = [("AKT1", 0.1415286), ("MKO3", 0.4135077), ("CREB1", 0.0)];
    from_raw_to_design(
        COMBIMS,
        "combims/CH003_raw.csv",
        ["--inert phospho", "5 --length 2"],
        "antiCD3",
        &values,
    );
}

#[test]
fn a_whole_database_is_cut_to_a_prior_that_can_be_learned_from() {
    let Some(folder) = published("omnipath-export") else { return };
    let workspace = Workspace::new();
    // EGF, an inhibitor of MEK1, and the readouts ERK2 and AKT1.
    workspace.copy_from(&folder).write(
        "data.csv",
        "TR:P01133,TR:Q02750i,DA:ALL,DV:P28482,DV:P31749\n0,0,1,0,0\n1,0,1,1,1\n1,1,1,0,1\n",
    );
    let files = "Ex2_network_SBV_Omnipath.sif data.csv";
    workspace.refuse(&format!("learn {files}"), &["--length"]);
    workspace.succeed(&format!("check {files} --max-path 3"));
    assert_eq!(workspace.json("out/check.json")["prior"]["edges"], 44);
    workspace.succeed(&format!("learn {files} --max-path 3 --length 2"));
    assert_eq!(workspace.json("out/learn.json")["optimal"], true);
}

#[cfg(unix)]
#[test]
fn the_download_script_takes_only_the_pinned_files() {
    use assert_cmd::Command;

    let Some(folder) = published("") else { return };
    let workspace = Workspace::new();
    for (ours, theirs) in [("caspo-extliver", "insilico"), ("melas-2012", "real")] {
        std::fs::create_dir_all(workspace.path(&format!("repository/data/{theirs}"))).unwrap();
        for path in files(&folder.join(ours)).iter().filter(|path| path.parent().unwrap().ends_with(ours)) {
            workspace.write(
                &format!("repository/data/{theirs}/{}", path.file_name().unwrap().display()),
                std::fs::read(path).unwrap(),
            );
        }
    }
    let fetch = |target: &str| {
        Command::new("tar")
            .args(["-czf", "copy.tar.gz", "repository"])
            .current_dir(workspace.path(""))
            .assert()
            .success();
        let url = format!("file://{}", workspace.path("copy.tar.gz").display());
        Command::new("sh")
            .arg(crate::support::dataset("fetch-videla-2015.sh"))
            .arg(workspace.path(target))
            .arg(url)
            .assert()
    };
    fetch("good").success();
    assert_eq!(files(&workspace.path("good")).len(), 5);
    assert_eq!(
        workspace.read("good/melas-2012/subset.sif"),
        workspace.read("repository/data/real/subset.sif")
    );
    workspace.write("good/melas-2012/subset.sif", "mine");
    fetch("good").code(1);
    assert_eq!(workspace.read("good/melas-2012/subset.sif"), "mine");
    workspace.write("repository/data/real/subset.sif", "tampered");
    fetch("bad").code(1);
    assert!(!workspace.path("bad").exists());
}
