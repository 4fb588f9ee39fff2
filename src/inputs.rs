//! The inputs of a study taken together: a prior, and tables of measurements in its words.
//!
//! [`Inputs::measurements`] gives the samples as they were measured. [`Inputs::at`] gives those of
//! one time as a [`Dataset`], and refuses what a network with binary levels cannot describe.

use std::num::NonZeroUsize;

use itertools::Itertools;

use crate::Context;
use crate::formats::midas::{self, Against, Reading, Sheet};
use crate::formats::{Error, Setting};
use crate::model::{Dataset, Family, Measurements, Names, Prior, Setup};

/// How to take a prior and its measurements.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How to read each table.
    pub data: midas::Options,
    /// Species of the prior that are on unless inhibited.
    pub always_on: Vec<String>,
    /// Cut the prior down to the paths of at most this many edges from a cue to a readout.
    pub max_path: Option<NonZeroUsize>,
}

/// A prior, and tables whose columns are matched to its species.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// The prior, within [`Options::max_path`].
    pub prior: Prior,
    /// The cues and readouts of all the tables. Some may be no species of the prior.
    pub setup: Setup,
    /// The name of each table, and how it was read.
    pub files: Vec<(String, Reading)>,
    /// What the user should know, each after the name of its table.
    pub warnings: Vec<String>,
}

/// The experiments at one time.
#[derive(Clone, Debug)]
pub struct TimePoint {
    /// The time, in the tables' unit.
    pub time: f64,
    /// The experiments, under [`Inputs::setup`].
    pub dataset: Dataset,
    /// The conditions and readouts that a table has, but not at this time.
    pub warnings: Vec<String>,
}

impl Inputs {
    /// Matches each of `tables` to `prior`. Their names are for messages.
    ///
    /// A table after the first may be a form that is still empty, which adds only a warning.
    pub fn new(
        prior: Prior,
        tables: Vec<(String, Sheet)>,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        check_always_on(&options.always_on, prior.names())?;
        if tables.is_empty() {
            return Err(Error::new("there is no table of measurements"));
        }
        let (mut files, mut warnings) = (Vec::new(), Vec::new());
        for (name, sheet) in tables {
            let reading = Reading::new(sheet, &options.data, Against::Prior(&prior), context)
                .map_err(|error| error.in_file(&name))?;
            warnings.extend(reading.warnings.iter().map(|warning| format!("{name}: {warning}")));
            if reading.measurements().samples.is_empty() && !files.is_empty() {
                warnings.push(format!("{name}: no value has been filled in"));
            }
            files.push((name, reading));
        }
        let setups = filled(&files).map(|(_, reading)| reading.setup());
        let setup = Setup::union(setups).with_always_on(options.always_on.clone());
        let prior = match options.max_path {
            Some(length) => prior.cut(&setup, length.get()),
            None => prior,
        };
        Ok(Self { prior, setup, files, warnings })
    }

    /// The cell line of the first table, if it names one.
    pub fn cell_line(&self) -> Option<&str> {
        self.files[0].1.cell_line.as_deref()
    }

    /// The samples of all tables, in order: every time and replicate, in the tables' own units.
    pub fn measurements(&self) -> Result<Measurements, Error> {
        self.check_cell_lines()?;
        let parts = filled(&self.files).map(|(_, reading)| reading.measurements()).collect_vec();
        Ok(Measurements::join(&parts, &self.setup))
    }

    /// The same for each table by itself, under [`Inputs::setup`]. They may be of different cell lines.
    pub fn each_measured(&self) -> Vec<Measurements> {
        let parts = self.files.iter().map(|(_, reading)| reading.measurements()).collect_vec();
        let mut all = Measurements::join(&parts, &self.setup);
        let mut samples = std::mem::take(&mut all.samples).into_iter();
        parts
            .iter()
            .map(|part| Measurements {
                samples: samples.by_ref().take(part.samples.len()).collect(),
                ..all.clone()
            })
            .collect()
    }

    /// The experiments of all tables at `time`, which may be left out if the first has only one after 0.
    pub fn at(&self, time: Option<f64>) -> Result<TimePoint, Error> {
        self.check_cell_lines()?;
        let parts = self.time_points(filled(&self.files), time)?;
        Ok(parts.into_iter().exactly_one().unwrap_or_else(|parts| {
            let (times, datasets, warnings): (Vec<_>, Vec<_>, Vec<_>) =
                parts.map(|part| (part.time, part.dataset, part.warnings)).multiunzip();
            TimePoint { time: times[0], dataset: Dataset::join(&datasets), warnings: warnings.concat() }
        }))
    }

    /// The same for each table by itself. They may be of different cell lines.
    pub fn each_at(&self, time: Option<f64>) -> Result<Vec<TimePoint>, Error> {
        self.time_points(self.files.iter(), time)
    }

    fn time_points<'a>(
        &self,
        files: impl Iterator<Item = &'a (String, Reading)>,
        mut time: Option<f64>,
    ) -> Result<Vec<TimePoint>, Error> {
        let time_points = files.map(|(name, reading)| {
            let in_file = |error: Error| error.in_file(name);
            let mut dataset = reading.at(time).map_err(in_file)?;
            let time = *time.insert(reading.time(time).map_err(in_file)?);
            if *dataset.setup() != self.setup {
                dataset = dataset.project(&self.setup);
            }
            let warnings =
                reading.left_out_at(time).iter().map(|warning| format!("{name}: {warning}")).collect();
            Ok(TimePoint { time, dataset, warnings })
        });
        time_points.collect()
    }

    fn check_cell_lines(&self) -> Result<(), Error> {
        let mut pairs = self.files.iter().array_combinations();
        pairs.find(|[(_, a), (_, b)]| !a.shares_cell_line(b)).map_or(Ok(()), |[(first, _), (second, _)]| {
            Err(Error::new(format_args!("{second} is of another cell line than {first}"))
                .remedy("if they belong together, give both the same name"))
        })
    }
}

/// The first of `files`, and those of the others that have a value.
fn filled(files: &[(String, Reading)]) -> impl Iterator<Item = &(String, Reading)> + Clone {
    let later = files.iter().skip(1).filter(|(_, reading)| !reading.measurements().samples.is_empty());
    files.first().into_iter().chain(later)
}

/// Refuses species to switch on that are not among `names`.
pub fn check_always_on(always_on: &[String], names: &Names) -> Result<(), Error> {
    let unknown = always_on.iter().find_map(|name| names.resolve(name).err());
    unknown.map_or(Ok(()), |unknown| {
        Err(Error::new(unknown)
            .remedy("only a known species can be always on")
            .settled_by(&[Setting::AlwaysOn]))
    })
}

/// Refuses networks and a setup whose names do not meet, since every readout would be off.
pub fn check_networks(family: &Family, setup: &Setup) -> Result<(), Error> {
    let names = family.catalog.names();
    let unlisted = names.iter().filter(|name| setup.species().all(|listed| listed != name)).collect_vec();
    for listed in setup.species().filter(|listed| names.get(listed).is_none()) {
        if let Some(name) = unlisted.iter().find(|name| name.eq_ignore_ascii_case(listed)) {
            return Err(Error::new(format_args!(
                "the networks have `{name}` where the setup has `{listed}`"
            ))
            .remedy("spell them alike"));
        }
    }
    let is_empty = family.members.iter().all(|member| member.network.clauses().is_empty());
    if is_empty || setup.readouts().iter().any(|readout| names.get(readout).is_some()) {
        return Ok(());
    }
    Err(Error::new("the networks have none of the setup's readouts")
        .remedy("check that the files belong together"))
}
