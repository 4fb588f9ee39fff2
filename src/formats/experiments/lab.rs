//! The lab file: a table of what things cost, and of what cannot be done.
//!
//! ```text
//! kind,name,cost,available,incompatible
//! experiment,,50,,
//! stimulus,EGF,10,,TGFa;MEKi
//! inhibitor,PI3K,,no,
//! readout,AKT,2.5,,
//! ```

use rustc_hash::FxHashSet;

use crate::design::{Cost, Lab};
use crate::formats::Error;
use crate::formats::table::{Layout, Row, Table, is_note};
use crate::model::{Cue, Setup, UnknownName};

const COLUMNS: [&str; 5] = ["kind", "name", "cost", "available", "incompatible"];
const KINDS: [&str; 4] = ["experiment", "stimulus", "inhibitor", "readout"];

/// Reads a lab file. What it does not mention is available and free.
pub fn read(bytes: &[u8], setup: &Setup) -> Result<Lab, Error> {
    let layout = format!("a lab file has the columns {}", COLUMNS.join(", "));
    let table = Table::read_with(bytes, Layout { short_rows: true, ..Layout::default() }, |cell| {
        cell.eq_ignore_ascii_case("kind")
    })
    .map_err(|error| error.or_remedy(&layout))?;
    let columns = COLUMNS.map(|heading| table.column(heading));
    for (column, heading) in
        table.header().enumerate().filter(|(column, _)| !columns.contains(&Some(*column)))
    {
        if columns.contains(&table.column(heading)) {
            return Err(table
                .error(column, format_args!("there are two columns `{heading}`"))
                .remedy("remove one"));
        } else if !heading.is_empty() && !is_note(heading) && columns.contains(&None) {
            // It may be meant as the missing one, and a constraint must not be dropped without a word.
            let cause = format!("the column {}", UnknownName::new(heading, COLUMNS));
            return Err(table
                .error(column, cause)
                .remedy(format_args!("{layout}, and any other is headed `note`")));
        }
    }
    let (kind, name) = (table.required("kind", &layout)?, table.required("name", &layout)?);
    let [.., cost, available, incompatible] = columns;

    let mut lab = Lab {
        cue_costs: vec![Cost::default(); setup.cues().len()],
        readout_costs: vec![Cost::default(); setup.readouts().len()],
        ..Lab::default()
    };
    let mut seen = FxHashSet::default();
    for row in table.rows() {
        let item = item(row, kind, name, setup)?;
        if !seen.insert(item) {
            return Err(row.error(name, "an earlier row is about the same thing").remedy("keep one"));
        }
        if let Some(column) = cost {
            *match item {
                Item::Experiment => &mut lab.experiment_cost,
                Item::Cue(cue) => &mut lab.cue_costs[cue.index()],
                Item::Readout(readout) => &mut lab.readout_costs[readout],
            } = stated(row, column, row.number(column)?)?
                .unwrap_or(0.0)
                .try_into()
                .map_err(|cause| row.error(column, cause))?;
        }
        let cue = |column| match item {
            Item::Cue(cue) => Ok(cue),
            _ => Err(row
                .error(column, "only a stimulus or an inhibitor can be unavailable or incompatible")
                .remedy("leave the cell empty, and take a readout that you cannot measure out of the setup")),
        };
        if let Some(column) = available
            && stated(row, column, row.amount(column)?)? == Some(0.0)
        {
            lab.unavailable.push(cue(column)?);
        }
        if let Some(column) = incompatible {
            for other in row.text(column).split(';').map(str::trim).filter(|other| !other.is_empty()) {
                let pair = [
                    cue(column)?,
                    partner(other, setup).map_err(|unknown| {
                        row.error(column, format_args!("the cue {unknown}"))
                            .remedy("separate cues with `;`, as in `EGF;MEKi`")
                    })?,
                ];
                if pair[0] == pair[1] {
                    return Err(row
                        .error(column, "a cue cannot be incompatible with itself")
                        .remedy("mark it as not available"));
                }
                lab.incompatible.push(pair);
            }
        }
    }
    Ok(lab)
}

/// The value of a cell. An empty one takes the default, but `NA` does not say that a thing is free.
fn stated(row: Row<'_>, column: usize, value: Option<f64>) -> Result<Option<f64>, Error> {
    match row.text(column) {
        text if value.is_none() && !text.is_empty() => Err(row
            .error(column, format_args!("`{text}` gives no value"))
            .remedy("fill it in, or leave the cell empty for what is free and available")),
        _ => Ok(value),
    }
}

/// What a row is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Experiment,
    Cue(Cue),
    Readout(usize),
}

fn item(row: Row<'_>, kind: usize, name: usize, setup: &Setup) -> Result<Item, Error> {
    let species = row.text(name);
    let word = row.text(kind).to_lowercase();
    let (item, known) = match &*word {
        "experiment" => return Ok(Item::Experiment),
        "stimulus" => (setup.stimulus(species).map(Item::Cue), setup.stimuli()),
        "inhibitor" => (inhibitor(species, setup).map(Item::Cue), setup.inhibitors()),
        "readout" => {
            (setup.readouts().iter().position(|other| other == species).map(Item::Readout), setup.readouts())
        }
        _ => {
            let cause = format!("the kind {}", UnknownName::new(row.text(kind), KINDS));
            return Err(row.error(kind, cause).remedy(format_args!("write one of {}", KINDS.join(", "))));
        }
    };
    item.ok_or_else(|| {
        row.error(name, format_args!("the {word} {}", UnknownName::new(species, known)))
            .remedy("spell it as the setup does, or remove the row")
    })
}

/// The inhibitor called `MEK` or `MEKi`.
fn inhibitor(name: &str, setup: &Setup) -> Option<Cue> {
    setup.inhibitor(name).or_else(|| setup.inhibitor(name.strip_suffix('i')?))
}

fn partner(name: &str, setup: &Setup) -> Result<Cue, UnknownName> {
    let known =
        setup.stimuli().iter().cloned().chain(setup.inhibitors().iter().map(|name| format!("{name}i")));
    setup.stimulus(name).or_else(|| inhibitor(name, setup)).ok_or_else(|| UnknownName::new(name, known))
}
