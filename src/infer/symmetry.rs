//! Networks that are the same but for the meaning of a hidden species.
//!
//! Take a species that is never held and never measured, and swap its on and off: negate its rule,
//! and negate it wherever it regulates. A fair start is still fair, so every readout keeps its
//! probability. If the space holds the mirror image of each of its networks, only one of the two
//! needs searching, and h such species make the search 2ʰ times smaller.
//!
//! The one searched is that whose rule is *upright*: an AND, or a bare regulator. Mirroring a
//! regulator can undo the latter, so mirrored species must not regulate each other in a cycle. Then
//! setting them upright in turn, from the top down, leads each network to exactly one image.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::instance::Rank;
use super::space::Rules;
use crate::model::Species;
use crate::model::feedback::Rule;

/// How mirroring one species permutes the rules of the space.
struct Mirror {
    species: usize,
    /// The species itself and each of its targets, with the image of every rule.
    images: Vec<(usize, Vec<u32>)>,
}

impl Mirror {
    fn apply(&self, choices: &mut [u32]) {
        self.images.iter().for_each(|(target, images)| choices[*target] = images[choices[*target] as usize]);
    }
}

/// The species that are mirrored.
#[derive(Default)]
pub(super) struct Symmetry(Vec<Mirror>);

fn is_upright(rule: &Option<Rule>) -> bool {
    !matches!(rule, Some(Rule::Or(_) | Rule::Not(_)))
}

impl Symmetry {
    /// Mirrors as many of the `hidden` species as it can, given each species' possible `regulators`.
    pub fn new(rules: &Rules, regulators: &[Vec<usize>], hidden: impl IntoIterator<Item = usize>) -> Self {
        let mut symmetry = Self::default();
        let mut positions = FxHashMap::default();
        // A single rule is fixed, and may be of any form.
        for species in hidden.into_iter().filter(|&species| rules[species].len() > 1) {
            if symmetry.closes_cycle(regulators, species) {
                continue;
            }
            let targets = (0..rules.len()).filter(|&target| regulators[target].contains(&species));
            let images = [species].into_iter().chain(targets).map(|target| {
                let positions: &FxHashMap<_, _> =
                    positions.entry(target).or_insert_with(|| rules[target].iter().zip(0..).collect());
                let image = |rule: &Rule| {
                    if target == species { rule.opposite() } else { rule.negating(Species::new(species)) }
                };
                let images =
                    rules[target].iter().map(|rule| positions.get(&rule.as_ref().map(image)).copied());
                Some((target, images.collect::<Option<_>>()?))
            });
            symmetry.0.extend(images.collect::<Option<_>>().map(|images| Mirror { species, images }));
        }
        symmetry
    }

    fn closes_cycle(&self, regulators: &[Vec<usize>], species: usize) -> bool {
        let (mut upstream, mut next) = (vec![species], 0);
        while let Some(&target) = upstream.get(next) {
            if regulators[target].contains(&species) {
                return true;
            }
            let fresh = |source: &usize| regulators[target].contains(source) && !upstream.contains(source);
            upstream.extend(self.species().filter(fresh).collect::<Vec<_>>());
            next += 1;
        }
        false
    }

    pub fn species(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|mirror| mirror.species)
    }

    /// For each species, the rules that need searching.
    pub fn searched(&self, rules: &Rules) -> Vec<Vec<u32>> {
        let mut searched: Vec<Vec<u32>> =
            rules.iter().map(|rules| (0..rules.len() as u32).collect()).collect();
        self.species().for_each(|species| {
            searched[species].retain(|&choice| is_upright(&rules[species][choice as usize]))
        });
        searched
    }

    /// For how many rules of `species` a searched one stands: itself, and perhaps its opposite.
    pub fn weight(&self, species: usize, choice: u32) -> u32 {
        let own = self.0.iter().find(|mirror| mirror.species == species).map(|mirror| &mirror.images[0].1);
        1 + u32::from(own.is_some_and(|opposites| opposites[choice as usize] != choice))
    }

    /// Turns `choices` into a network that it stands for. A rule that is not upright asks for its
    /// species to be mirrored, and so does being in `turned`.
    pub fn unfold(&self, rules: &Rules, choices: &mut [u32], turned: &[usize]) {
        let mut mirrors = Vec::new();
        for mirror in &self.0 {
            let choice = &mut choices[mirror.species];
            if !is_upright(&rules[mirror.species][*choice as usize]) {
                *choice = mirror.images[0].1[*choice as usize];
            } else if !turned.contains(&mirror.species) {
                continue;
            }
            mirrors.push(mirror);
        }
        mirrors.iter().for_each(|mirror| mirror.apply(choices));
    }

    /// Turns `choices` into a mirror image that reverses few of the prior's signs: first in the rule
    /// of each mirrored species, from the top down, and then wherever one more turn helps.
    pub fn align(&self, ranks: &[Vec<Rank>], choices: &mut [u32]) {
        for depth in [1, usize::MAX] {
            let helps = |mirror: &&Mirror, choices: &[u32]| {
                let gain = |(target, images): &(usize, Vec<u32>)| {
                    let reversed = |choice: u32| i64::from(ranks[*target][choice as usize][0]);
                    reversed(choices[*target]) - reversed(images[choices[*target] as usize])
                };
                mirror.images.iter().take(depth).map(gain).sum::<i64>() > 0
            };
            while let Some(mirror) = self.0.iter().find(|mirror| helps(mirror, choices)) {
                mirror.apply(choices);
            }
        }
    }

    /// For each of the `count` rules of `species`, a label that it shares with its mirror images.
    pub fn orbits(&self, species: usize, count: usize) -> Vec<u32> {
        let mut orbits = UnionFind::new(count);
        for (_, images) in
            self.0.iter().flat_map(|mirror| &mirror.images).filter(|(target, _)| *target == species)
        {
            images.iter().zip(0..).for_each(|(&image, choice)| _ = orbits.union(choice, image));
        }
        orbits.into_labeling()
    }
}
