//! Listing the fits within a limit on RSS, where they are few.
//!
//! A *fit* is the value of every readout in every condition in which that changes the RSS. A formula
//! that lists its fits spares the solver the counters for the RSS.

use itertools::Itertools;

use crate::Stopped;
use crate::learn::Instance;
use crate::learn::encode::Encoding;
use crate::model::{Network, Species};
use crate::sat::{Formula, Solver};

/// Listing is given up after so many models, or this [`Solver::effort`]: about a second.
const MAX_MODELS: usize = 32;
const MAX_EFFORT: u64 = 8 << 20;

/// The readouts and conditions that make a fit.
fn cells(instance: &Instance) -> impl Iterator<Item = (Species, usize)> {
    instance.readouts.iter().enumerate().flat_map(|(readout, &species)| {
        let matter = instance.fit.cells(readout).iter().positions(|cell| cell.rss[0] != cell.rss[1]);
        matter.map(move |condition| (species, condition))
    })
}

/// A network for each fit of at most `most_rss` among the models of `solver`, if those fits are few.
pub(super) fn list(
    instance: &Instance,
    encoding: &Encoding,
    mut solver: Solver,
    most_rss: u64,
) -> Result<Option<Vec<Network>>, Stopped> {
    let values = cells(instance).map(|(species, condition)| encoding.values[species.index()][condition]);
    let (values, start, mut networks) = (values.unique().collect_vec(), solver.effort(), Vec::new());
    for _ in 0..MAX_MODELS {
        if solver.effort() - start > MAX_EFFORT {
            break;
        }
        if !solver.solve(&[])? {
            return Ok(Some(networks));
        }
        let (network, score) = instance.scored(encoding.network(&solver));
        networks.extend((score.rss <= most_rss).then_some(network));
        let another = values.iter().map(|lit| lit.equals(!solver.value(*lit))).collect_vec();
        solver.add(another);
    }
    Ok(None)
}

/// Requires the fit of one of `networks`.
pub(super) fn require_one_of<'a>(
    instance: &Instance,
    encoding: &Encoding,
    networks: impl Iterator<Item = &'a Network>,
    formula: &mut Formula,
) {
    let literal = |&(species, condition): &(Species, usize)| encoding.values[species.index()][condition];
    let (cells, wiring) = (cells(instance).unique_by(literal).collect_vec(), instance.wiring());
    let fits = networks.map(|network| {
        let circuit = wiring.circuit(network).expect("an admissible network has no cycle");
        let states = circuit.evaluate(instance.fit.batch());
        cells.iter().map(|&(species, condition)| states.is_on(species, condition)).collect_vec()
    });
    let fits = fits.unique().collect_vec();
    let chosen = fits.iter().map(|_| formula.fresh()).collect_vec();
    formula.add(chosen.iter().copied());
    for ((at, cell), value) in cells.iter().enumerate().cartesian_product([true, false]) {
        let having = fits.iter().positions(|fit| fit[at] == value).map(|fit| chosen[fit]).collect_vec();
        if having.len() < fits.len() {
            let lit = literal(cell).equals(value);
            having.iter().for_each(|&chosen| formula.add([!chosen, lit]));
            formula.add(having.into_iter().chain([!lit]));
        }
    }
}
