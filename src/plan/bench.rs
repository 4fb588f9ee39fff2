//! What the lab's own experiments say of its cues: which are chosen, and which are always there.

use itertools::Itertools;

use crate::design::Lab;
use crate::model::{Cue, Measurements, Perturbation, Setup};

pub(super) struct Bench<'a> {
    pub setup: &'a Setup,
    /// The perturbations of the data.
    pub earlier: Vec<Perturbation>,
    /// The vehicles, and the cues that every sample had.
    pub background: Vec<Cue>,
    /// Those that every sample had, as far as the lab still has them.
    pub held: Vec<Cue>,
    /// The background that an experiment takes, by whether it has stimuli and whether it has inhibitors.
    usual: [[Vec<Cue>; 2]; 2],
}

impl<'a> Bench<'a> {
    /// A bench with no background.
    pub fn plain(setup: &'a Setup) -> Self {
        let (earlier, background, held, usual) = Default::default();
        Self { setup, earlier, background, held, usual }
    }

    pub fn new(measurements: &'a Measurements, earlier: Vec<Perturbation>, lab: &Lab) -> Self {
        let Measurements { setup, vehicles, .. } = measurements;
        let is_held = |cue: &Cue| earlier.iter().all(|done| done.has(*cue));
        let is_available = |cue: &Cue| !lab.unavailable.contains(cue);
        let background = setup.cues().filter(|cue| is_held(cue) || vehicles.contains(cue)).collect_vec();
        let held = setup.cues().filter(is_held).filter(is_available).collect();
        let mut bench = Self { earlier, background, held, usual: Default::default(), setup };

        // A solvent often stands in for the inhibitor, and plain medium for the stimulus.
        let usual = |kinds: [bool; 2]| {
            let alike = bench.earlier.iter().filter(|done| bench.kinds(done) == kinds).collect_vec();
            let is_usual = |cue: &Cue| !alike.is_empty() && alike.iter().all(|done| done.has(*cue));
            bench
                .background
                .iter()
                .copied()
                .filter(is_usual)
                .filter(is_available)
                .chain(bench.held.clone())
                .collect()
        };
        bench.usual =
            [false, true].map(|stimuli| [false, true].map(|inhibitors| usual([stimuli, inhibitors])));
        bench
    }

    /// The cues of `perturbation` other than the background.
    pub fn chosen(&self, perturbation: &Perturbation) -> impl Iterator<Item = Cue> {
        perturbation.present().filter(|cue| !self.background.contains(cue))
    }

    /// How many stimuli and how many inhibitors were chosen for `perturbation`.
    pub fn counts(&self, perturbation: &Perturbation) -> [usize; 2] {
        [true, false]
            .map(|kind| self.chosen(perturbation).filter(|&cue| self.setup.is_stimulus(cue) == kind).count())
    }

    fn kinds(&self, perturbation: &Perturbation) -> [bool; 2] {
        self.counts(perturbation).map(|count| count > 0)
    }

    /// Whether two perturbations differ in nothing but vehicles.
    pub fn are_alike(&self, one: &Perturbation, other: &Perturbation) -> bool {
        self.chosen(one).eq(self.chosen(other)) && self.held.iter().all(|&cue| one.has(cue) == other.has(cue))
    }

    /// The `cues`, with the background that earlier experiments of their kind all had.
    pub fn apply(&self, cues: impl IntoIterator<Item = Cue>) -> Perturbation {
        let bare = self.setup.perturbation(cues);
        let [stimuli, inhibitors] = self.kinds(&bare).map(usize::from);
        self.setup.perturbation(self.chosen(&bare).chain(self.usual[stimuli][inhibitors].iter().copied()))
    }

    /// Whether two cues look like doses of one substance, which no sample has had together.
    pub fn are_doses(&self, one: Cue, other: Cue) -> bool {
        let [first, second] =
            [one, other].map(|cue| (substance(self.setup.cue_name(cue)), self.setup.is_stimulus(cue)));
        first == second && !self.earlier.iter().any(|done| done.has(one) && done.has(other))
    }

    /// The stimuli of `perturbation` without its inhibitors, if it has any.
    pub fn control(&self, perturbation: &Perturbation) -> Option<Perturbation> {
        let (stimuli, inhibitors): (Vec<_>, Vec<_>) =
            self.chosen(perturbation).partition(|&cue| self.setup.is_stimulus(cue));
        (!inhibitors.is_empty()).then(|| self.apply(stimuli))
    }
}

/// `name` without a dose: the number before `05HC`, or the number and unit after `statin_1uM`.
fn substance(name: &str) -> &str {
    const UNITS: [&str; 7] = ["pM", "nM", "uM", "µM", "mM", "ng", "ug"];
    let is_number = |letter: char| letter.is_ascii_digit() || "._- ".contains(letter);
    let amount =
        UNITS.iter().find_map(|unit| name.strip_suffix(unit)).filter(|rest| rest.ends_with(is_number));
    amount.map_or(name, |rest| rest.trim_end_matches(is_number)).trim_start_matches(is_number)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_dose_is_no_part_of_a_substance_but_the_number_of_a_protein_is() {
        let names = ["statin_1uM", "statin 0.5 uM", "05HC", "IL6", "IGF1", "Ang"];
        assert_eq!(names.map(super::substance), ["statin", "statin", "HC", "IL6", "IGF1", "Ang"]);
    }
}
