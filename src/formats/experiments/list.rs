//! Lists of perturbations: any table with `TR:` columns, such as measurements or `designs.csv`.

use itertools::Itertools;

use crate::Context;
use crate::formats::midas::{self, Against, Effect, Heading, Role, Sample, Sheet, is_vehicle};
use crate::formats::table::{Layout, Table, check_name};
use crate::formats::{Error, Setting};
use crate::model::{Catalog, Labels, Perturbation, Setup, UnknownName};

/// An experiment on a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    /// The cues that are present.
    pub perturbation: Perturbation,
    /// When it is measured, if the list says: the latest of its row's `DA:` cells.
    pub time: Option<f64>,
}

/// Reads the perturbation of every row. A cue without a column is absent.
pub fn read(
    bytes: &[u8],
    catalog: &Catalog,
    setup: &Setup,
    options: &midas::Options,
) -> Result<Vec<Perturbation>, Error> {
    let rows = planned(bytes, Against::Catalog(catalog), setup, options)?;
    Ok(rows.into_iter().map(|row| row.perturbation).collect())
}

/// Reads every row, in order and with its time, whether or not it has values. A column may name a
/// cue of `setup` by its species, or as the measurements with these `labels` did.
pub fn read_planned(
    bytes: &[u8],
    setup: &Setup,
    labels: &Labels,
    options: &midas::Options,
) -> Result<Vec<Planned>, Error> {
    planned(bytes, Against::Nothing, setup, &options.knowing(setup, labels))
}

fn planned(
    bytes: &[u8],
    against: Against<'_>,
    setup: &Setup,
    options: &midas::Options,
) -> Result<Vec<Planned>, Error> {
    let sheet = match table(bytes, options) {
        Ok(table) => plain_list(&table)?,
        Err(error) => measurements(bytes, options, Some(error))?,
    };
    let rows = rows(&sheet, against, setup, options)?.into_iter().zip(&sheet.samples);
    rows.map(|(Listed { perturbation, strangers }, sample)| {
        let Some(Effect { species, role }) = strangers.first() else {
            return Ok(Planned { perturbation, time: Some(sample.time).filter(|time| !time.is_nan()) });
        };
        let (kind, known) = if *role == Role::Stimulus {
            ("stimuli", setup.stimuli())
        } else {
            ("inhibitors", setup.inhibitors())
        };
        let nearest = UnknownName::new(species, known).suggestion();
        Err(Error::new(format_args!("`{species}` is not among the {kind} of the setup{nearest}"))
            .line(sample.line)
            .remedy("correct the heading, add it to the setup, or name it as inert")
            .settled_by(&[Setting::Inert]))
    })
    .collect()
}

/// Reads the experiments that are done. Cues that the networks lack are ignored, with a warning.
///
/// In a file of measurements, a row counts only if it has a value, and is no baseline at time 0.
pub fn read_done(
    bytes: &[u8],
    catalog: &Catalog,
    setup: &Setup,
    options: &midas::Options,
) -> Result<(Vec<Perturbation>, Vec<UnknownName>), Error> {
    let mut sheet = match table(bytes, options) {
        Ok(table) if table.prefixed("DV:").next().is_none() => plain_list(&table)?,
        table => measurements(bytes, options, table.err())?,
    };
    if !sheet.readouts.is_empty() {
        sheet.keep_cell_line(options.cell_line.as_deref())?;
        let has_later = sheet.samples.iter().any(|sample| sample.time > 0.0);
        sheet
            .samples
            .retain(|sample| sample.values.iter().any(Option::is_some) && (sample.time > 0.0 || !has_later));
    }
    let rows = rows(&sheet, Against::Catalog(catalog), setup, options)?;
    let is_lacking = |effect: &Effect| catalog.names().get(&effect.species).is_none();
    let ignored = rows.iter().flat_map(|row| &row.strangers).filter(|effect| is_lacking(effect));
    let cues = setup.cues().map(|cue| setup.cue_name(cue));
    let ignored = ignored
        .map(|effect| &effect.species)
        .unique()
        .map(|name| UnknownName::new(name, cues.clone()))
        .collect();
    // An experiment that acts on the networks in a way that the setup cannot is no candidate at all.
    let done = rows.into_iter().filter(|row| row.strangers.iter().all(is_lacking));
    Ok((done.map(|row| row.perturbation).collect(), ignored))
}

/// The file as a table with `TR:` columns.
fn table(bytes: &[u8], options: &midas::Options) -> Result<Table, Error> {
    let layout = Layout { sheet: options.sheet.as_deref(), ..Layout::default() };
    Table::read_with(bytes, layout, |cell| matches!(Heading::parse(cell), Heading::Treatment(_)))
        .map_err(|error| error.or_remedy("a list needs a column for each cue, such as TR:EGF and TR:MEKi"))
}

/// The file as measurements. If it is none, and no list either, the fault is that of the list.
fn measurements(bytes: &[u8], options: &midas::Options, as_list: Option<Error>) -> Result<Sheet, Error> {
    Sheet::read_with(bytes, options.sheet.as_deref(), &Context::default())
        .map_err(|error| as_list.unwrap_or(error))
}

/// A sample without values for each row. Its time is NaN if the row has none.
fn plain_list(table: &Table) -> Result<Sheet, Error> {
    let times = table.prefixed("DA:").map(|(column, _)| column).collect_vec();
    let (mut sheet, mut columns) = (Sheet::default(), Vec::new());
    for (column, text) in table.header().enumerate() {
        if let Heading::Treatment(treatment) = Heading::parse(text) {
            check_name(text).map_err(|error| table.locate(column, error))?;
            if sheet.treatments.contains(&treatment) {
                return Err(table
                    .error(column, format_args!("there are two columns `{text}`"))
                    .remedy("remove one"));
            }
            sheet.treatments.push(treatment);
            columns.push(column);
        }
    }
    for row in table.rows() {
        let doses = columns.iter().map(|&column| match row.amount(column)?.unwrap_or(0.0) {
            dose if dose >= 0.0 || dose == -1.0 => Ok(dose),
            dose => Err(row
                .error(column, format_args!("a dose cannot be {dose}"))
                .remedy("write 1 for present and 0 for absent")),
        });
        let time = times.iter().map(|&column| row.number(column)).flatten_ok().fold_ok(f64::NAN, f64::max)?;
        sheet.samples.push(Sample {
            line: row.line(),
            cell_line: 0,
            doses: doses.try_collect()?,
            time,
            values: Vec::new(),
        });
    }
    Ok(sheet)
}

/// One row, with what it does that is no cue of the setup.
struct Listed {
    perturbation: Perturbation,
    strangers: Vec<Effect>,
}

fn rows(
    sheet: &Sheet,
    against: Against<'_>,
    setup: &Setup,
    options: &midas::Options,
) -> Result<Vec<Listed>, Error> {
    let options = midas::Options { setup: Some(setup.clone()), ..options.clone() };
    let effects = sheet.effects(&options, against)?;
    // In caspo's form, -1 inhibits a species or leaves a stimulus out, so 1 cannot inhibit as well.
    for (column, treatment) in sheet.treatments.iter().enumerate() {
        let first =
            |wanted: fn(f64) -> bool| sheet.samples.iter().find(|sample| wanted(sample.doses[column]));
        if let (Some(negative), Some(_)) = (first(|dose| dose < 0.0), first(|dose| dose > 0.0))
            && effects[column].iter().any(|effect| effect.role == Role::Inhibitor)
        {
            return Err(Error::new(format_args!("the inhibitor `{treatment}` has both 1 and -1"))
                .line(negative.line)
                .remedy("write 1 where it is present and 0 where it is absent"));
        }
    }
    let row = |sample: &Sample| {
        let (mut cues, mut strangers) = (Vec::new(), Vec::new());
        for (effects, &dose) in effects.iter().zip(&sample.doses) {
            for effect in effects {
                let is_present = match effect.role {
                    Role::Stimulus => dose > 0.0 && !setup.always_on().contains(&effect.species),
                    Role::Inhibitor => dose != 0.0,
                };
                match is_present.then(|| effect.cue(setup)) {
                    Some(Some(cue)) => cues.push(cue),
                    Some(None) if !is_vehicle(&effect.species) => strangers.push(effect.clone()),
                    _ => {}
                }
            }
        }
        Listed { perturbation: setup.perturbation(cues), strangers }
    };
    Ok(sheet.samples.iter().map(row).collect())
}
