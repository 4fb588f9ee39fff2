//! Networks as pictures: species, AND gates, and the signed links between them.

mod dot;
mod draw;
mod labels;
mod layout;
mod routes;

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::canvas::omission;
use crate::ensemble::NamedEdge;
use crate::model::{Catalog, ClauseId, Prior, Setup, Sign};

pub use layout::TooLarge;

#[derive(Clone, Debug, Default)]
struct Node {
    name: String,
    is_gate: bool,
    is_stimulus: bool,
    is_inhibited: bool,
    is_readout: bool,
}

impl Node {
    fn species(name: &str, setup: &Setup) -> Self {
        let among = |names: &[String]| names.iter().any(|other| other == name);
        Self {
            name: name.to_owned(),
            is_gate: false,
            is_stimulus: among(setup.stimuli()) || among(setup.always_on()),
            is_inhibited: among(setup.inhibitors()),
            is_readout: among(setup.readouts()),
        }
    }

    fn gate(name: String) -> Self {
        Self { name, is_gate: true, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
struct Link {
    source: usize,
    target: usize,
    sign: Sign,
    /// The share of a family that has it, if the graph is of a family.
    share: Option<f64>,
    /// Whether the prior lacks it.
    is_proposed: bool,
    /// The rank of the first route that needs it, if the graph is made of routes.
    route: Option<usize>,
}

impl Link {
    fn new(source: usize, sign: Sign, target: usize, share: Option<f64>) -> Self {
        Self { source, target, sign, share, is_proposed: false, route: None }
    }
}

/// A signed graph whose species are marked with their roles. It may have cycles and self-loops.
#[derive(Clone, Debug)]
pub struct Graph {
    nodes: Vec<Node>,
    links: Vec<Link>,
    omission: Option<String>,
}

impl Graph {
    /// The graph of `prior`. If given, `shares` says for each edge what share of a family has it.
    pub fn of_prior(prior: &Prior, setup: &Setup, shares: Option<&[f64]>) -> Self {
        let nodes = prior.names().species().zip(prior.names().iter()).map(|(species, name)| {
            if prior.is_gate(species) { Node::gate(name.to_owned()) } else { Node::species(name, setup) }
        });
        let links = prior.edges().enumerate().map(|(index, edge)| {
            let share = shares.and_then(|shares| shares.get(index).copied());
            Link::new(edge.source.index(), edge.sign, edge.target.index(), share)
        });
        Self { nodes: nodes.collect(), links: links.collect(), omission: None }
    }

    /// The graph of `clauses`, each with the share of a family that has it, if they are of a family.
    /// A clause of several regulators passes through a gate.
    pub fn of_clauses(
        catalog: &Catalog,
        setup: &Setup,
        clauses: impl IntoIterator<Item = (ClauseId, Option<f64>)>,
    ) -> Self {
        let mut nodes = catalog.names().iter().map(|name| Node::species(name, setup)).collect_vec();
        let mut gates =
            (1..).map(|number| format!("and{number}")).filter(|name| catalog.names().get(name).is_none());
        let mut links = Vec::new();
        for (id, share) in clauses {
            let mut target = catalog[id].target.index();
            if catalog[id].regulators.len() > 1 {
                links.push(Link::new(nodes.len(), Sign::Positive, target, share));
                target = nodes.len();
                nodes.extend(gates.next().map(Node::gate));
            }
            let regulators = catalog[id].regulators.iter();
            links.extend(regulators.map(|one| Link::new(one.species.index(), one.sign, target, share)));
        }
        Self { nodes, links, omission: None }.without_loose_nodes()
    }

    /// The graph with an `edge` that the prior lacks, and that this `share` of a family has.
    #[must_use]
    pub fn with_proposed(mut self, edge: &NamedEdge, share: f64, setup: &Setup) -> Self {
        let [source, target] = [&edge.source, &edge.target].map(|name| {
            self.nodes.iter().position(|node| node.name == *name).unwrap_or_else(|| {
                self.nodes.push(Node::species(name, setup));
                self.nodes.len() - 1
            })
        });
        self.links.push(Link { is_proposed: true, ..Link::new(source, edge.sign, target, Some(share)) });
        self
    }

    /// How many links there are.
    pub fn edge_count(&self) -> usize {
        self.links.len()
    }

    /// The name of each edge, as in `a→c` or `(a AND NOT b)⊣c`. An edge into a gate has none,
    /// since it is a part of those that leave the gate.
    pub fn edge_names(&self) -> Vec<Option<String>> {
        let name = |link: &Link| {
            let (source, target) = (self.regulator(link.source), self.nodes[link.target].name.clone());
            Self::edge_name(&NamedEdge { source, sign: link.sign, target })
        };
        self.links.iter().map(|link| (!self.nodes[link.target].is_gate).then(|| name(link))).collect()
    }

    /// The same for one `edge` between species.
    pub fn edge_name(NamedEdge { source, sign, target }: &NamedEdge) -> String {
        format!("{source}{}{target}", if *sign == Sign::Positive { '→' } else { '⊣' })
    }

    /// The name of a species, or the inputs of a gate, whose own name means nothing to a reader.
    fn regulator(&self, node: usize) -> String {
        if !self.nodes[node].is_gate {
            return self.nodes[node].name.clone();
        }
        let mut inputs = self.links.iter().filter(|link| link.target == node).map(|link| {
            let (source, not) =
                (&self.nodes[link.source], if link.sign == Sign::Positive { "" } else { "NOT " });
            format!("{not}{}", if source.is_gate { "another AND" } else { &source.name })
        });
        format!("({})", inputs.join(" AND "))
    }

    /// The graph itself if it has at most `most` links, and otherwise the most frequent of those in use.
    #[must_use]
    pub fn at_most(mut self, most: usize) -> Self {
        let all = self.links.len();
        if all <= most {
            return self;
        }
        self.links.retain(|link| link.share != Some(0.0));
        let kept = if self.links.len() <= most {
            "edges, those that some network has"
        } else {
            "edges, the most frequent"
        };
        self.links.sort_by_key(|link| (link.route, Reverse(link.share.map(f64::to_bits))));
        let dropped = self.links.split_off(most.min(self.links.len()));
        // Half a route would lead nowhere, and a gate that has lost a link would misstate its clause.
        let cut_route = dropped.first().and_then(|link| link.route);
        self.links.retain(|link| link.route.is_none() || link.route != cut_route);
        let ends = dropped.iter().flat_map(|link| [link.source, link.target]);
        let broken: FxHashSet<_> = ends.filter(|&node| self.nodes[node].is_gate).collect();
        self.links.retain(|link| !broken.contains(&link.source) && !broken.contains(&link.target));
        Self { omission: omission(self.links.len(), all, kept), ..self }.without_loose_nodes()
    }

    fn without_loose_nodes(mut self) -> Self {
        let linked =
            self.links.iter().flat_map(|link| [link.source, link.target]).sorted().dedup().collect_vec();
        for end in self.links.iter_mut().flat_map(|link| [&mut link.source, &mut link.target]) {
            *end = linked.partition_point(|node| node < end);
        }
        Self { nodes: linked.iter().map(|&node| self.nodes[node].clone()).collect(), ..self }
    }
}
