//! Finding the level of a readout with no more work than it needs.
//!
//! Spreading decides most values outright. The others are sampled, on just the species that can
//! sway them. While a level is in doubt the sample is doubled, until the cap is reached or an exact
//! solution has become the cheaper way. A search starts with an [estimate](super::estimate).

use std::ops::Range;

use super::cone::Cone;
use super::draws::{Draws, Scratch};
use super::exact;
use super::lanes::{LANES, Layout, QUARTERS};
use super::levels::{Confidence, Levels};
use super::panel::{Deductions, NetworkView, Panel};
use super::rounds::Block;
use super::scorer::{Evidence, Reading, Scorer};
use crate::bits::ones_in;
use crate::{Context, Stopped};

/// How hard to try for a value that spreading leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Until the level is decided, or the cap is reached.
    Confirm,
    /// The same, but giving up once the readings surely miss what is expected by more than this.
    Within(u32),
    /// As `Confirm`, but exactly wherever that is possible, since a person will read the value.
    Report,
}

/// A readout that is being sampled.
struct OpenReadout {
    index: usize,
    species: usize,
    /// The replicates so far in which it ended on, and the levels that they leave.
    count: u64,
    levels: Levels,
    /// What solving it exactly would cost, in blocks, once that has been asked.
    price: Option<usize>,
}

impl OpenReadout {
    fn reading(&self, blocks: usize) -> Reading {
        let replicates = blocks * LANES;
        Reading {
            value: self.count as f64 / replicates as f64,
            levels: self.levels,
            evidence: Evidence::Sample(replicates),
        }
    }
}

/// Takes readings on one thread, reusing its memory from one to the next.
pub(crate) struct Sampler<'a> {
    pub(super) scorer: &'a Scorer,
    context: &'a Context,
    pub(super) cone: Cone<'a>,
    pub(super) block: Block,
    scratch: Scratch,
    pending: Vec<OpenReadout>,
    pub(super) deduced: Deductions,
    /// In an estimate, the readouts with their counts in each quarter.
    pub(super) counts: Vec<(usize, [u64; QUARTERS])>,
    /// The work done so far, in rounds on a block.
    pub rounds_run: u64,
}

impl<'a> Sampler<'a> {
    pub fn new(scorer: &'a Scorer, context: &'a Context) -> Self {
        let (cone, block, scratch, pending, deduced, counts) = Default::default();
        Self { scorer, context, cone, block, scratch, pending, deduced, counts, rounds_run: 0 }
    }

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
        let scorer = self.scorer;
        let mut deduced = std::mem::take(&mut self.deduced);
        let open_cases = deduced.deduce_all(&scorer.compiled, panel, choices, &wanted);
        for (index, readout) in panel.readouts.iter().enumerate() {
            let truth = deduced.truths[readout.species];
            for case in ones_in(wanted(index) & truth.known()) {
                visit(case, index, scorer.certain((truth.on >> case & 1) as f64, Evidence::Spreading));
            }
        }
        let network = NetworkView { panel, choices, deduced: &deduced };
        let open = |index| wanted(index) & deduced.open(panel, index);
        for case in ones_in(open_cases) {
            self.measure(network, case, open, effort, |index, reading| visit(case, index, reading))?;
        }
        self.deduced = deduced;
        Ok(())
    }

    /// Samples together all the readouts for which `case` is `due`, and visits each once.
    pub fn measure(
        &mut self,
        network: NetworkView,
        case: usize,
        due: impl Fn(usize) -> u64,
        effort: Effort,
        mut visit: impl FnMut(usize, Reading),
    ) -> Result<(), Stopped> {
        let readouts =
            network.panel.readouts.iter().enumerate().filter(|&(index, _)| due(index) >> case & 1 == 1);
        self.pending.clear();
        self.pending.extend(readouts.map(|(index, readout)| OpenReadout {
            index,
            species: readout.species,
            count: 0,
            levels: Levels::ANY,
            price: None,
        }));
        if effort == Effort::Report {
            self.solve(network, case, usize::MAX, &mut visit)?;
        }
        let (mut done, mut missed) = (0, 0);
        let distance =
            |one: &OpenReadout| one.levels.distance(network.panel.readouts[one.index].expected(case));
        for (blocks, confidence) in &self.scorer.samples {
            if done > 0 {
                self.solve(network, case, *blocks, &mut visit)?;
            }
            if self.pending.is_empty() {
                return Ok(());
            }
            self.sample(network, case, std::mem::replace(&mut done, *blocks)..*blocks, confidence)?;
            if matches!(effort, Effort::Within(slack) if missed + self.pending.iter().map(distance).sum::<u32>() > slack)
            {
                self.pending.iter().for_each(|one| visit(one.index, one.reading(done)));
                return Ok(());
            }
            let finished = self.pending.extract_if(.., |one| one.levels.is_decided());
            for one in finished {
                missed += distance(&one);
                visit(one.index, one.reading(done));
            }
        }
        self.solve(network, case, usize::MAX, &mut visit)?;
        self.pending.iter().for_each(|one| visit(one.index, one.reading(done)));
        Ok(())
    }

    /// Solves exactly the readouts for which that costs less than `budget` blocks.
    fn solve(
        &mut self,
        network: NetworkView,
        case: usize,
        budget: usize,
        visit: &mut impl FnMut(usize, Reading),
    ) -> Result<(), Stopped> {
        let Scorer { compiled, rounds, .. } = self.scorer;
        let mut next = 0;
        while let Some(one) = self.pending.get_mut(next) {
            next += 1;
            if one.price.is_some_and(|price| price >= budget) {
                continue;
            }
            self.cone.trace(compiled, network, 1 << case, [one.species].into_iter());
            if *one.price.insert(exact::price(compiled, &self.cone)) < budget {
                // The solution serves every readout in the cone.
                for (species, value) in exact::solve(
                    compiled,
                    (&network.deduced.truths, case),
                    &self.cone,
                    *rounds,
                    self.context,
                )? {
                    let solved = self.pending.extract_if(.., |one| one.species == species);
                    solved.for_each(|one| visit(one.index, self.scorer.certain(value, Evidence::Exact)));
                }
                next = 0;
            }
        }
        Ok(())
    }

    /// Runs `blocks` on the cone of the pending readouts, and narrows their levels.
    fn sample(
        &mut self,
        network: NetworkView,
        case: usize,
        blocks: Range<usize>,
        confidence: &Confidence,
    ) -> Result<(), Stopped> {
        let scorer = self.scorer;
        self.cone.trace(&scorer.compiled, network, 1 << case, self.pending.iter().map(|one| one.species));
        for number in blocks {
            self.run(network, Layout::whole(case), &scorer.draws, number)?;
            self.pending.iter_mut().for_each(|one| one.count += self.block.on(one.species).count());
        }
        for one in &mut self.pending {
            one.levels = confidence.levels(one.count).shared(one.levels).unwrap_or(one.levels);
        }
        Ok(())
    }

    /// Takes the block numbered `number` through all the rounds, on the cone.
    pub(super) fn run(
        &mut self,
        network: NetworkView,
        layout: Layout,
        draws: &Draws,
        number: usize,
    ) -> Result<(), Stopped> {
        let Scorer { compiled, rounds, .. } = self.scorer;
        let held = if self.cone.is_forgetful { &network.deduced.truths } else { &network.panel.held };
        let mut stream = draws.block(number, &mut self.scratch);
        self.block.start(compiled, held, layout, stream.starts());
        for _ in 0..*rounds {
            self.rounds_run += 1;
            if self.rounds_run.is_multiple_of(compiled.rounds_between_checks()) {
                self.context.check()?;
            }
            if self.cone.is_forgetful {
                self.block.conclude(compiled, &self.cone);
            }
            if self.cone.is_forgetful || !self.block.advance(compiled, &self.cone, stream.round()) {
                break;
            }
        }
        Ok(())
    }
}
