//! Priors as lists of edges: SIF, which is Cytoscape's format with a source, a relation and one or
//! more targets on each line, and tables with a column for each of the three.

mod columns;
mod fields;
mod lines;
mod names;
mod write;

use rustc_hash::FxHashSet;

pub(super) use columns::{is_header, is_sign_heading};
pub(super) use fields::split;
pub use write::write;

use super::spelling::{Comment, Originals};
use super::table::{decode, is_among, is_workbook, strip_prefix};
use super::{Error, Setting, limits};
use crate::Context;
use crate::model::{Prior, Sign, Species};
use crate::words::{counted, list_with};

const ACTIVATING: [&str; 9] =
    ["+", "->", "-->", "activate", "activates", "activation", "stimulates", "stimulation", "positive"];
const INHIBITING: [&str; 9] =
    ["-", "-|", "--|", "inhibit", "inhibits", "inhibition", "represses", "repression", "negative"];

/// How to read a list of edges.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Further relations, in any letter case, each with its sign, or `None` to skip its lines.
    pub relations: Vec<(String, Option<Sign>)>,
}

impl Options {
    /// What `relation` means, if it is known: a sign, or `None` for a line to skip.
    fn meaning(&self, relation: &str) -> Option<Option<Sign>> {
        let mapped = self.relations.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(relation));
        mapped.map(|(_, sign)| *sign).or_else(|| sign(relation).map(Some))
    }

    /// Whether the fields of a line are a source, a known relation and targets.
    pub(super) fn is_edge(&self, fields: &[impl AsRef<str>]) -> bool {
        fields.len() >= 3 && self.meaning(fields[1].as_ref()).is_some()
    }
}

/// The sign for which `relation` stands, if it is one of the usual spellings.
pub fn sign(relation: &str) -> Option<Sign> {
    // SIGNOR goes on to say how, as in `up-regulates quantity by expression`.
    let opens = |word| strip_prefix(relation, word).is_some();
    match relation.parse().or_else(|_| relation.replace(',', ".").replace('\u{2212}', "-").parse()) {
        Ok(1.0f64) => Some(Sign::Positive),
        Ok(-1.0) => Some(Sign::Negative),
        _ if is_among(&ACTIVATING, relation) || opens("up-regulates") => Some(Sign::Positive),
        _ => (is_among(&INHIBITING, relation) || opens("down-regulates")).then_some(Sign::Negative),
    }
}

/// Reads a prior. [`read_prior`](super::convert::read_prior) also takes models, gives warnings, and
/// can be stopped.
pub fn read(bytes: &[u8], options: &Options) -> Result<Prior, Error> {
    parse(bytes, options, &Context::default(), &mut Vec::new())
}

pub(super) fn parse(
    bytes: &[u8],
    options: &Options,
    context: &Context,
    warnings: &mut Vec<String>,
) -> Result<Prior, Error> {
    let text = (!is_workbook(bytes)).then(|| decode(bytes)).transpose()?;
    let mut reader = Reader {
        options,
        context,
        originals: Originals::read(text.as_deref().unwrap_or_default(), Comment::WORD),
        prior: Prior::default(),
        declared: FxHashSet::default(),
        is_export: false,
        unsigned: 0,
    };
    match &text {
        Some(text) => reader.read_text(bytes, text)?,
        None => reader.read_workbook(bytes)?,
    }
    reader.finish(warnings)
}

struct Reader<'a> {
    options: &'a Options,
    context: &'a Context,
    originals: Originals<'a>,
    prior: Prior,
    /// The species that have a line to themselves, whose names are so beyond doubt.
    declared: FxHashSet<Species>,
    /// Whether a database wrote the file. Its names are not mistyped, and some of its rows have no sign.
    is_export: bool,
    /// How many such rows were left out.
    unsigned: usize,
}

impl Reader<'_> {
    fn declare(&mut self, name: &str) -> Result<(), Error> {
        self.declared.insert(self.prior.add_species(self.originals.of(name)?));
        self.check_size()
    }

    fn add_edge(&mut self, source: &str, sign: Sign, target: &str) -> Result<(), Error> {
        self.prior.add_edge(self.originals.of(source)?, sign, self.originals.of(target)?);
        self.check_size()
    }

    fn check_size(&self) -> Result<(), Error> {
        limits::EDGES.check(self.prior.names().len() + self.prior.edges().len())
    }

    /// The sign of `relation`, or `None` if its line is to be skipped.
    fn sign(&self, relation: &str) -> Result<Option<Sign>, Error> {
        self.options.meaning(relation).ok_or_else(|| {
            Error::new(format_args!("the relation `{relation:.60}` has no known sign"))
                .remedy("write 1 or -1, start a comment with #, or say what it means")
                .settled_by(&[Setting::Relation])
        })
    }

    fn finish(self, warnings: &mut Vec<String>) -> Result<Prior, Error> {
        if self.prior.edges().len() == 0 {
            let cause = if self.unsigned > 0 { "no edge has a sign" } else { "the prior has no edge" };
            return Err(
                Error::new(cause).remedy("write one on each line, as in `EGF 1 EGFR` or `PTEN -1 AKT`")
            );
        }
        if self.unsigned > 0 {
            warnings.push(format!("left out for want of a sign: {}", counted(self.unsigned, "row")));
        }
        let mut doubts = names::doubts(&self.prior, self.context)?;
        doubts.retain(|doubt| !doubt.species.iter().any(|species| self.declared.contains(species)));
        if let Some(doubt) = doubts.iter().find(|doubt| doubt.remedy.is_some() && !self.is_export) {
            let remedy = doubt.remedy.unwrap_or_default();
            let name = self.prior.names().name(doubt.species[0]);
            return Err(Error::new(&doubt.cause)
                .remedy(format_args!("{remedy}, or put `{name}` on a line by itself to keep it as it is")));
        }
        if !doubts.is_empty() {
            let causes = list_with("; ", 3, doubts.iter().map(|doubt| &doubt.cause));
            warnings.push(format!("each name is read as a species of its own, though {causes}"));
        }
        Ok(self.prior)
    }
}
