//! The main job through the library: `cargo run --example next_experiments -- PRIOR DATA FIT`.

use boolsieve::Context;
use boolsieve::design::{self, Candidates};
use boolsieve::formats::{midas, sif};
use boolsieve::learn::{self, Problem, Search, Tolerance};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [prior, data, fit] = &arguments[..] else { return Err("give PRIOR DATA FIT".into()) };
    let prior = sif::read(&std::fs::read(prior)?, &sif::Options::default())?;
    let data = midas::read(&std::fs::read(data)?, &midas::Options::default(), midas::Against::Prior(&prior))?;
    let dataset = data.at(None)?;
    let (setup, context) = (dataset.setup(), Context::default().single_threaded());

    let problem = Problem::new(&prior, &dataset, &learn::ProblemOptions::default())?;
    let learned = Search::new(&problem).learn(Tolerance::new(fit.parse()?, 0), &context)?;
    let family = learned.family.proved()?;
    let behaviors = family.behaviors(&context)?;
    println!("{} networks, {} behaviours", family.count(), behaviors.members.len());

    let designs =
        design::design(&behaviors, setup, &Candidates::default(), &design::Options::default(), &context)?;
    for perturbation in designs.proved()?.first().iter().flat_map(|design| design.candidates()) {
        let verb = |cue| if setup.is_stimulus(cue) { "add" } else { "inhibit" };
        let steps: Vec<_> =
            perturbation.present().map(|cue| format!("{} {}", verb(cue), setup.cue_name(cue))).collect();
        println!("{}", steps.join(", "));
    }
    Ok(())
}
