//! Splitting a job over processes, and finding its pieces again.
//!
//! Shards do not talk to each other, so any launcher will do. Each saves its piece of the result in
//! a folder of its own under `--out`, with a record of what it was given. A command takes part by
//! flattening [`ShardArgs`], doing only its [`Shard::share`] of the work, calling [`Shard::save`] in
//! place of writing its files, and adding an arm to `merge`.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use anyhow::{Context as _, Result, bail, ensure};
use boolsieve::Share;
use boolsieve::formats::results::FileRecord;
use boolsieve::results::Output;
use boolsieve::words::list;
use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::session::{InFile, Session, Status};

const RECORD: &str = "shard.json";
/// In postcard's encoding, which keeps every number exact. Only the version that wrote it reads it.
const PIECE: &str = "piece.bin";
const MAX_SHARDS: usize = 1_000_000;

/// The flag `--shard`. Leave it out of a command's serialised options.
#[derive(clap::Args)]
pub struct ShardArgs {
    /// Do only part K of N, for `merge` to join; `auto` takes both from MPI or Slurm
    #[arg(long, value_name = "K/N|auto")]
    shard: Option<Request>,
}

#[derive(Clone, Copy)]
enum Request {
    Given(Shard),
    Auto,
}

impl FromStr for Request {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/') {
            Some((number, count)) => Shard::new(number.parse()?, count.parse()?).map(Self::Given),
            None if text == "auto" => Ok(Self::Auto),
            None => bail!("write K/N, as in 2/8, or auto"),
        }
    }
}

impl ShardArgs {
    /// The shard that this process is, if the job is split.
    pub fn resolve(&self) -> Result<Option<Shard>> {
        let resolve = |request| match request {
            Request::Given(shard) => Ok(shard),
            Request::Auto => Shard::from_launcher(),
        };
        self.shard.map(resolve).transpose()
    }
}

/// Part `number` of `count`, counted from 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shard {
    number: usize,
    pub count: usize,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    fn new(number: usize, count: usize) -> Result<Self> {
        ensure!((1..=count).contains(&number), "there is no shard {number} of {count}: K runs from 1 to N");
        ensure!(count <= MAX_SHARDS, "a job can have at most {MAX_SHARDS} shards");
        Ok(Self { number, count })
    }

    /// `mpirun` inside a Slurm job sets both kinds of variable, and so does a job array, so the
    /// order matters.
    fn from_launcher() -> Result<Self> {
        let read = |name| std::env::var(name).ok()?.trim().parse::<u32>().ok().map(|number| number as usize);
        let rank = |rank, count| Some((read(rank)?, read(count)?));
        let mpi = rank("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE").or(rank("PMI_RANK", "PMI_SIZE"));
        // `srun` can set the variables of MPI for a single task too.
        let array = rank("SLURM_ARRAY_TASK_ID", "SLURM_ARRAY_TASK_COUNT")
            .filter(|_| mpi.is_none_or(|(_, count)| count == 1));
        let Some((task, tasks)) = array else {
            let (rank, count) = mpi.or(rank("SLURM_PROCID", "SLURM_NTASKS")).context(
                "--shard auto found no rank; start the command with mpirun, srun or a Slurm array, or use --shard K/N",
            )?;
            return Self::new(rank + 1, count);
        };
        let (first, step) =
            (read("SLURM_ARRAY_TASK_MIN").unwrap_or(0), read("SLURM_ARRAY_TASK_STEP").unwrap_or(1));
        let even = read("SLURM_ARRAY_TASK_MAX").is_none_or(|last| last + step == first + tasks * step);
        ensure!(
            even && step > 0 && task >= first && first <= 1 && tasks > 1,
            "--shard auto needs a whole Slurm array, numbered evenly from 0 or 1; to repeat some of its tasks, use --shard K/N"
        );
        let (rank, ranks) = rank("SLURM_PROCID", "SLURM_STEP_NUM_TASKS").unwrap_or((0, 1));
        Self::new((task - first) / step * ranks + rank + 1, tasks * ranks)
    }

    /// The part of the work that falls to this shard.
    pub fn share(self) -> Share {
        Share::new(self.number - 1, self.count).expect("a shard is in range")
    }

    /// Saves this shard's `piece` of the result of `job`. Its `options` must be the same in every
    /// shard, so they should hold no paths: the inputs are compared by content.
    pub fn save(
        self,
        session: &mut Session,
        job: &str,
        options: &impl Serialize,
        piece: &impl Serialize,
        status: Status,
    ) -> Result<Status> {
        let finished = status == Status::Done;
        if !finished {
            session.warn(format_args!("shard {self} was stopped; run it again for a complete result"));
        }
        let folder = session.out.join(format!("shard-{}-of-{}", self.number, self.count));
        let mut output = Output::new(&folder, "shard");
        let bytes = postcard::to_stdvec(piece)?;
        output.write(PIECE, |out| out.write_all(&bytes))?;
        output.finish(session, options, ShardSummary { job, shard: self, finished })?;
        session.say(format_args!(
            "Shard {self} is in {}. When all are done, join them with `boolsieve merge`.",
            folder.display()
        ));
        Ok(status)
    }
}

/// The results in `shard.json`.
#[derive(Serialize)]
struct ShardSummary<'a> {
    job: &'a str,
    shard: Shard,
    finished: bool,
}

/// What one shard was given and wrote.
#[derive(Deserialize)]
struct Record {
    job: String,
    version: String,
    shard: Shard,
    finished: bool,
    options: Value,
    inputs: Vec<FileRecord>,
    outputs: Vec<FileRecord>,
    #[serde(skip)]
    folder: PathBuf,
}

impl Record {
    /// In what this shard and `other` differ, if they are not of one job.
    fn mismatch(&self, other: &Self) -> Option<String> {
        let input = self.inputs.iter().zip(&other.inputs).find(|(ours, theirs)| ours.sha256 != theirs.sha256);
        let mut options = self.options.as_object().into_iter().flatten();
        let option = options.find(|(name, value)| other.options[name] != **value);
        if self.job != other.job {
            Some(format!("their command ({} and {})", self.job, other.job))
        } else if self.shard.count != other.shard.count {
            Some(format!("the number of shards ({} and {})", self.shard.count, other.shard.count))
        } else if let Some((input, _)) = input {
            Some(format!("the content of the input {}", input.path))
        } else if let Some((name, value)) = option {
            Some(format!("the option `{name}` ({value} and {})", other.options[name]))
        } else {
            (self.inputs.len() != other.inputs.len()).then(|| "their input files".to_owned())
        }
    }
}

/// Every shard of one job, once each and in order.
pub struct Shards(Vec<Record>);

impl Shards {
    /// Finds the shards in `folders`, or directly under them, and refuses any but a whole set.
    pub fn collect(session: &mut Session, folders: &[PathBuf]) -> Result<Self> {
        let mut records = Vec::new();
        for folder in folders.iter().map(|folder| shard_folders(folder)).flatten_ok() {
            let folder = folder?;
            let record: Record = session.read(&folder.join(RECORD), |bytes| serde_json::from_slice(bytes))?;
            Shard::new(record.shard.number, record.shard.count).in_file(&folder)?;
            let (theirs, ours) = (&record.version, env!("CARGO_PKG_VERSION"));
            ensure!(
                theirs == ours,
                "{} was written by version {theirs}, and this is {ours}; use one version for all",
                folder.display()
            );
            records.push(Record { folder, ..record });
        }
        records.sort_by_key(|record| record.shard.number);
        for (one, next) in records.iter().tuple_windows() {
            let both = format!("{} and {}", one.folder.display(), next.folder.display());
            if let Some(mismatch) = one.mismatch(next) {
                bail!(
                    "mismatched shards: {both} differ in {mismatch}; rerun the outdated one, or name only the folders of one job"
                );
            }
            ensure!(
                one.shard.number != next.shard.number,
                "shard {} is repeated, in {both}; name each once",
                one.shard
            );
        }
        let count = records.first().context("no folder was named")?.shard.count;
        let is_missing =
            |number: &usize| records.binary_search_by_key(number, |record| record.shard.number).is_err();
        let missing =
            (1..=count).filter(is_missing).take(10).map(|number| Shard { number, count }).join(", ");
        ensure!(
            missing.is_empty(),
            "{} of {count} shards missing: {missing}; run each with --shard, or name its folder",
            count - records.len()
        );
        let stopped =
            records.iter().filter(|record| !record.finished).map(|record| record.shard).collect_vec();
        if !stopped.is_empty() {
            session.warn(format_args!("shards that were stopped, and need running again: {}", list(stopped)));
        }
        Ok(Self(records))
    }

    /// The command that was split.
    pub fn job(&self) -> &str {
        &self.0[0].job
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The options of every shard.
    pub fn options(&self) -> &Value {
        &self.0[0].options
    }

    /// The files that every shard read.
    pub fn inputs(&self) -> &[FileRecord] {
        &self.0[0].inputs
    }

    /// What each shard saved, in order, read one at a time.
    pub fn pieces<T: DeserializeOwned>(&self) -> impl Iterator<Item = Result<T>> {
        self.0.iter().map(|record| {
            let path = record.folder.join(PIECE);
            let read = || {
                let bytes = fs::read(&path)?;
                let intact = record.outputs.contains(&FileRecord::of(Path::new(PIECE), &bytes));
                ensure!(
                    intact,
                    "the file has changed since it was written; run shard {} again",
                    record.shard
                );
                Ok(postcard::from_bytes(&bytes)?)
            };
            read().in_file(&path)
        })
    }
}

fn shard_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    if folder.join(RECORD).is_file() {
        return Ok(vec![folder.to_owned()]);
    }
    ensure!(
        !folder.is_file(),
        "{} is a file; name the --out folder of a command that ran with --shard",
        folder.display()
    );
    let paths = fs::read_dir(folder).in_file(folder)?.flatten().map(|entry| entry.path());
    let found = paths.filter(|path| path.join(RECORD).is_file()).sorted().collect_vec();
    ensure!(
        !found.is_empty(),
        "{} holds no shard; name the --out folder of a command that ran with --shard",
        folder.display()
    );
    Ok(found)
}
