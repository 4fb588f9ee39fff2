//! MIDAS and long tables: read, matched to a prior, normalised, and written again.
#![no_main]

use boolsieve::Context;
use boolsieve::formats::midas::{self, Against, Options, Sheet};
use boolsieve::formats::sif;
use boolsieve::inputs::Inputs;
use boolsieve::model::Dataset;
use boolsieve::normalize::{self, Reference};
use boolsieve::validation::disagreements;

const PRIOR: &[u8] = b"EGF 1 MEK\nMEK 1 ERK\nMEKi -1 MEK\nEGF 1 AKT\nTNFa 1 akt\nAKTi 1 ERK";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(sheet) = Sheet::read(bytes) else { return };
    let prior = sif::read(PRIOR, &sif::Options::default()).unwrap();
    let options = Options { clip: true, any_dose: true, ..Options::default() };
    for against in [Against::Nothing, Against::Prior(&prior)] {
        for (_, dataset) in midas::read(bytes, &options, against).iter().flat_map(|all| all.by_time()) {
            disagreements(&Dataset::join(&[dataset]));
        }
    }
    let tables = vec![("first".to_owned(), sheet.clone()), ("second".to_owned(), sheet.clone())];
    if let Ok(inputs) = Inputs::new(prior, tables, &Default::default(), &Context::default()) {
        _ = (inputs.measurements(), inputs.at(None));
    }
    for reference in [Reference::TimeZero, Reference::Control, Reference::Log2Ratio] {
        let method = normalize::Options { reference, noise: 0.1, ..normalize::Options::default() };
        let result = sheet.clone().normalize(&options, Against::Nothing, &method, &Context::default());
        if let Ok(normalized) = result.map(|normalization| normalization.sheet) {
            let mut values = normalized.samples.iter().flat_map(|sample| sample.values.iter().flatten());
            assert!(values.all(|value| (0.0..=1.0).contains(value)));
            normalized.write(std::io::sink()).unwrap();
        }
    }
});
