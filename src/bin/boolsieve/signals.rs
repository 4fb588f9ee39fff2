//! Ctrl-C, SIGTERM and SIGHUP, each of which asks the work to stop and write what it has.

use std::time::{Duration, Instant};

use anyhow::Result;
use boolsieve::Context;

/// `timeout` and a closing terminal each send their signal twice, which is still one request.
const ECHO: Duration = Duration::from_millis(500);

/// Makes a signal stop `context`, and a later one end the program. Call it before any thread starts.
pub fn listen(context: Context) -> Result<()> {
    #[cfg(unix)]
    if ignores_hangup() {
        // The handler is about to replace what `nohup` has set up.
        nix::sys::signal::SigSet::from(nix::sys::signal::SIGHUP).thread_block()?;
    }
    let mut first = None;
    Ok(ctrlc::set_handler(move || {
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            std::process::exit(130);
        }
        context.stop();
    })?)
}

/// Whether SIGHUP is ignored. Only Linux says; elsewhere it is safer to work on than to stop.
#[cfg(unix)]
fn ignores_hangup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_none_or(|mask| mask & 1 == 1)
}
