//! A sheet of raw values, normalised.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Effect, Role, Sample, Sheet};
use crate::formats::Error;
use crate::normalize::{self, Condition, Normalized, Reference, Tally};
use crate::words::list;

impl Sheet {
    /// The sheet with its values normalised, and a tally for each readout. `effects` are from
    /// [`Sheet::effects`], and tell the stimuli from the inhibitors.
    ///
    /// Treatments without effect are left out, and each condition gets a row at time 0 if it has none.
    pub fn normalize(
        &self,
        effects: &[Vec<Effect>],
        options: &normalize::Options,
    ) -> Result<(Self, Vec<Tally>), Error> {
        let samples = self.samples.iter().map(|sample| {
            let present = |role| {
                let doses = sample.doses.iter().zip(effects).enumerate();
                let doses = doses.filter(|(_, (dose, effects))| {
                    **dose > 0.0 && effects.iter().any(|effect| effect.role == role)
                });
                doses.map(|(column, (dose, _))| (column, dose.to_bits())).collect()
            };
            let condition = Condition {
                cell_line: sample.cell_line,
                stimuli: present(Role::Stimulus),
                inhibitors: present(Role::Inhibitor),
            };
            normalize::Sample { condition, time: sample.time, values: &sample.values }
        });
        let raw = samples.collect_vec();
        let Normalized { values, tallies } = normalize::normalize(&raw, self.readouts.len(), options)
            .map_err(|error| self.explain(error, options))?;

        let kept = effects.iter().positions(|effects| !effects.is_empty()).collect_vec();
        let rebuilt = |sample: &Sample, time, values| Sample {
            doses: kept.iter().map(|&column| sample.doses[column]).collect(),
            time,
            values,
            ..*sample
        };
        let mut started: FxHashSet<_> =
            raw.iter().filter(|sample| sample.time == 0.0).map(|sample| &sample.condition).collect();
        let unstarted = self.samples.iter().zip(&raw).filter(|(_, raw)| started.insert(&raw.condition));
        let starts = unstarted.map(|(sample, _)| rebuilt(sample, 0.0, vec![Some(0.0); self.readouts.len()]));
        let measured =
            self.samples.iter().zip(values).map(|(sample, values)| rebuilt(sample, sample.time, values));
        let sheet = Self {
            cell_lines: self.cell_lines.clone(),
            treatments: kept.iter().map(|&column| self.treatments[column].clone()).collect(),
            readouts: self.readouts.clone(),
            samples: starts.chain(measured).sorted_by(|a, b| a.time.total_cmp(&b.time)).collect(),
            ignored: Vec::new(),
        };
        Ok((sheet, tallies))
    }

    fn treated(&self, sample: usize) -> String {
        let present =
            self.treatments.iter().zip(&self.samples[sample].doses).filter(|(_, dose)| **dose > 0.0);
        let names = present.map(|(treatment, _)| &treatment.name).collect_vec();
        if names.is_empty() { "untreated".to_owned() } else { list(names) }
    }

    /// `error` with its line, its readout's name, and the way out.
    fn explain(&self, error: normalize::Error, options: &normalize::Options) -> Error {
        let (sample, explained) = match error {
            normalize::Error::Negative { sample, readout }
            | normalize::Error::ZeroReference { sample, readout } => (
                sample,
                Error::new(format_args!("for `{}`, {error}", self.readouts[readout])).remedy(
                    "if these are log2 fold changes, use --input log2; \
                     if they are intensities less a background, give the lowest real one as --detection",
                ),
            ),
            normalize::Error::NoReference { sample } => (
                sample,
                Error::new(format_args!("{error} ({})", self.treated(sample))).remedy(format_args!(
                    "{}; a vehicle needs --inert",
                    if options.reference == Reference::Control {
                        "add a row with the same time and inhibitors and no stimulus, or use --mode time"
                    } else {
                        "add an untreated row at time 0, or compare with unstimulated rows by --mode control"
                    }
                )),
            ),
        };
        explained.line(self.samples[sample].line)
    }
}
