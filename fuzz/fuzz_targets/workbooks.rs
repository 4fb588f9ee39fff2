//! The XML inside a workbook. A mutated archive fails its checksum, so this target packs its own.
#![no_main]

use std::io::{Cursor, Write};

use boolsieve::Context;
use boolsieve::formats::midas::Sheet;
use boolsieve::formats::{convert, sif};
use zip::write::SimpleFileOptions;

const PARTS: [&str; 6] = [
    "xl/worksheets/sheet1.xml",
    "xl/workbook.xml",
    "xl/_rels/workbook.xml.rels",
    "_rels/.rels",
    "xl/sharedStrings.xml",
    "xl/styles.xml",
];

// The input holds the parts in that order, with a zero byte between them.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, xml) in PARTS.into_iter().zip(bytes.split(|&byte| byte == 0)) {
        archive.start_file(name, stored).unwrap();
        archive.write_all(xml).unwrap();
    }
    let workbook = archive.finish().unwrap().into_inner();
    if Sheet::read(&workbook).is_err() {
        _ = convert::read_prior(&workbook, &sif::Options::default(), &Context::default());
    }
});
