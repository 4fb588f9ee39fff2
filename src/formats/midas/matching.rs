//! Finding the species that a heading names.
//!
//! An exact match always wins, since `ERK12` and `erk12` may be two species. Failing that, a name
//! matches in another letter case, and then without a bead number (`AKT (75)`) or a mark of
//! phosphorylation (`p-AKT`). Last, punctuation and the spelling of Greek letters are set aside
//! (`TNF-α`). At each step the name must match only one species.

use std::cell::OnceCell;
use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::spelling::letters;
use crate::formats::table::strip_prefix;
use crate::formats::{Error, Setting};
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

/// The positions of the names that are alike once they are simplified.
type Index = FxHashMap<String, Vec<usize>>;

fn index(names: &[&str], simplify: fn(&str) -> String) -> Index {
    let mut index = Index::default();
    names.iter().enumerate().for_each(|(at, name)| index.entry(simplify(name)).or_default().push(at));
    index
}

/// The known species, indexed for matching.
pub(super) struct Known<'a> {
    pub against: Against<'a>,
    names: Vec<&'a str>,
    by_lower_case: Index,
    /// Made only for a name that nothing else matches, since a prior may be huge.
    by_letters: OnceCell<Index>,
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
        let by_lower_case = index(&names, str::to_lowercase);
        Self { against, names, by_lower_case, by_letters: OnceCell::new(), regulated }
    }

    /// The species that `name` matches, if any.
    pub fn find(&self, name: &str) -> Result<Option<Match<'a>>, Error> {
        let plain = without_bead(name);
        self.find_form(name, &[name, plain, without_phospho(plain)])
    }

    /// The same for the name of an antibody, which may also be written `pAKT` or `AKT_pS473`.
    pub fn find_readout(&self, name: &str) -> Result<Option<Match<'a>>, Error> {
        let plain = without_bead(name);
        let (short, protein) = (without_bare_p(without_phospho(plain)), without_sites(plain));
        // In another letter case, `pERK` would match the kinase PERK.
        if without_bare_p(plain) != plain && !self.has(plain) && self.has(short) {
            return self.find_form(name, &[short]);
        }
        let bare = without_bare_p(without_phospho(protein));
        self.find_form(name, &[name, plain, without_phospho(plain), short, protein, bare])
    }

    /// The species that the first possible of the `forms` of `name` matches.
    fn find_form(&self, name: &str, forms: &[&str]) -> Result<Option<Match<'a>>, Error> {
        let in_any_case = forms.iter().map(|form| (form, self.by_lower_case.get(&form.to_lowercase())));
        let by_letters = forms.iter().map(|form| {
            let index = self.by_letters.get_or_init(|| index(&self.names, letters));
            (form, Some(letters(form)).filter(|key| !key.is_empty()).and_then(|key| index.get(&key)))
        });
        let mut steps = in_any_case.chain(by_letters).enumerate();
        let found = steps.find_map(|(step, (form, similar))| Some((step, form, similar?)));
        let Some((step, form, similar)) = found else { return Ok(None) };
        let similar = similar.iter().map(|&at| self.names[at]).collect_vec();
        match (similar.iter().find(|&species| species == form), &similar[..]) {
            (Some(species), _) => Ok(Some(Match { species, distance: 2 * step })),
            (None, [species]) => Ok(Some(Match { species, distance: 2 * step + 1 })),
            (None, _) => {
                Err(Error::new(format_args!("`{name}` could be `{}`", similar.iter().join("` or `")))
                    .remedy("spell it as one of them, or say which in the aliases")
                    .settled_by(&[Setting::Aliases]))
            }
        }
    }

    /// Whether `species` is known by exactly this name.
    pub fn has(&self, species: &str) -> bool {
        let similar = self.by_lower_case.get(&species.to_lowercase());
        similar.into_iter().flatten().any(|&at| self.names[at] == species)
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
        let alike = self.by_lower_case.iter().filter(move |(other, _)| overlaps(other));
        alike.flat_map(|(_, positions)| positions).map(|&at| self.names[at])
    }

    /// The species that share the longest start with `name`, and that are most like it as a whole.
    /// They are often the same.
    pub fn closest(&self, name: &str) -> Vec<String> {
        let wanted = letters(name);
        let by_start = self.names.iter().min_by_key(|species| {
            let own = letters(species);
            let shared = own.chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
            (Reverse(shared), own.len(), **species)
        });
        let by_likeness = self.unknown(name).nearest.into_iter().next();
        by_start.map(|&species| species.to_owned()).into_iter().chain(by_likeness).dedup().collect()
    }

    /// `name` with the known names that are nearest to it.
    pub fn unknown(&self, name: &str) -> UnknownName {
        UnknownName::new(name, &self.names)
    }
}

/// `name` without a number in brackets at its end, which R writes as `..75.`.
fn without_bead(name: &str) -> &str {
    let bracketed = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let parts = bracketed.or_else(|| name.strip_suffix('.')?.rsplit_once(".."));
    parts.filter(|(_, bead)| bead.trim().parse::<u32>().is_ok()).map_or(name, |(name, _)| name.trim_end())
}

const SEPARATORS: [char; 7] = ['-', '_', '.', ' ', '/', '(', ')'];

fn without_phospho(name: &str) -> &str {
    let after_word = strip_prefix(name, "phospho").map(|rest| rest.trim_start_matches(SEPARATORS));
    after_word.or_else(|| name.strip_prefix(['p', 'P'])?.strip_prefix(SEPARATORS)).unwrap_or(name)
}

/// `AKT` for `pAKT` and `p38` for `pp38`, but `p38` and `PERK` as they are.
fn without_bare_p(name: &str) -> &str {
    let is_protein = |rest: &&str| {
        rest.starts_with(char::is_uppercase)
            || rest.strip_prefix('p').is_some_and(|weight| weight.starts_with(char::is_numeric))
    };
    name.strip_prefix('p').filter(is_protein).unwrap_or(name)
}

/// `name` without what follows the protein in `AKT_pS473`, `ERK (Thr202/Tyr204)` and `JNK-P`.
fn without_sites(mut name: &str) -> &str {
    let is_site = |word: &str| {
        let site = word.strip_prefix('p').unwrap_or(word);
        let residue = site.trim_end_matches(|digit: char| digit.is_ascii_digit());
        // `S6` alone is a protein.
        let least_digits = if word == site && residue.len() == 1 { 2 } else { 1 };
        ["p", "P", "phospho"].contains(&word)
            || ["S", "T", "Y", "Ser", "Thr", "Tyr"].contains(&residue)
                && site.len() - residue.len() >= least_digits
    };
    while let Some((head, last)) = name.trim_end_matches(SEPARATORS).rsplit_once(SEPARATORS)
        && is_site(last)
    {
        name = head.trim_end_matches(SEPARATORS);
    }
    name
}
