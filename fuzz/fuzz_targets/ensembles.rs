//! The `model.json` of a results folder: whatever is read must predict without a panic.
#![no_main]

use boolsieve::Context;
use boolsieve::ensemble::Ensemble;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(ensemble) = Ensemble::read(bytes) else { return };
    let experiments: Vec<_> = ensemble.conditions().map(|condition| (condition, None)).collect();
    _ = ensemble.predict(&experiments, &Context::default().single_threaded());
    _ = (ensemble.edges(), ensemble.prior());
});
