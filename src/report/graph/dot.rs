//! A graph in Graphviz's DOT language, with the colours of the SVG.

use std::io::{self, Write};

use super::Graph;
use crate::model::Sign;
use crate::report::canvas::printable;

/// `name` as a DOT string. A backslash is doubled, or a label would take it for an escape.
fn quoted(name: &str) -> String {
    format!("\"{}\"", printable(name).replace('\\', r"\\").replace('"', "\\\""))
}

impl Graph {
    /// Writes the graph as DOT. Each edge has its `sign`, and in a family its `frequency`.
    pub fn write_dot(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(out, "digraph {{\n  node [fontname=Helvetica, shape=box, style=filled];")?;
        for node in &self.nodes {
            let (name, fill, (color, width)) = (quoted(&node.name), node.fill(), node.outline());
            let shape = match (node.is_gate, node.is_stimulus) {
                (true, _) => ", shape=point, width=0.15",
                (false, true) => ", shape=ellipse",
                (false, false) => "",
            };
            writeln!(out, "  {name} [fillcolor=\"{fill}\", color=\"{color}\", penwidth={width}{shape}];")?;
        }
        for link in &self.links {
            let [source, target] = [link.source, link.target].map(|node| quoted(&self.nodes[node].name));
            let (sign, head) = if link.sign == Sign::Positive { (1, "normal") } else { (-1, "tee") };
            let frequency = link.share.map(|share| format!(", frequency={share}")).unwrap_or_default();
            let (color, width) = (link.color(), link.width());
            writeln!(
                out,
                "  {source} -> {target} [sign={sign}{frequency}, arrowhead={head}, color=\"{color}\", penwidth={width}];"
            )?;
        }
        writeln!(out, "}}")
    }
}
