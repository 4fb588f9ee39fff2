//! What to add to the setup: the species that would split the family most, if it could be measured
//! or inhibited. Networks that no experiment tells apart today can differ there.

use itertools::Itertools;

use crate::classify::classify;
use crate::lists::Lists;
use crate::model::{Family, Setup};
use crate::simulate::Cycle;
use crate::{Context, Outcome};

/// What a species would become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addition {
    /// It would be measured.
    Readout,
    /// It could be inhibited.
    Inhibitor,
}

/// One addition to the setup, and what it would resolve.
#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    /// The name of the species.
    pub species: String,
    /// Its new role.
    pub addition: Addition,
    /// How many behaviours the family would then have.
    pub behaviors: usize,
    /// How much more there would be to learn about the true network, in bits.
    pub information: f64,
}

/// Each addition that splits a behaviour of `networks`, from the most behaviours to the fewest.
pub fn suggest(
    networks: &Family,
    setup: &Setup,
    context: &Context,
) -> Result<Outcome<Vec<Suggestion>>, Cycle> {
    let inner = context.clone().silent();
    let split = |networks: &Family, setup: &Setup| -> Result<_, Cycle> {
        Ok(classify(networks, setup, &inner)?.proved().ok().map(|behaviors| {
            let total = behaviors.networks() as f64;
            let shares = behaviors.members.iter().map(|member| member.weight as f64 / total);
            let entropy: f64 = shares.filter(|&share| share > 0.0).map(|share| -share * share.log2()).sum();
            (behaviors.members.len(), entropy)
        }))
    };
    let Some(today) = split(networks, setup)? else { return Ok(Outcome::BestFound(Vec::new())) };

    let catalog = &networks.catalog;

    let regulated = networks
        .clauses_in_use()
        .into_iter()
        .map(|id| catalog.names().name(catalog[id].target))
        .ordered()
        .dedup();
    let regulated = regulated.collect_vec();
    let widen = |addition, species: &[&str]| {
        let [stimuli, mut inhibitors, mut readouts] =
            [setup.stimuli(), setup.inhibitors(), setup.readouts()].map(<[_]>::to_vec);
        let role = if addition == Addition::Readout { &mut readouts } else { &mut inhibitors };
        let new =
            species.iter().map(|&name| name.to_owned()).filter(|name| !role.contains(name)).collect_vec();
        role.extend(new);
        let wider = Setup::new(stimuli, inhibitors, readouts).expect("the names are distinct");
        wider.with_always_on(setup.always_on().to_vec())
    };
    // Networks that agree on every species stay together whichever is measured, and are far fewer.
    let Ok(measurable) = classify(networks, &widen(Addition::Readout, &regulated), &inner)?.proved() else {
        return Ok(Outcome::BestFound(Vec::new()));
    };
    let trials = regulated.iter().copied().cartesian_product([Addition::Readout, Addition::Inhibitor]);
    let trials = trials
        .map(|(species, addition)| (species, addition, widen(addition, &[species])))
        .filter(|trial| trial.2 != *setup);
    let results = context.map(trials, |(species, addition, wider)| {
        context.report("suggesting", format_args!("{species}"));
        let networks = if addition == Addition::Readout { &measurable } else { networks };
        Ok(split(networks, &wider)?.map(|(behaviors, entropy)| Suggestion {
            species: species.to_owned(),
            addition,
            behaviors,
            information: entropy - today.1,
        }))
    });
    let results: Vec<_> = results.into_iter().collect::<Result<_, Cycle>>()?;
    let finished = results.iter().all(Option::is_some);
    let splitting = results.into_iter().flatten().filter(|suggestion| suggestion.behaviors > today.0);
    let ranked = splitting
        .ordered_by(|a, b| b.behaviors.cmp(&a.behaviors).then(b.information.total_cmp(&a.information)));
    Ok(Outcome::new(ranked.collect(), finished))
}
