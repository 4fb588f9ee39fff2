//! A rule as its prime implicants: the smallest sets of regulators that switch it on.
//!
//! They are the same however a rule is spelled, and three-valued logic is exact on them: it leaves
//! the rule undecided only if the rule can really go either way.

use itertools::Itertools;

use crate::model::feedback::Rule;
use crate::model::{Regulator, Sign, Species};

/// A rule is given up once it has more terms than this.
const MAX_TERMS: usize = 4096;

/// An AND of regulators. For species `i` of some list, bit `2i` needs it on and bit `2i + 1` off.
pub(crate) type Term = u128;

/// The bits that need a species on.
const ON: Term = Term::MAX / 3;

/// The prime implicants of a rule, in a fixed order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Primes(Vec<Term>);

impl Primes {
    /// The most species that a term can speak of.
    pub const MAX_REGULATORS: usize = 64;

    /// Those of `rule`, whose regulators are among `species`; unless they are too many.
    pub fn of(rule: &Rule, species: &[Species]) -> Option<Self> {
        let mut terms = expand(rule, Sign::Positive, species)?;
        // Tison's method: all consensus terms, for one species after another.
        for on in Self::bits(Self::both_signs(union(&terms))) {
            let having =
                |bit: Term| terms.iter().filter(move |&term| term & bit != 0).map(move |term| term ^ bit);
            let consensus = product(&having(on).collect_vec(), &having(on << 1).collect_vec())?;
            terms = absorb([terms, consensus].concat())?;
        }
        Some(Self(terms))
    }

    /// The OR of `terms`, in which no species has both signs.
    pub fn of_terms(terms: Vec<Term>) -> Option<Self> {
        absorb(terms).map(Self)
    }

    pub fn terms(&self) -> &[Term] {
        &self.0
    }

    /// The regulators that matter to the rule.
    pub fn support(&self) -> Term {
        union(&self.0)
    }

    /// The term of one regulator, if it is among `species`.
    pub fn literal(regulator: Regulator, species: &[Species]) -> Option<Term> {
        let index = species.iter().take(Self::MAX_REGULATORS).position(|&one| one == regulator.species)?;
        Some(1 << (2 * index + usize::from(regulator.sign == Sign::Negative)))
    }

    /// The regulator of a term that has only one.
    pub fn regulator(literal: Term, species: &[Species]) -> Regulator {
        let bit = literal.trailing_zeros() as usize;
        Regulator { species: species[bit / 2], sign: [Sign::Positive, Sign::Negative][bit % 2] }
    }

    /// The species that `term` needs both on and off.
    pub fn both_signs(term: Term) -> Term {
        term & term >> 1 & ON
    }

    /// The species of `term`, as the term that needs them all on.
    pub fn unsigned(term: Term) -> Term {
        (term | term >> 1) & ON
    }

    /// The regulators of `term`, each as a term.
    pub fn bits(mut term: Term) -> impl Iterator<Item = Term> + Clone {
        std::iter::from_fn(move || {
            let lowest = term & term.wrapping_neg();
            term ^= lowest;
            (lowest != 0).then_some(lowest)
        })
    }

    /// A short formula for the rule. Each regulator occurs once in it, if that is possible.
    pub fn formula(&self, species: &[Species]) -> Rule {
        factor(&self.0, species)
    }
}

fn union(terms: &[Term]) -> Term {
    terms.iter().fold(0, |all, term| all | term)
}

/// `rule`, or its opposite, as an OR of terms.
fn expand(rule: &Rule, sign: Sign, species: &[Species]) -> Option<Vec<Term>> {
    match rule {
        Rule::Random => None,
        Rule::Constant(value) => Some(Vec::from_iter((*value == (sign == Sign::Positive)).then_some(0))),
        Rule::Species(one) => Some(vec![Primes::literal(Regulator { species: *one, sign }, species)?]),
        Rule::Not(inner) => expand(inner, sign * Sign::Negative, species),
        Rule::And(parts) | Rule::Or(parts) => {
            let mut parts = parts.iter().map(|part| expand(part, sign, species));
            if matches!(rule, Rule::And(_)) == (sign == Sign::Positive) {
                parts.try_fold(vec![0], |all, part| product(&all, &part?))
            } else {
                absorb(parts.collect::<Option<Vec<_>>>()?.concat())
            }
        }
    }
}

fn product(left: &[Term], right: &[Term]) -> Option<Vec<Term>> {
    let terms = left.iter().flat_map(|a| right.iter().map(move |b| a | b));
    let is_small = left.len() * right.len() <= 64 * MAX_TERMS;
    is_small.then(|| absorb(terms.filter(|&term| Primes::both_signs(term) == 0).collect()))?
}

/// Leaves out each term that needs all that another does.
fn absorb(mut terms: Vec<Term>) -> Option<Vec<Term>> {
    // A term is a larger number than any that it contains.
    terms.sort_unstable();
    let mut kept = 0;
    for at in 0..terms.len() {
        if terms[..kept].iter().all(|smaller| smaller & !terms[at] != 0) {
            terms[kept] = terms[at];
            kept += 1;
        }
        if kept > MAX_TERMS {
            return None;
        }
    }
    terms.truncate(kept);
    Some(terms)
}

/// Splits `terms` into an OR or an AND of parts that share no regulator. Where neither is
/// possible, it takes out the most frequent regulator.
fn factor(terms: &[Term], species: &[Species]) -> Rule {
    if terms.len() <= 1 {
        let literals = |&term| Primes::bits(term).map(|bit| Rule::from(Primes::regulator(bit, species)));
        return Rule::any(terms.iter().map(|term| Rule::all(literals(term))));
    }
    let all = union(terms);
    let beside = |bit: Term| terms.iter().filter(|&term| term & bit != 0).fold(0, |all, term| all | term);
    let either = |mask: Term| {
        let (with, without): (Vec<_>, Vec<_>) = terms.iter().partition(|&term| term & mask != 0);
        join([factor(&with, species), factor(&without, species)], Rule::Or)
    };
    let linked = component(all, beside);
    if linked != all {
        return either(linked);
    }
    let within = |mask: Term| terms.iter().map(|term| term & mask).sorted_unstable().dedup().collect_vec();
    let mut rest = all;
    while rest != 0 {
        let part = component(rest, |bit| all & !beside(bit));
        let (inside, outside) = (within(part), within(!part));
        if part != all && inside.len() * outside.len() == terms.len() {
            return join([factor(&inside, species), factor(&outside, species)], Rule::And);
        }
        rest &= !part;
    }
    let count = |bit: &Term| terms.iter().filter(|&term| term & bit != 0).count();
    either(Primes::bits(all).max_by_key(count).expect("two terms have a regulator"))
}

/// The regulators that `neighbors` connect to the first of `among`.
fn component(among: Term, neighbors: impl Fn(Term) -> Term) -> Term {
    let (mut found, mut done) = (among & among.wrapping_neg(), 0);
    while let Some(next) = Primes::bits(found & !done).next() {
        (found, done) = (found | neighbors(next), done | next);
    }
    found
}

/// A `gate` over `parts`, which takes in those that are gates of its own kind.
fn join(parts: [Rule; 2], gate: fn(Vec<Rule>) -> Rule) -> Rule {
    let kind = std::mem::discriminant(&gate(Vec::new()));
    let mut all = Vec::new();
    for part in parts {
        let is_alike = std::mem::discriminant(&part) == kind;
        match part {
            Rule::And(inner) | Rule::Or(inner) if is_alike => all.extend(inner),
            other => all.push(other),
        }
    }
    gate(all)
}
