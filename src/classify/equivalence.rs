//! Deciding exactly whether two functions are equal: by truth tables over the cues upstream of
//! them, or by the solver when those are too many.

use bitvec::prelude::{BitVec, Lsb0};
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::gate::{Function, Gate, evaluate};
use crate::model::Sign;
use crate::sat::{Formula, Lit, Solver};
use crate::{Context, Stopped};

/// Past this many cues the solver is quicker than a table.
const MAX_TABLE_CUES: usize = 17;

pub(super) fn are_equal(
    gates: &[Gate],
    a: Function,
    b: Function,
    context: &Context,
) -> Result<bool, Stopped> {
    let (mut upstream, mut pending) = (FixedBitSet::with_capacity(gates.len()), vec![a, b]);
    while let Some(function) = pending.pop() {
        if !upstream.put(function.0 as usize)
            && let Gate::Terms(terms) = &gates[function.0 as usize]
        {
            pending.extend(terms.iter().flatten().map(|input| input.0));
        }
    }
    // Inputs are older than their gates, so this order evaluates them first.
    let cone = upstream.ones().map(|index| (Function(index as u32), &gates[index])).collect_vec();
    let cues = cone.iter().filter(|(_, gate)| matches!(gate, Gate::Cue(_))).count();
    if cues > MAX_TABLE_CUES {
        return by_solver(&cone, a, b, context);
    }
    context.spend(cone.len() * (100 + (1 << cues) / 32));
    Ok(by_table(&cone, cues, a, b))
}

fn place(cone: &[(Function, &Gate)], function: Function) -> usize {
    cone.partition_point(|&(other, _)| other < function)
}

fn by_table(cone: &[(Function, &Gate)], cues: usize, a: Function, b: Function) -> bool {
    let mut tables = Vec::<BitVec<u64, Lsb0>>::new();
    let mut next_cue = 0;
    for (_, gate) in cone {
        let mut table = BitVec::repeat(false, 1 << cues.max(6));
        match gate {
            Gate::Cue(_) => {
                fill_with_cue(table.as_raw_mut_slice(), next_cue);
                next_cue += 1;
            }
            Gate::Terms(terms) => {
                evaluate(terms, |input| tables[place(cone, input)].as_raw_slice(), table.as_raw_mut_slice())
            }
        }
        tables.push(table);
    }
    tables[place(cone, a)].as_raw_slice() == tables[place(cone, b)].as_raw_slice()
}

/// Sets the rows of a truth table whose number has the bit `place`.
fn fill_with_cue(words: &mut [u64], place: usize) {
    match place.checked_sub(6) {
        None => words.fill(!(u64::MAX / ((1 << (1 << place)) + 1))),
        Some(place) => words.chunks_mut(1 << place).skip(1).step_by(2).for_each(|run| run.fill(u64::MAX)),
    }
}

fn by_solver(
    cone: &[(Function, &Gate)],
    a: Function,
    b: Function,
    context: &Context,
) -> Result<bool, Stopped> {
    let mut formula = Formula::default();
    let mut lits = Vec::<Lit>::new();
    for (_, gate) in cone {
        let lit = match gate {
            Gate::Cue(_) => formula.fresh(),
            Gate::Terms(terms) => {
                let holds = |&(input, sign): &(Function, Sign)| {
                    lits[place(cone, input)].equals(sign == Sign::Positive)
                };
                let terms = terms.iter().map(|term| formula.and(term.iter().map(holds))).collect_vec();
                formula.or(terms)
            }
        };
        lits.push(lit);
    }
    formula.add([lits[place(cone, a)], lits[place(cone, b)]]);
    formula.add([!lits[place(cone, a)], !lits[place(cone, b)]]);
    Ok(!Solver::new(formula, context).solve(&[])?)
}
