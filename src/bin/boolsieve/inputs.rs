//! Reading the files that several commands take, with the flags that settle what a file leaves open.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use boolsieve::Context;
use boolsieve::formats::convert::Parsed;
use boolsieve::formats::midas::{self, Against, Aliases, Reading, Sheet};
use boolsieve::formats::{self, Setting, convert, sif};
use boolsieve::inputs::{self, Inputs};
use boolsieve::model::{Catalog, Dataset, Family, Names, Prior, Setup, Sign};
use itertools::Itertools;
use serde::Serialize;

use crate::session::{InFile, Session};
use crate::values::non_negative;

const HEADING: &str = "Reading the files";

/// The flags by which the user can follow the remedy of `error`, if it has any.
pub fn flags(error: &formats::Error) -> Option<String> {
    let flags = error.settings.iter().map(|setting| match setting {
        Setting::Worksheet => "--sheet",
        Setting::CellLine => "--cell-line",
        Setting::Time => "TIME",
        Setting::Aliases => "--aliases",
        Setting::Inert => "--inert",
        Setting::Setup => "--setup",
        Setting::AlwaysOn => "--always-on",
        Setting::AnyDose => "--any-dose",
        Setting::FittedLevels => "`--levels fitted` of `run` and `learn`",
        Setting::Clip => "--clip",
        Setting::Normalize => "`boolsieve normalize`",
        Setting::TimeZeroReference => "--mode time",
        Setting::ControlReference => "--mode control",
        Setting::Log2Ratios => "--input log2",
        Setting::Curve => "--ec50, --hill, --noise",
        Setting::DetectionRange => "--detection, --saturation",
        Setting::Relation => "--relation",
        Setting::Edges => "--edges",
        Setting::Row => "--row",
        Setting::MaxPath => "--max-path",
    });
    Some(flags.format(", ").to_string()).filter(|flags| !flags.is_empty())
}

/// How to read a prior.
#[derive(clap::Args, Serialize, Default)]
pub struct PriorArgs {
    /// Give a relation of the prior a sign, or skip its lines: NAME=1, NAME=-1 or NAME=skip
    #[arg(long, value_name = "NAME=SIGN", value_parser = |text: &str| relation(text).map(|_| text.to_owned()))]
    #[arg(allow_hyphen_values = true, help_heading = HEADING)]
    relation: Vec<String>,
}

fn relation(text: &str) -> Result<(String, Option<Sign>)> {
    match text.rsplit_once('=').map(|(name, meaning)| (name.trim().to_owned(), meaning.trim())) {
        Some((name, "skip")) => Ok((name, None)),
        Some((name, meaning)) if sif::sign(meaning).is_some() => Ok((name, sif::sign(meaning))),
        _ => bail!("write NAME=1, NAME=-1 or NAME=skip"),
    }
}

impl PriorArgs {
    pub fn options(&self) -> Result<sif::Options> {
        Ok(sif::Options {
            relations: self.relation.iter().map(|text| relation(text)).collect::<Result<_>>()?,
        })
    }

    /// Reads a SIF file, or the regulations of a model.
    pub fn read(&self, session: &mut Session, path: &Path) -> Result<Prior> {
        let options = self.options()?;
        parse(session, path, |bytes, context| convert::read_prior(bytes, &options, context))
    }
}

/// Reads a prior or models with `read`, and gives its warnings.
pub fn parse<T>(
    session: &mut Session,
    path: &Path,
    read: impl FnOnce(&[u8], &Context) -> Result<Parsed<T>, formats::Error>,
) -> Result<T> {
    let context = session.context.clone();
    let Parsed { content, warnings } = session.read(path, |bytes| read(bytes, &context))?;
    warnings.iter().for_each(|warning| session.warn(format_args!("{}: {warning}", path.display())));
    Ok(content)
}

/// Which measurements to read, and what their columns stand for.
#[derive(clap::Args, Serialize, Default)]
pub struct ColumnArgs {
    /// The worksheet to read, of a workbook that has several with measurements
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    sheet: Option<String>,
    /// The cell line to read, of a file that has several
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    cell_line: Option<String>,
    /// A table `column,species,role` that maps columns of the data to species
    #[arg(long, value_name = "CSV", help_heading = HEADING)]
    aliases: Option<PathBuf>,
    /// Treatments that have no effect
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = HEADING)]
    inert: Vec<String>,
}

impl ColumnArgs {
    pub fn options(&self, session: &mut Session, setup: Option<&Setup>) -> Result<midas::Options> {
        let aliases = self.aliases.as_deref().map(|path| session.read(path, Aliases::read));
        Ok(midas::Options {
            sheet: self.sheet.clone(),
            cell_line: self.cell_line.clone(),
            aliases: aliases.transpose()?.unwrap_or_default(),
            inert: self.inert.clone(),
            setup: setup.cloned(),
            ..midas::Options::default()
        })
    }
}

/// How to read measurements. A command that has no SETUP argument adds [`SetupArgs`].
#[derive(clap::Args, Serialize, Default)]
pub struct DataArgs {
    #[command(flatten)]
    #[serde(flatten)]
    columns: ColumnArgs,
    /// Count every dose above 0 as present, where a treatment has several
    #[arg(long, help_heading = HEADING)]
    any_dose: bool,
    /// Move values outside [0, 1] to the nearer bound
    #[arg(long, help_heading = HEADING)]
    clip: bool,
}

impl DataArgs {
    pub fn options(&self, session: &mut Session, setup: Option<&Setup>) -> Result<midas::Options> {
        Ok(midas::Options {
            any_dose: self.any_dose,
            clip: self.clip,
            ..self.columns.options(session, setup)?
        })
    }

    /// Reads the DATA and TIME of `--midas`, if that is given, as [`DataArgs::read_for`] does.
    pub fn read_pair(
        &self,
        session: &mut Session,
        midas: Option<&[String]>,
        catalog: &Catalog,
        setup: Option<&Setup>,
    ) -> Result<Option<Dataset>> {
        let Some([data, time]) = midas else { return Ok(None) };
        let time = non_negative(time).with_context(|| format!("`{time}` is no TIME for --midas"))?;
        self.read_for(session, Path::new(data), Some(time), catalog, setup).map(Some)
    }

    /// Reads the data at `time` against networks. With a `setup`, the result has exactly that one.
    pub fn read_for(
        &self,
        session: &mut Session,
        path: &Path,
        time: Option<f64>,
        catalog: &Catalog,
        setup: Option<&Setup>,
    ) -> Result<Dataset> {
        let options = self.options(session, setup)?;
        let reading = read_measurements(session, path, &options, Against::Catalog(catalog))?;
        let dataset = match setup {
            Some(setup) => reading.under(setup, catalog, time),
            None => reading.at(time),
        };
        let dataset = dataset.in_file(path)?;
        warn_in(session, path, &reading.left_out_at(reading.time(time)?));
        Ok(dataset)
    }
}

/// The flag `--setup`.
#[derive(clap::Args, Serialize, Default)]
pub struct SetupArgs {
    /// A setup.json with the roles of species, where the headings do not show them
    #[arg(long, value_name = "JSON", help_heading = HEADING)]
    setup: Option<PathBuf>,
}

impl SetupArgs {
    pub fn read(&self, session: &mut Session) -> Result<Option<Setup>> {
        self.setup.as_deref().map(|path| read_setup(session, path)).transpose()
    }
}

/// How to read a prior together with measurements.
#[derive(clap::Args, Serialize, Default)]
pub struct StudyArgs {
    #[command(flatten)]
    #[serde(flatten)]
    pub data: DataArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub setup: SetupArgs,
    #[command(flatten)]
    #[serde(flatten)]
    pub prior: PriorArgs,
    /// Cut the prior down to the paths of at most N edges from a cue to a readout
    #[arg(long, value_name = "N", help_heading = HEADING)]
    pub max_path: Option<NonZeroUsize>,
}

impl StudyArgs {
    /// Reads a prior and files of measurements, and gives their warnings.
    pub fn inputs(
        &self,
        session: &mut Session,
        prior: &Path,
        data: &[&Path],
        always_on: &[String],
    ) -> Result<Inputs> {
        let prior = self.prior.read(session, prior)?;
        self.arranged(session, prior, data, always_on, |files, _| Ok(files))
    }

    /// The same for a prior that has been read, with the tables that `arrange` makes of the files.
    pub fn arranged(
        &self,
        session: &mut Session,
        prior: Prior,
        data: &[&Path],
        always_on: &[String],
        arrange: impl FnOnce(Vec<(String, Sheet)>, &midas::Options) -> Result<Vec<(String, Sheet)>>,
    ) -> Result<Inputs> {
        let whole = prior.size();
        let setup = self.setup.read(session)?;
        let reading = self.data.options(session, setup.as_ref())?;
        let tables =
            data.iter().map(|path| Ok((path.display().to_string(), read_sheet(session, path, &reading)?)));
        let tables = arrange(tables.collect::<Result<_>>()?, &reading)?;
        let options =
            inputs::Options { data: reading, always_on: always_on.to_vec(), max_path: self.max_path };
        let inputs = Inputs::new(prior, tables, &options, &session.context)?;
        inputs.warnings.iter().for_each(|warning| session.warn(warning));
        self.max_path
            .iter()
            .for_each(|&length| say_what_is_kept(session, length, [whole, inputs.prior.size()]));
        Ok(inputs)
    }
}

/// Fails unless each of `always_on` is among `names`, those of the file `path`.
pub fn check_always_on(always_on: &[String], names: &Names, path: &Path) -> Result<()> {
    inputs::check_always_on(always_on, names).in_file(path)
}

/// Says what `--max-path` did, from the [`Prior::size`] before it and after.
pub fn say_what_is_kept(session: &Session, length: NonZeroUsize, sizes: [(usize, usize); 2]) {
    let [(species, edges), (kept_species, kept_edges)] = sizes;
    session.say(format_args!(
        "Paths of at most {length} edges keep {kept_species} of the prior's {species} species, \
         and {kept_edges} of its {edges} edges."
    ));
}

/// Reads a table of measurements in its own words.
pub fn read_sheet(session: &mut Session, path: &Path, options: &midas::Options) -> Result<Sheet> {
    let context = session.context.clone();
    session.read(path, |bytes| Sheet::read_with(bytes, options.sheet.as_deref(), &context))
}

/// Reads measurements at all their times, and gives their warnings.
pub fn read_measurements(
    session: &mut Session,
    path: &Path,
    options: &midas::Options,
    against: Against<'_>,
) -> Result<Reading> {
    let sheet = read_sheet(session, path, options)?;
    let reading = Reading::new(sheet, options, against, &session.context).in_file(path)?;
    warn_in(session, path, &reading.warnings);
    Ok(reading)
}

/// Gives `warnings` about the file `path`.
pub fn warn_in(session: &mut Session, path: &Path, warnings: &[String]) {
    warnings.iter().for_each(|warning| session.warn(format_args!("{}: {warning}", path.display())));
}

pub fn read_setup(session: &mut Session, path: &Path) -> Result<Setup> {
    session.read(path, formats::setup::read)
}

/// Reads networks, and says so if the file is marked as incomplete.
pub fn read_networks(session: &mut Session, path: &Path) -> Result<Family> {
    let family = match session.stream(path, |input| formats::networks::read_as_written(input)) {
        Some(family) => family,
        None => session.read(path, formats::networks::read)?,
    };
    warn_if_incomplete(session, path, family.complete);
    Ok(family)
}

pub fn warn_if_incomplete(session: &mut Session, path: &Path, complete: bool) {
    if !complete {
        session.warn(format_args!(
            "{} is marked as incomplete: networks may be missing, and the results hold only for those listed",
            path.display()
        ));
    }
}

/// Reads networks and a setup, and refuses a pair whose names do not meet: every readout would be off.
pub fn read_with_setup(session: &mut Session, [path, setup_path]: [&Path; 2]) -> Result<(Family, Setup)> {
    let (family, setup) = (read_networks(session, path)?, read_setup(session, setup_path)?);
    inputs::check_networks(&family, &setup)
        .with_context(|| format!("{} and {}", path.display(), setup_path.display()))?;
    Ok((family, setup))
}
