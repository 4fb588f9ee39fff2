//! Priors as spreadsheets and databases give them, and names in a prior that are mistakes.

use std::time::Duration;

use boolsieve::Context;
use boolsieve::formats::convert::{self, Conversion, Format, Parsed, Selection};
use boolsieve::formats::{Error, Setting, sif};
use boolsieve::model::{Prior, Sign};
use itertools::Itertools;

use crate::saved::{example, workbook, worksheet};
use crate::support::{Workspace, dataset};
use crate::{assert_refused, assert_settled_by, edges, prior};

const EDGES: [&str; 3] = ["EGF 1 MEK", "ERK -1 AKT", "MEK 1 ERK"];

fn read(bytes: impl AsRef<[u8]>) -> Result<Parsed<Prior>, Error> {
    convert::read_prior(bytes.as_ref(), &sif::Options::default(), &Context::default())
}

#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>, label: &str) {
    let Parsed { content, warnings } = read(bytes).unwrap_or_else(|error| panic!("{label}: {error}"));
    assert_eq!(edges(&content), EDGES, "{label}");
    assert_eq!((content.names().len(), warnings), (4, Vec::new()), "{label}");
}

#[test]
fn columns_are_found_by_heading_in_text_and_in_workbooks() {
    for table in [
        "source,sign,target\nEGF,1,MEK\nMEK,1,ERK\nERK,-1,AKT",
        "EGF,1,MEK\nMEK,1,ERK #review\nERK,-1,AKT",
        ",source,interaction,target\n1,EGF,1,MEK\n2,MEK,1,ERK\n3,ERK,-1,AKT",
        "Target gene,Effect,Regulator\nMEK,activates,EGF\nERK,activates,MEK\nAKT,inhibits,ERK",
        "edge_id,from,to,sign,source\n1,EGF,MEK,+,KEGG\n2,MEK,ERK,+,KEGG\n3,ERK,AKT,-,KEGG",
        "Protein 1,Protein 2,Type,Sign,Source\nEGF,MEK,binding,1,x\nMEK,ERK,kinase,1,x\nERK,AKT,kinase,-1,x",
        "sourceName,sourceType,targetName,relation\nEGF,ligand,MEK,1\nMEK,kinase,ERK #review,1\nERK,kinase,AKT,-1",
        "source,target,weight\nEGF,MEK,1\nMEK,ERK,1\nERK,AKT,-1",
        "source,target,is_stimulation,is_inhibition\nEGF,MEK,1,0\nMEK,ERK,1,0\nERK,AKT,0,1",
        "source,target,source_genesymbol,target_genesymbol,is_directed,is_stimulation,is_inhibition,sources\n\
         P1,P2,EGF,MEK,True,True,False,KEGG\nP2,P3,MEK,ERK,True,True,False,KEGG\nP3,P4,ERK,AKT,True,False,True,KEGG",
        "ENTITYA,TYPEA,IDA,DATABASEA,ENTITYB,TYPEB,IDB,DATABASEB,EFFECT,MECHANISM\n\
         EGF,protein,P1,UNIPROT,MEK,protein,P2,UNIPROT,up-regulates,binding\n\
         MEK,protein,P2,UNIPROT,ERK,protein,P3,UNIPROT,up-regulates activity,phosphorylation\n\
         ERK,protein,P3,UNIPROT,AKT,protein,P4,UNIPROT,down-regulates quantity by repression,",
    ] {
        let quoted = table.lines().map(|line| format!("\"{}\"", line.replace(',', "\",\""))).join("\n");
        for text in [
            table.to_owned(),
            table.replace(',', "\t"),
            table.replace(',', ";"),
            quoted.replace(" #review", ""),
        ] {
            assert_clean(&text, &text);
            assert_clean(format!("Gene interactions\n\n{text}"), &text);
        }
        assert_clean(workbook(&[("Edges", worksheet(&format!("My prior\n\n{table}"), ""))]), table);
    }
    assert_clean("source sign target\n1 EGF 1 MEK\n2 MEK 1 ERK\n3 ERK -1 AKT", "R's write.table");
    let sheets = [
        ("Notes", worksheet("made,2024", "")),
        ("Edges", worksheet(&format!("from,sign,to\n{}", EDGES.join("\n").replace(' ', ",")), "")),
    ];
    assert_clean(workbook(&sheets), "beside notes");
}

#[test]
fn a_database_may_have_rows_with_both_signs_or_none() {
    let omnipath = read("source\ttarget\tis_stimulation\tis_inhibition\na\tb\t1\t1\nb\tc\t0\t0").unwrap();
    assert_eq!(edges(&omnipath.content), ["a -1 b", "a 1 b"]);
    assert_eq!(omnipath.warnings, ["left out for want of a sign: 1 row"]);

    let text = "ENTITYA\tENTITYB\tEFFECT\na\tb\tup-regulates\nb\tc\tform complex\nB\td\tdown-regulates\nc\td\tunknown";
    let signor = read(text).unwrap();
    assert_eq!(edges(&signor.content), ["B -1 d", "a 1 b"]);
    assert!(signor.warnings[0].ends_with("2 rows") && signor.warnings[1].contains("`b` and `B`"));
    let options = sif::Options { relations: vec![("form complex".into(), Some(Sign::Positive))] };
    assert_eq!(edges(&sif::read(text.as_bytes(), &options).unwrap()), ["B -1 d", "a 1 b", "b 1 c"]);
}

#[test]
fn a_table_whose_edges_are_unclear_is_refused() {
    for (table, words) in [
        ("source,target\nEGF,MEK", &["no column holds the signs"][..]),
        ("source,target,weight\nEGF,MEK,1\nMEK,ERK,1", &["no column holds the signs"]),
        ("source,from,to,sign\nKEGG,EGF,MEK,1", &["`source` and `from`"]),
        ("source,target,sign\nEGF,MEK,1\n,ERK,1", &["line 3, column 1", "lacks a species"]),
    ] {
        assert_refused(read(table), words);
        assert_refused(read(workbook(&[("a", worksheet(table, ""))])), words);
    }
    assert_settled_by(read("from,to,type\na,b,binds"), &["line 2", "`binds`"], &[Setting::Relation]);
    assert_settled_by(read("a,binds,b\nb,cleaves,c"), &["line 1", "`binds`"], &[Setting::Relation]);
}

#[test]
fn a_comment_is_no_part_of_a_name() {
    for line in ["MEK\t1\tERK #review", "MEK\t1\tERK\t#review", "MEK\t1\tERK # via\tAKT"] {
        assert_clean(format!("EGF\t1\tMEK\n{line}\nERK\t-1\tAKT"), line);
    }
    assert_clean("EGF 1 MEK // not AKT\nMEK 1 ERK\nERK -1 AKT", "slashes");
    assert_eq!(edges(&prior("clone #1\t1\tclone #2")), ["clone #1 1 clone #2"]);
    for name in ["ERK#review", "ERK #12", "ERK?", "ERK // review"] {
        assert_refused(read(format!("MEK\t1\t{name}\nTNF\t1\tERK")), &[name, "`ERK` with a note"]);
    }
}

#[test]
fn a_formula_is_no_species() {
    let with = |lines: &str| read(format!("EGF\t1\tRAS\nTNF\t1\tPP2A\nTNF\t1\tERK\n{lines}"));
    for name in ["RAS+!PP2A", "RAS+PP2A", "!PP2A", "RAS & NOT PP2A", "(RAS|PP2A)", "RAS AND SRC", "RAS, PP2A"]
    {
        assert_refused(with(&format!("{name}\t1\tERK")), &[name, "formula", "`and1`"]);
        assert_eq!(with(&format!("{name}\t1\tERK\n{name}")).unwrap().warnings, [""; 0]);
    }
    assert_refused(with("EGF\t1\tPP2A,ERK"), &["`PP2A,ERK`"]);
    for lines in [
        "Ca2+\t1\tERK",
        "Na+K\t1\tERK",
        "1,2-DAG\t1\tERK",
        "RAS\t1\tRAS+PP2A",
        "RAS\t1\tRAS+GTP\nRAS+GTP\t1\tERK",
    ] {
        assert_eq!(with(lines).unwrap().warnings, [""; 0], "{lines}");
    }
}

#[test]
fn two_spellings_that_cut_a_path_are_refused() {
    let clean = example("prior.sif");
    for (from, to, names) in [
        ("RAF\t1\tMEK", "Raf\t1\tMEK", "`RAF` and `Raf`"),
        ("RAS\t1\tRAF", "RAS\t1\traf", "`raf` and `RAF`"),
        ("AKT\t1\tmTOR", "Akt\t1\tmTOR", "`AKT` and `Akt`"),
        ("IRS1\t1\tRAS", "IRS-1\t1\tRAS", "`IRS1` and `IRS-1`"),
        ("IKK\t1\tNFkB", "IKK\t1\tNF-κB\nNF-κB\t1\tJNK", "`NF-κB` and `NFkB`"),
    ] {
        assert_refused(read(clean.replace(from, to)), &[names, "spell them alike"]);
    }
    // A gene and its protein, numbered species, and a name that is declared.
    for text in [
        "s 1 wg\nwg 1 WG",
        "s 1 wg\nwg 1 and1\ns 1 and1\nand1 1 WG",
        "s 1 x1_12\nx11_2 1 t",
        "s 1 A\na 1 t\na",
    ] {
        assert_eq!(read(text).unwrap().warnings, [""; 0], "{text}");
    }
    let both_read = read("s 1 ERK12\nt 1 erk12").unwrap();
    assert!(both_read.content.names().len() == 4 && both_read.warnings[0].contains("`ERK12` and `erk12`"));
}

#[test]
fn every_command_takes_a_workbook_as_its_prior() {
    let workspace = Workspace::new();
    let table = format!("source,sign,target\n{}", example("prior.sif").replace('\t', ","));
    workspace
        .copy_from(&dataset("signalling"))
        .write("edges.xlsx", workbook(&[("a", worksheet(&table, ""))]));
    workspace.succeed("learn prior.sif data.csv --out clean");
    workspace.succeed("learn edges.xlsx data.csv");
    assert_eq!(workspace.read("out/networks.csv"), workspace.read("clean/networks.csv"));
    workspace.write("typo.sif", "EGF 1 ERK\nTNFa 1 Erk").succeed("convert typo.sif --to sif");
    assert!(workspace.json("out/convert.json")["warnings"].to_string().contains("`ERK` and `Erk`"));
    workspace.write("binds.sif", "EGF binds ERK").refuse("convert binds.sif --to sif", &["--relation"]);
}

#[test]
fn reading_and_converting_stop_when_told_to() {
    let (options, stopped) = (sif::Options::default(), Context::default().with_time_limit(Duration::ZERO));
    let chain = |line: fn(usize) -> String| (0..2000).map(line).join("\n");
    let sif = chain(|index| format!("a{index} 1 a{}", index + 1));
    let conversion = Conversion::read(sif.as_bytes(), &options, &Selection::default(), &Context::default())
        .unwrap()
        .content;
    let tables = [
        format!("source,target,sign\n{}", chain(|index| format!("a{index},b,1"))),
        format!("a,p_score\n{}", chain(|index| format!("b{index},0"))),
        format!("b<-a;size\n{}", chain(|_| "1;1".into())),
    ];
    let mut files = Vec::from(tables.map(String::into_bytes));
    for format in [Format::Sif, Format::BoolNet, Format::BooleanNet, Format::Sbml] {
        assert!(conversion.write(std::io::sink(), format, &stopped).unwrap_err().is_stopped(), "{format:?}");
        conversion.write(files.push_mut(Vec::new()), format, &Context::default()).unwrap();
    }
    for file in files {
        assert!(
            convert::read_prior(&file, &options, &stopped).unwrap_err().is_stopped(),
            "{}",
            String::from_utf8_lossy(&file[..40])
        );
    }
    let workspace = Workspace::new();
    workspace.write("prior.sif", "a 1 b").run("convert prior.sif --to sbml --time-limit 0").code(3);
    assert!(!workspace.path("out/converted.sbml").exists());
}
