//! Models as other tools write them: one detection for all commands, and the signs of their rules.

use boolsieve::Context;
use boolsieve::formats::convert::{self, Conversion, Format, Selection};
use boolsieve::formats::feedback::rule_text;
use boolsieve::formats::{Error, sif};
use boolsieve::model::feedback::{Model, Rule};
use boolsieve::model::{Regulator, Sign, Species};
use itertools::Itertools;
use proptest::prelude::*;

use crate::round_trips::{SPECIES, holds, rule, seeded};
use crate::saved::{workbook, worksheet};
use crate::support::Workspace;
use crate::{assert_refused, edges, read_prior};

fn read(text: &str) -> Result<Model, Error> {
    convert::read_model(text.as_bytes())
}

fn rules(model: &Model) -> Vec<String> {
    let names = model.names();
    model
        .rules()
        .map(|(species, rule)| format!("{} = {}", names.name(species), rule_text(rule, names)))
        .collect()
}

fn converted(text: &str, selection: &Selection, format: Format) -> String {
    let (mut out, context) = (Vec::new(), Context::default());
    let conversion =
        Conversion::read(text.as_bytes(), &sif::Options::default(), selection, &context).unwrap().content;
    conversion.write(&mut out, format, &context).unwrap();
    String::from_utf8(out).unwrap()
}

/// SBML with the species `(id, name)`, and a transition for each `(output, inputs, condition)`.
fn sbml(species: &[(&str, &str)], transitions: &[(&str, &[&str], &str)]) -> String {
    let species =
        species.iter().map(|(id, name)| format!(r#"<qualitativeSpecies id="{id}" name="{name}"/>"#));
    let transitions = transitions.iter().map(|(output, inputs, condition)| {
        let inputs = inputs.iter().map(|id| format!(r#"<input qualitativeSpecies="{id}"/>"#)).join("");
        format!(
            r#"<transition>{inputs}<output qualitativeSpecies="{output}"/><defaultTerm resultLevel="0"/>
            <functionTerm resultLevel="1"><math>{condition}</math></functionTerm></transition>"#
        )
    });
    format!("<sbml><model>{}</model></sbml>", species.chain(transitions).join("\n"))
}

fn level(id: &str, level: u8) -> String {
    format!("<apply><eq/><ci>{id}</ci><cn>{level}</cn></apply>")
}

const ABC: [(&str, &str); 3] = [("A", "A"), ("B", "B"), ("C", "C")];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn influences_are_those_of_the_truth_table(parts in [rule(), rule(), rule()]) {
        // An AND on top, so that the rule is no prior's list of edges.
        let [first, second, third] = parts;
        let rule = Rule::all([first, Rule::any([second, !third])]);
        let value = |state: usize| holds(&rule, &|species| state >> species.index() & 1 == 1);
        let mut expected = Vec::new();
        for (index, (sign, when_on)) in (0..SPECIES).cartesian_product([(Sign::Positive, true), (Sign::Negative, false)]) {
            if (0..1 << SPECIES).any(|state| value(state | 1 << index) == when_on && value(state & !(1 << index)) != when_on) {
                expected.push(Regulator { species: Species::new(index), sign });
            }
        }
        prop_assert_eq!(rule.influences(Species::new(0)).unwrap().into_iter().sorted().collect_vec(), expected);
    }
}

#[test]
fn a_regulator_has_the_sign_of_the_function_not_of_its_spelling() {
    let condition = format!(
        "<apply><or/><apply><and/>{}{}</apply>{}</apply>",
        level("A", 0),
        level("B", 1),
        level("A", 1)
    );
    let xml = sbml(&ABC, &[("C", &["A", "B"], &condition)]);
    for text in [&xml, "C, !A & B | A", "C* = A and D or A and not D or B", "C,p_score\nA or not A and B,0"] {
        assert_eq!(edges(&read_prior(text).unwrap()), ["A 1 C", "B 1 C"], "{text}");
        for only_edges in [false, true] {
            let sif = converted(text, &Selection { edges: only_edges, ..Selection::default() }, Format::Sif);
            assert_eq!(edges(&read_prior(sif).unwrap()), ["A 1 C", "B 1 C"], "{text}");
        }
    }
    assert_eq!(converted(&xml, &Selection::default(), Format::Sbml).matches(r#"sign="positive""#).count(), 2);
    assert_eq!(
        edges(&read_prior("C, A & !B | !A & B\nA, A | !A").unwrap()),
        ["A -1 C", "A 1 C", "B -1 C", "B 1 C"]
    );

    let workspace = Workspace::new();
    workspace
        .write("model.sbml", xml)
        .write("data.csv", "TR:A,TR:B,DA:ALL,DV:C\n0,0,10,1\n0,1,10,1\n1,0,10,0\n1,1,10,0");
    workspace.succeed("learn model.sbml data.csv");
    assert!(!workspace.read("out/networks.csv").contains('!'));
}

#[test]
fn a_prior_keeps_its_edges_whatever_their_logic_comes_to() {
    let both_signs = "A\t1\tC\nA\t-1\tC\nB\t1\tC\n";
    for format in [Format::Sif, Format::BoolNet, Format::BooleanNet, Format::Sbml, Format::Networks] {
        let again = read_prior(converted(both_signs, &Selection::default(), format)).unwrap();
        assert_eq!(edges(&again), ["A -1 C", "A 1 C", "B 1 C"], "{format:?}");
    }
    let absorbed = "A\t1\tC\nA\t1\tand1\nB\t-1\tand1\nand1\t1\tC\n";
    assert_eq!(converted(absorbed, &Selection::default(), Format::Sif), absorbed);
    assert_eq!(
        converted(absorbed, &Selection { edges: true, ..Selection::default() }, Format::Sif),
        "A\t1\tC\nB\t-1\tC\n"
    );
}

#[test]
fn a_rule_too_intricate_to_analyse_keeps_its_written_signs() {
    // With every `a` tested before any `b`, the diagram has 2^40 nodes.
    let (all, pairs) = (
        (0..40).map(|index| format!("a{index}")).join(" & "),
        (0..40).map(|index| format!("a{index} & b{index}")).join(" | "),
    );
    let text = format!("x, {all} & !b0 | {pairs}");
    let parsed = convert::read_prior(text.as_bytes(), &sif::Options::default(), &Context::default()).unwrap();
    assert!(parsed.content.edges().len() == 81 && parsed.warnings[0].contains("intricate"));
}

#[test]
fn sbml_is_read_as_cellnoptr_writes_it() {
    let (doubled, gate) = (
        format!("<apply>{}</apply>", level("A", 1)),
        format!("<apply><and/>{}{}</apply>", level("A", 0), level("B", 1)),
    );
    let text = sbml(
        &ABC,
        &[
            ("A", &[], "<apply></apply>"),
            ("B", &["A"], &doubled),
            ("C", &["A"], &doubled),
            ("C", &["A", "B"], &gate),
        ],
    );
    assert_eq!(rules(&read(&text).unwrap()), ["B = A", "C = A or (not A and B)"]);
}

#[test]
fn only_the_species_that_share_a_name_go_by_their_ids() {
    let text = sbml(
        &[("S_1", "EGF"), ("S_2", "p53"), ("S_3", "p53"), ("S_4", "S_3")],
        &[("S_2", &["S_1"], &level("S_1", 1))],
    );
    assert!(read(&text).unwrap().names().iter().eq(["EGF", "S_2", "S_3_2", "S_3"]));
    let workspace = Workspace::new();
    workspace.write("model.sbml", text);
    for (command, summary) in
        [("convert model.sbml --to sif", "out/convert.json"), ("simulate model.sbml", "out/simulate.json")]
    {
        workspace.succeed(command);
        assert!(workspace.json(summary)["warnings"].to_string().contains("`p53` as S_2, `p53` as S_3_2"));
    }
}

#[test]
fn a_chain_of_one_operator_is_no_nesting() {
    let names = (0..20_000).map(|index| ["A", "B"][index % 2]).collect_vec();
    let left = format!("C, {}A | {})", "(".repeat(names.len()), names.join(") | "));
    let right = format!("C* = {} and (A{}", names.join(" and ("), ")".repeat(names.len()));
    let steps = names.iter().map(|name| format!("<ci>{name}</ci></apply>")).join("");
    let xml = sbml(
        &ABC,
        &[("C", &["A", "B"], &format!("{}<ci>A</ci>{steps}", "<apply><or/>".repeat(names.len())))],
    );
    for (text, table) in [
        (left, [false, true, true, true]),
        (right, [false, false, false, true]),
        (xml, [false, true, true, true]),
    ] {
        let model = read(&converted(&text, &Selection::default(), Format::Sbml)).unwrap();
        let (_, rule) = model.rules().exactly_one().ok().unwrap();
        let value = |state: usize| {
            holds(rule, &|species| state >> usize::from(model.names().name(species) == "B") & 1 == 1)
        };
        assert_eq!(([0, 1, 2, 3].map(value), rule.regulators().len()), (table, 20_001));
    }
    // Brackets that a person wrote stay, since `sensitivity` swaps operators as they are written.
    assert_eq!(rules(&read("C, (A | B) | D").unwrap()), ["C = (A or B) or D"]);
}

#[test]
fn boolnet_is_read_with_its_functions_and_probabilities() {
    let model = read("targets, factors, probabilities\nx, all(a, !b) | !any(a, b & c), 1\ny, maj(a, b, c), 1.0\nz, MAJ(a, b)").unwrap();
    assert_eq!(
        rules(&model),
        [
            "x = (a and not b) or not (a or (b and c))",
            "y = (a and b) or (a and c) or (b and c)",
            "z = a and b"
        ]
    );
    assert_eq!(rules(&read("x, all(a, b)").unwrap()), ["x = a and b"]);
    assert_refused(
        read("targets, factors, probabilities\nx, a, 0.5\nx, b, 0.5"),
        &["line 2", "probabilistic"],
    );
    assert_refused(read("targets, factors\nx, sumgt(a, b, 1)"), &["line 2", "`sumgt`"]);
    assert_refused(read(&format!("targets, factors\nx, maj({})", ["a"; 60].join(","))), &["limit", "terms"]);
    assert_refused(read("Raf, Ras\nMek, RAF"), &["`RAF` is never defined", "`Raf`"]);
    assert_refused(read("Raf = True\nMek* = RAF"), &["`RAF` is never defined", "`Raf`"]);
}

#[test]
fn a_triple_of_booleannet_is_a_start_value() {
    let model = read("A = (1.0, 1.0, 0.5)\nB = C = (1, 0.25, 0.5)\nB* = A").unwrap();
    assert_eq!(model.constant_starts(), [Some(true), Some(false), Some(false)]);
}

#[test]
fn every_command_detects_the_same_format() {
    let workspace = Workspace::new();
    let texts = [
        "Raf,\tRas & !Akt",
        "Raf = ( Ras ) AND NOT ( Akt )",
        "Raf*\t=\tRas and not Akt",
        "\"targets\",\"factors\"\n\"Raf\",\"Ras & !Akt\"",
        "My model\ntargets\tfactors\nRaf\tRas & !Akt",
        "Raf\tp_score\nRas and not Akt\t0",
    ];
    let workbooks = ["targets,factors\nRaf,Ras and !Akt", "Raf,p_score\nRas and not Akt,0"]
        .map(|table| workbook(&[("a", worksheet(table, ""))]));
    for file in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain(workbooks) {
        workspace.write("model", &file).succeed("convert model --to bnet");
        assert_eq!(
            workspace.read("out/converted.bnet"),
            "targets, factors\nRaf, Ras & !Akt\nRas, Ras\nAkt, Akt\n"
        );
        workspace.succeed("simulate model");
        assert!(workspace.read("out/simulation.csv").starts_with("condition,Raf,Ras,Akt\n"));
        assert_eq!(edges(&read_prior(&file).unwrap()), ["Akt -1 Raf", "Ras 1 Raf"]);
    }
    assert_refused(read("a 1 b"), &["there is no rule", "convert"]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (text, name) in [
        ("// p53\nNode A {\n  logic = (B & !C);\n  rate_up = @logic ? $u_A : 0;\n}", "MaBoSS"),
        ("node A\n{\n  rate_up = 1;\n}", "MaBoSS"),
        ("$u_A = 1;\nA.istate = 0;", "MaBoSS"),
        ("<?xml version=\"1.0\"?>\n<!DOCTYPE gxl SYSTEM \"GINML_2_2.dtd\">\n<gxl><graph/></gxl>", "GINML"),
        ("PK\x03\x04....GINsim-data/regulatoryGraph.ginml", "GINML"),
        ("<?xml version=\"1.0\"?><pathway name=\"path:hsa04010\"/>", "KGML"),
        ("A -> B\nB -| A\n$A: !B\n$B: A", "AEON"),
        ("{\"Model\": {\"Name\": \"m\", \"Variables\": []}}", "JSON"),
        ("digraph prior {\n  A -> B;\n}", "DOT"),
    ] {
        assert_refused(read(text), &[name, "not read"]);
        assert_refused(read_prior(text), &[name, "not read"]);
    }
}

#[test]
fn other_tools_can_read_the_names_that_we_write() {
    let original = "p38 MAPK\t1\tErk\nErk\t1\tERK\n5'AMP\t-1\tclone #2\nlone one\n";
    // CellNOptR takes a line of three words or more for edges, even if it is a comment.
    let sif = converted(original, &Selection::default(), Format::Sif);
    let seen = sif.lines().map(|line| line.split_whitespace().collect_vec()).filter(|words| words.len() > 1);
    assert!(seen.eq([["p38_MAPK", "1", "Erk"], ["Erk", "1", "ERK"], ["5_AMP", "-1", "clone__2"]]));
    // BooleanNet rejects names that differ only in letter case.
    let booleannet = converted(original, &Selection::default(), Format::BooleanNet);
    let started = booleannet.lines().filter_map(|line| line.strip_suffix(" = Random")).map(str::to_uppercase);
    assert_eq!(started.unique().count(), 6);
    for text in [sif, booleannet] {
        assert_eq!(edges(&read_prior(text).unwrap()), edges(&read_prior(original).unwrap()));
    }
}

#[test]
fn notes_and_blank_scores_in_a_table_of_rules_are_no_species() {
    let models = |text: &str| {
        let models = boolsieve::formats::feedback::models::read(text.as_bytes())?;
        let species = models.names().iter().join(" ");
        Ok::<_, Error>((species, (0..models.len()).map(|row| rules(&models.model(row))).collect_vec()))
    };
    let clean = models("A,B,p_score\nB,not A,0\n,A,0").unwrap();
    for text in [
        "A,B,p_score,notes\nB,not A,0,best\n,A,0,",
        "Comment,A,B,p_score\n\"see p. 3, (maybe\",B,not A,0\nno comment,,A,0",
        "A,B,p_score\nB,not A,\n,A,0.25",
        "A,B,p_score,undecided\nB,not A,NA,\n,A,,",
        "A,B,P score\nB,not A,\n,A,",
    ] {
        assert_eq!(models(text).unwrap(), clean, "{text}");
    }
    let (species, rules) = models("A,Note,networks,p_score\nnot (Note),A,,0").unwrap();
    assert_eq!((&*species, rules[0].join("; ")), ("A networks Note", "A = not Note; Note = A".to_owned()));
    assert_refused(models("A,networks\nA,2\nnot A,"), &["is not a number of networks"]);
    let model = read("A,B,p_score,notes\nB,not A,,best so far").unwrap();
    assert_eq!(model.names().iter().join(" "), "A B");
}
