//! SIF, BoolNet, BooleanNet, SBML-qual and tables of models: read, and written in every format.
#![no_main]

use boolsieve::formats::convert::{self, Content, Format};
use boolsieve::formats::sif;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = sif::Options::default();
    _ = convert::read_prior(bytes, &options).map(|prior| prior.feedback_groups().len());
    let model = match convert::read(bytes, &options) {
        Ok(Content::Prior(prior)) => convert::prior_model(&prior).ok(),
        Ok(Content::Models(models)) => models.get(0),
        Err(_) => None,
    };
    let Some(model) = model else { return };
    for format in [Format::Sif, Format::BoolNet, Format::BooleanNet, Format::Sbml, Format::Networks] {
        _ = convert::write(std::io::sink(), &model, format);
    }
});
