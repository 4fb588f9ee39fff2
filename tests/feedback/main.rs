//! Networks with feedback, against published figures and plain reimplementations.

#[path = "../support/mod.rs"]
mod support;

mod attractors;
mod commands;
mod experiments;
mod files;
mod oracle;
mod refine;
mod search;
mod shards;
mod simulation;
mod space;

use boolsieve::Context;
use boolsieve::formats::feedback::{booleannet, conditions};
use boolsieve::infer::{Inference, Search, SearchOptions, Signs, Space};
use boolsieve::model::Names;
use boolsieve::model::feedback::{Conditions, Model};
use support::Workspace;

fn wynn(name: &str) -> String {
    std::fs::read_to_string(support::dataset("wynn-2018").join(name)).unwrap()
}

fn wynn_workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&support::dataset("wynn-2018"));
    workspace
}

fn model(text: &str) -> Model {
    booleannet::read(text.as_bytes()).unwrap()
}

fn table(text: &str, names: &Names) -> Conditions {
    conditions::read(text.as_bytes(), |name| names.resolve(name)).unwrap()
}

fn space(prior: &str) -> Space {
    Space::from_prior(
        &boolsieve::formats::sif::read(prior.as_bytes(), &Default::default()).unwrap(),
        Signs::Preferred,
    )
    .unwrap()
}

fn infer(space: &Space, conditions: &Conditions, search: Search, options: &SearchOptions) -> Inference {
    let options = SearchOptions { search: Some(search), ..options.clone() };
    boolsieve::infer::infer(space, conditions, &options, &Context::default()).unwrap().into_value()
}

/// The rows of a CSV file, each by its headings.
fn rows(text: &str) -> Vec<std::collections::BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}
