//! The perturbations that are worth a look, from the simplest on.
//!
//! A cue is *active* if it lies upstream of a readout on which the behaviours may differ. Adding an
//! *idle* cue to a perturbation changes no difference and only makes it dearer, so that pays only
//! when the plainer versions are done already, or are all needed for redundancy. A perturbation
//! with `j` idle cues has `2^j - 1` plainer versions, which bounds how many it can usefully have.

use itertools::{Either, Itertools};
use rustc_hash::FxHashSet;

use super::{Candidates, Error, MAX_CANDIDATES, Options};
use crate::model::{Catalog, Cue, Family, Perturbation, Setup};

/// Experiments that are done. Two count as the same if they differ only in cues that no clause of
/// the catalog mentions, which are those that the prior lacks.
#[derive(Clone, Debug)]
pub struct Done<'a> {
    setup: &'a Setup,
    known: Vec<bool>,
    perturbations: FxHashSet<Perturbation>,
}

impl<'a> Done<'a> {
    /// Records `perturbations` of `setup` as done.
    pub fn new(catalog: &Catalog, setup: &'a Setup, perturbations: &[Perturbation]) -> Self {
        let mentioned = catalog.mentioned(catalog.ids());
        let known =
            |cue| catalog.names().get(setup.cue_name(cue)).is_some_and(|species| mentioned[species.index()]);
        let mut done =
            Self { setup, known: setup.cues().map(known).collect(), perturbations: FxHashSet::default() };
        done.perturbations = perturbations.iter().map(|perturbation| done.known_part(perturbation)).collect();
        done
    }

    fn known_part(&self, perturbation: &Perturbation) -> Perturbation {
        self.setup.perturbation(perturbation.present().filter(|cue| self.known[cue.index()]))
    }

    /// Whether `perturbation` would repeat an experiment.
    pub fn contains(&self, perturbation: &Perturbation) -> bool {
        !self.perturbations.is_empty() && self.perturbations.contains(&self.known_part(perturbation))
    }
}

/// The most cues of each kind in one perturbation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CueLimits {
    /// The most stimuli.
    pub stimuli: usize,
    /// The most inhibitors.
    pub inhibitors: usize,
}

impl CueLimits {
    pub(crate) const MAX_PERTURBATIONS: usize = 1_000_000;

    /// Every perturbation of `cues` within the limits, fewest cues first, unless they pass a million.
    pub fn list(self, setup: &Setup, cues: impl Iterator<Item = Cue>) -> Option<Vec<Perturbation>> {
        let (stimuli, inhibitors): (Vec<_>, Vec<_>) = cues.partition(|&cue| setup.is_stimulus(cue));
        let [stimuli, inhibitors] =
            [(stimuli, self.stimuli), (inhibitors, self.inhibitors)].map(|(cues, most)| {
                let subsets = cues.into_iter().powerset().take_while(|subset| subset.len() <= most);
                subsets.take(Self::MAX_PERTURBATIONS + 1).collect_vec()
            });
        (stimuli.len().saturating_mul(inhibitors.len()) <= Self::MAX_PERTURBATIONS).then(|| {
            let pairs = stimuli.iter().cartesian_product(&inhibitors);
            let pairs = pairs.sorted_by_key(|(stimuli, inhibitors)| stimuli.len() + inhibitors.len());
            pairs.map(|(one, other)| setup.perturbation(one.iter().chain(other).copied())).collect()
        })
    }
}

/// Sorts perturbations by their number of cues and then by name, so that the order of the columns in a
/// file decides no tie.
pub(crate) fn name_order<'a>(setup: &'a Setup, perturbation: &Perturbation) -> impl Ord + use<'a> {
    let names = perturbation.present().map(|cue| (!setup.is_stimulus(cue), setup.cue_name(cue)));
    let names = names.sorted_unstable().collect_vec();
    (names.len(), names)
}

/// The candidates of one problem.
pub(super) struct Space<'a> {
    setup: &'a Setup,
    candidates: &'a Candidates,
    done: Done<'a>,
    /// Active stimuli, idle stimuli, active inhibitors and idle inhibitors.
    pools: [Vec<Cue>; 4],
    /// How many cues a perturbation may take from each pool.
    shapes: Vec<[usize; 4]>,
    /// How many perturbations there are before the lab's rules and those done are applied.
    pub size: usize,
}

impl<'a> Space<'a> {
    pub fn new(
        family: &Family,
        setup: &'a Setup,
        active: &[bool],
        candidates: &'a Candidates,
        options: &Options,
    ) -> Result<Self, Error> {
        let done = Done::new(&family.catalog, setup, &candidates.done);
        let mut space =
            Self { setup, candidates, done, pools: Default::default(), shapes: Vec::new(), size: 0 };
        if let Some(list) = &candidates.list {
            space.size = list.len();
            return Ok(space);
        }
        let cues = if options.is_relaxed() { family.cues_in_use(setup) } else { setup.cues().collect() };
        let available = cues.into_iter().filter(|cue| !candidates.lab.unavailable.contains(cue));
        for cue in available.sorted_by_key(|&cue| setup.cue_name(cue)) {
            space.pools[2 * usize::from(!setup.is_stimulus(cue)) + usize::from(!active[cue.index()])]
                .push(cue);
        }

        // Some plainer versions may be done, each with or without the cues that the prior lacks.
        let active_part =
            |done: &Perturbation| done.present().filter(|cue| active[cue.index()]).collect_vec();
        let done_alike =
            space.done.perturbations.iter().map(active_part).counts().into_values().max().unwrap_or(0);
        let most_idle = (done_alike + 1).saturating_mul(options.betters_needed()).ilog2() as usize;

        let sizes = space.pools.each_ref().map(Vec::len);
        let limits =
            [candidates.max_stimuli, candidates.max_inhibitors].map(|limit| limit.unwrap_or(usize::MAX));
        let kinds = [0, 1].map(|kind| {
            let ranges = (0..=sizes[2 * kind].min(limits[kind]))
                .cartesian_product(0..=sizes[2 * kind + 1].min(most_idle));
            ranges.filter(|(active, idle)| active + idle <= limits[kind]).collect_vec()
        });
        let ways = |size: usize, taken: usize| {
            (0..taken).fold(1.0, |ways, step| ways * (size - step) as f64 / (step + 1) as f64)
        };
        let mut size = 0.0;
        for (&(a, b), &(c, d)) in
            kinds[0].iter().cartesian_product(&kinds[1]).filter(|(one, other)| one.1 + other.1 <= most_idle)
        {
            let shape = [a, b, c, d];
            size += sizes.iter().zip(shape).map(|(&size, taken)| ways(size, taken)).product::<f64>();
            if size > MAX_CANDIDATES as f64 {
                return Err(Error::TooManyCandidates { stimuli: sizes[0], inhibitors: sizes[2] });
            }
            space.shapes.push(shape);
        }
        space.shapes.sort_by_key(|shape| (shape.iter().sum::<usize>(), shape[1] + shape[3]));
        space.size = size as usize;
        Ok(space)
    }

    /// Every perturbation, allowed or not.
    pub fn iter(&self) -> impl Iterator<Item = Perturbation> {
        match &self.candidates.list {
            Some(list) => Either::Left(
                list.iter().sorted_by_cached_key(|one| name_order(self.setup, one)).dedup().cloned(),
            ),
            None => Either::Right(self.shapes.iter().flat_map(|shape| self.with_shape(*shape))),
        }
    }

    pub fn allows(&self, perturbation: &Perturbation) -> bool {
        self.candidates.lab.allows(perturbation) && !self.done.contains(perturbation)
    }

    /// Counts like an odometer whose wheels are the choices from each pool.
    fn with_shape(&self, shape: [usize; 4]) -> impl Iterator<Item = Perturbation> {
        let mut choices = Some(shape.map(|taken| (0..taken).collect_vec()));
        std::iter::from_fn(move || {
            let wheels = choices.as_mut()?;
            let taken = wheels.iter().zip(&self.pools);
            let cues = taken.flat_map(|(choice, pool)| choice.iter().map(|&index| pool[index]));
            let perturbation = self.setup.perturbation(cues);
            if !wheels.iter_mut().zip(&self.pools).rev().any(|(choice, pool)| advance(choice, pool.len())) {
                choices = None;
            }
            Some(perturbation)
        })
    }
}

/// Moves `choice` to the next combination out of `size`, or back to the first, which gives false.
fn advance(choice: &mut [usize], size: usize) -> bool {
    let movable = (0..choice.len()).rfind(|&place| choice[place] + choice.len() < size + place);
    let (place, value) = movable.map_or((0, 0), |place| (place, choice[place] + 1));
    choice[place..].iter_mut().zip(value..).for_each(|(slot, value)| *slot = value);
    movable.is_some()
}
