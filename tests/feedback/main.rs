//! Networks with feedback, against published figures and plain reimplementations.

#[path = "../support/mod.rs"]
mod support;

mod commands;
mod experiments;
mod files;
mod oracle;
mod search;
mod shards;
mod simulation;
mod space;

use boolsieve::formats::feedback::{booleannet, conditions};
use boolsieve::infer::{Inference, Options, Problem, Search, Space};
use boolsieve::model::Names;
use boolsieve::model::feedback::{Conditions, Model};
use boolsieve::{Context, Share};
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
    Space::from_prior(&boolsieve::formats::sif::read(prior.as_bytes(), &Default::default()).unwrap(), false)
        .unwrap()
}

fn infer(space: &Space, conditions: &Conditions, search: Search, options: &Options) -> Inference {
    let problem = Problem::new(space, conditions, options).unwrap();
    problem.search(search, Share::ALL, &Context::default()).unwrap().summarize().unwrap()
}

/// The rows of a CSV file, each by its headings.
fn rows(text: &str) -> Vec<std::collections::BTreeMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}
