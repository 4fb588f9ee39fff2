//! Input past a limit is refused, with the limit in the message.

use boolsieve::Context;
use boolsieve::formats::convert::{Conversion, Format};
use boolsieve::formats::feedback::boolnet;
use boolsieve::formats::midas::Sheet;
use boolsieve::formats::{Setting, networks, sbml, sif};
use itertools::Itertools;

use crate::convert::model;
use crate::{assert_refused, assert_settled_by};

#[test]
fn long_lines_names_and_headers() {
    let sif = |text: String| sif::read(text.as_bytes(), &sif::Options::default());
    assert_refused(
        sif(format!("a 1 b\n{}", "x".repeat((1 << 26) + 1))),
        &["line 2", "limit", "bytes in a line"],
    );
    assert_refused(sif(format!("a 1 {}", "x".repeat(1001))), &["line 1", "1000 bytes in a name"]);
    assert_refused(
        networks::read(format!("a<-b{}\n", ",x".repeat(1_000_000)).as_bytes()),
        &["1000000 columns"],
    );
    let treatments = (0..5001).map(|index| format!("TR:t{index},")).join("");
    assert_refused(Sheet::read(format!("{treatments}DA:ALL,DV:x\n").as_bytes()), &["5000 treatments"]);
}

#[test]
fn a_long_table_that_would_be_huge_when_wide() {
    let rows = (0..20_000).map(|index| format!("1,{index},r{index},0\n")).join("");
    assert_refused(Sheet::read(format!("a,time,readout,value\n{rows}").as_bytes()), &["limit", "cells"]);
}

#[test]
fn deep_xml_and_rules_that_explode() {
    let nested = |open: &str, close: &str, depth| {
        model(&format!("{}<ci>a</ci>{}", open.repeat(depth), close.repeat(depth)), 0)
    };
    assert_refused(sbml::read(nested("<x>", "</x>", 100_000).as_bytes()), &["100000 elements inside"]);
    assert_refused(
        sbml::read(nested("<apply><not/>", "</apply>", 300).as_bytes()),
        &["200 operators inside"],
    );
    assert_refused(
        sbml::read(nested("<apply><xor/><ci>b</ci>", "</apply>", 50).as_bytes()),
        &["limit", "terms"],
    );

    let product = (0..40).map(|index| format!("(a{index} | b{index})")).join(" & ");
    let model = boolnet::read(format!("x, {product}").as_bytes()).unwrap();
    let written = Conversion::from(model).write(std::io::sink(), Format::Sif, &Context::default());
    assert_settled_by(written, &["limit"], &[Setting::Edges]);
}
