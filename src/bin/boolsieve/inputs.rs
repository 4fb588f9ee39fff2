//! Reading the files that several commands take, with the flags that settle what a file leaves open.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use boolsieve::formats::midas::{self, Against, Aliases, Measurements};
use boolsieve::formats::{self, convert, sif};
use boolsieve::learn::Problem;
use boolsieve::model::{Catalog, Dataset, Family, Names, Prior, Setup, Sign};
use boolsieve::validation::disagreements;
use boolsieve::words::counted;
use itertools::Itertools;
use serde::Serialize;

use crate::session::{InFile, Session};
use crate::values::non_negative;

const HEADING: &str = "Reading the files";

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
        session.read(path, |bytes| convert::read_prior(bytes, &options))
    }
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
    /// Treatments that have no effect, such as a vehicle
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
        let dataset =
            at(path, &read_measurements(session, path, &options, Against::Catalog(catalog))?, time)?;
        let Some(setup) = setup else { return Ok(dataset) };
        let own = dataset.setup();
        for cue in own.cues().filter(|&cue| setup.same_cue(own, cue).is_none()) {
            let name = own.cue_name(cue);
            if catalog.names().get(name).is_some()
                && dataset.experiments().iter().any(|done| done.perturbation.has(cue))
            {
                let role = if own.is_stimulus(cue) { "stimuli" } else { "inhibitors" };
                bail!(
                    "{}: treated rows would be scored as untreated, since the setup lacks `{name}`; \
                     add it to the {role}, or name its column with --inert",
                    path.display()
                );
            }
        }
        Ok(dataset.project(setup))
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
    max_path: Option<NonZeroUsize>,
}

/// A prior, and the measurements at one time in its words.
pub struct Study {
    pub prior: Prior,
    pub dataset: Dataset,
    pub time: f64,
    /// The first file of measurements, at all its times.
    pub measurements: Measurements,
}

impl StudyArgs {
    /// Reads a prior, and the experiments at `time` of `data` and of each file `added` to it.
    pub fn read(
        &self,
        session: &mut Session,
        [prior_path, data]: [&Path; 2],
        added: &[PathBuf],
        time: Option<f64>,
        always_on: &[String],
    ) -> Result<Study> {
        let prior = self.prior.read(session, prior_path)?;
        check_always_on(always_on, prior.names(), prior_path)?;
        let setup = self.setup.read(session)?;
        let options = self.data.options(session, setup.as_ref())?;
        let measurements = read_measurements(session, data, &options, Against::Prior(&prior))?;
        let time = measurements.time(time).in_file(data)?;
        let mut datasets = vec![at(data, &measurements, Some(time))?];
        for path in added {
            let more = read_measurements(session, path, &options, Against::Prior(&prior))?;
            ensure!(
                more.shares_cell_line(&measurements),
                "{} is of another cell line than {}; if they belong together, give both the same name",
                path.display(),
                data.display()
            );
            if more.times().is_empty() {
                session.warn(format_args!("{}: no value has been filled in", path.display()));
            } else {
                datasets.push(at(path, &more, Some(time))?);
            }
        }
        let dataset =
            datasets.into_iter().exactly_one().unwrap_or_else(|all| Dataset::join(&all.collect_vec()));
        let dataset = dataset.project(&dataset.setup().clone().with_always_on(always_on.to_vec()));
        Ok(Study { prior: self.cut(session, prior, dataset.setup()), dataset, time, measurements })
    }

    /// `prior`, within `--max-path` if that is given.
    pub fn cut(&self, session: &Session, prior: Prior, setup: &Setup) -> Prior {
        match self.max_path {
            Some(length) => cut(session, &prior, setup, length),
            None => prior,
        }
    }
}

/// Fails unless each of `always_on` is among `names`, those of the file `path`.
pub fn check_always_on(always_on: &[String], names: &Names, path: &Path) -> Result<()> {
    let unknown = always_on.iter().find_map(|name| names.resolve(name).err());
    unknown.map_or(Ok(()), Err).with_context(|| format!("--always-on, in {}", path.display()))
}

/// Cuts `prior` down to the paths of at most `length` edges, and says how much is left.
pub fn cut(session: &Session, prior: &Prior, setup: &Setup, length: NonZeroUsize) -> Prior {
    let cut = prior.cut(setup, length.get());
    session.say(format_args!(
        "Paths of at most {length} edges keep {} of the prior's {} species, and {} of its {} edges.",
        cut.names().len(),
        prior.names().len(),
        cut.edges().len(),
        prior.edges().len()
    ));
    cut
}

/// Reads measurements at all their times, and gives their warnings.
pub fn read_measurements(
    session: &mut Session,
    path: &Path,
    options: &midas::Options,
    against: Against<'_>,
) -> Result<Measurements> {
    let measurements = session.read(path, |bytes| midas::read(bytes, options, against))?;
    for warning in &measurements.warnings {
        session.warn(format_args!("{}: {warning}", path.display()));
    }
    Ok(measurements)
}

fn at(path: &Path, measurements: &Measurements, time: Option<f64>) -> Result<Dataset> {
    measurements.at(time).in_file(path)
}

/// Warns of what makes a fit worse than it need be. `check` says more of each.
pub fn warn_about(session: &mut Session, problem: &Problem) {
    crate::commands::learn::warn_of_obstacles(session, problem);
    let cases = disagreements(problem.dataset()).len();
    if cases > 0 {
        session.warn(format_args!(
            "replicates disagree on whether a readout is on, in {}; `boolsieve check` lists them",
            counted(cases, "case")
        ));
    }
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
    let (names, files) = (family.catalog.names(), format!("{} and {}", path.display(), setup_path.display()));
    let unlisted = names.iter().filter(|name| setup.species().all(|listed| listed != name)).collect_vec();
    for listed in setup.species().filter(|listed| names.get(listed).is_none()) {
        if let Some(name) = unlisted.iter().find(|name| name.eq_ignore_ascii_case(listed)) {
            bail!("{files}: the networks have `{name}` where the setup has `{listed}`; spell them alike");
        }
    }
    let is_empty = family.members.iter().all(|member| member.network.clauses().is_empty());
    ensure!(
        is_empty || setup.readouts().iter().any(|readout| names.get(readout).is_some()),
        "{files}: the networks have none of the setup's readouts; check that the files belong together"
    );
    Ok((family, setup))
}
