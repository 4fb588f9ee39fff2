//! The files of boolmore (Park et al. 2025): a table of observations, and a configuration in JSON.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::attractors::{Category, Observation, Observations};
use crate::formats::Error;
use crate::formats::table::{Layout, Row, Table, decode};
use crate::model::{Edge, Names, Sign, Species};
use crate::refine::Constraints;

const LAYOUT: &str = "a table of observations has the columns `ID`, `Score`, `Source`, `Perturbation`, `Observed node` and `Categorization`";

fn table(bytes: &[u8]) -> Result<Table, Error> {
    let is_heading =
        |cell: &str| ["categorization", "observed node"].iter().any(|name| cell.eq_ignore_ascii_case(name));
    Table::read_with(bytes, Layout { short_rows: true, ..Layout::default() }, is_heading)
}

/// Whether the file is a table of observations.
pub fn is_observations(bytes: &[u8]) -> bool {
    table(bytes).is_ok()
}

/// Reads observations of the species `names`. A row that starts with `#` is a comment.
pub fn read_observations(bytes: &[u8], names: &Names) -> Result<Observations, Error> {
    let table = table(bytes).map_err(|error| error.or_remedy(LAYOUT))?;
    let required = |name| table.required(name, LAYOUT);
    let (ids, weights) = (required("ID")?, required("Score")?);
    let (treatments, observed, categories) = (
        [required("Source")?, required("Perturbation")?],
        required("Observed node")?,
        required("Categorization")?,
    );
    let observation = |row: Row<'_>| {
        let mut held = Vec::new();
        for column in treatments {
            for text in row.text(column).split([',', ';']).map(str::trim).filter(|text| !text.is_empty()) {
                let (name, value) = treatment(text).ok_or_else(|| {
                    row.error(column, format_args!("`{text}` is no treatment"))
                        .remedy("write them as in `A=1, B=0` or `A CA, B KO`")
                })?;
                let species = species(row, column, name, names)?;
                if held.contains(&(species, !value)) {
                    return Err(row
                        .error(column, format_args!("`{name}` is held both on and off"))
                        .remedy("keep one"));
                } else if !held.contains(&(species, value)) {
                    held.push((species, value));
                }
            }
        }
        let weight = row.number(weights)?.filter(|&weight| weight >= 0.0).ok_or_else(|| {
            row.error(weights, format_args!("`{}` is no weight", row.text(weights)))
                .remedy("write a number from 0 up")
        })?;
        let text = row.text(categories);
        let category = Category::ALL
            .into_iter()
            .find(|one| one.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                row.error(categories, format_args!("`{text}` is no category"))
                    .remedy("write OFF, OFF/Some, Some, Some/ON or ON")
            })?;
        let species = species(row, observed, row.text(observed), names)?;
        Ok(Observation { id: row.text(ids).to_owned(), weight, held, species, category })
    };
    let rows = table.rows().filter(|row| !row.text(0).starts_with('#')).map(observation);
    Ok(Observations { rows: rows.collect::<Result<_, _>>()?, defaults: Vec::new() })
}

/// `A=1` or `A CA` holds A on, and `A=0` or `A KO` holds it off.
fn treatment(text: &str) -> Option<(&str, bool)> {
    let (name, value) = text.rsplit_once('=').or_else(|| text.rsplit_once(char::is_whitespace))?;
    match value.trim().to_uppercase().as_str() {
        "1" | "CA" => Some((name.trim(), true)),
        "0" | "KO" => Some((name.trim(), false)),
        _ => None,
    }
}

fn species(row: Row<'_>, column: usize, name: &str, names: &Names) -> Result<Species, Error> {
    names
        .resolve(name)
        .map_err(|unknown| row.error(column, unknown).remedy("write the name that the model has"))
}

/// What a configuration says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    /// For [`Observations::defaults`].
    pub defaults: Vec<(Species, bool)>,
    /// The constraints, and the pool of edges.
    pub constraints: Constraints,
}

/// An unknown key is refused, since a misspelled constraint would otherwise be lost.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Json {
    default_sources: BTreeMap<String, Bit>,
    constraints: JsonConstraints,
    edge_pool: Vec<(String, String, Bit)>,
    // These are for boolmore's own search.
    parameters: IgnoredAny,
    data: IgnoredAny,
    base: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct JsonConstraints {
    fixed: Vec<String>,
    regulate: BTreeMap<String, Vec<String>>,
    necessary: BTreeMap<String, Vec<String>>,
    group: BTreeMap<String, Vec<Vec<String>>>,
    possible_constant: Vec<String>,
}

/// 0 or 1, as a number or as text.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Value")]
struct Bit(bool);

impl TryFrom<serde_json::Value> for Bit {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        match value.to_string().trim_matches('"') {
            digit @ ("0" | "1") => Ok(Self(digit == "1")),
            _ => Err(format!("{value} is not 0 or 1")),
        }
    }
}

/// Reads a configuration for a model with the species `names`.
pub fn read_config(bytes: &[u8], names: &Names) -> Result<Config, Error> {
    let Json { default_sources, constraints: given, edge_pool, .. } =
        serde_json::from_str(&decode(bytes)?).map_err(Error::new)?;
    let one = |name: &String| {
        names.resolve(name).map_err(|unknown| Error::new(unknown).remedy("write the name that the model has"))
    };
    let all = |names: &[String]| names.iter().map(one).collect::<Result<Vec<_>, _>>();
    let pair = |(target, regulators): (&String, &Vec<String>)| Ok((one(target)?, all(regulators)?));
    let edge = |(source, target, Bit(activates)): &(String, String, Bit)| {
        let sign = if *activates { Sign::Positive } else { Sign::Negative };
        Ok(Edge { source: one(source)?, target: one(target)?, sign })
    };
    let groups =
        given.group.iter().flat_map(|(target, groups)| groups.iter().map(move |group| (target, group)));
    let constraints = Constraints {
        prior: Vec::new(),
        pool: edge_pool.iter().map(edge).collect::<Result<_, Error>>()?,
        fixed: all(&given.fixed)?,
        regulate: given.regulate.iter().map(pair).collect::<Result<_, Error>>()?,
        necessary: given.necessary.iter().map(pair).collect::<Result<_, Error>>()?,
        groups: groups.map(pair).collect::<Result<_, Error>>()?,
        possible_constant: all(&given.possible_constant)?,
    };
    let defaults = default_sources.iter().map(|(name, Bit(value))| Ok((one(name)?, *value)));
    Ok(Config { defaults: defaults.collect::<Result<_, Error>>()?, constraints })
}
