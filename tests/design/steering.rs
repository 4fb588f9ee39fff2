//! `control` on results folders, against cells whose wiring is known.

use std::collections::HashMap;

use itertools::Itertools;
use rand::RngExt;

use crate::random::seeded;
use crate::support::Workspace;

/// No sample has the inhibitor of `raf`, and `noise` follows nothing.
const PRIOR: &str =
    "egf 1 raf\nraf 1 mek\nmek 1 erk\nigf 1 akt\nerk 1 s6\nakt 1 s6\negf 1 akt\nigf 1 noise\n";

/// Fits the folder `name` to cells in which s6 = erk OR akt, and egf reaches erk only if `has_erk`.
fn fit(workspace: &Workspace, name: &str, has_erk: bool) {
    let mut random = seeded(u64::from(has_erk));
    let mut text = "TR:egf,TR:igf,TR:meki,TR:akti,TR:rafi,DA:ALL,DV:erk,DV:akt,DV:s6,DV:noise\n".to_owned();
    for row in 0..32 {
        let [egf, igf, meki, akti] = [1, 2, 4, 8].map(|bit| row & bit != 0);
        let (erk, akt) = (has_erk && egf && !meki, igf && !akti);
        let values = [erk, akt, erk || akt, false]
            .map(|on| 0.3 + 0.4 * f64::from(on) + random.random_range(-0.05..0.05));
        text += &format!(
            "{},0,30,{}\n",
            [egf, igf, meki, akti].map(u8::from).iter().join(","),
            values.iter().join(",")
        );
    }
    workspace.write("prior.sif", PRIOR).write("data.csv", text);
    workspace.succeed(&format!("run prior.sif data.csv --out {name}"));
}

/// Each strategy, with its probability and what of it is untested.
fn ranking(workspace: &Workspace) -> Vec<(String, f64, String)> {
    let mut reader = csv::Reader::from_path(workspace.path("out/strategies.csv")).unwrap();
    let rows = reader.deserialize::<HashMap<String, String>>().map(Result::unwrap).map(|row| {
        let held = row.iter().filter(|(_, cell)| *cell != "0");
        let held = held.filter_map(|(column, cell)| Some(format!("{}={cell}", column.strip_prefix("TR:")?)));
        (held.sorted().join(" "), row["probability"].parse().unwrap(), row["untested"].clone())
    });
    rows.collect()
}

#[test]
fn the_planted_therapies_rank_first_and_untested_drugs_are_marked() {
    let workspace = Workspace::new();
    fit(&workspace, "tumour", true);
    workspace.write("goal.csv", "SC:egf,SC:igf,SG:s6\n1,1,-1\n");
    workspace.succeed("control tumour goal.csv");
    let all = ranking(&workspace);
    assert!(all.is_sorted_by(|one, next| one.1 >= next.1));
    let likely = all.iter().filter(|row| row.1 > 0.5).map(|row| (row.0.as_str(), row.2.as_str()));
    // Both routes must be cut, and nothing else is needed.
    assert_eq!(
        likely.sorted().collect_vec(),
        [("akt=-1 erk=-1", "erk=-1"), ("akt=-1 mek=-1", ""), ("akt=-1 raf=-1", "raf=-1")]
    );
    // A drug that was seen to work is surer than one that may fail.
    let place = |strategy| all.iter().position(|row| row.0 == strategy).unwrap();
    assert!(place("akt=-1 mek=-1") < place("akt=-1 raf=-1") && all[place("akt=-1 mek=-1")].1 > 0.95);
    let summary = workspace.json("out/control.json");
    assert_eq!(
        (summary["untreated_probability"].as_f64(), summary["exhaustive_size"].as_u64()),
        (Some(0.0), Some(3))
    );

    let said = workspace.succeed("control tumour goal.csv --druggable raf=-1,akt=-1");
    assert!(said.contains("no sample did"), "{said}");
    workspace.succeed("control tumour goal.csv --size 1");
    assert!(ranking(&workspace).iter().all(|row| row.1 < 0.1));
    workspace.succeed("control tumour goal.csv --size 1 --allow-goals");
    assert_eq!(ranking(&workspace)[0].0, "s6=-1");
    workspace.run("control tumour goal.csv --time-limit 0").code(3);

    workspace.write("noise.csv", "SC:igf,SG:noise\n1,1\n").succeed("control tumour noise.csv");
    assert!(workspace.json("out/control.json")["warnings"].to_string().contains("no better than their mean"));
    assert!(ranking(&workspace).iter().all(|row| row.1 < 0.5));
    workspace.write("mek.csv", "SG:mek\n1\n").refuse("control tumour mek.csv", &["`mek` was never measured"]);
    workspace.refuse("control tumour --like data.csv", &["fitted levels", "data.csv"]);

    fit(&workspace, "healthy", false);
    workspace.succeed("control tumour --like healthy --size 2");
    let (best, probability, untested) = &ranking(&workspace)[0];
    assert!(["mek=-1", "erk=-1"].contains(&best.as_str()) && *probability > 0.95, "{best} {probability}");
    assert_eq!(untested.is_empty(), best == "mek=-1");
    workspace.succeed("control tumour --like tumour --size 1");
    assert_eq!(ranking(&workspace), []);
}

#[test]
fn a_folder_with_binary_levels_gives_the_strategies_of_its_family() {
    let workspace = Workspace::new();
    workspace
        .write("prior.sif", "a 1 b\nb 1 c\n")
        .write("data.csv", "TR:a,DA:ALL,DV:b,DV:c\n1,1,1,1\n0,1,0,0\n");
    workspace.write("goal.csv", "SC:a,SG:c\n1,-1\n").succeed("learn prior.sif data.csv --out family");
    workspace.succeed("control family goal.csv");
    assert_eq!(workspace.read("out/strategies.csv"), "TR:b\n-1\n");
}
