//! How each regulator acts on a rule's function, however the rule is spelled.
//!
//! `(not A and B) or A` is `A or B`, so A only activates it. To see that, the rule is built as a
//! reduced binary decision diagram (Bryant 1986). Every node of such a diagram is reached by some
//! input. So A activates the rule if, at some node that tests A, the branch for on can be true
//! where the branch for off is false; and it inhibits the rule if the reverse can happen.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Rule;
use crate::model::{Regulator, Sign, Species};

/// A diagram can be exponential in the size of its rule, so it is given up past these.
const MAX_STEPS: usize = 1 << 20;
const MAX_VARIABLES: usize = 2000;

impl Rule {
    /// The distinct regulators that can change the value of this rule of `target`, each with every
    /// sign that it can act by. `None` if the rule is too intricate to tell.
    ///
    /// `A or not A or …` is how a prior with both signs for a pair is written as a model. It is
    /// always true, yet it keeps its regulators.
    pub fn influences(&self, target: Species) -> Option<Vec<Regulator>> {
        let written = self.regulators();
        let mut has_constant = false;
        self.visit_leaves(Sign::Positive, &mut |leaf, _| has_constant |= matches!(leaf, Self::Constant(_)));
        if !has_constant && written.iter().map(|regulator| regulator.species).all_unique() {
            return Some(written);
        }
        let written = written.into_iter().unique();
        if self.lists_both_signs(target) {
            return Some(written.collect());
        }
        let mut diagram = Diagram::new();
        let root = diagram.add(self)?;
        let acting = diagram.influences(root)?;
        Some(written.filter(|regulator| acting.contains(regulator)).collect())
    }

    fn lists_both_signs(&self, target: Species) -> bool {
        let Self::Or(terms) = self else { return false };
        let alone = terms.iter().filter(|term| !matches!(term, Self::And(_) | Self::Or(_)));
        let alone = alone.filter_map(|term| term.regulators().into_iter().exactly_one().ok());
        let mut both = alone.unique().map(|regulator| regulator.species).duplicates();
        // `A or not A`, as the rule of A itself, is a common way to write a constant.
        both.any(|species| species != target || terms.len() > 2)
    }
}

const FALSE: usize = 0;
const TRUE: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    variable: usize,
    /// The nodes that follow if the variable is off, and if it is on.
    branches: [usize; 2],
}

struct Diagram {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// Each species, or the number of a coin, in the order in which they are tested.
    variables: IndexSet<Result<Species, usize>, FxBuildHasher>,
    computed: FxHashMap<[usize; 3], usize>,
}

impl Diagram {
    fn new() -> Self {
        let leaves = [FALSE, TRUE].map(|leaf| Node { variable: usize::MAX, branches: [leaf; 2] });
        Self {
            nodes: leaves.into_iter().collect(),
            variables: IndexSet::default(),
            computed: FxHashMap::default(),
        }
    }

    fn add(&mut self, rule: &Rule) -> Option<usize> {
        match rule {
            Rule::Constant(value) => Some(usize::from(*value)),
            Rule::Species(species) => self.variable(Ok(*species)),
            Rule::Random => self.variable(Err(self.variables.len())),
            Rule::Not(inner) => self.add(inner).and_then(|inner| self.if_then_else([inner, FALSE, TRUE])),
            Rule::And(parts) | Rule::Or(parts) => {
                let and = matches!(rule, Rule::And(_));
                let parts: Vec<_> = parts.iter().map(|part| self.add(part)).collect::<Option<_>>()?;
                // From the right, so that each part goes on top of the rest and leaves it as it is.
                parts.into_iter().try_rfold(usize::from(and), |rest, part| {
                    self.if_then_else(if and { [part, rest, FALSE] } else { [part, TRUE, rest] })
                })
            }
        }
    }

    fn variable(&mut self, variable: Result<Species, usize>) -> Option<usize> {
        let (variable, _) = self.variables.insert_full(variable);
        (variable < MAX_VARIABLES)
            .then(|| self.nodes.insert_full(Node { variable, branches: [FALSE, TRUE] }).0)
    }

    fn if_then_else(&mut self, operands @ [condition, then, otherwise]: [usize; 3]) -> Option<usize> {
        match condition {
            TRUE => return Some(then),
            _ if condition == FALSE || then == otherwise => return Some(otherwise),
            _ if self.computed.len() > MAX_STEPS => return None,
            _ => {}
        }
        if let Some(&known) = self.computed.get(&operands) {
            return Some(known);
        }
        let variable = operands.iter().map(|&operand| self.nodes[operand].variable).min()?;
        let [off, on] = [0, 1].map(|value| {
            operands.map(|id| {
                if self.nodes[id].variable == variable { self.nodes[id].branches[value] } else { id }
            })
        });
        let branches @ [off, on] = [self.if_then_else(off)?, self.if_then_else(on)?];
        let node = if off == on { on } else { self.nodes.insert_full(Node { variable, branches }).0 };
        self.computed.insert(operands, node);
        Some(node)
    }

    fn influences(&mut self, root: usize) -> Option<FxHashSet<Regulator>> {
        let (mut found, mut seen) = (FxHashSet::default(), FxHashSet::from_iter([FALSE, TRUE]));
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let Node { variable, branches: [off, on] } = self.nodes[id];
            pending.extend([off, on]);
            let Ok(species) = self.variables[variable] else { continue };
            for (sign, higher, lower) in [(Sign::Positive, on, off), (Sign::Negative, off, on)] {
                let regulator = Regulator { species, sign };
                if !found.contains(&regulator) && self.if_then_else([higher, lower, TRUE])? != TRUE {
                    found.insert(regulator);
                }
            }
        }
        Some(found)
    }
}
