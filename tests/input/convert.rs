//! SBML-qual as other tools write it, and the command `convert`.

use boolsieve::formats::sbml;
use boolsieve::model::Species;

use crate::round_trips::holds;
use crate::support::{Workspace, dataset};
use crate::{assert_refused, edges, prior, read_prior};

/// A model in which `c` takes the level `1 - default` when `condition` holds.
pub fn model(condition: &str, default: u8) -> String {
    format!(
        r#"<?xml version="1.0"?><sbml><model><qual:listOfQualitativeSpecies>
        <qual:qualitativeSpecies qual:id="a" qual:name="Ca2+ &amp; Mg" qual:maxLevel="1" qual:initialLevel="1"/>
        <qual:qualitativeSpecies qual:id="b"/><qual:qualitativeSpecies qual:id="c"/>
        </qual:listOfQualitativeSpecies><qual:transition>
        <qual:input qual:id="theta" qual:qualitativeSpecies="a" qual:sign="negative" qual:thresholdLevel="1"/>
        <qual:output qual:qualitativeSpecies="c" qual:transitionEffect="assignmentLevel"/>
        <qual:defaultTerm qual:resultLevel="{default}"/>
        <qual:functionTerm qual:resultLevel="{}"><math>{condition}</math></qual:functionTerm>
        </qual:transition></model></sbml>"#,
        1 - default
    )
}

#[test]
fn sbml_conditions_have_their_truth_tables() {
    let apply = |operator: &str, operands: &str| format!("<apply><{operator}/>{operands}</apply>");
    let (a, b) = (apply("geq", "<ci>a</ci><ci> theta </ci>"), apply("eq", "<cn>1</cn><ci>b</ci>"));
    // The values for ab = 00, 10, 01 and 11.
    for (condition, table) in [
        (a.clone(), "0101"),
        (apply("lt", "<ci>a</ci><ci>theta</ci>"), "1010"),
        (apply("neq", "<ci>b</ci><cn>0</cn>"), "0011"),
        (apply("leq", "<ci>a</ci><cn>1</cn>"), "1111"),
        (apply("gt", "<ci>a</ci><ci>b</ci>"), "0100"),
        (apply("and", &format!("{a}{}", apply("not", &b))), "0100"),
        (apply("or", &format!("{a}{b}<false/>")), "0111"),
        (apply("xor", &format!("{a}{b}<true/>")), "1001"),
        (apply("implies", &format!("{a}{b}")), "1011"),
    ] {
        for default in [0, 1] {
            let model = sbml::read(model(&condition, default).as_bytes()).unwrap();
            let rule = model.rule(Species::new(2)).unwrap();
            let value =
                |state: usize| u8::from(holds(rule, &|species| state >> species.index() & 1 == 1)) ^ default;
            assert_eq!(
                (0..4).map(|state| value(state).to_string()).collect::<String>(),
                table,
                "{condition}"
            );
            assert!(model.names().iter().eq(["Ca2+ & Mg", "b", "c"]));
            assert_eq!(model.constant_starts(), [Some(true), None, None]);
        }
    }
}

#[test]
fn sbml_that_is_not_a_boolean_model_is_refused() {
    let valid = model("<ci>a</ci>", 0);
    let changed = |from, to| sbml::read(valid.replace(from, to).as_bytes());
    assert_refused(changed(r#"maxLevel="1""#, r#"maxLevel="2""#), &["line 2", "not Boolean"]);
    assert_refused(changed("assignmentLevel", "production"), &["line 6", "Petri net"]);
    assert_refused(changed("<ci>a</ci>", "<ci>z</ci>"), &["line 8", "`z`"]);
    assert_refused(changed("<ci>a</ci>", "<apply><plus/></apply>"), &["line 8", "<plus>"]);
    assert_refused(changed("</model></sbml>", ""), &["never closed"]);
    assert_refused(sbml::read(b"<sbml><model><species/></model></sbml>"), &["SBML-qual"]);
}

#[test]
fn a_transition_without_a_function_is_a_prior_but_no_model() {
    let text = model("", 0).lines().filter(|line| !line.contains("Term")).collect::<String>();
    assert_refused(sbml::read(text.as_bytes()), &["no function", "prior"]);
    assert_eq!(edges(&read_prior(text).unwrap()), ["Ca2+ & Mg -1 c"]);
}

#[test]
fn a_chosen_network_is_exported_with_its_inputs_and_changed_names() {
    let workspace = Workspace::new();
    workspace.write("networks.csv", "c<-Ca2+,c<-Ca2++!b,d<-c,size\n1,0,0,1\n0,1,0,2\n");
    workspace.write(
        "setup.json",
        r#"{"stimuli": ["Ca2+"], "inhibitors": [], "readouts": ["c", "d"], "always_on": ["b"]}"#,
    );
    workspace.refuse("convert networks.csv --to bnet", &["2 row", "--row"]);
    workspace.refuse("convert networks.csv --to bnet --row 3", &["2 row"]);
    workspace.succeed("convert networks.csv --to bnet,sif --row 2 --setup setup.json");
    assert!(
        workspace
            .read("out/converted.bnet")
            .starts_with("targets, factors\nCa2_, Ca2_\nb, 1\nc, Ca2_ & !b\nd, 0\n")
    );
    assert_eq!(workspace.read("out/converted.sif"), "Ca2+\t1\tand1\nb\t-1\tand1\nand1\t1\tc\nd\n");
    let summary = workspace.json("out/convert.json");
    assert_eq!(
        summary["renamed"],
        serde_json::json!([{ "file": "converted.bnet", "original": "Ca2+", "written": "Ca2_" }])
    );
    assert!(summary["warnings"].to_string().contains("always_on"));

    workspace.succeed("convert networks.csv --to sif --edges");
    assert_eq!(workspace.read("out/converted.sif"), "Ca2+\t1\tc\nb\t-1\tc\n");
    workspace.write("out/converted.sif", "a 1 b\n").succeed("convert out/converted.sif --to sif");
    assert_eq!(workspace.read("out/converted-kept-1.sif"), "a 1 b\n");
}

#[test]
fn a_prior_survives_every_format() {
    let workspace = Workspace::new();
    workspace
        .copy_from(&dataset("signalling"))
        .succeed("convert prior.sif --to sbml,boolnet,booleannet,networks");
    for ending in ["sbml", "bnet", "booleannet", "csv"] {
        workspace.succeed(&format!("convert out/converted.{ending} --to sif --out back"));
        assert_eq!(
            edges(&prior(&workspace.read("back/converted.sif"))),
            edges(&prior(&workspace.read("prior.sif")))
        );
    }
}

#[test]
fn names_that_a_format_cannot_hold_are_mapped_and_never_become_markup() {
    let workspace = Workspace::new();
    workspace.write("networks.csv", "and1<-<b>&\u{1b}[31m,<script><-and1\n1,1\n");
    let run = workspace.run("convert networks.csv --to sif,sbml").success();
    assert!(!run.get_output().stderr.contains(&0x1b));
    assert_eq!(
        workspace.read("out/converted.sif"),
        "<b>&_[31m\t1\tand1_\nand1_\t1\t<script>\n#renamed:<b>&_[31m#\"<b>&\\u001b[31m\"\n"
    );
    let xml = workspace.read("out/converted.sbml");
    assert!(xml.contains("&lt;script&gt;") && !xml.contains("<script") && !xml.contains('\u{1b}'));
}
