//! Tables of constraints on a space: `species,constraint,value,sign`.
//!
//! | `constraint` | `value` | `sign` |
//! |---|---|---|
//! | `fix` | a rule, or nothing for no rule | |
//! | `regulated` | | |
//! | `allow`, `forbid`, `require` | a regulator | 1, -1, or nothing for either |
//!
//! The species `*` stands for every species.

use super::formula::read_cell;
use crate::formats::table::{Row, Table};
use crate::formats::{Error, sif};
use crate::infer::{Constraint, Space};
use crate::model::{Names, Species, UnknownName};

const LAYOUT: &str = "a table of constraints has the columns `species,constraint,value,sign`";

/// Reads constraints, and applies them to `space`. Those that allow a regulator go first, so the
/// order of the rows does not matter.
pub fn apply(bytes: &[u8], space: &mut Space) -> Result<(), Error> {
    let table = Table::read(bytes, |cell| cell.eq_ignore_ascii_case("constraint"))
        .map_err(|error| error.or_remedy(LAYOUT))?;
    let required = |name| table.required(name, LAYOUT);
    let columns = Columns {
        species: required("species")?,
        kind: required("constraint")?,
        value: required("value")?,
        sign: table.column("sign"),
    };
    let names = space.names();
    let mut constraints = Vec::new();
    for row in table.rows() {
        let constraint = columns.constraint(row, &names)?;
        let targets = match row.text(columns.species) {
            "*" => names
                .species()
                .filter(|&one| !matches!(constraint, Constraint::Allow(source, _) if source == one))
                .collect(),
            _ => vec![species(row, columns.species, &names)?],
        };
        constraints.extend(targets.into_iter().map(|target| (row, target, constraint.clone())));
    }
    constraints.sort_by_key(|(_, _, constraint)| !matches!(constraint, Constraint::Allow(..)));
    let mut fixed = vec![false; names.len()];
    for (row, target, constraint) in constraints {
        if matches!(constraint, Constraint::Fix(_)) && std::mem::replace(&mut fixed[target.index()], true) {
            return Err(row
                .error(columns.species, format_args!("`{}` is fixed twice", names.name(target)))
                .remedy("keep one row"));
        }
        let remedy = |error: &_| {
            matches!(error, crate::infer::Error::NoCandidate { .. })
                .then(|| "add a row that allows it".to_owned())
        };
        space
            .constrain(target, constraint)
            .map_err(|error| Error { remedy: remedy(&error), ..row.error(columns.value, error) })?;
    }
    Ok(())
}

struct Columns {
    species: usize,
    kind: usize,
    value: usize,
    sign: Option<usize>,
}

impl Columns {
    fn constraint(&self, row: Row<'_>, names: &Names) -> Result<Constraint, Error> {
        let regulator = || species(row, self.value, names);
        let sign = self.sign.filter(|&column| !row.text(column).is_empty()).map(|column| {
            let cause = || format!("`{}` is not a sign", row.text(column));
            sif::sign(row.text(column))
                .ok_or_else(|| row.error(column, cause()).remedy("write 1, -1, or nothing for either"))
        });
        Ok(match row.text(self.kind).to_lowercase().as_str() {
            "fix" => Constraint::Fix(read_cell(row, self.value, &mut |name| {
                names.resolve(name).map_err(Error::new)
            })?),
            "regulated" => Constraint::Regulated,
            "allow" => Constraint::Allow(regulator()?, sign.transpose()?),
            "forbid" => Constraint::Forbid(regulator()?, sign.transpose()?),
            "require" => Constraint::Require(regulator()?, sign.transpose()?),
            other => {
                let error = row.error(self.kind, format_args!("`{other}` is not a constraint"));
                return Err(error.remedy("write fix, regulated, allow, forbid or require"));
            }
        })
    }
}

fn species(row: Row<'_>, column: usize, names: &Names) -> Result<Species, Error> {
    let unknown =
        |unknown: UnknownName| row.error(column, unknown).remedy("write the exact name of one species");
    names.resolve(row.text(column)).map_err(unknown)
}
