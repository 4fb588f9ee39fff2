//! The ladder: what other tolerances would give.
//!
//! How far it reaches depends on the clock, so no other result depends on it.

use std::time::Duration;

use serde::Serialize;

use super::widening::{Classified, Shortfall};
use crate::design::{Designs, Proposal, design, separated_pairs};
use crate::learn::{Cutoff, Search};
use crate::model::Family;
use crate::{Context, Outcome};

const FITS: [f64; 9] = [0.0, 0.002, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1];

/// One tolerance, and what it would give.
#[derive(Clone, Debug, Serialize)]
pub struct Rung {
    /// The tolerance.
    #[serde(flatten)]
    pub tolerance: Cutoff,
    /// The networks, in digits, since they can pass 2⁵³.
    pub networks: String,
    /// Their behaviours.
    pub behaviors: usize,
    /// The experiments of their own best design, if that was found.
    pub perturbations: Option<usize>,
    /// The pairs of behaviours.
    pub pairs: u64,
    /// Those that the study's proposal separates.
    pub pairs_separated: u64,
}

/// The tolerances that were tried.
#[derive(Clone, Debug)]
pub struct Ladder {
    /// Those that were reached, by size and then by fit.
    pub rungs: Vec<Rung>,
    /// The first that was out of reach.
    pub unreached: Option<Cutoff>,
    /// Whether the study itself was stopped, and not just the ladder.
    pub interrupted: bool,
}

impl Ladder {
    /// Climbs from the study's `own` family. `None` if there is no time, or nothing to compare.
    pub(super) fn climb(
        own: &Classified,
        proposal: &Proposal,
        search: &mut Search,
        time: Duration,
        context: &Context,
    ) -> Option<Self> {
        if time.is_zero() || own.learned.problem.usable_clauses() == 0 || context.check().is_err() {
            return None;
        }
        let (Proposal { setup, plan, .. }, proposed, used) =
            (proposal, proposal.perturbations(), own.learned.tolerance);
        let rung = |family: &Classified, behaviors: &Family, designs: Option<&Outcome<Designs>>| {
            let (count, settled) = (behaviors.members.len(), designs.filter(|designs| designs.is_settled()));
            Rung {
                tolerance: family.learned.tolerance,
                networks: family.learned.family.value().count().to_string(),
                behaviors: count,
                perturbations: settled
                    .map(|designs| designs.value().first().map_or(0, |first| first.experiments().len())),
                pairs: count as u64 * (count as u64).saturating_sub(1) / 2,
                pairs_separated: separated_pairs(behaviors, setup, &proposed)
                    .expect("learned networks have no cycle"),
            }
        };
        let mut rungs = vec![rung(own, own.behaviors(context).ok()?, Some(&proposal.designs))];

        let budget = &context.clone().with_time_limit(time);
        let mut reach = |tolerance| {
            let family = Classified::whole(search, tolerance, budget)?;
            family.check_variety(search, budget)?;
            let behaviors = family.behaviors(budget)?;
            let designs = design(behaviors, setup, &plan.candidates, &plan.options, budget).ok();
            rungs.push(rung(&family, behaviors, designs.as_ref()));
            Ok::<_, Shortfall>(())
        };
        // A share of nothing is nothing, so a perfect fit has only sizes to climb.
        let fits = if own.learned.anchor.score().rss == 0 { &FITS[..1] } else { &FITS[..] };
        let others = fits
            .iter()
            .map(|&fit| Cutoff { fit, ..Cutoff::default() })
            .chain([Cutoff { size: used.size + 1, ..used }]);
        let unreached = others.filter(|&other| other != used).find(|&other| reach(other).is_err());
        rungs.sort_by(|a, b| {
            a.tolerance.size.cmp(&b.tolerance.size).then(a.tolerance.fit.total_cmp(&b.tolerance.fit))
        });
        Some(Self { rungs, unreached, interrupted: context.check().is_err() })
    }
}
