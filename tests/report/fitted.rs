//! The report and the terminal of a run with fitted levels, on a time course whose wiring is known.

use itertools::Itertools;

use crate::pages::{assert_in_order, check_list, number, open, rows, table};
use crate::support::Workspace;
use crate::{HOSTILE, rename};

/// `r` and `s` follow `a`, though the prior has no edge into `s`. `q` follows `b`, and `noise` follows no rule that the model has.
/// `x` was never inhibited, `q` has one stray value, and `y` was measured once.
fn time_course() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nx 1 r\na 1 r\nb 1 q\nc 1 q\nd 1 noise\ns 1 y\n");
    let mut data = "TR:a,TR:b,TR:c,TR:d,TR:xi,DA:ALL,DV:r,DV:q,DV:s,DV:noise,DV:y\n".to_owned();
    let mut scatter = (0..).map(|step: u32| f64::from(step * step * 37 % 11) / 200.0);
    for (condition, (time, rise)) in (0..12).cartesian_product([(10, 0.6), (30, 0.4)]) {
        let [a, b, c, d] = [1, 2, 4, 8].map(|bit| u8::from(condition & bit != 0));
        let mut values = [a, b, a, 0].map(|on| 0.2 + rise * f64::from(on) + scatter.next().unwrap());
        values[3] = 0.2 + 0.04 * f64::from((a + b + c + d) % 2);
        if (condition, time) == (8, 30) {
            values[1] = 0.97;
        }
        let once = if (condition, time) == (0, 30) { "0.5" } else { "" };
        data += &format!("{a},{b},{c},{d},0,{time},{:.3},{once}\n", values.iter().format(","));
    }
    workspace.write("data.csv", data);
    workspace
}

#[test]
fn the_verdict_comes_first_and_then_one_list_and_its_grounds() {
    let workspace = time_course();
    rename(&workspace, "noise", &["prior.sif", "data.csv"]);
    let printed = workspace.succeed("run prior.sif data.csv --plate 24");
    assert!(printed.starts_with("The model predicts") && printed.lines().count() <= 24, "{printed}");
    let Some([view]) = open(&workspace, ["out"]) else { return };
    let verdict = printed.lines().next().unwrap();
    assert_in_order(
        &view.text,
        &[
            verdict,
            "Not predicted",
            "Watch",
            "Edges that the prior lacks",
            "The worst readouts",
            "exact search",
        ],
    );
    assert!(!view.text.contains("RSS") && !view.text.contains("Best MSE"));
    check_list(&view, &workspace, "out");

    // Only inhibiting `x` can tell the two routes to `r` apart, and nothing rests on the noise or on `y`.
    let list = table(&view, "No.");
    let telling = list.iter().find(|row| row[5].contains("→r") || row[5].contains("→x")).unwrap();
    assert!(telling[1].contains('a') && telling[2] == "xi" && telling[5].contains("If r is"), "{telling:?}");
    assert!(list.iter().all(|row| !row[4].contains(HOSTILE) && !row[4].contains('y')));

    // Each well of the map has the row of the list that the form gives it.
    let plate = table(&view, "");
    for sample in rows(&workspace, "out/next-experiments.csv") {
        let (letter, column) = sample["ID:well"].split_at(1);
        let label = &plate.iter().find(|row| row[0] == letter).unwrap()[column.parse::<usize>().unwrap()];
        let step = list.iter().find(|row| row[0] == *label).unwrap();
        assert_eq!(step[2] == "xi", sample["TR:xi"] == "1");
        assert_eq!(step[1].split(" + ").any(|name| name == "a"), sample["TR:a"] == "1");
    }

    // An edge has one number: in the picture, in the table and in the files.
    let missing = &rows(&workspace, "out/missing-edges.csv")[0];
    let (proposed, name) = (&table(&view, "Into")[0], format!("{}→s ", missing["source"]));
    let share = proposed[2].lines().next().unwrap().strip_prefix(&name).unwrap();
    assert!(proposed[0] == "s" && (number(share) - 100.0 * number(&missing["probability"])).abs() <= 1.0);
    let drawn =
        format!("{} activates s in {} of the networks; the prior lacks this", missing["source"], share);
    assert!(view.edges.contains(&drawn), "{:?}", view.edges);
    for edge in rows(&workspace, "out/edges.csv") {
        let start = format!("{} activates {} in ", edge["source"], edge["target"]);
        let (drawn, share) =
            (view.edges.iter().find_map(|title| title.strip_prefix(&start)), number(&edge["probability"]));
        assert!(drawn.map_or(share < 0.5, |drawn| (number(drawn) - 100.0 * share).abs() <= 1.0), "{edge:?}");
    }

    let worst = &table(&view, "Treatment")[0];
    assert!(
        worst[0] == "d" && worst[1].starts_with("q 0.97 (predicted 0.2") && worst[1].contains("at time 30"),
        "{worst:?}"
    );
    assert_eq!(table(&view, "Readout")[0][0], HOSTILE);
    assert_eq!(view.panels.len(), 4);
    assert_eq!(view.panels[3][..2], [HOSTILE, "Not predicted"]);
    assert!(
        view.panels.iter().all(|panel| panel.ends_with(&["10".into(), "30".into()])),
        "{:?}",
        view.panels
    );
}

#[test]
fn a_model_that_could_not_be_tested_shows_no_wiring() {
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 x\nx 1 r\na 1 r\n");
    workspace.write("data.csv", "TR:a,TR:xi,DA:ALL,DV:r\n0,0,5,210\n1,0,5,1900\n");
    workspace.succeed("run prior.sif data.csv");
    let Some([view]) = open(&workspace, ["out"]) else { return };
    assert_in_order(&view.text, &["could not be tested", "What would help", "No wiring is drawn"]);
    assert!(view.edges.is_empty() && !view.text.contains("confirmed") && !view.text.contains("ruled out"));
}
