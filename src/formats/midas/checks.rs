//! Refusing measurements that would be fitted wrongly, and warning of those that may be.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::matching::Known;
use super::{Against, Effect, Options, Sheet};
use crate::formats::Error;
use crate::model::Setup;
use crate::words::{LISTED, list};

/// Refuses or clips the values outside [0, 1].
pub(super) fn check_values(
    sheet: &mut Sheet,
    readouts: &[Vec<String>],
    options: &Options,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let mut clipped = 0;
    for sample in &mut sheet.samples {
        for (column, value) in
            sample.values.iter_mut().enumerate().filter(|(column, _)| !readouts[*column].is_empty())
        {
            let Some(value) = value.as_mut().filter(|value| !(0.0..=1.0).contains(*value)) else { continue };
            if !options.clip {
                return Err(Error::new(format_args!(
                    "`{}` is {value}, which is outside [0, 1]",
                    sheet.readouts[column]
                ))
                .line(sample.line)
                .remedy(
                    "scale raw values with `boolsieve normalize`, or use --clip if they only overshoot",
                ));
            }
            *value = value.clamp(0.0, 1.0);
            clipped += 1;
        }
    }
    warnings.extend((clipped > 0).then(|| format!("values clipped to [0, 1]: {clipped}")));
    Ok(())
}

/// Warns of names that match no species, and refuses those that would make the fit meaningless.
pub(super) fn check_names(
    sheet: &Sheet,
    effects: &[Vec<Effect>],
    readouts: &[Vec<String>],
    setup: &Setup,
    known: &Known<'_>,
    warnings: &mut Vec<String>,
) -> Result<(), Error> {
    let cues =
        [setup.stimuli(), setup.inhibitors(), setup.always_on()].into_iter().flatten().unique().collect_vec();
    let treated = effects.iter().flatten().map(|effect| &effect.species);
    let named: FxHashSet<_> = treated.chain(readouts.iter().flatten()).map(String::as_str).collect();
    let (is_prior, whose) = match known.against {
        Against::Nothing => return Ok(()),
        Against::Prior(_) => (true, "the prior"),
        Against::Catalog(_) => (false, "the networks"),
    };

    let unknown =
        sheet.treatments.iter().zip(effects).enumerate().flat_map(|(column, (treatment, effects))| {
            effects
                .iter()
                .filter(|effect| !known.has(&effect.species))
                .map(move |effect| (column, treatment, effect))
        });
    let suspects = unknown.filter_map(|(column, treatment, effect)| {
        sheet.samples.iter().find(|sample| sample.doses[column] > 0.0)?;
        // Networks lack the cues that no clause uses, so there only an idle input or inhibitor is suspicious.
        let species = known.overlapping(&effect.species).filter(|species| !named.contains(species));
        let species = species
            .filter(|species| is_prior || known.is_source(species) || setup.inhibitor(species).is_some())
            .min()?;
        Some(format!("`{treatment}` (is it `{species}`?)"))
    });
    let suspects = suspects.take(LISTED + 1).collect_vec();
    if !suspects.is_empty() {
        return Err(Error::new(format_args!(
            "treated rows would be fitted as untreated, since no species of {whose} matches {}",
            list(&suspects)
        ))
        .remedy("map each to its species with --aliases, or name it with --inert if it has no effect"));
    }

    for (kind, names, consequence) in [
        ("treatments", cues, "they have no effect"),
        ("readouts", setup.readouts().iter().collect(), "they are predicted as 0"),
    ] {
        let unknown = names.iter().filter(|name| !known.has(name)).collect_vec();
        let described =
            list(unknown.iter().map(|name| {
                std::fmt::from_fn(move |f| write!(f, "{name}{}", known.unknown(name).suggestion()))
            }));
        if names.is_empty() && is_prior {
            return Err(Error::new(format_args!("there are no {kind}"))
                .remedy("head them like TR:EGF, TR:MEKi and DV:ERK"));
        } else if unknown.len() == names.len() && is_prior {
            return Err(Error::new(format_args!("none of the {kind} is a species of {whose}: {described}"))
                .remedy("check that the files belong together, or map the names with --aliases"));
        } else if !unknown.is_empty() {
            warnings.push(format!("{kind} that are not in {whose}, so {consequence}: {described}"));
        }
    }
    Ok(())
}

/// A Boolean model knows only present and absent, so which doses count is for the user to say.
pub(super) fn check_doses(sheet: &Sheet, effects: &[Vec<Effect>]) -> Result<(), Error> {
    for (column, treatment) in
        sheet.treatments.iter().enumerate().filter(|(column, _)| !effects[*column].is_empty())
    {
        let mut treated = sheet.samples.iter().filter(|sample| sample.doses[column] > 0.0);
        let Some(first) = treated.next().map(|sample| sample.doses[column]) else { continue };
        if let Some(other) = treated.find(|sample| sample.doses[column] != first) {
            return Err(Error::new(format_args!("`{treatment}` has several doses, {first} and {}", other.doses[column]))
                .line(other.line)
                .remedy("keep the rows of one dose, count them all as present with --any-dose, or name it with --inert"));
        }
    }
    Ok(())
}
