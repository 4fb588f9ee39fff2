//! Every other file that a user gives us.
#![no_main]

use boolsieve::cohorts::Name;
use boolsieve::formats::experiments::{lab, list, scenarios};
use boolsieve::formats::feedback::{boolmore, conditions, constraints};
use boolsieve::formats::{groups, midas, networks, results, setup};
use boolsieve::infer::Space;
use boolsieve::model::Labels;

const NETWORKS: &[u8] = b"MEK<-EGF,ERK<-MEK,S6K<-!ERK+TNFa\n1,1,1";
const SETUP: &[u8] = br#"{"stimuli": ["EGF", "TNFa"], "inhibitors": ["MEK"], "readouts": ["ERK", "S6K"]}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (family, roles) = (networks::read(NETWORKS).unwrap(), setup::read(SETUP).unwrap());
    let (mut names, options) = (family.catalog.names().clone(), midas::Options::default());
    _ = networks::read(bytes);
    _ = setup::read(bytes);
    _ = midas::Aliases::read(bytes);
    _ = lab::read(bytes, &roles);
    _ = list::read(bytes, &family.catalog, &roles, &options);
    _ = list::read_done(bytes, &family.catalog, &roles, &options);
    _ = list::read_planned(bytes, &roles, &Labels::default(), &options);
    _ = scenarios::read(bytes, &family, Some(&roles));
    _ = constraints::apply(bytes, &mut Space::unrestricted(&names).unwrap());
    _ = boolmore::read_observations(bytes, &names);
    _ = boolmore::read_config(bytes, &names);
    _ = results::fitted::read_unpredicted(bytes);
    let lines = ["EGF", "MEK", "ERK"].map(str::to_owned);
    let cohorts = lines.clone().map(|path| Name { path, cell_line: None, shares_file: false });
    _ = groups::read(bytes, &cohorts, &lines);
    _ = conditions::read(bytes, |name| Ok(names.intern(name)));
});
