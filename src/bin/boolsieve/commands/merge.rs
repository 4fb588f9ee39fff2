//! `merge`: join the shards of a job into the files that one process would have written.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::session::{Session, Status};
use crate::shard::Shards;

/// Join the results of a command that ran with --shard
///
/// Shards that are missing, repeated, or made from other inputs or options are refused.
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Example:\n  mpirun -n 8 boolsieve infer prior.sif conditions.csv --shard auto --out run\n  \
                        boolsieve merge run --out run"
)]
pub struct Args {
    /// The folders of the shards, or the --out folders that hold them [default: the --out folder]
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

/// The results in `merge.json`.
#[derive(serde::Serialize)]
struct Summary {
    job: String,
    shards: usize,
    finished: bool,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let folders = if args.folders.is_empty() { vec![session.out.clone()] } else { args.folders.clone() };
    let shards = Shards::collect(session, &folders)?;
    // The job's own summary names what the job read, as it would have without shards.
    let records = std::mem::replace(&mut session.inputs, shards.inputs().to_vec());
    let status = match shards.job() {
        "campaign" => super::campaign::merge(&shards, session)?,
        "cohorts" => super::cohorts::merge(&shards, session)?,
        "infer" => super::infer::merge(&shards, session)?,
        "refine" => super::refine::merge(&shards, session)?,
        other => bail!("shards of `{other}` cannot be merged"),
    };
    session.inputs = records;
    let results =
        Summary { job: shards.job().to_owned(), shards: shards.count(), finished: status == Status::Done };
    session.output("merge").finish(session, args, results)?;
    Ok(status)
}
