//! Bytes as text, and text that stays text in a spreadsheet.

use std::borrow::Cow;

use crate::formats::{Error, limits};

const SAVE_AS_UTF8: &str = "save the file as UTF-8 (in Excel, as CSV UTF-8)";

/// The text of a file, with `\n` for every line end. It is UTF-8, unless a byte-order mark says UTF-16.
///
/// A letter in another encoding becomes U+FFFD. That does no harm in a note, and [`check_name`]
/// refuses it in a name.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    limits::TEXT_BYTES.check(bytes.len())?;
    let (mut text, ..) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if let Some(zero) = text.find('\0') {
        let line = text[..zero].matches('\n').count() + 1;
        return Err(Error::new("this is not UTF-8 text").line(line).remedy(SAVE_AS_UTF8));
    }
    limits::TEXT_BYTES.check(text.len())?;
    for (number, line) in (1..).zip(text.lines()) {
        limits::LINE_BYTES.check(line.len()).map_err(|error| error.line(number))?;
    }
    Ok(text)
}

/// Refuses a name that is too long, or that lost a letter in [`decode`].
pub(crate) fn check_name(name: &str) -> Result<(), Error> {
    limits::NAME_BYTES.check(name.len())?;
    if name.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::new(format_args!("`{name}` has a letter that is not UTF-8")).remedy(SAVE_AS_UTF8));
    }
    Ok(())
}

/// `text` without spaces around it, nor the invisible marks that copying and joining files leave.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\u{feff}' | '\u{200b}' | '\x1a')
    })
}

/// As much of `text` as a message can quote.
pub(super) fn excerpt(text: &str) -> Cow<'_, str> {
    text.char_indices().nth(60).map_or(text.into(), |(end, _)| format!("{}...", &text[..end]).into())
}

fn needs_protection(text: &str) -> bool {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '#', '\t', '\r']) && !is_number()
}

/// `text`, behind an apostrophe if a spreadsheet would run it as a formula, or a reader take it
/// for a comment.
pub fn protect(text: &str) -> Cow<'_, str> {
    if needs_protection(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`protect`].
pub fn unprotect(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_protection(rest)).unwrap_or(text)
}

/// The lines that are neither empty nor comments, with their numbers.
pub(crate) fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.trim().starts_with('#'))
}
