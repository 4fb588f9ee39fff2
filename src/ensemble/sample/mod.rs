//! Markov chain Monte Carlo over networks, levels, graded effects and noise together.
//!
//! A sweep takes many steps of the [`Walk`] over networks, and then resamples each readout's effects
//! and noise. The steps are judged with all coefficients integrated out, so a new edge competes on
//! equal terms with the graded effects that have stood in for it so far.

mod readout;
mod regression;
mod shrinkage;
mod space;
mod terms;
#[cfg(test)]
mod tests;
mod walk;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use rand::RngExt;

pub(crate) use space::Space;

use super::Error;
use super::draft::accept;
use super::member::Member;
use super::observations::{Observations, Series};
use super::signals::{Inhibition, Signals};
use crate::bits::{common, count, ones};
use crate::model::{Cue, Species};
use crate::random::{Random, stream};
use crate::{Context, Outcome};
use readout::{MAX_CUE_EFFECTS, Readout, Source};
use shrinkage::Shrinkage;
use terms::{SLOTS, Urn};
use walk::{Likelihood, Walk};

/// The steps of the walk in a sweep, for each species that has a rule.
const STEPS_PER_SPECIES: usize = 4;
/// After each so many readouts that a step changes, it is judged on what exceeds this many nats.
const EARLY_READOUTS: usize = 2;
const EARLY_MARGIN: f64 = 40.0;
/// The share of the burn-in in which there are no terms yet, so that the network has first pick.
const HEAD_START: f64 = 0.2;

/// A cue that was never applied may act like any one of its kind that was. That it is like none of
/// them counts as so many of those.
const UNLIKE_ANY: usize = 2;

/// How long to sample. It does not depend on the clock or the threads, so neither does the result.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub chains: usize,
    /// The sweeps of a chain before its first member, and between two.
    pub burn_in: usize,
    pub thinning: usize,
    /// The members from each chain.
    pub members: usize,
}

/// The rows that a model learns from.
pub(super) struct Training<'a> {
    pub space: &'a Space,
    pub observations: &'a Observations,
    /// For each readout.
    pub series: Vec<Option<Series>>,
    rows: Vec<usize>,
    /// The cues that are present in some of the rows and absent in others, the commonest first.
    varied: Vec<Cue>,
    /// The cues that are in none of them.
    unapplied: Vec<Cue>,
}

impl<'a> Training<'a> {
    pub fn new(space: &'a Space, observations: &'a Observations, rows: &[u64]) -> Self {
        let uses = |cue: &Cue| count(common(observations.layout.batch.row(*cue), rows));
        let (all, cues) = (ones(rows.iter().copied()).collect_vec(), observations.cues.iter().copied());
        let varied = cues.clone().filter(|cue| (1..all.len()).contains(&uses(cue)));
        Self {
            space,
            observations,
            series: observations.series(rows),
            varied: varied.sorted_by_key(|cue| std::cmp::Reverse(uses(cue))).collect(),
            unapplied: cues.filter(|cue| uses(cue) == 0).collect(),
            rows: all,
        }
    }

    /// Draws members, chain after chain. After a stop there are fewer, and they may not have settled.
    pub fn sample(
        &self,
        effort: Effort,
        seed: u64,
        context: &Context,
    ) -> Result<Outcome<Vec<Member>>, Error> {
        let chains = context.map(0..effort.chains, |number| {
            let (mut chain, mut members) = (Chain::new(self, stream(seed, [number]))?, Vec::new());
            for sweep in 1..=effort.burn_in + effort.members * effort.thinning {
                if context.check().is_err() && (number, sweep) != (0, 1) {
                    members.extend((sweep > 1 && members.is_empty()).then(|| chain.member()));
                    break;
                }
                chain.sweep(Some(sweep).filter(|&sweep| sweep as f64 > HEAD_START * effort.burn_in as f64));
                if sweep > effort.burn_in && (sweep - effort.burn_in).is_multiple_of(effort.thinning) {
                    members.push(chain.member());
                }
            }
            Ok::<_, Error>(members)
        });
        let members: Vec<Member> = chains.into_iter().flatten_ok().try_collect()?;
        let is_whole = members.len() == effort.chains * effort.members;
        Ok(Outcome::new(members, is_whole))
    }

    fn cues_with_effects(&self) -> &[Cue] {
        &self.varied[..self.varied.len().min(MAX_CUE_EFFECTS)]
    }
}

/// The readouts of a chain, which are the likelihood of its walk.
struct Readouts<'a> {
    all: Vec<Readout<'a>>,
    urn: Urn<'a>,
    /// For each species, its position in `all`.
    of_species: Vec<Option<usize>>,
    /// The gains under the step that is being judged.
    proposed: Vec<(usize, f64)>,
}

impl Likelihood for Readouts<'_> {
    fn change(&mut self, signals: &Signals<'_>, touched: &FixedBitSet, random: &mut Random) -> Option<f64> {
        self.proposed.clear();
        let mut change = 0.0_f64;
        for (species, position) in
            touched.ones().filter_map(|species| Some((species, self.of_species[species]?)))
        {
            let (readout, signal) = (&mut self.all[position], signals.measured(Species::new(species)));
            if readout.tells_apart(signal) {
                // Most steps with a wide effect are hopeless, and the first readouts show it. What is
                // judged here is left out of the rest, so the posterior stays exact (delayed acceptance).
                if !self.proposed.is_empty() && self.proposed.len().is_multiple_of(EARLY_READOUTS) {
                    let excess = change - change.clamp(-EARLY_MARGIN, EARLY_MARGIN);
                    change -= accept(excess, random).then_some(excess)?;
                }
                let gain = readout.gain_of(signal, &self.urn.slots[position]);
                change += gain - readout.gain;
                self.proposed.push((position, gain));
            }
        }
        Some(change)
    }

    fn keep(&mut self, signals: &Signals<'_>, touched: &FixedBitSet) {
        self.proposed.iter().for_each(|&(position, gain)| self.all[position].gain = gain);
        for (species, position) in
            touched.ones().filter_map(|species| Some((species, self.of_species[species]?)))
        {
            self.all[position].signal.copy_from_slice(signals.measured(Species::new(species)));
        }
    }
}

struct Chain<'a> {
    training: &'a Training<'a>,
    walk: Walk<'a>,
    readouts: Readouts<'a>,
    shrinkage: Shrinkage,
    random: Random,
}

impl<'a> Chain<'a> {
    fn new(training: &'a Training<'a>, mut random: Random) -> Result<Self, Error> {
        let Training { space, observations, .. } = training;
        let layout = &observations.layout;
        let walk = Walk::new(space, &layout.batch, &mut random).ok_or_else(|| space.contradiction())?;
        let (mut all, mut of_species) = (Vec::new(), vec![None; space.frame.roles.len()]);
        for &readout in &observations.readouts {
            if let Some(series) = &training.series[readout] {
                let species = space.frame.readouts[readout];
                of_species[species.index()] = Some(all.len());
                all.push(Readout::new(series, layout, walk.draft.signals.measured(species)));
            }
        }
        let slots = vec![[None; SLOTS]; all.len()];
        let urn = Urn { slots, cues: &training.varied, rows: &training.rows, times: layout.time_count() };
        let readouts = Readouts { all, urn, of_species, proposed: Vec::new() };
        Ok(Self {
            training,
            walk,
            readouts,
            shrinkage: Shrinkage::new(training.cues_with_effects().len()),
            random,
        })
    }

    /// `turn` says which slots for terms are visited.
    fn sweep(&mut self, turn: Option<usize>) {
        let Self { training, walk, readouts, shrinkage, random } = self;
        for (readout, slots) in readouts.all.iter_mut().zip(&readouts.urn.slots) {
            readout.prepare(training.cues_with_effects(), shrinkage, slots);
        }
        for _ in 0..STEPS_PER_SPECIES * training.space.free.len().max(1) {
            walk.step(readouts, random);
        }
        training.space.free.iter().for_each(|&target| walk.exchange_missing(target, readouts, random));
        for (position, readout) in readouts.all.iter_mut().enumerate() {
            readout.resample(&mut readouts.urn, position, turn, random);
        }
        shrinkage
            .update(&readouts.all.iter().map(|readout| readout.effects.as_slice()).collect_vec(), random);
    }

    fn member(&mut self) -> Member {
        let (sources, seed) = (self.sources_of_effects(), self.random.random());
        let (space, Readouts { all, urn, of_species, .. }) = (self.training.space, &self.readouts);
        let measured = of_species.iter().positions(Option::is_some).map(Species::new);
        let required =
            space.requirements.iter().flat_map(|required| &required.clauses).map(|clause| clause.target);
        let clauses = self.walk.clauses(measured.chain(required));
        let inhibitions = space
            .inhibited
            .iter()
            .map(|&species| (species, self.walk.draft.signals.inhibitions[species.index()]));
        let responses = space.frame.readouts.iter().map(|species| {
            of_species[species.index()]
                .map(|at| all[at].response(&sources, &urn.slots[at], stream(seed, [at])))
        });
        Member {
            edges: space.draw_edges(&clauses, &mut self.random),
            missing: space.missing_edges(&clauses),
            inhibitions: inhibitions.filter(|&(_, kind)| kind != Inhibition::Full).collect(),
            responses: responses.collect(),
            clauses,
        }
    }

    /// For each cue, where its graded effects come from.
    fn sources_of_effects(&mut self) -> Vec<(Cue, Source)> {
        let (setup, known) = (&self.training.observations.setup, self.training.cues_with_effects());
        let sources = self.training.observations.cues.iter().map(|&cue| {
            if !self.training.unapplied.contains(&cue) {
                return (cue, known.iter().position(|&own| own == cue).map_or(Source::None, Source::Own));
            }
            let alike = known.iter().positions(|&other| setup.is_stimulus(other) == setup.is_stimulus(cue));
            let choices = alike.map(Some).chain([None; UNLIKE_ANY]).collect_vec();
            (cue, Source::Unknown(choices[self.random.random_range(0..choices.len())]))
        });
        sources.collect()
    }
}
