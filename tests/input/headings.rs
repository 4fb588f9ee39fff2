//! Headings that are not spelled as the prior spells its species, or that hide a treatment's role.

use boolsieve::formats::Setting;
use boolsieve::formats::midas::{self, Options};
use boolsieve::model::{Dataset, Setup};
use itertools::Itertools;

use crate::measurements::{PRIOR, read, read_against, rows, with_roles};
use crate::saved::{example, measurements};
use crate::support::Workspace;
use crate::{assert_refused, assert_settled_by};

/// The example's data with `from` replaced in its header.
fn renamed(from: &str, to: &str, options: &Options) -> Result<Dataset, boolsieve::formats::Error> {
    assert!(example("data.csv").contains(from));
    measurements(example("data.csv").replace(from, to).as_bytes(), options)
}

#[test]
fn other_spellings_give_the_clean_result() {
    let clean = renamed("TR:", "TR:", &Options::default()).unwrap();
    for (from, spellings) in [
        (":IGF1", &[":IGF-1", ":igf_1", ":IGF 1", ":IGF\u{2013}1"][..]),
        (":TNFa", &[":TNFα", ":TNF-α", ":TNF-alpha", ":TNF Α"]),
        (":PI3Ki", &[":PI3-Ki", ":PI3K-i", ":PI3K_i"]),
        (":NFkB", &[":NF-κB", ":NF-kappaB", ":pNF-κB", ":phospho-NFkB (Ser536)"]),
        (
            ":AKT",
            &[":pAKT", ":pAkt", ":P-Akt", ":p_AKT", ":phosphoAKT", ":AKT-P", ":AKT_pS473", ":pAKT(S473)"],
        ),
        (":ERK", &[":pERK (T202/Y204)", ":pERK (38)"]),
        (":", &["."]),
    ] {
        for to in spellings {
            assert_eq!(renamed(from, to, &Options::default()).as_ref(), Ok(&clean), "{to}");
        }
    }
    let from_r = "\"\",TR.A.Cell.type,TR.EGF.Stimuli,TR.MEK.Inhibitors,ID.well,DA.ALL,DV.p.ERK..75.\n1,1,1,1,A1,30,0.5";
    assert_eq!(read(from_r).unwrap().warnings, [""; 0]);
    assert_eq!(rows(read(from_r)), ["+EGF -MEK: ERK=0.5"]);
}

#[test]
fn liberties_never_join_different_species() {
    let species = |prior: &str, heading| {
        let edges = prior.split(' ').map(|name| format!("s 1 {name}\n")).join("") + "s 1 x";
        let reading =
            read_against(&edges, &format!("TR:s,DA:ALL,DV:{heading},DV:x\n1,1,1,1"), &Options::default());
        reading.map(|reading| reading.setup().readouts()[0].clone())
    };
    for (prior, heading, expected) in [
        ("ERK PERK", "pERK", "ERK"),
        ("ERK pERK", "pERK", "pERK"),
        ("ERK", "PERK", "PERK"),
        ("38 p38", "pp38", "p38"),
        ("p70", "p70-S6", "p70-S6"),
        ("CA2", "Ca2+", "Ca2+"),
        ("IL1a IL1b", "IL-1β", "IL1b"),
    ] {
        assert_eq!(species(prior, heading).as_deref(), Ok(expected));
    }
    assert_refused(species("IL-1 IL_1", "IL1"), &["`IL-1` or `IL_1`"]);
}

#[test]
fn a_hint_never_points_away_from_a_closer_match() {
    let prior = "s 1 SREBP\nSREBP 1 SREBP1\nSREBP 1 SREBP2\nSREBP1 1 x";
    for readout in ["x", "SREBP1"] {
        let text = format!("TR:s,TR:SREBP1_s129:inhibitor,DA:ALL,DV:{readout}\n1,1,1,1");
        assert_refused(
            read_against(prior, &text, &Options::default()).unwrap().at(None),
            &["(is it `SREBP1`?)"],
        );
    }
}

#[test]
fn an_unknown_treatment_is_refused_where_it_has_an_effect() {
    for (from, to) in [("TR:MEKi", "TR:U0126"), ("TR:PI3Ki", "TR:LY294002"), ("TR:TNFa", "TR:ligand")] {
        let result = renamed(from, to, &Options::default());
        assert_settled_by(result, &[to, "fitted as untreated"], &[Setting::Aliases, Setting::Inert]);
    }
    assert!(
        renamed("TR:MEKi", "TR:U0126", &Options { inert: vec!["U0126".into()], ..Options::default() })
            .is_ok()
    );

    let with =
        |name: &str, rows: &str| read(&format!("TR:EGF,TR:{name},DA:ALL,DV:ERK\n{rows}")).unwrap().at(None);
    assert!(with("drug", "1,0,30,0.9\n1,1,30,0.6\n0,0,30,0.1\n0,1,30,0.3").is_ok());
    assert!(with("DMSO", "1,0,30,0.9\n1,0.1,30,0.1\n0,0.2,30,0.1").is_ok());
    // A small switch is clear where replicates are close, and one row among many sways no fit.
    let pair = "1,0,30,0.66\n1,1,30,0.36\n";
    assert!(with("drug", pair).is_ok());
    assert_refused(
        with("drug", &(pair.repeat(3) + "1,0,30,0.64\n1,1,30,0.34")),
        &["`TR:drug` (which changes `ERK`)"],
    );
    assert!(with("drug", &("0,0,30,0.1\n".repeat(20) + "0,1,30,0.9")).is_ok());
}

#[test]
fn an_inhibitor_without_its_i_is_refused_where_it_inhibits() {
    for (from, to) in [("TR:MEKi", "TR:MEK"), ("TR:PI3Ki", "TR:PI3K")] {
        assert_settled_by(
            renamed(from, to, &Options::default()),
            &[from, "as an inhibitor"],
            &[Setting::Setup],
        );
    }
    let text = |heading, values: [u32; 2]| {
        format!("TR:EGF,TR:{heading},DA:ALL,DV:ERK\n1,0,30,{}\n1,1,30,{}", values[0], values[1])
    };
    assert_refused(read(&text("MEK", [9000, 500])), &["TR:MEKi"]);
    // One fall among many chances is noise.
    assert!(read(&(text("MEK", [1, 0]) + "\n1,0,60,1\n1,1,60,1\n1,0,90,1\n1,1,90,1")).is_ok());
    // Where MEK inhibits the readout, a fall is what a stimulus would cause.
    let inverted = |values| read_against("EGF 1 MEK\nMEK -1 ERK", &text("MEK", values), &Options::default());
    assert!(inverted([1, 0]).is_ok() && inverted([0, 1]).is_err());
    let warnings = read(&text("MEK", [0, 1])).unwrap().warnings.join("");
    assert!(
        warnings.contains("regulators in the prior are ignored") && warnings.ends_with(": MEK"),
        "{warnings}"
    );
    for stated in [
        read(&text("MEK:Stimuli", [1, 0])),
        read_against(PRIOR, &text("MEK", [1, 0]), &with_roles(&["MEK"], &[])),
    ] {
        assert_eq!(stated.unwrap().warnings, [""; 0]);
    }
}

#[test]
fn every_treatment_is_written_with_a_suffix_or_none_is() {
    let header = |stimulus: &str| {
        let setup =
            Setup::new(vec!["Wnt".into(), stimulus.into()], vec!["MEK".into()], vec!["x".into()]).unwrap();
        let mut bytes = Vec::new();
        midas::write(&mut bytes, &Dataset::new(setup, Vec::new()), 1.0, None).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    assert!(header("EGF").contains(",TR:Wnt,TR:EGF,TR:MEKi,"));
    let suffixed = ",TR:Wnt:Stimuli,TR:Gli:Stimuli,TR:MEKi:Inhibitors,";
    assert!(header("Gli").contains(suffixed));
    let workspace = Workspace::new();
    workspace
        .write("raw.csv", "TR:Wnt,TR:Gli:Stimuli,TR:MEKi,DA:ALL,DV:x\n0,0,0,0,1\n1,1,1,5,2")
        .succeed("normalize raw.csv");
    assert!(workspace.read("out/normalized.csv").contains(suffixed));
}

#[test]
fn check_describes_what_learn_refuses() {
    let workspace = Workspace::new();
    workspace
        .write("prior.sif", example("prior.sif"))
        .write("data.csv", example("data.csv").replace("MEKi", "U0126"));
    workspace.refuse("learn prior.sif data.csv", &["data.csv", "TR:U0126", "(--aliases, --inert)"]);
    workspace.succeed("check prior.sif data.csv");
    assert!(
        workspace.json("out/check.json")["warnings"].to_string().contains("binary levels would be refused")
    );
}
