//! The files of `infer`.

use std::io;

use serde::Serialize;

use super::feedback::shown;
use super::folder::Folder;
use super::words::Written;
use crate::formats::feedback::{models, results};
use crate::infer::Inference;
use crate::report;
use crate::words::{brief, grouped, list};

/// The most species that are printed.
const SHOWN: usize = 50;

impl Folder {
    /// Saves the networks with feedback that fit best, and how often each rule occurs among them.
    pub fn save_inference(&mut self, found: &Inference, options: &impl Serialize) -> io::Result<Written> {
        if !found.finished {
            let covered = found.covered.map_or(String::new(), |share| {
                format!(", with {:.2}% of the space accounted for", (1e4 * share).floor() / 100.0)
            });
            self.warn(format_args!("the search was stopped{covered}; better networks, or more, may exist"));
        }
        if found.in_doubt() > 0 {
            self.warn(self.spelling.spell(format_args!(
                "listed networks with a value too near the edge of a level to decide, which counts as the level \
                 nearer to what is expected: {}; see the column `undecided`, or raise $max_replicates",
                grouped(found.in_doubt())
            )));
        }
        if let reversed @ [_, ..] = &found.reversed_signs()[..] {
            self.warn(format!(
                "the first network reverses the sign that the prior gives to {}; {} forbids that",
                list(reversed),
                self.spelling.spell("$signs")
            ));
        }
        let (mut output, mut written) = (self.output("infer"), Written::new(found.finished));
        output.write("models.csv", |out| models::write(out, found))?;
        output.write("rules.csv", |out| results::write_frequencies(out, found))?;
        let page = report::inference(found, &self.spelling.spell("$dynamics=async"), &self.context);
        let report = output.write_report(page, self)?;
        output.finish(self, options, found.summary())?;

        written
            .say_all(found.advice.map(|advice| format!("The search is {}, since {advice}.", found.search)));
        match found.p_score {
            Some(p_score) => self.describe_inference(found, p_score, &mut written),
            None => written.say("No network was scored."),
        }
        written.say(format_args!("The report is {}.", report.display()));
        Ok(written)
    }

    fn describe_inference(&self, found: &Inference, p_score: f64, written: &mut Written) {
        let standing =
            if found.complete { "Every network is accounted for" } else { "Not every network was tried" };
        written.say(format_args!(
            "{standing}. The best p-score is {p_score:.4}, reached by {}; {} listed in {}.",
            brief(&found.count),
            found.models.len(),
            self.out.join("models.csv").display()
        ));
        let names = found.models.names();
        if found.has_frequencies() {
            let by_species = found.frequencies.chunk_by(|a, b| a.species == b.species);
            let rows = by_species.filter(|rules| rules.len() > 1 || rules[0].rule.is_some()).take(SHOWN).map(
                |rules| {
                    let tied = rules.iter().take_while(|one| one.frequency == rules[0].frequency);
                    let first = tied.min_by_key(|one| one.reversed.len()).unwrap_or(&rules[0]);
                    let (species, rule) = (names.name(first.species), shown(first.rule.as_ref(), names));
                    vec![species.into(), rules.len().to_string(), rule, format!("{:.3}", rules[0].frequency)]
                },
            );
            written.table(&["species", "rules", "most frequent", "frequency"], rows);
        } else {
            let rules = found.first_rules().filter(|one| one.rule.is_some()).take(SHOWN);
            let rows = rules.map(|one| vec![names.name(one.species).into(), shown(one.rule.as_ref(), names)]);
            written.table(&["species", "rule in the first network"], rows);
        }
    }
}
