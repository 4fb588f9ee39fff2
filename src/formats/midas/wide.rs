//! MIDAS proper: `TR:` columns for treatments, `DA:` for times and `DV:` for values.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{cell_lines, dose, time};
use super::heading::Heading;
use super::rows::Columns;
use super::{Sample, Sheet};
use crate::Context;
use crate::formats::Error;
use crate::formats::table::{Row, Table, check_name, watched};

/// The columns of one readout.
struct Readout {
    value: usize,
    /// Its own `DA:` column, then `DA:ALL`, as far as they exist.
    times: Vec<usize>,
}

pub(super) fn read(table: &Table, context: &Context) -> Result<Sheet, Error> {
    let (mut sheet, mut columns) = (Sheet::default(), Columns::default());
    let readouts = read_header(table, &mut sheet, &mut columns)?;
    sheet.check_size(table.rows().len())?;
    let (rows, left_out) = columns.samples(table, context)?;
    let (lines, cell_lines) = cell_lines(table, &rows, context)?;
    (sheet.left_out, sheet.cell_lines) = (left_out, cell_lines);

    for next in watched(context, rows.into_iter().zip(lines)) {
        let (row, cell_line) = next?;
        let doses: Vec<_> = columns.doses.iter().map(|&column| dose(row, column)).try_collect()?;
        let mut by_time = IndexMap::new();
        for (index, readout) in readouts.iter().enumerate() {
            let Some(value) = row.number(readout.value)? else { continue };
            let time = readout.time(row)?.ok_or_else(|| {
                let cause = format!("`{}` has a value but no time", sheet.readouts[index]);
                row.error(readout.times[0], cause).remedy("fill the time in")
            })?;
            sheet.check_size(sheet.samples.len() + by_time.len())?;
            by_time.entry(time.to_bits()).or_insert_with(|| vec![None; readouts.len()])[index] = Some(value);
        }
        if by_time.is_empty() {
            // An experiment that is planned, or that failed, keeps its row.
            by_time.extend(readouts[0].time(row)?.map(|time| (time.to_bits(), vec![None; readouts.len()])));
        }
        sheet.samples.extend(by_time.into_iter().map(|(time, values)| Sample {
            line: row.line(),
            cell_line,
            doses: doses.clone(),
            time: f64::from_bits(time),
            values,
        }));
    }
    Ok(sheet)
}

impl Readout {
    fn time(&self, row: Row<'_>) -> Result<Option<f64>, Error> {
        self.times.iter().find_map(|&column| time(row, column).transpose()).transpose()
    }
}

/// Names the treatments and readouts of `sheet`, and sorts the columns.
fn read_header(table: &Table, sheet: &mut Sheet, columns: &mut Columns) -> Result<Vec<Readout>, Error> {
    let mut seen = FxHashSet::default();
    let (mut times, mut times_in_any_case) = (FxHashMap::default(), FxHashMap::default());
    for (column, text) in table.header().enumerate() {
        let identity = match Heading::parse(text) {
            Heading::Treatment(treatment) if !treatment.name.is_empty() => {
                let identity = treatment.to_string();
                columns.doses.push(column);
                sheet.treatments.push(treatment);
                identity
            }
            Heading::Time(name) => {
                times.insert(name, column);
                times_in_any_case.insert(name.to_lowercase(), column);
                format!("DA:{name}")
            }
            Heading::Value(name) if !name.is_empty() => {
                columns.values.push(column);
                sheet.readouts.push(name.to_owned());
                format!("DV:{name}")
            }
            Heading::Treatment(_) | Heading::Value(_) => {
                return Err(table.error(column, format!("`{text}` names nothing")).remedy("add the name"));
            }
            Heading::Plain(name) => {
                sheet.ignored.push(name.to_owned());
                columns.labels.push(column);
                continue;
            }
            Heading::Label => {
                columns.labels.push(column);
                continue;
            }
            Heading::CellLine(_) | Heading::CellLineNames => continue,
        };
        check_name(text).map_err(|error| table.locate(column, error))?;
        if !seen.insert(identity) {
            return Err(table
                .error(column, format_args!("there are two columns `{text}`"))
                .remedy("rename or remove one; replicates go on rows of their own"));
        }
    }

    let readouts = sheet.readouts.iter().zip(&columns.values).map(|(name, &value)| {
        let own = times.get(&**name).or_else(|| times_in_any_case.get(&name.to_lowercase()));
        let times = own.into_iter().chain(times_in_any_case.get("all")).copied().collect_vec();
        if times.is_empty() {
            return Err(table
                .error(value, format_args!("`DV:{name}` has no column of times"))
                .remedy(format_args!("add `DA:{name}`, or `DA:ALL` for all readouts")));
        }
        Ok(Readout { value, times })
    });
    readouts.collect()
}
