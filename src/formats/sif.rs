//! SIF, Cytoscape's list of edges: a source, a relation and one or more targets on each line.

use std::borrow::Cow;
use std::io;

use super::table::{decode, protect, unprotect};
use super::{Error, limits};
use crate::formats::table::statements;
use crate::model::{Prior, Sign};

const ACTIVATING: [&str; 9] =
    ["+", "->", "-->", "activate", "activates", "activation", "stimulates", "stimulation", "positive"];
const INHIBITING: [&str; 7] = ["-", "-|", "--|", "inhibit", "inhibits", "inhibition", "negative"];
const SOURCE_HEADINGS: [&str; 9] =
    ["source", "from", "node", "regulator", "protein", "gene", "species", "input", "tf"];
const RELATION_HEADINGS: [&str; 8] =
    ["interaction", "relation", "relationship", "sign", "type", "effect", "edge", "mor"];

/// How to read a SIF file.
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
}

/// The sign for which `relation` stands, if it is one of the usual spellings.
pub fn sign(relation: &str) -> Option<Sign> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(relation));
    match relation.parse().or_else(|_| relation.replace(',', ".").replace('\u{2212}', "-").parse()) {
        Ok(1.0f64) => Some(Sign::Positive),
        Ok(-1.0) => Some(Sign::Negative),
        _ if among(&ACTIVATING) => Some(Sign::Positive),
        _ => among(&INHIBITING).then_some(Sign::Negative),
    }
}

/// Reads a prior.
pub fn read(bytes: &[u8], options: &Options) -> Result<Prior, Error> {
    let text = decode(bytes)?;
    let lines = statements(&text).map(|(number, line)| (number, line.trim()));
    let separator = separator(lines.clone().map(|(_, line)| line), options);

    let mut prior = Prior::default();
    let mut header = None;
    for (number, line) in lines {
        let mut fields = split(line, separator);
        if let Some(Header { relation, annotated }) = header {
            if annotated {
                fields.truncate(3);
            }
            if fields.len() >= 3 {
                fields.swap(1, relation);
            }
        } else if prior.edges().len() == 0 {
            header = Header::of(&fields, options);
            if header.is_some() {
                prior = Prior::default();
                continue;
            } else if matches!(&fields[..], [title] if title.contains(' ') && !is_sif(title) && prior.names().is_empty())
            {
                continue;
            }
        }
        add_line(&mut prior, &fields, options).map_err(|error| error.line(number))?;
    }
    if prior.edges().len() == 0 {
        return Err(Error::new("the prior has no edge")
            .remedy("write one on each line, as in `EGF 1 EGFR` or `PTEN -1 AKT`"));
    }
    Ok(prior)
}

/// Whether `line` is an edge with one of the usual signs or a header of edges, however it is separated.
pub(super) fn is_sif(line: &str) -> bool {
    ['\t', ' ', ',', ';'].into_iter().map(|separator| split(line, separator)).any(|fields| {
        fields.len() >= 3 && sign(&fields[1]).is_some() || Header::of(&fields, &Options::default()).is_some()
    })
}

/// A line that names the columns.
#[derive(Clone, Copy)]
struct Header {
    /// The column of the relation, which some tables have after the target.
    relation: usize,
    /// Whether there are further columns, which then hold weights or references and not targets.
    annotated: bool,
}

impl Header {
    fn of(fields: &[Cow<'_, str>], options: &Options) -> Option<Self> {
        let says = |headings: &[&str], field: &str| {
            let mut words = field.split(|character: char| !character.is_alphabetic());
            words.any(|word| headings.iter().any(|heading| heading.eq_ignore_ascii_case(word)))
        };
        if fields.len() < 3 || !says(&SOURCE_HEADINGS, &fields[0]) || options.meaning(&fields[1]).is_some() {
            return None;
        }
        let relation = (1..3).find(|&column| says(&RELATION_HEADINGS, &fields[column]))?;
        Some(Self { relation, annotated: fields.len() > 3 })
    }
}

/// A tab if there is one, as in Cytoscape; otherwise whatever sets the most relations apart.
fn separator<'a>(lines: impl Iterator<Item = &'a str> + Clone, options: &Options) -> char {
    if lines.clone().any(|line| line.contains('\t')) {
        return '\t';
    }
    let relations = |&separator: &char| {
        let fields = lines.clone().take(1000).map(|line| split(line, separator));
        fields.filter(|fields| fields.iter().skip(1).any(|field| options.meaning(field).is_some())).count()
    };
    [',', ';', ' '].into_iter().max_by_key(relations).unwrap_or(' ')
}

/// The fields of a line up to any comment, without padding and quotes.
fn split(mut line: &str, separator: char) -> Vec<Cow<'_, str>> {
    let mut fields = Vec::new();
    loop {
        line = line.trim_start_matches(|character: char| character == separator || character.is_whitespace());
        if line.is_empty() || line.starts_with('#') {
            return fields;
        }
        let (field, rest) = quoted(line).unwrap_or_else(|| {
            let (field, rest) = line.split_once(separator).unwrap_or((line, ""));
            let (field, rest) = field.split_once(" # ").map_or((field, rest), |(field, _)| (field, ""));
            (field.trim_end().into(), rest)
        });
        if !field.is_empty() {
            fields.push(field);
        }
        line = rest;
    }
}

/// The quoted field with which `line` starts, and what follows it.
fn quoted(line: &str) -> Option<(Cow<'_, str>, &str)> {
    let inside = line.strip_prefix('"')?;
    let mut end = inside.find('"')?;
    while inside[end + 1..].starts_with('"') {
        end += 2 + inside[end + 2..].find('"')?;
    }
    Some((inside[..end].trim().replace("\"\"", "\"").into(), &inside[end + 1..]))
}

fn add_line(prior: &mut Prior, fields: &[Cow<'_, str>], options: &Options) -> Result<(), Error> {
    fields.iter().try_for_each(|field| super::table::check_name(field))?;
    limits::EDGES.check(prior.names().len() + prior.edges().len() + fields.len())?;
    match fields {
        [] => {}
        [species] => {
            let words: Vec<_> = species.split([' ', ',', ';']).filter(|word| !word.is_empty()).collect();
            if words.len() >= 3 && options.meaning(words[1]).is_some() {
                return Err(Error::new(format_args!("`{species}` is not separated like the other lines"))
                    .remedy("use tabs throughout"));
            }
            prior.add_species(unprotect(species));
        }
        [first, second] => {
            return Err(Error::new(format_args!("`{first}` and `{second}` are not a whole edge"))
                .remedy("write a source, a sign (1 or -1) and a target, or start a comment with #"));
        }
        [source, relation, targets @ ..] => {
            let meaning = options.meaning(relation).ok_or_else(|| {
                Error::new(format_args!("the relation `{relation}` has no known sign")).remedy(format_args!(
                    "write 1 or -1, give it a meaning with --relation '{relation}=1' (or =-1, or =skip), \
                     or start a comment with #"
                ))
            })?;
            let is_weight = |field: &&Cow<'_, str>| field.contains('.') && field.parse::<f64>().is_ok();
            if let Some(weight) = targets[1..].iter().find(is_weight) {
                return Err(Error::new(format_args!(
                    "`{weight}` looks like a weight and not a further target"
                ))
                .remedy("remove that column, or add a header such as `source sign target weight`"));
            }
            if let Some(sign) = meaning {
                targets.iter().for_each(|target| prior.add_edge(unprotect(source), sign, unprotect(target)));
            }
        }
    }
    Ok(())
}

/// Writes a prior with tabs: its edges, then each species that has none.
pub fn write(mut out: impl io::Write, prior: &Prior) -> io::Result<()> {
    let field = |name: &str| {
        let name = protect(name);
        if name.starts_with('"') || name.contains(" # ") || name.contains('\t') {
            format!("\"{}\"", name.replace('"', "\"\""))
        } else {
            name.into_owned()
        }
    };
    let fields: Vec<_> = prior.names().iter().map(field).collect();
    let mut alone = vec![true; fields.len()];
    for edge in prior.edges() {
        let (source, target) = (edge.source.index(), edge.target.index());
        let sign = if edge.sign == Sign::Positive { 1 } else { -1 };
        writeln!(out, "{}\t{sign}\t{}", fields[source], fields[target])?;
        (alone[source], alone[target]) = (false, false);
    }
    fields.iter().zip(alone).filter(|(_, alone)| *alone).try_for_each(|(field, _)| writeln!(out, "{field}"))
}
