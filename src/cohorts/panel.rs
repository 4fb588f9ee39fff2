//! The values that several cohorts have in common, made comparable.
//!
//! Every cohort has its own levels, so a higher baseline or a brighter antibody is no difference in
//! wiring. Each readout is therefore centred and scaled, in each cohort and at each time.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::ensemble::Pattern;
use crate::groups::group_by;
use crate::model::{Measurements, Perturbation, Sample, Setup};

/// A readout is scaled as if it varied at least this much, as a share of how much its cohort's
/// readouts do. Or the noise of a flat one would be blown up to the size of a signal.
const LEAST_SPREAD: f64 = 0.5;
/// A readout that follows the networks less than this, as a share of how well it does in another cohort, has lost its response.
const LEAST_GAIN: f64 = 0.5;
/// How often the cohorts' baselines are matched. If all have the same conditions, none is needed.
const ALIGNMENTS: usize = 10;

/// One readout in one row: each cohort that has it, in order, and the mean of its replicates.
pub(super) type Cell = Vec<(usize, f64)>;

pub(super) struct Panel {
    /// The conditions, each at its times. Neither their order in a file nor that of the columns shows here.
    pub rows: Vec<(Perturbation, f64)>,
    /// For each row and readout; empty unless several cohorts have it.
    pub cells: Vec<Vec<Cell>>,
    /// The rows at each time.
    pub times: Vec<Vec<usize>>,
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0_f64, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count.max(1.0)
}

impl Panel {
    /// From the samples of each cohort, on its fitted scale.
    pub fn new(setup: &Setup, cohorts: &[Vec<Sample>]) -> Self {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (cohort, samples) in cohorts.iter().enumerate() {
            for sample in samples {
                let cues =
                    sample.perturbation.present().map(|cue| (setup.cue_name(cue), setup.is_stimulus(cue)));
                alike
                    .entry((cues.sorted().collect_vec(), sample.time.to_bits()))
                    .or_default()
                    .push((cohort, sample));
            }
        }
        let shared = alike.into_values().filter_map(|samples| {
            let cells = (0..setup.readouts().len()).map(|readout| {
                let cell = samples.chunk_by(|one, next| one.0 == next.0).filter_map(|replicates| {
                    let values = replicates.iter().filter_map(|(_, sample)| sample.values[readout]);
                    values.clone().next().map(|_| (replicates[0].0, mean(values)))
                });
                Some(cell.collect_vec()).filter(|cell| cell.len() > 1).unwrap_or_default()
            });
            let (cells, (_, first)) = (cells.collect_vec(), samples[0]);
            cells
                .iter()
                .any(|cell| !cell.is_empty())
                .then(|| ((first.perturbation.clone(), first.time), cells))
        });
        let (rows, cells): (Vec<_>, Vec<_>) = shared.unzip();
        let times = group_by(0..rows.len(), |&row| rows[row].1.to_bits()).into_values().collect();
        let mut panel = Self { rows, cells, times };
        panel.standardize(cohorts.len(), setup.readouts().len());
        panel
    }

    fn standardize(&mut self, cohorts: usize, readouts: usize) {
        let Self { cells, times, .. } = self;
        let series = times.iter().cartesian_product(0..readouts).collect_vec();
        // For each cohort, the mean of `measure` over a series, if it has a value there.
        let means = |cells: &[Vec<Cell>],
                     (rows, readout): (&Vec<usize>, usize),
                     measure: &dyn Fn(f64, f64) -> f64| {
            let mut all = vec![Vec::new(); cohorts];
            for cell in rows.iter().map(|&row| &cells[row][readout]) {
                let common = mean(cell.iter().map(|own| own.1));
                cell.iter().for_each(|&(cohort, value)| all[cohort].push(measure(value, common)));
            }
            all.into_iter().map(|values| (!values.is_empty()).then(|| mean(values.into_iter()))).collect_vec()
        };
        let change = |cells: &mut [Vec<Cell>],
                      (rows, readout): (&Vec<usize>, usize),
                      to: &dyn Fn(usize, f64) -> f64| {
            for &row in rows {
                cells[row][readout].iter_mut().for_each(|(cohort, value)| *value = to(*cohort, *value));
            }
        };
        let centre = |cells: &mut [Vec<Cell>], own, measure: &dyn Fn(f64, f64) -> f64| {
            let offsets = means(cells, own, measure);
            change(cells, own, &|cohort, value| value - offsets[cohort].unwrap_or(0.0));
        };

        series.iter().for_each(|&own| centre(cells, own, &|value, _| value));
        let variances = series.iter().map(|&own| means(cells, own, &|value, _| value * value)).collect_vec();
        let typical =
            (0..cohorts).map(|cohort| mean(variances.iter().filter_map(|all| all[cohort]))).collect_vec();
        for (&own, variances) in series.iter().zip(&variances) {
            change(cells, own, &|cohort, value| {
                let variance = variances[cohort].unwrap_or(0.0).max(LEAST_SPREAD.powi(2) * typical[cohort]);
                value / variance.sqrt().max(f64::EPSILON)
            });
            (0..ALIGNMENTS).for_each(|_| centre(cells, own, &|value, common| value - common));
        }
    }

    /// Gives each readout the same gain in all cohorts, along what the networks expect of it: its `responses`.
    /// Scaling by its spread has shrunk the signal of a noisier cohort, which would pass for weaker edges.
    pub fn match_gains(&mut self, responses: &Pattern) {
        for ((&readout, response), rows) in responses.iter().cartesian_product(&self.times) {
            let values = rows.iter().flat_map(|&row| {
                self.cells[row][readout]
                    .iter()
                    .enumerate()
                    .map(move |(place, &(cohort, value))| (cohort, row, place, value))
            });
            let lines = group_by(values, |own| own.0).into_values().filter_map(|values| {
                let centre = mean(values.iter().map(|own| response[own.1]));
                let along = |row: usize| response[row] - centre;
                let variance = mean(values.iter().map(|own| along(own.1).powi(2)));
                let gain = mean(values.iter().map(|own| along(own.1) * own.3)) / variance;
                (variance > f64::EPSILON).then_some((gain, centre, values))
            });
            let lines = lines.collect_vec();
            let most = lines.iter().map(|line| line.0).fold(0.0, f64::max);
            for (gain, centre, values) in lines.into_iter().filter(|line| line.0 > LEAST_GAIN * most) {
                for (_, row, place, _) in values {
                    self.cells[row][readout][place].1 += (most - gain) * (response[row] - centre);
                }
            }
        }
    }

    /// Measurements `like` a cohort's, in which each value is the one of its cell that `pick` prefers.
    pub fn envelope(&self, like: &Measurements, pick: fn(f64, f64) -> f64) -> Measurements {
        let samples = self.rows.iter().zip(&self.cells).map(|((perturbation, time), cells)| Sample {
            perturbation: perturbation.clone(),
            time: *time,
            values: cells.iter().map(|cell| cell.iter().map(|own| own.1).reduce(pick)).collect(),
        });
        Measurements { samples: samples.collect(), ..like.clone() }
    }
}
