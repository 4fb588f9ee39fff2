//! What a command says when it fails.

use std::path::Path;

use boolsieve::Stopped;

use crate::{inputs, session};

const LOSS: &str = ", so nothing was written";

/// The cause of a failure, with the way out and what became of the results.
pub struct Failure {
    pub message: String,
    /// Whether it was only stopped before it had a result.
    pub is_stopped: bool,
}

impl Failure {
    /// The `error` of the command `name`, whose results were to go to `out`.
    pub fn new(error: &anyhow::Error, name: &str, out: &Path) -> Self {
        // Errors wrap `Stopped` transparently, which hides it from all but their text.
        let is_stopped = error.chain().any(|cause| cause.to_string().contains(&Stopped.to_string()));
        let flags = error.downcast_ref().and_then(inputs::flags).map(|flags| format!(" ({flags})"));
        let hint =
            error.chain().find_map(|cause| session::FLAGS.remedy(cause)).map(|hint| format!("; {hint}"));
        // Those results may have taken hours, so they stay; but nobody should take them for new.
        let earlier = out.join(format!("{name}.json")).exists().then(|| {
            format!(". The results of `{name}` in {} are still those of an earlier run", out.display())
        });
        let parts = [Some(format!("{error:#}")), flags, hint, is_stopped.then(|| LOSS.to_owned()), earlier];
        Self { message: parts.into_iter().flatten().collect(), is_stopped }
    }

    /// That of work which is abandoned.
    pub fn stopped() -> Self {
        Self { message: format!("{Stopped}{LOSS}"), is_stopped: true }
    }
}
