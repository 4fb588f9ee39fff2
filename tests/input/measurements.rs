//! The forms of MIDAS and of long tables, each with its right reading.

use boolsieve::formats::midas::{self, Against, Aliases, Options, Reading};
use boolsieve::formats::{Error, Setting};
use boolsieve::model::{Dataset, Setup};
use itertools::Itertools;

use crate::{assert_refused, assert_settled_by, prior};

pub const PRIOR: &str = "EGF 1 MEK\nNRG 1 MEK\nMEK 1 ERK\nEGF 1 AKT\nTeriflunomide -1 AKT\n";

pub fn read_against(sif: &str, text: &str, options: &Options) -> Result<Reading, Error> {
    midas::read(text.as_bytes(), options, Against::Prior(&prior(sif)))
}

pub fn read(text: &str) -> Result<Reading, Error> {
    read_against(PRIOR, text, &Options::default())
}

/// Each experiment, as in `+EGF -MEK: ERK=0.5`.
fn describe(dataset: &Dataset) -> Vec<String> {
    let setup = dataset.setup();
    let experiments = dataset.experiments().iter().map(|experiment| {
        let mark = |cue| if setup.is_stimulus(cue) { '+' } else { '-' };
        let cues =
            experiment.perturbation.present().map(|cue| format!("{}{}", mark(cue), setup.cue_name(cue)));
        let values = setup
            .readouts()
            .iter()
            .zip(&experiment.values)
            .filter_map(|(name, value)| Some(format!("{name}={}", (*value)?)));
        format!("{}: {}", cues.format(" "), values.format(" "))
    });
    experiments.collect()
}

#[track_caller]
pub fn rows(measurements: Result<Reading, Error>) -> Vec<String> {
    describe(&measurements.unwrap().at(None).unwrap())
}

pub fn with_aliases(table: &str) -> Options {
    Options { aliases: Aliases::read(table.as_bytes()).unwrap(), ..Options::default() }
}

pub fn with_roles(stimuli: &[&str], inhibitors: &[&str]) -> Options {
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
    Options {
        setup: Some(Setup::new(owned(stimuli), owned(inhibitors), Vec::new()).unwrap()),
        ..Options::default()
    }
}

#[test]
fn every_form_of_one_experiment_reads_the_same() {
    for text in [
        "TR:x:CellLine,TR:EGF,TR:MEKi,DA:ERK,DV:ERK\n1,1,1,30,0.5",
        "TR:EGF,TR:x:Cell type,TR:MEKi,DV:ERK,DA:ERK\n1,1,1,0.5,30",
        "TR:EGF,TR:MEKi,TR:x:CellType,TR:unused:CellType,DA:ALL,DV:ERK\n1,1,1,,0.25,0.5",
        "TR:EGF:cytokine,TR:MEK:INHIBITORS,DA:ALL,DV:ERK\n1,1,30,0.5",
        "TR:EGF:Stimuli,TR:MEKi:Inhibitor,DA:ALL,DV:ERK\n1,1,30,0.5",
        "TR:NO-LIG,TR:NOCYTO,TR:NO-INHIB:Inhibitors,TR:medium,TR:EGF,TR:MEKi,DA:ALL,DV:ERK\n1,1,1,1,1,1,30,0.5",
        "TR:EGF,TR:NRG,TR:AKTi,TR:ERKi,TR:MEKi,DA:ALL,DV:ERK\n100, ,NA,,0.5,30,0.5",
        "\"\",\"ID:well\", TR: egf ,\"TR:Meki\",DA:ALL,DV:p-erk (75) \nr1,A1,TRUE,yes,30,0.5",
        "tr:EGF,TR:MEKI,da:all,dv:ERK\n1,1,30,0.5",
        "TR:EGF+MEKi,DA:ALL,DV:ERK\n1,30,0.5",
        "TR:EGF,TR:MEKi,DA:ALL,DV:ERK,DV:AKT\n1,1,0,0,0\n1,1,30,0.5,n.d.\n1,0,30,NaN,NA\n0,0,30,,",
        "TR:EGF\tTR:MEKi\tDA:ALL\tDV:ERK\n1\t1\t1\t0\t0\n2\t1\t1\t30\t0.5",
        "\"TR:EGF\" \"TR:MEKi\" \"DA:ALL\" \"DV:ERK\"\n1  1 30 0.5",
        "DV: scaled\nTR:EGF,TR:MEKi,DA:ALL,DV:ERK\n# plate 2\nTR:EGF,TR:MEKi,DA:ALL,DV:ERK\n1,1,30,\"0,5\"",
        ",EGF,MEKi,replicate,Time (min),readout,value\n0,1,1,a,30,ERK,0.5",
        "cell_line;stimulus;inhibitor;time;variable;value\nHepG2;EGF;MEK;30;ERK;0,5",
        "treatment,time,protein,value\nEGF + MEKi,30,ERK,0.5",
    ] {
        let measurements = read(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(measurements.warnings, [""; 0], "{text:?}");
        assert_eq!(rows(Ok(measurements)), ["+EGF -MEK: ERK=0.5"], "{text:?}");
    }
}

#[test]
fn cell_lines_are_never_pooled() {
    let text = "TR:A:CellLine,TR:B:CellLine,TR:EGF,DA:ALL,DV:ERK\n1,,1,30,0.1\n,1,1,30,0.9\n";
    let choose = |name: &str| {
        read_against(PRIOR, text, &Options { cell_line: Some(name.into()), ..Options::default() })
    };
    assert_settled_by(read(text), &["A, B"], &[Setting::CellLine]);
    assert_eq!(rows(choose("b")), ["+EGF: ERK=0.9"]);
    let labelled = |line| format!("ID:cell line,TR:EGF,DA:ALL,DV:ERK\n{line},1,30,0\n");
    assert_settled_by(read(&(labelled("A") + "B,1,30,1")), &["A, B"], &[Setting::CellLine]);
    let pools = |line| choose("A").unwrap().shares_cell_line(&read(&labelled(line)).unwrap());
    assert_eq!(["a", "mock", "B"].map(pools), [true, true, false]);
    assert_refused(choose("C"), &["`C`", "A, B"]);
    assert_refused(read(&format!("{text},,1,30,0.5")), &["line 4", "no cell line"]);
    assert_refused(read(&format!("{text}1,1,1,30,0.5")), &["line 4", "two cell lines"]);
}

#[test]
fn a_trailing_i_is_read_by_what_the_prior_has() {
    let text = "TR:pi3ki,DA:ALL,DV:akt\n1,30,0.5";
    let under = |sif, options| read_against(sif, text, &options);
    assert_eq!(rows(under("pi3k 1 akt", Options::default())), ["-pi3k: akt=0.5"]);
    assert_eq!(rows(under("pi3ki 1 akt", Options::default())), ["+pi3ki: akt=0.5"]);
    assert_eq!(rows(under("pi3ki -1 pi3k\npi3k 1 akt", Options::default())), ["-pi3k: akt=0.5"]);
    assert_eq!(
        rows(read_against("pi3ki -1 pi3k\npi3k 1 akt", &text.to_uppercase(), &Options::default())),
        ["-pi3k: akt=0.5"]
    );
    let both = "pi3ki -1 pi3k\npi3ki 1 akt";
    assert_settled_by(under(both, Options::default()), &["`TR:pi3ki`"], &[Setting::Setup]);
    assert_eq!(rows(under(both, with_roles(&["pi3ki"], &[]))), ["+pi3ki: akt=0.5"]);
    assert_eq!(rows(under(both, with_roles(&[], &["pi3k"]))), ["-pi3k: akt=0.5"]);
}

#[test]
fn a_setup_gives_roles_that_the_header_does_not_show() {
    let text = "TR:EGF,TR:MEK,DA:ALL,DV:ERK\n1,1,30,0.5";
    assert_eq!(rows(read_against(PRIOR, text, &with_roles(&[], &["MEK"]))), ["+EGF -MEK: ERK=0.5"]);
    let drug = "TR:EGF,TR:MEKi-PD98,DA:ALL,DV:ERK\n1,1,30,0.5";
    assert_eq!(rows(read_against(PRIOR, drug, &with_roles(&[], &["MEK"]))), ["+EGF -MEK: ERK=0.5"]);
    assert_settled_by(
        read_against(PRIOR, &drug.replace("i-", "-"), &with_roles(&[], &["MEK"])).unwrap().at(None),
        &["`MEK`"],
        &[Setting::Aliases, Setting::Inert],
    );
    let twice = "TR:MEK,TR:MEKi,DA:ALL,DV:ERK\n1,0,30,1\n0,1,30,0";
    assert_eq!(
        rows(read_against(PRIOR, twice, &with_roles(&["MEK"], &["MEK"]))),
        ["+MEK: ERK=1", "-MEK: ERK=0"]
    );
}

#[test]
fn aliases_map_one_column_to_many_species_and_many_to_one() {
    let text = "TR:low,TR:high,TR:drug,DA:ALL,DV:T202,DV:Y204\n1,0,0,30,0.1,0.2\n0,1,1,30,0.3,";
    let aliases =
        "column,species,role\nlow,EGF\nTR:high,egf,\ndrug,MEK,inhibitor\ndrug,AKTi\nT202,ERK\nDV:Y204,ERK";
    assert_eq!(
        rows(read_against(PRIOR, text, &with_aliases(aliases))),
        ["+EGF: ERK=0.1", "+EGF: ERK=0.2", "+EGF -MEK -AKT: ERK=0.3"]
    );
    assert_refused(
        read_against(PRIOR, text, &with_aliases("column,species\ndrug,MEK")),
        &["add or inhibit `MEK`", "role"],
    );
}

#[test]
fn a_column_is_split_only_if_its_whole_name_is_no_species() {
    let text = "TR:EGF/NRG,DA:ALL,DV:ERK\n1,30,1";
    assert_eq!(rows(read(text)), ["+EGF +NRG: ERK=1"]);
    assert_eq!(
        rows(read_against("EGF/NRG 1 ERK\nEGF 1 ERK", text, &Options::default())),
        ["+EGF/NRG: ERK=1"]
    );
    assert_eq!(rows(read("TR:MEK/AKTi,DA:ALL,DV:ERK\n1,30,1")), ["-MEK -AKT: ERK=1"]);
}

#[test]
fn each_value_goes_by_its_own_time() {
    let measurements =
        read("TR:EGF,DA:ALL,DV:ERK,DV:AKT,DV:MEK,DA:ERK,DA:MEK\n1,10,0.1,0.2,0.3,5,\n").unwrap();
    assert_eq!(describe(&measurements.at(Some(5.0)).unwrap()), ["+EGF: ERK=0.1"]);
    assert_eq!(describe(&measurements.at(Some(10.0)).unwrap()), ["+EGF: AKT=0.2 MEK=0.3"]);
    assert_refused(measurements.at(None), &["several times", "5, 10"]);
    assert_refused(measurements.at(Some(7.0)), &["time 7", "5, 10"]);
}

#[test]
fn several_doses_and_values_out_of_range_need_a_flag() {
    let doses = "TR:EGF,DA:ALL,DV:ERK\n1,30,0.1\n10,30,0.9";
    assert_settled_by(read(doses), &["line 3", "1 and 10"], &[Setting::AnyDose, Setting::Inert]);
    assert_eq!(
        rows(read_against(PRIOR, doses, &Options { any_dose: true, ..Options::default() })),
        ["+EGF: ERK=0.1", "+EGF: ERK=0.9"]
    );
    let values = "TR:EGF,DA:ALL,DV:ERK\n\n1,30,1.2\n0,30,-0.1";
    assert_settled_by(
        read(values).unwrap().at(None),
        &["line 3", "1.2"],
        &[Setting::FittedLevels, Setting::Normalize, Setting::Clip],
    );
    assert_eq!(
        rows(read_against(PRIOR, values, &Options { clip: true, ..Options::default() })),
        ["+EGF: ERK=1", ": ERK=0"]
    );
}

#[test]
fn an_exact_name_wins_and_an_ambiguous_one_is_refused() {
    let under = |readout| {
        read_against("s 1 ERK12\ns 1 erk12", &format!("TR:s,DA:ALL,DV:{readout}\n1,1,1"), &Options::default())
    };
    assert_eq!(rows(under("erk12")), ["+s: erk12=1"]);
    assert_settled_by(under("Erk12"), &["`ERK12` or `erk12`"], &[Setting::Aliases]);
    assert_refused(read("TR:EGF,DA:ALL,DV:erk,DV:p-ERK\n1,1,1,1"), &["both match `ERK`"]);
}

#[test]
fn names_that_the_prior_lacks_stay_with_a_warning() {
    let measurements = read("TR:EGF,TR:dmsoi,DA:ALL,DV:ERK,DV:AKP,notes\n1,1,30,1,0.5,fine").unwrap();
    let warnings = measurements.warnings.join("\n");
    assert!(["dmso", "AKP (nearest: AKT)", "notes"].iter().all(|word| warnings.contains(word)), "{warnings}");
    assert_eq!(rows(Ok(measurements)), ["+EGF -dmso: ERK=1 AKP=0.5"]);
    assert_settled_by(read("TR:xyz,DA:ALL,DV:ERK\n1,30,1"), &["none of the treatments"], &[Setting::Aliases]);
    assert_settled_by(read("TR:EGF,DA:ALL,DV:xyz\n1,30,1"), &["none of the readouts"], &[Setting::Aliases]);
}

#[test]
fn a_treatment_that_starts_like_an_unnamed_species_is_refused() {
    let text = "TR:EGF,TR:teri:Stimuli,DA:ALL,DV:AKT\n1,1,30,0";
    assert_settled_by(read(text).unwrap().at(None), &["Teriflunomide"], &[Setting::Aliases, Setting::Inert]);
    assert_eq!(
        rows(read_against(PRIOR, text, &with_aliases("column,species\nteri,Teriflunomide"))),
        ["+EGF +Teriflunomide: AKT=0"]
    );
    assert_eq!(
        rows(read_against(PRIOR, text, &Options { inert: vec!["teri".into()], ..Options::default() })),
        ["+EGF: AKT=0"]
    );
}

#[test]
fn a_damaged_table_is_refused_at_its_line() {
    let header = "TR:EGF,DA:ALL,DV:ERK,ID:note\r\n\r\n1,30,1,a\r\n";
    for (rest, words) in [
        ("1,30,0,5,a", &["line 4", "has 5"][..]),
        ("1,30,0.", &["line 4", "has 3"]),
        ("1,30,high,a", &["line 4, column 3", "`high`"]),
        ("1,30,inf,a", &["line 4, column 3"]),
        ("-1,30,1,a", &["line 4, column 1", "dose"]),
        ("1,,1,a", &["line 4, column 2", "no time"]),
        ("1,30,1,\"a\n0,30,0,b\n", &["line 4", "quote"]),
    ] {
        assert_refused(read(&format!("{header}{rest}")), words);
    }
    assert_refused(read("TR:EGF,DA:ALL,DV:ERK,DV:ERK\n1,1,1,1"), &["column 4", "two columns"]);
    assert_refused(read("TR:EGF,DV:ERK\n1,1"), &["DA:ERK"]);
    assert_refused(read("EGF,ERK\n1,1"), &["no header", "DV:ERK"]);
    assert_refused(read("EGF,donor,time,readout,value\n1,Smith,30,ERK,1"), &["line 2, column 2", "ID:"]);
}

#[test]
fn a_number_with_two_readings_is_settled_by_the_others() {
    let values = |cells: &str| {
        let text = cells.split('|').map(|cell| format!("1;{cell}\n")).join("");
        let sheet = midas::Sheet::read(format!("DA:ALL;DV:x\n{text}").as_bytes())?;
        Ok(sheet.samples.iter().filter_map(|sample| sample.values[0]).collect_vec())
    };
    assert_eq!(
        values("1,234|0,125|1.234|1.234,5|12 345,5|\u{2212}2"),
        Ok(vec![1.234, 0.125, 1234.0, 1234.5, 12345.5, -2.0])
    );
    assert_eq!(values("1,234|0.5|1.234|1,234,567|1e3"), Ok(vec![1234.0, 0.5, 1.234, 1234567.0, 1000.0]));
    assert_eq!(values("1.234|7"), Ok(vec![1.234, 7.0]));
    assert_refused(values("7|1,234"), &["line 3", "1.234 or 1234"]);
}

#[test]
fn a_long_table_gathers_readouts_and_keeps_replicates() {
    let text = "stimulus,time,readout,value\nEGF,30,ERK,0.1\nnone,30,ERK,0\nEGF,30,ERK,0.2\nEGF,30,AKT,0.3\nEGF,30,AKT,NA";
    assert_eq!(rows(read(text)), ["+EGF: ERK=0.1 AKT=0.3", ": ERK=0", "+EGF: ERK=0.2"]);
}

#[test]
fn files_are_joined_by_name() {
    let first = read("TR:EGF,DA:ALL,DV:ERK\n1,30,0.1").unwrap().at(None).unwrap();
    let second =
        read("TR:MEKi,TR:nrg,DA:ALL,DV:AKT,DV:erk\n1,1,30,0.2,0.3\n0,1,30,,").unwrap().at(None).unwrap();
    assert_eq!(describe(&Dataset::join(&[first, second])), ["+EGF: ERK=0.1", "+NRG -MEK: ERK=0.3 AKT=0.2"]);
}
