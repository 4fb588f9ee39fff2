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
    /// Whether compression goes as in caspo.
    pub by_name: bool,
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

pub fn is_gate(name: &str) -> bool {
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

type Graph = BTreeMap<Edge, Ways>;
type Set = BTreeSet<String>;

/// The predecessors of `species` if `upstream`, or else its successors.
fn neighbors(graph: &Graph, species: &String, upstream: bool) -> Set {
    let pairs =
        graph.keys().map(|(source, _, target)| if upstream { (target, source) } else { (source, target) });
    pairs.filter(|(own, _)| *own == species).map(|(_, other)| other.clone()).collect()
}

fn bypass(graph: &mut Graph, species: &String) {
    let into = graph.clone().into_iter().filter(|(edge, _)| edge.2 == *species).collect_vec();
    let from = graph.clone().into_iter().filter(|(edge, _)| edge.0 == *species).collect_vec();
    graph.retain(|edge, _| edge.0 != *species && edge.2 != *species);
    for ((first, head), (second, tail)) in into.iter().cartesian_product(&from) {
        let edge = (first.0.clone(), first.1 == second.1, second.2.clone());
        graph.entry(edge).or_default().extend(joined([head, tail].into_iter()));
    }
}

/// Keeps only the species that are `upstream` of `kept`, or else downstream.
fn prune(graph: &mut Graph, kept: &Set, upstream: bool) {
    let mut linked = kept.clone();
    for _ in 0..graph.len() {
        linked.extend(linked.clone().iter().flat_map(|species| neighbors(graph, species, upstream)));
    }
    graph.retain(|edge, _| linked.contains(&edge.0) && linked.contains(&edge.2));
}

/// Merges `hidden` species into their only neighbours, in layers, until none is left to merge.
fn merge(mut graph: Graph, hidden: &Set) -> Graph {
    let sole = |graph: &Graph, species: &String, upstream: bool| {
        let only = neighbors(graph, species, upstream).into_iter().exactly_one().ok();
        only.filter(|only| hidden.contains(species) && !neighbors(graph, species, !upstream).contains(only))
    };
    let mut names: BTreeMap<String, String> =
        hidden.iter().map(|name| (name.clone(), name.clone())).collect();
    for upstream in [true, false].repeat(hidden.len()) {
        let mut next = hidden.clone();
        while !next.is_empty() {
            let pairs = next.iter().filter_map(|own| Some((own.clone(), sole(&graph, own, upstream)?)));
            let layer = pairs.filter(|(_, into)| sole(&graph, into, upstream).is_none()).collect_vec();
            next = layer.iter().flat_map(|(own, _)| neighbors(&graph, own, !upstream)).collect();
            for (own, into) in layer {
                let ends = [&own, &into];
                let is_plain =
                    graph.keys().all(|edge| edge.1 || !ends.contains(&&edge.0) || !ends.contains(&&edge.2));
                if hidden.contains(&into) && is_plain && neighbors(&graph, &into, !upstream).len() == 1 {
                    names.insert(into.clone(), names[&own].clone().max(names[&into].clone()));
                }
                bypass(&mut graph, &own);
            }
        }
    }
    let name = |species: String| names.get(&species).cloned().unwrap_or(species);
    graph
        .into_iter()
        .map(|((source, sign, target), ways)| ((name(source), sign, name(target)), ways))
        .collect()
}

impl Case {
    fn compress(&self) -> Graph {
        let mut graph: Graph =
            self.edges.iter().map(|edge| (edge.clone(), vec![vec![edge.clone()]])).collect();
        let Roles { stimuli, inhibitors, readouts, always_on } = self.roles.clone();
        let mut kept: Set = [stimuli, inhibitors, readouts, always_on].into_iter().flatten().collect();
        if !self.by_name {
            prune(&mut graph, &kept, true);
        }
        let ends = graph.keys().map(|edge| [edge.0.clone(), edge.2.clone()]);
        kept.extend(ends.clone().filter(|ends| ends.iter().any(|end| is_gate(end))).flatten());
        let hidden: Set = ends.flatten().filter(|species| !kept.contains(species)).collect();
        if !self.by_name {
            prune(&mut graph, &kept, false);
            return merge(graph, &hidden);
        }
        for species in &hidden {
            let [before, after] = [true, false].map(|upstream| neighbors(&graph, species, upstream));
            let is_narrow = |side: &Set, other: &Set| {
                side.is_empty() || side.len() == 1 && !other.contains(side.first().unwrap())
            };
            if is_narrow(&before, &after) || is_narrow(&after, &before) {
                bypass(&mut graph, species);
            }
        }
        graph
    }

    fn is_allowed(&self, way: &[Edge]) -> bool {
        way.iter().all(|edge| !self.forbidden.contains(&Known::Edge(edge.clone())))
    }

    /// Whether the stimuli can get to `species` without passing any of `avoided`.
    fn can_be_on(&self, graph: &Graph, species: &String, avoided: &[&String]) -> bool {
        if self.roles.is_source(species) || avoided.contains(&species) {
            return self.roles.is_source(species);
        }
        let is_open = |edge: &Edge| graph[edge].iter().any(|way| self.is_allowed(way));
        let passes =
            |edge: &Edge| is_open(edge) && self.can_be_on(graph, &edge.0, &[avoided, &[species]].concat());
        let mut inputs = graph.keys().filter(|edge| edge.2 == *species);
        (!is_gate(species) || inputs.clone().all(|edge| if edge.1 { passes(edge) } else { is_open(edge) }))
            && inputs.any(passes)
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
            for output in gated {
                let mut inputs = into(&output.0);
                if inputs.iter().all(|edge| graph[*edge].iter().any(|way| self.is_allowed(way))) {
                    inputs.retain(|edge| edge.1 || self.can_be_on(&graph, &edge.0, &[target]));
                }
                if !inputs.is_empty() {
                    add(&inputs, Some(output));
                }
            }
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
            ways.retain(|way| self.is_allowed(way));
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
