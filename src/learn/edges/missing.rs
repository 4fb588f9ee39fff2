//! Measurements that no network of a prior can explain, which point to the edges that it lacks.
//!
//! The question is put for each measurement on its own, whatever the fit to the others. One model
//! explains many measurements at once, so most need no call of their own.

use rustc_hash::FxHashMap;

use crate::learn::encode::Encoding;
use crate::learn::optimize::contradiction;
use crate::learn::{Error, Problem};
use crate::sat::{Lit, Solver};
use crate::{Context, Outcome};

/// A value above ½ that every admissible network predicts off, or one below ½ that all predict on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unexplained {
    /// The index of the experiment in its data set.
    pub experiment: usize,
    /// The index of the readout in its setup.
    pub readout: usize,
    /// The value measured.
    pub measured: f64,
}

/// The measurements of `problem` that no admissible network explains. If stopped, the first ones.
pub fn unexplained(problem: &Problem, context: &Context) -> Result<Outcome<Vec<Unexplained>>, Error> {
    let instance = &problem.instance;
    let Ok((encoding, formula)) = Encoding::new(instance, context) else {
        return Ok(Outcome::BestFound(Vec::new()));
    };
    let mut solver = Solver::new(formula, context);
    if solver.solve(&[]) == Ok(false) {
        return Err(contradiction(instance, context));
    }
    let mut needs = Vec::new();
    for (experiment, readout, measured) in problem.dataset().measurements().filter(|one| one.2 != 0.5) {
        let on = encoding.values[instance.readouts[readout].index()][instance.fit.condition_of(experiment)];
        needs.push((Unexplained { experiment, readout, measured }, on.equals(measured > 0.5)));
    }

    let mut open: Vec<Lit> = needs.iter().map(|need| need.1).collect();
    let (mut possible, mut found) = (FxHashMap::default(), Vec::new());
    for (index, &(measurement, need)) in needs.iter().enumerate() {
        if !possible.contains_key(&need) {
            context.report("explaining measurements", format_args!("{index} of {}", needs.len()));
            match solver.solve(&[need]) {
                Ok(true) => {
                    possible.extend(open.extract_if(.., |lit| solver.value(*lit)).map(|lit| (lit, true)))
                }
                Ok(false) => possible.extend([(need, false)]),
                Err(_) => return Ok(Outcome::BestFound(found)),
            }
        }
        found.extend((!possible[&need]).then_some(measurement));
    }
    Ok(Outcome::Proved(found))
}
