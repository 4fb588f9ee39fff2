//! The grounds of a study with binary levels, as sections of its report.

use itertools::Itertools;

use super::classify;
use super::design_words::ProposalWords;
use super::exact::{ExactWords, LADDER};
use super::fitted::{against_the_mean, figure};
use super::misses::{self, Compared};
use crate::ensemble::{Scale, Verdict};
use crate::model::{ClauseId, Family};
use crate::report::{Graph, Page, Responses, figures};
use crate::score::Residual;
use crate::study::Round;
use crate::words::{grouped, list};

/// A network that saves less than this share of the mean's error fits weakly.
const GOOD_FIT: f64 = 0.3;
/// Of a prior with more edges than this, only the routes to the readouts are drawn.
const MAX_WHOLE_PRIOR: usize = 80;
/// The most edges in doubt that are listed.
const MAX_OPEN_EDGES: usize = 45;

impl ExactWords<'_> {
    /// The ensemble's verdict or, with binary levels, whether the best network's MSE is any good.
    pub fn verdict(&self) -> (Verdict, String) {
        if let Some(words) = self.family.fitted {
            return (words.fitted.fit.validation.verdict(), words.verdict());
        }
        let learned = &self.exact.findings.learned;
        let (mse, baseline) = (learned.anchor.score().mse, learned.problem.dataset().variance());
        let skill = if baseline > 0.0 { 1.0 - mse / baseline } else { 0.0 };
        let found = if learned.family.is_proved() { "" } else { " found so far" };
        let sentence = self.family.defeat().unwrap_or_else(|| {
            format!(
                "The best network{found} fits these data with {} error than each readout's mean (MSE {} against {}).",
                against_the_mean(skill),
                figure(mse),
                figure(baseline)
            )
        });
        let verdict = match skill {
            ..=0.0 => Verdict::None,
            ..GOOD_FIT => Verdict::Weak,
            _ => Verdict::Predictive,
        };
        (verdict, sentence)
    }

    /// The readouts that the family has on the wrong side of 0.5 in over a third of the data.
    pub fn poor_readouts(&self) -> Option<String> {
        let names = self.exact.findings.learned.problem.dataset().setup().readouts();
        let by_readout = self.assessment.as_ref()?.residuals.iter().into_group_map_by(|one| one.readout);
        let is_wrong = |one: &&&Residual| (one.measured >= 0.5) != (one.predicted >= 0.5);
        let poor = by_readout.iter().filter(|(_, own)| 3 * own.iter().filter(is_wrong).count() > own.len());
        let poor = list(poor.map(|(&readout, _)| readout).sorted().map(|readout| &names[readout]));
        (!poor.is_empty()).then(|| format!("Wrongly on or off in over a third of the data: {poor}."))
    }

    /// What each outcome would mean, the fit, the family, its behaviours, the design and the tolerance.
    pub fn explain(&self, page: &mut Page, round: &Round) {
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
        if let (Some(_), Some((_, assessment, responses))) = (&design, &examined) {
            page.section("What each outcome would mean");
            page.outcomes(responses, &self.exact.findings.learned, &assessment.residuals);
        }

        page.section("The fit");
        self.facts(page, behaviors);
        self.family.sentences().into_iter().for_each(|sentence| page.text(sentence));
        if let Some((_, assessment, _)) = &examined {
            tabulate_misses(page, round, &assessment.residuals);
            page.subsection("Every value");
            let caption = format_args!(
                "Each row is an experiment at time {}. A prediction is the share of the family in which the readout is on.",
                round.time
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
            self.ladder_end().into_iter().for_each(|sentence| page.text(sentence));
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
        let shares = findings.edges.value().iter().map(|support| support.frequency).collect_vec();
        if shares.is_empty() {
            return;
        }
        page.section("The family");
        let graph = Graph::of_prior(problem.candidates().prior(), problem.dataset().setup(), Some(&shares));
        let named =
            graph.edge_names().into_iter().zip(shares).filter_map(|(name, share)| Some((name?, share)));
        let graph = if graph.edge_count() > MAX_WHOLE_PRIOR { graph.routes(1.0) } else { graph };
        page.graph(
            graph,
            "The family on the prior or, if that is large, its most frequent routes. A thicker edge is in more of the networks; edges.csv has every edge.",
        );
        let open =
            named.filter(|(_, share)| 0.0 < *share && *share < 1.0).sorted_by(|a, b| b.1.total_cmp(&a.1));
        if open.len() > 0 {
            page.subsection("Edges that the data leave open");
            let cut = if open.len() > MAX_OPEN_EDGES { " These are the most frequent." } else { "" };
            page.text(format_args!("The share of the networks that have each.{cut}"));
            page.shares(open.take(MAX_OPEN_EDGES));
        }
        let mut certain = findings.frequencies.value().iter().filter(|one| one.share == 1.0).peekable();
        if certain.peek().is_some() {
            page.subsection("Clauses that every network has");
            page.formulas(certain.map(|one| problem.catalog().name(ClauseId::new(one.item))));
            page.text(
                "A species is on if any of its clauses holds. The clause d<-a+!c turns d on if a is on and c is off. \
                 stats-networks.csv has the other clauses.",
            );
        }
    }
}

fn tabulate_misses(page: &mut Page, round: &Round, residuals: &[Residual]) {
    let dataset = round.problem.dataset();
    let measured = residuals.iter().map(|one| (one.readout, one.measured)).into_group_map();
    let mean = |values: &Vec<f64>| values.iter().sum::<f64>() / values.len() as f64;
    let means = (0..dataset.setup().readouts().len())
        .map(|readout| measured.get(&readout).map_or(0.0, mean))
        .collect_vec();
    let values = residuals.iter().map(|&Residual { experiment, readout, measured, predicted }| Compared {
        experiment,
        time: round.time,
        readout: &dataset.setup().readouts()[readout],
        measured,
        predicted,
        baseline: means[readout],
    });
    misses::tabulate(page, &values.collect_vec(), Scale::Unit, |row| {
        round.treatment(&dataset.experiments()[row].perturbation)
    });
}
