//! Names in a prior that may not be the species that they seem: a second spelling of one, a name
//! with a note on it, or a formula. Each would silently cut a path.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::spelling::letters;
use crate::formats::table::watched;
use crate::model::{Prior, Species};
use crate::{Context, Stopped};

/// Names that may have been meant otherwise.
pub(super) struct Doubt {
    pub species: Vec<Species>,
    pub cause: String,
    /// The way out, if the doubt is grave enough to refuse the file.
    pub remedy: Option<&'static str>,
}

/// The kinds of edges that a species has.
#[derive(Clone, Copy, Default)]
struct Edges {
    is_regulated: bool,
    regulates: bool,
    /// Whether it regulates a species, and not only gates.
    acts_alone: bool,
}

pub(super) fn doubts(prior: &Prior, context: &Context) -> Result<Vec<Doubt>, Stopped> {
    let names = prior.names();
    let mut edges = vec![Edges::default(); names.len()];
    for edge in watched(context, prior.edges()) {
        let edge = edge?;
        edges[edge.target.index()].is_regulated = true;
        let source = &mut edges[edge.source.index()];
        (source.regulates, source.acts_alone) = (true, source.acts_alone || !prior.is_gate(edge.target));
    }

    let (mut doubts, mut firsts, mut spellings) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for species in watched(context, names.species()) {
        let species = species?;
        doubts.extend(note(prior, species).or_else(|| formula(prior, species, edges[species.index()])));
        let first = *firsts.entry(folded(names.name(species))).or_insert(species);
        if first != species {
            spellings.entry(first).or_insert_with(|| vec![first]).push(species);
        }
    }
    doubts.extend(unlinked(prior, spellings.into_values().sorted().collect()).map(|group| {
        let kinds = group.iter().map(|species| edges[species.index()]);
        // An input of gates alone is the usual way to write a cofactor, which learning names if it blocks them.
        let starts_path = kinds.clone().any(|one| !one.is_regulated && one.acts_alone);
        let ends_path = kinds.clone().any(|one| one.is_regulated && !one.regulates);
        let is_cut = starts_path && kinds.clone().any(|one| one.is_regulated)
            || ends_path && kinds.clone().any(|one| one.regulates);
        let spellings = group.iter().take(5).map(|&species| names.name(species)).join("` and `");
        let cause = format!("`{spellings}` look like spellings of one species");
        Doubt { species: group, cause, remedy: is_cut.then_some("spell them alike") }
    }));
    Ok(doubts)
}

/// What two spellings of one name share. `NF-κB` is `NFkB`, but `x1_12` is not `x11_2`, nor `Cl-` `Cl`.
fn folded(name: &str) -> String {
    let mut folded = letters(name);
    for number in
        name.split(|character: char| !character.is_ascii_digit()).filter(|digits| !digits.is_empty())
    {
        folded.extend([" ", number]);
    }
    folded.extend(name.chars().last().filter(|last| matches!(last, '-' | '_')));
    folded
}

/// The `groups` in which no member regulates another, by itself or through a gate. Where one does,
/// as the gene `wg` does its protein `WG`, they are plainly meant to differ.
fn unlinked(prior: &Prior, groups: Vec<Vec<Species>>) -> impl Iterator<Item = Vec<Species>> {
    let group_of: FxHashMap<_, _> =
        groups.iter().flat_map(|group| group.iter().map(|&member| (member, group[0]))).collect();
    let from_members = prior
        .edges()
        .filter(|edge| edge.source != edge.target)
        .filter_map(|edge| Some((*group_of.get(&edge.source)?, edge.target)));
    let reached: FxHashSet<_> = from_members.collect();
    let linked: FxHashSet<_> = (prior.edges())
        .filter_map(|edge| {
            let group = *group_of.get(&edge.target)?;
            let through_gate = prior.is_gate(edge.source) && reached.contains(&(group, edge.source));
            (through_gate || reached.contains(&(group, edge.target))).then_some(group)
        })
        .collect();
    groups.into_iter().filter(move |group| !linked.contains(&group[0]))
}

/// A doubt if the name of `species` is that of another, with a note such as `#12` or `?` after it.
fn note(prior: &Prior, species: Species) -> Option<Doubt> {
    let name = prior.names().name(species);
    let (stem, _) = name.split_once(['#', '?']).or_else(|| name.split_once("//"))?;
    prior.names().get(stem.trim_end())?;
    let cause = format!("`{name}` looks like `{}` with a note", stem.trim_end());
    Some(Doubt { species: vec![species], cause, remedy: Some("start the note with a space, # and a space") })
}

/// A doubt if the name of `species` looks like logic, as `RAS+!PP2A` does and `Na+K` does not.
fn formula(prior: &Prior, species: Species, edges: Edges) -> Option<Doubt> {
    let name = prior.names().name(species);
    if !name.contains(['!', '+', '&', '|', '^', ',', ' ']) {
        return None;
    }
    let spaced = ["AND", "and", "OR", "or"]
        .iter()
        .fold(name.to_owned(), |name, word| name.replace(&format!(" {word} "), "&"));
    let parts = spaced.split(['+', '&', '|', '^', ',']).map(|part| part.trim_matches([' ', '(', ')']));
    let parts = parts.filter(|part| !part.is_empty()).collect_vec();
    let negates = parts.iter().any(|part| ["!", "NOT ", "not "].iter().any(|not| part.starts_with(not)));
    let known = parts.iter().filter_map(|part| prior.names().get(part)).collect_vec();
    // A complex is a species like any other, and its subunits regulate it.
    let is_complex =
        known.iter().any(|&part| prior.has_edge(part, species)) || edges.is_regulated && edges.regulates;
    let joins_species =
        known.len() == parts.len() || !known.is_empty() && !edges.is_regulated && !name.contains(',');
    (negates || parts.len() > 1 && joins_species && !is_complex).then(|| Doubt {
        species: vec![species],
        cause: format!("`{name}` looks like a formula, not a species"),
        remedy: Some(
            "write one edge for each species, with -1 for NOT and through a gate such as `and1` for AND",
        ),
    })
}
