//! Measurements in a prior's words: perturbations of its species, and values in [0, 1].

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Known;
use super::roles::{self, Effect};
use super::{Against, Options, Role, Sheet};
use crate::formats::{Error, limits};
use crate::model::{Dataset, Experiment, Setup};

/// How many names a message lists.
const LISTED: usize = 12;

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

/// The experiments of one cell line, at all the times of a file.
#[derive(Clone, Debug)]
pub struct Measurements {
    setup: Setup,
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
    let mut sheet = Sheet::read(bytes)?;
    let cell_lines = sheet.cell_lines.clone();
    sheet.keep_cell_line(options.cell_line.as_deref())?;
    sheet.samples.retain(|sample| sample.values.iter().any(Option::is_some));

    let mut warnings = Vec::new();
    if !sheet.ignored.is_empty() {
        warnings.push(format!(
            "ignored columns that start with none of TR:, DA:, DV: and ID: {}",
            list(&sheet.ignored)
        ));
    }
    let known = Known::new(against, options.setup.as_ref());
    let effects = roles::effects(&sheet, options, &known)?;
    let readouts = match_readouts(&sheet, options, &known, &mut warnings)?;
    let setup = gather_setup(&effects, &readouts, options, &known)?;
    check_values(&mut sheet, &readouts, options, &mut warnings)?;
    check_names(&sheet, &effects, &setup, &known, &mut warnings)?;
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

    /// The times at which something was measured, in order.
    pub fn times(&self) -> Vec<f64> {
        self.experiments.iter().map(|(time, _)| *time).sorted_by(f64::total_cmp).dedup().collect()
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
        let experiments = self.experiments.iter().filter(|(own, _)| *own == time);
        Ok(Dataset::new(self.setup.clone(), experiments.map(|(_, experiment)| experiment.clone()).collect()))
    }
}

/// The experiments of several data sets, matched by name. A cue that one lacks is absent there, and
/// a readout missing.
pub fn join(datasets: &[Dataset]) -> Dataset {
    let all = |names: fn(&Setup) -> &[String]| {
        datasets.iter().flat_map(|dataset| names(dataset.setup())).unique().cloned().collect_vec()
    };
    let setup = Setup::new(all(Setup::stimuli), all(Setup::inhibitors), all(Setup::readouts))
        .expect("the names are distinct")
        .with_always_on(all(Setup::always_on));
    let experiments =
        datasets.iter().flat_map(|dataset| dataset.project(&setup).experiments().to_vec()).collect();
    Dataset::new(setup, experiments)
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

/// Refuses or clips the values outside [0, 1].
fn check_values(
    sheet: &mut Sheet,
    readouts: &[Vec<String>],
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let mut clipped = 0;
    for sample in &mut sheet.samples {
        for (column, value) in
            sample.values.iter_mut().enumerate().filter(|(column, _)| !readouts[*column].is_empty())
        {
            let Some(value) = value.as_mut().filter(|value| !(0.0..=1.0).contains(*value)) else { continue };
            if !options.clip {
                return Err(Error::new(format_args!(
                    "`{}` is {value}, which is outside [0, 1]",
                    sheet.readouts[column]
                ))
                .line(sample.line)
                .remedy(
                    "scale raw values with `boolsieve normalize`, or use --clip if they only overshoot",
                ));
            }
            *value = value.clamp(0.0, 1.0);
            clipped += 1;
        }
    }
    warnings.extend((clipped > 0).then(|| format!("values clipped to [0, 1]: {clipped}")));
    Ok(())
}

/// Warns of names that match no species, and refuses those that would make the fit meaningless.
fn check_names(
    sheet: &Sheet,
    effects: &[Vec<Effect>],
    setup: &Setup,
    known: &Known<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let cues =
        [setup.stimuli(), setup.inhibitors(), setup.always_on()].into_iter().flatten().unique().collect_vec();
    let named: FxHashSet<_> = cues.iter().copied().chain(setup.readouts()).map(String::as_str).collect();
    let (is_prior, whose) = match known.against {
        Against::Nothing => return Ok(()),
        Against::Prior(_) => (true, "the prior"),
        Against::Catalog(_) => (false, "the networks"),
    };

    let unknown =
        sheet.treatments.iter().zip(effects).enumerate().flat_map(|(column, (treatment, effects))| {
            effects
                .iter()
                .filter(|effect| !known.has(&effect.species))
                .map(move |effect| (column, treatment, effect))
        });
    let suspects = unknown.filter_map(|(column, treatment, effect)| {
        sheet.samples.iter().find(|sample| sample.doses[column] > 0.0)?;
        // Networks lack the cues that no clause uses, so there only an idle input is suspicious.
        let species = known.overlapping(&effect.species).filter(|species| !named.contains(species));
        let species = species.filter(|species| is_prior || known.is_source(species)).min()?;
        Some(format!("`{treatment}` (is it `{species}`?)"))
    });
    let suspects = suspects.take(LISTED + 1).collect_vec();
    if !suspects.is_empty() {
        return Err(Error::new(format_args!(
            "treated rows would be fitted as untreated, since no species of {whose} matches {}",
            list(&suspects)
        ))
        .remedy("map each to its species with --aliases, or name it with --inert if it has no effect"));
    }

    for (kind, names, consequence) in [
        ("treatments", cues, "they have no effect"),
        ("readouts", setup.readouts().iter().collect(), "they are predicted as 0"),
    ] {
        let unknown = names.iter().filter(|name| !known.has(name)).collect_vec();
        let described =
            list(unknown.iter().map(|name| {
                std::fmt::from_fn(move |f| write!(f, "{name}{}", known.unknown(name).suggestion()))
            }));
        if names.is_empty() && is_prior {
            return Err(Error::new(format_args!("there are no {kind}"))
                .remedy("head them like TR:EGF, TR:MEKi and DV:ERK"));
        } else if unknown.len() == names.len() && is_prior {
            return Err(Error::new(format_args!("none of the {kind} is a species of {whose}: {described}"))
                .remedy("check that the files belong together, or map the names with --aliases"));
        } else if !unknown.is_empty() {
            warnings.push(format!("{kind} that are not in {whose}, so {consequence}: {described}"));
        }
    }
    Ok(())
}

/// A Boolean model knows only present and absent, so which doses count is for the user to say.
fn check_doses(sheet: &Sheet, effects: &[Vec<Effect>]) -> Result<(), Error> {
    for (column, treatment) in
        sheet.treatments.iter().enumerate().filter(|(column, _)| !effects[*column].is_empty())
    {
        let mut treated = sheet.samples.iter().filter(|sample| sample.doses[column] > 0.0);
        let Some(first) = treated.next().map(|sample| sample.doses[column]) else { continue };
        if let Some(other) = treated.find(|sample| sample.doses[column] != first) {
            return Err(Error::new(format_args!("`{treatment}` has several doses, {first} and {}", other.doses[column]))
                .line(other.line)
                .remedy("keep the rows of one dose, count them all as present with --any-dose, or name it with --inert"));
        }
    }
    Ok(())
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
    Ok(experiments.collect())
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

/// The first of `names`, and how many more there are.
fn list(names: impl IntoIterator<Item = impl std::fmt::Display, IntoIter: ExactSizeIterator>) -> String {
    let names = names.into_iter();
    let more = names.len().saturating_sub(LISTED);
    names.take(LISTED).join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
