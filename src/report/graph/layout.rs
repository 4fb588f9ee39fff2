//! Placing a graph in layers, by Sugiyama's method as dagre does it. The only place that names dugong.
//!
//! The library sees numbers in place of names, and no self-loop. Its work is counted, so a tangle
//! that would take minutes is refused, and the same on every machine.

use dugong::graphlib::{self, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel, WorkControl, WorkError};

use crate::Context;

/// The most nodes, and the most links, that are laid out.
const MAX_ITEMS: usize = 2000;
/// The most steps that one layout may take.
const MAX_WORK: usize = 2_000_000_000;

/// A graph has no picture, because laying it out would take too long, or was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a graph of {nodes} nodes and {edges} edges is too much to lay out")]
pub struct TooLarge {
    nodes: usize,
    edges: usize,
}

pub(super) type Point = [f64; 2];

/// A link to be routed, with room for a label of `label_width` on the way.
pub(super) struct Wish {
    pub ends: [usize; 2],
    pub label_width: f64,
    /// How much it matters that the link is short and straight.
    pub weight: f64,
}

/// The way of a link from its source to its target. A self-loop has none.
#[derive(Default)]
pub(super) struct Route {
    pub points: Vec<Point>,
    pub label: Option<Point>,
}

pub(super) struct Layout {
    /// Where the picture starts, which may be left of 0.
    pub left: f64,
    pub size: Point,
    pub centers: Vec<Point>,
    pub routes: Vec<Route>,
}

struct Budget<'a>(usize, &'a Context);

impl WorkControl for Budget<'_> {
    fn charge(&mut self, units: usize) -> Result<(), WorkError> {
        let left = self.0.checked_sub(units).ok_or(WorkError::Interrupted)?;
        // Most charges are tiny, and looking at the clock is not.
        if left >> 20 != self.0 >> 20 {
            self.1.check().or(Err(WorkError::Interrupted))?;
        }
        self.0 = left;
        Ok(())
    }
}

/// Places nodes of these `sizes`, with links running down where they can.
pub(super) fn lay_out(sizes: &[Point], wishes: &[Wish], context: &Context) -> Result<Layout, TooLarge> {
    let too_large = TooLarge { nodes: sizes.len(), edges: wishes.len() };
    if sizes.len().max(wishes.len()) > MAX_ITEMS {
        return Err(too_large);
    }
    if sizes.is_empty() {
        return Ok(Layout { left: 0.0, size: [0.0; 2], centers: Vec::new(), routes: Vec::new() });
    }
    let mut graph = graphlib::Graph::new(GraphOptions { multigraph: true, compound: false, directed: true });
    // This way of breaking cycles heeds weights, so it is the rare links that run upward.
    let acyclicer = Some("greedy".to_owned());
    graph.set_graph(GraphLabel {
        nodesep: 12.0,
        ranksep: 38.0,
        edgesep: 9.0,
        acyclicer,
        ..GraphLabel::default()
    });
    for (node, &[width, height]) in sizes.iter().enumerate() {
        graph.set_node(node.to_string(), NodeLabel { width, height, ..NodeLabel::default() });
    }
    for (link, wish) in wishes.iter().enumerate().filter(|(_, wish)| wish.ends[0] != wish.ends[1]) {
        let (width, weight) = (wish.label_width, wish.weight);
        let label = EdgeLabel { width, height: width.min(10.0), weight, ..EdgeLabel::default() };
        graph.set_edge_named(
            wish.ends[0].to_string(),
            wish.ends[1].to_string(),
            Some(link.to_string()),
            Some(label),
        );
    }
    dugong::layout_controlled(&mut graph, &mut Budget(MAX_WORK, context)).or(Err(too_large))?;

    let centers =
        (0..sizes.len()).map(|node| graph.node(&node.to_string()).and_then(|node| Some([node.x?, node.y?])));
    let routes = wishes.iter().enumerate().map(|(link, wish)| {
        let [source, target] = wish.ends.map(|node| node.to_string());
        graph.edge(&source, &target, Some(&link.to_string())).map_or_else(Route::default, |edge| Route {
            points: edge.points.iter().map(|point| [point.x, point.y]).collect(),
            label: edge.x.zip(edge.y).map(Point::from).filter(|_| wish.label_width > 0.0),
        })
    });
    let routes: Vec<Route> = routes.collect();
    // The size that the library gives covers nodes and labels, but not a link that swings around them.
    let bends = || routes.iter().flat_map(|route| &route.points);
    let left = bends().map(|point| point[0]).fold(0.0, f64::min);
    let right = bends().map(|point| point[0]).fold(graph.graph().width, f64::max);
    Ok(Layout {
        left,
        size: [right - left, graph.graph().height],
        centers: centers.collect::<Option<_>>().ok_or(too_large)?,
        routes,
    })
}
