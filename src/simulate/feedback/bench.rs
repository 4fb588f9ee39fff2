//! Finding the level of a readout with no more work than it needs.
//!
//! Spreading decides most values outright. The others are sampled, on just the species that can
//! sway them. While a level is in doubt the sample is doubled, until the cap is reached or an exact
//! solution has become the cheaper way. A search first takes a [glance](super::glance).

use std::ops::Range;

use super::assay::{Assay, Evidence, Reading};
use super::cone::Cone;
use super::draws::{Draws, Scratch};
use super::exact;
use super::lanes::{LANES, Layout, QUARTERS};
use super::levels::{Levels, Verdicts};
use super::panel::{Knowledge, Panel, Subject};
use super::rounds::Block;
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
struct Probe {
    index: usize,
    species: usize,
    /// The replicates so far in which it ended on, and the levels that they leave.
    count: u64,
    levels: Levels,
    /// What solving it exactly would cost, in blocks, once that has been asked.
    price: Option<usize>,
}

impl Probe {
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
pub(crate) struct Bench<'a> {
    pub(super) assay: &'a Assay,
    context: &'a Context,
    pub(super) cone: Cone<'a>,
    pub(super) block: Block,
    scratch: Scratch,
    probes: Vec<Probe>,
    pub(super) knowledge: Knowledge,
    /// In a glance, the readouts with their counts in each quarter.
    pub(super) counts: Vec<(usize, [u64; QUARTERS])>,
    /// The work done so far, in rounds on a block.
    pub rounds_run: u64,
}

impl<'a> Bench<'a> {
    pub fn new(assay: &'a Assay, context: &'a Context) -> Self {
        let (cone, block, scratch, probes, knowledge, counts) = Default::default();
        Self { assay, context, cone, block, scratch, probes, knowledge, counts, rounds_run: 0 }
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
        let assay = self.assay;
        let mut knowledge = std::mem::take(&mut self.knowledge);
        let open_cases = knowledge.study(&assay.repertoire, panel, choices, &wanted);
        for (index, readout) in panel.readouts.iter().enumerate() {
            let truth = knowledge.truths[readout.species];
            for case in ones_in(wanted(index) & truth.known()) {
                visit(case, index, assay.certain((truth.on >> case & 1) as f64, Evidence::Spreading));
            }
        }
        let subject = Subject { panel, choices, knowledge: &knowledge };
        let open = |index| wanted(index) & knowledge.open(panel, index);
        for case in ones_in(open_cases) {
            self.measure(subject, case, open, effort, |index, reading| visit(case, index, reading))?;
        }
        self.knowledge = knowledge;
        Ok(())
    }

    /// Samples together all the readouts for which `case` is `due`, and visits each once.
    pub fn measure(
        &mut self,
        subject: Subject,
        case: usize,
        due: impl Fn(usize) -> u64,
        effort: Effort,
        mut visit: impl FnMut(usize, Reading),
    ) -> Result<(), Stopped> {
        let readouts =
            subject.panel.readouts.iter().enumerate().filter(|&(index, _)| due(index) >> case & 1 == 1);
        self.probes.clear();
        self.probes.extend(readouts.map(|(index, readout)| Probe {
            index,
            species: readout.species,
            count: 0,
            levels: Levels::ANY,
            price: None,
        }));
        if effort == Effort::Report {
            self.solve(subject, case, usize::MAX, &mut visit)?;
        }
        let (mut done, mut missed) = (0, 0);
        let distance =
            |probe: &Probe| probe.levels.distance(subject.panel.readouts[probe.index].expected(case));
        for (blocks, verdicts) in &self.assay.samples {
            if done > 0 {
                self.solve(subject, case, *blocks, &mut visit)?;
            }
            if self.probes.is_empty() {
                return Ok(());
            }
            self.sample(subject, case, std::mem::replace(&mut done, *blocks)..*blocks, verdicts)?;
            if matches!(effort, Effort::Within(slack) if missed + self.probes.iter().map(distance).sum::<u32>() > slack)
            {
                self.probes.iter().for_each(|probe| visit(probe.index, probe.reading(done)));
                return Ok(());
            }
            let finished = self.probes.extract_if(.., |probe| probe.levels.is_decided());
            for probe in finished {
                missed += distance(&probe);
                visit(probe.index, probe.reading(done));
            }
        }
        self.solve(subject, case, usize::MAX, &mut visit)?;
        self.probes.iter().for_each(|probe| visit(probe.index, probe.reading(done)));
        Ok(())
    }

    /// Solves exactly the probes for which that costs less than `budget` blocks.
    fn solve(
        &mut self,
        subject: Subject,
        case: usize,
        budget: usize,
        visit: &mut impl FnMut(usize, Reading),
    ) -> Result<(), Stopped> {
        let Assay { repertoire, rounds, .. } = self.assay;
        let mut next = 0;
        while let Some(probe) = self.probes.get_mut(next) {
            next += 1;
            if probe.price.is_some_and(|price| price >= budget) {
                continue;
            }
            self.cone.trace(repertoire, subject, 1 << case, [probe.species].into_iter());
            if *probe.price.insert(exact::price(repertoire, &self.cone)) < budget {
                // The solution serves every probe in the cone.
                for (species, value) in exact::solve(
                    repertoire,
                    (&subject.knowledge.truths, case),
                    &self.cone,
                    *rounds,
                    self.context,
                )? {
                    let solved = self.probes.extract_if(.., |probe| probe.species == species);
                    solved.for_each(|probe| visit(probe.index, self.assay.certain(value, Evidence::Exact)));
                }
                next = 0;
            }
        }
        Ok(())
    }

    /// Runs `blocks` on the cone of the probes, and narrows their levels.
    fn sample(
        &mut self,
        subject: Subject,
        case: usize,
        blocks: Range<usize>,
        verdicts: &Verdicts,
    ) -> Result<(), Stopped> {
        let assay = self.assay;
        self.cone.trace(&assay.repertoire, subject, 1 << case, self.probes.iter().map(|probe| probe.species));
        for number in blocks {
            self.run(subject, Layout::whole(case), &assay.draws, number)?;
            self.probes.iter_mut().for_each(|probe| probe.count += self.block.on(probe.species).count());
        }
        for probe in &mut self.probes {
            probe.levels = verdicts.levels(probe.count).shared(probe.levels).unwrap_or(probe.levels);
        }
        Ok(())
    }

    /// Takes the block numbered `number` through all the rounds, on the cone.
    pub(super) fn run(
        &mut self,
        subject: Subject,
        layout: Layout,
        draws: &Draws,
        number: usize,
    ) -> Result<(), Stopped> {
        let Assay { repertoire, rounds, .. } = self.assay;
        let held = if self.cone.is_forgetful { &subject.knowledge.truths } else { &subject.panel.held };
        let mut stream = draws.block(number, &mut self.scratch);
        self.block.start(repertoire, held, layout, stream.starts());
        for _ in 0..*rounds {
            self.rounds_run += 1;
            if self.rounds_run.is_multiple_of(256) {
                self.context.check()?;
            }
            if self.cone.is_forgetful {
                self.block.conclude(repertoire, &self.cone);
            }
            if self.cone.is_forgetful || !self.block.advance(repertoire, &self.cone, stream.round()) {
                break;
            }
        }
        Ok(())
    }
}
