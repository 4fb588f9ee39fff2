//! A prior with its tables through the library: as measured, joined, split, listed and stopped.

use boolsieve::Context;
use boolsieve::formats::experiments::list;
use boolsieve::formats::midas::{self, Against, Reading, Sheet};
use boolsieve::formats::{Error, Setting, sif};
use boolsieve::inputs::{Inputs, Options};
use boolsieve::model::{Measurements, Perturbation, Setup};
use itertools::Itertools;

use crate::measurements::{PRIOR, with_aliases};
use crate::support::published;
use crate::{assert_refused, assert_settled_by, prior};

fn inputs(tables: &[&str], options: &Options) -> Result<Inputs, Error> {
    let tables = tables.iter().zip(["first", "second", "third"]);
    let tables = tables.map(|(text, name)| (name.to_owned(), Sheet::read(text.as_bytes()).unwrap()));
    Inputs::new(prior(PRIOR), tables.collect(), options, &Context::default())
}

fn cues(setup: &Setup, perturbation: &Perturbation) -> String {
    setup.describe(perturbation, "+").join("/")
}

fn samples(Measurements { setup, samples, .. }: &Measurements) -> Vec<String> {
    samples
        .iter()
        .map(|sample| {
            format!("{} at {}: {:?}", cues(setup, &sample.perturbation), sample.time, sample.values)
        })
        .collect()
}

const RAW: &str = "TR:egf,TR:DMSO,TR:U0126,TR:drug,DA:ALL,DV:p-ERK (75),DV:new\n\
                   1,1,0,0,30,900,-2\n0,1,0,0,0,100,\n1,1,0,0,30,800,NA\n1,0,1,1,5,150,3\n1,0,0,0,5,,";

fn drug_names() -> Options {
    Options { data: with_aliases("column,species,role\nU0126,MEK,inhibitor"), ..Options::default() }
}

#[test]
fn measurements_come_as_they_were_made() {
    let inputs = inputs(&[RAW, "TR:NRG,TR:EGF,DA:ALL,DV:ERK\n1,1,60,7"], &drug_names()).unwrap();
    let measurements = inputs.measurements().unwrap();
    assert_eq!(
        samples(&measurements),
        [
            "EGF+DMSO/ at 30: [Some(900.0), Some(-2.0)]",
            "DMSO/ at 0: [Some(100.0), None]",
            "EGF+DMSO/ at 30: [Some(800.0), None]",
            "EGF+drug/MEK at 5: [Some(150.0), Some(3.0)]",
            "EGF+NRG/ at 60: [Some(7.0), None]",
        ]
    );
    assert_eq!(measurements.labels.cues, ["egf", "DMSO", "drug", "NRG", "U0126"]);
    assert_eq!(measurements.labels.readouts, ["p-ERK (75)", "new"]);
    assert_eq!(measurements.vehicles, [measurements.setup.stimulus("DMSO").unwrap()]);
    assert_settled_by(
        inputs.at(Some(30.0)),
        &["first: line 2", "outside"],
        &[Setting::FittedLevels, Setting::Normalize, Setting::Clip],
    );
}

#[test]
fn tables_are_joined_at_one_time_and_of_one_cell_line() {
    let table = |line, row| format!("ID:CellLine,TR:EGF,TR:NRG,DA:ALL,DV:ERK\n{line},{row}");
    let (first, form) = (table("A", "1,1,30,1"), "TR:MEKi,TR:EGF,DA:ALL,DV:ERK\n1,1,30,");
    let options = Options { always_on: vec!["NRG".into()], ..Options::default() };
    let joined = inputs(&[&first, form, &table("a", "0,1,30,0")], &options).unwrap();
    let at = joined.at(None).unwrap();
    assert_eq!((at.time, at.dataset.experiments().len(), at.dataset.setup().cues().len()), (30.0, 2, 1));
    assert_eq!(joined.warnings, ["second: no value has been filled in"]);
    assert_refused(
        inputs(&[&first, &table("A", "0,1,5,0")], &options).unwrap().at(None),
        &["second: ", "time 30"],
    );

    let lines = inputs(&[&first, &table("B", "0,1,30,0")], &options).unwrap();
    assert_refused(lines.measurements(), &["second is of another cell line than first"]);
    assert_refused(lines.at(None), &["another cell line"]);
    assert_eq!(lines.each_at(None).unwrap().len(), 2);
}

#[test]
fn a_sheet_splits_into_its_cell_lines() {
    let sheet = Sheet::read(b"ID:CellLine,TR:EGF,DA:ALL,DV:ERK\nA,1,30,1\nB,1,30,2\nA,0,30,3").unwrap();
    let tables = sheet.split_by_cell_line().into_iter().map(|sheet| {
        let inputs =
            Inputs::new(prior(PRIOR), vec![(String::new(), sheet)], &Options::default(), &Context::default());
        let inputs = inputs.unwrap();
        format!("{}: {}", inputs.cell_line().unwrap(), samples(&inputs.measurements().unwrap()).join(", "))
    });
    assert_eq!(
        tables.collect_vec(),
        ["A: EGF/ at 30: [Some(1.0)], / at 30: [Some(3.0)]", "B: EGF/ at 30: [Some(2.0)]"]
    );
}

#[test]
fn a_sheet_that_a_program_filled_in_wrongly_is_refused() {
    let spoilers: [fn(&mut midas::Sample); 4] = [
        |sample| sample.doses.clear(),
        |sample| sample.values[0] = Some(f64::NAN),
        |sample| sample.cell_line = 1,
        |sample| sample.doses[0] = -1.0,
    ];
    for spoil in spoilers {
        let mut sheet = Sheet::read(RAW.as_bytes()).unwrap();
        spoil(&mut sheet.samples[1]);
        assert_refused(
            Reading::new(sheet, &Default::default(), Against::Nothing, &Context::default()),
            &["line 3"],
        );
    }
}

#[test]
fn a_list_keeps_its_rows_and_times() {
    let Measurements { setup, labels, .. } = inputs(&[RAW], &drug_names()).unwrap().measurements().unwrap();
    let read = |text: &str| {
        let rows = list::read_planned(text.as_bytes(), &setup, &labels, &midas::Options::default())?;
        Ok(rows.iter().map(|row| format!("{} {:?}", cues(&setup, &row.perturbation), row.time)).collect_vec())
    };
    assert_eq!(
        read("TR:U0126,TR:egf,DA:x,DA:y,DV:x,DV:y\n1,1,30,30,,\n0,1,NA,5,,\n1,1,30,30,,\n0,0,,,,").unwrap(),
        ["EGF/MEK Some(30.0)", "EGF/ Some(5.0)", "EGF/MEK Some(30.0)", "/ None"]
    );
    assert_eq!(read("TR:MEKi,TR:drug,TR:PBS\n1,1,1").unwrap(), ["drug/MEK None"]);
    assert_eq!(read("treatment,time,readout,value\nU0126,10,ERK,").unwrap(), ["/MEK Some(10.0)"]);
    assert_refused(read("TR:NRG\n0\n1"), &["line 3", "`NRG` is not among the stimuli"]);
}

#[test]
fn reading_and_normalising_stop_when_told() {
    let stopped = Context::default();
    stopped.stop();
    let text = &format!("TR:EGF,DA:ALL,DV:ERK\n{}", "0,0,1\n1,30,1\n".repeat(1000)).into_bytes();
    let (sheet, options) = (Sheet::read(text).unwrap(), midas::Options::default());
    let errors = [
        Sheet::read_with(text, None, &stopped).unwrap_err(),
        Reading::new(sheet.clone(), &options, Against::Nothing, &stopped).unwrap_err(),
        sheet.normalize(&options, Against::Nothing, &Default::default(), &stopped).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.is_stopped() && error.remedy.is_none()), "{errors:?}");
}

#[test]
fn published_files_are_read_as_measured_and_as_lists_with_no_setting() {
    let Some(folder) = published("") else { return };
    for (prior, data) in [
        ("caspo-extliver/pkn.sif", "dataset.csv"),
        ("caspo-liverdream/pkn.sif", "dataset.csv"),
        ("melas-2012/subset.sif", "data_norm_midas_followup.csv"),
        ("melas-2012/subset.sif", "data_norm_midas_screening.csv"),
        ("liver-msb2009/PKN-LiverMSB2009.sif", "MD-LiverMSB2009.csv"),
        ("prihu-mcp2010/PKN-ExtLiverPriHuMCP2010.sif", "MD-ExtLiverPriHuMCP2010-mod5.csv"),
        ("hpn-dream/merge_hpn_cmpr_CS.sif", "BT20Refined-remove-ready.csv"),
        ("crc-2017/PKN.sif", "MD-HT29_Ktuned_v1_n4_all_noEGFRi_CNORode.csv"),
        ("crc-2017/PKN.sif", "MD-HCT116_Ktuned_v1_n4_all_noEGFRi_CNORode.csv"),
    ] {
        let bytes = std::fs::read(folder.join(prior).with_file_name(data)).unwrap();
        let prior = sif::read(&std::fs::read(folder.join(prior)).unwrap(), &Default::default()).unwrap();
        let tables = vec![(data.to_owned(), Sheet::read(&bytes).unwrap())];
        let inputs = Inputs::new(prior, tables, &Options::default(), &Context::default()).unwrap();
        let Measurements { setup, samples, labels, .. } = inputs.measurements().unwrap();

        let text = std::str::from_utf8(&bytes).unwrap();
        let cells = crate::published::cells(text);
        let headings = cells[0].iter().filter_map(|heading| heading.strip_prefix("DV:"));
        assert_eq!(labels.readouts, headings.collect_vec(), "{data}");
        let values = samples.iter().flat_map(|sample| sample.values.iter().flatten());
        assert_eq!(values.count(), crate::published::count_values(text), "{data}");

        let listed = list::read_planned(&bytes, &setup, &labels, &midas::Options::default()).unwrap();
        assert_eq!(listed.len(), cells.len() - 1, "{data}");
        let mut listed = listed.iter();
        for sample in &samples {
            assert!(
                listed.any(|row| (&row.perturbation, row.time) == (&sample.perturbation, Some(sample.time))),
                "{data}"
            );
        }
    }
}
