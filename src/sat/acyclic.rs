//! Forbidding cycles among chosen arcs, by vertex elimination (Rankooh and Rintanen).
//!
//! Removing a vertex joins each arc into it to each arc out of it. A cycle shrinks at every
//! removal until it is a pair of opposite arcs, which is forbidden. Taking the vertex with the
//! fewest such joins first keeps the formula small on sparse graphs.

use std::collections::BTreeMap;

use super::{Formula, Lit};
use crate::{Context, Stopped};

impl Formula {
    /// Requires that the `arcs` (source, target, literal) whose literals hold form no cycle.
    /// No arc is a loop or repeats another.
    pub fn forbid_cycles(
        &mut self,
        vertices: usize,
        arcs: impl IntoIterator<Item = (usize, usize, Lit)>,
        context: &Context,
    ) -> Result<(), Stopped> {
        let mut outgoing = vec![BTreeMap::new(); vertices];
        let mut incoming = vec![BTreeMap::new(); vertices];
        for (source, target, chosen) in arcs {
            let path = self.fresh();
            self.add([!chosen, path]);
            outgoing[source].insert(target, path);
            incoming[target].insert(source, path);
        }
        let mut remaining: Vec<_> = (0..vertices).collect();
        while let Some(next) = (0..remaining.len())
            .min_by_key(|&at| incoming[remaining[at]].len() * outgoing[remaining[at]].len())
        {
            let vertex = remaining.swap_remove(next);
            let (before, after) =
                (std::mem::take(&mut incoming[vertex]), std::mem::take(&mut outgoing[vertex]));
            context.spend(200 * before.len() * after.len());
            context.check()?;
            for (&source, &first) in &before {
                outgoing[source].remove(&vertex);
                for (&target, &second) in &after {
                    if source == target {
                        self.add([!first, !second]);
                    } else {
                        let path = *outgoing[source].entry(target).or_insert_with(|| self.fresh());
                        incoming[target].insert(source, path);
                        self.add([!first, !second, path]);
                    }
                }
            }
            for &target in after.keys() {
                incoming[target].remove(&vertex);
            }
        }
        Ok(())
    }
}
