//! The search itself: the least RSS, then the least size, then the family within some bounds.
//!
//! Minimising from below rewrites each cost as its least value plus a sum over new literals.
//! A tolerance is then a small limit on that sum, where a limit on the cost as first written
//! would leave the solver to prove the minimum all over again, by counting.

use itertools::Itertools;

use super::domain::Domain;
use super::encoding::Encoding;
use super::explore::Explorer;
use super::fitting::Fitting;
use super::{Bounds, Diagram, Error, Problem, Tolerance};
use crate::model::Network;
use crate::sat::{Formula, Objective, Solver};
use crate::score::Score;
use crate::{Context, Outcome, Stopped};

/// The best network found, and how much better the best of all can be.
#[derive(Clone, Debug)]
pub struct Optimum {
    /// The network.
    pub network: Network,
    /// Its fit and size.
    pub score: Score,
    /// No network has a smaller RSS.
    pub least_rss: u64,
    /// No network with the least RSS is smaller.
    pub least_size: usize,
}

/// An optimum, and the family around it.
#[derive(Clone, Debug)]
pub struct Learned<'a> {
    /// The best network, proved to be so unless the search was stopped first.
    pub optimum: Outcome<Optimum>,
    /// The limits that the members meet.
    pub bounds: Bounds,
    /// Every network within the bounds, or if the search was stopped, those that it had met.
    pub family: Outcome<Diagram<'a>>,
}

/// The networks met on the way that no other beats in both fit and size.
#[derive(Clone, Default)]
struct Found(Vec<(Network, Score)>);

impl Found {
    fn insert(&mut self, problem: &Problem, network: Network) {
        let score = problem.score(&network);
        if !self.0.iter().any(|(_, other)| other.rss <= score.rss && other.size <= score.size) {
            self.0.retain(|(_, other)| other.rss < score.rss || other.size < score.size);
            self.0.push((network, score));
        }
    }

    fn best(&self) -> Option<&(Network, Score)> {
        self.0.iter().min_by_key(|(_, score)| score.rss)
    }
}

/// A search on one problem. It keeps what it has proved, so further families are cheap.
pub struct Search<'a> {
    problem: &'a Problem,
    encoding: Encoding,
    /// With the counters of `rss`, once that is minimised.
    formula: Formula,
    rss: Option<Objective>,
    /// The tightest limit on the RSS, and the latest other one.
    fittings: Vec<Fitting>,
    found: Found,
    least_rss: u64,
    least_size: usize,
}

impl<'a> Search<'a> {
    /// Encodes `problem`.
    pub fn new(problem: &'a Problem) -> Self {
        let (encoding, formula) = Encoding::new(problem);
        let mut found = Found::default();
        if problem.requirements.is_empty() {
            found.insert(problem, Network::default());
        }
        Self {
            problem,
            encoding,
            formula,
            rss: None,
            fittings: Vec::new(),
            found,
            least_rss: 0,
            least_size: 0,
        }
    }

    /// The optimum, and every admissible network within `tolerance` of it.
    pub fn learn(&mut self, tolerance: Tolerance, context: &Context) -> Result<Learned<'a>, Error> {
        let optimum = self.optimum_beside(tolerance, context)?;
        let bounds = tolerance.around(&optimum.value().score);
        Ok(Learned { family: self.family(bounds, context)?, optimum, bounds })
    }

    /// The network with the least RSS, and among those the least size.
    pub fn optimum(&mut self, context: &Context) -> Result<Outcome<Optimum>, Error> {
        self.optimum_beside(Tolerance::default(), context)
    }

    /// The optimum, while another thread finds the least size that `tolerance` allows.
    fn optimum_beside(&mut self, tolerance: Tolerance, context: &Context) -> Result<Outcome<Optimum>, Error> {
        let searched = self.minimize_rss(context).and_then(|()| {
            Ok(self.fit_within(&[self.least_rss, tolerance.most_rss(self.least_rss)], context)?)
        });
        if let Err(error) = searched
            && (!matches!(error, Error::Stopped(_)) || self.found.best().is_none())
        {
            return Err(error);
        }
        let (network, score) = self.found.best().expect("a finished search has a network").clone();
        let proved = self.fittings.iter().any(|fitting| fitting.most_rss == self.least_rss);
        Ok(Outcome::new(
            Optimum { network, score, least_rss: self.least_rss, least_size: self.least_size },
            proved,
        ))
    }

    /// Every admissible network within `bounds`. If stopped, those met so far.
    pub fn family(&mut self, bounds: Bounds, context: &Context) -> Result<Outcome<Diagram<'a>>, Error> {
        let mut domain = Domain::new(self.problem);
        match self.compile(&mut domain, &bounds, context) {
            Err(Error::Stopped(_)) => {
                let found =
                    self.found.0.iter().filter(|(_, score)| bounds.admit(score)).map(|(network, _)| network);
                let met = domain.witnesses.iter().map(|witness| &witness.network).chain(found).unique();
                Ok(Outcome::BestFound(Diagram::of_networks(self.problem, met)))
            }
            compiled => {
                let diagram = compiled?;
                if context.is_verifying() {
                    return Ok(Outcome::new(diagram.clone(), diagram.verify(&bounds, context).is_ok()));
                }
                Ok(Outcome::Proved(diagram))
            }
        }
    }

    fn compile(
        &mut self,
        domain: &mut Domain,
        bounds: &Bounds,
        context: &Context,
    ) -> Result<Diagram<'a>, Error> {
        self.minimize_rss(context)?;
        self.fit_within(&[bounds.rss], context)?;
        let fitting =
            self.fittings.iter().find(|fitting| fitting.most_rss == bounds.rss).expect("just found");
        let mut explorer = Explorer::new(self.problem, &self.encoding, fitting.clone(), bounds, context);
        explorer.complete(domain)?;
        Diagram::compile(self.problem, domain, bounds, fitting.size.tally(), &mut explorer, context)
    }

    fn minimize_rss(&mut self, context: &Context) -> Result<(), Error> {
        if self.rss.is_some() {
            return Ok(());
        }
        let t = crate::sat::cpu();
        let mut solver = Solver::new(self.formula.clone(), context);
        let mut rss = self.encoding.rss(self.problem);
        let minimum = rss.minimize_observed(&mut solver, &[], |model, least| {
            model
                .into_iter()
                .for_each(|solver| self.found.insert(self.problem, self.encoding.network(solver)));
            self.least_rss = least;
            if let Some((_, best)) = self.found.best() {
                context.report("finding the best fit", format_args!("RSS between {least} and {}", best.rss));
            }
        });
        if minimum?.is_none() {
            return Err(self.problem.contradiction(context));
        }
        if crate::sat::knob("V", 0) == 1 {
            eprintln!(
                "rss {:.3} vars {} -> {} clauses {} {}",
                crate::sat::cpu() - t,
                self.formula.variables(),
                solver.variables(),
                self.formula.len(),
                solver.stats()
            );
        }
        (self.formula, self.rss) = (solver.into_formula(), Some(rss));
        Ok(())
    }

    /// Makes sure that there is a fitting for each of `limits` on the RSS.
    fn fit_within(&mut self, limits: &[u64], context: &Context) -> Result<(), Stopped> {
        self.fittings
            .retain(|fitting| fitting.most_rss == self.least_rss || limits.contains(&fitting.most_rss));
        let missing = limits
            .iter()
            .copied()
            .dedup()
            .filter(|&limit| self.fittings.iter().all(|fitting| fitting.most_rss != limit));
        let results = context.map(missing, |most_rss| {
            let (mut found, mut least_size) = (self.found.clone(), 0);
            let start = (self.formula.clone(), self.rss.clone().expect("the RSS is minimised first"));
            let fitting =
                Fitting::new(self.problem, &self.encoding, start, most_rss, context, |model, least| {
                    model
                        .into_iter()
                        .for_each(|solver| found.insert(self.problem, self.encoding.network(solver)));
                    least_size = least as usize;
                    let sizes = found
                        .0
                        .iter()
                        .filter(|(_, score)| score.rss <= most_rss)
                        .map(|(_, score)| score.size);
                    context.report(
                        "finding the least size",
                        format_args!("between {least} and {}", sizes.min().unwrap_or_default()),
                    );
                });
            (fitting, found, if most_rss >= self.least_rss { least_size } else { 0 })
        });
        let mut finished = Ok(());
        for (fitting, found, least_size) in results {
            found.0.into_iter().for_each(|(network, _)| self.found.insert(self.problem, network));
            self.least_size = self.least_size.max(least_size);
            finished = fitting.map(|fitting| self.fittings.push(fitting)).and(finished);
        }
        finished
    }
}
