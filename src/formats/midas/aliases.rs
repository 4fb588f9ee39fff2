//! Aliases: a table that says for which species a column of measurements stands.

use rustc_hash::FxHashMap;

use super::heading::Heading;
use super::{Role, Treatment};
use crate::formats::table::{Layout, Table};
use crate::formats::{Error, limits};
use crate::model::{Labels, Setup};

/// One species for which a column stands.
#[derive(Clone, Debug)]
pub(super) struct Alias {
    column: String,
    pub species: String,
    pub role: Option<Role>,
}

/// The species for which columns stand. A column may have several, and many columns the same.
#[derive(Clone, Debug, Default)]
pub struct Aliases(FxHashMap<String, Vec<Alias>>);

impl Aliases {
    /// Reads a table with the columns `column`, `species` and, optionally, `role`.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        const LAYOUT: &str = "aliases are a table with the header `column,species,role`, where the role \
                              (stimulus or inhibitor) is optional";
        let table = Table::read_with(bytes, Layout { short_rows: true, ..Layout::default() }, |cell| {
            cell.eq_ignore_ascii_case("column")
        })
        .map_err(|error| error.or_remedy(LAYOUT))?;
        let (columns, species) = (table.required("column", LAYOUT)?, table.required("species", LAYOUT)?);
        limits::READOUTS.check(table.rows().len())?;
        let mut aliases = Self::default();
        for row in table.rows() {
            for cell in [columns, species] {
                if row.name(cell)?.is_empty() {
                    return Err(row.error(cell, "the name is empty").remedy("fill it in, or remove the row"));
                }
            }
            let role = table
                .column("role")
                .filter(|&cell| !matches!(&*row.text(cell).to_lowercase(), "" | "readout"));
            let role = role.map(|cell| {
                Role::named(row.text(cell)).ok_or_else(|| {
                    row.error(cell, format_args!("`{}` is no role", row.text(cell)))
                        .remedy("write stimulus or inhibitor, or leave it empty")
                })
            });
            aliases.add(row.text(columns), row.text(species), role.transpose()?);
        }
        Ok(aliases)
    }

    /// Says that `column` stands for `species`, beside any others.
    pub fn add(&mut self, column: &str, species: &str, role: Option<Role>) {
        let alias = Alias { column: column_name(column), species: species.to_owned(), role };
        self.0.entry(alias.column.to_lowercase()).or_default().push(alias);
    }

    /// Whether `column` has an alias.
    pub(crate) fn has(&self, column: &str) -> bool {
        !self.of(&column_name(column)).is_empty()
    }

    /// The aliases of the column called `name`: those in its own letter case, or else in any.
    pub(super) fn of(&self, name: &str) -> Vec<&Alias> {
        let all = self.0.get(&name.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let exact = all.iter().any(|alias| alias.column == name);
        all.iter().filter(|alias| !exact || alias.column == name).collect()
    }
}

/// The name of a column, which users may give with or without its prefix and suffix.
pub(super) fn column_name(text: &str) -> String {
    match Heading::parse(text) {
        Heading::Treatment(treatment) => treatment.name,
        Heading::Value(name) => name.to_owned(),
        _ => Treatment::parse(text).name,
    }
}

impl super::Options {
    /// The same options, under which a column may also be named as in the measurements with this `setup` and these `labels`.
    #[must_use]
    pub fn knowing(&self, setup: &Setup, labels: &Labels) -> Self {
        let cues = setup.cues().zip(&labels.cues).map(|(cue, label)| {
            let role = if setup.is_stimulus(cue) { Role::Stimulus } else { Role::Inhibitor };
            (label, Treatment::parse(label).name, setup.cue_name(cue), Some(role))
        });
        let readouts = labels.readouts.iter().zip(setup.readouts());
        let readouts = readouts.map(|(label, species)| (label, label.clone(), species.as_str(), None));
        let mut known = self.clone();
        for (label, name, species, role) in cues.chain(readouts) {
            // A column that is named after its species is read by its heading, which may give either role.
            if name != species && !known.aliases.has(label) {
                known.aliases.add(label, species, role);
            }
        }
        known
    }
}
