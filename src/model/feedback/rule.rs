//! Boolean formulas over species.

use serde::{Deserialize, Serialize};

use crate::model::{Regulator, Sign, Species};

/// A Boolean formula. Build one with [`Rule::all`], [`Rule::any`] and `!`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rule {
    /// Always on, or always off.
    Constant(bool),
    /// A fair coin, tossed afresh each time.
    Random,
    /// The value of a species.
    Species(Species),
    /// The opposite of a formula.
    Not(Box<Rule>),
    /// On if every part is.
    And(Vec<Rule>),
    /// On if some part is.
    Or(Vec<Rule>),
}

/// What joins the parts of a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    And,
    Or,
}

impl Operator {
    pub fn other(self) -> Self {
        if self == Self::And { Self::Or } else { Self::And }
    }
}

impl Rule {
    /// Readers refuse formulas that nest deeper than this, so that recursion over one is safe.
    pub(crate) const MAX_DEPTH: usize = 200;
    /// Readers keep a formula's brackets down to this depth. Deeper ones come from programs that
    /// put one round each step of a chain, so there `(A or B) or C` is read as `A or B or C`.
    pub(crate) const KEPT_DEPTH: usize = 16;

    /// The AND of `parts`: on if there is none, and the part itself if there is one.
    pub fn all(parts: impl IntoIterator<Item = Rule>) -> Self {
        Self::join(parts, Operator::And)
    }

    /// The OR of `parts`: off if there is none, and the part itself if there is one.
    pub fn any(parts: impl IntoIterator<Item = Rule>) -> Self {
        Self::join(parts, Operator::Or)
    }

    pub(crate) fn join(parts: impl IntoIterator<Item = Rule>, operator: Operator) -> Self {
        match <[Rule; 1]>::try_from(parts.into_iter().collect::<Vec<_>>()) {
            Ok([only]) => only,
            Err(parts) if parts.is_empty() => Self::Constant(operator == Operator::And),
            Err(parts) if operator == Operator::And => Self::And(parts),
            Err(parts) => Self::Or(parts),
        }
    }

    /// Each occurrence of a species, from left to right. It is negative under an odd number of NOTs.
    pub fn regulators(&self) -> Vec<Regulator> {
        let mut regulators = Vec::new();
        self.visit_leaves(Sign::Positive, &mut |leaf, sign| {
            if let Self::Species(species) = *leaf {
                regulators.push(Regulator { species, sign });
            }
        });
        regulators
    }

    /// Whether the formula tosses a coin.
    pub(crate) fn is_random(&self) -> bool {
        let mut found = false;
        self.visit_leaves(Sign::Positive, &mut |leaf, _| found |= *leaf == Self::Random);
        found
    }

    pub(super) fn visit_leaves(&self, sign: Sign, visit: &mut impl FnMut(&Self, Sign)) {
        match self {
            Self::Not(inner) => inner.visit_leaves(sign * Sign::Negative, visit),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.visit_leaves(sign, visit))
            }
            leaf => visit(leaf, sign),
        }
    }

    /// The formula with each species replaced by what `replace` gives for it.
    #[must_use]
    pub fn substitute(&self, replace: &mut impl FnMut(Species) -> Rule) -> Self {
        match self {
            Self::Species(species) => replace(*species),
            Self::Not(inner) => !inner.substitute(replace),
            Self::And(parts) => Self::all(parts.iter().map(|part| part.substitute(replace))),
            Self::Or(parts) => Self::any(parts.iter().map(|part| part.substitute(replace))),
            Self::Constant(_) | Self::Random => self.clone(),
        }
    }

    /// The formula with `species` negated wherever it occurs.
    pub(crate) fn negating(&self, species: Species) -> Self {
        self.substitute(&mut |other| {
            if other == species { !Self::Species(other) } else { Self::Species(other) }
        })
    }

    /// The opposite formula by De Morgan's laws, so that NOT stays on the species.
    pub(crate) fn opposite(&self) -> Self {
        match self {
            Self::And(parts) => Self::any(parts.iter().map(Self::opposite)),
            Self::Or(parts) => Self::all(parts.iter().map(Self::opposite)),
            other => !other.clone(),
        }
    }
}

impl std::ops::Not for Rule {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Constant(value) => Self::Constant(!value),
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl From<Regulator> for Rule {
    fn from(Regulator { species, sign }: Regulator) -> Self {
        if sign == Sign::Positive { Self::Species(species) } else { !Self::Species(species) }
    }
}
