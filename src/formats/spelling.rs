//! Other spellings of a name: those that people use, and those that a format calls for.
//!
//! A name that a format cannot hold is respelled, so that other tools read the file. A comment
//! keeps the original, and our readers put it back.

use std::io::{self, Write};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::Error;
use super::table::check_name;
use crate::model::{Names, Species};

/// A name that was changed to suit a format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Renamed {
    /// The name in the model.
    pub original: String,
    /// The name in the file.
    pub written: String,
}

/// Makes names that differ from all others in a file by more than their letter case.
pub(super) struct Namespace {
    taken: FxHashSet<String>,
    /// The last number tried after each stem, so that many clashes take no longer than few.
    numbers: FxHashMap<String, usize>,
}

impl Namespace {
    pub fn new<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        Self { taken: taken.into_iter().map(str::to_lowercase).collect(), numbers: FxHashMap::default() }
    }

    /// Takes `stem`, with a number after it if need be.
    pub fn fresh(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while !self.taken.insert(name.to_lowercase()) {
            let number = self.numbers.entry(stem.to_lowercase()).or_insert(1);
            *number += 1;
            name = format!("{stem}_{number}");
        }
        name
    }
}

/// How each species is spelled in one file.
pub(super) struct Spelling {
    pub written: Vec<String>,
    pub renamed: Vec<Renamed>,
}

impl Spelling {
    /// Changes each name for which `respell` gives a new stem, and keeps all distinct.
    pub fn new(names: &Names, mut respell: impl FnMut(&str) -> Option<String>) -> Self {
        let (mut spelling, mut namespace) = (Self { written: Vec::new(), renamed: Vec::new() }, None);
        for name in names.iter() {
            let new = respell(name)
                .map(|stem| namespace.get_or_insert_with(|| Namespace::new(names.iter())).fresh(&stem));
            spelling
                .renamed
                .extend(new.clone().map(|written| Renamed { original: name.to_owned(), written }));
            spelling.written.push(new.unwrap_or_else(|| name.to_owned()));
        }
        spelling
    }

    pub fn name(&self, species: Species) -> &str {
        &self.written[species.index()]
    }

    /// Writes the comments that keep the original names, and gives the changes.
    pub fn finish(self, out: &mut dyn Write, comment: Comment) -> io::Result<Vec<Renamed>> {
        let Comment { start, middle, space } = comment;
        for Renamed { original, written } in &self.renamed {
            let original = serde_json::Value::from(original.as_str()).to_string().replace(' ', space);
            writeln!(out, "{start}{written}{middle}{original}")?;
        }
        Ok(self.renamed)
    }
}

/// The form of the comment that keeps an original name, as a JSON string.
#[derive(Clone, Copy)]
pub(super) struct Comment {
    start: &'static str,
    middle: &'static str,
    space: &'static str,
}

impl Comment {
    /// `# renamed: p38_MAPK was "p38 MAPK"`
    pub const SENTENCE: Self = Self { start: "# renamed: ", middle: " was ", space: " " };
    /// `#renamed:p38_MAPK#"p38\u0020MAPK"`, for SIF, where CellNOptR may take three words for an edge.
    pub const WORD: Self = Self { start: "#renamed:", middle: "#", space: r"\u0020" };
}

/// The original names that the comments of a file keep.
#[derive(Default)]
pub(super) struct Originals<'a>(FxHashMap<&'a str, String>);

impl<'a> Originals<'a> {
    pub fn read(text: &'a str, comment: Comment) -> Self {
        let entry = |(at, _): (usize, &str)| {
            let (written, original) =
                text[at + comment.start.len()..].lines().next()?.split_once(comment.middle)?;
            Some((written, serde_json::from_str(original).ok().filter(|name: &String| !name.is_empty())?))
        };
        let starts = text
            .match_indices(comment.start)
            .filter(|&(at, _)| text[..at].trim_end_matches(' ').ends_with('\n') || at == 0);
        Self(starts.filter_map(entry).collect())
    }

    /// The name for which `written` stands, if it is fit to be one.
    pub fn of<'b>(&'b self, written: &'b str) -> Result<&'b str, Error> {
        let name = self.0.get(written).map_or(written, String::as_str);
        check_name(name).map(|()| name)
    }
}

/// `name` in lower case, without punctuation, and with a Latin letter for each Greek one, however
/// that is written. A `+` stays, since `Ca2+` is not `CA2`.
pub(super) fn letters(name: &str) -> String {
    const GREEK: [(&str, &str, &str); 9] = [
        ("α", "alpha", "a"),
        ("β", "beta", "b"),
        ("ß", "beta", "b"),
        ("γ", "gamma", "g"),
        ("δ", "delta", "d"),
        ("ε", "epsilon", "e"),
        ("ζ", "zeta", "z"),
        ("θ", "theta", "t"),
        ("κ", "kappa", "k"),
    ];
    let mut name = name.to_lowercase();
    // Most names cannot hold one, and a prior may have millions.
    let may_be_greek = !name.is_ascii()
        || name.bytes().filter(u8::is_ascii_alphabetic).count() >= 4 && name.contains(['a', 'e']);
    for (letter, word, latin) in GREEK.into_iter().filter(|_| may_be_greek) {
        if name.contains(letter) || name.contains(word) {
            name = name.replace(letter, latin).replace(word, latin);
        }
    }
    name.retain(|letter| letter.is_alphanumeric() || matches!(letter, '+' | '*' | '\''));
    name
}
