//! Measurements in a prior's words: perturbations of its species, and values in [0, 1].

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::column_name;
use super::checks::{check_doses, check_names, check_values};
use super::matching::Known;
use super::roles::{self, Effect};
use super::sheet::UNNAMED;
use super::{Against, Options, Role, Sheet};
use crate::formats::{Error, limits};
use crate::model::{Dataset, Experiment, Setup};
use crate::words::list;

/// How one column was understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Meaning {
    /// The heading, such as `TR:MEKi`.
    pub column: String,
    /// Its role, or `None` for a readout or a column without effect.
    pub role: Option<Role>,
    /// The species, or `None` for a column without effect.
    pub species: Option<String>,
}

impl Meaning {
    /// Whether the heading says just this, as `TR:EGF`, `TR:MEKi` and `DV:ERK` do.
    pub fn is_literal(&self) -> bool {
        let name = column_name(&self.column);
        let name = if self.role == Some(Role::Inhibitor) { name.strip_suffix('i') } else { Some(&*name) };
        name.is_some() && name == self.species.as_deref()
    }
}

/// The experiments of one cell line, at all the times of a file.
#[derive(Clone, Debug)]
pub struct Measurements {
    setup: Setup,
    /// In order of time.
    experiments: Vec<(f64, Experiment)>,
    /// All the cell lines of the file.
    pub cell_lines: Vec<String>,
    /// The cell line that was read, if the file names any.
    pub cell_line: Option<String>,
    /// What each treatment and readout was taken for. A column of several species has several.
    pub meanings: Vec<Meaning>,
    /// What the user should know: names that match no species, and values that were changed.
    pub warnings: Vec<String>,
}

/// Reads measurements, and matches their columns to species.
///
/// Cues and readouts that match none stay in the setup, with a warning. Rows without a value are
/// experiments that were not done, and are left out.
pub fn read(bytes: &[u8], options: &Options, against: Against<'_>) -> Result<Measurements, Error> {
    let mut sheet = Sheet::read_worksheet(bytes, options.sheet.as_deref())?;
    let cell_lines = sheet.cell_lines.clone();
    sheet.keep_cell_line(options.cell_line.as_deref())?;
    sheet.samples.retain(|sample| sample.values.iter().any(Option::is_some));

    let mut warnings = Vec::from_iter(sheet.warning());
    let known = Known::new(against, options.setup.as_ref());
    let effects = roles::effects(&sheet, options, &known)?;
    let readouts = match_readouts(&sheet, options, &known, &mut warnings)?;
    let setup = gather_setup(&effects, &readouts, options, &known)?;
    check_values(&mut sheet, &readouts, options, &mut warnings)?;
    check_names(&sheet, &effects, &readouts, &setup, &known, &mut warnings)?;
    if !options.any_dose {
        check_doses(&sheet, &effects)?;
    }
    Ok(Measurements {
        experiments: experiments(&sheet, &effects, &readouts, &setup)?,
        meanings: meanings(&sheet, &effects, &readouts),
        cell_line: sheet.cell_lines.pop(),
        setup,
        cell_lines,
        warnings,
    })
}

impl Measurements {
    /// The stimuli, inhibitors and readouts.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Whether both are of one cell line, as far as they say.
    pub fn shares_cell_line(&self, other: &Self) -> bool {
        let [own, other] =
            [self, other].map(|file| file.cell_line.as_deref().filter(|&name| name != UNNAMED));
        own.zip(other).is_none_or(|(own, other)| own.eq_ignore_ascii_case(other))
    }

    /// The times at which something was measured, in order.
    pub fn times(&self) -> Vec<f64> {
        self.experiments.iter().map(|(time, _)| *time).dedup().collect()
    }

    /// The experiments at each of the times.
    pub fn by_time(&self) -> impl Iterator<Item = (f64, Dataset)> {
        self.experiments.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0, self.dataset(group.iter())))
    }

    fn dataset<'a>(&self, experiments: impl Iterator<Item = &'a (f64, Experiment)>) -> Dataset {
        Dataset::new(self.setup.clone(), experiments.map(|(_, experiment)| experiment.clone()).collect())
    }

    /// `time` if the file has it; or, given none, the only time after 0.
    pub fn time(&self, time: Option<f64>) -> Result<f64, Error> {
        let times = self.times();
        let later = times.iter().copied().filter(|&time| time > 0.0).collect_vec();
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
        let more = if times.len() > 100 { ", ..." } else { "" };
        Err(Error::new(cause)
            .remedy(format_args!("give one of these as TIME: {}{more}", times.iter().take(100).join(", "))))
    }

    /// The experiments at [`Measurements::time`].
    pub fn at(&self, time: Option<f64>) -> Result<Dataset, Error> {
        let time = self.time(time)?;
        Ok(self.dataset(self.experiments.iter().filter(|(own, _)| *own == time)))
    }
}

/// The species that each column of values measures.
fn match_readouts(
    sheet: &Sheet,
    options: &Options,
    known: &Known<'_>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<String>>, Error> {
    let listed = options.setup.iter().flat_map(Setup::readouts);
    let listed: FxHashSet<_> = listed.map(|name| spelled(name, known)).try_collect()?;
    let (mut readouts, mut columns, mut unlisted) = (Vec::new(), FxHashMap::default(), Vec::new());
    for name in &sheet.readouts {
        let aliases = options.aliases.of(name);
        let mut species: Vec<_> = aliases.iter().map(|alias| spelled(&alias.species, known)).try_collect()?;
        if species.is_empty() {
            species.push(spelled(name, known)?);
            if let Some(other) = columns.insert(species[0].clone(), name) {
                return Err(Error::new(format_args!(
                    "`DV:{other}` and `DV:{name}` both match `{}`",
                    species[0]
                ))
                .remedy(
                    "say with --aliases which species each measures; two of one species count as replicates",
                ));
            }
        }
        species.retain(|species| listed.is_empty() || listed.contains(species));
        unlisted.extend(species.is_empty().then_some(name));
        readouts.push(species.into_iter().unique().collect());
    }
    if unlisted.len() == readouts.len() && !unlisted.is_empty() {
        return Err(Error::new(format_args!("the setup lists none of the readouts {}", list(&unlisted)))
            .remedy("check that the files belong together, or map the names with --aliases"));
    } else if !unlisted.is_empty() {
        warnings.push(format!("left out readouts that the setup does not list: {}", list(&unlisted)));
    }
    Ok(readouts)
}

/// `name` as the known species spell it, if it matches one.
fn spelled(name: &str, known: &Known<'_>) -> Result<String, Error> {
    Ok(known.find(name)?.map_or(name, |found| found.species).to_owned())
}

/// What the given setup lists, and then what only the columns name.
fn gather_setup(
    effects: &[Vec<Effect>],
    readouts: &[Vec<String>],
    options: &Options,
    known: &Known<'_>,
) -> Result<Setup, Error> {
    // A setup may give a column its role by the column's own name, which an alias then replaces.
    let listed = |names: fn(&Setup) -> &[String]| -> Result<IndexSet<String>, Error> {
        let names = options.setup.iter().flat_map(names);
        names
            .filter(|name| known.has(name) || options.aliases.of(name).is_empty())
            .map(|name| spelled(name, known))
            .collect()
    };
    let (mut stimuli, mut inhibitors) = (listed(Setup::stimuli)?, listed(Setup::inhibitors)?);
    for Effect { species, role } in effects.iter().flatten() {
        if *role == Role::Stimulus { &mut stimuli } else { &mut inhibitors }.insert(species.clone());
    }
    let mut measured = listed(Setup::readouts)?;
    measured.extend(readouts.iter().flatten().cloned());
    limits::TREATMENTS.check(stimuli.len() + inhibitors.len())?;
    let [stimuli, inhibitors, measured] = [stimuli, inhibitors, measured].map(Vec::from_iter);
    Ok(Setup::new(stimuli, inhibitors, measured)
        .map_err(Error::new)?
        .with_always_on(listed(Setup::always_on)?))
}

fn experiments(
    sheet: &Sheet,
    effects: &[Vec<Effect>],
    readouts: &[Vec<String>],
    setup: &Setup,
) -> Result<Vec<(f64, Experiment)>, Error> {
    let cue = |Effect { species, role }: &Effect| match role {
        Role::Stimulus => setup.stimulus(species),
        Role::Inhibitor => setup.inhibitor(species),
    };
    let cues = effects.iter().map(|effects| effects.iter().filter_map(cue).collect_vec()).collect_vec();

    // A second column of one species is a replicate, and goes to a second experiment.
    let index: FxHashMap<_, _> = setup.readouts().iter().zip(0..).collect();
    let mut layers: Vec<Vec<Option<usize>>> = Vec::new();
    let mut depths = vec![0; index.len()];
    for (column, species) in readouts.iter().enumerate() {
        for readout in species.iter().map(|species| index[species]) {
            if depths[readout] == layers.len() {
                limits::MEASUREMENT_CELLS
                    .check((layers.len() + 1) * index.len() * sheet.samples.len().max(1))?;
                layers.push(vec![None; index.len()]);
            }
            layers[depths[readout]][readout] = Some(column);
            depths[readout] += 1;
        }
    }

    let experiments = sheet.samples.iter().cartesian_product(&layers).filter_map(|(sample, columns)| {
        let values = columns.iter().map(|column| sample.values[(*column)?]).collect_vec();
        let present =
            cues.iter().zip(&sample.doses).filter(|(_, dose)| **dose > 0.0).flat_map(|(cues, _)| cues);
        let perturbation = setup.perturbation(present.copied());
        values.iter().any(Option::is_some).then_some((sample.time, Experiment { perturbation, values }))
    });
    Ok(experiments.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect())
}

fn meanings(sheet: &Sheet, effects: &[Vec<Effect>], readouts: &[Vec<String>]) -> Vec<Meaning> {
    let treatments = sheet.treatments.iter().zip(effects).map(|(treatment, effects)| {
        (
            treatment.to_string(),
            effects.iter().map(|effect| (Some(effect.role), &effect.species)).collect_vec(),
        )
    });
    let readouts = (sheet.readouts.iter().zip(readouts)).map(|(name, species)| {
        (format!("DV:{name}"), species.iter().map(|species| (None, species)).collect_vec())
    });
    let mut meanings = Vec::new();
    for (column, targets) in treatments.chain(readouts) {
        meanings.extend(targets.is_empty().then(|| Meaning {
            column: column.clone(),
            role: None,
            species: None,
        }));
        meanings.extend(targets.into_iter().map(|(role, species)| Meaning {
            column: column.clone(),
            role,
            species: Some(species.clone()),
        }));
    }
    meanings
}
