//! Finding the species that a heading names.
//!
//! An exact match always wins, since `ERK12` and `erk12` may be two species. Failing that, a name
//! matches in another letter case, and then without a bead number (`AKT (75)`) or a prefix for
//! phosphorylation (`p-AKT`), provided that it then matches only one species.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::Error;
use crate::model::{Catalog, Prior, Setup, Sign, UnknownName};

/// The species to which the columns of a file are matched.
#[derive(Clone, Copy, Debug)]
pub enum Against<'a> {
    /// None but those of [`Options::setup`](super::Options::setup): other names stand as they are.
    Nothing,
    /// The species of a prior.
    Prior(&'a Prior),
    /// The species of networks, which may lack those that no clause uses.
    Catalog(&'a Catalog),
}

/// A species that a name matches.
#[derive(Clone, Copy)]
pub(super) struct Match<'a> {
    pub species: &'a str,
    /// 0 for an exact match, and more for each liberty taken.
    pub distance: usize,
}

/// The known species, indexed for matching.
pub(super) struct Known<'a> {
    pub against: Against<'a>,
    names: Vec<&'a str>,
    by_lower_case: FxHashMap<String, Vec<&'a str>>,
    regulated: FxHashSet<&'a str>,
}

impl<'a> Known<'a> {
    pub fn new(against: Against<'a>, setup: Option<&'a Setup>) -> Self {
        let listed = setup.into_iter().flat_map(Setup::species).map(String::as_str);
        let (names, regulated): (Vec<_>, _) = match against {
            Against::Nothing => (listed.unique().collect(), FxHashSet::default()),
            Against::Prior(prior) => {
                let names = prior.names();
                let species = names.species().filter(|&species| !prior.is_gate(species));
                let targets = prior.edges().map(|edge| names.name(edge.target));
                (species.map(|species| names.name(species)).collect(), targets.collect())
            }
            Against::Catalog(catalog) => {
                let targets = catalog.iter().map(|(_, clause)| catalog.names().name(clause.target));
                (catalog.names().iter().chain(listed).unique().collect(), targets.collect())
            }
        };
        let mut by_lower_case = FxHashMap::<_, Vec<_>>::default();
        names.iter().for_each(|&name| by_lower_case.entry(name.to_lowercase()).or_default().push(name));
        Self { against, names, by_lower_case, regulated }
    }

    /// The species that `name` matches, if any.
    pub fn find(&self, name: &str) -> Result<Option<Match<'a>>, Error> {
        let plain = without_bead(name);
        for (step, form) in [name, plain, without_phospho(plain)].into_iter().enumerate() {
            let Some(similar) = self.by_lower_case.get(&form.to_lowercase()) else { continue };
            return match (similar.iter().find(|&&species| species == form), &similar[..]) {
                (Some(species), _) => Ok(Some(Match { species, distance: 2 * step })),
                (None, [species]) => Ok(Some(Match { species, distance: 2 * step + 1 })),
                (None, _) => {
                    Err(Error::new(format_args!("`{name}` could be `{}`", similar.iter().join("` or `")))
                        .remedy("spell it as one of them, or say which with --aliases"))
                }
            };
        }
        Ok(None)
    }

    /// Whether `species` is known by exactly this name.
    pub fn has(&self, species: &str) -> bool {
        self.by_lower_case.get(&species.to_lowercase()).is_some_and(|similar| similar.contains(&species))
    }

    /// Whether `species` is known, and nothing regulates it.
    pub fn is_source(&self, species: &str) -> bool {
        !matches!(self.against, Against::Nothing) && self.has(species) && !self.regulated.contains(species)
    }

    /// Whether all that `drug` does is inhibit `target`.
    pub fn only_inhibits(&self, drug: &str, target: &str) -> bool {
        let Against::Prior(prior) = self.against else { return false };
        let drug = prior.names().get(drug);
        let edges = prior.edges().filter(|edge| Some(edge.source) == drug || Some(edge.target) == drug);
        edges.map(|edge| (edge.sign, prior.names().name(edge.target))).eq([(Sign::Negative, target)])
    }

    /// The species whose name starts with `name`, or is the start of it, by three letters or more.
    pub fn overlapping(&self, name: &str) -> impl Iterator<Item = &'a str> {
        let name = name.to_lowercase();
        let overlaps = move |other: &str| {
            let (short, long) = if name.len() < other.len() { (&*name, other) } else { (other, &*name) };
            long.starts_with(short) && short.chars().nth(2).is_some()
        };
        self.by_lower_case
            .iter()
            .filter(move |(other, _)| overlaps(other))
            .flat_map(|(_, species)| species)
            .copied()
    }

    /// `name` with the known names that are nearest to it.
    pub fn unknown(&self, name: &str) -> UnknownName {
        UnknownName::new(name, &self.names)
    }
}

fn without_bead(name: &str) -> &str {
    let parts = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    parts.filter(|(_, bead)| bead.trim().parse::<u32>().is_ok()).map_or(name, |(name, _)| name.trim_end())
}

fn without_phospho(name: &str) -> &str {
    let prefixes = ["p-", "phospho-"].into_iter();
    prefixes.filter_map(|prefix| crate::formats::table::strip_prefix(name, prefix)).next().unwrap_or(name)
}
