//! One readout in one chain: the evidence that it gives for a signal, and the steps that resample
//! its levels, graded effects and noise.

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::regression::{Draw, MAX_FEATURES, Normal, Regression};
use super::shrinkage::{Shrinkage, draw_variance};
use super::terms::{SLOTS, Term, Urn};
use crate::ensemble::draft::accept;
use crate::ensemble::layout::Layout;
use crate::ensemble::member::Response;
use crate::ensemble::observations::Series;
use crate::ensemble::term::rows_of;
use crate::model::Cue;
use crate::random::Random;

/// The most cues that have an effect of their own on every readout. Any others get one as a term.
pub(super) const MAX_CUE_EFFECTS: usize = MAX_FEATURES - SLOTS - 1;

/// The step from off to on is about one of these, in step units. The first is that of a silent
/// readout, and has the chance `SILENT`; the others are equally likely.
pub(super) const STEPS: [f64; 3] = [1e-4, 0.8, 2.0];
const SILENT: f64 = 0.1;
/// The standard deviation of a step, as a share of it.
pub(super) const STEP_SPREAD: f64 = 0.45;
/// The prior of the noise: a variance in squared units, and how many values it is worth.
const NOISE: (f64, f64) = (0.05, 3.0);
/// How many slots a sweep visits, and how many contents it tries in each.
const VISITS: usize = 4;
const TRIES: usize = 4;

/// The standard deviation of what a cue that was never applied may add of its own, in step units.
const UNKNOWN_EFFECT: f64 = 0.3;

/// Where the graded effect of a cue comes from. Positions are among the cues that have an effect.
#[derive(Clone, Copy)]
pub(super) enum Source {
    None,
    Own(usize),
    /// It was never applied, and may be like another.
    Unknown(Option<usize>),
}

/// What a coefficient stands for.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    Step,
    /// By its position among the cues that have an effect.
    Cue(usize),
    Slot(usize),
}

pub(super) struct Readout<'a> {
    series: &'a Series,
    layout: &'a Layout,
    /// The rows in which the network has it on.
    pub signal: Vec<u64>,
    /// The gain of the features that follow the network, under `signal`.
    pub gain: f64,
    step: f64,
    noise: f64,
    /// The regression on the features that do not follow the network.
    fixed: Regression<'a, Key>,
    full: Regression<'a, Key>,
    last_draw: Option<Draw<Key>>,
    /// The effect of each cue in the last draw, in the readout's units.
    pub effects: Vec<f64>,
    scratch: Vec<u64>,
}

impl<'a> Readout<'a> {
    pub fn new(series: &'a Series, layout: &'a Layout, signal: &[u64]) -> Self {
        Self {
            series,
            layout,
            signal: signal.to_vec(),
            gain: 0.0,
            step: STEPS[2],
            noise: series.unit.powi(2),
            fixed: Regression::new(series),
            full: Regression::new(series),
            last_draw: None,
            effects: Vec::new(),
            scratch: signal.to_vec(),
        }
    }

    fn step_prior(&self, step: f64) -> Normal {
        Normal::new(step * self.series.step_unit, STEP_SPREAD * step * self.series.step_unit)
    }

    /// Puts the rows of `term` in `scratch`, and gives the prior of its effect.
    fn load(&mut self, term: &Term, signal: &[u64]) -> Normal {
        rows_of(term.factors(), self.layout, signal, &mut self.scratch);
        Normal::new(0.0, term.size * self.series.unit)
    }

    /// Sets up the regression for the present noise, terms and priors.
    pub fn prepare(&mut self, cues: &[Cue], shrinkage: &Shrinkage, slots: &[Option<Term>]) {
        self.fixed.reset(self.noise);
        for (position, (&cue, (mean, variance))) in cues.iter().zip(&shrinkage.cues).enumerate() {
            let prior = Normal::new(mean * self.series.unit, variance.sqrt() * self.series.unit);
            self.fixed.add(Key::Cue(position), self.layout.batch.row(cue), prior);
        }
        for (key, term) in filled(slots).filter(|(_, term)| !term.follows_network()) {
            let prior = self.load(term, &[]);
            self.fixed.add(key, &self.scratch, prior);
        }
        self.gain = self.gain_of(&self.signal.clone(), slots);
    }

    /// Whether the data could tell `signal` from the present one.
    pub fn tells_apart(&self, signal: &[u64]) -> bool {
        signal
            .iter()
            .zip(&self.signal)
            .zip(&self.series.rows)
            .any(|((new, old), rows)| (new ^ old) & rows != 0)
    }

    /// The log evidence for `signal`, up to a constant.
    pub fn gain_of(&mut self, signal: &[u64], slots: &[Option<Term>]) -> f64 {
        if slots.iter().flatten().any(Term::follows_network) {
            self.follow(signal, slots) + self.full.gain(signal, self.step_prior(self.step))
        } else {
            self.fixed.gain(signal, self.step_prior(self.step))
        }
    }

    /// Makes `full` the regression on all but the step, and gives its gain over `fixed`.
    fn follow(&mut self, signal: &[u64], slots: &[Option<Term>]) -> f64 {
        self.full.copy(&self.fixed);
        let following = filled(slots).filter(|(_, term)| term.follows_network());
        let gains = following.map(|(key, term)| {
            let prior = self.load(term, signal);
            self.full.add(key, &self.scratch, prior)
        });
        gains.sum()
    }

    /// Resamples all but the network. It is the readout at `position` of `urn`, and visits slots
    /// in `turn`, if there is one.
    pub fn resample(&mut self, urn: &mut Urn<'_>, position: usize, turn: Option<usize>, random: &mut Random) {
        let signal = self.signal.clone();
        self.follow(&signal, &urn.slots[position]);
        let step = STEPS[if random.random_bool(SILENT) { 0 } else { random.random_range(1..STEPS.len()) }];
        let [proposed, present] =
            [step, self.step].map(|step| self.full.gain(&signal, self.step_prior(step)));
        if accept(proposed - present, random) {
            self.step = step;
        }
        self.full.add(Key::Step, &signal, self.step_prior(self.step));

        for slot in
            turn.into_iter().flat_map(|turn| (0..VISITS).map(move |visit| (turn * VISITS + visit) % SLOTS))
        {
            let mut present = self.full.remove(Key::Slot(slot));
            for _ in 0..TRIES {
                let term = urn.draw(position, slot, random);
                let prior = term.map(|term| self.load(&term, &signal));
                let proposed = prior.map_or(0.0, |prior| self.full.gain(&self.scratch, prior));
                if accept(proposed - present, random) {
                    (urn.slots[position][slot], present) = (term, proposed);
                }
            }
            if let Some(term) = &urn.slots[position][slot] {
                let prior = self.load(term, &signal);
                self.full.add(Key::Slot(slot), &self.scratch, prior);
            }
        }

        let (draw, unit) = (self.full.draw(random), self.series.unit);
        let (variance, worth) = NOISE;
        self.noise = draw_variance(
            worth * variance * unit * unit + draw.squares,
            worth + self.series.count - 1.0,
            random,
        );
        // The cues were added first and are never removed, so they are still in order.
        let of_cues = draw.coefficients.iter().take_while(|(key, _)| matches!(key, Key::Cue(_)));
        self.effects = of_cues.map(|(_, effect)| effect / unit).collect();
        self.last_draw = Some(draw);
    }

    /// The last draw, with the effect of every cue from its source.
    pub fn response(
        &self,
        sources: &[(Cue, Source)],
        slots: &[Option<Term>],
        mut random: Random,
    ) -> Response {
        let draw = self.last_draw.as_ref().expect("a sweep comes before a member");
        let effect = |wanted| {
            draw.coefficients.iter().find(|(key, _)| *key == wanted).map_or(0.0, |&(_, effect)| effect)
        };
        let mut cues = vec![0.0; sources.len()];
        for &(cue, source) in sources {
            cues[cue.index()] = match source {
                Source::None => 0.0,
                Source::Own(at) => effect(Key::Cue(at)),
                Source::Unknown(like) => {
                    let own =
                        UNKNOWN_EFFECT * self.series.step_unit * random.sample::<f64, _>(StandardNormal);
                    own + like.map_or(0.0, |at| effect(Key::Cue(at)))
                }
            } as f32;
        }
        let terms = filled(slots).filter(|(_, term)| !term.is_outlier());
        Response {
            level: draw.intercept,
            step: if self.step == STEPS[0] { 0.0 } else { effect(Key::Step) as f32 },
            cues,
            terms: terms
                .map(|(key, term)| (term.factors().copied().collect_vec(), effect(key) as f32))
                .collect(),
        }
    }
}

fn filled(slots: &[Option<Term>]) -> impl Iterator<Item = (Key, &Term)> {
    slots.iter().enumerate().filter_map(|(slot, term)| Some((Key::Slot(slot), term.as_ref()?)))
}
