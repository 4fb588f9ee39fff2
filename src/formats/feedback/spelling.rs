//! Names that a format cannot hold.
//!
//! Such a name is respelled, so that other tools read the file. A comment keeps the original,
//! and our readers put it back.

use std::collections::HashMap;
use std::io::{self, Write};

use super::formula::is_bare;
use crate::formats::namespace::{Namespace, Renamed};
use crate::model::{Names, Species};

const COMMENT: &str = "# renamed: ";

/// How each species is spelled in one file.
pub(super) struct Spelling {
    written: Vec<String>,
    renamed: Vec<Renamed>,
}

impl Spelling {
    /// Keeps the names that start with a letter, and hold only letters, digits, `_` and `extra`,
    /// unless they are `reserved` (in any letter case) or an operator.
    pub fn new(names: &Names, extra: &str, reserved: &[&str]) -> Self {
        let allowed = |character: char| {
            character.is_ascii_alphanumeric() || character == '_' || extra.contains(character)
        };
        let has_head = |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic());
        let fits = |name: &str| {
            has_head(name)
                && name.chars().all(allowed)
                && is_bare(name)
                && !reserved.iter().any(|word| word.eq_ignore_ascii_case(name))
        };
        let (written, renamed) = Namespace::new(names).respell(names, |name| {
            let stem = name.replace(|character| !allowed(character), "_");
            (!fits(name)).then(|| if has_head(&stem) { stem } else { format!("x{stem}") })
        });
        Self { written, renamed }
    }

    pub fn name(&self, species: Species) -> String {
        self.written[species.index()].clone()
    }

    /// Writes the comments that keep the original names, and gives the changes.
    pub fn finish(self, out: &mut dyn Write) -> io::Result<Vec<Renamed>> {
        for Renamed { original, written } in &self.renamed {
            writeln!(out, "{COMMENT}{written} was {}", serde_json::Value::from(original.as_str()))?;
        }
        Ok(self.renamed)
    }
}

/// The original names that the comments of a file keep.
pub(super) struct Originals<'a>(HashMap<&'a str, String>);

impl<'a> Originals<'a> {
    pub fn read(text: &'a str) -> Self {
        let entry = |line: &'a str| {
            let (written, original) = line.trim().strip_prefix(COMMENT)?.split_once(" was ")?;
            Some((written, serde_json::from_str(original).ok()?))
        };
        Self(text.lines().filter_map(entry).collect())
    }

    pub fn of<'b>(&'b self, written: &'b str) -> &'b str {
        self.0.get(written).map_or(written, String::as_str)
    }
}
