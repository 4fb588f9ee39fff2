//! The report of `run`: the answer first, and then the grounds for it.

use anyhow::Result;
use boolsieve::Context;
use boolsieve::design::Design;
use boolsieve::model::{ClauseId, Family};
use boolsieve::report::{Graph, Page, Responses, figures};
use boolsieve::score::{Assessment, Discretization};
use boolsieve::words::{counted, grouped};
use itertools::Itertools;

use super::committee;
use super::ladder::Ladder;
use super::round::Round;
use crate::commands::classify;
use crate::commands::design::Proposal;
use crate::session::Session;

/// A family's clauses are far more tangled than a prior, so fewer of their edges can be followed.
const MAX_CLAUSE_EDGES: usize = 90;

pub fn page(
    round: &Round<'_>,
    proposal: Option<&Proposal<'_>>,
    finished: bool,
    session: &Session,
) -> Result<Page> {
    let (dataset, proposed) = (&round.study.dataset, round.proposed());
    let design = proposal.and_then(|proposal| Some((proposal, proposal.designs.value().first()?)));
    let readouts = design.as_ref().map_or(&[][..], |(_, design)| design.readouts());
    let behaviors = round.behaviors.as_ref().ok().filter(|behaviors| !behaviors.members.is_empty());
    let examine = |behaviors| -> Result<_> {
        // Scoring behaviours costs less than finding them did, so it is done even after a stop.
        let context = Context::default().single_threaded();
        let assessment =
            Assessment::new(behaviors, dataset, Discretization::default(), &context)?.into_value();
        Ok((behaviors, assessment, Responses::new(behaviors, dataset.setup(), &proposed, readouts)?))
    };
    let examined = behaviors.map(examine).transpose()?;

    let mut page = Page::new("What to measure next");
    answer(&mut page, round, proposal, finished, session);
    if let (Some(_), Some((_, _, responses))) = (&design, &examined) {
        page.subsection("What each outcome would mean");
        page.text(
            "Find the row that matches what you measure: it says how much of the family is left. Behaviours are \
             numbered by their rows in behaviors.csv. If no row fits, or a readout is not as expected, no network \
             of this family predicts it.",
        );
        responses.explain(&mut page);
    }
    facts(&mut page, round, behaviors);

    page.section("The fit");
    round.findings.sentences().into_iter().for_each(|sentence| page.text(sentence));
    if let Some((_, assessment, _)) = &examined {
        let caption = format_args!(
            "Each row is an experiment at time {}. A prediction is the share of the family in which the readout is on.",
            round.study.time
        );
        page.figure(&figures::fit(dataset, &assessment.residuals), caption);
    }
    family(&mut page, round);
    if let Some((behaviors, assessment, responses)) = &examined {
        page.section("The behaviours");
        page.text(classify::describe(behaviors));
        let columns = if design.is_some() {
            " The numbered blocks are the proposed experiments, with the readouts on which behaviours differ."
        } else {
            ""
        };
        page.figure(&responses.figure(&assessment.scores), format_args!("Each row is a behaviour.{columns}"));
    }
    design.iter().for_each(|(proposal, design)| explain_design(&mut page, round, proposal, design));
    tolerance(&mut page, round);
    Ok(page)
}

fn answer(
    page: &mut Page,
    round: &Round<'_>,
    proposal: Option<&Proposal<'_>>,
    finished: bool,
    session: &Session,
) {
    round
        .designs
        .as_ref()
        .err()
        .into_iter()
        .for_each(|shortfall| page.answer(format_args!("No design: {shortfall}.")));
    if let Some(proposal) = proposal {
        page.answer(proposal.answer());
        if let Some(design) = proposal.designs.value().first() {
            page.table(&Proposal::EXPERIMENTS, proposal.experiments(&design));
        }
    }
    if !round.committee.is_empty() {
        page.text(committee::PURPOSE);
        page.table(&committee::HEADER, committee::rows(round));
    }
    round.form.iter().for_each(|form| page.text(form.describe(session)));
    round.previous.iter().for_each(|previous| page.text(previous));
    let mut cautions = Vec::new();
    if !finished {
        cautions.push("The run stopped at a limit, so these results are partial.".to_owned());
    }
    if !session.warnings.is_empty() {
        cautions.push(format!(
            "Read the {} near the end of this page.",
            counted(session.warnings.len(), "warning")
        ));
    }
    if !cautions.is_empty() {
        page.warnings(&cautions);
    }
}

fn facts(page: &mut Page, round: &Round<'_>, behaviors: Option<&Family>) {
    let learned = &round.findings.learned;
    let at_least = if learned.family.is_proved() { "" } else { "≥ " };
    let mut facts = vec![
        ("Best MSE", format!("{:.6}", learned.anchor.score().mse)),
        ("Its size", grouped(learned.anchor.score().size)),
        ("Networks", format!("{at_least}{}", grouped(learned.family.value().count()))),
    ];
    facts.extend(
        behaviors.map(|behaviors| ("Behaviours", format!("{at_least}{}", grouped(behaviors.members.len())))),
    );
    facts.push(("Experiments proposed", grouped(round.proposed().len())));
    page.facts(&facts);
}

fn family(page: &mut Page, round: &Round<'_>) {
    let (findings, catalog) = (&round.findings, round.findings.learned.problem.catalog());
    page.section("The family");
    let (setup, edges) = (round.study.dataset.setup(), findings.prior.edges().len());
    if edges <= Page::MAX_EDGES {
        let shares = findings.edges.value().iter().map(|support| support.frequency).collect_vec();
        let caption =
            "The family on the prior. A thicker edge is in more of the networks; edges.csv has the numbers.";
        page.graph(Graph::of_prior(findings.prior, setup, Some(&shares)), caption);
    } else {
        let clauses = findings.frequencies.iter().map(|one| (ClauseId::new(one.item), Some(one.share)));
        let caption = format!(
            "The family on the compressed prior, since the prior's {} edges are too many to follow; edges.csv has \
             each of them. A thicker edge is a clause of more of the networks.",
            grouped(edges)
        );
        page.graph(Graph::of_clauses(catalog, setup, clauses).at_most(MAX_CLAUSE_EDGES), &caption);
    }
    let clauses = findings.frequencies.iter().map(|one| (catalog.name(ClauseId::new(one.item)), one.share));
    let (certain, open): (Vec<_>, Vec<_>) = clauses.partition(|(_, share)| *share == 1.0);
    if !certain.is_empty() {
        page.subsection("Clauses that every network has");
        page.formulas(certain.into_iter().map(|(name, _)| name));
    }
    if !open.is_empty() {
        page.subsection("Clauses that the data leave open");
        page.figure(&figures::frequencies(open, "networks"), "All of them are in stats-networks.csv.");
    }
    if !findings.frequencies.is_empty() {
        page.text("A species is on if any of its clauses holds. The clause d<-a+!c turns d on if a is on and c is off.");
    }
}

fn explain_design(page: &mut Page, round: &Round<'_>, proposal: &Proposal<'_>, design: &Design<'_>) {
    page.section("The design");
    page.figure(
        &figures::design(design, round.study.dataset.setup()),
        "Each row is a proposed experiment, with a black square for each treatment. The numbers count the pairs of \
         behaviours that differ on each readout, and on any.",
    );
    proposal.remarks(design).into_iter().for_each(|remark| page.text(remark));
}

fn tolerance(page: &mut Page, round: &Round<'_>) {
    let chosen = round.widening.as_ref().and_then(|widening| widening.describe(round));
    let sentences = chosen.into_iter().chain(round.findings.tolerance_advice()).collect_vec();
    if sentences.is_empty() && round.ladder.is_none() {
        return;
    }
    page.section("The tolerance");
    sentences.into_iter().for_each(|sentence| page.text(sentence));
    round
        .ladder
        .iter()
        .for_each(|ladder| page.table(&Ladder::HEADER, ladder.rows(round.findings.learned.tolerance)));
}
