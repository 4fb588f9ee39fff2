//! The sections of a study's report that come from the exact search: the answer, then its grounds.

use itertools::Itertools;

use super::classify;
use super::design_words::ProposalWords;
use super::exact::{ExactWords, LADDER};
use crate::model::{ClauseId, Family};
use crate::report::{Graph, Page, Responses, figures};
use crate::words::grouped;

/// A family's clauses are far more tangled than a prior, so fewer of their edges can be followed.
const MAX_CLAUSE_EDGES: usize = 90;

impl ExactWords<'_> {
    /// The proposed experiments, or why there are none.
    pub fn answer(&self, page: &mut Page) {
        match &self.exact.proposal {
            Err(shortfall) => page.answer(format_args!("No design: {}.", self.shortfall(shortfall))),
            Ok(proposal) => {
                let words = ProposalWords { proposal, spelling: self.spelling };
                page.answer(words.answer());
                proposal
                    .designs
                    .value()
                    .first()
                    .iter()
                    .for_each(|design| page.table(words.header(), words.experiments(design)));
            }
        }
    }

    /// What each outcome would mean, the fit at `time`, the family, its behaviours, the design and the tolerance.
    pub fn explain(&self, page: &mut Page, time: f64) {
        let (dataset, proposed) = (self.exact.findings.learned.problem.dataset(), self.exact.proposed());
        let design = self
            .exact
            .proposal
            .as_ref()
            .ok()
            .and_then(|proposal| Some((proposal, proposal.designs.value().first()?)));
        let readouts = design.as_ref().map_or(&[][..], |(_, design)| design.readouts());
        let behaviors = self.exact.behaviors.as_ref().ok().filter(|behaviors| !behaviors.members.is_empty());
        let examined = behaviors.zip(self.assessment.as_ref()).map(|(behaviors, assessment)| {
            let responses = Responses::new(behaviors, dataset.setup(), &proposed, readouts);
            (behaviors, assessment, responses.expect("learned networks have no cycle"))
        });
        if let (Some(_), Some((_, _, responses))) = (&design, &examined) {
            page.subsection("What each outcome would mean");
            page.text(
                "Find the row that matches what you measure: it says how much of the family is left. Behaviours are \
                 numbered by their rows in behaviors.csv. If no row fits, or a readout is not as expected, no network \
                 of this family predicts it.",
            );
            responses.explain(page);
        }
        self.facts(page, behaviors);

        page.section("The fit");
        self.family.sentences().into_iter().for_each(|sentence| page.text(sentence));
        if let Some((_, assessment, _)) = &examined {
            let caption = format_args!(
                "Each row is an experiment at time {time}. A prediction is the share of the family in which the readout is on."
            );
            page.figure(&figures::fit(dataset, &assessment.residuals), caption);
        }
        self.draw_family(page);
        if let Some((behaviors, assessment, responses)) = &examined {
            page.section("The behaviours");
            page.text(classify::describe(behaviors));
            let columns = " The numbered blocks are the proposed experiments, with the readouts on which behaviours differ.";
            let columns = if design.is_some() { columns } else { "" };
            page.figure(
                &responses.figure(&assessment.scores),
                format_args!("Each row is a behaviour.{columns}"),
            );
        }
        if let Some((proposal, design)) = &design {
            page.section("The design");
            page.figure(
                &figures::design(design, dataset.setup()),
                "Each row is a proposed experiment, with a black square for each treatment. The numbers count the pairs \
                 of behaviours that differ on each readout, and on any.",
            );
            ProposalWords { proposal, spelling: self.spelling }
                .remarks(design)
                .into_iter()
                .for_each(|remark| page.text(remark));
        }
        let sentences = self.choice().into_iter().chain(self.family.tolerance_advice()).collect_vec();
        if !sentences.is_empty() || self.exact.ladder.is_some() {
            page.section("The tolerance");
            sentences.into_iter().for_each(|sentence| page.text(sentence));
            self.exact.ladder.iter().for_each(|ladder| page.table(LADDER, self.rungs(ladder)));
        }
    }

    fn facts(&self, page: &mut Page, behaviors: Option<&Family>) {
        let learned = &self.exact.findings.learned;
        let at_least = if learned.family.is_proved() { "" } else { "≥ " };
        let mut facts = vec![
            ("Best MSE", format!("{:.6}", learned.anchor.score().mse)),
            ("Its size", grouped(learned.anchor.score().size)),
            ("Networks", format!("{at_least}{}", grouped(learned.family.value().count()))),
        ];
        facts.extend(
            behaviors
                .map(|behaviors| ("Behaviours", format!("{at_least}{}", grouped(behaviors.members.len())))),
        );
        facts.push(("Experiments proposed", grouped(self.exact.proposed().len())));
        page.facts(&facts);
    }

    fn draw_family(&self, page: &mut Page) {
        let (findings, problem) = (&self.exact.findings, &self.exact.findings.learned.problem);
        let (prior, catalog, setup) =
            (problem.candidates().prior(), problem.catalog(), problem.dataset().setup());
        let clauses = findings.frequencies.value().iter().map(|one| (ClauseId::new(one.item), one.share));
        page.section("The family");
        if prior.edges().len() <= Page::MAX_EDGES {
            let shares = findings.edges.value().iter().map(|support| support.frequency).collect_vec();
            let caption = "The family on the prior. A thicker edge is in more of the networks; edges.csv has the numbers.";
            page.graph(Graph::of_prior(prior, setup, Some(&shares)), caption);
        } else {
            let caption = format!(
                "The family on the compressed prior, since the prior's {} edges are too many to follow; edges.csv has \
                 each of them. A thicker edge is a clause of more of the networks.",
                grouped(prior.edges().len())
            );
            let graph =
                Graph::of_clauses(catalog, setup, clauses.clone().map(|(id, share)| (id, Some(share))));
            page.graph(graph.at_most(MAX_CLAUSE_EDGES), &caption);
        }
        let named = clauses.map(|(id, share)| (catalog.name(id), share));
        let (certain, open): (Vec<_>, Vec<_>) = named.partition(|(_, share)| *share == 1.0);
        if !certain.is_empty() {
            page.subsection("Clauses that every network has");
            page.formulas(certain.into_iter().map(|(name, _)| name));
        }
        if !open.is_empty() {
            page.subsection("Clauses that the data leave open");
            page.figure(&figures::frequencies(open, "networks"), "All of them are in stats-networks.csv.");
        }
        if !findings.frequencies.value().is_empty() {
            page.text("A species is on if any of its clauses holds. The clause d<-a+!c turns d on if a is on and c is off.");
        }
    }
}
