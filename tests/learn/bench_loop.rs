//! Rounds at the bench, with files, as a user would do them.

use boolsieve::formats::{networks, setup};
use boolsieve::model::Family;
use boolsieve::simulate::{Batch, Wiring};
use itertools::Itertools;
use serde_json::json;

use crate::commands::{example, small, warnings};
use crate::support::Workspace;
use crate::tables::rows;

/// Fills the form in with what the planted network does.
fn measure(workspace: &Workspace, form: &str) {
    let Family { catalog, members, .. } = networks::read(workspace.read("planted.csv").as_bytes()).unwrap();
    let setup = setup::read(workspace.read("setup.json").as_bytes()).unwrap();
    let wiring = Wiring::new(&catalog, &setup);
    let text = workspace.read(form);
    let header = text.lines().next().unwrap();
    let filled = rows(&text).into_iter().map(|row| {
        let heading =
            |cue| format!("TR:{}{}", setup.cue_name(cue), if setup.is_stimulus(cue) { "" } else { "i" });
        let perturbation = setup.perturbation(setup.cues().filter(|&cue| row[&*heading(cue)] == "1"));
        let states =
            wiring.circuit(&members[0].network).unwrap().evaluate(&Batch::new(&setup, [perturbation].iter()));
        let value =
            |readout| if states.is_on(catalog.names().get(readout).unwrap(), 0) { "0.9" } else { "0.1" };
        header.split(',').map(|column| column.strip_prefix("DV:").map_or(row[column], value)).join(",")
    });
    workspace.write(form, format!("{header}\r\n{}\r\n", filled.format("\r\n")));
}

fn count(workspace: &Workspace, step: &str, key: &str) -> usize {
    workspace.json(&format!("out/{step}.json"))[key].as_u64().unwrap() as usize
}

#[test]
fn two_rounds_narrow_the_family_and_lose_no_file() {
    let workspace = example();
    let run = "run prior.sif data.csv --size 2 --nexp 1";
    workspace.succeed(run);
    let mut added = String::new();
    for form in ["out/next-experiments.csv", "out/next-experiments-2.csv"] {
        let (behaviors, experiments) =
            (count(&workspace, "run", "behaviors"), count(&workspace, "learn", "experiments"));
        let blank = workspace.read(form);
        // Asking again replaces a blank form, and adding one changes nothing.
        assert!(warnings(&workspace, &format!("{run} {added} --add {form}")).contains("no value"));
        assert_eq!((workspace.read(form), count(&workspace, "run", "behaviors")), (blank.clone(), behaviors));

        measure(&workspace, form);
        let filled = workspace.read(form);
        added += &format!(" --add {form}");
        let printed = warnings(&workspace, &format!("{run} {added} --previous out"));
        assert!(!printed.contains("no longer match"), "{printed}");
        assert_eq!(workspace.read(form), filled);
        assert_eq!(count(&workspace, "learn", "experiments"), experiments + rows(&blank).len() - 1);
        let previous = &workspace.json("out/run.json")["previous"];
        assert_eq!(
            [&previous["behaviors"], &previous["all_contradicted"]],
            [&json!(behaviors), &json!(false)]
        );
        assert!(!previous["gone"].as_array().unwrap().is_empty());
    }
    assert!(warnings(&workspace, run).contains("only with --add"));
    assert_eq!(workspace.json("out/run.json")["next_experiments"]["file"], "next-experiments-3.csv");
}

#[test]
fn the_form_has_the_proposal_and_its_controls() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nx 1 r\na 1 r\n");
    workspace.write("data.csv", "TR:HeLa:CellLine,TR:a,TR:xi,DA:ALL,DV:r\n1,0,0,5,0\n1,1,0,5,1\n");
    workspace.succeed("run prior.sif data.csv --levels binary");
    assert_eq!(
        workspace.read("out/next-experiments.csv"),
        "ID:role,TR:HeLa:CellLine,TR:a,TR:xi,DA:r,DV:r\nexperiment,1,1,1,5,\nuntreated,1,0,0,5,\n\
         inhibitor_alone,1,0,1,5,\nbridge,1,1,0,5,\ntime_zero,1,0,0,0,\n"
    );
    let purposes = json!(["proposed", "untreated", "inhibitor_alone", "bridge", "time_zero"]);
    assert_eq!(workspace.json("out/run.json")["next_experiments"]["rows"], purposes);

    // Columns in another order, a row that was not done, and a bridge that failed.
    workspace.write("more.csv", "DV:r,DA:r,TR:xi,TR:a\n0,5,1,1\n,5,0,0\n0.3,5,0,1\n");
    let printed = warnings(
        &workspace,
        "run prior.sif data.csv --add more.csv --previous out --out second --levels binary",
    );
    assert!(printed.contains("bridge") && printed.contains("r with a (0.3 and 1)"), "{printed}");
    assert_eq!(workspace.json("second/learn.json")["experiments"], 4);
    assert_eq!(workspace.json("second/run.json")["previous"]["gone"], json!([1]));
}

#[test]
fn data_can_contradict_every_earlier_behavior() {
    let workspace = small();
    workspace.succeed("run prior.sif data.csv --size 1");
    workspace.write("more.csv", "TR:b,DA:r,DV:r\n1,5,1\n1,5,1\n");
    let printed =
        workspace.succeed("run prior.sif data.csv --add more.csv --previous out --out second --size 0");
    assert!(printed.contains("contradict every one"), "{printed}");
    let previous = &workspace.json("second/run.json")["previous"];
    assert_eq!([&previous["gone"], &previous["tolerance"]["size"]], [&json!([1, 2]), &json!(1)]);

    workspace.succeed("learn prior.sif data.csv");
    workspace.refuse("run prior.sif data.csv --previous out", &["not those of the family"]);
}

#[test]
fn a_committee_is_the_length_of_the_plan_and_none_is_the_exact_design() {
    let workspace = small();
    workspace.succeed("run prior.sif data.csv --committee 1");
    assert_eq!(workspace.json("out/run.json")["plan"]["end"], "count");
    workspace.succeed("run prior.sif data.csv --committee 0 --ladder 0");
    assert!(workspace.json("out/run.json")["plan"].is_null());
    workspace
        .refuse("run prior.sif data.csv --committee 3 --size 1", &["--committee", "leave out the tolerance"]);
}
