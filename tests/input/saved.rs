//! The example's files, saved as spreadsheets and editors save them, read as the clean ones do.

use std::io::{Cursor, Write};

use boolsieve::formats::midas::{self, Against, Options};
use boolsieve::formats::{Error, Setting, networks};
use boolsieve::model::Dataset;
use itertools::Itertools;

use crate::support::{Workspace, dataset};
use crate::{assert_refused, assert_settled_by, edges, prior};

pub fn example(name: &str) -> String {
    std::fs::read_to_string(dataset("signalling").join(name)).unwrap().replace("\r\n", "\n")
}

/// `text` in other encodings, and with other line ends, empty rows and a title.
fn text_variants(text: &str) -> Vec<Vec<u8>> {
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let texts = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n"),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("Plate 7, 10 µM; exported\n\n{text}"),
    ];
    texts
        .into_iter()
        .map(String::into_bytes)
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

fn table_variants(text: &str) -> Vec<Vec<u8>> {
    let width = text.lines().next().unwrap().matches(',').count();
    let layouts = [
        text.to_owned(),
        text.replace(',', "\t"),
        text.replace(',', ";").replace('.', ","),
        text.replace(',', " , "),
        text.replace('\n', &format!(",,\n{}\n", ",".repeat(width))),
        text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"").replace('.', ","))).collect(),
    ];
    let sheet = worksheet(&format!("Title\n\n{text}"), "");
    layouts
        .iter()
        .flat_map(|text| text_variants(text))
        .chain([workbook(&[("Notes", worksheet("a,b", "")), ("Data", sheet)])])
        .collect()
}

pub fn worksheet(csv: &str, after: &str) -> String {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) if text.starts_with('=') => format!("<c><f>{}</f></c>", &text[1..]),
        Err(_) => format!(r#"<c t="inlineStr"><is><t>{}</t></is></c>"#, text.replace('<', "&lt;")),
    };
    let rows = csv.lines().map(|line| format!("<row>{}</row>", line.split(',').map(cell).join(""))).join("");
    format!("<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>")
}

pub fn workbook(sheets: &[(&str, String)]) -> Vec<u8> {
    workbook_with(sheets, "")
}

fn workbook_with(sheets: &[(&str, String)], after: &str) -> Vec<u8> {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind, target: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{OFFICE}/{kind}" Target="{target}"/>"#)
    };
    let names = sheets
        .iter()
        .enumerate()
        .map(|(id, (name, _))| format!(r#"<sheet name="{name}" r:id="r{id}"/>"#))
        .join("");
    let links = (0..sheets.len()).map(|id| link(id, "worksheet", &format!("worksheets/{id}.xml"))).join("");
    let parts = [
        (
            "_rels/.rels".to_owned(),
            format!("<Relationships>{}</Relationships>", link(0, "officeDocument", "xl/workbook.xml")),
        ),
        (
            "xl/workbook.xml".into(),
            format!(r#"<workbook xmlns:r="{OFFICE}"><sheets>{names}</sheets>{after}</workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
    ];
    let sheets =
        sheets.iter().enumerate().map(|(id, (_, xml))| (format!("xl/worksheets/{id}.xml"), xml.clone()));
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts.into_iter().chain(sheets) {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn measurements(bytes: &[u8], options: &Options) -> Result<Dataset, Error> {
    midas::read(bytes, options, Against::Prior(&prior(&example("prior.sif"))))?.at(None)
}

#[test]
fn measurements_read_the_same() {
    let text = example("data.csv");
    let clean = measurements(text.as_bytes(), &Options::default()).unwrap();
    assert_eq!(clean.measurements().count(), 13 * 7);
    for (index, variant) in [text.to_lowercase(), text.to_uppercase(), text]
        .iter()
        .flat_map(|text| table_variants(text))
        .enumerate()
    {
        assert_eq!(measurements(&variant, &Options::default()).as_ref(), Ok(&clean), "variant {index}");
    }
}

#[test]
fn the_prior_reads_the_same() {
    let text = example("prior.sif");
    for variant in text_variants(&text) {
        assert_eq!(crate::read_prior(&variant), Ok(prior(&text)));
    }
    for separator in [" ", "   ", " \t ", ",", ";"] {
        assert_eq!(edges(&prior(&text.replace('\t', separator))), edges(&prior(&text)));
    }
}

#[test]
fn networks_read_the_same() {
    let text = "b<-a,c<-a+!b,c<-b,networks,mse\n1,0,1,3,0.25\n0,0,0,1,0.5\n";
    let clean = networks::read(text.as_bytes()).unwrap();
    assert_eq!(
        clean.members.iter().map(|member| (clean.catalog.size(&member.network), member.weight)).collect_vec(),
        [(2, 3), (0, 1)]
    );
    for variant in table_variants(text) {
        assert_eq!(networks::read(&variant).unwrap().members, clean.members);
    }
    assert_refused(networks::read(b"b<-a,c<-b\n1,0\n1,2\n"), &["line 3, column 2", "0 or 1"]);
    assert_refused(networks::read(b"b<-a,c<-b\n1,0\n1,10\n"), &["line 3, column 2", "0 or 1"]);
    assert_refused(networks::read(b"b<-a,c<-b,size\n1,0,1\n1,"), &["line 3"]);
    assert_refused(networks::read(b"b<-a,networks\n1,1.2E+30\n"), &["line 2", "all its digits"]);
    assert_refused(networks::read(b"c<-a+b,c<-b+a\n1,1\n"), &["column 2", "same clause"]);
}

#[test]
fn scenarios_give_the_same_strategies() {
    let workspace = Workspace::new();
    workspace.copy_from(&dataset("signalling"));
    let strategies = |bytes: &[u8]| {
        workspace.write("saved", bytes).succeed("control planted.csv saved --size 1");
        workspace.read("out/strategies.csv")
    };
    let clean = strategies(example("scenarios.csv").as_bytes());
    assert!(clean.contains("TR:mTOR"), "{clean}");
    for variant in table_variants(&example("scenarios.csv")).iter().step_by(3) {
        assert_eq!(strategies(variant), clean);
    }
}

#[test]
fn what_a_workbook_leaves_open_is_refused() {
    let table = |value, after| worksheet(&format!("TR:EGF,DA:ALL,DV:ERK\n1,30,{value}"), after);
    let read = |sheets: &[_], sheet: Option<&str>| {
        measurements(&workbook(sheets), &Options { sheet: sheet.map(Into::into), ..Options::default() })
    };
    let two = [("Monday", table("0.25", "")), ("Tuesday", table("0.75", ""))];
    assert_settled_by(read(&two, None), &["Monday, Tuesday"], &[Setting::Worksheet]);
    assert_eq!(read(&two, Some("tuesday")).unwrap().experiments()[0].values, [Some(0.75)]);
    assert_refused(read(&two, Some("Friday")), &["`Friday`", "Monday, Tuesday"]);
    assert_refused(read(&[("a", table("=1/2", ""))], None), &["line 2, column 3", "formula"]);
    assert_refused(
        read(&[("a", table("1", r#"<mergeCells><mergeCell ref="A2:A3"/></mergeCells>"#))], None),
        &["line 2", "merged"],
    );
    assert_refused(measurements(&workbook(&two)[..200], &Options::default()), &["workbook"]);
}

#[test]
fn formulas_that_a_library_saved_as_zero_are_refused() {
    let read = |value: &str, settings| {
        let sheet = worksheet("TR:EGF,DA:ALL,DV:ERK\n0,30,0\n1,30,=1/2", "");
        let sheet = sheet.replace("</f>", &format!("</f><v>{value}</v>"));
        let dataset = measurements(&workbook_with(&[("a", sheet)], settings), &Options::default())?;
        Ok(dataset.experiments()[1].values[0])
    };
    let (by_a_library, by_excel) = (r#"<calcPr fullCalcOnLoad="1"/>"#, r#"<calcPr calcId="191029"/>"#);
    assert_refused(read("0", by_a_library), &["line 3, column 3", "formula"]);
    assert_eq!((read("0.5", by_a_library), read("0", by_excel)), (Ok(Some(0.5)), Ok(Some(0.0))));
}

#[test]
fn hidden_rows_are_refused_where_they_hold_data() {
    let hiding = |line: usize, mark: &str| {
        let sheet = worksheet("Title\nTR:EGF,DA:ALL,DV:ERK\n0,30,0\n\n1,30,1", "");
        let (at, _) = sheet.match_indices("<row>").nth(line - 1).unwrap();
        format!("{}<row {mark}{}", &sheet[..at], &sheet[at + 4..])
    };
    let read = |sheet| {
        let notes = worksheet("a\nb\nc", "").replace("<row>", r#"<row hidden="1">"#);
        measurements(&workbook(&[("Notes", notes), ("Data", sheet)]), &Options::default())
    };
    assert_refused(read(hiding(3, r#"hidden="1""#)), &["line 3", "hidden"]);
    assert_refused(read(hiding(5, r#"r="5" hidden="true""#)), &["line 5", "hidden"]);
    for (line, mark) in [(1, r#"hidden="1""#), (4, r#"hidden="1""#), (3, r#"hidden="false""#)] {
        assert_eq!(read(hiding(line, mark)).unwrap().experiments().len(), 2);
    }
}

#[test]
fn windows_1252_is_read_unless_it_damages_a_name() {
    let read = |text: &str| {
        let bytes = text.chars().map(|letter| u8::try_from(letter).unwrap()).collect_vec();
        measurements(&bytes, &Options::default())
    };
    assert_eq!(
        read("37 °C\nTR:EGF,DA:ALL,DV:ERK,ID:dose (µM)\n1,30,1,10 µM").unwrap(),
        read("TR:EGF,DA:ALL,DV:ERK\n1,30,1").unwrap()
    );
    for (text, place) in [
        ("TR:EGF,TR:TGFß,DA:ALL,DV:ERK\n1,1,30,1", "line 1, column 2"),
        ("TR:Zoé:CellLine,TR:EGF,DA:ALL,DV:ERK\n1,1,30,1", "line 1, column 1"),
        ("stimulus,time,readout,value\nEGF,30,GSK3ß,1", "line 2, column 3"),
    ] {
        assert_refused(read(text), &[place, "UTF-8"]);
    }
}
