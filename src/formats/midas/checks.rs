//! What the names, doses and range of a sheet say against fitting it as it was read.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::columns::Matched;
use super::{Against, Options};
use crate::formats::{Error, Setting};
use crate::model::Cue;
use crate::words::{LISTED, list};

impl Matched<'_> {
    /// Warns of names that match no species, and refuses a sheet that shares none with its prior.
    pub fn check_names(&self, warnings: &mut Vec<String>) -> Result<(), Error> {
        let (setup, known) = (&self.setup, self.known);
        let Some(whose) = self.whose() else { return Ok(()) };
        let is_prior = matches!(known.against, Against::Prior(_));
        let cues = [setup.stimuli(), setup.inhibitors(), setup.always_on()].into_iter().flatten().unique();
        for (kind, names, consequence) in [
            ("treatments", cues.collect_vec(), "they have no edge to act by"),
            ("readouts", setup.readouts().iter().collect(), "no edge leads to them"),
        ] {
            let unknown = names.iter().filter(|name| !known.has(name)).collect_vec();
            let described = list(unknown.iter().map(|name| {
                std::fmt::from_fn(move |f| match self.is_vehicle(name) {
                    true => write!(f, "{name} (a vehicle)"),
                    false => write!(f, "{name}{}", known.unknown(name).suggestion()),
                })
            }));
            if names.is_empty() && is_prior {
                return Err(Error::new(format_args!("there are no {kind}"))
                    .remedy("head them like TR:EGF, TR:MEKi and DV:ERK"));
            } else if unknown.len() == names.len() && is_prior {
                return Err(Error::new(format_args!(
                    "none of the {kind} is a species of {whose}: {described}"
                ))
                .remedy("check that the files belong together, or map the names with aliases")
                .settled_by(&[Setting::Aliases]));
            } else if !unknown.is_empty() {
                warnings.push(format!("{kind} that are not in {whose}, so {consequence}: {described}"));
            }
        }
        Ok(())
    }

    fn whose(&self) -> Option<&'static str> {
        match self.known.against {
            Against::Nothing => None,
            Against::Prior(_) => Some("the prior"),
            Against::Catalog(_) => Some("the networks"),
        }
    }

    /// A Boolean model knows only present and absent, so which doses count is for the user to say.
    pub fn check_doses(&self) -> Result<(), Error> {
        for (column, treatment) in self.sheet.treatments.iter().enumerate() {
            if self.effects[column].iter().all(|effect| self.is_vehicle(&effect.species)) {
                continue;
            }
            let mut treated = self.sheet.samples.iter().filter(|sample| sample.doses[column] > 0.0);
            let Some(first) = treated.next().map(|sample| sample.doses[column]) else { continue };
            if let Some(other) = treated.find(|sample| sample.doses[column] != first) {
                let cause = format!("`{treatment}` has several doses, {first} and {}", other.doses[column]);
                return Err(Error::new(cause)
                    .line(other.line)
                    .remedy("keep the rows of one dose, count them all as present, or name it as inert")
                    .settled_by(&[Setting::AnyDose, Setting::Inert]));
            }
        }
        Ok(())
    }

    /// Refuses values outside [0, 1], which binary levels cannot describe.
    pub fn check_range(&self) -> Result<(), Error> {
        for sample in &self.sheet.samples {
            for (column, value) in sample.values.iter().enumerate() {
                if let Some(value) = value.filter(|value| !(0.0..=1.0).contains(value))
                    && !self.readouts[column].is_empty()
                {
                    let cause =
                        format!("`{}` is {value}, which is outside [0, 1]", self.sheet.readouts[column]);
                    return Err(Error::new(cause)
                        .line(sample.line)
                        .remedy("fit the levels, scale raw values first, or clip values that only overshoot")
                        .settled_by(&[Setting::FittedLevels, Setting::Normalize, Setting::Clip]));
                }
            }
        }
        Ok(())
    }

    /// Refuses an unknown treatment that starts like a species which no column names, since that is
    /// most likely a misspelling.
    pub fn check_spellings(&self) -> Result<(), Error> {
        let (sheet, known) = (self.sheet, self.known);
        let Some(whose) = self.whose() else { return Ok(()) };
        let treated = self.effects.iter().flatten().map(|effect| &effect.species);
        let named: FxHashSet<_> = treated.chain(self.readouts.iter().flatten()).map(String::as_str).collect();
        // Networks lack the cues that no clause uses, so there only an idle input or inhibitor is suspicious.
        let could_be_meant = |species: &str| {
            !named.contains(species)
                && (matches!(known.against, Against::Prior(_))
                    || known.is_source(species)
                    || self.setup.inhibitor(species).is_some())
        };
        let effects = self.effects.iter().enumerate();
        let suspects = effects
            .flat_map(|(column, effects)| effects.iter().map(move |effect| (column, &*effect.species)))
            .filter(|&(_, name)| !known.has(name) && !self.is_vehicle(name))
            .filter(|&(_, name)| known.overlapping(name).any(could_be_meant))
            .filter(|&(column, _)| sheet.samples.iter().any(|sample| sample.doses[column] > 0.0))
            .map(|(column, name)| {
                format!("`{}` (is it `{}`?)", sheet.treatments[column], known.closest(name).join("` or `"))
            });
        let suspects = suspects.take(LISTED + 1).collect_vec();
        if suspects.is_empty() { Ok(()) } else { Err(unmatched(whose, &list(&suspects))) }
    }

    /// The cues that the prior lacks, other than vehicles.
    pub fn unknown_cues(&self) -> Vec<Cue> {
        let is_unknown = |name| !self.known.has(name) && !self.is_vehicle(name);
        let cues = self.setup.cues().filter(|_| matches!(self.known.against, Against::Prior(_)));
        cues.filter(|&cue| is_unknown(self.setup.cue_name(cue))).collect()
    }

    /// The stimuli that have regulators in the prior, and that are stimuli only because nothing says
    /// otherwise. Each may be an inhibitor whose heading lacks the `i`.
    pub fn assumed_stimuli(&self, options: &Options) -> Vec<Cue> {
        let Against::Prior(_) = self.known.against else { return Vec::new() };
        let listed = options.setup.iter().flat_map(|setup| setup.stimuli());
        let listed: FxHashSet<_> =
            listed.filter_map(|name| Some(self.known.find(name).ok()??.species)).collect();
        let columns = self.sheet.treatments.iter().zip(&self.cues);
        let unstated = columns
            .filter(|(treatment, _)| treatment.role.is_none() && !options.aliases.has(&treatment.name));
        let is_doubtful = |&cue: &Cue| {
            let name = self.setup.cue_name(cue);
            self.setup.is_stimulus(cue)
                && self.known.has(name)
                && !self.known.is_source(name)
                && !listed.contains(name)
        };
        unstated.flat_map(|(_, cues)| cues).copied().filter(is_doubtful).unique().collect()
    }
}

/// The refusal of `treatments` that cannot be taken to have no effect.
pub(super) fn unmatched(whose: &str, treatments: &str) -> Error {
    Error::new(format_args!(
        "treated rows would be fitted as untreated, since no species of {whose} matches {treatments}"
    ))
    .remedy("map each to its species with aliases, or name it as inert if it has no effect")
    .settled_by(&[Setting::Aliases, Setting::Inert])
}
