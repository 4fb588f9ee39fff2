//! Work on threads that never touch Python, which waits without the GIL and handles its own signals.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use boolsieve::{Context, Progress};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::failure::Failure;
use crate::session::Frontend;
use crate::terminal::printable;
use crate::{Error, InternalError, Stopped};

/// As much as the program's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// A value that becomes a Python object once the GIL is held.
type Product = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;

/// What the work has to tell, until Python collects it.
#[derive(Default)]
pub struct Mailbox {
    mail: Mutex<Mail>,
    ended: Condvar,
}

#[derive(Default)]
struct Mail {
    paragraphs: Vec<String>,
    warnings: Vec<String>,
    progress: Option<String>,
    has_ended: bool,
    result: Option<PyResult<Product>>,
}

impl Mailbox {
    fn open(&self) -> MutexGuard<'_, Mail> {
        self.mail.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Only the first result counts: abandoned work may still come to an end.
    fn end(&self, result: PyResult<Product>) {
        let mut mail = self.open();
        if !std::mem::replace(&mut mail.has_ended, true) {
            mail.result = Some(result);
        }
        self.ended.notify_all();
    }

    /// What the command would have printed.
    pub fn text(&self) -> String {
        self.open().paragraphs.join("\n")
    }
}

impl Frontend for Mailbox {
    fn say(&self, text: &str) {
        self.open().paragraphs.push(printable(text));
    }

    fn warn(&self, text: &str) {
        self.open().warnings.push(printable(text));
    }

    /// Makes a new message only once the last has been collected.
    fn progress(&self, Progress { stage, detail, .. }: Progress<'_>) {
        if let Ok(mut mail) = self.mail.try_lock() {
            mail.progress.get_or_insert_with(|| printable(format_args!("{stage}: {detail}")));
        }
    }

    fn abandon(&self) {
        self.end(Err(Failure::stopped().into()));
    }
}

impl From<Failure> for PyErr {
    fn from(Failure { message, is_stopped }: Failure) -> Self {
        let message = printable(message);
        if is_stopped { Stopped::new_err(message) } else { Error::new_err(message) }
    }
}

/// Work that is under way.
#[pyclass(frozen, module = "boolsieve._native")]
pub struct Job {
    mailbox: Arc<Mailbox>,
    context: Context,
}

impl Job {
    /// Starts `work`, which heeds `context` and reports to `mailbox`.
    ///
    /// Each job has a pool of its own, since the threads of a shared one would not survive a `fork`.
    pub fn start<T: for<'py> IntoPyObject<'py> + Send + 'static>(
        mailbox: Arc<Mailbox>,
        context: Context,
        threads: Option<usize>,
        work: impl FnOnce() -> PyResult<T> + Send + 'static,
    ) -> PyResult<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).stack_size(STACK_BYTES);
        let pool = pool.build().map_err(|error| Error::new_err(error.to_string()))?;
        let job = Self { mailbox: mailbox.clone(), context };
        pool.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(internal(&*panic)));
            mailbox.end(result.map(|value| -> Product { Box::new(|py| value.into_py_any(py)) }));
        });
        Ok(job)
    }

    /// The same for work that is no command, and needs one thread.
    pub fn simple<T: for<'py> IntoPyObject<'py> + Send + 'static>(
        work: impl FnOnce(&Context) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<Self> {
        let mailbox = Arc::<Mailbox>::default();
        let listener = mailbox.clone();
        let context = Context::default().with_progress(move |progress| listener.progress(progress));
        Self::start(mailbox, context.clone(), Some(1), move || {
            work(&context).map_err(|error| Error::new_err(printable(format_args!("{error:#}"))))
        })
    }
}

fn internal(panic: &(dyn Any + Send)) -> PyErr {
    let cause = panic.downcast_ref().copied().or(panic.downcast_ref().map(String::as_str));
    InternalError::new_err(format!(
        "{}. This is a bug in boolsieve; please report it, with the input files",
        cause.unwrap_or("a panic")
    ))
}

#[pymethods]
impl Job {
    /// Waits for at most `seconds`, and says whether the work has ended.
    fn wait(&self, py: Python<'_>, seconds: f64) -> bool {
        let (mailbox, limit) = (&self.mailbox, Duration::from_secs_f64(seconds));
        py.detach(|| {
            let waited = mailbox.ended.wait_timeout_while(mailbox.open(), limit, |mail| !mail.has_ended);
            waited.unwrap_or_else(PoisonError::into_inner).0.has_ended
        })
    }

    /// Asks the work to end with what it has.
    fn stop(&self) {
        self.context.stop();
    }

    /// Where the work has got to, if it has said since the last call.
    fn take_progress(&self) -> Option<String> {
        self.mailbox.open().progress.take()
    }

    /// The warnings since the last call.
    fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.mailbox.open().warnings)
    }

    /// The result of work that has ended, or its exception.
    fn take_result(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let result = self.mailbox.open().result.take();
        result.ok_or_else(|| InternalError::new_err("the job has no result"))??(py)
    }
}

/// Starts work that panics on one of its threads, since no known input does. Only tests call it.
#[cfg(debug_assertions)]
#[pyfunction]
pub fn start_panic() -> PyResult<Job> {
    Job::start(Arc::default(), Context::default(), Some(2), || {
        Ok(rayon::join(|| 0, || -> u8 { panic!("a panic on request") }))
    })
}
