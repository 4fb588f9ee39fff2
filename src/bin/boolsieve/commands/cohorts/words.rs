//! What `cohorts` prints.

use boolsieve::Outcome;
use boolsieve::campaign::cohorts::{Cohorts, Contrast, Sharing};
use boolsieve::words::list;
use itertools::Itertools;

use crate::session::Session;

const SHOWN: usize = 5;

/// Says what weakens the comparison.
pub fn warn(cohorts: &Cohorts, names: &[String], compared_all: bool, session: &mut Session) {
    let setup = &cohorts.setup;
    let cues = setup.cues().filter(|cue| !cohorts.common_cues[cue.index()]).map(|cue| setup.cue_name(cue));
    let readouts = setup.readouts().iter().zip(&cohorts.common_readouts).filter(|(_, common)| !**common);
    let uncommon = cues.chain(readouts.map(|(name, _)| name.as_str())).unique().collect_vec();
    if !uncommon.is_empty() {
        session.warn(format_args!(
            "not applied or measured in every cohort, so left out of the differences, though they can make a clause specific: {}",
            list(uncommon)
        ));
    }
    let stopped = cohorts.cohorts.iter().zip(names).filter(|(cohort, _)| !cohort.complete);
    let stopped = stopped.map(|(_, name)| name.as_str()).collect_vec();
    if !stopped.is_empty() {
        session.warn(format_args!(
            "learning was stopped, so better networks, or more, may exist for: {}",
            list(stopped)
        ));
    }
    if !compared_all {
        session.warn("not every perturbation was tried; the families may differ more under others");
    }
}

pub fn describe(cohorts: &Cohorts, names: &[String], contrasts: &Outcome<Vec<Contrast>>, session: &Session) {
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
    session.terminal.table(&["cohort", "MSE", "size", "networks", "behaviours", "specific clauses"], rows);
    let shared = clause_list(with(Sharing::Shared).map(|id| cohorts.catalog.name(id)).collect());
    session.say(format_args!("\nClauses that every family has: {shared}"));

    if !contrasts.value().is_empty() {
        session.say("\nThe families differ most under:");
        let setup = &cohorts.setup;
        let rows = contrasts.value().iter().take(SHOWN).map(|contrast| {
            let [added, inhibited] = setup.describe(&contrast.perturbation, ", ");
            let readouts =
                setup.readouts().iter().zip(&contrast.differences).filter(|(_, part)| **part > 0.0);
            let readouts = readouts.sorted_by(|a, b| b.1.total_cmp(a.1)).map(|(name, _)| name.as_str());
            vec![added, inhibited, format!("{:.2}", contrast.difference), list(readouts)]
        });
        session.terminal.table(&["stimuli", "inhibitors", "difference", "readouts"], rows);
    } else if contrasts.is_proved() {
        session.say(
            "\nThe families predict the same under every perturbation within --stimuli and --inhibitors.",
        );
    }
    session.say(format_args!("\nThe tables are in {}.", session.out.display()));
}

fn clause_list(names: Vec<String>) -> String {
    if names.is_empty() { "none".to_owned() } else { list(names.iter().map(String::as_str)) }
}
