//! What the columns of a sheet stand for among the known species, and the setup that they make.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aliases::column_name;
use super::matching::Known;
use super::roles::{self, Effect};
use super::{Options, Role, Sheet, Treatment, is_vehicle};
use crate::Context;
use crate::formats::table::watched;
use crate::formats::{Error, Setting, limits};
use crate::model::{Cue, Labels, Measurements, Sample, Setup};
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

/// A sheet whose columns are matched to species.
pub(super) struct Matched<'a> {
    pub sheet: &'a Sheet,
    pub known: &'a Known<'a>,
    pub setup: Setup,
    /// The cues of each treatment. A control has none, nor has a species that is always on.
    pub cues: Vec<Vec<Cue>>,
    /// The effects of each treatment.
    pub effects: Vec<Vec<Effect>>,
    /// The species that each column of values measures.
    pub readouts: Vec<Vec<String>>,
}

impl<'a> Matched<'a> {
    pub fn new(
        sheet: &'a Sheet,
        options: &Options,
        known: &'a Known<'a>,
        warnings: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let effects = roles::effects(sheet, options, known)?;
        let readouts = match_readouts(sheet, options, known, warnings)?;
        let setup = gather_setup(&effects, &readouts, options, known)?;
        let cues = effects.iter().map(|own| own.iter().filter_map(|effect| effect.cue(&setup)).collect());
        let cues = cues.collect();
        Ok(Self { sheet, known, setup, cues, effects, readouts })
    }

    /// Whether `species` is a solvent or a medium, and no species of the prior.
    pub fn is_vehicle(&self, species: &str) -> bool {
        is_vehicle(species) && !self.known.has(species)
    }

    pub fn measurements(&self, context: &Context) -> Result<Measurements, Error> {
        let setup = &self.setup;
        let (layers, mut samples) = (self.layers()?, Vec::with_capacity(self.sheet.samples.len()));
        for next in watched(context, self.sheet.samples.iter().cartesian_product(&layers)) {
            let (sample, columns) = next?;
            let values = columns.iter().map(|column| sample.values[(*column)?]).collect_vec();
            let present = self.cues.iter().zip(&sample.doses).filter(|(_, dose)| **dose > 0.0);
            let perturbation = setup.perturbation(present.flat_map(|(cues, _)| cues).copied());
            if values.iter().any(Option::is_some) {
                samples.push(Sample { perturbation, time: sample.time, values });
            }
        }
        let vehicles = setup.cues().filter(|&cue| self.is_vehicle(setup.cue_name(cue))).collect();
        Ok(Measurements { setup: setup.clone(), samples, labels: self.labels(), vehicles })
    }

    /// The column of each readout. A second column of one species is a replicate, and goes to a
    /// second layer, which makes a sample of its own.
    fn layers(&self) -> Result<Vec<Vec<Option<usize>>>, Error> {
        let index: FxHashMap<_, _> = self.setup.readouts().iter().zip(0..).collect();
        let mut layers: Vec<Vec<Option<usize>>> = Vec::new();
        let mut depths = vec![0; index.len()];
        for (column, species) in self.readouts.iter().enumerate() {
            for readout in species.iter().map(|species| index[species]) {
                if depths[readout] == layers.len() {
                    limits::MEASUREMENT_CELLS
                        .check((layers.len() + 1) * index.len() * self.sheet.samples.len().max(1))?;
                    layers.push(vec![None; index.len()]);
                }
                layers[depths[readout]][readout] = Some(column);
                depths[readout] += 1;
            }
        }
        Ok(layers)
    }

    /// The heading of the first column that stands for just that cue or readout, or else its species.
    fn labels(&self) -> Labels {
        let setup = &self.setup;
        let mut treatments = setup.cues().map(|cue| Treatment::of(setup, cue)).collect_vec();
        for (treatment, cues) in self.sheet.treatments.iter().zip(&self.cues).rev() {
            if let [cue] = cues[..] {
                treatments[cue.index()] = treatment.clone();
            }
        }
        let columns = self.readouts.iter().zip(&self.sheet.readouts).rev();
        let own: FxHashMap<_, _> =
            columns.filter_map(|(species, name)| Some((species.iter().exactly_one().ok()?, name))).collect();
        let readouts =
            setup.readouts().iter().map(|species| own.get(species).copied().unwrap_or(species).clone());
        Labels { cues: treatments.iter().map(Treatment::label).collect(), readouts: readouts.collect() }
    }

    pub fn meanings(&self) -> Vec<Meaning> {
        let mut meanings = Vec::new();
        let mut add = |column: String, targets: Vec<(Option<Role>, &String)>| {
            let meaning = |role, species| Meaning { column: column.clone(), role, species };
            meanings.extend(targets.is_empty().then(|| meaning(None, None)));
            meanings.extend(targets.into_iter().map(|(role, species)| meaning(role, Some(species.clone()))));
        };
        for (treatment, effects) in self.sheet.treatments.iter().zip(&self.effects) {
            add(treatment.to_string(), effects.iter().map(|own| (Some(own.role), &own.species)).collect());
        }
        for (name, species) in self.sheet.readouts.iter().zip(&self.readouts) {
            add(format!("DV:{name}"), species.iter().map(|species| (None, species)).collect());
        }
        meanings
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
    let listed: FxHashSet<_> = listed.map(|name| measured(name, known)).try_collect()?;
    let (mut readouts, mut columns, mut unlisted) = (Vec::new(), FxHashMap::default(), Vec::new());
    for name in &sheet.readouts {
        let aliases = options.aliases.of(name);
        let mut species: Vec<_> = aliases.iter().map(|alias| spelled(&alias.species, known)).try_collect()?;
        if species.is_empty() {
            species.push(measured(name, known)?);
            if let Some(other) = columns.insert(species[0].clone(), name) {
                let cause = format!("`DV:{other}` and `DV:{name}` both match `{}`", species[0]);
                let remedy =
                    "say in the aliases which species each measures; two of one species count as replicates";
                return Err(Error::new(cause).remedy(remedy).settled_by(&[Setting::Aliases]));
            }
        }
        species.retain(|species| listed.is_empty() || listed.contains(species));
        unlisted.extend(species.is_empty().then_some(name));
        readouts.push(species.into_iter().unique().collect());
    }
    if unlisted.len() == readouts.len() && !unlisted.is_empty() {
        return Err(Error::new(format_args!("the setup lists none of the readouts {}", list(&unlisted)))
            .remedy("check that the files belong together, or map the names with aliases")
            .settled_by(&[Setting::Aliases]));
    } else if !unlisted.is_empty() {
        warnings.push(format!("left out readouts that the setup does not list: {}", list(&unlisted)));
    }
    Ok(readouts)
}

/// `name` as the known species spell it, if it matches one.
fn spelled(name: &str, known: &Known<'_>) -> Result<String, Error> {
    Ok(known.find(name)?.map_or(name, |found| found.species).to_owned())
}

/// The same for the name of a readout.
fn measured(name: &str, known: &Known<'_>) -> Result<String, Error> {
    Ok(known.find_readout(name)?.map_or(name, |found| found.species).to_owned())
}

/// What the given setup lists, and then what only the columns name.
fn gather_setup(
    effects: &[Vec<Effect>],
    readouts: &[Vec<String>],
    options: &Options,
    known: &Known<'_>,
) -> Result<Setup, Error> {
    // A setup may give a column its role by the column's own name, which an alias then replaces.
    let listed = |names: fn(&Setup) -> &[String],
                  spelled: fn(&str, &Known<'_>) -> Result<String, Error>|
     -> Result<IndexSet<String>, Error> {
        let names = options.setup.iter().flat_map(names);
        names
            .filter(|name| known.has(name) || options.aliases.of(name).is_empty())
            .map(|name| spelled(name, known))
            .collect()
    };
    let (mut stimuli, mut inhibitors) =
        (listed(Setup::stimuli, spelled)?, listed(Setup::inhibitors, spelled)?);
    for Effect { species, role } in effects.iter().flatten() {
        if *role == Role::Stimulus { &mut stimuli } else { &mut inhibitors }.insert(species.clone());
    }
    let mut measured = listed(Setup::readouts, measured)?;
    measured.extend(readouts.iter().flatten().cloned());
    limits::TREATMENTS.check(stimuli.len() + inhibitors.len())?;
    let [stimuli, inhibitors, measured] = [stimuli, inhibitors, measured].map(Vec::from_iter);
    Ok(Setup::new(stimuli, inhibitors, measured)
        .map_err(Error::new)?
        .with_always_on(listed(Setup::always_on, spelled)?))
}
