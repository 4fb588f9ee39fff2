//! Everything that the program prints, with control characters in users' names made harmless.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use boolsieve::Progress;
use indicatif::{ProgressBar, ProgressStyle};

use crate::failure::Failure;
use crate::session::Frontend;

/// Prints results on standard output, and progress and warnings on standard error.
pub struct Terminal {
    quiet: bool,
    spinner: ProgressBar,
    /// When the spinner last got a message.
    latest: Mutex<Option<Instant>>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}").expect("a valid template");
        Self { quiet, spinner: ProgressBar::new_spinner().with_style(style), latest: Mutex::new(None) }
    }

    /// Takes the progress off the screen.
    pub fn clear(&self) {
        self.spinner.finish_and_clear();
    }

    /// Prints the message that ends a failed command, and gives its exit status.
    pub fn fail(&self, failure: &Failure) -> u8 {
        self.clear();
        let _ = writeln!(io::stderr(), "error: {}", printable(&failure.message));
        if failure.is_stopped { 3 } else { 1 }
    }
}

impl Frontend for Terminal {
    fn say(&self, text: &str) {
        if !self.quiet {
            // A closed pipe, as after `| head`, must not cost the user the files.
            let _ = self.spinner.suspend(|| writeln!(io::stdout(), "{}", printable(text)));
        }
    }

    /// Warns even when quiet.
    fn warn(&self, text: &str) {
        let _ = self.spinner.suspend(|| writeln!(io::stderr(), "warning: {}", printable(text)));
    }

    /// Shows one changing line on a terminal, and otherwise a plain line now and then.
    fn progress(&self, progress: Progress<'_>) {
        let now = Instant::now();
        let Ok(mut latest) = self.latest.try_lock() else { return };
        if self.quiet || latest.is_some_and(|then| now - then < Duration::from_millis(50)) {
            return;
        }
        self.spinner.set_message(printable(format_args!("{}: {}", progress.stage, progress.detail)));
        if latest.replace(now).is_none() {
            keep_showing(&self.spinner);
        }
    }

    fn abandon(&self) {
        std::process::exit(self.fail(&Failure::stopped()).into());
    }
}

/// A table as text, with its columns aligned.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.set_header(header).add_rows(rows.into_iter().map(|row| row.into_iter().map(printable)));
    table.load_style(comfy_table::presets::NOTHING).set_width(110);
    table.set_content_arrangement(comfy_table::ContentArrangement::Dynamic).trim_fmt()
}

/// A thread repeats the latest message, since a single solver call can be silent for minutes.
fn keep_showing(spinner: &ProgressBar) {
    if !spinner.is_hidden() {
        return spinner.enable_steady_tick(Duration::from_millis(200));
    }
    let spinner = spinner.clone();
    std::thread::spawn(move || {
        for seconds in [2, 3, 5].into_iter().chain(std::iter::repeat(10)) {
            std::thread::sleep(Duration::from_secs(seconds));
            let _ = writeln!(io::stderr(), "[{} s] {}", spinner.elapsed().as_secs(), spinner.message());
        }
    });
}

pub fn printable(text: impl Display) -> String {
    let mut result = String::new();
    for character in text.to_string().chars() {
        if character.is_control() && character != '\n' {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}
