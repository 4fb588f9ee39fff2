//! Priors, models and networks in every format: read, written in every format, and read back.
#![no_main]

use boolsieve::Context;
use boolsieve::formats::convert::{self, Conversion, Format, Selection};
use boolsieve::formats::sif;

const FORMATS: [Format; 5] =
    [Format::Sif, Format::BoolNet, Format::BooleanNet, Format::Sbml, Format::Networks];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (options, context) = (sif::Options::default(), Context::default());
    _ = convert::read_prior(bytes, &options, &context).map(|prior| prior.content.feedback_groups().len());
    let first = Selection { row: 1.try_into().ok(), ..Selection::default() };
    let Ok(parsed) = Conversion::read(bytes, &options, &first, &context) else { return };
    let (format, mut file) = (FORMATS[bytes.len() % FORMATS.len()], Vec::new());
    if parsed.content.write(&mut file, format, &context).is_ok() {
        _ = convert::read(&file, &options, &context);
    }
});
