//! Reading species and transitions.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::math::Math;
use super::xml::Element;
use crate::Context;
use crate::formats::spelling::Namespace;
use crate::formats::table::{check_name, decode, watched};
use crate::formats::{Error, limits};
use crate::model::feedback::{Model, Rule, Start};
use crate::model::{Edge, Sign, Species};
use crate::words::list;

/// Reads a Boolean model. A species goes by its `name`, or by its `id` if another has that name too.
pub fn read(bytes: &[u8]) -> Result<Model, Error> {
    parse(bytes, &Context::default(), &mut Vec::new())?.into_model()
}

/// What a file holds. A transition with inputs but no function makes it a prior, and no model.
#[derive(Default)]
pub(in crate::formats) struct Document {
    pub model: Model,
    /// The inputs of such transitions.
    pub edges: Vec<Edge>,
    /// Points at the first of them.
    incomplete: Option<Error>,
}

impl Document {
    pub fn into_model(self) -> Result<Model, Error> {
        self.incomplete.map_or(Ok(self.model), Err)
    }

    fn add_edges(&mut self, input: &Element, source: Species, target: Species) -> Result<(), Error> {
        self.incomplete.get_or_insert_with(|| {
            input
                .error("the transition has inputs but no function")
                .remedy("give it function terms, or use the file as a prior")
        });
        let signs = match input.attribute("sign") {
            Some("positive") => &[Sign::Positive][..],
            Some("negative") => &[Sign::Negative],
            _ => &[Sign::Positive, Sign::Negative],
        };
        self.edges.extend(signs.iter().map(|&sign| Edge { source, target, sign }));
        limits::EDGES.check(self.edges.len())
    }
}

pub(in crate::formats) fn parse(
    bytes: &[u8],
    context: &Context,
    warnings: &mut Vec<String>,
) -> Result<Document, Error> {
    let (root, mut document) = (Element::parse(&decode(bytes)?, context)?, Document::default());
    let species = read_species(&root, &mut document.model, warnings)?;
    let mut math = Math { species, thresholds: FxHashMap::default(), terms: 0 };
    // CellNOptR writes a transition for each AND gate, so a species is the OR of all that it has.
    let mut functions = vec![Vec::new(); document.model.names().len()];
    for transition in watched(context, root.all("transition")) {
        let transition = transition?;
        let inputs = transition.all("input");
        let threshold = |input: &Element| input.attribute("thresholdlevel")?.parse().ok();
        math.thresholds
            .extend(inputs.iter().filter_map(|input| Some((input.attribute("id")?, threshold(input)?))));
        let sources: Vec<_> = inputs.iter().map(|input| linked(input, "none", &math)).try_collect()?;

        for output in transition.all("output") {
            let target = linked(output, "assignmentLevel", &math)?;
            match function(transition, &mut math)? {
                Some(rule) => functions[target.index()].push(rule),
                None => inputs
                    .iter()
                    .zip(&sources)
                    .try_for_each(|(input, &source)| document.add_edges(input, source, target))?,
            }
        }
    }
    for (target, functions) in document.model.names().species().zip(functions) {
        let rule = (!functions.is_empty()).then(|| Rule::any(functions));
        // Some tools write an input as its own regulator.
        document.model.set_rule(target, rule.filter(|rule| *rule != Rule::Species(target)));
    }
    Ok(document)
}

/// Adds the species to `model`, and gives them by `id`.
fn read_species<'a>(
    root: &'a Element,
    model: &mut Model,
    warnings: &mut Vec<String>,
) -> Result<FxHashMap<&'a str, Species>, Error> {
    let elements = root.all("qualitativespecies");
    if elements.is_empty() {
        return Err(Error::new("there is no qualitativeSpecies")
            .remedy("export the model as SBML-qual, not as SBML with reactions"));
    }
    let name =
        |element: &'a Element| element.attribute("name").or(element.attribute("id")).unwrap_or_default();
    let uses = elements.iter().map(|element| name(element)).counts();
    let mut namespace = Namespace::new(uses.iter().filter(|(_, uses)| **uses == 1).map(|(name, _)| *name));
    let (mut by_id, mut renamed) = (FxHashMap::default(), Vec::new());
    for element in elements {
        let id = element.attribute("id").filter(|id| !by_id.contains_key(id));
        let id = id.ok_or_else(|| element.error("the species has no id of its own").remedy("give it one"))?;
        let stated = name(element);
        let name = if uses[stated] == 1 { stated.to_owned() } else { namespace.fresh(id) };
        check_name(&name).map_err(|error| element.locate(error))?;
        renamed.extend((name != stated).then(|| format!("`{stated}` as {name}")));
        level(element, "maxlevel")?;
        let species = model.add_species(&name);
        if let Some(on) = level(element, "initiallevel")? {
            model.add_start(Start { species: vec![species], value: Rule::Constant(on) });
        }
        by_id.insert(id, species);
    }
    if !renamed.is_empty() {
        warnings.push(format!("species that share a name go by their ids: {}", list(renamed)));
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

/// The rule of a transition, if it has a function. Terms of different levels never hold together, so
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
        // CellNOptR gives an input a transition too, with an empty condition.
        if condition.name == "apply" && condition.children.is_empty() {
            return Ok(None);
        }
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
