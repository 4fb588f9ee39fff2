//! What the values show of a treatment whose heading may have been misread: that one which the prior
//! lacks has an effect, or that a supposed stimulus inhibits.
//!
//! Both compare conditions that differ in nothing else, and count only a readout that clearly
//! switches between off and on.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::checks::unmatched;
use crate::formats::{Error, Setting};
use crate::groups::group_by;
use crate::model::{Cue, Measurements, Perturbation, Prior, Sample, Sign};
use crate::words::list;

/// A switch is clear if it is this large, where there are too few replicates to show the noise.
const CLEAR: f64 = 0.4;
/// With replicates it takes three standard errors, within these bounds.
const CLEAR_WITH_REPLICATES: (f64, f64) = (0.2, 0.6);
/// Rows that are a smaller share of those with which they would be pooled cannot sway a fit, as
/// one ligand of a screen cannot.
const SWAYING_SHARE: f64 = 0.1;

/// The values of one readout under one condition.
#[derive(Clone, Copy, Default)]
struct Replicates {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Replicates {
    fn mean(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// The replicates of each readout under each perturbation, at each time.
pub(super) struct Responses<'a> {
    measurements: &'a Measurements,
    conditions: IndexMap<(&'a Perturbation, u64), Vec<Replicates>, FxBuildHasher>,
    /// The pooled standard deviation of replicates.
    noise: Option<f64>,
}

impl<'a> Responses<'a> {
    /// Of the samples at the times that `is_wanted`. Readouts in other units are shrunk to [0, 1].
    pub fn new(measurements: &'a Measurements, is_wanted: impl Fn(f64) -> bool) -> Self {
        let samples = || measurements.samples.iter().filter(|sample| is_wanted(sample.time));
        let mut ranges = vec![(0f64, 1f64); measurements.setup.readouts().len()];
        for (range, value) in samples().flat_map(|sample| sample.values.iter().enumerate()) {
            let ((low, high), value) = (ranges[range], value.unwrap_or(0.0));
            ranges[range] = (low.min(value), high.max(value));
        }
        let mut conditions = IndexMap::<_, Vec<Replicates>, _>::default();
        for Sample { perturbation, time, values } in samples() {
            let cells = conditions.entry((perturbation, time.to_bits()));
            let cells = cells.or_insert_with(|| vec![Replicates::default(); values.len()]);
            for ((cell, value), (low, high)) in cells.iter_mut().zip(values).zip(&ranges) {
                let Some(value) = value.map(|value| (value - low) / (high - low)) else { continue };
                cell.count += 1.0;
                cell.sum += value;
                cell.squares += value * value;
            }
        }
        let cells = || conditions.values().flatten().filter(|cell| cell.count > 1.0);
        let freedom: f64 = cells().map(|cell| cell.count - 1.0).sum();
        let scatter: f64 = cells().map(|cell| cell.squares - cell.sum * cell.sum / cell.count).sum();
        let noise = (freedom >= 5.0 && scatter > 1e-9).then(|| (scatter / freedom).sqrt());
        Self { measurements, conditions, noise }
    }

    /// Whether a readout is clearly on in one of these, and off in the other.
    fn switches(&self, a: Replicates, b: Replicates) -> bool {
        let (least, most) = CLEAR_WITH_REPLICATES;
        let error = |noise: f64| noise * (1.0 / a.count + 1.0 / b.count).sqrt();
        let clear = self.noise.map_or(CLEAR, |noise| (3.0 * error(noise)).clamp(least, most));
        a.mean().zip(b.mean()).is_some_and(|(a, b)| (a < 0.5) != (b < 0.5) && (a - b).abs() >= clear)
    }

    /// Refuses those of the `unknown` cues that switch a readout.
    pub fn refuse_effects(&self, unknown: &[Cue]) -> Result<(), Error> {
        let Measurements { setup, labels, vehicles, .. } = self.measurements;
        let unseen: FxHashSet<_> = unknown.iter().chain(vehicles).collect();
        let pools = group_by(&self.conditions, |((perturbation, time), _)| {
            (setup.perturbation(perturbation.present().filter(|cue| !unseen.contains(cue))), *time)
        });
        let mut found = IndexMap::<_, _, FxBuildHasher>::default();
        for pool in pools.values() {
            let given =
                |perturbation: &Perturbation| unknown.iter().filter(|&&cue| perturbation.has(cue)).count();
            let (&(plainest, _), baseline) =
                *pool.iter().min_by_key(|((own, _), _)| (given(own), *own)).expect("a group has a member");
            for readout in 0..baseline.len() {
                let pooled: f64 = pool.iter().map(|(_, cells)| cells[readout].count).sum();
                for ((own, _), cells) in pool {
                    let cell = cells[readout];
                    if cell.count >= SWAYING_SHARE * pooled && self.switches(baseline[readout], cell) {
                        for &cue in unknown.iter().filter(|&&cue| own.has(cue) != plainest.has(cue)) {
                            found.entry(cue).or_insert(readout);
                        }
                    }
                }
            }
        }
        let described = found.iter().map(|(cue, &readout)| {
            format!("`TR:{}` (which changes `{}`)", labels.cues[cue.index()], labels.readouts[readout])
        });
        if found.is_empty() { Ok(()) } else { Err(unmatched("the prior", &list(described))) }
    }

    /// Refuses `stimulus` if the nearest readouts below it answer it as they would an inhibitor: they
    /// switch against the signs of their paths in at least half of the cases in which they could, and
    /// never move much with those signs.
    pub fn refuse_inhibition(&self, stimulus: Cue, prior: &Prior) -> Result<(), Error> {
        let Measurements { setup, labels, .. } = self.measurements;
        let (name, mut opposed, mut chances) = (setup.cue_name(stimulus), Vec::new(), 0);
        let nearest = nearest_readouts(prior, name, setup.readouts());
        for (&(treated, time), after) in self.conditions.iter().filter(|((own, _), _)| own.has(stimulus)) {
            let untreated = setup.perturbation(treated.present().filter(|&cue| cue != stimulus));
            let Some(before) = self.conditions.get(&(&untreated, time)) else { continue };
            for &(readout, sign) in &nearest {
                let (before, after) = (before[readout], after[readout]);
                let Some(rise) = before.mean().zip(after.mean()).map(|(before, after)| after - before) else {
                    continue;
                };
                let along = if sign == Sign::Positive { rise } else { -rise };
                if along > CLEAR / 2.0 {
                    return Ok(());
                } else if along < 0.0 && self.switches(before, after) {
                    opposed.push(readout);
                }
                chances +=
                    usize::from(before.mean().is_some_and(|mean| (mean >= 0.5) == (sign == Sign::Positive)));
            }
        }
        let Some(&readout) = opposed.first().filter(|_| 2 * opposed.len() >= chances) else { return Ok(()) };
        let (heading, readout) = (&labels.cues[stimulus.index()], &labels.readouts[readout]);
        Err(Error::new(format_args!(
            "`TR:{heading}` is headed as a stimulus, but changes `{readout}` as an inhibitor of `{name}` would"
        ))
        .remedy(format_args!("head it `TR:{heading}i` or `TR:{heading}:Stimuli`, or give its role in a setup"))
        .settled_by(&[Setting::Setup]))
    }
}

/// The indices of the `readouts` that are fewest edges below `start`, with the signs of those paths.
/// One that has paths of both signs is listed with both.
fn nearest_readouts(prior: &Prior, start: &str, readouts: &[String]) -> Vec<(usize, Sign)> {
    let names = prior.names();
    let mut frontier: FxHashSet<_> =
        names.get(start).map(|start| (start, Sign::Positive)).into_iter().collect();
    let (targets, mut seen) = (group_by(prior.edges(), |edge| edge.source), FxHashSet::default());
    while !frontier.is_empty() {
        seen.extend(frontier.iter().map(|&(species, _)| species));
        let steps = frontier.iter().flat_map(|&(species, sign)| {
            targets.get(&species).into_iter().flatten().map(move |edge| (edge.target, sign * edge.sign))
        });
        frontier = steps.filter(|(species, _)| !seen.contains(species)).collect();
        let reached = readouts.iter().enumerate().cartesian_product([Sign::Positive, Sign::Negative]);
        let reached = reached
            .filter(|((_, name), sign)| names.get(name).is_some_and(|own| frontier.contains(&(own, *sign))));
        let reached = reached.map(|((readout, _), sign)| (readout, sign)).collect_vec();
        if !reached.is_empty() {
            return reached;
        }
    }
    Vec::new()
}
