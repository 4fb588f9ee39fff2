//! The files of `score`: how networks fit data, and what no network of a prior can explain.

use std::io;

use itertools::Itertools;
use serde::Serialize;

use super::folder::Folder;
use super::words::{Spelling, Written};
use crate::Outcome;
use crate::formats::results::scores;
use crate::learn::edges::Unexplained;
use crate::model::{Dataset, Family, Setup};
use crate::score::{Assessment, Discretization, Fit};
use crate::simulate::Wiring;
use crate::validation::Gap;
use crate::words::{counted, grouped, list};

/// The most readouts in a table of the worst.
const SHOWN: usize = 5;

/// The results in `score.json`. The RSS, MSE and size are those of the best network.
#[derive(Serialize)]
struct ScoreSummary {
    weighted_mse: Option<f64>,
    networks: String,
    rss: Option<u64>,
    mse: Option<f64>,
    size: Option<usize>,
    best_boolean_mse: f64,
    measurements: usize,
    unexplained: Option<usize>,
    complete: bool,
}

impl Folder {
    /// Saves the `outcome` of scoring `family` on `dataset`, and the measurements that are `unexplained`.
    pub fn save_scores(
        &mut self,
        family: &Family,
        dataset: &Dataset,
        outcome: &Outcome<Assessment>,
        unexplained: Option<&Outcome<Vec<Unexplained>>>,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        warn_of_idle_regulators(self, family, dataset.setup());
        let (assessment, floor) =
            (outcome.value(), Fit::new(dataset, Discretization::default()).best_boolean_mse());
        let mut written = Written::new(outcome.is_proved() && unexplained.is_none_or(Outcome::is_proved));
        let mut output = self.output("score");
        output.write("scores.csv", |out| scores::write(out, family, &assessment.scores))?;
        output.write("residuals.csv", |out| scores::write_residuals(out, dataset, &assessment.residuals))?;
        output.write("residuals-by-readout.csv", |out| {
            scores::write_by_readout(out, dataset, &assessment.by_readout())
        })?;
        output.write("residuals-by-experiment.csv", |out| {
            scores::write_by_experiment(out, dataset, &assessment.by_experiment())
        })?;
        let networks: u128 =
            family.members[..assessment.scores.len()].iter().map(|member| member.weight).sum();
        tell(&mut written, assessment, networks, floor, dataset);
        if let Some(found) = unexplained {
            output.write("unexplained.csv", |out| scores::write_unexplained(out, dataset, found.value()))?;
            tell_unexplained(&mut written, self.spelling, found, dataset);
        }
        if !written.finished {
            written.say("Stopped early: the results cover only what was reached.");
        }
        let best = assessment.best().map(|index| assessment.scores[index]);
        let summary = ScoreSummary {
            weighted_mse: assessment.weighted_mse,
            networks: networks.to_string(),
            rss: best.map(|best| best.rss),
            mse: best.map(|best| best.mse),
            size: best.map(|best| best.size),
            best_boolean_mse: floor,
            measurements: dataset.measurements().count(),
            unexplained: unexplained.map(|found| found.value().len()),
            complete: family.complete && written.finished,
        };
        output.finish(self, options, summary).map(|()| written)
    }
}

/// Learned networks have none, so they suggest that the setup is not the one used for learning.
fn warn_of_idle_regulators(folder: &mut Folder, family: &Family, setup: &Setup) {
    let (catalog, wiring) = (&family.catalog, Wiring::new(&family.catalog, setup));
    let used = family.clauses_in_use().into_iter().map(|id| &catalog[id]).collect_vec();
    let mut is_driven = wiring.roles().iter().map(|role| role.is_held()).collect_vec();
    used.iter().for_each(|clause| is_driven[clause.target.index()] = true);
    let regulators = used.iter().flat_map(|clause| &clause.regulators).map(|regulator| regulator.species);
    let idle =
        regulators.filter(|species| !is_driven[species.index()]).map(|species| catalog.names().name(species));
    let idle = idle.sorted().dedup().collect_vec();
    if !idle.is_empty() {
        folder.warn(format_args!(
            "regulators that have no clause and are no stimuli, so they are off throughout: {}; name any that are \
             on with {}",
            list(idle), folder.spelling.spell("$always_on")
        ));
    }
}

fn tell(written: &mut Written, assessment: &Assessment, networks: u128, floor: f64, dataset: &Dataset) {
    let Some((row, weighted)) = assessment.best().zip(assessment.weighted_mse) else {
        return written.say("The file has no network to score; learn a family with a wider tolerance.");
    };
    let best = assessment.scores[row];
    written.say(format_args!(
        "Scored {} on {}. Their mean prediction has MSE {weighted:.6}.\n\
         The best is network {}, with MSE {:.6} (RSS {}) at size {}. No Boolean model at all can get below {floor:.6}.\n\
         The readouts that fit worst:",
        counted(networks, "network"),
        counted(assessment.residuals.len(), "measurement"),
        row + 1,
        best.mse,
        grouped(best.rss),
        best.size
    ));
    let worst = assessment.by_readout().into_iter().sorted_by(|a, b| b.mse.total_cmp(&a.mse)).take(SHOWN);
    let rows = worst.map(|misfit| {
        let name = dataset.setup().readouts()[misfit.index].clone();
        vec![name, format!("{:.4}", misfit.mse), format!("{:+.3}", misfit.mean_residual)]
    });
    written.table(&["Readout", "MSE", "Measured less predicted"], rows);
}

fn tell_unexplained(
    written: &mut Written,
    spelling: Spelling,
    found: &Outcome<Vec<Unexplained>>,
    dataset: &Dataset,
) {
    let gaps = found.value().iter().into_group_map_by(|one| Gap::of(one, dataset));
    for (gap, measurements) in gaps.into_iter().sorted_by_key(|(gap, _)| *gap) {
        let names = measurements.iter().map(|one| &dataset.setup().readouts()[one.readout]);
        let counts = names.sorted().dedup_with_count().sorted_by(|a, b| b.0.cmp(&a.0));
        let names = list(counts.map(|(count, name)| format!("{name} ({count})")));
        let count = counted(measurements.len(), "measurement");
        written.say(match gap {
            Gap::Edge => format!(
                "No network of the prior explains {count} (unexplained.csv), so edges may be missing upstream of: {names}."
            ),
            Gap::OwnInhibitor => format!(
                "No edge can explain {count} of a readout that is high under its own inhibitor: {names}. A drug can block \
                 a kinase and leave it phosphorylated. If so, leave those values blank, or put a species for its activity \
                 after it in the prior and point the inhibitor at that with {}.", spelling.spell("$aliases")
            ),
            Gap::OwnStimulus => format!(
                "No edge can explain {count} of a readout that is itself a stimulus or always on: {names}. To let it be \
                 regulated too, put a species for the treatment before it in the prior, and make that the stimulus."
            ),
        });
    }
    if found.value().is_empty() && found.is_proved() {
        written.say("Each measurement, taken alone, is explained by some network of the prior.");
    }
}
