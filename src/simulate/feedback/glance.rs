//! A first look at a network's cost, which is all that most networks in a search ever get.
//!
//! Four cases share one block, with 128 replicates each. That is enough to prove a value of 0 or 1,
//! and to prove that a value near 0.5 is neither.

use super::bench::Bench;
use super::lanes::{LANES, Layout, QUARTERS};
use super::panel::{Panel, Subject};
use crate::Stopped;
use crate::bits::ones_in;

/// What a small sample shows of a cost, in levels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    /// The cost is at least this.
    pub proved: u32,
    /// The cost if the sample's shares were the true values.
    pub estimated: u32,
    /// Whether some level is in doubt, so that the cost may be more than is proved.
    pub is_doubtful: bool,
}

impl Glance {
    fn add(&mut self, other: Self) {
        self.proved += other.proved;
        self.estimated += other.estimated;
        self.is_doubtful |= other.is_doubtful;
    }
}

impl Bench<'_> {
    /// Glances at up to four of the cases in `waiting`, and takes them out of it. `visit` gets each
    /// with the cost of the readouts for which it is `due`.
    pub(crate) fn glance(
        &mut self,
        subject: Subject,
        waiting: &mut u64,
        due: impl Fn(usize) -> u64,
        mut visit: impl FnMut(usize, Glance),
    ) -> Result<(), Stopped> {
        let (assay, readouts) = (self.assay, &subject.panel.readouts);
        let mut taken = [waiting.trailing_zeros() as usize; QUARTERS];
        taken.iter_mut().zip(ones_in(*waiting)).for_each(|(place, case)| *place = case);
        let layout = Layout::new(taken);
        let group = layout.cases();
        *waiting &= !group;

        self.counts.clear();
        self.counts.extend(
            (0..readouts.len()).filter(|&index| due(index) & group != 0).map(|index| (index, [0; QUARTERS])),
        );
        self.cone.trace(
            &assay.repertoire,
            subject,
            group,
            self.counts.iter().map(|&(index, _)| readouts[index].species),
        );
        let (blocks, verdicts) = &assay.glance;
        for number in 0..*blocks {
            self.run(subject, layout, &assay.glance_draws, number)?;
            for (index, counts) in &mut self.counts {
                let on = self.block.on(readouts[*index].species);
                counts.iter_mut().enumerate().for_each(|(quarter, count)| *count += on.count_in(quarter));
            }
        }

        let replicates = (blocks * LANES / QUARTERS) as f64;
        for (quarter, case) in ones_in(group).enumerate() {
            let mut sum = Glance::default();
            for &(index, counts) in self.counts.iter().filter(|&&(index, _)| due(index) >> case & 1 == 1) {
                let (expected, levels) = (readouts[index].expected(case), verdicts.levels(counts[quarter]));
                let estimated = assay.bins.distance(counts[quarter] as f64 / replicates, expected);
                sum.add(Glance {
                    proved: levels.distance(expected),
                    estimated,
                    is_doubtful: !levels.is_decided(),
                });
            }
            visit(case, sum);
        }
        Ok(())
    }

    /// Glances at every expected value of the whole network `choices`.
    pub(crate) fn glance_at_all(&mut self, panels: &[Panel], choices: &[u32]) -> Result<Glance, Stopped> {
        let (mut knowledge, mut sum) = (std::mem::take(&mut self.knowledge), Glance::default());
        for panel in panels {
            let measured = |index: usize| panel.readouts[index].measured;
            let mut waiting = knowledge.study(&self.assay.repertoire, panel, choices, measured);
            let decided =
                panel.readouts.iter().map(|one| one.cost(knowledge.truths[one.species], one.measured)).sum();
            sum.add(Glance { proved: decided, estimated: decided, is_doubtful: false });
            let subject = Subject { panel, choices, knowledge: &knowledge };
            while waiting != 0 {
                self.glance(
                    subject,
                    &mut waiting,
                    |index| measured(index) & knowledge.open(panel, index),
                    |_, one| sum.add(one),
                )?;
            }
        }
        self.knowledge = knowledge;
        Ok(sum)
    }
}
