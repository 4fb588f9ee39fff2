//! Splitting a line into its fields, which may be quoted and followed by a comment.

use std::borrow::Cow;

use crate::formats::table::trim;

/// The fields of a line up to any comment, without padding and quotes.
pub(in crate::formats) fn split(mut line: &str, separator: char) -> Vec<Cow<'_, str>> {
    let mut fields = Vec::new();
    loop {
        line = line.trim_start_matches(|character: char| character == separator || character.is_whitespace());
        if line.is_empty() || line.starts_with('#') || line.starts_with("// ") {
            return fields;
        }
        let (field, rest) = quoted(line).unwrap_or_else(|| {
            let (field, rest) = line.split_once(separator).unwrap_or((line, ""));
            let name = without_comment(field);
            (trim(name).into(), if name.len() < field.len() { "" } else { rest })
        });
        if !field.is_empty() {
            fields.push(field);
        }
        line = rest;
    }
}

/// `field` up to a `#` after a space. One before a digit belongs to a name, as in `clone #2`.
pub(super) fn without_comment(field: &str) -> &str {
    let opens_comment = |&(at, _): &(usize, &str)| {
        field[..at].ends_with(char::is_whitespace) && !field[at + 1..].starts_with(char::is_numeric)
    };
    field.match_indices('#').find(opens_comment).map_or(field, |(at, _)| field[..at].trim_end())
}

/// The quoted field with which `line` starts, and what follows it.
fn quoted(line: &str) -> Option<(Cow<'_, str>, &str)> {
    let inside = line.strip_prefix('"')?;
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    Some((trim(&inside[..end]).replace("\"\"", "\"").into(), &inside[end + 1..]))
}
