//! Which sets of clauses are admissible networks.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Encoding;
use crate::learn::Instance;
use crate::model::Species;
use crate::sat::{Formula, Lit, Totalizer};
use crate::{Context, Stopped};

impl Encoding {
    pub fn structure(instance: &Instance, formula: &mut Formula, context: &Context) -> Result<Self, Stopped> {
        let Instance { catalog, usable, roles, .. } = instance;
        let mut selected = vec![Lit::FALSE; catalog.len()];
        usable.all().for_each(|id| selected[id.index()] = formula.fresh());

        let mut used = Vec::new();
        let mut sizes = Vec::new();
        let mut arcs = Vec::new();
        for target in catalog.names().species() {
            let mut by_source = BTreeMap::<Species, Vec<Lit>>::new();
            for &id in usable.of(target) {
                for regulator in &catalog[id].regulators {
                    by_source.entry(regulator.species).or_default().push(selected[id.index()]);
                }
            }
            // Counting by regulator first lets "needs these two" imply "size at least two".
            let (mut own_arcs, mut counts) = (Vec::new(), Vec::new());
            for (source, clauses) in by_source {
                let arc = formula.or(clauses.iter().copied());
                arcs.push((source, target, arc));
                own_arcs.push(arc);
                counts.push(Totalizer::new(&clauses).with_any(arc));
            }
            used.push(if roles[target.index()].is_held() { Lit::TRUE } else { formula.or(own_arcs) });
            sizes.push(Totalizer::sum(counts).with_any(used[target.index()]));
            forbid_containment(instance, target, &selected, formula, context)?;
        }

        let mut uses = vec![Vec::new(); used.len()];
        for &(source, _, arc) in &arcs {
            formula.add([!arc, used[source.index()]]);
            uses[source.index()].push(arc);
        }
        for (species, uses) in catalog.names().species().zip(uses) {
            if !roles[species.index()].is_held() && !instance.readouts.contains(&species) {
                formula.add(uses.into_iter().chain([!used[species.index()]]));
            }
        }
        for component in usable.components.iter().filter(|component| component.len() > 1) {
            let place = |species| component.binary_search(&species).ok();
            let inside =
                arcs.iter().filter_map(|&(source, target, arc)| Some((place(source)?, place(target)?, arc)));
            formula.forbid_cycles(component.len(), inside, context)?;
        }

        let arcs = arcs.into_iter().map(|(source, target, arc)| ((source, target), arc)).collect();
        Ok(Self { selected, used, values: Vec::new(), value_clauses: 0..0, arcs, sizes })
    }
}

/// No clause of `target` may contain another.
fn forbid_containment(
    instance: &Instance,
    target: Species,
    selected: &[Lit],
    formula: &mut Formula,
    context: &Context,
) -> Result<(), Stopped> {
    let clauses = instance.usable.of(target).iter().map(|&id| (selected[id.index()], &instance.catalog[id]));
    let clauses = clauses.sorted_by_key(|(_, clause)| clause.regulators.len()).collect_vec();
    for &(longer, clause) in &clauses {
        context.spend(5 * clauses.len());
        context.check()?;
        let shorter = clauses.iter().take_while(|(_, part)| part.regulators.len() < clause.regulators.len());
        shorter
            .filter(|(_, part)| clause.contains(part))
            .for_each(|&(shorter, _)| formula.add([!longer, !shorter]));
    }
    Ok(())
}
