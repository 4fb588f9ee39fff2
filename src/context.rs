//! What every long call shares: when to stop, where progress goes, and how many threads to use.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

const GRACE: Duration = Duration::from_millis(200);

/// A call gave up because its [`Context`] said to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the work was done")]
pub struct Stopped;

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

/// The stop condition, progress listener and threading of a long call.
///
/// The default never stops, reports nothing, and runs on rayon's current pool. Clones share
/// one stop flag.
#[derive(Clone, Default)]
pub struct Context {
    stop: Arc<AtomicBool>,
    deadline: Option<Instant>,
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
    /// simulation. A failed check is a bug, and panics.
    #[must_use]
    pub fn verifying(mut self) -> Self {
        self.verifying = true;
        self
    }

    /// A context for wrapping up. It is this one until that stops; after that, it is one that
    /// allows a little more time, so that the best found so far can be put in order and written.
    #[must_use]
    pub fn with_grace(&self) -> Self {
        match self.check() {
            Ok(()) => self.clone(),
            Err(Stopped) => {
                Self { stop: Arc::default(), deadline: None, ..self.clone() }.with_time_limit(GRACE)
            }
        }
    }

    /// Asks every call that runs under this context, or a clone of it, to stop.
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Fails once a stop was asked for or the time is up.
    pub fn check(&self) -> Result<(), Stopped> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late || self.stop.load(Ordering::Relaxed) { Err(Stopped) } else { Ok(()) }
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

    pub(crate) fn threads(&self) -> usize {
        if self.single_threaded { 1 } else { rayon::current_num_threads() }
    }

    /// Runs `here` on this thread, and `beside` on another if there is one.
    pub(crate) fn join<A, B: Send>(
        &self,
        here: impl FnOnce() -> A,
        beside: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.single_threaded {
            let second = beside();
            return (here(), second);
        }
        let mut second = None;
        let first = rayon::in_place_scope(|scope| {
            scope.spawn(|_| second = Some(beside()));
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
        if self.single_threaded {
            return items.into_iter().map(work).collect();
        }
        // Items differ widely in cost, so each is a task of its own.
        Vec::from_iter(items).into_par_iter().with_max_len(1).map(work).collect()
    }
}
