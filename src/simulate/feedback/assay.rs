//! Finding the level of a readout with no more work than it needs.
//!
//! Spreading decides most values outright. The others get a *glance*: one sample of the species
//! that can sway them. Where that leaves the level in doubt, it is *confirmed*: the sample is
//! doubled until the doubt is gone, the cap is reached, or an exact solution has become the cheaper
//! way.

use super::cone::Cone;
use super::draws::{Draws, Scratch, Updates};
use super::lanes::LANES;
use super::levels::{Bins, Levels, Verdicts};
use super::panel::{Knowledge, Panel, cases};
use super::repertoire::Repertoire;
use super::rounds::Block;
use super::{Error, MAX_REPLICATES, MAX_ROUNDS, default_rounds, exact, within};
use crate::model::feedback::Conditions;
use crate::{Context, Stopped};

/// How values are found and compared.
#[derive(Clone, Debug, PartialEq)]
pub struct Scoring {
    /// The first sample of a value that spreading leaves open, rounded up to a multiple of 512.
    pub replicates: usize,
    /// A value whose level is in doubt is sampled further, up to this many replicates.
    pub max_replicates: usize,
    /// The rounds in a replicate, or `None` for [`default_rounds`].
    pub rounds: Option<usize>,
    /// The seed of all random draws.
    pub seed: u64,
    /// The edges between the levels.
    pub bins: Bins,
}

impl Default for Scoring {
    fn default() -> Self {
        Self { replicates: 100, max_replicates: 65_536, rounds: None, seed: 0, bins: Bins::default() }
    }
}

/// How a value was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// The held values decide it, in any order of updates.
    Spreading,
    /// Its probability was computed.
    Exact,
    /// It is the share of this many replicates.
    Sample(usize),
}

/// The value of one readout in one condition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The probability that it ends on, or an estimate of that.
    pub value: f64,
    /// The levels that the true value may have.
    pub levels: Levels,
    /// How it was found.
    pub evidence: Evidence,
}

/// How hard to try for a value that spreading leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// One sample.
    Glance,
    /// Until the level is decided, or the cap is reached.
    Confirm,
    /// The same, but exactly wherever that is possible, since a person will read the value.
    Report,
}

/// A network under a panel of conditions.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub panel: &'a Panel,
    pub choices: &'a [u32],
    pub knowledge: &'a Knowledge,
}

/// Networks, and the settings and draws with which they are all read.
pub(crate) struct Assay {
    pub repertoire: Repertoire,
    pub bins: Bins,
    pub rounds: usize,
    draws: Draws,
    /// The growing samples: how many blocks each has, and what its counts show.
    samples: Vec<(usize, Verdicts)>,
}

impl Assay {
    pub fn new(repertoire: Repertoire, scoring: &Scoring) -> Result<Self, Error> {
        let rounds =
            within("rounds", scoring.rounds.unwrap_or(default_rounds(repertoire.species())), MAX_ROUNDS)?;
        let blocks =
            |replicates| within("replicates", replicates, MAX_REPLICATES).map(|count| count.div_ceil(LANES));
        let (first, cap) = (blocks(scoring.replicates)?, blocks(scoring.max_replicates)?);
        let sizes = std::iter::successors(Some(first), |&size| (size < cap).then(|| cap.min(2 * size)));
        Ok(Self {
            draws: Draws::new(&repertoire, Updates::Asynchronous, scoring.seed, rounds, cap.max(first)),
            samples: sizes.map(|size| (size, Verdicts::new(&scoring.bins, (size * LANES) as u64))).collect(),
            bins: scoring.bins,
            rounds,
            repertoire,
        })
    }

    pub fn panels(&self, conditions: &Conditions) -> Vec<Panel> {
        Panel::all(&self.repertoire, conditions, &self.bins, self.rounds)
    }

    /// A place to work, for one thread.
    pub fn bench<'a>(&'a self, context: &'a Context) -> Bench<'a> {
        let (cone, block, scratch, counts, knowledge) = Default::default();
        Bench { assay: self, context, cone, block, scratch, counts, knowledge, rounds_run: 0 }
    }

    fn certain(&self, value: f64, evidence: Evidence) -> Reading {
        Reading { value, levels: self.bins.level(value).into(), evidence }
    }
}

/// Takes readings, reusing its memory from one to the next.
pub(crate) struct Bench<'a> {
    assay: &'a Assay,
    context: &'a Context,
    cone: Cone<'a>,
    block: Block,
    scratch: Scratch,
    /// The readouts being sampled, each with the replicates in which it ended on.
    counts: Vec<(usize, u64)>,
    knowledge: Knowledge,
    /// The work done so far, in rounds on a block.
    pub rounds_run: u64,
}

impl Bench<'_> {
    /// Reads the whole network `choices` in the cases that are `wanted` of each readout, and calls
    /// `visit` with the case, the readout and the reading.
    pub fn read(
        &mut self,
        panel: &Panel,
        choices: &[u32],
        wanted: impl Fn(usize) -> u64,
        effort: Effort,
        mut visit: impl FnMut(usize, usize, Reading),
    ) -> Result<(), Stopped> {
        let assay = self.assay;
        let mut knowledge = std::mem::take(&mut self.knowledge);
        knowledge.reset(&assay.repertoire, panel);
        knowledge.spread(&assay.repertoire, panel, choices);
        let mut open_cases = 0;
        for (index, readout) in panel.readouts.iter().enumerate() {
            let truth = knowledge.truths[readout.species];
            open_cases |= wanted(index) & !truth.known();
            for case in cases(wanted(index) & truth.known()) {
                visit(case, index, assay.certain((truth.on >> case & 1) as f64, Evidence::Spreading));
            }
        }
        for &species in assay.repertoire.regulated.iter().filter(|_| open_cases != 0) {
            knowledge.connect(&assay.repertoire, panel, species, choices[species]);
        }

        let subject = Subject { panel, choices, knowledge: &knowledge };
        let open = |index: usize| wanted(index) & !knowledge.truths[panel.readouts[index].species].known();
        let mut doubtful = Vec::new();
        for case in cases(open_cases) {
            self.glance(subject, case, open, |index, reading| match effort {
                Effort::Confirm if !reading.levels.is_decided() => doubtful.push((case, index)),
                Effort::Report => doubtful.push((case, index)),
                _ => visit(case, index, reading),
            })?;
        }
        for (case, index) in doubtful {
            visit(case, index, self.confirm(subject, case, index, effort)?);
        }
        self.knowledge = knowledge;
        Ok(())
    }

    /// Samples together all the readouts for which `case` is `due`.
    pub fn glance(
        &mut self,
        subject: Subject,
        case: usize,
        due: impl Fn(usize) -> u64,
        mut visit: impl FnMut(usize, Reading),
    ) -> Result<(), Stopped> {
        self.prepare(
            subject,
            case,
            (0..subject.panel.readouts.len()).filter(|&index| due(index) >> case & 1 == 1),
        );
        let (blocks, verdicts) = &self.assay.samples[0];
        self.sample(subject.panel, case, 0..*blocks)?;
        self.counts
            .iter()
            .for_each(|&(index, count)| visit(index, sampled(count, *blocks, verdicts.levels(count))));
        Ok(())
    }

    /// Reads one readout as closely as its level needs.
    pub fn confirm(
        &mut self,
        subject: Subject,
        case: usize,
        index: usize,
        effort: Effort,
    ) -> Result<Reading, Stopped> {
        let assay = self.assay;
        self.prepare(subject, case, std::iter::once(index));
        let price = exact::price(&assay.repertoire, &self.cone);
        let mut reading = Reading { value: 0.5, levels: Levels::ANY, evidence: Evidence::Sample(0) };
        let mut done = 0;
        for (blocks, verdicts) in &assay.samples {
            if price.is_some_and(|price| effort == Effort::Report || price <= *blocks) {
                break;
            }
            self.sample(subject.panel, case, std::mem::replace(&mut done, *blocks)..*blocks)?;
            let count = self.counts[0].1;
            reading = sampled(
                count,
                *blocks,
                verdicts.levels(count).shared(reading.levels).unwrap_or(reading.levels),
            );
            if reading.levels.is_decided() {
                return Ok(reading);
            }
        }
        if price.is_none() {
            return Ok(reading);
        }
        let readout = subject.panel.readouts[index].species;
        let value = exact::solve(
            &assay.repertoire,
            (subject.panel, case),
            &self.cone,
            readout,
            assay.rounds,
            self.context,
        )?;
        Ok(assay.certain(value, Evidence::Exact))
    }

    fn prepare(&mut self, subject: Subject, case: usize, readouts: impl Iterator<Item = usize>) {
        self.counts.clear();
        self.counts.extend(readouts.map(|index| (index, 0)));
        let species = self.counts.iter().map(|&(index, _)| subject.panel.readouts[index].species);
        self.cone.trace(&self.assay.repertoire, subject, case, species);
    }

    /// Runs `blocks` on the cone, and adds their outcomes to the counts.
    fn sample(&mut self, panel: &Panel, case: usize, blocks: std::ops::Range<usize>) -> Result<(), Stopped> {
        let Assay { repertoire, draws, rounds, .. } = self.assay;
        for number in blocks {
            let mut stream = draws.block(number, &mut self.scratch);
            self.block.start(repertoire, panel, case, stream.starts());
            for _ in 0..*rounds {
                self.rounds_run += 1;
                if self.rounds_run.is_multiple_of(256) {
                    self.context.check()?;
                }
                if !self.block.advance(repertoire, &self.cone, stream.round()) {
                    break;
                }
            }
            for (index, count) in &mut self.counts {
                *count += self.block.on(panel.readouts[*index].species).count();
            }
        }
        Ok(())
    }
}

fn sampled(count: u64, blocks: usize, levels: Levels) -> Reading {
    let replicates = blocks * LANES;
    Reading { value: count as f64 / replicates as f64, levels, evidence: Evidence::Sample(replicates) }
}
