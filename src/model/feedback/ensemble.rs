//! A list of networks over the same species, with each distinct rule stored once.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Model, Rule};
use crate::model::{Names, Species};

type Rules = IndexSet<Option<Rule>, FxBuildHasher>;

/// Weighted networks that differ only in their rules: the rows of a `models.csv`.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Ensemble {
    names: Names,
    #[serde(serialize_with = "as_lists")]
    rules: Vec<Rules>,
    members: Vec<(Vec<u32>, u64)>,
    /// False if networks may be missing, because a search was not exhaustive or a list was capped.
    pub complete: bool,
}

fn as_lists<S: serde::Serializer>(rules: &[Rules], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rules.iter().map(Vec::from_iter))
}

impl Ensemble {
    /// No network yet, over the species `names`.
    pub fn new(names: Names, complete: bool) -> Self {
        Self { rules: vec![IndexSet::default(); names.len()], members: Vec::new(), names, complete }
    }

    /// Adds a network that stands for `weight` networks, with the `rule` of each species.
    pub fn push<'a>(&mut self, weight: u64, rule: impl Fn(Species) -> &'a Option<Rule>) {
        let choices = self.names.species().zip(&mut self.rules).map(|(species, known)| {
            let rule = rule(species);
            known.get_index_of(rule).unwrap_or_else(|| known.insert_full(rule.clone()).0) as u32
        });
        self.members.push((choices.collect(), weight));
    }

    /// The species.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// How many networks are listed.
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether none is.
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// The rule of `species` in the network numbered `member`.
    pub fn rule(&self, member: usize, species: Species) -> &Option<Rule> {
        &self.rules[species.index()][self.choices(member)[species.index()] as usize]
    }

    /// How many networks `member` stands for.
    pub fn weight(&self, member: usize) -> u64 {
        self.members[member].1
    }

    /// The network numbered `member`.
    pub fn model(&self, member: usize) -> Model {
        let mut model = Model::new(self.names.clone());
        self.names.species().for_each(|species| model.set_rule(species, self.rule(member, species).clone()));
        model
    }

    /// The distinct rules of `species`.
    pub(crate) fn rules(&self, species: Species) -> impl Iterator<Item = Option<&Rule>> {
        self.rules[species.index()].iter().map(Option::as_ref)
    }

    /// For each species, the position of the member's rule among [`Ensemble::rules`].
    pub(crate) fn choices(&self, member: usize) -> &[u32] {
        &self.members[member].0
    }
}
