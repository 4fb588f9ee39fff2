//! A sheet in a prior's words, and the step from there to the data of one time point.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::columns::Matched;
use super::matching::Known;
use super::responses::Responses;
use super::sheet::UNNAMED;
use super::{Against, Meaning, Options, Sheet};
use crate::Context;
use crate::formats::{Error, Setting};
use crate::model::{Catalog, Cue, Dataset, Experiment, Measurements, Sample, Setup};
use crate::words::{list, list_with, treatment};

/// The measurements of one cell line in a file, and how its columns were understood.
#[derive(Clone, Debug)]
pub struct Reading {
    measurements: Measurements,
    /// All the cell lines of the file.
    pub cell_lines: Vec<String>,
    /// The cell line that was read, if the file names any.
    pub cell_line: Option<String>,
    /// What each treatment and readout was taken for. A column of several species has several.
    pub meanings: Vec<Meaning>,
    /// What the user should know: names that match no species, and what was left out or changed.
    pub warnings: Vec<String>,
    /// Whether every row is at time 0, filled in or not, so that time 0 is no baseline.
    is_steady: bool,
    /// The cues that the prior lacks, other than vehicles.
    unknown: Vec<Cue>,
    /// Why no time of the file can be fitted with binary levels, if so.
    fits_binary_levels: Result<(), Error>,
}

/// Reads measurements, and matches their columns to species, as [`Reading::new`] does.
pub fn read(bytes: &[u8], options: &Options, against: Against<'_>) -> Result<Reading, Error> {
    let context = Context::default();
    Reading::new(Sheet::read_with(bytes, options.sheet.as_deref(), &context)?, options, against, &context)
}

impl Reading {
    /// Matches the columns of `sheet` to species.
    ///
    /// Cues and readouts that match none stay in the setup, with a warning. Rows without a value are
    /// experiments that were not done, and are left out.
    pub fn new(
        mut sheet: Sheet,
        options: &Options,
        against: Against<'_>,
        context: &Context,
    ) -> Result<Self, Error> {
        sheet.check_shape()?;
        let (cell_lines, mut warnings) = (sheet.cell_lines.clone(), sheet.warnings());
        sheet.keep_cell_line(options.cell_line.as_deref())?;
        let is_steady = sheet.samples.iter().all(|sample| sample.time == 0.0);
        sheet.samples.retain(|sample| sample.values.iter().any(Option::is_some));

        let known = Known::new(against, options.setup.as_ref());
        let matched = Matched::new(&sheet, options, &known, &mut warnings)?;
        let mut measurements = matched.measurements(context)?;
        if options.clip {
            let values =
                measurements.samples.iter_mut().flat_map(|sample| sample.values.iter_mut().flatten());
            let outside = values.filter(|value| !(0.0..=1.0).contains(*value));
            let clipped = outside.map(|value| *value = value.clamp(0.0, 1.0)).count();
            warnings.extend((clipped > 0).then(|| format!("values clipped to [0, 1]: {clipped}")));
        }
        matched.check_names(&mut warnings)?;
        if !options.any_dose {
            matched.check_doses()?;
        }
        let assumed = matched.assumed_stimuli(options);
        if let Against::Prior(prior) = against
            && !assumed.is_empty()
        {
            let responses = Responses::new(&measurements, |time| time > 0.0 || is_steady);
            for &stimulus in &assumed {
                responses.refuse_inhibition(stimulus, prior)?;
            }
            warnings.push(format!(
                "treatments that are read as stimuli, so their regulators in the prior are ignored \
                 (the heading of an inhibitor ends in `i`): {}",
                list(assumed.iter().map(|&cue| matched.setup.cue_name(cue)))
            ));
        }
        let in_range = if options.clip { Ok(()) } else { matched.check_range() };
        Ok(Self {
            fits_binary_levels: in_range.and_then(|()| matched.check_spellings()),
            meanings: matched.meanings(),
            unknown: matched.unknown_cues(),
            cell_line: sheet.cell_lines.first().cloned(),
            measurements,
            cell_lines,
            warnings,
            is_steady,
        })
    }

    /// The samples as they were measured, at all times and in the file's own units.
    pub fn measurements(&self) -> &Measurements {
        &self.measurements
    }

    /// The stimuli, inhibitors and readouts.
    pub fn setup(&self) -> &Setup {
        &self.measurements.setup
    }

    /// Whether both are of one cell line, as far as they say.
    pub fn shares_cell_line(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|file| file.cell_line.as_deref().filter(|&name| name != UNNAMED));
        own.zip(other).is_none_or(|(own, other)| own.eq_ignore_ascii_case(other))
    }

    /// The times at which something was measured, in order.
    pub fn times(&self) -> Vec<f64> {
        self.measurements.times()
    }

    /// `time` if the file has it. Given none, the only time after 0, or 0 in a file of steady states.
    pub fn time(&self, time: Option<f64>) -> Result<f64, Error> {
        let times = self.times();
        let later = times.iter().copied().filter(|&time| time > 0.0 || self.is_steady).collect_vec();
        let cause = match (time, &later[..]) {
            _ if times.is_empty() => {
                return Err(Error::new("there is no value").remedy("fill the measurements in"));
            }
            (Some(time), _) if times.contains(&time) => return Ok(time),
            (None, &[only]) => return Ok(only),
            (Some(time), _) => format!("nothing was measured at time {time}"),
            (None, []) => "nothing was measured after time 0".to_owned(),
            (None, _) => "there are several times".to_owned(),
        };
        let remedy = format!("choose one of {}", list_with(", ", 100, times));
        Err(Error::new(cause).remedy(remedy).settled_by(&[Setting::Time]))
    }

    /// The experiments at [`Reading::time`], for fitting with binary levels.
    ///
    /// That needs values in [0, 1], and a species for every treatment that has an effect.
    pub fn at(&self, time: Option<f64>) -> Result<Dataset, Error> {
        self.fits_binary_levels.clone()?;
        let time = self.time(time)?;
        if !self.unknown.is_empty() {
            Responses::new(&self.measurements, |own| own == time).refuse_effects(&self.unknown)?;
        }
        Ok(self.outline_at(time))
    }

    /// The experiments at `time` whatever [`Reading::at`] would refuse, for describing the data. If binary
    /// levels suit no time, every value is 0.5, which says only that there is one.
    pub fn outline_at(&self, time: f64) -> Dataset {
        self.dataset(self.measurements.samples.iter().filter(|sample| sample.time == time))
    }

    /// Like [`Reading::at`], under exactly `setup`, for scoring the networks of `catalog`.
    pub fn under(&self, setup: &Setup, catalog: &Catalog, time: Option<f64>) -> Result<Dataset, Error> {
        let (dataset, own) = (self.at(time)?, self.setup());
        for cue in own.cues().filter(|&cue| setup.same_cue(own, cue).is_none()) {
            let name = own.cue_name(cue);
            if catalog.names().get(name).is_some()
                && dataset.experiments().iter().any(|done| done.perturbation.has(cue))
            {
                let role = if own.is_stimulus(cue) { "stimuli" } else { "inhibitors" };
                let cause =
                    format!("treated rows would be scored as untreated, since the setup lacks `{name}`");
                return Err(Error::new(cause)
                    .remedy(format_args!("add it to the {role}, or name its column as inert"))
                    .settled_by(&[Setting::Inert]));
            }
        }
        Ok(dataset.project(setup))
    }

    /// The [outline](Reading::outline_at) at each of the times.
    pub fn by_time(&self) -> Vec<(f64, Dataset)> {
        let samples = self.measurements.samples.iter().sorted_by(|a, b| a.time.total_cmp(&b.time));
        let groups = samples.as_slice().chunk_by(|a, b| a.time == b.time);
        groups.map(|group| (group[0].time, self.dataset(group.iter().copied()))).collect()
    }

    fn dataset<'a>(&self, samples: impl Iterator<Item = &'a Sample>) -> Dataset {
        let binary = |value: f64| if self.fits_binary_levels.is_ok() { value } else { 0.5 };
        let experiments = samples.map(|sample| Experiment {
            perturbation: sample.perturbation.clone(),
            values: sample.values.iter().map(|value| value.map(binary)).collect(),
        });
        Dataset::new(self.setup().clone(), experiments.collect())
    }

    /// Warnings of the conditions and readouts that the file has, but not at `time`.
    pub fn left_out_at(&self, time: f64) -> Vec<String> {
        let Measurements { samples, labels, .. } = &self.measurements;
        let (now, other): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.time == time);
        let other = other.into_iter().filter(|sample| sample.time > 0.0).collect_vec();
        let done: FxHashSet<_> =
            now.iter().filter(|_| !other.is_empty()).map(|sample| &sample.perturbation).collect();
        let conditions = other.iter().map(|sample| &sample.perturbation).filter(|own| !done.contains(own));
        let conditions = list(
            conditions
                .unique()
                .map(|perturbation| treatment(perturbation.present().map(|cue| &labels.cues[cue.index()]))),
        );
        let readouts = labels.readouts.iter().enumerate();
        let readouts =
            readouts.filter(|(readout, _)| now.iter().all(|sample| sample.values[*readout].is_none()));
        let lacking = [("conditions", conditions), ("readouts", list(readouts.map(|(_, label)| label)))];
        let lacking = lacking.into_iter().filter(|(_, names)| !names.is_empty());
        lacking
            .map(|(kind, names)| {
                format!("{kind} that have no value at time {time}, so they are not fitted: {names}")
            })
            .collect()
    }
}
