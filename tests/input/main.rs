//! Files in and out: every form that a reader accepts or refuses, and the commands that prepare data.

mod commands;
mod convert;
mod edge_tables;
mod headings;
mod inputs;
mod limits;
mod measurements;
mod models;
mod normalize;
mod priors;
mod published;
mod round_trips;
mod rows;
mod saved;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Debug;

use boolsieve::Context;
use boolsieve::formats::{Error, Setting, sif};
use boolsieve::model::{Prior, Sign};

fn prior(text: &str) -> Prior {
    sif::read(text.as_bytes(), &sif::Options::default()).unwrap()
}

/// The prior in a file of any format.
fn read_prior(bytes: impl AsRef<[u8]>) -> Result<Prior, Error> {
    let parsed = boolsieve::formats::convert::read_prior(
        bytes.as_ref(),
        &sif::Options::default(),
        &Context::default(),
    );
    parsed.map(|parsed| parsed.content)
}

/// The edges of `prior`, sorted, as in `a 1 b`.
fn edges(prior: &Prior) -> Vec<String> {
    let name = |species| prior.names().name(species);
    let sign = |sign| if sign == Sign::Positive { 1 } else { -1 };
    let mut edges: Vec<_> = prior
        .edges()
        .map(|edge| format!("{} {} {}", name(edge.source), sign(edge.sign), name(edge.target)))
        .collect();
    edges.sort();
    edges
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    for word in words {
        assert!(message.contains(word), "`{word}` is not in: {message}");
    }
}

/// The same, where the remedy is to use `settings`, and the message names no flag.
#[track_caller]
fn assert_settled_by<T: Debug>(result: Result<T, Error>, words: &[&str], settings: &[Setting]) {
    let error = result.unwrap_err();
    assert_eq!((error.settings, error.to_string().contains("--")), (settings, false), "{error}");
    assert_refused(Err::<(), _>(error), words);
}
