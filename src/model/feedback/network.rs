//! A network of rules, with its start values.

use super::Rule;
use crate::model::{Catalog, Names, Network, Species};

/// One start value, shared by all of `species`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Start {
    /// The species that take the value.
    pub species: Vec<Species>,
    /// A formula over the start values so far.
    pub value: Rule,
}

/// Species, and a rule or none for each. A species with no rule keeps its start value, which is a
/// fair coin unless a [`Start`] sets it.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Model {
    names: Names,
    rules: Vec<Option<Rule>>,
    ranks: Vec<u32>,
    starts: Vec<Start>,
}

impl Model {
    /// The species `names`, with no rule yet.
    pub fn new(names: Names) -> Self {
        Self { rules: vec![None; names.len()], ranks: vec![1; names.len()], starts: Vec::new(), names }
    }

    /// A network of clauses as rules, over all the species of its catalog.
    ///
    /// A species with no clause has no rule and starts off, as it is in the network, unless
    /// `is_input` says that it is free.
    pub(crate) fn from_network(
        catalog: &Catalog,
        network: &Network,
        is_input: impl Fn(Species) -> bool,
    ) -> Self {
        let mut clauses = vec![Vec::new(); catalog.names().len()];
        for clause in network.clauses().iter().map(|&id| &catalog[id]) {
            clauses[clause.target.index()].push(Rule::all(clause.regulators.iter().copied().map(Rule::from)));
        }
        let mut model = Self::new(catalog.names().clone());
        for (species, clauses) in catalog.names().species().zip(clauses) {
            if !clauses.is_empty() {
                model.set_rule(species, Some(Rule::any(clauses)));
            } else if !is_input(species) {
                model.add_start(Start { species: vec![species], value: Rule::Constant(false) });
            }
        }
        model
    }

    /// Adds a species with no rule, if it is new.
    pub fn add_species(&mut self, name: &str) -> Species {
        let species = self.names.intern(name);
        self.rules.resize(self.names.len(), None);
        self.ranks.resize(self.names.len(), 1);
        species
    }

    /// Gives `species` a rule, or takes it away.
    pub fn set_rule(&mut self, species: Species, rule: Option<Rule>) {
        self.rules[species.index()] = rule;
    }

    /// Sets the rank of the rule of `species`, which is 1 at first. Only ranked updates use it.
    pub fn set_rank(&mut self, species: Species, rank: u32) {
        self.ranks[species.index()] = rank;
    }

    /// Adds a start value, which is set after those added before.
    pub fn add_start(&mut self, start: Start) {
        self.starts.push(start);
    }

    /// The species.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The rule of `species`.
    pub fn rule(&self, species: Species) -> Option<&Rule> {
        self.rules[species.index()].as_ref()
    }

    /// Each species that has a rule, with the rule.
    pub fn rules(&self) -> impl Iterator<Item = (Species, &Rule)> + Clone {
        self.names.species().filter_map(|species| Some((species, self.rule(species)?)))
    }

    /// The rank of the rule of `species`.
    pub fn rank(&self, species: Species) -> u32 {
        self.ranks[species.index()]
    }

    /// The start values, in the order in which they are set.
    pub fn starts(&self) -> &[Start] {
        &self.starts
    }

    /// For each species, its start value if that is a constant.
    pub fn constant_starts(&self) -> Vec<Option<bool>> {
        let mut values = vec![None; self.names.len()];
        for start in &self.starts {
            let value = if let Rule::Constant(value) = start.value { Some(value) } else { None };
            start.species.iter().for_each(|species| values[species.index()] = value);
        }
        values
    }
}
