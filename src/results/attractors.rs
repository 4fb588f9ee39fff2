//! The files of `simulate` and `score` by attractors.

use std::io;

use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::attractors::{Agreement, AgreementSummary, AttractorSummary, Attractors};
use crate::formats::feedback::attractors::{treatments, write_attractors, write_findings};
use crate::words::{counted, list};

/// The most mismatches that are printed.
const SHOWN: usize = 20;

pub(super) const MISMATCH_HEADER: &[&str] = &["ID", "Held", "Species", "Observed", "Predicted"];

/// The observations that a model misses, the worst first.
pub(super) fn mismatch_rows(agreement: &Agreement) -> Vec<Vec<String>> {
    let mut missed: Vec<_> = agreement.mismatches().collect();
    missed.sort_by(|a, b| a.agreement.total_cmp(&b.agreement));
    let rows = missed.into_iter().map(|finding| {
        let (one, names) = (&finding.observation, &agreement.species);
        let (species, predicted) = (names.name(one.species).into(), format!("{:.2}", finding.prediction));
        vec![one.id.clone(), treatments(&one.held, names), species, one.category.to_string(), predicted]
    });
    rows.collect()
}

impl Folder {
    /// Saves the minimal trap spaces of a model.
    pub fn save_attractors(&mut self, found: &Attractors, options: &impl Serialize) -> io::Result<Written> {
        let summary @ AttractorSummary { conditions, attractors, fixed_points, complete, .. } =
            found.summary();
        if !complete {
            let partial = found.by_condition.iter().filter(|one| !one.complete).map(|one| &one.condition);
            let remedy = self.spelling.spell("hold the inputs, or raise `$max_attractors` or `$time_limit`");
            self.warn(format_args!(
                "conditions with more attractors than are listed: {}; {remedy}",
                list(partial)
            ));
        }
        let (mut output, mut written) = (self.output("simulate"), Written::new(complete));
        output.write("attractors.csv", |out| write_attractors(out, found))?;
        output.finish(self, options, summary)?;
        written.say(format_args!(
            "{} in {}: {} and {} with species that keep changing. They are in {}.",
            counted(attractors, "minimal trap space"),
            counted(conditions, "condition"),
            counted(fixed_points, "fixed point"),
            attractors - fixed_points,
            self.out.join("attractors.csv").display()
        ));
        Ok(written)
    }

    /// Saves how well the attractors of a model agree with observations.
    pub fn save_agreement(&mut self, found: &Agreement, options: &impl Serialize) -> io::Result<Written> {
        let summary @ AgreementSummary { score, most, observations, mismatches, .. } = found.summary();
        let (mut output, mut written) = (self.output("score"), Written::new(true));
        output.write("values.csv", |out| write_findings(out, &found.findings, &found.species))?;
        output.write("mismatches.csv", |out| write_findings(out, found.mismatches(), &found.species))?;
        output.finish(self, options, summary)?;
        let all = counted(observations, "observation");
        written.say(format_args!(
            "Score {score:.3} of {most}: the model misses {mismatches} of {all}, wholly or in part."
        ));
        if mismatches > 0 {
            written.table(MISMATCH_HEADER, mismatch_rows(found).into_iter().take(SHOWN));
        }
        Ok(written)
    }
}
