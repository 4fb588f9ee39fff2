//! One ranked list of experiments, from an ensemble.
//!
//! Each experiment is the one that is expected to teach most about the predictions and the wiring,
//! given the noise and the experiments above it. [`rank`] also says which edges each would decide,
//! adds the controls, and can fill a plate. It is a greedy heuristic on a sample: nothing is proved.

mod batch;
mod bench;
mod candidates;
mod decisions;
mod edges;
mod gain;
mod plate;

use itertools::Itertools;
use serde::Serialize;

pub(crate) use batch::Controls;
pub use batch::{Purpose, Row};
pub use decisions::Decision;
pub use plate::{Plate, Well};

use crate::Context;
use crate::design::{Candidates, Cost};
use crate::ensemble::{Estimate, Fit, Verdict};
use crate::model::{Cue, Measurements, Perturbation};
use bench::Bench;
use gain::Uncertainty;

/// The most experiments, unless a count, a budget or a plate says otherwise.
const USUAL_COUNT: usize = 10;
/// An experiment adds little if it gains less than this share of what the best one does.
const LITTLE_GAIN: f64 = 0.15;
/// What each cue leaves of an experiment's worth, so that of two that are about as good the simpler wins.
const CUE_DISCOUNT: f64 = 0.98;
/// What a further time of harvest leaves of it, since each has its own controls.
const HARVEST_DISCOUNT: f64 = 0.7;
/// With fewer conditions than this, a readout that is not predicted yet may only lack data.
const TELLING_CONDITIONS: usize = 20;
/// The most readouts that an experiment is said to rest on.
const NAMED_READOUTS: usize = 3;

/// A perturbation, and when it is measured.
type Experiment = (Perturbation, f64);

/// What is asked of a ranking.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The experiments to choose among. Without limits or a list, those with at most one cue more than the data's own.
    pub candidates: Candidates,
    /// How many to take. By default the list ends where they add little, or where the plate is full.
    pub count: Option<usize>,
    /// The most that the experiments may cost; on a plate, all the wells.
    pub budget: Option<Cost>,
    /// The most distinct inhibitors among them.
    pub max_distinct_inhibitors: Option<usize>,
    /// The plate to fill.
    pub plate: Option<Plate>,
    /// The seed of the wells, and of the sample that is taken if the candidates are too many.
    pub seed: u64,
}

/// Why a list is no longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// The next experiment would add little.
    LittleGain,
    /// It has as many as were asked for, or as are usual.
    Count,
    /// No other is within the budget.
    Budget,
    /// No other fits on the plate.
    Plate,
    /// No other is allowed.
    Candidates,
    /// The context said to stop.
    Stopped,
}

/// One experiment of a [`Ranking`].
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    /// The cues to apply, with those of the [`Ranking::background`] that it takes.
    pub perturbation: Perturbation,
    /// When to harvest.
    pub time: f64,
    /// The share of today's uncertainty that it is expected to remove, after those above it.
    pub gain: f64,
    /// The positions of the readouts that it rests on, the most telling first.
    pub readouts: Vec<usize>,
    /// What is expected of the first of those.
    pub expected: Option<Estimate>,
    /// The same stimuli without the inhibitors, if it has any.
    pub control: Option<Perturbation>,
    /// Whether the data have this perturbation already.
    pub is_repeat: bool,
    /// The cues that it has and no sample had, or that it lacks and every sample had.
    pub untested: Vec<Cue>,
    /// The edges that it would decide, the clearest first.
    pub decides: Vec<Decision>,
}

/// The experiments to do next.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    /// The best first.
    pub experiments: Vec<Ranked>,
    /// The positions of the readouts to measure: all that have been so far.
    pub readouts: Vec<usize>,
    /// Those of them that the model cannot predict. No decision rests on one.
    pub unreliable: Vec<usize>,
    /// The cues that are not chosen: the vehicles, and what every sample had.
    pub background: Vec<Cue>,
    /// How many perturbations were weighed.
    pub candidates: usize,
    /// Why there are no more.
    pub end: End,
    /// The experiments and their controls; on a plate, one row for each well.
    pub rows: Vec<Row>,
    /// The plate that they are on.
    pub plate: Option<Plate>,
}

/// Ranks the experiments to follow `measurements`, to which `fit` was fitted.
///
/// If stopped, the ranking has those that were chosen by then.
pub fn rank(fit: &Fit, measurements: &Measurements, options: &Options, context: &Context) -> Ranking {
    let Fit { ensemble, validation, .. } = fit;
    let (setup, lab) = (ensemble.setup(), &options.candidates.lab);
    let readouts =
        (0..setup.readouts().len()).filter(|&readout| !ensemble.levels()[readout].is_empty()).collect_vec();
    let is_unreliable = |readout: &usize| {
        validation.readouts[*readout].map_or(validation.overall.is_some(), |own| {
            own.verdict.min(validation.verdict()) == Verdict::None
        })
    };
    let (unreliable, reliable): (Vec<_>, Vec<_>) = readouts.iter().copied().partition(is_unreliable);

    let bench = Bench::new(measurements, ensemble.conditions().collect(), lab);
    let pool = candidates::Pool::new(ensemble, &bench, options);
    context.report("Choosing", format_args!("among {} experiments", pool.open.len()));
    let edges = edges::uncertain(ensemble, &pool.open);
    // A readout that was flat so far may still answer to a cue that was never tried.
    let is_heeded = |readout, perturbation: &Perturbation| {
        validation.conditions.len() < TELLING_CONDITIONS
            || reliable.is_empty()
            || !is_unreliable(&readout)
            || (validation.readouts[readout].is_some() && !ensemble.untested(perturbation).is_empty())
    };
    let mut uncertainty = Uncertainty::new(ensemble, &pool, &edges, &readouts, is_heeded, context);

    let controls = Controls::for_ranking(&bench, ensemble, measurements, lab);
    let is_open_ended = options.budget.is_some() || options.plate.is_some();
    let most = options.count.unwrap_or(if is_open_ended { usize::MAX } else { USUAL_COUNT });
    let (mut left, mut chosen, mut experiments) =
        ((0..pool.open.len()).collect_vec(), Vec::new(), Vec::<Ranked>::new());
    let mut deciding = Vec::new();
    let end = loop {
        if chosen.len() == most {
            break End::Count;
        }
        let (Ok(uncertainty), Ok(())) = (&mut uncertainty, context.check()) else { break End::Stopped };
        let gains = uncertainty.gains();
        let worth = |row: usize| {
            let (perturbation, time) = &pool.open[row];
            let harvest =
                if experiments.iter().any(|above| above.time == *time) { 1.0 } else { HARVEST_DISCOUNT };
            let price = options.budget.map_or(1, |_| lab.cost_with_readouts(perturbation).max(1));
            gains[row] * harvest * CUE_DISCOUNT.powi(bench.chosen(perturbation).count() as i32) / price as f64
        };
        let best_first =
            left.iter().map(|&row| (row, worth(row))).sorted_by(|one, other| other.1.total_cmp(&one.1));
        let mut tried = best_first.map(|(row, _)| {
            (row, obstacle_to(&[&chosen[..], &pool.open[row..=row]].concat(), &bench, &controls, options))
        });
        // A cheaper one may be within the budget. On a full plate, only its own controls would still fit.
        let row = match tried
            .clone()
            .find(|(_, obstacle)| matches!(obstacle, None | Some(End::Plate)))
            .or_else(|| tried.next())
        {
            Some((row, None)) => row,
            Some((_, Some(end))) => break end,
            None => break End::Candidates,
        };
        let is_little = experiments.iter().any(|above| gains[row] <= LITTLE_GAIN * above.gain);
        if is_little && options.count.is_none() && options.plate.is_none() {
            break End::LittleGain;
        }

        let (perturbation, time) = pool.open[row].clone();
        deciding.push(
            uncertainty.open_readouts(row).into_iter().filter(|readout| reliable.contains(readout)).collect(),
        );
        let telling = uncertainty.measure(row).into_iter().filter(|readout| reliable.contains(readout));
        left.retain(|&other| !bench.are_alike(&pool.open[other].0, &perturbation));
        chosen.push((perturbation.clone(), time));
        experiments.push(Ranked {
            time,
            gain: gains[row],
            readouts: telling.take(NAMED_READOUTS).collect(),
            expected: None,
            control: bench.control(&perturbation),
            is_repeat: bench.earlier.iter().any(|earlier| bench.are_alike(earlier, &perturbation)),
            untested: ensemble.untested(&perturbation),
            decides: Vec::new(),
            perturbation,
        });
    };
    // So few take no time, and a list that was stopped still needs them.
    let asked = chosen.iter().map(|(perturbation, time)| (perturbation.clone(), Some(*time))).collect_vec();
    let predictions =
        ensemble.predict(&asked, &Context::default().single_threaded()).expect("there is no limit");
    let decisions = decisions::of(ensemble, &chosen, &edges, &deciding);
    for (experiment, decides, prediction) in itertools::izip!(&mut experiments, decisions, predictions) {
        let named =
            decides.iter().map(|decision| decision.readout).chain(experiment.readouts.iter().copied());
        (experiment.readouts, experiment.decides) = (named.unique().take(NAMED_READOUTS).collect(), decides);
        experiment.expected = experiment.readouts.first().and_then(|&readout| prediction.estimates[readout]);
    }

    let rows = controls.rows(&chosen);
    Ranking {
        rows: match options.plate {
            Some(plate) => plate.fill(&rows, lab, options.budget, options.seed),
            None => rows,
        },
        candidates: pool.open.iter().map(|(perturbation, _)| perturbation).dedup().count(),
        background: bench.background.clone(),
        plate: options.plate,
        experiments,
        readouts,
        unreliable,
        end,
    }
}

/// What rules out doing all of `experiments`, if anything does.
fn obstacle_to(
    experiments: &[Experiment],
    bench: &Bench<'_>,
    controls: &Controls<'_>,
    options: &Options,
) -> Option<End> {
    let cues = experiments.iter().flat_map(|(perturbation, _)| bench.chosen(perturbation));
    let inhibitors = cues.filter(|&cue| !bench.setup.is_stimulus(cue)).unique().count();
    if options.max_distinct_inhibitors.is_some_and(|most| inhibitors > most) {
        return Some(End::Candidates);
    }
    let price = |perturbation| options.candidates.lab.cost_with_readouts(perturbation);
    let rows = options.plate.map(|plate| (plate, controls.rows(experiments)));
    let cost: i64 = match &rows {
        Some((plate, rows)) if rows.len() * plate.replicates() > plate.wells() => return Some(End::Plate),
        Some((plate, rows)) => {
            rows.iter().map(|row| price(&row.perturbation) * plate.replicates() as i64).sum()
        }
        None => experiments.iter().map(|(perturbation, _)| price(perturbation)).sum(),
    };
    options.budget.is_some_and(|budget| !budget.covers(cost)).then_some(End::Budget)
}
