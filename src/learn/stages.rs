//! The stages of a search: the least RSS, then the least size, then the family within some bounds.
//!
//! Minimising from below rewrites each cost as its least value plus a sum over new literals.
//! A tolerance is then a small limit on that sum, where a limit on the cost as first written
//! would leave the solver to prove the minimum all over again, by counting.

use std::sync::Arc;

use itertools::Itertools;

use super::contradiction::contradiction;
use super::domain::Domain;
use super::encoding::Encoding;
use super::explore::Explorer;
use super::fitting::Fitting;
use super::{Bounds, Diagram, Error, Instance, Optimum, Tolerance};
use crate::model::Network;
use crate::sat::{Formula, Objective, Solver};
use crate::score::Score;
use crate::{Context, Outcome, Stopped};

/// The networks met on the way that no other beats in both fit and size.
#[derive(Clone, Default)]
struct Found(Vec<(Network, Score)>);

impl Found {
    fn insert(&mut self, instance: &Instance, network: Network) {
        let score = instance.score(&network);
        if !self.0.iter().any(|(_, other)| other.rss <= score.rss && other.size <= score.size) {
            self.0.retain(|(_, other)| other.rss < score.rss || other.size < score.size);
            self.0.push((network, score));
        }
    }

    fn best(&self) -> Option<&(Network, Score)> {
        self.0.iter().min_by_key(|(_, score)| score.rss)
    }
}

/// How far a search for the least size got.
struct SizeProgress {
    found: Found,
    least_size: usize,
}

/// The encoding, with the RSS minimised on it.
struct Fitted {
    encoding: Encoding,
    /// With the counters of `rss`.
    formula: Formula,
    rss: Objective,
}

/// What has been proved of one instance, solved whole.
pub(super) struct Stages {
    instance: Arc<Instance>,
    fitted: Option<Fitted>,
    /// The tightest limit on the RSS, and the latest other one.
    fittings: Vec<Fitting>,
    found: Found,
    least_rss: u64,
    least_size: usize,
}

impl Stages {
    pub fn new(instance: &Arc<Instance>) -> Self {
        let mut found = Found::default();
        if instance.requirements.is_empty() {
            found.insert(instance, Network::default());
        }
        Self {
            instance: Arc::clone(instance),
            fitted: None,
            fittings: Vec::new(),
            found,
            least_rss: 0,
            least_size: 0,
        }
    }

    pub fn learn(
        &mut self,
        tolerance: Tolerance,
        context: &Context,
    ) -> Result<(Outcome<Optimum>, Outcome<Diagram>), Error> {
        let prepared = self.prepare(|least| tolerance.most_rss(least), true, context);
        let optimum = self.best(prepared.as_ref().err())?;
        let bounds = tolerance.around(&optimum.value().score, &self.instance);
        Ok((optimum, self.explore(prepared, bounds, context)?))
    }

    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let is_known = self.fitting(self.least_rss).is_some();
        let failure = if is_known { None } else { self.prepare(|least| least, false, context).err() };
        self.best(failure.as_ref())
    }

    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram>, Error> {
        let prepared = self.prepare(|_| bounds.rss, false, context);
        self.explore(prepared, bounds, context)
    }

    /// The best network so far, unless the search ended in a `failure` that leaves none.
    fn best(&self, failure: Option<&Error>) -> Result<Outcome<Optimum>, Error> {
        match (failure, self.found.best().cloned()) {
            (None | Some(Error::Stopped(_)), Some((network, score))) => {
                let optimum =
                    Optimum { network, score, least_rss: self.least_rss, least_size: self.least_size };
                Ok(Outcome::new(optimum, self.fitting(self.least_rss).is_some()))
            }
            _ => Err(failure.expect("a finished search has a network").clone()),
        }
    }

    fn explore(
        &self,
        prepared: Result<Solver, Error>,
        bounds: Bounds,
        context: &Context,
    ) -> Result<Outcome<Diagram>, Error> {
        let mut domain = Domain::new(&self.instance);
        let compiled = prepared.and_then(|solver| {
            let fitting = self.fitting(bounds.rss).expect("it was prepared");
            let mut explorer = Explorer::new(
                &self.instance,
                &self.fitted().encoding,
                (fitting, solver),
                &bounds,
                &mut domain,
                context,
            );
            let parts = explorer.complete()?.clone();
            Diagram::compile(&self.instance, &parts, &bounds, fitting.size.tally(), &mut explorer, context)
        });
        match compiled {
            Ok(diagram) => Ok(diagram.checked(
                &bounds,
                self.found.0.iter().map(|(network, score)| (network, score)),
                context,
            )),
            Err(Error::Stopped(_)) => {
                let found =
                    self.found.0.iter().filter(|(_, score)| bounds.admit(score)).map(|(network, _)| network);
                let met = domain.witnesses.iter().map(|witness| &witness.network).chain(found).unique();
                Ok(Outcome::BestFound(Diagram::of_networks(&self.instance, met)))
            }
            Err(error) => Err(error),
        }
    }

    fn fitting(&self, most_rss: u64) -> Option<&Fitting> {
        self.fittings.iter().find(|fitting| fitting.most_rss == most_rss)
    }

    /// Finds the fitting for the limit that `most_rss` makes of the least RSS, and gives a solver
    /// for it. One solver goes through all the stages if it can, since each gains by what the one
    /// before has learned. If `with_optimum`, another thread finds the fitting for the least RSS.
    fn prepare(
        &mut self,
        most_rss: impl Fn(u64) -> u64,
        with_optimum: bool,
        context: &Context,
    ) -> Result<Solver, Error> {
        let solver = match &self.fitted {
            Some(fitted) => Solver::new(fitted.formula.clone(), context),
            None => self.minimize_rss(context)?,
        };
        let (least, most) = (self.least_rss, most_rss(self.least_rss));
        self.fittings.retain(|fitting| [least, most].contains(&fitting.most_rss));
        let own = || self.minimize_size(most, solver, context);
        let (own, tightest) = if with_optimum && most != least && self.fitting(least).is_none() {
            context.join(own, |context| {
                let solver = Solver::new(self.fitted().formula.clone(), context);
                let (fitting, progress) = self.minimize_size(least, solver, context);
                Some((fitting.map(|(fitting, _)| fitting), progress))
            })
        } else {
            (own(), None)
        };

        // What a search has met is kept even if it was stopped.
        let ((own, progress), (tightest, more_progress)) = (own, tightest.unzip());
        for SizeProgress { found, least_size } in more_progress.into_iter().chain([progress]) {
            found.0.into_iter().for_each(|(network, _)| self.found.insert(&self.instance, network));
            self.least_size = self.least_size.max(least_size);
        }
        self.fittings.extend(tightest.transpose()?);
        let (fitting, solver) = own?;
        self.fittings.retain(|known| known.most_rss != most);
        self.fittings.push(fitting);
        Ok(solver)
    }

    fn fitted(&self) -> &Fitted {
        self.fitted.as_ref().expect("the RSS is minimised first")
    }

    /// The fitting for `most_rss` and a solver for it, from a `solver` with the RSS minimised.
    fn minimize_size(
        &self,
        most_rss: u64,
        solver: Solver,
        context: &Context,
    ) -> (Result<(Fitting, Solver), Stopped>, SizeProgress) {
        let mut progress = SizeProgress { found: self.found.clone(), least_size: 0 };
        if let Some(known) = self.fitting(most_rss) {
            return (Ok((known.clone(), Solver::new(known.formula.clone(), context))), progress);
        }
        let Fitted { encoding, rss, .. } = self.fitted();
        let observe = |model: Option<&Solver>, least: u64| {
            model
                .into_iter()
                .for_each(|solver| progress.found.insert(&self.instance, encoding.network(solver)));
            // Under a limit that no network meets, any bound holds, and says nothing of the optimum.
            progress.least_size = if most_rss >= self.least_rss { least as usize } else { 0 };
            let fitting = progress.found.0.iter().filter(|(_, score)| score.rss <= most_rss);
            let best = fitting.map(|(_, score)| score.size).min().unwrap_or_default();
            context.report("finding the least size", format_args!("between {least} and {best}"));
        };
        (Fitting::new(&self.instance, encoding, (solver, rss.clone()), most_rss, context, observe), progress)
    }

    fn minimize_rss(&mut self, context: &Context) -> Result<Solver, Error> {
        let (encoding, formula) = Encoding::new(&self.instance, context)?;
        let mut solver = Solver::new(formula, context);
        let mut rss = encoding.rss(&self.instance);
        let minimum = rss.minimize(&mut solver, |model, least| {
            model.into_iter().for_each(|solver| self.found.insert(&self.instance, encoding.network(solver)));
            self.least_rss = least;
            if let Some((_, best)) = self.found.best() {
                context.report("finding the best fit", format_args!("RSS between {least} and {}", best.rss));
            }
        });
        if minimum?.is_none() {
            return Err(contradiction(&self.instance, context));
        }
        self.fitted = Some(Fitted { encoding, formula: solver.formula().clone(), rss });
        Ok(solver)
    }
}
