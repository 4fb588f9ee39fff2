//! The responses of acyclic networks, computed a chunk of candidates at a time.
//!
//! A readout depends only on the clauses upstream of it, its *cone*. Behaviours with the same cone
//! share a line of the table, and a readout with one cone in all of them needs no line at all.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::candidates::Space;
use super::matrix::Matrix;
use super::table::{Builder, Price, Table};
use super::{Candidates, Error, MAX_TRACKED_INHIBITORS, Options};
use crate::Context;
use crate::bits::ones;
use crate::model::{Family, Perturbation, Setup, Species};
use crate::simulate::{Batch, Circuit, Cycle, Wiring};

/// Candidates in a chunk: few enough for the states of a network to stay in the cache.
const CHUNK: usize = 4096;

/// The lines of the table, and how to compute them.
struct Cones<'a> {
    circuits: Vec<Circuit<'a>>,
    /// For each readout, the line of each behaviour.
    lines: Vec<Vec<usize>>,
    /// For each behaviour, the lines that it is the first to have, with their species.
    sources: Vec<Vec<(usize, Species)>>,
    /// For each line: its readout, the first line of that readout, and how many behaviours have it.
    owners: Vec<(usize, usize, u32)>,
    /// Whether each cue acts within a cone that not all behaviours have.
    active: Vec<bool>,
}

impl<'a> Cones<'a> {
    fn new(wiring: &'a Wiring<'a>, family: &Family, setup: &Setup) -> Result<Self, Cycle> {
        let circuits: Vec<_> =
            family.members.iter().map(|member| wiring.circuit(&member.network)).try_collect()?;

        let (mut lines, mut owners) = (Vec::new(), Vec::new());
        let mut sources = vec![Vec::new(); circuits.len()];
        let mut active = vec![false; setup.cues().len()];
        for (readout, &species) in wiring.readouts().iter().enumerate() {
            let first = owners.len();
            let mut cones = IndexMap::<_, _, FxBuildHasher>::default();
            let mut own = Vec::new();
            for (behavior, circuit) in circuits.iter().enumerate() {
                let (upstream, mut cone) =
                    family.catalog.upstream(&[species], circuit.clauses().iter().rev().copied());
                cone.sort_unstable();
                let entry = cones.entry(cone);
                own.push(first + entry.index());
                entry.or_insert((behavior, upstream, 0)).2 += 1;
            }
            if cones.len() > 1 {
                for (behavior, upstream, behaviors) in cones.into_values() {
                    sources[behavior].push((owners.len(), species));
                    owners.push((readout, first, behaviors));
                    let roles = upstream.ones().map(|species| wiring.roles()[species]);
                    let cues = roles.flat_map(|role| [role.stimulus, role.inhibitor]).flatten();
                    cues.for_each(|cue| active[cue.index()] = true);
                }
            } else {
                // No two behaviours differ on a line that they share, whichever it is.
                own.fill(0);
            }
            lines.push(own);
        }
        if owners.is_empty() {
            owners.push((0, 0, 0));
        }
        Ok(Self { circuits, lines, sources, owners, active })
    }

    /// A line for each perturbation, with a bit for each cone that disagrees with the first of its
    /// readout. Only disagreement matters, and leaving the rest out merges more candidates.
    fn evaluate(&self, setup: &Setup, perturbations: &[Perturbation]) -> Matrix {
        let batch = Batch::new(setup, perturbations.iter());
        let mut by_line = Matrix::new(self.owners.len(), batch.len());
        for (circuit, lines) in self.circuits.iter().zip(&self.sources).filter(|(_, lines)| !lines.is_empty())
        {
            let states = circuit.evaluate(&batch);
            for &(line, species) in lines {
                by_line.line_mut(line).copy_from_slice(states.row(species));
            }
        }
        let mut reference = Vec::new();
        for (line, &(_, first, _)) in self.owners.iter().enumerate() {
            if line == first {
                reference = by_line.line(line).to_vec();
            }
            by_line.line_mut(line).iter_mut().zip(&reference).for_each(|(word, first)| *word ^= first);
        }
        Matrix::from_columns(batch.len(), self.owners.len(), |line| by_line.line(line))
    }

    fn differences(&self, responses: &[u64]) -> Vec<u32> {
        let mut dissenters = vec![0; self.lines.len()];
        for (readout, _, behaviors) in ones(responses.iter().copied()).map(|line| self.owners[line]) {
            dissenters[readout] += behaviors;
        }
        dissenters.into_iter().map(|some| some * (self.circuits.len() as u32 - some)).collect()
    }
}

/// The table of `family`, and the perturbations that its entries index.
pub(super) fn tabulate(
    family: &Family,
    setup: &Setup,
    candidates: &Candidates,
    options: &Options,
    context: &Context,
) -> Result<(Table, Vec<Perturbation>), Error> {
    let stimuli = setup.stimuli().len();
    if options.tracks_drugs() && setup.inhibitors().len() > MAX_TRACKED_INHIBITORS {
        return Err(Error::TooManyInhibitors(setup.inhibitors().len()));
    }
    let wiring = Wiring::new(&family.catalog, setup);
    let cones = Cones::new(&wiring, family, setup)?;
    let weights = family.members.iter().map(|member| member.weight).collect_vec();
    let mut builder = Builder::new(&weights, cones.lines.clone(), 1, options);
    for (own, cost) in builder.table.readout_costs.iter_mut().zip(&candidates.lab.readout_costs) {
        *own = cost.0;
    }
    if weights.len() < 2 {
        return Ok(builder.finish());
    }

    let price = |perturbation: &Perturbation| {
        let mut price = Price { cost: candidates.lab.cost(perturbation), counts: [0; 2], drugs: 0 };
        for cue in perturbation.present() {
            let inhibits = !setup.is_stimulus(cue);
            price.counts[usize::from(inhibits != options.inhibitors_first)] += 1;
            if inhibits && options.tracks_drugs() {
                price.drugs |= 1 << (cue.index() - stimuli);
            }
        }
        price
    };
    let space = Space::new(family, setup, &cones.active, candidates, options)?;
    let mut pending = space.iter().peekable();
    let mut seen = 0;
    while pending.peek().is_some() {
        // The first chunks are entered in any case, so that a stopped search has something to offer.
        if builder.is_full() || (seen > 0 && context.check().is_err()) {
            builder.table.complete = false;
            break;
        }
        context.report("design", format_args!("{seen} of {} candidates", space.size));
        let chunks = std::iter::repeat_with(|| pending.by_ref().take(CHUNK).collect_vec());
        // The same number on any machine, so that a full table ends at the same candidate.
        let chunks = chunks.take(16).take_while(|chunk| !chunk.is_empty()).collect_vec();
        let count: usize = chunks.iter().map(Vec::len).sum();
        seen += count;
        context.spend(count * (200 + cones.owners.len()));
        let evaluated = context.map(chunks, |mut chunk| {
            chunk.retain(|perturbation| space.allows(perturbation));
            (cones.evaluate(setup, &chunk), chunk.iter().map(price).collect_vec(), chunk)
        });
        for (responses, prices, chunk) in evaluated {
            for (index, (perturbation, price)) in chunk.into_iter().zip(prices).enumerate() {
                let responses = responses.line(index);
                builder.add(perturbation, price, responses, || cones.differences(responses));
            }
        }
    }
    Ok(builder.finish())
}

/// How many pairs of `behaviors` differ on some readout under some of `perturbations`.
pub fn separated_pairs(
    behaviors: &Family,
    setup: &Setup,
    perturbations: &[Perturbation],
) -> Result<u64, Cycle> {
    let wiring = Wiring::new(&behaviors.catalog, setup);
    let batch = Batch::new(setup, perturbations.iter());
    let mut alike = rustc_hash::FxHashMap::<Vec<u64>, u64>::default();
    let mut separated = 0;
    for (earlier, member) in (0..).zip(&behaviors.members) {
        let states = wiring.circuit(&member.network)?.evaluate(&batch);
        let responses = wiring.readouts().iter().flat_map(|&readout| states.row(readout)).copied().collect();
        let same = alike.entry(responses).or_default();
        separated += earlier - *same;
        *same += 1;
    }
    Ok(separated)
}
