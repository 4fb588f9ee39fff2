//! `normalize`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::formats::midas::{Against, Effect, Role, Sheet};
use boolsieve::normalize::{Options, Reference, Tally};
use boolsieve::words::list;
use itertools::Itertools;
use serde::Serialize;

use crate::inputs::{ColumnArgs, PriorArgs, SetupArgs};
use crate::session::{Session, Status};
use crate::summary::object;

/// Turn raw measurements into values in [0, 1], ready for learning
///
/// Each value is compared with a reference, and its relative change goes through a Hill curve, as
/// in CellNOpt. Writes normalized.csv.
#[derive(clap::Args, Serialize)]
#[command(after_help = "Example:\n  boolsieve normalize raw.csv --noise 0.1 --saturation 18000\n  \
                        boolsieve run prior.sif out/normalized.csv")]
pub struct Args {
    /// The raw measurements: MIDAS or a long table, as text or .xlsx
    data: PathBuf,
    /// What the values are
    #[arg(long, value_enum, default_value = "intensity")]
    input: Input,
    /// What an intensity is compared with
    #[arg(long, value_enum, default_value = "time")]
    mode: Mode,
    /// The relative change that gives 0.5
    #[arg(long, value_name = "K", default_value_t = Options::default().ec50)]
    ec50: f64,
    /// The steepness of the curve
    #[arg(long, value_name = "N", default_value_t = Options::default().hill)]
    hill: f64,
    /// Halve the result for a value at this fraction of its readout's largest (0: never)
    #[arg(long, value_name = "K0", default_value_t = Options::default().noise)]
    noise: f64,
    /// Values below this are missing
    #[arg(long, value_name = "X")]
    detection: Option<f64>,
    /// Values above this are missing
    #[arg(long, value_name = "X")]
    saturation: Option<f64>,
    /// Leave decreases negative, instead of 0 as learning needs them
    #[arg(long)]
    keep_signs: bool,
    /// The prior, which helps to tell stimuli from inhibitors where the headings do not
    #[arg(long, value_name = "PRIOR")]
    prior: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnArgs,
    #[command(flatten)]
    #[serde(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    #[serde(flatten)]
    relations: PriorArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    /// Amounts on a linear scale, such as fluorescence
    Intensity,
    /// log2 fold changes
    Log2,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum Mode {
    /// The same condition at time 0
    Time,
    /// The same time and inhibitors, with no stimulus
    Control,
}

impl Args {
    fn method(&self) -> Result<Options> {
        let Self { ec50, hill, noise, detection, saturation, keep_signs, .. } = *self;
        let numbers = [ec50, hill, noise].into_iter().chain(detection).chain(saturation);
        ensure!(
            numbers.into_iter().all(|number| number.is_finite() && number >= 0.0),
            "the parameters must be numbers from 0 up"
        );
        ensure!(ec50 > 0.0 && hill > 0.0, "--ec50 and --hill must be above 0");
        ensure!(
            detection.zip(saturation).is_none_or(|(least, most)| least < most),
            "--detection must be below --saturation"
        );
        let reference = match (self.input, self.mode) {
            (Input::Intensity, Mode::Time) => Reference::TimeZero,
            (Input::Intensity, Mode::Control) => Reference::Control,
            (Input::Log2, mode) => {
                ensure!(
                    mode == Mode::Time && noise == 0.0 && detection.or(saturation).is_none(),
                    "--mode, --noise, --detection and --saturation are for intensities; leave them out with --input log2"
                );
                Reference::Log2Ratio
            }
        };
        Ok(Options { reference, ec50, hill, noise, detection, saturation, keep_signs })
    }
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let method = args.method()?;
    let prior = args.prior.as_deref().map(|path| args.relations.read(session, path)).transpose()?;
    let setup = args.setup.read(session)?;
    let options = args.columns.options(session, setup.as_ref())?;
    let (raw, effects, (sheet, tallies)) = session.read(&args.data, |bytes| -> Result<_> {
        let mut raw = Sheet::read_worksheet(bytes, options.sheet.as_deref())?;
        if options.cell_line.is_some() {
            raw.keep_cell_line(options.cell_line.as_deref())?;
        }
        let effects = raw.effects(&options, prior.as_ref().map_or(Against::Nothing, Against::Prior))?;
        let normalized = raw.normalize(&effects, &method)?;
        ensure!(
            normalized.1.iter().any(|tally| tally.normalized > 0),
            "no value after time 0 has a result; check the times, and any --detection and --saturation"
        );
        Ok((raw, effects, normalized))
    })?;
    if let Some(warning) = raw.warning() {
        session.warn(format_args!("{}: {warning}", args.data.display()));
    }
    let decreases: usize = tallies.iter().map(|tally| tally.decreases).sum();
    if decreases > 0 && !args.keep_signs {
        session
            .warn(format_args!("decreases written as 0, since a species can only be off or on: {decreases}"));
    }

    let mut output = session.output("normalize");
    output.write("normalized.csv", |out| sheet.write(out))?;
    let (stimuli, inhibitors) =
        (columns(&raw, &effects, Role::Stimulus), columns(&raw, &effects, Role::Inhibitor));
    let readouts = sheet.readouts.iter().zip(&tallies).map(|(name, tally)| {
        object!({
            "readout": name,
            "normalized": tally.normalized,
            "decreases": tally.decreases,
            "out_of_range": tally.out_of_range,
            "without_reference": tally.without_reference,
        })
    });
    let results = object!({ "stimuli": stimuli, "inhibitors": inhibitors, "decreases": decreases, "readouts": readouts.collect_vec() });
    output.finish(session, args, results)?;

    for (kind, names) in
        [("Stimuli", stimuli), ("Inhibitors", inhibitors)].into_iter().filter(|(_, names)| !names.is_empty())
    {
        session.say(format_args!("{kind}: {}", list(names)));
    }
    let rows = sheet.readouts.iter().zip(&tallies).map(
        |(name, &Tally { normalized, decreases, out_of_range, without_reference })| {
            let counts =
                [normalized, decreases, out_of_range, without_reference].map(|count| count.to_string());
            [name.clone()].into_iter().chain(counts).collect()
        },
    );
    let decreases = if args.keep_signs { "Decreases" } else { "Decreases, now 0" };
    session.terminal.table(&["Readout", "Values", decreases, "Out of range", "No reference"], rows);
    session.say(format_args!("Wrote {}", session.out.join("normalized.csv").display()));
    Ok(Status::Done)
}

/// The treatments that were taken to have `role`, which decides what a value is compared with.
fn columns<'a>(sheet: &'a Sheet, effects: &[Vec<Effect>], role: Role) -> Vec<&'a str> {
    let treatments = sheet.treatments.iter().zip(effects);
    treatments
        .filter(|(_, effects)| effects.iter().any(|effect| effect.role == role))
        .map(|(treatment, _)| &*treatment.name)
        .collect()
}
