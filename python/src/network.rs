//! One network, in the forms that other tools take.

use boolsieve::formats::feedback::{booleannet, boolnet, read_model, rule_text};
use boolsieve::model::Sign;
use boolsieve::model::feedback::Model;
use pyo3::prelude::*;

use crate::Error;

/// A model, with its error if that is known.
#[pyclass(frozen, module = "boolsieve._native")]
pub struct Network {
    pub model: Model,
    #[pyo3(get)]
    pub mse: Option<f64>,
}

impl From<Model> for Network {
    fn from(model: Model) -> Self {
        Self { model, mse: None }
    }
}

fn error(cause: impl ToString) -> PyErr {
    Error::new_err(cause.to_string())
}

#[pymethods]
impl Network {
    /// Reads a model in any format.
    #[new]
    fn new(text: &[u8], mse: Option<f64>) -> PyResult<Self> {
        Ok(Self { model: read_model(text).map_err(error)?, mse })
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>, Option<f64>)> {
        Ok((self.booleannet()?, self.mse))
    }

    /// Each species, with its rule if it has one.
    fn rules(&self) -> Vec<(&str, Option<String>)> {
        let names = self.model.names();
        let rule = |species| self.model.rule(species).map(|rule| rule_text(rule, names));
        names.species().map(|species| (names.name(species), rule(species))).collect()
    }

    /// The source, target and sign of each regulation.
    fn edges(&self) -> Vec<(String, String, i8)> {
        let prior = self.model.to_prior();
        let name = |species| prior.names().name(species).to_owned();
        let sign = |sign| if sign == Sign::Positive { 1 } else { -1 };
        prior.edges().map(|edge| (name(edge.source), name(edge.target), sign(edge.sign))).collect()
    }

    /// The lines of a BoolNet file, and each name that it changes with what that becomes.
    fn formulas(&self) -> PyResult<(Pairs, Pairs)> {
        let (formulas, renamed) = boolnet::formulas(&self.model).map_err(error)?;
        Ok((formulas, renamed.into_iter().map(|name| (name.original, name.written)).collect()))
    }

    /// The model in BooleanNet's format, which loses nothing of it.
    fn booleannet(&self) -> PyResult<Vec<u8>> {
        let mut text = Vec::new();
        booleannet::write(&mut text, &self.model).map_err(error)?;
        Ok(text)
    }
}

type Pairs = Vec<(String, String)>;
