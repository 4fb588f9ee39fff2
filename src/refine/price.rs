//! Which rules to prefer where the data cannot tell.
//!
//! A price is minus the logarithm of a prior probability. Most rules of published models name each
//! regulator once, have few gates, and let any activator switch the target on and any inhibitor
//! switch it off. A rule pays for each way in which it departs from that, and from the edges that
//! are known.

use crate::attractors::Term;
use crate::model::feedback::Rule;

const GATE: f64 = 0.7;
/// For naming a regulator once more.
const REPEAT: f64 = 1.5;
/// For an activator that needs another, and an inhibitor that can be overruled.
const JOINT_ACTIVATOR: f64 = 0.3;
const WEAK_INHIBITOR: f64 = 0.7;
/// For dropping an edge of the model, and for taking one from the pool.
const DROPPED_EDGE: f64 = 3.0;
const POOL_EDGE: f64 = 4.0;
/// The most for taking an edge of the prior.
const PRIOR_EDGE: f64 = 1.0;
/// For changing a rule at all.
const CHANGE: f64 = 2.0;

/// Where a network is learned from a prior alone: for each edge, and for a species that needs none.
const LEARNED_EDGE: f64 = 1.2;
const UNREGULATED: f64 = 2.0;

/// What the regulators of one species cost.
pub(super) struct Prices {
    /// Sets of regulators, with the price of using one and that of leaving it out.
    edges: Vec<(Term, f64, f64)>,
    constant: f64,
}

impl Prices {
    /// `trust` is the share of the prior's edges that the model has. If that is most of them, the
    /// others are likely to be real too; and if it is few, they are not.
    pub fn new(own: Term, prior: Term, pool: Term, trust: f64) -> Self {
        let odds = ((1.0 - trust) / trust).ln().clamp(-DROPPED_EDGE, PRIOR_EDGE);
        let (prior, pool) = (prior & !own, pool & !own & !prior);
        let edges =
            vec![(own, 0.0, DROPPED_EDGE), (prior, odds.max(0.0), (-odds).max(0.0)), (pool, POOL_EDGE, 0.0)];
        Self { edges, constant: 0.0 }
    }

    /// For a network that starts with every edge of a prior, and should keep only those that it needs.
    pub fn sparing() -> Self {
        Self { edges: vec![(Term::MAX, LEARNED_EDGE, 0.0)], constant: UNREGULATED }
    }

    /// The price of `rule`, whose regulators are `support`.
    pub fn of(&self, rule: &Rule, support: Term) -> f64 {
        let count = |term: Term| f64::from(term.count_ones());
        let edges = self
            .edges
            .iter()
            .map(|&(set, using, leaving)| using * count(set & support) + leaving * count(set & !support));
        edges.sum::<f64>() + if support == 0 { self.constant } else { shape(rule) - REPEAT * count(support) }
    }
}

/// The price of a formula, if every mention of a regulator were a repeat.
fn shape(rule: &Rule) -> f64 {
    let count = |parts: &[Rule], is: fn(&&Rule) -> bool| parts.iter().filter(is).count() as f64;
    let (parts, unusual) = match rule {
        Rule::And(parts) => {
            (parts, JOINT_ACTIVATOR * (count(parts, |part| matches!(part, Rule::Species(_))) - 1.0).max(0.0))
        }
        Rule::Or(parts) => (parts, WEAK_INHIBITOR * count(parts, |part| matches!(part, Rule::Not(_)))),
        _ => return REPEAT,
    };
    GATE + unusual + parts.iter().map(shape).sum::<f64>()
}

/// The price of a model, from that of each rule and whether it is new.
///
/// The more rules must change, the less the others are trusted: a further change costs less, and an
/// old rule pays more of its price.
pub(super) fn total(rules: impl ExactSizeIterator<Item = (f64, bool)>) -> f64 {
    let (count, mut changed, mut new, mut old) = (rules.len().max(1) as f64, 0.0, 0.0, 0.0);
    for (price, is_new) in rules {
        changed += f64::from(is_new);
        *(if is_new { &mut new } else { &mut old }) += price;
    }
    new + changed / count * old + CHANGE * changed * (1.0 - changed / count / 2.0)
}
