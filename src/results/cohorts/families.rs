//! Saving a comparison of families.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::tables;
use crate::Outcome;
use crate::cohorts::{Cohorts, Contrast, Sharing};
use crate::design::CueLimits;
use crate::formats::{results::families::write_behaviors, setup};
use crate::results::{Folder, Written};
use crate::words::list;

const SHOWN: usize = 5;

/// The results in `cohorts.json`.
#[derive(Serialize)]
struct CohortSummary<'a> {
    levels: &'static str,
    cohorts: &'a [String],
    shared: usize,
    partial: usize,
    specific: usize,
    difference: f64,
    optimal: bool,
    complete: bool,
}

impl Folder {
    /// Saves `cohorts` under `names`, with the `top` perturbations within `limits` that set them apart.
    pub fn save_cohorts(
        &mut self,
        cohorts: &Cohorts,
        names: &[String],
        limits: CueLimits,
        top: usize,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        // The families may have taken hours, so they are written even if they cannot be compared.
        let contrasts = cohorts.contrasts(limits, top, &self.context.with_grace()).unwrap_or_else(|error| {
            self.warn(self.spelling.with_remedy(&error));
            Outcome::BestFound(Vec::new())
        });
        warn(cohorts, names, &contrasts, self);

        let (mut output, complete) = (self.output("cohorts"), cohorts.is_complete() && contrasts.is_proved());
        output.write("cohorts.csv", |out| tables::write(out, cohorts, names))?;
        output.write("cohort-clauses.csv", |out| tables::write_clauses(out, cohorts, names))?;
        output.write("cohort-differences.csv", |out| {
            tables::write_contrasts(out, cohorts, names, contrasts.value())
        })?;
        for cohort in &cohorts.cohorts {
            let folder = format!("cohort-{}", cohort.index + 1);
            output.write(&format!("{folder}/setup.json"), |out| setup::write(out, &cohorts.setup))?;
            output.write(&format!("{folder}/behaviors.csv"), |out| {
                write_behaviors(out, &cohorts.behaviors(cohort), None)
            })?;
        }
        let clauses = cohorts.clauses();
        let [shared, partial, specific] = [Sharing::Shared, Sharing::Partial, Sharing::Specific]
            .map(|sharing| clauses.iter().filter(|clause| clause.1 == sharing).count());
        let difference = contrasts.value().first().map_or(0.0, |own| own.difference);
        let optimal = cohorts.cohorts.iter().all(|cohort| cohort.optimal);
        output.finish(
            self,
            options,
            CohortSummary {
                levels: "binary",
                cohorts: names,
                shared,
                partial,
                specific,
                difference,
                optimal,
                complete,
            },
        )?;
        let mut written = Written::new(complete);
        tell(cohorts, names, &contrasts, self, &mut written);
        Ok(written)
    }
}

/// Says what weakens the comparison.
fn warn(cohorts: &Cohorts, names: &[String], contrasts: &Outcome<Vec<Contrast>>, folder: &mut Folder) {
    let setup = &cohorts.setup;
    let cues = setup.cues().filter(|cue| !cohorts.common_cues[cue.index()]).map(|cue| setup.cue_name(cue));
    let readouts = setup.readouts().iter().zip(&cohorts.common_readouts).filter(|(_, common)| !**common);
    let uncommon = cues.chain(readouts.map(|(name, _)| name.as_str())).unique().collect_vec();
    if !uncommon.is_empty() {
        folder.warn(format_args!(
            "not applied or measured in every cohort, so left out of the differences, though they can make a clause specific: {}",
            list(uncommon)
        ));
    }
    let stopped = cohorts.cohorts.iter().zip(names).filter(|(cohort, _)| !cohort.complete);
    let stopped = stopped.map(|(_, name)| name.as_str()).collect_vec();
    if !stopped.is_empty() {
        folder.warn(format_args!(
            "learning was stopped, so better networks, or more, may exist for: {}",
            list(stopped)
        ));
    }
    if !contrasts.is_proved() {
        folder.warn("not every perturbation was tried; the families may differ more under others");
    }
}

fn tell(
    cohorts: &Cohorts,
    names: &[String],
    contrasts: &Outcome<Vec<Contrast>>,
    folder: &Folder,
    written: &mut Written,
) {
    let clauses = cohorts.clauses();
    let with = |sharing| clauses.iter().filter(move |clause| clause.1 == sharing).map(|clause| clause.0);
    let rows = cohorts.cohorts.iter().zip(names).map(|(cohort, name)| {
        let specific = with(Sharing::Specific).filter(|id| cohort.frequencies.contains_key(&id.index()));
        vec![
            name.clone(),
            format!("{:.4}", cohort.mse),
            cohort.size.to_string(),
            cohort.networks.to_string(),
            cohort.behaviors.len().to_string(),
            clause_list(specific.map(|id| cohorts.catalog.name(id)).collect()),
        ]
    });
    written.table(&["cohort", "MSE", "size", "networks", "behaviours", "specific clauses"], rows);
    let shared = clause_list(with(Sharing::Shared).map(|id| cohorts.catalog.name(id)).collect());
    written.say(format_args!("\nClauses that every family has: {shared}"));

    if !contrasts.value().is_empty() {
        written.say("\nThe families differ most under:");
        let setup = &cohorts.setup;
        let rows = contrasts.value().iter().take(SHOWN).map(|contrast| {
            let [added, inhibited] = setup.describe(&contrast.perturbation, ", ");
            let readouts =
                setup.readouts().iter().zip(&contrast.differences).filter(|(_, part)| **part > 0.0);
            let readouts = readouts.sorted_by(|a, b| b.1.total_cmp(a.1)).map(|(name, _)| name.as_str());
            vec![added, inhibited, format!("{:.2}", contrast.difference), list(readouts)]
        });
        written.table(&["stimuli", "inhibitors", "difference", "readouts"], rows);
    } else if contrasts.is_proved() {
        written.say(folder.spelling.spell(
            "\nThe families predict the same under every perturbation within $stimuli and $inhibitors.",
        ));
    }
    written.say(format_args!("\nThe tables are in {}.", folder.out.display()));
}

fn clause_list(names: Vec<String>) -> String {
    if names.is_empty() { "none".to_owned() } else { list(names.iter().map(String::as_str)) }
}
