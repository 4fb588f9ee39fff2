//! What every long call shares: when to stop, where progress goes, and how many threads to use.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::prelude::*;

const GRACE: Duration = Duration::from_millis(200);

/// A call gave up because its [`Context`] said to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the work was done")]
pub struct Stopped;

/// The library caught itself in a mistake. Nothing that it found under the same [`Context`] should be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an internal check failed: {0}. This is a bug in boolsieve; please report it, with the input files")]
pub struct FailedCheck(&'static str);

/// A result that says whether it was proved.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<T> {
    /// The search ran to its end: the value is optimal, or complete.
    Proved(T),
    /// The search was stopped, or is a heuristic: the value is the best that it found.
    BestFound(T),
}

impl<T> Outcome<T> {
    pub(crate) fn new(value: T, proved: bool) -> Self {
        if proved { Self::Proved(value) } else { Self::BestFound(value) }
    }

    /// Whether the value is optimal, or complete.
    pub fn is_proved(&self) -> bool {
        matches!(self, Self::Proved(_))
    }

    /// The value, proved or not.
    pub fn value(&self) -> &T {
        let (Self::Proved(value) | Self::BestFound(value)) = self;
        value
    }

    /// Takes the value, proved or not.
    pub fn into_value(self) -> T {
        let (Self::Proved(value) | Self::BestFound(value)) = self;
        value
    }

    /// The same outcome, with its value changed.
    pub(crate) fn map<U>(self, change: impl FnOnce(T) -> U) -> Outcome<U> {
        let proved = self.is_proved();
        Outcome::new(change(self.into_value()), proved)
    }

    /// Takes the value if it was proved.
    pub fn proved(self) -> Result<T, Stopped> {
        match self {
            Self::Proved(value) => Ok(value),
            Self::BestFound(_) => Err(Stopped),
        }
    }
}

/// Where a long call has got to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The stage, in a few words.
    pub stage: &'a str,
    /// Bounds or counts so far. Text is made only if the listener prints it.
    pub detail: std::fmt::Arguments<'a>,
}

type Listener = dyn Fn(Progress<'_>) + Send + Sync;

/// The work that is left under a limit. What is spent also counts against the limit around it.
struct Work {
    left: AtomicI64,
    outer: Option<Arc<Work>>,
}

/// The stop condition, progress listener and threading of a long call.
///
/// The default never stops, reports nothing, and runs on rayon's current pool. Clones share
/// one stop flag.
#[derive(Clone, Default)]
pub struct Context {
    stop: Arc<AtomicBool>,
    deadline: Option<Instant>,
    work: Option<Arc<Work>>,
    failure: Arc<OnceLock<FailedCheck>>,
    listener: Option<Arc<Listener>>,
    single_threaded: bool,
    verifying: bool,
}

impl Context {
    /// Stops `limit` from now, or at an earlier deadline already set.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.deadline = self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min();
        self
    }

    /// Stops learning and classifying after `ticks` of work, of which a billion take roughly a second.
    ///
    /// Work is counted, not timed, so the same calls stop at the same place on any machine and any number
    /// of threads. To that end they run mostly on one. Clones share the allowance, and using it up does
    /// not stop the context that this one was made from.
    #[must_use]
    pub fn with_work_limit(mut self, ticks: u64) -> Self {
        let left = i64::try_from(ticks).unwrap_or(i64::MAX).min(self.work_left().unwrap_or(i64::MAX));
        self.work = Some(Arc::new(Work { left: left.into(), outer: self.work.take() }));
        self
    }

    /// Allows only this `share` of the work that is left, if there is a limit.
    pub(crate) fn with_share_of_work(self, share: f64) -> Self {
        match self.work_left() {
            Some(left) => self.with_work_limit((left as f64 * share) as u64),
            None => self,
        }
    }

    pub(crate) fn has_limit(&self) -> bool {
        self.deadline.is_some() || self.work.is_some()
    }

    /// The ticks that are left under [`Self::with_work_limit`]. They end at or a little below 0.
    pub fn work_left(&self) -> Option<i64> {
        self.work.as_ref().map(|work| work.left.load(Ordering::Relaxed))
    }

    /// Counts `ticks` of work: about the nanoseconds that something takes, told from its size.
    pub(crate) fn spend(&self, ticks: usize) {
        for work in std::iter::successors(self.work.as_ref(), |work| work.outer.as_ref()) {
            work.left.fetch_sub(ticks as i64, Ordering::Relaxed);
        }
    }

    /// The same context, with an allowance of `ticks` that counts against no other.
    fn with_own_work(&self, ticks: Option<i64>) -> Self {
        Self { work: ticks.map(|ticks| Arc::new(Work { left: ticks.into(), outer: None })), ..self.clone() }
    }

    /// Sends progress to `listener`, which may be called often and from any thread.
    #[must_use]
    pub fn with_progress(mut self, listener: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.listener = Some(Arc::new(listener));
        self
    }

    /// Reports no progress, as suits one of many inner calls.
    #[must_use]
    pub fn silent(mut self) -> Self {
        self.listener = None;
        self
    }

    /// Does all work on the calling thread, and starts no other.
    #[must_use]
    pub fn single_threaded(mut self) -> Self {
        self.single_threaded = true;
        self
    }

    /// Checks every answer of the solver against its proof, and every learned network by
    /// simulation. See [`Self::checks_passed`].
    #[must_use]
    pub fn verifying(mut self) -> Self {
        self.verifying = true;
        self
    }

    /// A context for wrapping up. It is this one until that stops; after that, it is one that
    /// allows a little more time, so that the best found so far can be put in order and written.
    #[must_use]
    pub fn with_grace(&self) -> Self {
        self.with_grace_of(GRACE)
    }

    pub(crate) fn with_grace_of(&self, grace: Duration) -> Self {
        if self.is_interrupted() {
            Self { stop: Arc::default(), deadline: None, ..self.with_own_work(None) }.with_time_limit(grace)
        } else if self.check().is_err() {
            self.with_own_work(Some(grace.as_nanos() as i64))
        } else {
            self.clone()
        }
    }

    /// Asks every call that runs under this context, or a clone of it, to stop.
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Fails once a stop was asked for, the time or the work is used up, or a check has failed.
    pub fn check(&self) -> Result<(), Stopped> {
        let is_spent = self.work_left().is_some_and(|left| left <= 0);
        if is_spent || self.is_interrupted() || self.failure.get().is_some() { Err(Stopped) } else { Ok(()) }
    }

    /// [`Self::check`], for a loop over cheap items: only after every 1,024 of them. A short loop always ends.
    pub(crate) fn watch(&self, items_done: usize) -> Result<(), Stopped> {
        if items_done % 1024 == 1023 { self.check() } else { Ok(()) }
    }

    fn is_interrupted(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Fails if the library has caught itself in a mistake. That stops every call under this context,
    /// so that none claims a proof; learning also returns it as an error.
    pub fn checks_passed(&self) -> Result<(), FailedCheck> {
        self.failure.get().copied().map_or(Ok(()), Err)
    }

    /// Records `fault` as a failed check, unless the claim `holds`.
    pub(crate) fn ensure(&self, holds: bool, fault: &'static str) -> Result<(), Stopped> {
        if holds { Ok(()) } else { Err(self.fail(fault)) }
    }

    pub(crate) fn fail(&self, fault: &'static str) -> Stopped {
        self.failure.get_or_init(|| FailedCheck(fault));
        Stopped
    }

    /// Tells the listener where the work has got to.
    pub(crate) fn report(&self, stage: &str, detail: std::fmt::Arguments<'_>) {
        if let Some(listener) = &self.listener {
            listener(Progress { stage, detail });
        }
    }

    /// Whether answers are to be checked; see [`Context::verifying`].
    pub(crate) fn is_verifying(&self) -> bool {
        self.verifying
    }

    /// Threads that shared an allowance of work would use it up at a different place in each run.
    fn is_serial(&self) -> bool {
        self.single_threaded || self.work.is_some()
    }

    pub(crate) fn threads(&self) -> usize {
        if self.is_serial() { 1 } else { rayon::current_num_threads() }
    }

    /// Runs `here` on this thread, and `beside` on another if there is one. `beside` gets a context
    /// with as much work of its own as this one has left.
    pub(crate) fn join<A, B: Send>(
        &self,
        here: impl FnOnce() -> A,
        beside: impl FnOnce(&Self) -> B + Send,
    ) -> (A, B) {
        let own = self.with_own_work(self.work_left());
        if self.single_threaded {
            let second = beside(&own);
            return (here(), second);
        }
        let mut second = None;
        let first = rayon::in_place_scope(|scope| {
            scope.spawn(|_| second = Some(beside(&own)));
            here()
        });
        (first, second.expect("the scope has ended"))
    }

    /// Maps `items` in parallel, keeping their order. All parallel work goes through here, so
    /// that a single-threaded context never touches a thread pool.
    pub(crate) fn map<T: Send, U: Send>(
        &self,
        items: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        if self.is_serial() {
            return items.into_iter().map(work).collect();
        }
        // Items differ widely in cost, so each is a task of its own.
        Vec::from_iter(items).into_par_iter().with_max_len(1).map(work).collect()
    }
}
