//! `normalize`: raw measurements to values in [0, 1].

use std::path::PathBuf;

use anyhow::{Result, ensure};
use boolsieve::formats::midas::{Against, Normalization};
use boolsieve::normalize::{Options, Reference};
use boolsieve::words::list;
use serde::Serialize;

use crate::inputs::{ColumnArgs, PriorArgs, SetupArgs, read_sheet, warn_in};
use crate::session::{InFile, Session, Status};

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
    let raw = read_sheet(session, &args.data, &options)?;
    let against = prior.as_ref().map_or(Against::Nothing, Against::Prior);
    let Normalization { sheet, summary, warnings } =
        raw.normalize(&options, against, &method, &session.context).in_file(&args.data)?;
    warn_in(session, &args.data, &warnings);

    let mut output = session.output("normalize");
    output.write("normalized.csv", |out| sheet.write(out))?;
    output.finish(session, args, &summary)?;

    for (kind, names) in [("Stimuli", &summary.stimuli), ("Inhibitors", &summary.inhibitors)] {
        if !names.is_empty() {
            session.say(format_args!("{kind}: {}", list(names)));
        }
    }
    let rows = summary.readouts.into_iter().map(|tally| {
        let counts = [tally.normalized, tally.decreases, tally.out_of_range, tally.without_reference];
        [tally.readout].into_iter().chain(counts.map(|count| count.to_string())).collect()
    });
    let decreases = if args.keep_signs { "Decreases" } else { "Decreases, now 0" };
    session.table(&["Readout", "Values", decreases, "Out of range", "No reference"], rows);
    session.say(format_args!("Wrote {}", session.out.join("normalized.csv").display()));
    Ok(Status::Done)
}
