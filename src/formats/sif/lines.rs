//! SIF, line by line. It is no table: a line has one species or any number of targets, and runs of
//! separators count as one.

use std::borrow::Cow;

use super::columns::{is_header, is_in_sif_order};
use super::fields::split;
use super::{Options, Reader};
use crate::formats::Error;
use crate::formats::table::{statements, trim, unprotect, watched};

/// How many lines may stand above a header.
const TITLE_LINES: usize = 100;

impl Reader<'_> {
    /// Reads `text`, which `bytes` hold: as a table if its header is not that of a SIF file.
    pub(super) fn read_text(&mut self, bytes: &[u8], text: &str) -> Result<(), Error> {
        let lines = statements(text).map(|(number, line)| (number, trim(line)));
        let separator = separator(lines.clone().map(|(_, line)| line), self.options);
        let rows = lines.map(|(number, line)| (number, split(line, separator)));

        let above_edges =
            rows.clone().take(TITLE_LINES).take_while(|(_, fields)| !self.options.is_edge(fields));
        let start = match above_edges.enumerate().find(|(_, (_, fields))| is_header(fields)) {
            Some((index, (_, header))) => {
                let next = rows.clone().nth(index + 1);
                let has_row_names =
                    next.is_some_and(|(_, fields)| self.options.is_edge(fields.get(1..).unwrap_or_default()));
                if has_row_names || !is_in_sif_order(&header) {
                    let is_heading = |cell: &str| header.iter().any(|heading| heading == cell);
                    return self.add_rows(&self.table(bytes, is_heading)?);
                }
                index + 1
            }
            None => {
                let is_title = |fields: &[Cow<'_, str>]| matches!(fields, [only] if only.contains(' ') && !self.holds_edge(only));
                rows.clone().take_while(|(_, fields)| is_title(fields)).count()
            }
        };
        for row in watched(self.context, rows.skip(start)) {
            let (number, fields) = row?;
            self.add_line(&fields).map_err(|error| error.line(number))?;
        }
        Ok(())
    }

    fn holds_edge(&self, field: &str) -> bool {
        [' ', ',', ';'].into_iter().any(|separator| self.options.is_edge(&split(field, separator)))
    }

    pub(super) fn add_line(&mut self, fields: &[impl AsRef<str>]) -> Result<(), Error> {
        match fields {
            [] => Ok(()),
            [only] if self.holds_edge(only.as_ref()) => {
                Err(Error::new(format_args!("`{:.60}` is not separated like the other lines", only.as_ref()))
                    .remedy("use tabs throughout"))
            }
            [species] => self.declare(unprotect(species.as_ref())),
            [first, second] => Err(Error::new(format_args!(
                "`{:.60}` and `{:.60}` are not a whole edge",
                first.as_ref(),
                second.as_ref()
            ))
            .remedy("write a source, a sign (1 or -1) and a target, or start a comment with #")),
            [source, relation, targets @ ..] => {
                let (sign, mut targets) = (self.sign(relation.as_ref())?, targets.iter().map(AsRef::as_ref));
                let is_weight = |field: &&str| field.contains('.') && field.parse::<f64>().is_ok();
                if let Some(weight) = targets.clone().skip(1).find(is_weight) {
                    return Err(Error::new(format_args!(
                        "`{weight}` looks like a weight and not a further target"
                    ))
                    .remedy("remove that column, or add a header such as `source sign target weight`"));
                }
                let Some(sign) = sign else { return Ok(()) };
                targets
                    .try_for_each(|target| self.add_edge(unprotect(source.as_ref()), sign, unprotect(target)))
            }
        }
    }
}

/// A tab if there is one, as in Cytoscape; otherwise whatever sets the most relations and headers apart.
fn separator<'a>(lines: impl Iterator<Item = &'a str> + Clone, options: &Options) -> char {
    if lines.clone().any(|line| line.contains('\t')) {
        return '\t';
    }
    let evidence = |&separator: &char| {
        let rows = lines.clone().take(1000).map(|line| split(line, separator));
        let relations =
            rows.clone().filter(|fields| fields.iter().skip(1).any(|field| options.meaning(field).is_some()));
        let mut above_edges = rows.clone().take(TITLE_LINES).take_while(|fields| !options.is_edge(fields));
        let has_header = above_edges.any(|fields| is_header(&fields));
        (relations.count(), has_header, rows.take(2).all(|fields| fields.len() >= 3))
    };
    [',', ';', ' '].into_iter().max_by_key(evidence).unwrap_or(' ')
}
