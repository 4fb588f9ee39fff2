//! What a treatment does: to which species, and as a stimulus or as an inhibitor.
//!
//! A heading such as `TR:pi3ki` has two readings: a stimulus `pi3ki`, or an inhibitor of `pi3k`. The
//! user's word decides first (an alias, then the setup), then the heading's suffix, and then which of
//! the two names the prior has. If that leaves both, the file is refused.

use itertools::Itertools;

use super::aliases::column_name;
use super::matching::Known;
use super::{Against, Options, Role, Sheet, Treatment};
use crate::formats::{Error, Setting};
use crate::model::{Cue, Setup};

/// What a treatment does to one species.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Effect {
    /// The species, as the prior spells it if it has it.
    pub species: String,
    /// Whether it is added or inhibited.
    pub role: Role,
}

impl Effect {
    fn new(species: &str, role: Role) -> Self {
        Self { species: species.to_owned(), role }
    }

    /// The cue of `setup` that has this effect.
    pub(crate) fn cue(&self, setup: &Setup) -> Option<Cue> {
        match self.role {
            Role::Stimulus => setup.stimulus(&self.species),
            Role::Inhibitor => setup.inhibitor(&self.species),
        }
    }
}

impl Sheet {
    /// The effects of each treatment. A control or an inert treatment has none.
    pub fn effects(&self, options: &Options, against: Against<'_>) -> Result<Vec<Vec<Effect>>, Error> {
        effects(self, options, &Known::new(against, options.setup.as_ref()))
    }
}

pub(super) fn effects(
    sheet: &Sheet,
    options: &Options,
    known: &Known<'_>,
) -> Result<Vec<Vec<Effect>>, Error> {
    let inert = options.inert.iter().map(|name| column_name(name)).collect();
    let reader = Reader { sheet, options, known, inert };
    sheet.treatments.iter().map(|treatment| reader.effects(treatment)).collect()
}

struct Reader<'a> {
    sheet: &'a Sheet,
    options: &'a Options,
    known: &'a Known<'a>,
    inert: Vec<String>,
}

impl Reader<'_> {
    fn effects(&self, treatment: &Treatment) -> Result<Vec<Effect>, Error> {
        let name = &*treatment.name;
        let names_it = |own: &String| own.eq_ignore_ascii_case(name) || name.strip_suffix('i') == Some(own);
        if self.inert.iter().any(names_it) {
            return Ok(Vec::new());
        }
        let aliases = self.options.aliases.of(name);
        if !aliases.is_empty() {
            return aliases.iter().map(|alias| self.part(treatment, &alias.species, alias.role)).collect();
        }
        let role = self.listed_role(name).or(treatment.role);
        let whole = self.named(name, role)?;
        if self.known.has(&whole.species) {
            return Ok(vec![whole]);
        }
        if treatment.is_control() {
            return Ok(Vec::new());
        }
        // `EGFRi-Gefin` has the drug's name after that of its target.
        if let Some((head, _)) = name.split_once(['-', '_', ' ', '('])
            && head.ends_with('i')
            && self.listed_role(head) == Some(Role::Inhibitor)
            && !name.contains(['/', '+'])
        {
            return Ok(vec![self.named(head, Some(Role::Inhibitor))?]);
        }
        let parts = name.split(['/', '+']).map(str::trim).collect_vec();
        let is_known =
            |part: &&str| self.named(part, role).is_ok_and(|effect| self.known.has(&effect.species));
        if parts.len() > 1 && !parts.contains(&"") && parts.iter().any(is_known) {
            return parts.iter().map(|part| self.part(treatment, part, None)).collect();
        }
        Ok(vec![whole])
    }

    /// The role that the setup gives to `name`, or to the species that it would inhibit.
    fn listed_role(&self, name: &str) -> Option<Role> {
        let setup = self.options.setup.as_ref()?;
        let stem = name.strip_suffix(['i', 'I']).unwrap_or(name);
        let listed = |same: fn(&str, &str) -> bool| {
            let lists = |names: &[String], name| names.iter().any(|listed| same(listed, name));
            if lists(setup.stimuli(), name) || lists(setup.always_on(), name) {
                // A species may have both roles, and then the heading says which this column has.
                Some((!lists(setup.inhibitors(), name)).then_some(Role::Stimulus))
            } else {
                (lists(setup.inhibitors(), name) || lists(setup.inhibitors(), stem))
                    .then_some(Some(Role::Inhibitor))
            }
        };
        listed(|a, b| a == b).or_else(|| listed(str::eq_ignore_ascii_case)).flatten()
    }

    /// The effect of a treatment called `name`, whose `role` may be settled already.
    fn named(&self, name: &str, role: Option<Role>) -> Result<Effect, Error> {
        let stem = name.strip_suffix(['i', 'I']).map(str::trim_end);
        let stem = stem.filter(|stem| !stem.is_empty() && role != Some(Role::Stimulus));
        let inhibited = stem.map(|stem| self.known.find(stem)).transpose()?.flatten();
        let as_whole = |species| Effect::new(species, role.unwrap_or(Role::Stimulus));
        Ok(match (self.known.find(name)?, inhibited) {
            (Some(drug), Some(target)) if self.known.only_inhibits(drug.species, target.species) => {
                Effect::new(target.species, Role::Inhibitor)
            }
            // A capital I marks an inhibitor only in a header that was put into capitals.
            (Some(whole), Some(target))
                if whole.distance < target.distance || whole.distance == 0 && name.ends_with('I') =>
            {
                as_whole(whole.species)
            }
            (Some(whole), Some(target)) if whole.distance == target.distance && role.is_none() => {
                let cause =
                    format!("`TR:{name}` could add `{}` or inhibit `{}`", whole.species, target.species);
                return Err(Error::new(cause)
                    .remedy(format_args!(
                        "head it `TR:{name}:Stimuli` or `TR:{name}:Inhibitors`, or say which in a setup"
                    ))
                    .settled_by(&[Setting::Setup]));
            }
            (_, Some(target)) => Effect::new(target.species, Role::Inhibitor),
            (Some(whole), None) => as_whole(whole.species),
            (None, None) => match stem.filter(|_| name.ends_with('i')) {
                Some(stem) => Effect::new(stem, Role::Inhibitor),
                None => as_whole(name),
            },
        })
    }

    /// The effect of `treatment` on `name`: one of its aliases, or one of the names joined in it.
    fn part(&self, treatment: &Treatment, name: &str, role: Option<Role>) -> Result<Effect, Error> {
        let role = role.or_else(|| self.listed_role(name)).or_else(|| self.listed_role(&treatment.name));
        let role = role.or(treatment.role);
        let effect = self.named(name, role)?;
        if role.is_some() || effect.role == Role::Inhibitor {
            return Ok(effect);
        }
        // Nothing has stated the role. A species without regulators is off unless it is added, so
        // inhibiting it makes sense only beside a column that adds it.
        let species = &*effect.species;
        let added = self.sheet.treatments.iter().any(|other| other.name.eq_ignore_ascii_case(species));
        let is_regulated = self.known.has(species) && !matches!(self.known.against, Against::Nothing);
        let joined = treatment.name.contains(name) && treatment.name.contains(['/', '+']);
        let role = match (treatment.name.ends_with('i'), self.known.is_source(species)) {
            (true, true) if !added || joined => Role::Stimulus,
            (true, false) => Role::Inhibitor,
            (false, true) => Role::Stimulus,
            (false, false) if joined || !is_regulated => Role::Stimulus,
            _ => {
                return Err(Error::new(format_args!("`{treatment}` could add or inhibit `{species}`"))
                    .remedy("say which in the `role` column of the aliases, or in a setup")
                    .settled_by(&[Setting::Aliases, Setting::Setup]));
            }
        };
        Ok(Effect::new(species, role))
    }
}
