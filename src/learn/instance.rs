//! All that the stages of a search see of a problem, or of one of its subproblems.

use crate::model::{Catalog, Clause, ClauseId, Network, Setup, Species};
use crate::prepare::{Requirement, Statement, UsableClauses};
use crate::score::{Fit, Score};
use crate::simulate::{Role, Wiring};

/// The clauses of one species.
pub(super) type Rule = Box<[ClauseId]>;

/// The sizes at which a search changes its method. No answer depends on them, which the tests check
/// by moving them down to the cases that brute force can solve.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// In strongly connected components of this many species, differences are traced along edges.
    pub least_component: usize,
    /// That starts once one core of the RSS takes the solver this effort: about a tenth of a second.
    pub effort_before_differences: u64,
    /// Up to this many open inputs, a value is tied to its species' truth table.
    pub max_table_inputs: usize,
    /// On a formula of this many clauses, listing the fits costs less than counting the RSS.
    pub least_clauses_to_list: usize,
    /// Annealing starts as if the solver had done so many ticks.
    pub head_start: usize,
    /// The ticks that a clause of an acyclic case is expected to take. With 0, cycles are split into cases at once.
    pub ticks_per_case_clause: usize,
    /// The solver's effort for each variable at which a core of the size is hard, and guessing starts.
    pub hard_core: usize,
    /// How many dead ends the diagram bears before it asks the solver which signals occur together.
    pub first_dead_ends: usize,
    /// It does not ask about the least varied species, while they make only so many combinations.
    pub harmless_variety: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            least_component: 12,
            effort_before_differences: 1_500_000,
            max_table_inputs: 7,
            least_clauses_to_list: 10_000,
            head_start: 0,
            ticks_per_case_clause: 3_000,
            hard_core: 250,
            first_dead_ends: 1_500,
            harmless_variety: 64,
        }
    }
}

/// The clauses to choose from, and what each prediction costs.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    /// Its species include every readout.
    pub catalog: Catalog,
    pub setup: Setup,
    pub fit: Fit,
    pub roles: Vec<Role>,
    pub readouts: Vec<Species>,
    pub usable: UsableClauses,
    pub requirements: Vec<Requirement>,
    /// Already struck from `usable`, but a contradiction names them.
    pub forbidden: Vec<Statement>,
    pub thresholds: Thresholds,
}

impl Instance {
    pub fn wiring(&self) -> Wiring<'_> {
        Wiring::new(&self.catalog, &self.setup)
    }

    /// Whether the setup decides the value of `species`.
    pub fn is_held(&self, species: Species) -> bool {
        self.roles[species.index()].is_held()
    }

    /// The species that can have a clause.
    pub fn regulated(&self) -> impl Iterator<Item = Species> {
        self.catalog.names().species().filter(|&species| !self.usable.of(species).is_empty())
    }

    /// The usable clauses of `species`.
    pub fn clauses_of(&self, species: Species) -> impl Iterator<Item = &Clause> + Clone {
        self.usable.of(species).iter().map(|&id| &self.catalog[id])
    }

    /// The same, without the clauses that have one of the `edges` (source, target).
    pub fn without(&self, edges: &[(Species, Species)]) -> Self {
        let is_left = |id: &ClauseId| {
            self.catalog.sources([id]).all(|source| !edges.contains(&(source, self.catalog[*id].target)))
        };
        Self { usable: UsableClauses::new(&self.wiring(), self.usable.all().filter(is_left)), ..self.clone() }
    }

    pub fn scored(&self, network: Network) -> (Network, Score) {
        let score = self.fit.score(&self.wiring(), &network).expect("an admissible network has no cycle");
        (network, score)
    }
}
