//! The minimal trap spaces of 512 conditions at once, by spreading and branching.
//!
//! Each species has two flags, "can be on" and "can be off", and the rules spread both, as in
//! three-valued logic. Once every species has a flag and no rule adds another, the flags are a
//! trap space, in which a species with both is free.
//!
//! Where spreading leaves a species with no flag, the search branches: first the species is on and
//! never off, and then it can be off. The two branches share no trap space, and one from the first
//! cannot contain one from the second. So a trap space is minimal exactly if it contains none that
//! was found before it.
//!
//! Every lane is one condition, and walks its own tree. It always branches on the first species of
//! the cutset that has no flag, so its path is just two bits for each of those species, and all
//! lanes can go down, or back, with the same few vector instructions.

use fearless_simd::{Level, Simd, dispatch};

use super::order::Order;
use super::update::Update;
use crate::simulate::feedback::lanes::{Lanes, Wide, any, select};
use crate::simulate::feedback::{Program, Truth};

/// What one species can be, in each lane.
pub(super) type Flags = Truth<Lanes>;

impl Flags {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Truth<Wide<S>> {
        Truth { on: self.on.load(simd), off: self.off.load(simd) }
    }

    /// 0, 1, or 0.5 if it is free; unless it has no flag.
    #[inline(always)]
    pub(super) fn activity(&self, lane: usize) -> f64 {
        [f64::NAN, 0.0, 1.0, 0.5][2 * usize::from(self.on.get(lane)) + usize::from(self.off.get(lane))]
    }
}

impl<S: Simd> From<Truth<Wide<S>>> for Flags {
    #[inline(always)]
    fn from(wide: Truth<Wide<S>>) -> Self {
        Self { on: wide.on.into(), off: wide.off.into() }
    }
}

/// A rule to apply.
pub(super) struct Step<'a> {
    species: usize,
    is_cut: bool,
    program: &'a Program,
}

/// The state of a search, whose memory serves one model after another.
#[derive(Default)]
pub(super) struct Branching {
    pub flags: Vec<Flags>,
    /// The lanes whose search has not ended.
    pub active: Lanes,
    /// The work done so far, in operations on one species.
    pub work: u64,
    /// The flags that the condition alone decides. No rule adds to them.
    given: Vec<Flags>,
    /// The species of the cutset that are not given, with the lanes that are in each branch.
    path: Vec<(usize, Flags)>,
    /// The minimal trap spaces so far, as rows of the flags of those species, and the lanes that
    /// have filled each row.
    found: Vec<Flags>,
    filled: Vec<Lanes>,
    stack: Vec<Flags>,
}

impl Branching {
    /// Spreads what is `held`, and gives the rules to apply from now on.
    pub fn spread<'a>(
        &mut self,
        order: &Order,
        update: &impl Fn(usize) -> &'a Update,
        held: &[Flags],
    ) -> Vec<Step<'a>> {
        let step = |&(species, is_cut)| Step { species, is_cut, program: &update(species).program };
        let steps: Vec<_> = order.species.iter().map(step).collect();
        held.clone_into(&mut self.given);
        held.clone_into(&mut self.flags);
        dispatch!(Level::new(), simd => while any(self.sweep(simd, &steps)) {});
        steps
    }

    /// Starts a search in the lanes `wanted`, and drops the `steps` that it does not need.
    pub fn start(&mut self, order: &Order, steps: &mut Vec<Step>, wanted: Lanes) {
        self.given.clone_from(&self.flags);
        let is_open = |species: usize| {
            let Flags { on, off } = self.given[species];
            ((on | off) & wanted ^ wanted).ones().next().is_some()
        };
        steps.retain(|step| is_open(step.species));
        self.path.clear();
        self.path
            .extend(order.cutset.iter().filter(|&&one| is_open(one)).map(|&one| (one, Flags::default())));
        self.found.clear();
        self.filled.clear();
        self.active = wanted;
    }

    /// Takes every lane one step further. `visit` gets those whose flags are a minimal trap space.
    pub fn advance(&mut self, steps: &[Step], visit: impl FnOnce(Lanes, &[Flags])) {
        dispatch!(Level::new(), simd => self.advance_with(simd, steps, visit));
    }

    #[inline(always)]
    fn advance_with<S: Simd>(&mut self, simd: S, steps: &[Step], visit: impl FnOnce(Lanes, &[Flags])) {
        let (changed, mut failed) = (self.sweep(simd, steps), Lanes::OFF.load(simd));
        for (species, branch) in &self.path {
            failed |= branch.on.load(simd) & self.flags[*species].off;
        }
        // A lane that is at rest branches. If it finds no species to branch on, it is at a leaf.
        let mut resting = !changed & !failed & self.active;
        for (species, branch) in &mut self.path {
            let flags = &mut self.flags[*species];
            let chosen = resting & !(flags.on.load(simd) | flags.off);
            (branch.on, flags.on) = ((chosen | branch.on).into(), (chosen | flags.on).into());
            resting &= !chosen;
        }
        if any(resting) {
            let minimal = self.keep_minimal(simd, resting);
            visit(minimal.into(), &self.flags);
        }
        if any(resting | failed) {
            self.backtrack(simd, resting | failed);
        }
        self.work += 2 * self.path.len() as u64;
    }

    /// Applies the rules once, and gives the lanes in which the cutset gained a flag. Only the
    /// cutset has a memory: the other species follow from it.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, steps: &[Step]) -> Wide<S> {
        let Self { flags, given, stack, .. } = self;
        let (on, mut changed) = (Flags { on: Lanes::ON, off: Lanes::OFF }.load(simd), Lanes::OFF.load(simd));
        for &Step { species, is_cut, program } in steps {
            let next = program.run_in_registers(
                on,
                stack,
                #[inline(always)]
                |regulator| flags[regulator].load(simd),
            );
            let given = given[species].load(simd);
            let fixed = given.on | given.off;
            let mut next =
                Truth { on: select(fixed, given.on, next.on), off: select(fixed, given.off, next.off) };
            if is_cut {
                let old = flags[species].load(simd);
                changed |= next.on & !old.on | next.off & !old.off;
                next = Truth { on: next.on | old.on, off: next.off | old.off };
            }
            flags[species] = next.into();
        }
        self.work += steps.len() as u64;
        changed
    }

    /// Those of `leaves` that contain no earlier trap space. They are added to those.
    #[inline(always)]
    fn keep_minimal<S: Simd>(&mut self, simd: S, mut leaves: Wide<S>) -> Wide<S> {
        let Self { flags, path, found, filled, .. } = self;
        // One can only contain another where a species has become free in its second branch.
        let mut doubtful = Lanes::OFF.load(simd);
        for (species, branch) in path.iter() {
            doubtful |= leaves & branch.off & flags[*species].on;
        }
        for (row, &filled) in filled.iter().enumerate() {
            let mut contains = doubtful & filled;
            if !any(contains) {
                break;
            }
            for ((species, _), earlier) in path.iter().zip(&found[row * path.len()..]) {
                let own = flags[*species].load(simd);
                contains &= !(!own.on & earlier.on | !own.off & earlier.off);
            }
            (leaves, doubtful) = (leaves & !contains, doubtful & !contains);
            self.work += path.len() as u64 / 2;
        }
        let (mut waiting, mut row) = (leaves, 0);
        while any(waiting) {
            if row == filled.len() {
                filled.push(Lanes::OFF);
                found.resize(found.len() + path.len(), Flags::default());
            }
            let placed = waiting & !filled[row].load(simd);
            if any(placed) {
                for ((species, _), kept) in path.iter().zip(&mut found[row * path.len()..]) {
                    let own = flags[*species];
                    *kept = Truth { on: placed & own.on | kept.on, off: placed & own.off | kept.off }.into();
                }
                (filled[row], waiting) = ((placed | filled[row]).into(), waiting & !placed);
            }
            row += 1;
        }
        self.work += row as u64 / 2;
        leaves
    }

    /// Takes `lanes` to the second branch of their last choice that is still in its first, or ends them.
    #[inline(always)]
    fn backtrack<S: Simd>(&mut self, simd: S, lanes: Wide<S>) {
        let mut undoing = lanes;
        for (species, branch) in self.path.iter_mut().rev() {
            let Truth { on: first, off: second } = branch.load(simd);
            let (on, off) = (first & !undoing, select(undoing, first, second));
            undoing &= !first;
            *branch = Truth { on, off }.into();
            let (given, now) = (self.given[*species], self.flags[*species].load(simd));
            let (on, off) = (select(lanes, on | given.on, now.on), select(lanes, off | given.off, now.off));
            self.flags[*species] = Truth { on, off }.into();
        }
        self.active = (!undoing & self.active).into();
    }
}
