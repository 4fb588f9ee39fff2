//! The files that go to the bench and come back.

use anyhow::Result;
use boolsieve::formats::midas;
use boolsieve::formats::results::form::{Form, Purpose};
use boolsieve::model::{Perturbation, Setup};
use boolsieve::validation::disagreements;
use boolsieve::words::list;
use itertools::Itertools;
use serde_json::Value;

use super::round::Round;
use crate::inputs::Study;
use crate::output::Output;
use crate::session::Session;
use crate::summary::object;

/// A form, and the name that it was given.
pub struct Written<'a> {
    pub name: String,
    pub form: Form<'a>,
    setup: &'a Setup,
}

/// Writes the form for the round's proposal, under the first name that holds nothing of the user's.
pub fn write_form<'a>(
    session: &mut Session,
    output: &mut Output,
    round: &Round<'a>,
    nothing_added: bool,
) -> Result<Option<Written<'a>>> {
    let design = round.designs.as_ref().ok().and_then(|designs| designs.value().first());
    if design.is_none() && round.committee.is_empty() {
        return Ok(None);
    }
    let Study { dataset, time, measurements, .. } = round.study;
    let readouts = match design {
        Some(design) if round.committee.is_empty() => design.readouts().to_vec(),
        _ => (0..dataset.setup().readouts().len()).collect(),
    };
    let (form, mut text) = (Form::new(&round.proposed(), &round.committee, dataset, *time), Vec::new());
    form.write(&mut text, &readouts, measurements.cell_line.as_deref())?;

    let first = "next-experiments.csv".to_owned();
    let mut names =
        std::iter::once(first.clone()).chain((2..).map(|number| format!("next-experiments-{number}.csv")));
    let name = names.find(|name| output.can_replace(name, &text)).expect("a folder is finite");
    if name != first && nothing_added {
        let path = session.out.join(first);
        session.warn(format_args!(
            "{} has been edited and stays as it is; its values count only with --add",
            path.display()
        ));
    }
    output.write(&name, |out| out.write_all(&text))?;
    Ok(Some(Written { name, form, setup: dataset.setup() }))
}

impl Written<'_> {
    pub fn results(&self) -> Value {
        object!({ "file": self.name, "rows": self.form.rows().iter().map(|(purpose, _)| purpose).collect_vec() })
    }

    pub fn describe(&self, session: &Session) -> String {
        let rows =
            self.form.rows().iter().dedup_by(|a, b| a.0 == b.0).map(
                |(purpose, perturbation)| match purpose {
                    Purpose::Proposed => "the proposal".to_owned(),
                    Purpose::Committee => "the experiments for better predictions".to_owned(),
                    Purpose::Untreated => "an untreated control".to_owned(),
                    Purpose::InhibitorAlone => "each inhibitor alone".to_owned(),
                    Purpose::Bridge => {
                        format!("a bridge to the earlier data ({})", treatment(self.setup, perturbation))
                    }
                    Purpose::TimeZero => "time 0".to_owned(),
                },
            );
        let path = session.out.join(&self.name);
        format!(
            "{0} has rows for {1}.\nFill it in on the scale of the data, and run again with `--add {0}`.",
            path.display(),
            rows.format(", ")
        )
    }
}

fn treatment(setup: &Setup, perturbation: &Perturbation) -> String {
    let names = perturbation.present().map(|cue| midas::Treatment::of(setup, cue).name).join(" + ");
    if names.is_empty() { "no treatment".to_owned() } else { names }
}

/// Names the disagreements between replicates that the added files bring.
pub fn warn_of_bridges(session: &mut Session, study: &Study) -> Result<()> {
    let setup = study.dataset.setup();
    let first = study.measurements.at(Some(study.time))?.project(setup);
    let known = disagreements(&first).into_iter().map(|old| (old.perturbation, old.readout));
    let known: std::collections::HashSet<_> = known.collect();
    let mut added = disagreements(&study.dataset);
    added.retain(|new| !known.contains(&(new.perturbation, new.readout)));
    if !added.is_empty() {
        let described = added.iter().map(|one| {
            format!(
                "{} with {} ({} and {})",
                one.readout,
                treatment(setup, one.perturbation),
                one.low,
                one.high
            )
        });
        session.warn(format_args!(
            "a bridge or repeat in the added data disagrees with another run of the same experiment: {}; check that \
             the batches are on one scale, and the rows in order",
            list(described)
        ));
    }
    Ok(())
}
