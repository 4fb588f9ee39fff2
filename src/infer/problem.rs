//! A space and the conditions to fit, compiled for either search.

use std::fmt;
use std::sync::OnceLock;

use fixedbitset::FixedBitSet;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};

use super::exhaustive::Exhaustive;
use super::findings::{Findings, Setting};
use super::genetic::Pool;
use super::space::{Rules, Space};
use super::symmetry::Symmetry;
use super::{Error, Genetic};
use crate::model::feedback::{Conditions, Model};
use crate::simulate::feedback::{self, Assay, Panel, Repertoire, Scoring};
use crate::{Context, Share, Stopped};

/// A space of at most this many networks is searched exhaustively without further thought.
pub(super) const SMALL_SPACE: f64 = 1e7;

/// A way to search a space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    /// Accounts for every network.
    Exhaustive,
    /// Evolves populations of networks, and proves nothing about those that it did not meet.
    Genetic,
}

impl fmt::Display for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Exhaustive { "exhaustive" } else { "genetic" })
    }
}

/// How networks are scored, searched for and listed.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// How networks are scored. Its seed also drives the genetic search.
    pub scoring: Scoring,
    /// The settings of the genetic search.
    pub genetic: Genetic,
    /// The most networks to list.
    pub max_models: usize,
    /// The exhaustive search refuses more networks than this. Species that cannot affect a readout
    /// do not count.
    pub max_space: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { scoring: Scoring::default(), genetic: Genetic::default(), max_models: 10_000, max_space: 1e18 }
    }
}

/// Which search suits a problem. It displays as the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Exhaustive, since the space is small.
    Small,
    /// Exhaustive, since a sample of its search shows that it is affordable.
    Affordable,
    /// Genetic, since that sample shows that it is not.
    Laborious,
    /// Genetic, since the space is beyond [`Options::max_space`].
    Vast,
}

impl Advice {
    /// The search that is advised.
    pub fn search(self) -> Search {
        if matches!(self, Self::Small | Self::Affordable) { Search::Exhaustive } else { Search::Genetic }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Small => "the space is small",
            Self::Affordable => "a trial shows that cuts leave few networks to score",
            Self::Laborious => {
                "a trial shows that cuts would leave the exhaustive search too many networks to score"
            }
            Self::Vast => "the space is beyond the limit of the exhaustive search",
        })
    }
}

/// A space to search, and the conditions that its networks are scored on.
pub struct Problem<'a> {
    space: &'a Space,
    conditions: &'a Conditions,
    options: Options,
    /// How many networks there are, counting only the species that can affect a readout.
    relevant_size: f64,
    compiled: OnceLock<Result<Compiled, Error>>,
    exhaustive: OnceLock<Exhaustive>,
}

/// The rules of a space, listed and ready to run.
pub(super) struct Compiled {
    pub rules: Rules,
    pub assay: Assay,
    pub panels: Vec<Panel>,
}

impl<'a> Problem<'a> {
    /// Checks that `space` can be searched. The species of `conditions` must be its own.
    pub fn new(space: &'a Space, conditions: &'a Conditions, options: &Options) -> Result<Self, Error> {
        if conditions.measurements() == 0 {
            return Err(feedback::Error::NothingMeasured.into());
        }
        options.genetic.check()?;
        space.check()?;
        let (regulators, counts) = (space.regulators(), space.rule_counts());
        let mut relevant = FixedBitSet::with_capacity(counts.len());
        let mut pending: Vec<usize> = conditions.readouts.iter().map(|species| species.index()).collect();
        while let Some(species) = pending.pop() {
            let is_free =
                || conditions.rows.iter().any(|row| row.held.iter().all(|(held, _)| held.index() != species));
            if !relevant.contains(species) && is_free() {
                relevant.insert(species);
                pending.extend(&regulators[species]);
            }
        }
        let relevant_size = relevant.ones().filter_map(|species| counts[species].to_f64()).product();
        let (compiled, exhaustive) = Default::default();
        Ok(Self { space, conditions, options: options.clone(), relevant_size, compiled, exhaustive })
    }

    /// Says which search to use. The answer does not depend on the machine.
    pub fn advise(&self, context: &Context) -> Result<Advice, Error> {
        Ok(if self.is_vast() {
            Advice::Vast
        } else if self.relevant_size <= SMALL_SPACE {
            Advice::Small
        } else {
            // If the trial is stopped, so is the search that follows, whichever it is.
            let compiled = self.compiled()?;
            if self.exhaustive(compiled).is_affordable(compiled, context).unwrap_or(true) {
                Advice::Affordable
            } else {
                Advice::Laborious
            }
        })
    }

    /// Does `share` of a search. If it is stopped, the findings are the best so far.
    pub fn search(&self, search: Search, share: Share, context: &Context) -> Result<Findings, Error> {
        if search == Search::Exhaustive && self.is_vast() {
            return Err(Error::TooManyNetworks {
                networks: self.space.size(),
                limit: self.options.max_space,
            });
        }
        let compiled = self.compiled()?;
        let setting = Setting {
            space: self.space.clone(),
            search,
            mirrored: Vec::new(),
            measurements: self.conditions.measurements(),
            rounds: compiled.assay.rounds,
            max_models: self.options.max_models,
        };
        let (best, scouted, perfect, overall) = Default::default();
        let mut findings = Findings { setting, best, scouted, scored: 0, perfect, overall };
        // A search that is stopped leaves its findings marked as unfinished.
        let _: Result<(), Stopped> = match search {
            Search::Exhaustive => {
                let exhaustive = self.exhaustive(compiled);
                findings.setting.mirrored = exhaustive.symmetry.species().collect();
                let result = exhaustive.search(compiled, share, &mut findings, context);
                findings.scouted = exhaustive.scouted();
                result
            }
            Search::Genetic => Pool::new(compiled, &Symmetry::default(), context).map(|pool| {
                let found =
                    self.options.genetic.evolve(&pool, self.options.scoring.seed, share, false, context);
                (findings.best, findings.scored, findings.overall.finished) =
                    (found.best, found.scored, found.finished);
            }),
        };
        Ok(findings)
    }

    fn is_vast(&self) -> bool {
        self.relevant_size > self.options.max_space.min(f64::MAX)
    }

    /// Listing can take seconds, so it waits until no refusal is left to give.
    fn compiled(&self) -> Result<&Compiled, Error> {
        let compile = || {
            let rules = self.space.rules();
            let of = |species: crate::model::Species| rules[species.index()].iter().map(Option::as_ref);
            let assay =
                Assay::new(Repertoire::new(&Model::new(self.space.names()), of), &self.options.scoring)?;
            Ok(Compiled { panels: assay.panels(self.conditions), rules, assay })
        };
        self.compiled.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    fn exhaustive(&self, compiled: &Compiled) -> &Exhaustive {
        let is_hidden = |&species: &usize| {
            compiled.panels.iter().all(|panel| {
                panel.fixed[species].known() & panel.cases == 0
                    && panel
                        .readouts
                        .iter()
                        .all(|readout| readout.species != species || readout.measured == 0)
            })
        };
        self.exhaustive.get_or_init(|| {
            let hidden = (0..compiled.rules.len()).filter(is_hidden);
            let symmetry = Symmetry::new(&compiled.rules, &self.space.regulators(), hidden);
            Exhaustive::new(symmetry, self.relevant_size, self.options.scoring.seed)
        })
    }
}
