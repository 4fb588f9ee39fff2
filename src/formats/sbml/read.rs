//! Reading species and transitions.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::math::Math;
use super::xml::Element;
use crate::formats::table::{decode, strip_prefix};
use crate::formats::{Error, limits};
use crate::model::feedback::{Model, Rule, Start};
use crate::model::{Prior, Sign, Species};

/// Whether a file starts as XML does.
pub(crate) fn is_sbml(bytes: &[u8]) -> bool {
    let starts = ["<?xml", "<!", "<sbml", "<html"];
    decode(bytes)
        .is_ok_and(|text| starts.iter().any(|start| strip_prefix(text.trim_start(), start).is_some()))
}

/// Reads a Boolean model. Species go by their `name` if no two then share one, and else by their `id`.
pub fn read(bytes: &[u8]) -> Result<Model, Error> {
    parse(bytes, &mut |transition, _, _| {
        Err(transition
            .error("the transition has inputs but no function")
            .remedy("give it function terms, or use the file as a prior"))
    })
}

/// Reads the signed regulations of a model. A transition needs no function for that, only inputs.
pub fn read_prior(bytes: &[u8]) -> Result<Prior, Error> {
    let mut declared = Vec::new();
    let model = parse(bytes, &mut |input, source, target| {
        let signs = match input.attribute("sign") {
            Some("positive") => &[Sign::Positive][..],
            Some("negative") => &[Sign::Negative],
            _ => &[Sign::Positive, Sign::Negative],
        };
        declared.extend(signs.iter().map(|&sign| (source, sign, target)));
        limits::EDGES.check(declared.len())
    })?;
    let mut prior = model.to_prior();
    for (source, sign, target) in declared {
        prior.add_edge(model.names().name(source), sign, model.names().name(target));
    }
    Ok(prior)
}

/// Takes an `input` of a transition without a function, with its source and target.
type Unruled<'a> = dyn FnMut(&Element, Species, Species) -> Result<(), Error> + 'a;

fn parse(bytes: &[u8], unruled: &mut Unruled<'_>) -> Result<Model, Error> {
    let document = Element::parse(&decode(bytes)?)?;
    let mut model = Model::default();
    let species = read_species(&document, &mut model)?;
    let mut math = Math { species, thresholds: FxHashMap::default(), terms: 0 };
    let mut assigned = FxHashSet::default();
    for transition in document.all("transition") {
        let inputs = transition.all("input");
        let threshold = |input: &Element| input.attribute("thresholdlevel")?.parse().ok();
        math.thresholds
            .extend(inputs.iter().filter_map(|input| Some((input.attribute("id")?, threshold(input)?))));
        let sources: Vec<_> = inputs.iter().map(|input| linked(input, "none", &math)).try_collect()?;

        for output in transition.all("output") {
            let target = linked(output, "assignmentLevel", &math)?;
            if !assigned.insert(target) {
                let cause = format!("`{}` is the output of a second transition", model.names().name(target));
                return Err(output.error(cause).remedy("join the two into one"));
            }
            let rule = function(transition, &mut math)?;
            if rule.is_none() {
                inputs
                    .iter()
                    .zip(&sources)
                    .try_for_each(|(input, &source)| unruled(input, source, target))?;
            }
            // Some tools write an input as its own regulator.
            model.set_rule(target, rule.filter(|rule| *rule != Rule::Species(target)));
        }
    }
    Ok(model)
}

/// Adds the species to `model`, and gives them by `id`.
fn read_species<'a>(document: &'a Element, model: &mut Model) -> Result<FxHashMap<&'a str, Species>, Error> {
    let elements = document.all("qualitativespecies");
    if elements.is_empty() {
        return Err(Error::new("there is no qualitativeSpecies")
            .remedy("export the model as SBML-qual, not as SBML with reactions"));
    }
    let name = |element: &'a Element| element.attribute("name").or(element.attribute("id"));
    let by_name = elements.iter().map(|element| name(element)).all_unique();
    let mut by_id = FxHashMap::default();
    for element in elements {
        let id = element.attribute("id").filter(|id| !by_id.contains_key(id));
        let id = id.ok_or_else(|| element.error("the species has no id of its own").remedy("give it one"))?;
        let name = name(element).filter(|_| by_name).unwrap_or(id);
        limits::NAME_BYTES.check(name.len()).map_err(|error| element.locate(error))?;
        level(element, "maxlevel")?;
        let species = model.add_species(name);
        if let Some(on) = level(element, "initiallevel")? {
            model.add_start(Start { species: vec![species], value: Rule::Constant(on) });
        }
        by_id.insert(id, species);
    }
    Ok(by_id)
}

/// The species of an input or output, whose effect must be the one that logical models use.
fn linked(element: &Element, effect: &str, math: &Math<'_>) -> Result<Species, Error> {
    if let Some(other) =
        element.attribute("transitioneffect").filter(|other| !other.eq_ignore_ascii_case(effect))
    {
        return Err(element
            .error(format_args!("the effect `{other}` belongs to a Petri net"))
            .remedy(format_args!("a logical model has `{effect}` here")));
    }
    let id = element.attribute("qualitativespecies").unwrap_or_default();
    let species = math.species.get(id).copied();
    species.ok_or_else(|| {
        element
            .error(format_args!("the species `{id}` is not declared"))
            .remedy("declare it, or correct its spelling")
    })
}

/// The rule of a transition, if it has terms. Terms of different levels never hold together, so
/// only those that differ from the default matter.
fn function(transition: &Element, math: &mut Math<'_>) -> Result<Option<Rule>, Error> {
    let result = |term: &Element| {
        level(term, "resultlevel")?
            .ok_or_else(|| term.error("the term has no resultLevel").remedy("give it one"))
    };
    let terms = transition.all("functionterm");
    let default = match transition.all("defaultterm").first() {
        Some(term) => result(term)?,
        None if terms.is_empty() => return Ok(None),
        None => false,
    };
    let mut exceptions = Vec::new();
    for term in terms {
        let condition = term.all("math").into_iter().flat_map(|math| &math.children).exactly_one();
        let condition = condition
            .map_err(|_| term.error("the term has not one condition").remedy("give it one, in MathML"))?;
        let condition = math.rule(condition, 0)?;
        exceptions.extend((result(term)? != default).then_some(condition));
    }
    Ok(Some(if default { !Rule::any(exceptions) } else { Rule::any(exceptions) }))
}

fn level(element: &Element, attribute: &str) -> Result<Option<bool>, Error> {
    match element.attribute(attribute) {
        None => Ok(None),
        Some(level @ ("0" | "1")) => Ok(Some(level == "1")),
        Some(level) => Err(element
            .error(format_args!("the level {level} is not Boolean"))
            .remedy("make a multi-valued model Boolean first, as bioLQM's `-m booleanize` does")),
    }
}
