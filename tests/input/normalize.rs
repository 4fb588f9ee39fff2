//! Normalisation, against values worked out by hand.

use boolsieve::formats::midas::Sheet;
use itertools::Itertools;

use crate::support::Workspace;

/// The results after time 0 for the one readout of `table`, in order.
fn normalized(table: &str, flags: &str) -> Vec<Option<f64>> {
    let workspace = Workspace::new();
    workspace.write("raw.csv", table).succeed(&format!("normalize raw.csv {flags}"));
    let sheet = Sheet::read(workspace.read("out/normalized.csv").as_bytes()).unwrap();
    let (start, later): (Vec<_>, Vec<_>) = sheet.samples.iter().partition(|sample| sample.time == 0.0);
    assert!(start.iter().all(|sample| sample.values == [Some(0.0)]));
    later.iter().map(|sample| sample.values[0].map(|value| (value * 1e9).round() / 1e9)).collect_vec()
}

#[test]
fn a_change_goes_through_the_hill_curve() {
    // Against a mean of 100, the changes are 0.5, 1, 0, -0.5 and missing.
    let table = "TR:a,DA:ALL,DV:x\n0,0,90\n0,0,110\n1,1,150\n1,2,200\n1,3,100\n1,4,50\n1,5,NA";
    assert_eq!(normalized(table, ""), [Some(0.5), Some(0.8), Some(0.0), Some(0.0), None]);
    assert_eq!(normalized(table, "--keep-signs")[3], Some(-0.5));
    assert_eq!(normalized(table, "--ec50 1.5 --hill 1")[..2], [Some(0.25), Some(0.4)]);
    // With 200 saturated, 150 is the largest value, and is weighted by 1 / (0.25 + 1).
    assert_eq!(
        normalized(table, "--noise 0.25 --saturation 199 --detection 60"),
        [Some(0.4), None, Some(0.0), None, None]
    );
}

#[test]
fn the_nearest_reference_is_used() {
    let table = "TR:a,TR:b,TR:xi,TR:yi,DA:ALL,DV:x\n0,0,0,0,0,100\n0,0,1,0,0,200\n1,0,1,0,0,300\n\
                 1,0,1,0,5,450\n0,1,1,0,5,300\n0,1,0,1,5,150";
    assert_eq!(normalized(table, ""), [Some(0.5); 3]);
    let controls = "TR:a,TR:xi,DA:ALL,DV:x\n0,0,5,100\n0,1,5,10\n1,0,5,150\n1,1,5,20";
    assert_eq!(normalized(controls, "--mode control"), [Some(0.0), Some(0.0), Some(0.5), Some(0.8)]);
    let lines =
        "TR:A:CellLine,TR:B:CellLine,TR:a,DA:ALL,DV:x\n1,0,0,0,100\n0,1,0,0,10\n1,0,1,5,150\n0,1,1,5,20";
    assert_eq!(normalized(lines, ""), [Some(0.5), Some(0.8)]);
}

#[test]
fn log_ratios_need_no_reference() {
    assert_eq!(
        normalized("TR:a,DA:ALL,DV:x\n1,5,1\n1,6,-1\n1,7,0\n1,8,5000", "--input log2 --keep-signs"),
        [Some(0.8), Some(-0.5), Some(0.0), Some(1.0)]
    );
}

#[test]
fn what_cannot_be_normalised_is_refused_with_a_way_out() {
    let workspace = Workspace::new();
    let refuse = |rows: &str, flags: &str, words| {
        workspace
            .write("raw.csv", format!("TR:a,DA:ALL,DV:x\n{rows}"))
            .refuse(&format!("normalize raw.csv {flags}"), words);
    };
    refuse("0,0,1\n1,5,-2", "", &["raw.csv", "line 3", "--input log2"]);
    refuse("0,0,0\n1,5,2", "", &["line 3", "reference is 0", "--input log2"]);
    refuse("0,5,1\n1,5,2", "", &["line 2", "--mode control"]);
    refuse("0,0,1\n1,5,2", "--mode control", &["line 3", "--mode time"]);
    refuse("0,0,1\n1,5,2", "--ec50 0", &["--ec50"]);
    refuse("0,0,1\n1,5,2", "--input log2 --noise 0.1", &["--noise"]);
    assert!(!workspace.path("out").exists());
    assert_eq!(normalized("TR:a,DA:ALL,DV:x\n0,0,100\n1,5,-2\n1,6,150", "--detection 0"), [None, Some(0.5)]);
}

#[test]
fn blank_wells_and_vehicles_do_not_disturb_the_reference() {
    assert_eq!(normalized("ID:type,TR:a,DA:ALL,DV:x\nblank,0,0,20\nc,0,0,500\nt,1,30,500", ""), [Some(0.0)]);
    assert_eq!(normalized("TR:a,TR:DMSO,DA:ALL,DV:x\n0,1,0,100\n1,1,30,150", ""), [Some(0.5)]);
}

#[test]
fn steady_states_are_compared_with_their_controls() {
    let workspace = Workspace::new();
    workspace.write("raw.csv", "TR:a,DA:ALL,DV:x\n0,0,100\n1,0,200").write("prior.sif", "a 1 x");
    workspace.refuse("normalize raw.csv", &["time 0", "--mode control"]);
    workspace.succeed("normalize raw.csv --mode control");
    assert_eq!(workspace.read("out/normalized.csv"), "TR:mock:CellLine,TR:a,DA:x,DV:x\n1,0,0,0\n1,1,0,0.8\n");
    workspace.succeed("learn prior.sif out/normalized.csv");
    assert_eq!(workspace.json("out/learn.json")["size"], 1);
}
