//! The files of `control`, and what is said of them.

use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use super::folder::Folder;
use super::words::Written;
use crate::control::{self, Aim, Allowed, ControlOptions, Ranked, Ranking, Scenarios, Setting};
use crate::ensemble::Ensemble;
use crate::formats::experiments::strategies;
use crate::formats::results::fitted::read_unpredicted;
use crate::model::{Family, Names, Setup};
use crate::words::{counted, list, percent};

/// How many strategies are printed.
const SHOWN: usize = 10;

/// The results in the `control.json` of a family.
#[derive(Serialize)]
struct ExactSummary {
    networks: String,
    scenarios: usize,
    strategies: usize,
    size: Option<usize>,
    complete: bool,
}

/// The results in the `control.json` of an ensemble.
#[derive(Serialize)]
struct RankingSummary {
    ensemble: usize,
    scenarios: usize,
    goals: usize,
    strategies: usize,
    probability: Option<f64>,
    untreated_probability: f64,
    untreated_missed: f64,
    exhaustive_size: usize,
    complete: bool,
}

impl Folder {
    /// Finds and saves every minimal strategy that reaches the goals in all of `family`, which is from the file `source`.
    pub fn save_strategies(
        &mut self,
        source: &Path,
        family: &Family,
        setup: Option<Setup>,
        scenarios: &Scenarios,
        allowed: &Allowed,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        let (names, has_setup) = (family.catalog.names(), setup.is_some());
        let interventions = self.interventions(names, scenarios, allowed)?;
        let asked = ControlOptions { interventions, max_size: allowed.max_size, setup };
        let outcome =
            control::control(family, &scenarios.rows, &asked, &self.context).map_err(|partial| {
                io::Error::other(format!(
                    "{}: {partial}; give the whole family, as `learn` lists it in networks.csv",
                    source.display()
                ))
            })?;
        let (found, complete) = (outcome.value(), outcome.is_proved());

        let mut output = self.output("control");
        output.write("strategies.csv", |out| strategies::write(out, names, found, &scenarios.goals))?;
        output.write("stats-strategies.csv", |out| strategies::write_statistics(out, names, found))?;
        let summary = ExactSummary {
            networks: family.networks().to_string(),
            scenarios: scenarios.rows.len(),
            strategies: found.len(),
            size: found.first().map(Vec::len),
            complete,
        };
        output.finish(self, options, summary)?;

        let mut written = Written::new(complete);
        match &found[..] {
            [] if complete => {
                let ways = [
                    (allowed.max_size.is_some(), "a larger $size"),
                    (!allowed.druggable.is_empty(), "more $druggable species"),
                    (!allowed.constraints, "$allow_constraints"),
                    (!allowed.goals, "$allow_goals"),
                    (!has_setup, "$setup (so that a species without a clause is off)"),
                    (true, "fewer scenarios or goals"),
                ];
                let ways = ways.iter().filter(|way| way.0).map(|way| way.1).format(", or ");
                written.say(
                    self.spelling
                        .spell(format_args!("No strategy reaches every goal in every network. Try {ways}.")),
                );
            }
            [] => {}
            [only] if only.is_empty() => written.say("Every network reaches every goal with nothing held."),
            _ => {
                written.say(format_args!(
                    "Minimal strategies that reach every goal in every network: {}",
                    found.len()
                ));
                let rows = found.iter().zip(1..).map(|(strategy, number)| cells(number, strategy, names));
                written.table(&["Strategy", "Hold on", "Hold off"], rows.take(SHOWN));
            }
        }
        written.say_all(ending(found.len(), complete));
        Ok(written)
    }

    /// Warns of the goals that the model in `folder` failed to predict when it was tested.
    pub fn warn_of_unpredicted(
        &mut self,
        folder: &Path,
        ensemble: &Ensemble,
        scenarios: &Scenarios,
    ) -> io::Result<()> {
        let path = folder.join("accuracy.csv");
        let unpredicted =
            path.is_file().then(|| self.open(&path, read_unpredicted)).transpose()?.unwrap_or_default();
        let goals = scenarios.rows.iter().flat_map(|scenario| &scenario.goals).map(|goal| goal.species);
        let labels =
            goals.unique().filter_map(|goal| Some(&ensemble.labels().readouts[ensemble.readout(goal)?]));
        let labels = list(labels.filter(|label| unpredicted.contains(label)));
        if !labels.is_empty() {
            self.warn(format_args!("the model predicts these goals no better than their mean, so do not rely on it for them: {labels}"));
        }
        Ok(())
    }

    /// Ranks strategies by their probability of reaching the goal in `ensemble`, and saves them.
    pub fn save_ranking(
        &mut self,
        ensemble: &Ensemble,
        scenarios: &Scenarios,
        aim: Aim,
        allowed: &Allowed,
        options: &impl Serialize,
    ) -> io::Result<Written> {
        if scenarios.rows.is_empty() {
            return Err(io::Error::other(
                "there is no goal: in the conditions that both models have the cues for, the other is sure of no readout that both measured",
            ));
        }
        let names = ensemble.names();
        let interventions = self.interventions(names, scenarios, allowed)?;
        let ranking =
            control::rank(ensemble, &scenarios.rows, aim, &interventions, allowed.max_size, &self.context);
        let ranking = ranking.map_err(io::Error::other)?;

        let mut output = self.output("control");
        output.write("strategies.csv", |out| {
            strategies::write_ranked(out, names, &ranking.strategies, &scenarios.goals)
        })?;
        let summary = RankingSummary {
            ensemble: ensemble.size(),
            scenarios: scenarios.rows.len(),
            goals: ranking.goals,
            strategies: ranking.strategies.len(),
            probability: ranking.strategies.first().map(|best| best.probability),
            untreated_probability: ranking.untreated.probability,
            untreated_missed: ranking.untreated.missed,
            exhaustive_size: ranking.exhaustive_size,
            complete: ranking.complete,
        };
        output.finish(self, options, summary)?;
        Ok(tell(&ranking, aim, names))
    }

    /// The settings that are `allowed`, with a warning of those that were named and are barred.
    fn interventions(
        &mut self,
        names: &Names,
        scenarios: &Scenarios,
        allowed: &Allowed,
    ) -> io::Result<Vec<Setting>> {
        let mut settings = allowed.druggable(names).map_err(|unknown| {
            let setting = self.spelling.spell("$druggable");
            io::Error::other(format!(
                "{setting}: {unknown}; name species of the networks, as NAME, NAME=1 or NAME=-1"
            ))
        })?;
        for (barred, setting) in
            allowed.bar(&mut settings, scenarios).iter().zip(["$allow_constraints", "$allow_goals"])
        {
            let (barred, setting) = (
                barred.iter().map(|own| names.name(own.species)).unique().join(", "),
                self.spelling.spell(setting),
            );
            if !barred.is_empty() && !allowed.druggable.is_empty() {
                self.warn(format_args!(
                    "of the druggable species, these are used only with {setting}: {barred}"
                ));
            }
        }
        Ok(settings)
    }
}

/// The number of `strategy`, what it holds on, and what it holds off.
fn cells(number: usize, strategy: &[Setting], names: &Names) -> Vec<String> {
    let held = |on| strategy.iter().filter(|own| own.on == on).map(|own| names.name(own.species)).join(", ");
    vec![number.to_string(), held(true), held(false)]
}

fn ending(found: usize, complete: bool) -> impl Iterator<Item = String> {
    let more = (found > SHOWN).then(|| format!("The other {} are in strategies.csv.", found - SHOWN));
    more.into_iter()
        .chain((!complete).then(|| "The search was stopped, so strategies may be missing.".to_owned()))
}

fn tell(ranking: &Ranking, aim: Aim, names: &Names) -> Written {
    let Ranking { untreated, strategies, goals, exhaustive_size, max_size, complete } = ranking;
    let mut written = Written::new(*complete);
    written.say(match aim {
        Aim::Every => format!("With nothing held, the probability of reaching every goal is {}.", percent(untreated.probability)),
        Aim::Halve => format!(
            "With nothing held, the model differs from the other in {:.1} of {}, each a readout in a condition. The goal is to halve that.",
            untreated.missed,
            counted(goals, "state")
        ),
    });
    if strategies.is_empty() {
        written.say("No strategy that was tried does clearly better.");
    } else {
        if strategies[0].probability < 0.5 {
            written.say("No strategy that was tried is likely to reach the goal. These come nearest:");
        }
        let rows = strategies.iter().zip(1..).map(|(own, number)| {
            let untested = own.untested.iter().map(|setting| names.name(setting.species)).join(", ");
            [
                cells(number, &own.strategy, names),
                vec![percent(own.probability), format!("{:.1}", own.missed), untested],
            ]
            .concat()
        });
        written.table(
            &["Strategy", "Hold on", "Hold off", "Probability", "Goals missed", "Never tested"],
            rows.take(SHOWN),
        );
    }
    if strategies.first().is_some_and(|best| !best.untested.is_empty()) {
        written.say("The best strategy holds a species in a way that no sample did, so only the wiring speaks for it.");
        written.say(match strategies.iter().find_position(|own| own.untested.is_empty()) {
            Some((position, Ranked { strategy, probability, .. })) => {
                let held = strategy
                    .iter()
                    .map(|own| format!("{} {}", names.name(own.species), if own.on { "on" } else { "off" }));
                format!(
                    "The best with tested treatments alone is number {}: {} ({}).",
                    position + 1,
                    list(held),
                    percent(*probability)
                )
            }
            None => "None that was tried helps with tested treatments alone.".to_owned(),
        });
    }
    written.say_all(ending(strategies.len(), *complete));
    if *complete && exhaustive_size < max_size {
        written.say(format_args!("Strategies of more than {exhaustive_size} species were grown from the best smaller ones, so some may be missing."));
    }
    written
}
