//! The networks that a walk may visit: what each species can take as an input, and at what price.

use std::ops::Range;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rustc_hash::FxHashSet;

use crate::ensemble::member::Frame;
use crate::ensemble::{EnsembleOptions, Error};
use crate::model::{Clause, Edge, Measurements, Names, Prior, Regulator, Setup, Sign, Species};
use crate::prepare::{self, CandidateClauses, ClauseOptions, Statement};
use crate::random::Random;

/// How many clauses a rule is expected to have, for each input that the prior gives its species.
pub(super) const RATE: f64 = 0.5;
/// The weight of all missing edges into a species, against 1 for all that the prior has; and that for
/// a species of which the prior says nothing. One missing edge thus costs about 7 nats.
pub(super) const MISSING: [f64; 2] = [0.06, 0.24];
/// How the weight of a missing edge leans towards activation.
pub(super) const ACTIVATING: f64 = 0.5;
/// Missing edges are proposed more often than their weight asks, or they would seldom be tried.
const PROPOSED_MISSING: f64 = 0.3;

/// One edge into a species, or all those of a gate.
#[derive(Debug)]
pub(crate) struct Input {
    pub regulators: Vec<Regulator>,
    /// The edges of the prior that it stands for, by their positions; none for a missing edge.
    origins: Vec<usize>,
}

impl Input {
    pub(super) fn is_missing(&self) -> bool {
        self.origins.is_empty()
    }
}

/// The inputs of one species.
#[derive(Default)]
pub(super) struct Choices {
    known: Vec<Input>,
    /// Its part of the space's missing edges.
    missing: Range<usize>,
    /// How many clauses its rule is expected to have.
    pub rate: f64,
}

impl Choices {
    fn proposed_missing(&self) -> f64 {
        if self.known.is_empty() { 1.0 } else { PROPOSED_MISSING * f64::from(!self.missing.is_empty()) }
    }

    /// The prior weight of `input`, over the chance that it is proposed.
    pub fn odds(&self, input: &Input) -> f64 {
        if !input.is_missing() {
            return (1.0 - self.proposed_missing()).recip();
        }
        let leaning = if input.regulators[0].sign == Sign::Positive { ACTIVATING } else { -ACTIVATING };
        MISSING[usize::from(self.known.is_empty())] * (1.0 + leaning) / self.proposed_missing()
    }
}

/// An edge or a clause that every network has.
pub(super) struct Requirement {
    statement: Statement,
    /// One of these must be in the network. For an edge, it is enough to be part of a clause.
    pub clauses: Vec<Clause>,
}

impl Requirement {
    /// `rule` gives the regulators of each clause of a species.
    pub fn is_met<'a, Rule, Regulators>(&self, rule: impl Fn(Species) -> Rule) -> bool
    where
        Rule: Iterator<Item = Regulators>,
        Regulators: Iterator<Item = &'a Regulator> + Clone,
    {
        let is_edge = matches!(self.statement, Statement::Edge { .. });
        self.clauses.iter().any(|wanted| {
            rule(wanted.target).any(|own| {
                wanted.regulators.iter().all(|regulator| own.clone().contains(regulator))
                    && (is_edge || own.count() == wanted.regulators.len())
            })
        })
    }
}

pub(crate) struct Space {
    /// Those of the compressed prior, and then the cues and readouts that it lacks.
    pub names: Names,
    pub frame: Frame,
    /// The species that have a rule.
    pub(super) free: Vec<Species>,
    pub(super) inhibited: Vec<Species>,
    pub(super) requirements: Vec<Requirement>,
    prior: Prior,
    /// The positions in the prior of the required edges.
    required_edges: Vec<usize>,
    choices: Vec<Choices>,
    missing: Vec<Input>,
    /// The edges that cannot be missing ones: the prior has them, or they are forbidden.
    not_missing: FxHashSet<Edge>,
    forbidden: Vec<Clause>,
    length: usize,
}

impl Space {
    pub fn new(prior: &Prior, measurements: &Measurements, options: &EnsembleOptions) -> Result<Self, Error> {
        let (setup, ClauseOptions { required, forbidden, .. }) = (&measurements.setup, &options.clauses);
        let extra = options.extra_edges.as_ref().map(|extra| extra_edges(extra, prior, setup));
        let candidates = single_inputs(prior, setup, &options.clauses, extra.as_deref().unwrap_or_default())?;
        let mut names = candidates.catalog().names().clone();
        setup.species().sorted().for_each(|name| _ = names.intern(name));
        let frame = Frame::new(&names, setup);

        let mut choices = names.species().map(|_| Choices::default()).collect_vec();
        let mut not_missing = FxHashSet::default();
        for (id, Clause { target, regulators }) in candidates.catalog().iter() {
            if let [Regulator { species: source, sign }] = regulators[..] {
                not_missing.insert(Edge { source, target: *target, sign });
            }
            let origins = candidates.origins(id).to_vec();
            if !origins.is_empty() {
                choices[target.index()].known.push(Input { regulators: regulators.clone(), origins });
            }
        }
        for statement in forbidden {
            if let Statement::Edge { source, sign, target } = statement {
                for name in [source, target].into_iter().filter(|name| names.get(name).is_none()) {
                    prior.names().resolve(name).map_err(prepare::Error::from)?;
                }
                not_missing.extend(edge(&names, (source, *sign, target)));
            }
        }

        let vehicles = measurements.vehicles.iter().map(|&cue| setup.cue_name(cue)).collect_vec();
        let is_real = |name: &str| {
            !vehicles.contains(&name) && prior.names().get(name).is_none_or(|own| !prior.is_gate(own))
        };
        let real = names
            .species()
            .filter(|&species| is_real(names.name(species)))
            .sorted_by_key(|&own| names.name(own));
        let real = real.collect_vec();
        let role = |species: &Species| frame.roles[species.index()];
        let single =
            |species, sign| Input { regulators: vec![Regulator { species, sign }], origins: Vec::new() };
        let missing = if let Some(extra) = extra {
            let edges = extra.into_iter().filter_map(|named| edge(&names, named));
            let edges = edges
                .filter(|edge| !not_missing.contains(edge))
                .sorted_by_key(|edge| edge.target)
                .collect_vec();
            for (target, choices) in names.species().zip(&mut choices) {
                choices.missing = edges.partition_point(|edge| edge.target < target)
                    ..edges.partition_point(|edge| edge.target <= target);
            }
            edges.iter().map(|edge| single(edge.source, edge.sign)).collect_vec()
        } else {
            // Only of cues and readouts can the data show that they are the source.
            let sources = real.iter().filter(|own| {
                role(own).stimulus.or(role(own).inhibitor).is_some() || frame.readouts.contains(own)
            });
            let all = sources
                .flat_map(|&source| [Sign::Positive, Sign::Negative].map(|sign| single(source, sign)))
                .collect_vec();
            choices.iter_mut().for_each(|choices| choices.missing = 0..all.len());
            all
        };
        choices.iter_mut().for_each(|choices| choices.rate = RATE * choices.known.len().max(1) as f64);

        let mut space = Self {
            free: real.iter().copied().filter(|own| !role(own).is_held()).collect(),
            inhibited: real.iter().copied().filter(|own| role(own).inhibitor.is_some()).collect(),
            required_edges: required
                .iter()
                .map(|statement| statement.edge(prior))
                .flatten_ok()
                .try_collect()?,
            forbidden: forbidden
                .iter()
                .map(|statement| statement.resolve_clause(&names))
                .flatten_ok()
                .try_collect()?,
            length: if options.clauses.length == 0 { usize::MAX } else { options.clauses.length },
            prior: prior.clone(),
            requirements: Vec::new(),
            names,
            frame,
            choices,
            missing,
            not_missing,
        };
        for statement in required {
            let of_edge = candidates.requirements.iter().filter(|required| required.statement == *statement);
            let of_edge =
                of_edge.flat_map(|required| &required.clauses).map(|&id| candidates.catalog()[id].clone());
            let clauses = of_edge.chain(statement.resolve_clause(&space.names)?).collect();
            space.requirements.push(Requirement { statement: statement.clone(), clauses });
        }
        Ok(space)
    }

    /// The error for requirements that no network meets.
    pub(super) fn contradiction(&self) -> Error {
        let required = self.requirements.iter().map(|required| required.statement.clone()).collect();
        prepare::Error::Contradiction { required, forbidden: Vec::new() }.into()
    }

    pub(super) fn choices(&self, target: Species) -> &Choices {
        &self.choices[target.index()]
    }

    pub(super) fn draw_input(&self, target: Species, random: &mut Random) -> Option<&Input> {
        let choices = self.choices(target);
        if random.random_bool(choices.proposed_missing()) {
            self.draw_missing(target, random)
        } else {
            choices.known.choose(random)
        }
    }

    pub(super) fn draw_missing(&self, target: Species, random: &mut Random) -> Option<&Input> {
        let input = self.missing[self.choices(target).missing.clone()].choose(random)?;
        let Regulator { species: source, sign } = input.regulators[0];
        (!self.not_missing.contains(&Edge { source, target, sign })).then_some(input)
    }

    /// Whether `inputs` make a clause: a gate by itself or edges from distinct species, and not forbidden.
    pub(super) fn allows(&self, target: Species, inputs: &[&Input]) -> bool {
        let regulators = || inputs.iter().flat_map(|input| &input.regulators);
        let is_same = |clause: &Clause| {
            clause.target == target && regulators().sorted().eq(clause.regulators.iter().sorted())
        };
        let is_plain = |(one, other): (&&Input, &&Input)| matches!((&one.regulators[..], &other.regulators[..]), ([one], [other]) if one.species != other.species);
        let mut pairs = inputs
            .iter()
            .enumerate()
            .flat_map(|(at, one)| inputs[..at].iter().map(move |other| (one, other)));
        inputs.len() <= self.length && pairs.all(is_plain) && !self.forbidden.iter().any(is_same)
    }

    /// The inputs whose AND `clause` is, if there are such.
    pub(super) fn inputs_of(&self, clause: &Clause) -> Option<Vec<&Input>> {
        let choices = self.choices(clause.target);
        let find = |regulators: &[Regulator]| {
            let mut all = choices.known.iter().chain(&self.missing[choices.missing.clone()]);
            all.find(|input| {
                input.regulators.len() == regulators.len()
                    && regulators.iter().all(|one| input.regulators.contains(one))
            })
        };
        find(&clause.regulators)
            .map(|gate| vec![gate])
            .or_else(|| clause.regulators.chunks(1).map(find).collect())
    }

    fn inputs_in<'a>(&'a self, clauses: &'a [Clause]) -> impl Iterator<Item = (Species, &'a Input)> {
        let inputs = |clause: &Clause| self.inputs_of(clause).expect("the clause was made of inputs");
        clauses.iter().flat_map(move |clause| inputs(clause).into_iter().map(|input| (clause.target, input)))
    }

    /// The regulators of each input of `clause`, and the positions of the prior's edges that it stands for.
    pub fn origins(&self, clause: &Clause) -> impl Iterator<Item = (&[Regulator], &[usize])> {
        self.inputs_of(clause).into_iter().flatten().map(|input| (&input.regulators[..], &input.origins[..]))
    }

    /// The edges in `clauses` that the prior lacks.
    pub(super) fn missing_edges(&self, clauses: &[Clause]) -> Vec<Edge> {
        let missing = self.inputs_in(clauses).filter(|(_, input)| input.is_missing());
        let edges = missing.map(|(target, input)| Edge {
            source: input.regulators[0].species,
            sign: input.regulators[0].sign,
            target,
        });
        edges.sorted().dedup().collect()
    }

    /// The edges of the prior that `clauses` stand for. Where compression has merged parallel routes,
    /// no data can tell them apart, so one is drawn: they are alternatives, and share the probability.
    pub(super) fn draw_edges(&self, clauses: &[Clause], random: &mut Random) -> Vec<usize> {
        let mut drawn = self.required_edges.clone();
        for (_, input) in self.inputs_in(clauses).unique_by(|&(_, input)| std::ptr::from_ref(input)) {
            let mut left =
                input.origins.iter().map(|&position| (position, self.prior.edge(position))).collect_vec();
            let ends = left.iter().map(|(_, edge)| edge.target);
            let mut pending =
                ends.filter(|&end| left.iter().all(|(_, edge)| edge.source != end)).unique().collect_vec();
            while let Some(end) = pending.pop() {
                let into = left.extract_if(.., |(_, edge)| edge.target == end).collect_vec();
                let needed = if self.prior.is_gate(end) { into.len() } else { 1 };
                for (position, edge) in into.into_iter().sample(random, needed) {
                    drawn.push(position);
                    pending.push(edge.source);
                }
            }
        }
        drawn.into_iter().sorted().dedup().collect()
    }
}

type Named<'a> = (&'a str, Sign, &'a str);

fn edge(names: &Names, (source, sign, target): Named<'_>) -> Option<Edge> {
    Some(Edge { source: names.get(source)?, sign, target: names.get(target)? })
}

/// The edges of `extra` between species of the prior or the setup.
fn extra_edges<'a>(extra: &'a Prior, prior: &Prior, setup: &Setup) -> Vec<Named<'a>> {
    let in_setup: FxHashSet<&str> = setup.species().map(String::as_str).collect();
    let is_known = |name| prior.names().get(name).is_some() || in_setup.contains(name);
    let named = extra
        .edges()
        .map(|edge| (extra.names().name(edge.source), edge.sign, extra.names().name(edge.target)));
    named.filter(|&(source, _, target)| is_known(source) && is_known(target)).sorted().collect()
}

/// The edges and gates of the compressed prior. Compression spares the ends of the `extra` edges.
fn single_inputs(
    prior: &Prior,
    setup: &Setup,
    options: &ClauseOptions,
    extra: &[Named<'_>],
) -> Result<CandidateClauses, Error> {
    let ends = extra.iter().flat_map(|&(source, _, target)| [source, target]);
    let kept = setup.readouts().iter().map(String::as_str).chain(ends).sorted().dedup().map(str::to_owned);
    let setup = Setup::new(setup.stimuli().to_vec(), setup.inhibitors().to_vec(), kept.collect())
        .expect("no name is repeated")
        .with_always_on(setup.always_on().to_vec());
    let mut options = ClauseOptions { length: 1, ..options.within(prior) };
    for statements in [&mut options.required, &mut options.forbidden] {
        statements.retain(|statement| matches!(statement, Statement::Edge { .. }));
    }
    Ok(CandidateClauses::new(prior, &setup, &options)?)
}
