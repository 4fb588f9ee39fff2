//! Lists of perturbations: any table with `TR:` columns, such as measurements or `designs.csv`.

use itertools::Itertools;

use crate::formats::Error;
use crate::formats::midas::{self, Against, Effect, Heading, Role, Sample, Sheet};
use crate::formats::table::{Layout, Table};
use crate::model::{Catalog, Perturbation, Setup, UnknownName};

/// Reads the perturbation of every row. A cue without a column is absent.
pub fn read(
    bytes: &[u8],
    catalog: &Catalog,
    setup: &Setup,
    options: &midas::Options,
) -> Result<Vec<Perturbation>, Error> {
    let rows = rows(&sheet(bytes, options)?, catalog, setup, options)?.into_iter();
    rows.map(|Listed { line, perturbation, strangers }| {
        let Some(Effect { species, role }) = strangers.first() else { return Ok(perturbation) };
        let (kind, known) = if *role == Role::Stimulus {
            ("stimuli", setup.stimuli())
        } else {
            ("inhibitors", setup.inhibitors())
        };
        let nearest = UnknownName::new(species, known).suggestion();
        Err(Error::new(format_args!("`{species}` is not among the {kind} of the setup{nearest}"))
            .line(line)
            .remedy("correct the heading, add it to the setup, or name it with --inert"))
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
    let mut sheet = sheet(bytes, options)?;
    if !sheet.readouts.is_empty() {
        sheet.keep_cell_line(options.cell_line.as_deref())?;
        let has_later = sheet.samples.iter().any(|sample| sample.time > 0.0);
        sheet
            .samples
            .retain(|sample| sample.values.iter().any(Option::is_some) && (sample.time > 0.0 || !has_later));
    }
    let rows = rows(&sheet, catalog, setup, options)?;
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

/// The file as measurements, which have no readouts if it is a plain list.
fn sheet(bytes: &[u8], options: &midas::Options) -> Result<Sheet, Error> {
    let layout = Layout { sheet: options.sheet.as_deref(), ..Layout::default() };
    let table =
        match Table::read_with(bytes, layout, |cell| matches!(Heading::parse(cell), Heading::Treatment(_))) {
            Ok(table) if table.header().any(|cell| matches!(Heading::parse(cell), Heading::Value(_))) => {
                return Sheet::read_worksheet(bytes, layout.sheet);
            }
            Ok(table) => table,
            Err(error) => {
                let remedy = "a list needs a column for each cue, such as TR:EGF and TR:MEKi";
                return Sheet::read_worksheet(bytes, layout.sheet).map_err(|_| error.or_remedy(remedy));
            }
        };
    let (mut sheet, mut columns) = (Sheet::default(), Vec::new());
    for (column, text) in table.header().enumerate() {
        if let Heading::Treatment(treatment) = Heading::parse(text) {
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
        sheet.samples.push(Sample {
            line: row.line(),
            cell_line: 0,
            doses: doses.try_collect()?,
            time: 0.0,
            values: Vec::new(),
        });
    }
    Ok(sheet)
}

/// One row, with what it does that is no cue of the setup.
struct Listed {
    line: usize,
    perturbation: Perturbation,
    strangers: Vec<Effect>,
}

fn rows(
    sheet: &Sheet,
    catalog: &Catalog,
    setup: &Setup,
    options: &midas::Options,
) -> Result<Vec<Listed>, Error> {
    let options = midas::Options { setup: Some(setup.clone()), ..options.clone() };
    let effects = sheet.effects(&options, Against::Catalog(catalog))?;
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
                let cue = match effect.role {
                    Role::Stimulus if dose > 0.0 && !setup.always_on().contains(&effect.species) => {
                        setup.stimulus(&effect.species)
                    }
                    Role::Inhibitor if dose != 0.0 => setup.inhibitor(&effect.species),
                    _ => continue,
                };
                cues.extend(cue);
                strangers.extend(cue.is_none().then(|| effect.clone()));
            }
        }
        Listed { line: sample.line, perturbation: setup.perturbation(cues), strangers }
    };
    Ok(sheet.samples.iter().map(row).collect())
}
