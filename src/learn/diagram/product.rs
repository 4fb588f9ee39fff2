//! The families of a problem's [parts](crate::learn::parts), joined into the family of the whole.
//!
//! A network is a path through each diagram in turn. They share only the budget of size, so a node
//! is copied once for each amount of it that can be left there.

use rustc_hash::FxHashMap;

use super::{Arc, Choice, Diagram, END};
use crate::learn::parts::Part;
use crate::learn::{Error, Problem};

impl<'a> Diagram<'a> {
    /// The networks of at most `size` that have a member of the family of each part. None is empty.
    pub(in crate::learn) fn product<'p>(
        problem: &'a Problem,
        families: impl DoubleEndedIterator<Item = (&'p Part, Diagram<'p>)>,
        size: usize,
    ) -> Result<Self, Error> {
        // The end of each diagram becomes the root of the next, which is already in place.
        let (mut choices, mut nodes) = (Vec::new(), vec![Box::default()]);
        for (part, family) in families.rev() {
            let (first, joint) = (choices.len() as u32, nodes.len() as u32 - 1);
            let shifted = |arc: &Arc| Arc { choice: first + arc.choice, next: joint + arc.next };
            nodes.extend(family.nodes[1..].iter().map(|arcs| arcs.iter().map(shifted).collect()));
            choices.extend(family.choices.into_iter().map(|choice| Choice {
                species: part.species[choice.species.index()],
                rule: choice.rule.iter().map(|id| part.clauses[id.index()]).collect(),
                ..choice
            }));
        }
        let mut sizes = vec![[0, 0]];
        for arcs in &nodes[1..] {
            let ends = |end: usize| arcs.iter().map(move |arc: &Arc| (arc, end));
            let through =
                |(arc, end): (&Arc, usize)| choices[arc.choice as usize].size + sizes[arc.next as usize][end];
            sizes.push(
                [ends(0).map(through).min(), ends(1).map(through).max()]
                    .map(|size| size.expect("a node has an arc")),
            );
        }
        let mut trimming = Trimming {
            choices: &choices,
            nodes: &nodes,
            sizes,
            copies: FxHashMap::default(),
            trimmed: vec![Box::default()],
        };
        trimming.copy(nodes.len() as u32 - 1, size);
        let trimmed = trimming.trimmed;
        Self::new(problem, choices, trimmed)
    }
}

struct Trimming<'a> {
    choices: &'a [Choice],
    nodes: &'a [Box<[Arc]>],
    /// The least and the greatest size from each node to the end.
    sizes: Vec<[usize; 2]>,
    copies: FxHashMap<(u32, usize), u32>,
    trimmed: Vec<Box<[Arc]>>,
}

impl Trimming<'_> {
    /// The copy of `node` that has only the paths within `budget`.
    fn copy(&mut self, node: u32, budget: usize) -> u32 {
        let budget = budget.min(self.sizes[node as usize][1]);
        if node == END {
            return END;
        } else if let Some(&known) = self.copies.get(&(node, budget)) {
            return known;
        }
        let arcs = self.nodes[node as usize].iter().filter_map(|&Arc { choice, next }| {
            let left = budget.checked_sub(self.choices[choice as usize].size)?;
            (self.sizes[next as usize][0] <= left).then(|| Arc { choice, next: self.copy(next, left) })
        });
        let arcs = arcs.collect();
        self.trimmed.push(arcs);
        *self.copies.entry((node, budget)).or_insert(self.trimmed.len() as u32 - 1)
    }
}
