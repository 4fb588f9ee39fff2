//! The main job through the library: `cargo run --example next_experiments -- PRIOR DATA FIT`.

use boolsieve::Context;
use boolsieve::formats::{midas::Sheet, sif};
use boolsieve::inputs::Inputs;
use boolsieve::learn::Tolerance;
use boolsieve::study::{Study, StudyOptions};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [prior, data, fit] = &arguments[..] else { return Err("give PRIOR DATA FIT".into()) };
    let context = Context::default().single_threaded();
    let prior = sif::read(&std::fs::read(prior)?, &Default::default())?;
    let tables = vec![(data.clone(), Sheet::read(&std::fs::read(data)?)?)];
    let inputs = Inputs::new(prior, tables, &Default::default(), &context)?;
    let options =
        StudyOptions { tolerance: Some(Tolerance::new(fit.parse()?, 0).into()), ..StudyOptions::default() };
    let study = Study::run(&inputs, &options, &context)?;

    let behaviors = study.exact.behaviors.clone()?;
    println!("{} networks, {} behaviours", behaviors.networks(), behaviors.members.len());
    study.next_experiments().iter().for_each(|next| println!("{}", study.round.treatment(next)));
    Ok(())
}
