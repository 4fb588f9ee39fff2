//! A second solver, as plain as can be: it tries every set of clauses. It works on names, and
//! shares no code with the library.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

/// A source, whether it activates, and a target.
pub type Edge = (String, bool, String);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clause {
    pub target: String,
    pub regulators: BTreeSet<(String, bool)>,
}

impl Clause {
    pub fn name(&self) -> String {
        let mut regulators =
            self.regulators.iter().map(|(name, on)| format!("{}{name}", if *on { "" } else { "!" }));
        format!("{}<-{}", self.target, regulators.join("+"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Known {
    Edge(Edge),
    Clause(Clause),
}

#[derive(Clone, Debug, Default)]
pub struct Roles {
    pub stimuli: Vec<String>,
    pub inhibitors: Vec<String>,
    pub readouts: Vec<String>,
    pub always_on: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Row {
    /// Whether each stimulus is present, and then each inhibitor.
    pub cues: Vec<bool>,
    pub values: Vec<Option<f64>>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub edges: Vec<Edge>,
    pub roles: Roles,
    pub rows: Vec<Row>,
    pub length: usize,
    pub factor: u32,
    pub rounding: &'static str,
    pub required: Vec<Known>,
    pub forbidden: Vec<Known>,
}

/// An admissible network.
#[derive(Clone, Debug)]
pub struct Solution {
    pub clauses: Vec<Clause>,
    /// The edges of the prior that it has.
    pub edges: BTreeSet<Edge>,
    pub rss: u64,
    pub mse: f64,
    pub size: usize,
}

impl Solution {
    pub fn names(&self) -> Vec<String> {
        self.clauses.iter().map(Clause::name).sorted().collect()
    }
}

/// The ways in which something can be made of original edges.
type Ways = Vec<Vec<Edge>>;

fn is_gate(name: &str) -> bool {
    name.to_lowercase().strip_prefix("and").is_some_and(|number| number.parse::<u32>().is_ok())
}

fn joined<'a>(parts: impl Iterator<Item = &'a Ways>) -> Ways {
    parts.map(|ways| ways.iter().cloned()).multi_cartesian_product().map(|choice| choice.concat()).collect()
}

impl Roles {
    fn is_source(&self, species: &String) -> bool {
        self.stimuli.contains(species) || self.always_on.contains(species)
    }

    fn is_on(&self, network: &[Clause], cues: &[bool], species: &String) -> bool {
        let (added, inhibited) = cues.split_at(self.stimuli.len());
        if self.inhibitors.iter().zip(inhibited).any(|(name, present)| name == species && *present) {
            false
        } else if self.always_on.contains(species) {
            true
        } else if let Some(at) = self.stimuli.iter().position(|name| name == species) {
            added[at]
        } else {
            let mut own = network.iter().filter(|clause| clause.target == *species);
            own.any(|clause| {
                clause.regulators.iter().all(|(name, on)| self.is_on(network, cues, name) == *on)
            })
        }
    }

    pub fn predict(&self, network: &[Clause], cues: &[bool]) -> Vec<bool> {
        self.readouts.iter().map(|readout| self.is_on(network, cues, readout)).collect()
    }

    /// The readouts under every perturbation.
    pub fn behavior(&self, network: &[Clause]) -> Vec<bool> {
        let cues = self.stimuli.len() + self.inhibitors.len();
        let perturbation = |bits: u32| (0..cues).map(|cue| bits >> cue & 1 == 1).collect_vec();
        (0..1 << cues).flat_map(|bits| self.predict(network, &perturbation(bits))).collect()
    }
}

impl Case {
    fn compress(&self) -> BTreeMap<Edge, Ways> {
        let mut graph: BTreeMap<Edge, Ways> =
            self.edges.iter().map(|edge| (edge.clone(), vec![vec![edge.clone()]])).collect();
        let Roles { stimuli, inhibitors, readouts, always_on } = &self.roles;
        let mut kept: BTreeSet<&String> =
            [stimuli, inhibitors, readouts, always_on].into_iter().flatten().collect();
        let at_gates = self.edges.iter().filter(|(source, _, target)| is_gate(source) || is_gate(target));
        kept.extend(at_gates.flat_map(|(source, _, target)| [source, target]));

        let all: BTreeSet<&String> =
            self.edges.iter().flat_map(|(source, _, target)| [source, target]).collect();
        for &species in all.difference(&kept) {
            let into = graph.clone().into_iter().filter(|(edge, _)| edge.2 == *species).collect_vec();
            let from = graph.clone().into_iter().filter(|(edge, _)| edge.0 == *species).collect_vec();
            let before: BTreeSet<_> = into.iter().map(|(edge, _)| &edge.0).collect();
            let after: BTreeSet<_> = from.iter().map(|(edge, _)| &edge.2).collect();
            let is_narrow = |side: &BTreeSet<&String>, other: &BTreeSet<&String>| {
                side.is_empty() || side.len() == 1 && !other.contains(side.first().unwrap())
            };
            if is_narrow(&before, &after) || is_narrow(&after, &before) {
                graph.retain(|edge, _| edge.0 != *species && edge.2 != *species);
                for ((first, head), (second, tail)) in into.iter().cartesian_product(&from) {
                    let edge = (first.0.clone(), first.1 == second.1, second.2.clone());
                    graph.entry(edge).or_default().extend(joined([head, tail].into_iter()));
                }
            }
        }
        graph
    }

    /// Every candidate clause.
    pub fn candidates(&self) -> BTreeMap<Clause, Ways> {
        let graph = self.compress();
        let into = |target: &String| graph.keys().filter(|edge| edge.2 == *target).collect_vec();
        let mut candidates = BTreeMap::<Clause, Ways>::new();
        for target in graph.keys().map(|edge| &edge.2).unique().filter(|target| !is_gate(target)) {
            let mut add = |inputs: &[&Edge], output: Option<&Edge>| {
                let regulators = inputs.iter().map(|edge| (edge.0.clone(), edge.1)).collect();
                let ways = joined(inputs.iter().copied().chain(output).map(|edge| &graph[edge]));
                candidates.entry(Clause { target: target.clone(), regulators }).or_default().extend(ways);
            };
            let (gated, plain): (Vec<_>, Vec<_>) =
                into(target).into_iter().partition(|edge| is_gate(&edge.0));
            for inputs in plain.into_iter().powerset().skip(1) {
                if inputs.iter().map(|edge| &edge.0).all_unique()
                    && (self.length == 0 || inputs.len() <= self.length)
                {
                    add(&inputs, None);
                }
            }
            gated.into_iter().for_each(|output| add(&into(&output.0), Some(output)));
        }
        candidates
    }

    fn is_admissible(&self, network: &[&Clause]) -> bool {
        let regulators = || network.iter().flat_map(|clause| &clause.regulators).map(|(name, _)| name);
        let has_clause = |species: &String| network.iter().any(|clause| clause.target == *species);
        let is_within =
            |a: &Clause, b: &Clause| a != b && a.target == b.target && a.regulators.is_subset(&b.regulators);
        let is_sound = network.iter().all(|clause| {
            !self.roles.is_source(&clause.target)
                && (self.roles.readouts.contains(&clause.target) || regulators().contains(&clause.target))
                && !network.iter().any(|other| is_within(clause, other))
        });
        if !is_sound || !regulators().all(|name| self.roles.is_source(name) || has_clause(name)) {
            return false;
        }
        // Peeling off the clauses whose regulators have none left gets stuck exactly on a cycle.
        let mut left = network.to_vec();
        while let Some(at) = left.iter().position(|clause| {
            clause.regulators.iter().all(|(name, _)| left.iter().all(|other| other.target != *name))
        }) {
            left.remove(at);
        }
        left.is_empty()
    }

    /// Every admissible network.
    pub fn solutions(&self) -> Vec<Solution> {
        let mut edges_of = BTreeMap::new();
        for (clause, mut ways) in self.candidates() {
            ways.retain(|way| way.iter().all(|edge| !self.forbidden.contains(&Known::Edge(edge.clone()))));
            if !ways.is_empty() && !self.forbidden.contains(&Known::Clause(clause.clone())) {
                edges_of.insert(clause, ways.concat());
            }
        }
        let networks = edges_of.keys().powerset().filter(|network| self.is_admissible(network));
        let solutions = networks.map(|network| {
            let edges = network.iter().flat_map(|clause| edges_of[*clause].clone()).collect();
            self.scored(network.into_iter().cloned().collect(), edges)
        });
        let meets = |solution: &Solution, known: &Known| match known {
            Known::Edge(edge) => solution.edges.contains(edge),
            Known::Clause(clause) => solution.clauses.contains(clause),
        };
        solutions.filter(|solution| self.required.iter().all(|known| meets(solution, known))).collect()
    }

    fn scored(&self, clauses: Vec<Clause>, edges: BTreeSet<Edge>) -> Solution {
        let factor = f64::from(self.factor);
        let mut rss = 0.0;
        for row in &self.rows {
            for (on, value) in self.roles.predict(&clauses, &row.cues).into_iter().zip(&row.values) {
                let Some(value) = value else { continue };
                let level = match self.rounding {
                    "floor" => (factor * value).floor(),
                    "ceil" => (factor * value).ceil(),
                    _ => (factor * value).round_ties_even(),
                };
                rss += (factor * f64::from(on) - level).powi(2);
            }
        }
        let (mse, size) =
            (self.weighted_mse(&[&clauses]), clauses.iter().map(|clause| clause.regulators.len()).sum());
        Solution { clauses, edges, rss: rss as u64, mse, size }
    }

    /// The MSE of the mean prediction of `networks`.
    pub fn weighted_mse(&self, networks: &[&[Clause]]) -> f64 {
        let mut errors = Vec::new();
        for row in &self.rows {
            let predictions =
                networks.iter().map(|network| self.roles.predict(network, &row.cues)).collect_vec();
            for (readout, value) in row.values.iter().enumerate() {
                let on = predictions.iter().filter(|prediction| prediction[readout]).count();
                errors.extend(value.map(|value| (on as f64 / networks.len() as f64 - value).powi(2)));
            }
        }
        errors.iter().sum::<f64>() / errors.len().max(1) as f64
    }
}
