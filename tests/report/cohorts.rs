//! The report that compares cohorts, and that of each.

use itertools::Itertools;

use crate::HOSTILE;
use crate::pages::{assert_in_order, check_list, number, open, rows, table};
use crate::support::Workspace;

#[test]
fn the_report_of_cohorts_has_its_finding_first_and_the_numbers_of_its_files() {
    // x = a OR b in the first line, and x = a in the second.
    let workspace = Workspace::new();
    let mut scatter = (0..).map(|step: u32| f64::from(step * step * 37 % 11) / 100.0);
    let samples = [HOSTILE, "wild"].into_iter().cartesian_product(0..32).map(|(line, condition)| {
        let cues = [1, 2, 4, 8, 16].map(|bit| condition & bit != 0);
        let values = [cues[0] || cues[1] && line == HOSTILE, cues[2]]
            .map(|on| 0.2 + 0.6 * f64::from(on) + scatter.next().unwrap());
        format!("{line},{},30,{:.2}\n", cues.map(u8::from).iter().format(","), values.iter().format(","))
    });
    workspace.write(
        "lines.csv",
        format!("TR:CellLine,TR:a,TR:b,TR:c,TR:d,TR:e,DA:ALL,DV:x,DV:y\n{}", samples.format("")),
    );
    workspace.write("prior.sif", "a 1 x\nb 1 x\nc 1 y\nd 1 y\ne 1 y\n");
    workspace.write("groups.csv", format!("cohort,group\n{HOSTILE},one\nwild,other\n"));
    workspace.succeed("cohorts prior.sif lines.csv --groups groups.csv");
    let Some([all, first]) = open(&workspace, ["out", "out/cohort-1"]) else { return };

    assert_in_order(&all.text, &["1 edge differs between the 2 cohorts", "too small", "Verdict"]);
    assert_eq!(table(&all, "Edge")[0][..3], ["b->x", HOSTILE, "wild"]);
    for edge in rows(&workspace, "out/cohort-edges.csv") {
        let name = format!("{} → {}", edge["source"], edge["target"]);
        let Some(at) = all.figures[0].iter().position(|label| *label == name) else {
            assert_eq!(edge["in_prior"], "0");
            continue;
        };
        for (label, line) in all.figures[0][at + 1..].iter().zip([HOSTILE, "wild"]) {
            assert!((number(label) - number(&edge[&format!("P:{line}")])).abs() < 0.006, "{edge:?}");
        }
    }

    assert_in_order(&first.text, &[HOSTILE, "The model predicts", "Watch", "The worst readouts"]);
    check_list(&first, &workspace, "out/cohort-1");
}
