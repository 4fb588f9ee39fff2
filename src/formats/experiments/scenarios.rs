//! Scenarios: a row for each, with held values under `SC:` and goals under `SG:`.

use itertools::Itertools;

use crate::control::{Scenario, Scenarios, Setting};
use crate::ensemble::Ensemble;
use crate::formats::Error;
use crate::formats::table::{Row, Table, strip_prefix};
use crate::model::{Family, Names, Setup, Species};

/// Reads scenarios about the species of `family`. A cue of `setup` that it lacks has no effect.
pub fn read(bytes: &[u8], family: &Family, setup: Option<&Setup>) -> Result<Scenarios, Error> {
    let mentioned = family.catalog.mentioned(family.clauses_in_use());
    read_among(bytes, family.catalog.names(), |species| mentioned[species.index()], setup)
}

/// Reads scenarios about the species of `ensemble`.
pub fn read_for(bytes: &[u8], ensemble: &Ensemble) -> Result<Scenarios, Error> {
    read_among(bytes, ensemble.names(), |_| true, None)
}

fn read_among(
    bytes: &[u8],
    names: &Names,
    is_mentioned: impl Fn(Species) -> bool,
    setup: Option<&Setup>,
) -> Result<Scenarios, Error> {
    let layout = "scenarios have columns such as SC:EGF for held values and SG:ERK for goals";
    let table = Table::read(bytes, |cell| strip_prefix(cell, "SG:").is_some())
        .map_err(|error| error.or_remedy(layout))?;

    let spelled = |name| {
        let alike = names.iter().filter(|other| other.eq_ignore_ascii_case(name));
        alike.exactly_one().unwrap_or(name)
    };
    let is_known = |heading| ["SC:", "SG:"].iter().any(|prefix| strip_prefix(heading, prefix).is_some());
    for (column, heading) in table.header().enumerate() {
        if !is_known(heading) && (heading.contains(':') || names.get(heading).is_some()) {
            return Err(table
                .error(column, format_args!("`{heading}` is neither held nor a goal"))
                .remedy(layout));
        }
    }

    let mut scenarios = Scenarios {
        rows: vec![Scenario::default(); table.rows().len()],
        constrained: Vec::new(),
        goals: Vec::new(),
    };
    for (prefix, is_goal) in [("SC:", false), ("SG:", true)] {
        if let Some((column, name)) = table.prefixed(prefix).duplicates_by(|(_, name)| spelled(name)).next() {
            return Err(table
                .error(column, format_args!("there are two columns `{prefix}{name}`"))
                .remedy("remove one"));
        }
        for (column, name) in table.prefixed(prefix) {
            let values: Vec<_> = table.rows().map(|row| value(row, column)).try_collect()?;
            let is_used = values.iter().any(Option::is_some);
            let is_cue = setup.is_some_and(|setup| setup.cues().any(|cue| setup.cue_name(cue) == name));
            let species = match names.resolve(spelled(name)) {
                Ok(species) if is_goal && is_used && !is_mentioned(species) => {
                    return Err(table
                        .error(column, format_args!("no network mentions the goal `{name}`"))
                        .remedy("remove the column"));
                }
                Ok(species) => species,
                Err(unknown) if is_used && (is_goal || !is_cue) => {
                    let cause = format!("no network mentions `{name}`{}", unknown.suggestion());
                    return Err(table.error(column, cause).remedy("correct the name, or remove the column"));
                }
                Err(_) => continue,
            };
            if is_goal { &mut scenarios.goals } else { &mut scenarios.constrained }.push(species);
            for (scenario, value) in scenarios.rows.iter_mut().zip(values) {
                if is_goal { &mut scenario.goals } else { &mut scenario.held }
                    .extend(value.map(|on| Setting { species, on }));
            }
        }
    }
    if scenarios.rows.iter().all(|scenario| scenario.goals.is_empty()) {
        return Err(Error::new("no scenario has a goal").remedy("write 1 or -1 under an SG: heading"));
    }
    Ok(scenarios)
}

fn value(row: Row<'_>, column: usize) -> Result<Option<bool>, Error> {
    match row.number(column)?.unwrap_or(0.0) {
        0.0 => Ok(None),
        1.0 => Ok(Some(true)),
        -1.0 => Ok(Some(false)),
        other => Err(row
            .error(column, format_args!("a value cannot be {other}"))
            .remedy("write 1 for on, -1 for off, and 0 or nothing for neither")),
    }
}
