//! How every report ends, and where it goes.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::report::Page;
use itertools::Itertools;

use crate::output::Output;
use crate::session::Session;

/// Ends `page` with the warnings and the way to reproduce it, and adds it to `output`. Gives its
/// path, which is `report.html` unless that is another command's or the user's.
pub fn write(mut page: Page, session: &Session, output: &mut Output) -> Result<PathBuf> {
    let command = output.command;
    if !session.warnings.is_empty() {
        page.section("Warnings");
        page.warnings(&session.warnings);
    }
    page.section("How to reproduce this");
    page.text(format_args!("Run boolsieve {} in the same folder:", env!("CARGO_PKG_VERSION")));
    let arguments = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect_vec();
    page.code(&format!("boolsieve {}", shlex::try_join(arguments.iter().map(String::as_str))?));
    let inputs = session.inputs.iter().map(|file| vec![file.path.clone(), file.sha256.clone()]);
    page.table(&["Input", "SHA-256"], inputs);
    page.text(format_args!("{command}.json, beside this file, has every option and result."));

    let html = page.to_string();
    let is_free = output.can_replace("report.html", html.as_bytes());
    let name = if is_free { "report.html".to_owned() } else { format!("report-{command}.html") };
    output.write(&name, |out| out.write_all(html.as_bytes()))?;
    Ok(session.out.join(name))
}
