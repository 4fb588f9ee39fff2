//! A first estimate of a network's cost, which is all that most networks in a search ever get.
//!
//! Four cases share one block, with 128 replicates each. That is enough to prove a value of 0 or 1,
//! and to prove that a value near 0.5 is neither.

use super::lanes::{LANES, Layout, QUARTERS};
use super::panel::{NetworkView, Panel};
use super::sampler::Sampler;
use crate::Stopped;
use crate::bits::ones_in;

/// What a small sample shows of a cost, in levels.
#[derive(Clone, Copy, Default)]
pub(crate) struct CostEstimate {
    /// The cost is at least this.
    pub proved: u32,
    /// The cost if the sample's shares were the true values.
    pub estimated: u32,
    /// Whether some level is in doubt, so that the cost may be more than is proved.
    pub is_doubtful: bool,
}

impl CostEstimate {
    fn add(&mut self, other: Self) {
        self.proved += other.proved;
        self.estimated += other.estimated;
        self.is_doubtful |= other.is_doubtful;
    }
}

impl Sampler<'_> {
    /// Samples up to four of the cases in `waiting`, and takes them out of it. `visit` gets each
    /// with the cost of the readouts for which it is `due`.
    pub(crate) fn estimate(
        &mut self,
        network: NetworkView,
        waiting: &mut u64,
        due: impl Fn(usize) -> u64,
        mut visit: impl FnMut(usize, CostEstimate),
    ) -> Result<(), Stopped> {
        let (scorer, readouts) = (self.scorer, &network.panel.readouts);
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
            &scorer.compiled,
            network,
            group,
            self.counts.iter().map(|&(index, _)| readouts[index].species),
        );
        let (blocks, confidence) = &scorer.estimate;
        for number in 0..*blocks {
            self.run(network, layout, &scorer.estimate_draws, number)?;
            for (index, counts) in &mut self.counts {
                let on = self.block.on(readouts[*index].species);
                counts.iter_mut().enumerate().for_each(|(quarter, count)| *count += on.count_in(quarter));
            }
        }

        let replicates = (blocks * LANES / QUARTERS) as f64;
        for (quarter, case) in ones_in(group).enumerate() {
            let mut sum = CostEstimate::default();
            for &(index, counts) in self.counts.iter().filter(|&&(index, _)| due(index) >> case & 1 == 1) {
                let (expected, levels) = (readouts[index].expected(case), confidence.levels(counts[quarter]));
                let estimated = scorer.bins.distance(counts[quarter] as f64 / replicates, expected);
                sum.add(CostEstimate {
                    proved: levels.distance(expected),
                    estimated,
                    is_doubtful: !levels.is_decided(),
                });
            }
            visit(case, sum);
        }
        Ok(())
    }

    /// Estimates the cost of the whole network `choices`.
    pub(crate) fn estimate_all(
        &mut self,
        panels: &[Panel],
        choices: &[u32],
    ) -> Result<CostEstimate, Stopped> {
        let (mut deduced, mut sum) = (std::mem::take(&mut self.deduced), CostEstimate::default());
        for panel in panels {
            let measured = |index: usize| panel.readouts[index].measured;
            let mut waiting = deduced.deduce_all(&self.scorer.compiled, panel, choices, measured);
            let decided =
                panel.readouts.iter().map(|one| one.cost(deduced.truths[one.species], one.measured)).sum();
            sum.add(CostEstimate { proved: decided, estimated: decided, is_doubtful: false });
            let network = NetworkView { panel, choices, deduced: &deduced };
            while waiting != 0 {
                self.estimate(
                    network,
                    &mut waiting,
                    |index| measured(index) & deduced.open(panel, index),
                    |_, one| sum.add(one),
                )?;
            }
        }
        self.deduced = deduced;
        Ok(sum)
    }
}
