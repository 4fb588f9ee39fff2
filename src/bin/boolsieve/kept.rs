//! A result that outlives its command, so that Python can walk its family and save it in any folder.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use boolsieve::formats::results::FileRecord;
use boolsieve::learn::Learned;

use crate::session::{Session, Status};

/// What `run` or `learn` has found, with the arguments that its summary records.
pub trait Found: Send + Sync {
    #[allow(dead_code, reason = "only the Python module asks")]
    fn learned(&self) -> &Learned;

    /// Saves it in the session's folder, and prints it.
    fn conclude(&self, session: &mut Session) -> Result<Status>;
}

/// A result, and what its session had recorded by the time that it was found.
#[derive(Clone)]
pub struct Kept {
    pub found: Arc<dyn Found>,
    inputs: Vec<FileRecord>,
    warnings: Vec<String>,
    took: Duration,
}

impl Kept {
    pub fn new(found: impl Found + 'static, session: &Session) -> Self {
        let (inputs, warnings) = (session.inputs.clone(), session.warnings.clone());
        Self { found: Arc::new(found), inputs, warnings, took: session.started.elapsed() }
    }

    /// Ends `session` as if it had found the result itself.
    pub fn conclude(self, session: &mut Session) -> Result<Status> {
        (session.inputs, session.warnings) = (self.inputs, self.warnings);
        session.started = Instant::now().checked_sub(self.took).unwrap_or(session.started);
        self.found.conclude(session)
    }
}
