//! `run`: from a prior and data to the next experiments.
//!
//! The family is never listed to be classified, so its size does not matter. What the steps find
//! is gathered in a [`Round`], and no file takes its name until all are written.

mod bench;
mod choice;
mod committee;
mod ladder;
mod previous;
mod report;
mod round;

use std::path::PathBuf;

use anyhow::Result;
use boolsieve::design;
use itertools::Itertools;
use serde_json::Value;

use super::classify;
use super::design::DesignArgs;
use super::learn::{Findings, HEADING, LearnArgs, Listing};
use crate::inputs::{StudyArgs, warn_about};
use crate::output::Output;
use crate::session::{Session, Status};
use crate::values::non_negative;
use ladder::Ladder;
use previous::Previous;
use round::{Round, Shortfall};

const BENCH: &str = "At the bench";

/// From a prior and data to the next experiments: learn, classify and design
///
/// Without --fit, --size or --max-mse, the family is widened until there is something to tell
/// apart, and a ladder shows what other tolerances would give.
#[derive(clap::Args, serde::Serialize)]
#[command(after_help = "Examples:\n  boolsieve run prior.sif data.csv --stimuli 3 --inhibitors 2\n  \
                        boolsieve run prior.sif data.csv --add out/next-experiments.csv --previous out")]
pub struct Args {
    /// The prior network (SIF)
    prior: PathBuf,
    /// The measurements (MIDAS)
    data: PathBuf,
    /// The time point to fit [default: the only one after 0]
    #[arg(value_parser = non_negative)]
    time: Option<f64>,
    /// More measurements, such as a filled-in next-experiments.csv; can be repeated
    #[arg(long, value_name = "FILE", help_heading = BENCH)]
    add: Vec<PathBuf>,
    /// The results of an earlier run, to say which of its behaviours are gone
    #[arg(long, value_name = "DIR", help_heading = BENCH)]
    previous: Option<PathBuf>,
    /// Also propose N experiments that improve the predictions [default: 5, or 0 if a tolerance or an aim is given]
    #[arg(long, value_name = "N", help_heading = BENCH)]
    committee: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    learning: LearnArgs,
    /// The most networks to list; counts, behaviours and designs cover them all
    #[arg(long, value_name = "N", default_value_t = 100_000, help_heading = HEADING)]
    max_networks: usize,
    /// Time for the ladder of tolerances [default: 3, or 0 if a tolerance is given]
    #[arg(long, value_name = "SECONDS", value_parser = non_negative, allow_negative_numbers = true, help_heading = HEADING)]
    ladder: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    design: DesignArgs,
    #[command(flatten)]
    #[serde(flatten)]
    reading: StudyArgs,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (study, problem) = args.learning.problem.read(
        session,
        &args.reading,
        [&args.prior, &args.data],
        &args.add,
        args.time,
    )?;
    let plan = args.design.plan(session, problem.catalog(), study.dataset.setup(), &args.reading.data)?;
    let plan = plan.with_fallback();
    let previous = args.previous.as_deref().map(|folder| Previous::read(session, folder)).transpose()?;
    let mut search = args.learning.search(session, &problem)?;
    warn_about(session, &problem);
    bench::warn_of_bridges(session, &study)?;
    let context = session.context.clone();

    let (learned, widening) = choice::choose(&mut search, args.learning.tolerance(), &context)?;
    let mut findings = Findings::new(&study.prior, learned, &args.learning, &context);
    let [mut learn, mut classify, mut design, mut run] =
        ["learn", "classify", "design", "run"].map(|command| session.output(command));
    let learn_results = findings.write(session, &mut learn, Listing::UpTo(args.max_networks as u128))?;

    // A family that is too much for a later step is still worth keeping.
    let behaviors = choice::check_variety(&mut search, &findings.learned, &context)
        .and_then(|()| choice::behaviors(&findings.learned, &context));
    let mut proposal = match &behaviors {
        Err(shortfall) => Err(shortfall.clone()),
        Ok(behaviors) if !behaviors.complete => Err(Shortfall::Stopped),
        Ok(behaviors) if behaviors.members.is_empty() => Err(Shortfall::NoNetwork),
        Ok(behaviors) => match plan.propose(behaviors, &context) {
            Ok(proposal) => Ok(proposal),
            Err(error) => Err(error.downcast::<design::Error>()?.into()),
        },
    };
    if let Ok(proposal) = &mut proposal {
        let done = study.dataset.experiments().iter().map(|done| done.perturbation.clone()).collect_vec();
        proposal.mark_repeats(problem.catalog(), &done);
        if plan.suggest {
            let networks = findings.learned.family.value().list(args.max_networks);
            if !networks.complete {
                session
                    .warn("--suggest sees only the networks listed; raise --max-networks to cover them all");
            }
            proposal.suggest(&networks, session)?;
        }
    }
    let classify_results = match &behaviors {
        Ok(behaviors) => classify::write(&mut classify, behaviors, Some(&study.dataset))?,
        Err(shortfall) => shortfall.classify_results(&findings),
    };
    let design_results = match &proposal {
        Ok(proposal) => proposal.write(&mut design)?,
        Err(shortfall) => shortfall.design_results(),
    };

    let designs = proposal.as_ref().map(|proposal| &proposal.designs).map_err(Shortfall::clone);
    let mut round = Round {
        study: &study,
        findings,
        behaviors,
        widening,
        designs,
        committee: Vec::new(),
        form: None,
        previous: None,
        ladder: None,
    };
    let count = args.committee.unwrap_or_else(|| committee::usual_count(&round, &plan));
    let chosen = committee::choose(&round, &plan, count, &context);
    let was_heard = chosen.is_ok();
    round.committee = chosen.unwrap_or_default();
    round.form = bench::write_form(session, &mut run, &round, args.add.is_empty())?;
    round.previous = previous.map(|previous| previous.compare(&round, &mut search, &context)).transpose()?;
    let seconds = args.ladder.unwrap_or(if round.widening.is_some() { ladder::SECONDS } else { 0.0 });
    round.ladder = Ladder::climb(
        &round,
        &mut search,
        |behaviors, context| plan.design(behaviors, context),
        seconds,
        &context,
    );

    // A blank form that was added gave no data, so filling it in outdates nothing.
    let forms = run.records();
    session.inputs.retain(|input| forms.iter().all(|form| form.sha256 != input.sha256));
    let finished =
        was_heard && round.is_finished() && proposal.iter().all(|proposal| proposal.status() == Status::Done);
    let page = report::page(&round, proposal.as_ref().ok(), finished, session)?;
    let report = crate::report::write(page, session, &mut run)?;
    let run_results = round.results(finished);
    finish(
        session,
        args,
        [(learn, learn_results), (classify, classify_results), (design, design_results), (run, run_results)],
    )?;
    round.print(session, || proposal.iter().for_each(|proposal| proposal.print(session)));
    session.say(format_args!("The report is {}.", report.display()));
    Ok(Status::done_if(finished))
}

/// Puts the files of `steps` in place. Each step records those of the earlier ones as inputs, so
/// that whoever replaces one is told what no longer matches. Going backwards spares this run that
/// warning about the results that it is about to replace.
fn finish(session: &mut Session, args: &Args, steps: [(Output, Value); 4]) -> Result<()> {
    session.inputs.extend(steps.iter().flat_map(|(output, _)| output.records()));
    for (output, results) in steps.into_iter().rev() {
        session.inputs.truncate(session.inputs.len() - output.records().len());
        output.finish(session, args, results)?;
    }
    Ok(())
}
