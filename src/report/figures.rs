//! The figures of results.

use std::cmp::Reverse;

use itertools::Itertools;

use super::canvas::{BLUE, Figure, GREEN, GREY, INK, ORANGE, PURPLE, VERMILION, omission};
use super::chart::{Bar, Series, Stroke, bars, curves};
use super::grid::{Block, Cell, HELD, MAX_ROWS, grid};
use crate::campaign::{Estimate, Point, Summary};
use crate::design::Design;
use crate::infer::{Change, Sensitivity};
use crate::model::feedback::Conditions;
use crate::model::{ClauseId, Dataset, Family, Names, Setup, Species};
use crate::score::Residual;
use crate::simulate::feedback::Comparison;
use crate::words::percent;

/// The most readouts in a figure of a fit, which shows each three times.
const MAX_READOUTS: usize = 22;
/// The most bars of a distribution.
const BINS: usize = 20;

/// A value that was observed, beside that of a model.
struct Pair {
    row: usize,
    readout: usize,
    observed: f64,
    modelled: f64,
    difference: f64,
}

/// Pairs in rows and columns. If there are too many, those that fit worst are kept.
struct Fit {
    rows: Vec<usize>,
    readouts: Vec<usize>,
    pairs: Vec<Pair>,
    notes: [Option<String>; 2],
}

impl Fit {
    fn new(mut pairs: Vec<Pair>) -> Self {
        let worst = |index: fn(&Pair) -> usize, most, things| {
            let groups = pairs.iter().into_group_map_by(|pair| index(pair));
            let error = |own: &[&Pair]| own.iter().map(|pair| pair.difference.powi(2)).sum::<f64>();
            let ranked =
                groups.iter().sorted_by_cached_key(|&(&index, own)| (Reverse(error(own).to_bits()), index));
            let kept = ranked.take(most).map(|(index, _)| *index).sorted().collect_vec();
            (omission(kept.len(), groups.len(), things), kept)
        };
        let (of_rows, rows) = worst(|pair| pair.row, MAX_ROWS, "rows, those that fit worst");
        let (of_readouts, readouts) =
            worst(|pair| pair.readout, MAX_READOUTS, "readouts, those that fit worst");
        pairs.sort_by_cached_key(|pair| (pair.row, pair.readout));
        Self { rows, readouts, pairs, notes: [of_rows, of_readouts] }
    }

    fn draw<'a>(
        &self,
        treatments: impl IntoIterator<Item = Block>,
        [observed, modelled]: [&str; 2],
        row_name: impl Fn(usize) -> String,
        readout_name: impl Fn(usize) -> &'a str,
    ) -> Figure {
        let block = |title: &str, color, cell: fn(&Pair) -> Cell| {
            let cells = |readout| {
                self.rows.iter().map(move |&row| {
                    let found =
                        self.pairs.binary_search_by_key(&(row, readout), |pair| (pair.row, pair.readout));
                    found.map_or(Cell::Missing, |at| cell(&self.pairs[at]))
                })
            };
            Block::new(
                title,
                color,
                self.readouts.iter().map(|&readout| (readout_name(readout), cells(readout))),
            )
        };
        let values = [
            block(observed, BLUE, |pair| Cell::Level(pair.observed)),
            block(modelled, BLUE, |pair| Cell::Level(pair.modelled)),
            block("Difference", GREY, |pair| Cell::Signed(pair.difference)),
        ];
        let [observed, modelled] = [observed, modelled].map(str::to_lowercase);
        let key = [
            Cell::Level(0.0).means("0"),
            Cell::Level(0.5).means("0.5"),
            Cell::Level(1.0).means("1"),
            Cell::Signed(1.0).means(&format!("{observed} above {modelled}")),
            Cell::Signed(-1.0).means("below"),
            Cell::Missing.means("no value"),
        ];
        let labels = self.rows.iter().map(|&row| row_name(row));
        grid("The data against the fit", labels, treatments.into_iter().chain(values))
            .with_key(key)
            .with_notes(self.notes.iter().flatten().cloned())
    }
}

/// The measurements of `dataset` beside what a family predicts of them.
pub fn fit(dataset: &Dataset, residuals: &[Residual]) -> Figure {
    let pairs = residuals.iter().map(|residual| Pair {
        row: residual.experiment,
        readout: residual.readout,
        observed: residual.measured,
        modelled: residual.predicted,
        difference: residual.error(),
    });
    let (fit, setup) = (Fit::new(pairs.collect()), dataset.setup());
    let perturbations = fit.rows.iter().map(|&row| &dataset.experiments()[row].perturbation).collect_vec();
    let treatments = Block::treatments(setup, &perturbations);
    fit.draw(
        treatments,
        ["Measured", "Predicted"],
        |row| (row + 1).to_string(),
        |readout| &setup.readouts()[readout],
    )
}

/// The expected values of `conditions` beside those of a network with feedback over the species `names`.
pub fn simulated_fit(conditions: &Conditions, names: &Names, comparisons: &[Comparison]) -> Figure {
    let pairs = comparisons.iter().map(|comparison| {
        let (observed, modelled) = (comparison.expected.value(), comparison.reading.value);
        let difference = comparison.difference().copysign(observed - modelled);
        Pair {
            row: comparison.condition,
            readout: comparison.species.index(),
            observed,
            modelled,
            difference,
        }
    });
    let fit = Fit::new(pairs.collect());
    let cells = |species| fit.rows.iter().map(move |&row| Cell::held(conditions.rows[row].holds(species)));
    let held = conditions.held_species().into_iter().map(|species| (names.name(species), cells(species)));
    fit.draw(
        [Block::new(HELD, INK, held)],
        ["Expected", "Simulated"],
        |row| conditions.rows[row].name.clone(),
        |readout| names.name(Species::new(readout)),
    )
}

/// Figure 4 of Videla et al. (2015): the treatments of each experiment, and how many pairs of
/// behaviours differ on each readout.
pub fn design(design: &Design<'_>, setup: &Setup) -> Figure {
    let experiments = design.experiments();
    let differences = design.readouts().iter().map(|&readout| {
        let counts = experiments.iter().map(|experiment| experiment.differences[readout].into());
        (setup.readouts()[readout].as_str(), counts.collect())
    });
    let pairs = experiments.iter().map(|experiment| experiment.pairs as f64).collect();
    design_grid(
        Block::treatments(setup, &design.candidates().collect_vec()),
        &differences.collect_vec(),
        pairs,
    )
}

pub(super) fn design_grid(
    treatments: impl IntoIterator<Item = Block>,
    differences: &[(&str, Vec<f64>)],
    pairs: Vec<f64>,
) -> Figure {
    let labels = 1..pairs.len() + 1;
    let counts = [Block::counts("Pairs that differ", differences), Block::counts("On any", &[("", pairs)])];
    grid("The design", labels, treatments.into_iter().chain(counts))
}

/// A bar for each of `shares`, the largest first. `whole` names what they are shares of.
pub fn frequencies(shares: impl IntoIterator<Item = (String, f64)>, whole: &str) -> Figure {
    let all = shares.into_iter().map(|(label, value)| Bar { label, value, text: percent(value) });
    let all = all.sorted_by(|a, b| b.value.total_cmp(&a.value)).collect_vec();
    bars("Frequencies", &format!("Share of the {whole}"), 1.0, &all)
}

/// How many networks have each value of `measure`, such as a size. Each of `values` has a weight.
pub fn distribution(measure: &str, values: impl IntoIterator<Item = (f64, u128)>) -> Figure {
    let values = values.into_iter().map(|(value, weight)| ((value * 1e6).round() / 1e6, weight));
    let values = values.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let is_few = values.iter().map(|(value, _)| value).dedup().count() <= BINS;
    let (low, high) = values.first().zip(values.last()).map_or((0.0, 0.0), |(first, last)| (first.0, last.0));
    let bin = |value: f64| {
        if is_few { value } else { ((value - low) / (high - low) * (BINS as f64 - 0.5)).floor() }
    };
    let bins = values.chunk_by(|a, b| bin(a.0) == bin(b.0)).map(|bin| {
        let networks: u128 = bin.iter().map(|(_, weight)| weight).sum();
        let range = [bin[0].0, bin[bin.len() - 1].0].into_iter().dedup().join(" to ");
        Bar { label: format!("{measure} {range}"), value: networks as f64, text: networks.to_string() }
    });
    bars("A distribution of networks", "Networks", 5.0, &bins.collect_vec())
}

/// How many networks each behaviour has, the largest first.
pub fn behavior_sizes(behaviors: &Family) -> Figure {
    let ranked = behaviors.members.iter().zip(1..).sorted_by_cached_key(|(member, _)| Reverse(member.weight));
    let all = ranked.map(|(member, row): (_, usize)| Bar {
        label: format!("#{row}"),
        value: member.weight as f64,
        text: member.weight.to_string(),
    });
    bars("The networks of each behaviour", "Networks", 5.0, &all.collect_vec())
}

/// Which clauses each member of `family` has. `shares` has the clauses in use, with their frequencies.
pub fn clause_table(family: &Family, shares: &[(ClauseId, f64)]) -> Figure {
    let cells = |id| family.members.iter().map(move |member| Cell::Present(member.network.contains(id)));
    let blocks = [("In some", false), ("In all", true)].map(|(title, in_all)| {
        let clauses = shares.iter().filter(|(_, share)| (*share == 1.0) == in_all);
        Block::new(title, GREY, clauses.map(|&(id, _)| (family.catalog.name(id), cells(id))))
    });
    grid("The clauses of each network", 1..family.members.len() + 1, blocks)
}

/// The p-score after each single change to a network over the species `names`, the most harmful first.
pub fn sensitivity(sensitivity: &Sensitivity, names: &Names) -> Figure {
    let changes = sensitivity.effects.iter().map(|effect| {
        let species = names.name(effect.species);
        let label = match effect.change {
            Change::Drop(regulator) => format!("drop {} → {species}", names.name(regulator)),
            Change::Flip(regulator) => format!("flip {} → {species}", names.name(regulator)),
            Change::Swap(position) => format!("swap AND/OR {} of {species}", position + 1),
            Change::Remove => format!("remove {species}"),
        };
        (label, effect.p_score)
    });
    let all = sensitivity.p_score.map(|p_score| ("no change".to_owned(), p_score)).into_iter();
    let all = all.chain(changes.sorted_by(|a, b| b.1.total_cmp(&a.1)));
    let all = all.map(|(label, value)| Bar { label, value, text: format!("{value:.3}") });
    bars("Sensitivity", "p-score after the change", 0.01, &all.collect_vec())
}

/// The mean of `measure`, which is called `name`, as each strategy of a campaign adds experiments,
/// beside that of random draws and the value to `aim` for.
pub fn trajectories(
    summary: &Summary,
    name: &str,
    measure: fn(&Point) -> Option<Estimate>,
    aim: Option<f64>,
) -> Figure {
    let points = |points: &[Point]| {
        let estimates = points.iter().filter_map(|point| Some((point.experiments as f64, measure(point)?)));
        estimates
            .map(|(count, Estimate { mean, margin, .. })| [count, mean, margin.unwrap_or(0.0)])
            .collect_vec()
    };
    let styles = [(BLUE, 0), (VERMILION, 10), (GREEN, 5), (PURPLE, 16), (ORANGE, 3)];
    let strategies = summary.strategies.iter().zip(styles.into_iter().cycle());
    let mut series = Vec::from_iter(strategies.map(|(curve, (color, dash))| Series {
        name: curve.strategy.to_string(),
        color,
        stroke: Stroke::Line { dash },
        points: points(&curve.points),
    }));
    if !summary.random.is_empty() {
        let points = points(&summary.random);
        series.push(Series { name: "random draws".into(), color: INK, stroke: Stroke::Dots, points });
    }
    let ends = series.iter().flat_map(|series| &series.points).map(|point| point[0]).minmax().into_option();
    series.extend(aim.zip(ends).map(|(aim, (first, last))| Series {
        name: "the value to aim for".into(),
        color: GREY,
        stroke: Stroke::Line { dash: 2 },
        points: vec![[first, aim, 0.0], [last, aim, 0.0]],
    }));
    curves(name, ["Experiments", name], &series)
}
