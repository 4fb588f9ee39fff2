//! Telling tied networks apart: their responses to every experiment that could be done.
//!
//! A response is a level, or a range of levels where sampling cannot decide. Two networks differ
//! only where their ranges do not meet. Networks that differ nowhere share a behaviour, and the
//! table of responses goes to [`crate::design`] like that of any other dynamics.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::error::{Error, MAX_EXPERIMENTS, MAX_RESPONSES};
use crate::attractors::{self, Questions};
use crate::design::{self, Designs, Responses};
use crate::groups::group_by;
use crate::model::Species;
use crate::model::feedback::{Condition, Conditions, Ensemble, Model};
use crate::simulate::feedback::{self, Bins, CompiledRules, Effort, Levels, Panel, Sampler, Scorer, Scoring};
use crate::{Context, Outcome, Stopped};

/// What a network's response to an experiment is.
#[derive(Clone, Debug, PartialEq)]
pub enum Dynamics {
    /// The level of each readout after rounds in random order.
    Asynchronous(Scoring),
    /// The level of its mean over the minimal trap spaces.
    Attractors(Bins),
}

/// Which experiments could be done.
///
/// A candidate sets each input, which is a species that has a rule in no network and is held in
/// some condition. One that is held at the same value in every condition keeps that value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Holding {
    /// A candidate also holds up to this many other species, on or off.
    pub most: usize,
    /// The species that can be so held, or `None` for all.
    pub species: Option<Vec<Species>>,
}

impl Default for Holding {
    fn default() -> Self {
        Self { most: 2, species: None }
    }
}

impl Holding {
    /// Each candidate, with the fewest held species first.
    fn candidates(
        &self,
        models: &Ensemble,
        conditions: &Conditions,
    ) -> impl Iterator<Item = Vec<(Species, bool)>> {
        let (mut inputs, mut others) = (Vec::new(), Vec::new());
        for species in models.names().species() {
            let seen: Vec<_> = conditions.rows.iter().map(|row| row.holds(species)).unique().collect();
            let is_input =
                models.rules(species).all(|rule| rule.is_none()) && seen.iter().any(Option::is_some);
            match seen[..] {
                [Some(value)] if is_input => inputs.push(vec![(species, value)]),
                _ if is_input => inputs.push(vec![(species, false), (species, true)]),
                _ if self.species.as_ref().is_none_or(|allowed| allowed.contains(&species)) => {
                    others.push(vec![(species, false), (species, true)]);
                }
                _ => {}
            }
        }
        let sets = (0..=self.most.min(others.len()))
            .flat_map(move |size| others.clone().into_iter().combinations(size));
        sets.flat_map(move |held| inputs.clone().into_iter().chain(held).multi_cartesian_product())
    }
}

/// Networks grouped by how they respond.
#[derive(Clone, Debug, Serialize)]
pub struct Behaviors {
    /// The first network of each behaviour, weighted by all that share it.
    pub representatives: Ensemble,
    /// For each network, the number of its behaviour.
    pub membership: Vec<usize>,
    /// The experiments that were tried, with no expected values.
    pub candidates: Conditions,
    /// For each behaviour, its levels by candidate and then by readout.
    responses: Vec<Vec<Levels>>,
    /// For each candidate, how many species it holds besides the inputs, and how many it holds on.
    efforts: Vec<[u32; 2]>,
}

/// The figures of [`Behaviors`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BehaviorSummary {
    /// How many networks were grouped, in digits.
    pub networks: String,
    /// How many behaviours they show.
    pub behaviors: usize,
    /// How many experiments were tried.
    pub candidates: usize,
    /// How many responses are too near an edge for their level to be decided.
    pub undecided: usize,
    /// Whether no network is missing.
    pub complete: bool,
}

/// Groups `models` by their responses, in the readouts of `conditions`, to every candidate.
///
/// If it is stopped, the result covers the first of the models.
pub fn classify(
    models: &Ensemble,
    conditions: &Conditions,
    holding: &Holding,
    dynamics: &Dynamics,
    context: &Context,
) -> Result<Outcome<Behaviors>, Error> {
    let readouts = conditions.readouts.clone();
    if readouts.is_empty() {
        return Err(feedback::Error::NothingMeasured.into());
    }
    let most = MAX_EXPERIMENTS.min(MAX_RESPONSES / (models.len() * readouts.len()).max(1));
    if holding.candidates(models, conditions).nth(most).is_some() {
        return Err(Error::TooManyCandidates);
    }
    let condition = |held| Condition { held, expected: vec![None; readouts.len()], ..Condition::default() };
    let candidates =
        Conditions { rows: holding.candidates(models, conditions).map(condition).collect(), readouts };
    let (responses, membership) = match dynamics {
        Dynamics::Asynchronous(scoring) => {
            let frame = Model::new(models.names().clone());
            let scorer = Scorer::new(CompiledRules::new(&frame, |species| models.rules(species)), scoring)?;
            let respond = |member, panel: &_| Ok(respond(&scorer, panel, models.choices(member), context)?);
            group(models, &scorer.panels(&candidates), respond, context)?
        }
        Dynamics::Attractors(bins) => {
            let held = candidates.rows.iter().map(|row| row.held.clone()).collect_vec();
            let parts = held.chunks(512).map(|part| {
                let asked = (0..part.len()).cartesian_product(candidates.readouts.iter().copied());
                Questions::new(models.names().len(), part, asked)
            });
            let respond = |member, questions: &_| {
                let predictions = attractors::predict(&models.model(member), questions, context)?;
                Ok(predictions.into_iter().map(|value| bins.level(value).into()).collect())
            };
            group(models, &parts.collect_vec(), respond, context)?
        }
    };
    if membership.is_empty() {
        context.check()?;
    }

    let finished = membership.len() == models.len();
    let mut representatives = Ensemble::new(models.names().clone(), models.complete && finished);
    for members in group_by(0..membership.len(), |&member| membership[member]).into_values() {
        let weight = members.iter().map(|&member| models.weight(member)).fold(0, u64::saturating_add);
        representatives.push(weight, |species| models.rule(members[0], species));
    }
    let inputs = candidates.rows[0].held.len();
    let effort = |row: &Condition| {
        [row.held.len() - inputs, row.held.iter().filter(|(_, on)| *on).count()].map(|count| count as u32)
    };
    let efforts = candidates.rows.iter().map(effort).collect();
    Ok(Outcome::new(Behaviors { representatives, membership, candidates, responses, efforts }, finished))
}

/// The responses of each behaviour, and the behaviour of each network that was reached. `respond`
/// gives a network's levels under one of the `parts` into which the candidates are split.
fn group<P: Sync>(
    models: &Ensemble,
    parts: &[P],
    respond: impl Fn(usize, &P) -> Result<Vec<Levels>, Error> + Sync,
    context: &Context,
) -> Result<(Vec<Vec<Levels>>, Vec<usize>), Error> {
    // Networks are read a batch at a time, so that only distinct responses are kept.
    let (mut responses, mut membership, mut met) = (Vec::new(), Vec::new(), FxHashMap::default());
    let size = (4096 / parts.len()).max(1);
    for first in (0..models.len()).step_by(size) {
        context.report("simulating", format_args!("network {} of {}", first + 1, models.len()));
        let batch = (first..models.len().min(first + size)).cartesian_product(parts);
        let levels: Vec<_> =
            match context.map(batch, |(member, part)| respond(member, part)).into_iter().collect() {
                Err(_) if context.check().is_err() => break,
                levels => levels?,
            };
        for levels in levels.chunks(parts.len()).map(<[_]>::concat) {
            membership.push(*met.entry(levels).or_insert_with_key(|levels| join(&mut responses, levels)));
        }
    }
    Ok((responses, membership))
}

fn respond(
    scorer: &Scorer,
    panel: &Panel,
    choices: &[u32],
    context: &Context,
) -> Result<Vec<Levels>, Stopped> {
    context.check()?;
    let readouts = panel.readouts.len();
    let mut levels = vec![Levels::ANY; panel.cases.count_ones() as usize * readouts];
    Sampler::new(scorer, context).read(
        panel,
        choices,
        |_| panel.cases,
        Effort::Confirm,
        |case, readout, reading| {
            levels[case * readouts + readout] = reading.levels;
        },
    )?;
    Ok(levels)
}

/// The first of `behaviors` that `levels` do not differ from, or else a new one. Its ranges narrow
/// to what both allow.
fn join(behaviors: &mut Vec<Vec<Levels>>, levels: &[Levels]) -> usize {
    let meets =
        |known: &Vec<Levels>| known.iter().zip(levels).all(|(known, &new)| known.shared(new).is_some());
    let Some(number) = behaviors.iter().position(meets) else {
        behaviors.push(levels.to_vec());
        return behaviors.len() - 1;
    };
    behaviors[number]
        .iter_mut()
        .zip(levels)
        .for_each(|(known, &new)| *known = known.shared(new).unwrap_or(*known));
    number
}

impl Behaviors {
    /// The levels of the readouts, for one behaviour under one candidate.
    pub fn levels(&self, behavior: usize, candidate: usize) -> &[Levels] {
        let readouts = self.candidates.readouts.len();
        &self.responses[behavior][candidate * readouts..][..readouts]
    }

    /// How many networks each behaviour has.
    pub fn weights(&self) -> Vec<u128> {
        (0..self.responses.len()).map(|behavior| self.representatives.weight(behavior).into()).collect()
    }

    /// Its figures.
    pub fn summary(&self) -> BehaviorSummary {
        BehaviorSummary {
            networks: self.weights().iter().sum::<u128>().to_string(),
            behaviors: self.responses.len(),
            candidates: self.candidates.rows.len(),
            undecided: self.responses.iter().flatten().filter(|levels| !levels.is_decided()).count(),
            complete: self.representatives.complete,
        }
    }

    /// The best designs for telling the behaviours apart, as numbers of candidates.
    pub fn design(
        &self,
        options: &design::Options,
        context: &Context,
    ) -> Result<Outcome<Designs<usize>>, design::Error> {
        Ok(self.responses(options, context)?.design(context))
    }

    /// The table that a design is made from. Among equally telling designs, those that hold fewer
    /// species win, and then those that hold fewer on. An undecided response separates nothing.
    pub fn responses(
        &self,
        options: &design::Options,
        context: &Context,
    ) -> Result<Responses<usize>, design::Error> {
        let mut table = Responses::new(&self.weights(), self.candidates.readouts.len(), options)?;
        for (candidate, &effort) in self.efforts.iter().enumerate() {
            if context.check().is_err() {
                table.cut_short();
                break;
            }
            table.add(candidate, effort, |behavior, readout| {
                let levels = self.levels(behavior, candidate)[readout];
                levels.is_decided().then_some(levels.low.index() as u8)
            });
        }
        Ok(table)
    }
}
