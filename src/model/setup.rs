//! What a lab can add, inhibit and measure, and the perturbations made from that.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A stimulus or an inhibitor, as an index into its [`Setup`]: stimuli first, then inhibitors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cue(u32);

impl Cue {
    /// The cue at `index` of its setup.
    pub fn new(index: usize) -> Self {
        Self(u32::try_from(index).expect("fewer than 2^32 cues"))
    }

    /// The position in its setup.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A setup lists one species twice in the same role.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is listed twice among the {role}; keep one")]
pub struct SetupError {
    name: String,
    role: &'static str,
}

/// The stimuli, inhibitors and readouts, by species name. A species can have several roles.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    stimuli: Vec<String>,
    inhibitors: Vec<String>,
    readouts: Vec<String>,
    always_on: Vec<String>,
}

impl Setup {
    /// A setup with these roles. An inhibitor is named by the species that it inhibits.
    pub fn new(
        stimuli: Vec<String>,
        inhibitors: Vec<String>,
        readouts: Vec<String>,
    ) -> Result<Self, SetupError> {
        for (role, names) in [("stimuli", &stimuli), ("inhibitors", &inhibitors), ("readouts", &readouts)] {
            if let Some(name) = names.iter().duplicates().next() {
                return Err(SetupError { name: name.clone(), role });
            }
        }
        Ok(Self { stimuli, inhibitors, readouts, always_on: Vec::new() })
    }

    /// Makes `species` stimuli that are present in every perturbation, as a mutant or basal
    /// activity is. They are no cues, so they count against no limit.
    #[must_use]
    pub fn with_always_on(mut self, species: impl IntoIterator<Item = String>) -> Self {
        self.always_on = self.always_on.into_iter().chain(species).unique().collect();
        self.stimuli.retain(|name| !self.always_on.contains(name));
        self
    }

    /// The setup that has the species of all `setups`, each in all its roles.
    pub fn union<'a>(setups: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let all =
            |names: fn(&Self) -> &[String]| setups.clone().flat_map(names).unique().cloned().collect_vec();
        let (stimuli, inhibitors, readouts) =
            (all(Self::stimuli), all(Self::inhibitors), all(Self::readouts));
        Self { stimuli, inhibitors, readouts, always_on: Vec::new() }.with_always_on(all(Self::always_on))
    }

    /// The species that can be added.
    pub fn stimuli(&self) -> &[String] {
        &self.stimuli
    }

    /// The species that can be inhibited.
    pub fn inhibitors(&self) -> &[String] {
        &self.inhibitors
    }

    /// The species that are measured.
    pub fn readouts(&self) -> &[String] {
        &self.readouts
    }

    /// The species that are on unless inhibited.
    pub fn always_on(&self) -> &[String] {
        &self.always_on
    }

    /// Every species that has a role, once for each of its roles.
    pub fn species(&self) -> impl Iterator<Item = &String> + Clone {
        [&self.stimuli, &self.inhibitors, &self.readouts, &self.always_on].into_iter().flatten()
    }

    /// The species that `perturbation` adds, and those that it inhibits, each joined by `separator`.
    pub fn describe(&self, perturbation: &Perturbation, separator: &str) -> [String; 2] {
        [true, false].map(|stimuli| {
            let cues = perturbation.present().filter(|&cue| self.is_stimulus(cue) == stimuli);
            cues.map(|cue| self.cue_name(cue)).join(separator)
        })
    }

    /// Every cue: the stimuli, then the inhibitors.
    pub fn cues(&self) -> impl DoubleEndedIterator<Item = Cue> + ExactSizeIterator + Clone + use<> {
        (0..self.stimuli.len() + self.inhibitors.len()).map(Cue::new)
    }

    /// Whether `cue` is a stimulus, and not an inhibitor.
    pub fn is_stimulus(&self, cue: Cue) -> bool {
        cue.index() < self.stimuli.len()
    }

    /// The name of the species on which `cue` acts.
    pub fn cue_name(&self, cue: Cue) -> &str {
        self.stimuli.get(cue.index()).unwrap_or_else(|| &self.inhibitors[cue.index() - self.stimuli.len()])
    }

    /// The cue that adds the species `name`.
    pub fn stimulus(&self, name: &str) -> Option<Cue> {
        self.stimuli.iter().position(|other| other == name).map(Cue::new)
    }

    /// The cue that inhibits the species `name`.
    pub fn inhibitor(&self, name: &str) -> Option<Cue> {
        self.inhibitors
            .iter()
            .position(|other| other == name)
            .map(|index| Cue::new(self.stimuli.len() + index))
    }

    /// The cue of this setup that does what `cue` of `other` does.
    pub fn same_cue(&self, other: &Setup, cue: Cue) -> Option<Cue> {
        let name = other.cue_name(cue);
        if other.is_stimulus(cue) { self.stimulus(name) } else { self.inhibitor(name) }
    }

    /// The perturbation in which exactly the cues `present` are present.
    pub fn perturbation(&self, present: impl IntoIterator<Item = Cue>) -> Perturbation {
        let mut cues = FixedBitSet::with_capacity(self.cues().len());
        present.into_iter().for_each(|cue| cues.insert(cue.index()));
        Perturbation(cues)
    }
}

/// Carries experiments from one setup to another, by name. Cues and readouts that the new one lacks
/// are dropped; those that only it has are absent and missing.
pub(crate) struct Projection<'a> {
    to: &'a Setup,
    /// For each old cue, the new one.
    pub cues: Vec<Option<Cue>>,
    /// For each new readout, the old one.
    pub readouts: Vec<Option<usize>>,
}

impl<'a> Projection<'a> {
    pub fn new(from: &Setup, to: &'a Setup) -> Self {
        let old: FxHashMap<_, _> = from.readouts.iter().zip(0..).collect();
        let cues = from.cues().map(|cue| to.same_cue(from, cue)).collect();
        Self { to, cues, readouts: to.readouts.iter().map(|name| old.get(name).copied()).collect() }
    }

    pub fn perturbation(&self, old: &Perturbation) -> Perturbation {
        self.to.perturbation(old.present().filter_map(|cue| self.cues[cue.index()]))
    }

    pub fn values(&self, old: &[Option<f64>]) -> Vec<Option<f64>> {
        self.readouts.iter().map(|readout| old[(*readout)?]).collect()
    }
}

/// The cues that are present in an experiment. Made by [`Setup::perturbation`].
///
/// A stimulus holds its species on when present and off when absent. An inhibitor holds its
/// species off when present, even against a stimulus, and otherwise leaves it alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Perturbation(FixedBitSet);

/// As whether each cue is present.
impl Serialize for Perturbation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.len()).map(|cue| self.0.contains(cue)))
    }
}

impl<'de> Deserialize<'de> for Perturbation {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let present = Vec::<bool>::deserialize(deserializer)?;
        let mut cues = FixedBitSet::with_capacity(present.len());
        cues.extend(present.into_iter().positions(|is_present| is_present));
        Ok(Self(cues))
    }
}

impl Perturbation {
    /// Whether `cue` is present.
    pub fn has(&self, cue: Cue) -> bool {
        self.0.contains(cue.index())
    }

    /// The cues that are present, in order.
    pub fn present(&self) -> impl Iterator<Item = Cue> {
        self.0.ones().map(Cue::new)
    }
}
