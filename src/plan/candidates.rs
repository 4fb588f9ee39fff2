//! The experiments that are weighed, and the conditions whose predictions they are to improve.

use itertools::Itertools;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::bench::Bench;
use super::{Experiment, Options};
use crate::design::{Candidates, name_order};
use crate::ensemble::Ensemble;
use crate::model::Perturbation;
use crate::random::{Random, stream};

/// Candidates times their times and readouts are at most this many, which bounds time and memory.
const MOST_VALUES: usize = 24_000;
/// However many readouts and times there are, so many perturbations are weighed.
const LEAST_CANDIDATES: usize = 128;
/// The most conditions whose predictions stand for all.
const TARGETS: usize = 96;
/// An inhibitor is idle if it switches a readout in less than this share of the networks. Basal activity alone gives some.
const IDLE_INHIBITOR: f64 = 0.2;
/// The same for a stimulus. One that did nothing alone may act with another, which few networks foresee.
const IDLE_STIMULUS: f64 = 0.03;
/// No cue is idle that is expected to shift a readout by this many times its noise.
const LEAST_SHIFT: f64 = 1.5;

pub(super) struct Pool {
    /// Each candidate at each time, the simplest first.
    pub open: Vec<Experiment>,
    /// A sample of all that could be asked of the model.
    pub targets: Vec<Experiment>,
}

impl Pool {
    pub fn new(ensemble: &Ensemble, bench: &Bench<'_>, options: &Options) -> Self {
        let (times, random) = (ensemble.response_times(), &mut stream(options.seed, []));
        let most = (MOST_VALUES / (times.len() * bench.setup.readouts().len())).max(LEAST_CANDIDATES);
        let most = most.max(options.count.unwrap_or(0));
        let at_all_times =
            |all: Vec<Perturbation>| all.into_iter().cartesian_product(times.iter().copied()).collect_vec();
        let Candidates { list, done, lab, .. } = &options.candidates;
        let mut allowed = list
            .as_ref()
            .map_or_else(|| combinations(bench, options, most, random), |list| listed(bench, list));

        let mut targets =
            at_all_times(sample(bench, [&allowed[..], &bench.earlier].concat(), TARGETS, random));
        targets.shuffle(random);
        targets.truncate(TARGETS);

        let done: FxHashSet<_> = done.iter().map(|done| bench.chosen(done).collect_vec()).collect();
        allowed.retain(|candidate| {
            lab.allows(candidate) && !done.contains(&bench.chosen(candidate).collect_vec())
        });
        let allowed = sample(bench, allowed, most, random);
        // Whoever gives a list has judged its rows, and one can only make way for a simpler one of the list.
        let on_list: FxHashSet<_> = allowed.iter().cloned().collect();
        let open = without_idle(ensemble, bench, at_all_times(allowed), |simpler| {
            list.is_none() || on_list.contains(simpler)
        });
        Self { open, targets }
    }
}

/// At most `most` of `all`, the simplest first. The order in which they came does not matter.
fn sample(
    bench: &Bench<'_>,
    mut all: Vec<Perturbation>,
    most: usize,
    random: &mut Random,
) -> Vec<Perturbation> {
    all.sort_by_cached_key(|one| name_order(bench.setup, one));
    all.dedup();
    let mut kept = rand::seq::index::sample(random, all.len(), most.min(all.len())).into_vec();
    kept.sort_unstable();
    kept.into_iter().map(|index| all[index].clone()).collect()
}

/// The rows of `list`, with what every sample had if the list is silent on it.
fn listed(bench: &Bench<'_>, list: &[Perturbation]) -> Vec<Perturbation> {
    let unmentioned =
        bench.held.iter().copied().filter(|&cue| !list.iter().any(|row| row.has(cue))).collect_vec();
    list.iter()
        .map(|row| bench.setup.perturbation(row.present().chain(unmentioned.iter().copied())))
        .collect()
}

/// The perturbations within the limits. If they are more than `most`, the larger ones are sampled.
fn combinations(bench: &Bench<'_>, options: &Options, most: usize, random: &mut Random) -> Vec<Perturbation> {
    let Candidates { max_stimuli, max_inhibitors, lab, .. } = &options.candidates;
    let one_more = |count: fn([usize; 2]) -> usize| {
        bench.earlier.iter().map(|done| count(bench.counts(done))).max().unwrap_or(0) + 1
    };
    let most_stimuli = max_stimuli.unwrap_or_else(|| one_more(|[stimuli, _]| stimuli));
    let most_inhibitors = max_inhibitors.unwrap_or_else(|| one_more(|[_, inhibitors]| inhibitors));
    let largest = match max_stimuli.or(*max_inhibitors) {
        Some(_) => most_stimuli.saturating_add(most_inhibitors),
        None => one_more(|[stimuli, inhibitors]| stimuli + inhibitors),
    };
    let setup = bench.setup;
    let cues = setup.cues().filter(|cue| !bench.background.contains(cue));
    let cues = cues.sorted_by_key(|&cue| (setup.cue_name(cue), setup.is_stimulus(cue))).collect_vec();

    let mut level = vec![bench.apply([])];
    let mut all = level.clone();
    for sizes_left in (1..=largest.min(cues.len())).rev() {
        let larger = level.iter().flat_map(|smaller| {
            let [stimuli, inhibitors] = bench.counts(smaller);
            let has_room = move |cue| {
                if setup.is_stimulus(cue) { stimuli < most_stimuli } else { inhibitors < most_inhibitors }
            };
            cues.iter()
                .filter(move |&&cue| {
                    has_room(cue) && smaller.present().all(|own| own != cue && !bench.are_doses(own, cue))
                })
                .map(move |&cue| (smaller, cue))
        });
        let (mut larger, share) = (larger.collect_vec(), ((most - all.len().min(most)) / sizes_left).max(1));
        larger.shuffle(random);
        let larger = larger.into_iter().map(|(smaller, cue)| bench.apply(smaller.present().chain([cue])));
        level = larger.filter(|one| lab.allows(one)).unique().take(share).collect();
        all.extend_from_slice(&level);
    }
    all
}

/// Those of `experiments` that have no idle cue, such as an inhibitor with nothing to inhibit.
/// One stays all the same unless the perturbation without that cue `is_allowed`.
fn without_idle(
    ensemble: &Ensemble,
    bench: &Bench<'_>,
    experiments: Vec<Experiment>,
    is_allowed: impl Fn(&Perturbation) -> bool,
) -> Vec<Experiment> {
    let (mut rows, mut whole, mut simpler) = (Vec::new(), Vec::new(), Vec::new());
    for (row, (perturbation, time)) in experiments.iter().enumerate() {
        // A new stimulus by itself is the way to learn whether it does anything.
        if bench.counts(perturbation) == [1, 0] && !ensemble.untested(perturbation).is_empty() {
            continue;
        }
        for cue in bench.chosen(perturbation) {
            let without = bench.apply(perturbation.present().filter(|&other| other != cue));
            if is_allowed(&without) {
                rows.push((row, if bench.setup.is_stimulus(cue) { IDLE_STIMULUS } else { IDLE_INHIBITOR }));
                whole.push((perturbation.clone(), *time));
                simpler.push((without, *time));
            }
        }
    }
    let contrasts = rows.into_iter().zip(ensemble.contrasts([&whole, &simpler]));
    let idle: FxHashSet<_> = contrasts
        .filter(|&((_, least), own)| own.switching < least && own.shift < LEAST_SHIFT)
        .map(|((row, _), _)| row)
        .collect();
    experiments
        .into_iter()
        .enumerate()
        .filter(|(row, _)| !idle.contains(row))
        .map(|(_, experiment)| experiment)
        .collect()
}
