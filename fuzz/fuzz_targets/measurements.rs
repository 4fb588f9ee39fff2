//! MIDAS and long tables: read, matched to a prior, normalised, and written again.
#![no_main]

use boolsieve::formats::midas::{self, Against, Options, Sheet};
use boolsieve::formats::sif;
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
    let Ok(effects) = sheet.effects(&options, Against::Nothing) else { return };
    for reference in [Reference::TimeZero, Reference::Control, Reference::Log2Ratio] {
        let method = normalize::Options { reference, noise: 0.1, ..normalize::Options::default() };
        if let Ok((normalized, _)) = sheet.normalize(&effects, &method) {
            let mut values = normalized.samples.iter().flat_map(|sample| sample.values.iter().flatten());
            assert!(values.all(|value| (0.0..=1.0).contains(value)));
            normalized.write(std::io::sink()).unwrap();
        }
    }
});
