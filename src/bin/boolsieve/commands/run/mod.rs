//! `run`.

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::learn::Tolerance;
use itertools::Itertools;
use serde_json::json;

use super::classify;
use super::design::DesignArgs;
use super::learn::{Findings, HEADING, LearnArgs, Learner, Listing, non_negative};
use crate::inputs::{StudyArgs, warn_about};
use crate::session::{Session, Status};

/// From a prior and data to the next experiments: learn, classify and design
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Example:\n  boolsieve run prior.sif data.csv --stimuli 3 --inhibitors 2")]
pub struct Args {
    /// The prior network (SIF)
    prior: PathBuf,
    /// The measurements (MIDAS)
    data: PathBuf,
    /// The time point to fit [default: the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearnArgs,
    /// The most networks to list; counts, behaviours and designs cover them all
    #[arg(long, value_name = "N", default_value_t = 100_000, help_heading = HEADING)]
    max_networks: usize,
    #[command(flatten)]
    #[serde(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (study, problem) =
        args.learning.problem.read(session, &args.reading, [&args.prior, &args.data], &[], args.time)?;
    warn_about(session, &problem);
    let plan = args
        .design
        .plan(session, problem.catalog(), study.dataset.setup(), &args.reading.data)?
        .with_fallback();
    let mut learner = Learner::new(session, &args.learning, &problem)?;
    let widths =
        args.learning.width().map_or_else(|| Tolerance::widening().map_into().collect(), |width| vec![width]);
    let mut last = None;
    for width in widths {
        let learned = learner.learn(width, &session.context)?;
        let behaviors = learned.family.value().behaviors(&session.context.with_grace())?;
        let enough = behaviors.members.len() > 1 || !learned.is_complete();
        last = Some((learned, behaviors));
        if enough {
            break;
        }
    }
    let (learned, mut behaviors) = last.expect("there is a width");
    behaviors.complete = learned.is_complete();
    let mut findings = Findings::new(learned);
    let mut proposal = plan.propose(&behaviors, &session.context)?;
    let done = study.dataset.experiments().iter().map(|done| done.perturbation.clone()).collect_vec();
    proposal.mark_repeats(problem.catalog(), &done);

    let mut outputs = ["learn", "classify", "design", "run"].map(|step| session.output(step));
    let results = [
        findings.write(session, &mut outputs[0], Listing::UpTo(args.max_networks as u128))?,
        classify::write(&mut outputs[1], &behaviors, Some(&study.dataset))?,
        proposal.write(&mut outputs[2])?,
        json!({ "tolerance": findings.learned.width }),
    ];
    for (output, results) in outputs.into_iter().zip(results).rev() {
        output.finish(session, args, results)?;
    }
    findings.print(session);
    session.say(classify::describe(&behaviors));
    proposal.print(session);
    Ok(Status::done_if(findings.is_finished() && proposal.status() == Status::Done))
}
