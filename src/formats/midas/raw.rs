//! Normalising a sheet of raw values. The method is in [`crate::normalize`]; here the sheet's columns
//! become its conditions, and its results a new sheet.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::matching::Known;
use super::write::complete_suffixes;
use super::{Against, Effect, Options, Role, Sample, Sheet, is_vehicle, roles};
use crate::Context;
use crate::formats::table::watched;
use crate::formats::{Error, Setting};
use crate::normalize::{self, Condition, Reference, Tally, Values};
use crate::words::list;

/// The result of [`Sheet::normalize`].
#[derive(Clone, Debug)]
pub struct Normalization {
    /// The normalised values, under the names that the raw ones had. Treatments without effect are
    /// left out, and each condition has a row at time 0.
    pub sheet: Sheet,
    /// How the treatments were understood, and what became of the values.
    pub summary: NormalizationSummary,
    /// What the user should know.
    pub warnings: Vec<String>,
}

/// What [`Sheet::normalize`] did.
#[derive(Clone, Debug, Serialize)]
pub struct NormalizationSummary {
    /// The treatments that were taken for stimuli, which decides what a value is compared with.
    pub stimuli: Vec<String>,
    /// The treatments that were taken for inhibitors.
    pub inhibitors: Vec<String>,
    /// How many values were decreases.
    pub decreases: usize,
    /// What became of the values of each readout.
    pub readouts: Vec<Tally>,
}

impl Sheet {
    /// Scales the values to [0, 1]: those of the cell line in `options`, or else of each by itself.
    pub fn normalize(
        mut self,
        options: &Options,
        against: Against<'_>,
        method: &normalize::Options,
        context: &Context,
    ) -> Result<Normalization, Error> {
        check_parameters(method)?;
        self.check_shape()?;
        if options.cell_line.is_some() {
            self.keep_cell_line(options.cell_line.as_deref())?;
        }
        let known = Known::new(against, options.setup.as_ref());
        let mut effects = roles::effects(&self, options, &known)?;
        for effects in &mut effects {
            effects.retain(|effect| !is_vehicle(&effect.species) || known.has(&effect.species));
        }
        let [stimuli, inhibitors] = [Role::Stimulus, Role::Inhibitor].map(|role| {
            effects.iter().positions(|effects| effects.iter().any(|effect| effect.role == role)).collect_vec()
        });

        let raw = watched(context, &self.samples).map_ok(|sample| {
            let present = |columns: &[usize]| {
                let columns = columns.iter().filter(|&&column| sample.doses[column] > 0.0);
                columns.map(|&column| (column, sample.doses[column].to_bits())).collect()
            };
            let condition = Condition {
                cell_line: sample.cell_line,
                stimuli: present(&stimuli),
                inhibitors: present(&inhibitors),
            };
            normalize::Sample { condition, time: sample.time, values: &sample.values }
        });
        let raw: Vec<_> = raw.try_collect()?;
        let (values, tallies) = normalize::normalize(&raw, &self.readouts, method, context)
            .map_err(|error| self.explain(error, method))?;
        if tallies.iter().all(|tally| tally.normalized == 0) {
            return Err(Error::new("no value after time 0 has a result")
                .remedy("check the times, and any limits of detection and saturation")
                .settled_by(&[Setting::DetectionRange]));
        }

        let decreases = tallies.iter().map(|tally| tally.decreases).sum();
        let mut warnings = self.warnings();
        if decreases > 0 && !method.keep_signs {
            warnings
                .push(format!("decreases written as 0, since a species can only be off or on: {decreases}"));
        }
        let [stimuli, inhibitors] = [stimuli, inhibitors]
            .map(|columns| columns.into_iter().map(|column| self.treatments[column].name.clone()).collect());
        let summary = NormalizationSummary { stimuli, inhibitors, decreases, readouts: tallies };
        Ok(Normalization { sheet: self.with_values(values, &raw, &effects, context)?, summary, warnings })
    }

    /// The sheet with `values` in place of the `raw` ones.
    fn with_values(
        &self,
        values: Values,
        raw: &[normalize::Sample<'_>],
        effects: &[Vec<Effect>],
        context: &Context,
    ) -> Result<Self, Error> {
        let kept = effects.iter().positions(|effects| !effects.is_empty()).collect_vec();
        let rebuilt = |sample: &Sample, time, values| Sample {
            doses: kept.iter().map(|&column| sample.doses[column]).collect(),
            time,
            values,
            ..*sample
        };
        let mut started: FxHashSet<_> =
            raw.iter().filter(|sample| sample.time == 0.0).map(|sample| &sample.condition).collect();
        let unstarted = self.samples.iter().zip(raw).filter(|(_, raw)| started.insert(&raw.condition));
        let starts = unstarted.map(|(sample, _)| rebuilt(sample, 0.0, vec![Some(0.0); self.readouts.len()]));
        let measured =
            self.samples.iter().zip(values).map(|(sample, values)| rebuilt(sample, sample.time, values));
        let mut samples: Vec<_> = watched(context, starts.chain(measured)).try_collect()?;
        samples.sort_by(|a, b| a.time.total_cmp(&b.time));

        let mut treatments = kept.iter().map(|&column| self.treatments[column].clone()).collect_vec();
        let role = |&column: &usize| effects[column].iter().map(|effect| effect.role).all_equal_value().ok();
        complete_suffixes(&mut treatments, kept.iter().map(role));
        let (cell_lines, readouts) = (self.cell_lines.clone(), self.readouts.clone());
        Ok(Self { cell_lines, treatments, readouts, samples, ..Self::default() })
    }

    fn treated(&self, sample: usize) -> String {
        let present =
            self.treatments.iter().zip(&self.samples[sample].doses).filter(|(_, dose)| **dose > 0.0);
        let names = present.map(|(treatment, _)| &treatment.name).collect_vec();
        if names.is_empty() { "untreated".to_owned() } else { list(names) }
    }

    /// `error` with its line, its readout's name, and the way out.
    fn explain(&self, error: normalize::Error, method: &normalize::Options) -> Error {
        match error {
            normalize::Error::Stopped(stopped) => stopped.into(),
            normalize::Error::OnlyTimeZero => Error::new(error)
                .remedy("compare steady states with the unstimulated rows")
                .settled_by(&[Setting::ControlReference]),
            normalize::Error::Negative { sample, readout }
            | normalize::Error::ZeroReference { sample, readout } => {
                Error::new(format_args!("for `{}`, {error}", self.readouts[readout]))
                    .line(self.samples[sample].line)
                    .remedy(
                        "say so if these are log2 fold changes; if they are intensities less a background, \
                         give the lowest real one as the limit of detection",
                    )
                    .settled_by(&[Setting::Log2Ratios, Setting::DetectionRange])
            }
            normalize::Error::NoReference { sample } => {
                let (remedy, settings): (_, &[_]) = if method.reference == Reference::Control {
                    (
                        "add a row with the same time and inhibitors and no stimulus, or compare with time 0",
                        &[Setting::TimeZeroReference, Setting::Inert],
                    )
                } else {
                    (
                        "add an untreated row at time 0, or compare with unstimulated rows",
                        &[Setting::ControlReference, Setting::Inert],
                    )
                };
                Error::new(format_args!("{error} ({})", self.treated(sample)))
                    .line(self.samples[sample].line)
                    .remedy(format_args!("{remedy}; name a treatment that has no effect as inert"))
                    .settled_by(settings)
            }
        }
    }
}

fn check_parameters(method: &normalize::Options) -> Result<(), Error> {
    let normalize::Options { ec50, hill, noise, detection, saturation, .. } = *method;
    let is_amount = |number: &f64| (0.0..f64::INFINITY).contains(number);
    if !([ec50, hill, noise].iter().all(is_amount) && ec50 > 0.0 && hill > 0.0) {
        let cause = "the curve needs an EC50 and a steepness above 0, and a noise from 0 up";
        Err(Error::new(cause).settled_by(&[Setting::Curve]))
    } else if !detection.iter().chain(&saturation).all(is_amount)
        || detection.zip(saturation).is_some_and(|(least, most)| least >= most)
    {
        let cause =
            "the limits of detection and saturation must be numbers from 0 up, with detection the lower";
        Err(Error::new(cause).settled_by(&[Setting::DetectionRange]))
    } else {
        Ok(())
    }
}
