//! What a family says of each edge of the original prior, and of the edges that it lacks.
//!
//! A clause stands for the original edges on the paths that compression folded into it, so an edge
//! is in a network if one of those clauses is. That no network has an edge can mean several things,
//! which [`explain`] tells apart by forcing the edge in and finding the best fit again.

mod missing;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use missing::{Unexplained, unexplained};

use super::optimize::best_fit;
use super::{Diagram, Instance, Learned, Problem};
use crate::groups::group_by;
use crate::model::{ClauseId, Edge, Frequency};
use crate::prepare::{CandidateClauses, Requirement, Statement};
use crate::score::Score;
use crate::{Context, Outcome, Stopped};

/// Whether a family uses an edge, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Some network of the family has it.
    Used,
    /// None has it, for a reason that was not looked for.
    Unused,
    /// Every network that has it fits worse than the family may.
    Refuted {
        /// The least RSS of those networks.
        least_rss: u64,
    },
    /// It closes a loop with edges that the family uses. Networks have no cycle, so one that has it
    /// loses those edges, and its worse fit is no evidence against the feedback.
    Feedback,
    /// Some network that has it fits well enough, but is too large.
    Redundant {
        /// The least RSS of the networks that have it.
        least_rss: u64,
    },
    /// No admissible network has it, so no data with this setup could speak for or against it.
    Untestable,
    /// It was forbidden.
    Forbidden,
}

/// What a family says of one edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Support {
    /// The share of the networks that have it.
    pub frequency: f64,
    /// Whether any has it, and if not, why.
    pub verdict: Verdict,
}

/// The support in `family` for each edge of the prior of `problem`. It takes no
/// search, and the family's `frequencies` settle most edges.
pub fn support(
    problem: &Problem,
    family: &Diagram,
    frequencies: &[Frequency],
    context: &Context,
) -> Result<Vec<Support>, Stopped> {
    let shares: FxHashMap<_, _> =
        frequencies.iter().map(|clause| (ClauseId::new(clause.item), clause.share)).collect();
    let carriers = carriers(problem.candidates());
    let used =
        |clauses: &Vec<ClauseId>| clauses.iter().copied().filter(|id| shares.contains_key(id)).collect_vec();
    let in_use = carriers.iter().map(used).collect_vec();
    let counted = context.map(in_use.iter().unique(), |clauses| {
        let most = clauses.iter().map(|id| shares[id]).fold(0.0, f64::max);
        if clauses.len() < 2 || most == 1.0 {
            return Ok((clauses, most));
        }
        context.check().map(|()| (clauses, family.count_with_any(clauses) as f64 / family.count() as f64))
    });
    let counted: FxHashMap<_, _> = counted.into_iter().try_collect()?;
    let support = in_use.iter().enumerate().map(|(edge, clauses)| {
        let verdict = match clauses[..] {
            [_, ..] => Verdict::Used,
            [] if problem.candidates().forbidden_edges.contains(edge) => Verdict::Forbidden,
            [] if carriers[edge].is_empty() => Verdict::Untestable,
            [] => Verdict::Unused,
        };
        Support { frequency: counted[clauses], verdict }
    });
    Ok(support.collect())
}

/// `support`, of a complete family, with a reason in place of each
/// [`Verdict::Unused`]. If stopped, some are left as they were.
pub fn explain(
    Learned { problem, bounds, family, .. }: &Learned,
    support: &[Support],
    context: &Context,
) -> Outcome<Vec<Support>> {
    let carriers = carriers(problem.candidates());
    let in_use = family.value().clauses_in_use();
    let closes_loop = |&id: &ClauseId| problem.candidates().way_back(id, in_use.iter().copied()).is_some();
    let unused = support.iter().positions(|edge| edge.verdict == Verdict::Unused);
    // The edges of one path stand or fall together.
    let paths = group_by(unused, |&edge| &carriers[edge]).into_iter().collect_vec();
    let verdicts = context.map(paths.iter().enumerate(), |(index, (clauses, edges))| {
        context.check()?;
        context.report("forcing unused edges", format_args!("path {} of {}", index + 1, paths.len()));
        let (prior, mut forced) = (problem.candidates().prior(), Instance::clone(&problem.instance));
        let Edge { source, sign, target } = prior.edge(edges[0]);
        let [source, target] = [source, target].map(|species| prior.names().name(species).to_owned());
        let statement = Statement::Edge { source, sign, target };
        forced.requirements.push(Requirement { statement, clauses: clauses.to_vec() });
        Ok::<_, Stopped>(match best_fit(&forced.into(), context)? {
            None => Verdict::Untestable,
            Some(best) if bounds.admit(&Score { size: 0, ..best }) => {
                Verdict::Redundant { least_rss: best.rss }
            }
            Some(_) if clauses.iter().all(closes_loop) => Verdict::Feedback,
            Some(best) => Verdict::Refuted { least_rss: best.rss },
        })
    });
    let mut support = support.to_vec();
    for ((_, edges), verdict) in paths.iter().zip(&verdicts) {
        edges.iter().for_each(|&edge| support[edge].verdict = verdict.unwrap_or(Verdict::Unused));
    }
    Outcome::new(support, verdicts.iter().all(Result::is_ok))
}

/// For each edge of the prior, the usable clauses that stand for it.
fn carriers(candidates: &CandidateClauses) -> Vec<Vec<ClauseId>> {
    let mut carriers = vec![Vec::new(); candidates.prior().edges().len()];
    for id in candidates.usable() {
        candidates.origins(id).iter().for_each(|&edge| carriers[edge].push(id));
    }
    carriers
}
