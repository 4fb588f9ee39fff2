//! Writes planted inputs for every command, at the usual size and at ten times that.
//!
//! `cargo bench --bench inputs -- DIR [SEED]` fills `DIR/small` and `DIR/large`, for `commands.sh`
//! and for the peer benchmark.

mod planted;

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use boolsieve::formats::feedback::{booleannet, conditions};
use boolsieve::formats::{midas, setup, sif};
use boolsieve::model::Dataset;
use itertools::Itertools;
use planted::{Loops, Shape};

/// `times` is 1 for the usual size.
fn write(folder: &Path, times: usize, seed: u64) -> Result<(), Box<dyn Error>> {
    fs::create_dir_all(folder)?;
    let file = |name: &str| File::create(folder.join(name)).map(BufWriter::new);
    let (prior, dataset) = Shape::LIVER.wider(times).longer(times).plant(seed);
    let roles = dataset.setup();
    sif::write(file("prior.sif")?, &prior)?;
    setup::write(file("setup.json")?, roles)?;
    midas::write(file("data.csv")?, &dataset, 1.0, Some("planted"))?;
    for (name, first) in [("even.csv", 0), ("odd.csv", 1)] {
        let half = dataset.experiments().iter().skip(first).step_by(2).cloned().collect();
        midas::write(file(name)?, &Dataset::new(roles.clone(), half), 1.0, Some("planted"))?;
    }

    // With every stimulus on, three readouts are to be off.
    let held = roles.stimuli().iter().map(|name| (format!("SC:{name}"), 1));
    let goals = roles.readouts().iter().take(3).map(|name| (format!("SG:{name}"), -1));
    let (header, row): (Vec<_>, Vec<_>) = held.chain(goals).unzip();
    writeln!(file("scenarios.csv")?, "{}\n{}", header.join(","), row.iter().join(","))?;

    let database = Shape { species: 5000 * times, experiments: 0, ..Shape::LIVER }.plant(seed).0;
    sif::write(file("database.sif")?, &database)?;

    let (model, table) = Loops::MCF10A.times(times).plant(seed);
    booleannet::write(file("model.txt")?, &model)?;
    sif::write(file("loops.sif")?, &model.to_prior())?;
    Ok(conditions::write(file("conditions.csv")?, &table, model.names())?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let Some(folder) = arguments.next() else { return Ok(()) };
    let seed = arguments.next().map_or(Ok(0), |seed| seed.parse())?;
    [("small", 1), ("large", 10)]
        .into_iter()
        .try_for_each(|(name, times)| write(&Path::new(&folder).join(name), times, seed))
}
