//! The tables that compare cohorts.

use std::io;

use itertools::Itertools;

use crate::cohorts::{Cohorts, Comparison, Contrast, Difference};
use crate::ensemble::Fit;
use crate::formats::midas::Treatment;
use crate::formats::networks::clause_name;
use crate::formats::results::edges::interaction;
use crate::formats::table::Writer;

fn prefixed<'a>(prefix: &'a str, names: &'a [String]) -> impl Iterator<Item = String> {
    names.iter().map(move |name| format!("{prefix}:{name}"))
}

/// Writes `cohorts.csv`: each cohort's optimum and family, and its weighted MSE on each cohort's data.
pub fn write(out: impl io::Write, cohorts: &Cohorts, names: &[String]) -> io::Result<()> {
    let header = "cohort,name,experiments,rss,mse,size,networks,behaviors,optimal,complete".split(',');
    let mut table = Writer::new(out, header.map(str::to_owned).chain(prefixed("MSE", names)))?;
    for (cohort, name) in cohorts.cohorts.iter().zip(names) {
        table.number(cohort.index + 1)?;
        table.text(name)?;
        table.number(cohort.experiments)?;
        table.number(cohort.rss)?;
        table.decimals([Some(cohort.mse)])?;
        table.number(cohort.size)?;
        table.number(cohort.networks)?;
        table.number(cohort.behaviors.len())?;
        [cohort.optimal, cohort.complete].into_iter().try_for_each(|proved| table.flag(proved))?;
        table.decimals(cohort.weighted_mse.iter().copied())?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `cohort-clauses.csv`: each clause that occurs, who has it, and its frequency in each family.
pub fn write_clauses(out: impl io::Write, cohorts: &Cohorts, names: &[String]) -> io::Result<()> {
    let header = ["mapping", "sharing", "cohorts"].map(str::to_owned);
    let mut table = Writer::new(out, header.into_iter().chain(prefixed("FREQ", names)))?;
    for (id, sharing) in cohorts.clauses() {
        let frequencies = cohorts.cohorts.iter().map(|cohort| cohort.frequencies.get(&id.index()).copied());
        table.text(&clause_name(&cohorts.catalog, id))?;
        table.text(&sharing.to_string())?;
        table.text(
            &frequencies.clone().zip(names).filter_map(|(share, name)| share.and(Some(name))).join(";"),
        )?;
        table.decimals(frequencies.map(|share| share.or(Some(0.0))))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `cohort-differences.csv`: a row for each of `contrasts` and each cohort, with its mean predictions.
pub fn write_contrasts(
    out: impl io::Write,
    cohorts: &Cohorts,
    names: &[String],
    contrasts: &[Contrast],
) -> io::Result<()> {
    let setup = &cohorts.setup;
    let header = ["rank", "difference", "name"].map(str::to_owned).into_iter();
    let treatments = setup.cues().map(|cue| Treatment::of(setup, cue).to_string());
    let mut table = Writer::new(out, header.chain(treatments).chain(prefixed("AVG", setup.readouts())))?;
    for (contrast, rank) in contrasts.iter().zip(1..) {
        for (means, name) in contrast.predictions.iter().zip(names) {
            table.number(rank)?;
            table.decimals([Some(contrast.difference)])?;
            table.text(name)?;
            setup.cues().try_for_each(|cue| table.flag(contrast.perturbation.has(cue)))?;
            table.decimals(means.iter().copied().map(Some))?;
            table.end_row()?;
        }
    }
    table.finish()
}

/// Writes the `cohorts.csv` of ensembles: how well each predicts.
pub fn write_verdicts(
    out: impl io::Write,
    Comparison { names, groups, fits, .. }: &Comparison,
) -> io::Result<()> {
    let mut table =
        Writer::new(out, "cohort,name,group,conditions,verdict,held_out_mse,baseline_mse".split(','))?;
    for (&index, Fit { validation, .. }) in fits {
        table.number(index + 1)?;
        table.text(&names[index])?;
        table.text(groups.as_ref().and_then(|groups| groups.of(index)).unwrap_or_default())?;
        table.number(validation.conditions.len())?;
        table.text(&validation.verdict().to_string())?;
        table.optional(validation.overall.map(|overall| overall.held_out_mse as f32))?;
        table.optional(validation.overall.map(|overall| overall.baseline_mse as f32))?;
        table.end_row()?;
    }
    table.finish()
}

/// Writes `cohort-edges.csv`: each edge's tests, and its probability in each cohort and group.
pub fn write_differences(
    out: impl io::Write,
    Comparison { names, groups, .. }: &Comparison,
    differences: &[Difference],
) -> io::Result<()> {
    let header = "source,interaction,target,in_prior,p_value,differs"
        .split(',')
        .map(str::to_owned)
        .chain(prefixed("P", names));
    let of_groups = groups.iter().flat_map(|groups| {
        ["group_p_value", "groups_differ"]
            .map(str::to_owned)
            .into_iter()
            .chain(prefixed("GROUP", groups.names()))
    });
    let mut table = Writer::new(out, header.chain(of_groups))?;
    for own in differences {
        table.text(&own.edge.source)?;
        table.number(interaction(own.edge.sign))?;
        table.text(&own.edge.target)?;
        table.flag(own.in_prior)?;
        table.optional(own.p_value)?;
        table.flag(own.differs)?;
        table.decimals(own.probabilities.iter().copied().map(Some))?;
        if let Some(groups) = groups {
            table.optional(own.group_p_value)?;
            table.flag(own.groups_differ)?;
            table.decimals(groups.means(&own.probabilities).into_iter().map(Some))?;
        }
        table.end_row()?;
    }
    table.finish()
}
