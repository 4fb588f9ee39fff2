//! The page about the networks with feedback that fit best.

use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Graph, Page, figures};
use crate::Context;
use crate::formats::feedback::rule_text;
use crate::infer::{Inference, sensitivity};
use crate::model::feedback::{Conditions, Model};
use crate::model::{Edge, Names, Prior, Setup};
use crate::simulate::feedback::score;
use crate::words::{brief, percent};

/// The most time for simulating the network that is shown, and again for its sensitivity.
const PATIENCE: Duration = Duration::from_secs(2);
/// The most rules that are listed for one species.
const MAX_RULES: usize = 3;

/// The best networks, how the first of them fits, and what that fit depends on.
///
/// `dynamics` is how the caller's users choose asynchronous updates, for advice on what to run next.
pub fn inference(found: &Inference, dynamics: &str, context: &Context) -> Page {
    let mut page = Page::new("The networks that fit best");
    let Some(p_score) = found.p_score.filter(|_| !found.models.is_empty()) else {
        page.answer("No network was scored.");
        return page;
    };
    let networks = if found.count == 1_u8.into() { "network has" } else { "networks have" };
    page.answer(format_args!("{} {networks} the best p-score, {p_score:.4}.", brief(&found.count)));
    page.text(if found.complete {
        "Every network is accounted for. A p-score of 0 is a perfect match, and 1 is the worst."
    } else {
        "Not every network was tried, so there may be better ones, or more. A p-score of 0 is a perfect match."
    });
    page.facts(&[
        ("Best p-score", format!("{p_score:.4}")),
        ("Networks with it", brief(&found.count).to_string()),
        ("Networks in the space", brief(&found.space).to_string()),
    ]);

    page.section("The rules");
    let setup = roles(&found.conditions, found.models.names());
    let caption = "The regulations of the best networks. A thicker edge is in more of them.";
    page.graph(regulations(found, &setup), caption);
    let (model, names) = (found.models.model(0), found.models.names());
    let text = |rule: Option<_>| rule.map_or("no rule".to_owned(), |rule| rule_text(rule, names));
    let rows = found.frequencies.chunk_by(|a, b| a.species == b.species).map(|rules| {
        let frequent = rules.iter().take(MAX_RULES);
        let mut frequent =
            frequent.map(|one| format!("{} ({})", text(one.rule.as_ref()), percent(one.frequency)));
        let species = rules[0].species;
        let first = rules.iter().find(|one| one.rule.as_ref() == model.rule(species));
        vec![
            names.name(species).to_owned(),
            text(model.rule(species)),
            first.into_iter().flat_map(|one| &one.reversed).map(|&source| names.name(source)).join(", "),
            rules.len().to_string(),
            frequent.join("; "),
        ]
    });
    let columns = if found.has_frequencies() { 5 } else { 3 };
    let header = [
        "Species",
        "Rule in the first network",
        "Against the prior's sign",
        "Rules in all",
        "The most frequent",
    ];
    page.table(&header[..columns], rows.map(|row| row[..columns].to_vec()));
    page.text("The first network of models.csv reverses few of the prior's signs, and then is simple. rules.csv has every rule.");

    examine(&mut page, &model, found, dynamics, context);
    page
}

fn examine(
    page: &mut Page,
    model: &Model,
    Inference { conditions, scoring, .. }: &Inference,
    dynamics: &str,
    context: &Context,
) {
    let budget = || context.with_grace().with_time_limit(PATIENCE);
    page.section("Simulated against expected");
    match score(model, conditions, scoring, &budget()).map(|outcome| outcome.proved()) {
        Ok(Ok(score)) => page.figure(
            &figures::simulated_fit(conditions, model.names(), &score.comparisons),
            format_args!(
                "The first network under each condition. It misses the expected level in {} of {} values.",
                score.mismatches().count(),
                score.comparisons.len()
            ),
        ),
        _ => page.text(format_args!("There was no time to simulate it; `boolsieve score {dynamics}` does.")),
    }

    page.section("Sensitivity");
    match sensitivity(model, conditions, scoring, &budget()).map(|outcome| outcome.proved()) {
        Ok(Ok(found)) => page.figure(
            &figures::sensitivity(&found, model.names()),
            format_args!(
                "The first network after each single change: the longer the bar, the more the fit depends on what \
                 was changed. Of {} changes, {} leave it no worse.",
                found.effects.len(),
                found.summary().harmless
            ),
        ),
        _ => page.text("There was no time to try every change; `boolsieve sensitivity` does."),
    }
}

/// A species that some condition holds on is a stimulus, and one that is only held off is inhibited.
pub(super) fn roles(conditions: &Conditions, names: &Names) -> Setup {
    let (stimuli, inhibitors): (Vec<_>, Vec<_>) = (conditions.held_species().into_iter())
        .partition(|&species| conditions.rows.iter().any(|row| row.holds(species) == Some(true)));
    let [stimuli, inhibitors, readouts] = [&stimuli, &inhibitors, &conditions.readouts]
        .map(|group| group.iter().map(|&species| names.name(species).to_owned()).collect());
    Setup::new(stimuli, inhibitors, readouts).unwrap_or_default()
}

/// Each regulation, with the share of the networks in which some rule has it.
fn regulations(found: &Inference, setup: &Setup) -> Graph {
    let mut shares = IndexMap::<Edge, f64>::new();
    for one in &found.frequencies {
        for regulator in one.rule.iter().flat_map(|rule| rule.regulators()).unique() {
            let edge = Edge { source: regulator.species, target: one.species, sign: regulator.sign };
            *shares.entry(edge).or_default() += one.frequency;
        }
    }
    let (mut prior, names) = (Prior::default(), found.models.names());
    shares
        .keys()
        .for_each(|edge| prior.add_edge(names.name(edge.source), edge.sign, names.name(edge.target)));
    // The frequencies of all of a species' rules add up to 1 only within rounding.
    let shares = shares.values().map(|&share| if share > 1.0 - 1e-12 { 1.0 } else { share });
    Graph::of_prior(&prior, setup, Some(&shares.collect_vec()))
}
