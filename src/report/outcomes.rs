//! What each outcome of an exact design would mean for the wiring.
//!
//! Behaviours that predict the same readouts for an experiment stand or fall together. Those groups
//! are its possible outcomes: whichever is seen, its group is what remains.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use maud::{Markup, html};

use super::canvas::omission;
use super::{Graph, Page, Responses};
use crate::groups::group_by;
use crate::learn::{Learned, Problem};
use crate::model::{Catalog, ClauseId, Sign};
use crate::score::Residual;
use crate::words::{counted, list, list_with, percent};

/// The most experiments whose outcomes are spelled out.
const MAX_EXPERIMENTS: usize = 24;
/// The most outcomes of one experiment that get a row each.
const MAX_OUTCOMES: usize = 8;
/// The most edges in one list.
const MAX_NAMED: usize = 4;
/// The most networks that are simulated to find the edges that an outcome decides.
const MAX_NETWORKS: usize = 10_000;
/// The family is trusted to expect a readout on, or off, if it was right in this share of the data when it did.
const RELIABLE: f64 = 0.8;

/// Edges or clauses, with those that each network has.
struct Parts {
    names: Vec<Option<String>>,
    held: Vec<FixedBitSet>,
}

impl Parts {
    /// Those that all of `networks` have, and those that any has.
    fn shared(&self, networks: impl Iterator<Item = usize>) -> [FixedBitSet; 2] {
        let (mut all, mut any) = ((0..self.names.len()).collect::<FixedBitSet>(), FixedBitSet::new());
        for network in networks {
            all.intersect_with(&self.held[network]);
            any.union_with(&self.held[network]);
        }
        [all, any]
    }

    /// What is in doubt now and would be settled if only the networks `left` remained.
    fn decided(&self, left: &[usize]) -> String {
        let ([all, any], [all_left, any_left]) =
            (self.shared(0..self.held.len()), self.shared(left.iter().copied()));
        let lists = [("Needs", all_left.difference(&all)), ("Rules out", any.difference(&any_left))];
        let mut lines = lists.into_iter().filter_map(|(verb, parts)| {
            let names = list_with(", ", MAX_NAMED, parts.filter_map(|part| self.names[part].as_ref()));
            (!names.is_empty()).then(|| format!("{verb} {names}."))
        });
        lines.join("\n")
    }
}

/// A clause as an edge from all its regulators at once.
fn clause_name(catalog: &Catalog, id: ClauseId) -> String {
    let mut regulators = catalog[id].regulators.iter().map(|one| {
        format!(
            "{}{}",
            if one.sign == Sign::Positive { "" } else { "NOT " },
            catalog.names().name(one.species)
        )
    });
    format!("the rule ({})→{}", regulators.join(" AND "), catalog.names().name(catalog[id].target))
}

struct Cards<'a> {
    problem: &'a Problem,
    residuals: &'a [Residual],
    behaviors: &'a Responses<'a>,
    networks: &'a Responses<'a>,
    /// The edges, and for outcomes that differ only in how those combine, the clauses.
    parts: [Parts; 2],
}

impl Page {
    /// Adds a card for each experiment of `responses`, with its outcomes from the likeliest down.
    /// `responses` and `residuals` are those of the behaviours of `learned`.
    pub fn outcomes(&mut self, responses: &Responses<'_>, learned: &Learned, residuals: &[Residual]) {
        let (problem, family) = (&learned.problem, learned.family.value());
        let listed = (family.count() <= MAX_NETWORKS as u128).then(|| family.list(MAX_NETWORKS));
        let members = listed.as_ref().unwrap_or(responses.family);
        let networks = Responses::new(members, responses.setup, responses.perturbations, responses.readouts);
        let networks = &networks.expect("learned networks have no cycle");

        let clauses = || members.members.iter().map(|member| member.network.clauses());
        let origins = |&id: &ClauseId| problem.candidates().origins(id).iter().copied();
        let edges = Parts {
            names: Graph::of_prior(problem.candidates().prior(), responses.setup, None).edge_names(),
            held: clauses().map(|ids| ids.iter().flat_map(origins).collect()).collect(),
        };
        let in_use = members.clauses_in_use().into_iter().sorted().collect_vec();
        let clauses = Parts {
            names: in_use.iter().map(|&id| Some(clause_name(&members.catalog, id))).collect(),
            held: clauses()
                .map(|ids| ids.iter().map(|id| in_use.partition_point(|other| other < id)).collect())
                .collect(),
        };
        let cards = Cards { problem, residuals, behaviors: responses, networks, parts: [edges, clauses] };

        self.text("Find the row that matches what you measure. If none does, no network of this family predicts it.");
        if listed.is_none() {
            self.text("The family is large, so edges are judged by the smallest network of each behaviour. Others may differ.");
        }
        let (all, shown) =
            (responses.perturbations.len(), responses.perturbations.len().min(MAX_EXPERIMENTS));
        self.push(html! { div.cards { @for experiment in 0..shown { (cards.card(experiment)) } } });
        omission(shown, all, "experiments").into_iter().for_each(|note| self.text(note));
    }
}

impl Cards<'_> {
    fn card(&self, experiment: usize) -> Markup {
        let Responses { setup, family, perturbations, .. } = *self.behaviors;
        let (differing, agreed) = self.behaviors.split_readouts(experiment);
        let name = |&readout: &usize| &setup.readouts()[readout];
        let outcomes = |of: &Responses<'_>| {
            let values = |&member: &usize| {
                differing.iter().map(|&one| of.is_on(member, experiment, one)).collect_vec()
            };
            group_by(0..of.family.members.len(), values)
        };
        let weight =
            |left: &[usize]| left.iter().map(|&behavior| family.members[behavior].weight).sum::<u128>();
        let remaining = |left: &[usize]| {
            let share = weight(left) as f64 / family.networks().max(1) as f64;
            format!("{}\n({})", percent(share), counted(left.len(), "behaviour"))
        };
        let (networks, ranked) = (outcomes(self.networks), outcomes(self.behaviors).into_iter());
        let ranked = ranked.sorted_by_cached_key(|(_, left)| (Reverse(weight(left)), left[0])).collect_vec();
        let (likely, rare) = ranked.split_at(ranked.len().min(MAX_OUTCOMES));
        let rows = likely.iter().map(|(values, left)| {
            let mut states = [("On", true), ("Off", false)]
                .into_iter()
                .filter(|(_, on)| values.contains(on))
                .map(|(word, on)| {
                    let readouts = differing.iter().zip(values).filter(|(_, value)| **value == on);
                    format!("{word}: {}", readouts.map(|(readout, _)| name(readout)).join(", "))
                });
            let decided =
                self.parts.iter().map(|parts| parts.decided(&networks[values])).find(|text| !text.is_empty());
            [
                states.join("\n"),
                decided.unwrap_or_else(|| "Settles no single edge.".to_owned()),
                remaining(left),
            ]
        });
        let rest = (!rare.is_empty()).then(|| {
            let left = rare.iter().flat_map(|(_, left)| left).copied().collect_vec();
            [format!("{} more, together", rare.len()), String::new(), remaining(&left)]
        });

        let expected = |readout: usize| {
            Some(self.behaviors.is_on(0, experiment, readout))
                .filter(|&on| self.has_earned(experiment, readout, on))
        };
        let expectations = agreed.into_iter().into_group_map_by(|&readout| expected(readout));
        let kinds = [
            (Some(true), "Expected on in any case"),
            (Some(false), "Expected off in any case"),
            (None, "No expectation, since the data do not bear the family out"),
        ];
        let treatment = match setup.describe(&perturbations[experiment], ", ").each_ref().map(String::as_str)
        {
            ["", ""] => "No treatment".to_owned(),
            [added, ""] => format!("Add {added}"),
            ["", inhibited] => format!("Inhibit {inhibited}"),
            [added, inhibited] => format!("Add {added}; inhibit {inhibited}"),
        };
        html! { div.card {
            h4 { (experiment + 1) ". " (treatment) }
            table {
                thead { tr { th { "If" } th { "The wiring" } th { "Networks left" } } }
                tbody { @for row in rows.chain(rest) { tr { @for cell in row { td { (cell) } } } } }
            }
            @for (kind, heading) in kinds {
                @if let Some(readouts) = expectations.get(&kind) { p { (heading) ": " (list(readouts.iter().map(name))) } }
            }
        } }
    }

    /// Whether the data bear out the family when it expects `readout` to be `on`: mostly, and
    /// without a miss in the experiments that are most like this one.
    fn has_earned(&self, experiment: usize, readout: usize, on: bool) -> bool {
        let (dataset, planned) = (self.problem.dataset(), &self.behaviors.perturbations[experiment]);
        let own = self.residuals.iter().filter(|one| one.readout == readout);
        let is_right = |one: &&Residual| (one.measured >= 0.5) == (one.predicted >= 0.5);
        let alike = own.clone().filter(|one| (one.predicted >= 0.5) == on).collect_vec();
        let nearest = own.min_set_by_key(|one| {
            let done = &dataset.experiments()[one.experiment].perturbation;
            dataset.setup().cues().filter(|&cue| done.has(cue) != planned.has(cue)).count()
        });
        let right = alike.iter().copied().filter(is_right).count();
        right > 0 && right as f64 >= RELIABLE * alike.len() as f64 && nearest.iter().all(is_right)
    }
}
