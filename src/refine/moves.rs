//! Small random changes to a rule.
//!
//! Most edit its formula as a tree, and so treat AND and OR alike. The others add or drop one prime
//! implicant, which changes the rule in the fewest states.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::space::{Candidate, Choices};
use crate::attractors::{Primes, Term};
use crate::model::feedback::{Operator, Rule};
use crate::random::{Random, stream};

impl Choices {
    /// The rule that the species had or, if that breaks a constraint, the first that is found not to.
    pub fn start(&self) -> Option<Arc<Candidate>> {
        let mut random = stream(0, []);
        let others = (0..10_000).filter_map(|_| Primes::of(&self.fresh(&mut random), &self.regulators));
        [self.original.clone()].into_iter().chain(others).find_map(|primes| self.admit(primes))
    }

    /// Another admissible rule near `rule`, unless this try leads to none.
    pub fn mutate(&self, rule: &Candidate, random: &mut Random) -> Option<Arc<Candidate>> {
        let primes = match random.random_range(0..20) {
            0 => self.original.clone(),
            1..=2 => Primes::of(&self.fresh(random), &self.regulators)?,
            3..=5 => Primes::of_terms(self.edit_terms(rule.primes.terms().to_vec(), random)?)?,
            _ => Primes::of(&self.edit_formula(rule, random)?, &self.regulators)?,
        };
        (primes != rule.primes).then(|| self.admit(primes))?
    }

    /// A random formula over most of the regulators, in which each occurs once.
    fn fresh(&self, random: &mut Random) -> Rule {
        let share = [1.0, 0.8, 2.0 / self.units.len().max(2) as f64].choose(random).copied().unwrap_or(1.0);
        let mut units = self.units.clone();
        units.shuffle(random);
        let (needed, others): (Vec<_>, Vec<_>) =
            units.into_iter().partition(|&unit| Primes::unsigned(unit) & self.necessary != 0);
        let (mut rule, mut used, mut operator) = (None, 0, any_operator(random));
        for unit in others {
            if Primes::both_signs(used | unit) == 0 && random.random_bool(share) {
                if random.random_bool(0.3) {
                    operator = operator.other();
                }
                rule = Some(Rule::join(rule.into_iter().chain([self.formula_of(unit)]), operator));
                used |= unit;
            }
        }
        let parts: Vec<_> =
            rule.into_iter().chain(needed.into_iter().map(|unit| self.formula_of(unit))).collect();
        if parts.is_empty() { Rule::Constant(random.random()) } else { Rule::all(parts) }
    }

    fn formula_of(&self, term: Term) -> Rule {
        Rule::all(Primes::bits(term).map(|bit| Primes::regulator(bit, &self.regulators).into()))
    }

    fn edit_terms(&self, mut terms: Vec<Term>, random: &mut Random) -> Option<Vec<Term>> {
        let (at, unit) = ((0..terms.len()).choose(random)?, *self.units.choose(random)?);
        let own = Primes::bits(terms[at]).choose(random)?;
        match random.random_range(0..4) {
            0 => _ = terms.swap_remove(at),
            1 => terms[at] |= unit,
            2 => terms[at] &= !own,
            _ => terms.push(terms[at] & !own | unit),
        }
        Some(terms)
    }

    fn edit_formula(&self, rule: &Candidate, random: &mut Random) -> Option<Rule> {
        let mut formula = rule.update.rule.clone();
        // A regulator that the rule lacks is the likelier one to add.
        let unused = self.units.iter().filter(|&unit| unit & !rule.primes.support() != 0).choose(random);
        let unit =
            self.formula_of(*unused.filter(|_| random.random_bool(0.7)).or(self.units.choose(random))?);
        match random.random_range(0..14) {
            0..=1 => _ = take(&mut formula, random)?,
            2..=4 => graft(&mut formula, unit, random),
            5 => {
                let pair = [unit, self.formula_of(*self.units.choose(random)?)];
                graft(&mut formula, Rule::join(pair, any_operator(random)), random);
            }
            6 => *pick(&mut formula, random) = unit,
            7..=8 => match pick(&mut formula, random) {
                gate @ (Rule::And(_) | Rule::Or(_)) => *gate = flipped(gate),
                _ => formula = flipped(&formula),
            },
            9 => {
                let [&a, &b] = self.units.sample_array(random).as_ref()?.each_ref();
                let [a, b] = [a, b].map(|unit| Rule::from(Primes::regulator(unit, &self.regulators)));
                exchange(&mut formula, &a, &b);
            }
            _ => {
                let part = take(&mut formula, random)?;
                graft(&mut formula, part, random);
            }
        }
        Some(formula)
    }
}

/// A gate of the other kind over the same parts.
fn flipped(gate: &Rule) -> Rule {
    match gate {
        Rule::And(parts) => Rule::Or(parts.clone()),
        Rule::Or(parts) => Rule::And(parts.clone()),
        other => other.clone(),
    }
}

/// How many gates and regulators `rule` has.
fn size(rule: &Rule) -> usize {
    match rule {
        Rule::And(parts) | Rule::Or(parts) => 1 + parts.iter().map(size).sum::<usize>(),
        _ => 1,
    }
}

/// One of `parts`, in proportion to their sizes.
fn pick_part(parts: &[Rule], random: &mut Random) -> usize {
    let mut left = random.random_range(0..parts.iter().map(size).sum());
    parts
        .iter()
        .position(|part| usize::checked_sub(left, size(part)).map(|rest| left = rest).is_none())
        .expect("the sizes add up")
}

/// Any gate or regulator of `rule`, each as likely.
fn pick<'a>(rule: &'a mut Rule, random: &mut Random) -> &'a mut Rule {
    if random.random_range(0..size(rule)) == 0 {
        return rule;
    }
    let (Rule::And(parts) | Rule::Or(parts)) = rule else { unreachable!("only a gate has a size above 1") };
    let at = pick_part(parts, random);
    pick(&mut parts[at], random)
}

/// Takes any part out of `rule`, if it has parts.
fn take(rule: &mut Rule, random: &mut Random) -> Option<Rule> {
    let (Rule::And(parts) | Rule::Or(parts)) = rule else { return None };
    let at = pick_part(parts, random);
    if random.random_range(0..size(&parts[at])) == 0 {
        Some(parts.remove(at))
    } else {
        take(&mut parts[at], random)
    }
}

/// Joins `part` to any gate or regulator of `rule`.
fn graft(rule: &mut Rule, part: Rule, random: &mut Random) {
    let place = pick(rule, random);
    *place = Rule::join([std::mem::replace(place, Rule::Constant(false)), part], any_operator(random));
}

fn any_operator(random: &mut Random) -> Operator {
    if random.random() { Operator::And } else { Operator::Or }
}

fn exchange(rule: &mut Rule, a: &Rule, b: &Rule) {
    match rule {
        Rule::And(parts) | Rule::Or(parts) => parts.iter_mut().for_each(|part| exchange(part, a, b)),
        _ if rule == a => *rule = b.clone(),
        _ if rule == b => *rule = a.clone(),
        _ => {}
    }
}
