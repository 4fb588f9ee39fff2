//! The grounds of a study with fitted levels, as sections of its report: the wiring, and how well it predicts.

use itertools::Itertools;

use super::fitted::FittedWords;
use super::misses::{self, Compared, amount};
use crate::ensemble::{EdgeBelief, Fit, HeldOut, MissingEdge, Verdict};
use crate::formats::results::fitted::treatment;
use crate::model::Setup;
use crate::report::{Graph, Page};
use crate::words::{list_with, percent};

/// An edge of the prior is drawn from this probability on, or else if a route needs it.
const LIKELY: f64 = 0.5;
/// The most species that lack an edge, and the most pairs of alternatives.
const MAX_LISTED: usize = 8;
/// The most sources that are named for one species.
const MAX_SOURCES: usize = 3;

impl FittedWords<'_> {
    pub fn explain(&self, page: &mut Page) {
        let fit = &self.fitted.fit;
        page.section("The wiring");
        if fit.validation.verdict() == Verdict::None {
            page.text("No wiring is drawn, since the model has not shown that it predicts. Its guesses are in edges.csv.");
        } else {
            draw_wiring(page, fit, &self.lacking());
        }
        if fit.validation.held_out.is_empty() {
            return;
        }
        page.section("How well it predicts");
        page.text("Each prediction here was made by a model that was fitted without that condition.");
        page.readouts(fit);
        let values = fit.validation.held_out.iter().map(|one| Compared {
            experiment: one.condition,
            time: one.time,
            readout: &fit.ensemble.labels().readouts[one.readout],
            measured: one.value,
            predicted: one.predicted,
            baseline: one.baseline,
        });
        misses::tabulate(page, &values.collect_vec(), fit.ensemble.scale(), |condition| {
            treatment(fit.ensemble.labels(), &fit.validation.conditions[condition])
        });
    }
}

fn draw_wiring(page: &mut Page, fit: &Fit, lacking: &[Vec<&MissingEdge>]) {
    // A readout that could not be tested has next to no values, so it is not drawn as measured.
    let (all, beliefs) = (fit.ensemble.setup(), fit.ensemble.edges());
    let tested =
        all.readouts().iter().zip(&fit.validation.readouts).filter(|(_, accuracy)| accuracy.is_some());
    let setup = Setup::new(
        all.stimuli().to_vec(),
        all.inhibitors().to_vec(),
        tested.map(|(name, _)| name.clone()).collect(),
    );
    let setup = &setup.expect("a part of a setup is valid").with_always_on(all.always_on().to_vec());
    let shares = beliefs.iter().map(|belief| belief.probability).collect_vec();
    let whole = Graph::of_prior(&fit.ensemble.prior(), setup, Some(&shares));
    let lacking = &lacking[..lacking.len().min(MAX_LISTED)];
    let graph = lacking
        .iter()
        .fold(whole.clone(), |graph, edges| graph.with_proposed(&edges[0].edge, edges[0].probability, setup));
    page.graph(
        graph.routes(LIKELY),
        "The likeliest routes to the readouts. A number is the probability that an edge carries a signal, which is the \
         share of the model's networks that have it. Parallel routes divide that among them; edges.csv has every edge.",
    );
    if !lacking.is_empty() {
        page.subsection("Edges that the prior lacks");
        page.text("The data call for another input to these species, which may be indirect. missing-edges.csv has more.");
        let rows = lacking.iter().map(|edges| proposal(fit, edges));
        page.table(&["Into", "Probability", "The likeliest edges", "Called for by"], rows);
    }
    let pairs = alternatives(&beliefs, &whole.edge_names());
    if !pairs.is_empty() {
        page.subsection("Routes that the data cannot tell apart");
        page.text(format_args!("One of each pair is needed: {}.", list_with("; ", MAX_LISTED, pairs)));
    }
}

/// The missing `edges` into one species, with a measurement that calls for the first.
fn proposal(fit: &Fit, edges: &[&MissingEdge]) -> Vec<String> {
    let (labels, scale, MissingEdge { edge, called_for_by, .. }) =
        (fit.ensemble.labels(), fit.ensemble.scale(), edges[0]);
    let nearest =
        called_for_by.iter().find_or_first(|one| fit.ensemble.setup().readouts()[one.readout] == edge.target);
    let evidence = nearest.map(|&HeldOut { condition, time, readout, value, .. }| {
        let (value, cues) =
            (amount(scale, scale.restore(value)), treatment(labels, &fit.validation.conditions[condition]));
        format!("{} is {value} with {cues} at time {time}", labels.readouts[readout])
    });
    let mut named = edges
        .iter()
        .take(MAX_SOURCES)
        .map(|one| format!("{} {}", Graph::edge_name(&one.edge), percent(one.probability)));
    vec![
        edge.target.clone(),
        percent(edges[0].target_probability),
        named.join("\n"),
        evidence.unwrap_or_default(),
    ]
}

/// Each pair of edges that can stand in for one another, by their `names`.
fn alternatives(beliefs: &[EdgeBelief], names: &[Option<String>]) -> Vec<String> {
    let open = beliefs.iter().zip(names).filter(|(belief, _)| !belief.alternatives.is_empty());
    let open = open.filter_map(|(belief, name)| {
        Some((belief, format!("{} ({})", name.as_ref()?, percent(belief.probability))))
    });
    let open = open.collect_vec();
    let pairs =
        open.iter().array_combinations().filter(|[one, other]| one.0.alternatives.contains(&other.0.edge));
    pairs.map(|[one, other]| format!("{} or {}", one.1, other.1)).collect()
}
