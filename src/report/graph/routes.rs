//! Cutting the graph of an ensemble down to its likeliest routes.
//!
//! Parallel routes share their probability, so the likely edges alone are fragments. Each is
//! therefore continued, by the likeliest edges, up to a stimulus and down to a readout.

use itertools::Itertools;

use super::{Graph, Link};

/// No route takes a link that is less likely than this.
const LEAST_SHARE: f64 = 0.1;

impl Graph {
    /// The routes into each readout, and through each link that is proposed or has at least this
    /// `share`. If the graph has to be cut further, they go in the reverse of that order.
    #[must_use]
    pub fn routes(mut self, share: f64) -> Self {
        self.links.sort_by(|a, b| b.share.unwrap_or(1.0).total_cmp(&a.share.unwrap_or(1.0)));
        let usable = self.links.partition_point(|link| link.share.is_none_or(|own| own >= LEAST_SHARE));
        let links = &self.links[..usable];
        let into_readouts = (0..usable).filter(|&link| self.nodes[links[link].target].is_readout);
        let seeds = (into_readouts.unique_by(|&link| links[link].target))
            .chain(links.iter().positions(|link| link.is_proposed))
            .chain(links.iter().positions(|link| link.share.is_none_or(|own| own >= share)));

        let mut routes = vec![None; usable];
        for (route, seed) in seeds.enumerate() {
            let mut open = vec![seed];
            while let Some(next) = open.pop() {
                if routes[next].is_some() {
                    continue;
                }
                routes[next] = Some(route);
                let Link { source, target, .. } = links[next];
                let continuation = |joins: &dyn Fn(&Link) -> bool| {
                    let mut joining = links.iter().positions(joins).peekable();
                    joining.peek().copied().filter(|_| joining.all(|link| routes[link].is_none()))
                };
                let gates = [source, target].into_iter().filter(|&node| self.nodes[node].is_gate);
                open.extend(gates.flat_map(|gate| links.iter().positions(move |link| link.target == gate)));
                open.extend(
                    continuation(&|link| link.target == source).filter(|_| !self.nodes[source].is_stimulus),
                );
                open.extend(
                    continuation(&|link| link.source == target).filter(|_| !self.nodes[target].is_readout),
                );
            }
        }
        self.links = links
            .iter()
            .zip(routes)
            .filter_map(|(link, route)| Some(Link { route: Some(route?), ..*link }))
            .collect();
        self.without_loose_nodes()
    }
}
