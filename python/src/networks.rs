//! Many networks, of which one is made at a time.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, bail};
use boolsieve::Context;
use boolsieve::classify::classify;
use boolsieve::formats::convert::{Models, network_model, read_models};
use boolsieve::formats::{results::families, setup};
use boolsieve::model::Setup;
use boolsieve::results::Folder;
use pyo3::prelude::*;

use crate::job::Job;
use crate::kept::Kept;
use crate::network::Network;
use crate::session::InFile;

/// A family in its diagram, or the networks of a file.
#[pyclass(frozen, module = "boolsieve._native")]
pub struct Networks(Arc<Source>);

enum Source {
    Found(Kept),
    Listed(Models, Option<Setup>),
}

impl From<Kept> for Networks {
    fn from(kept: Kept) -> Self {
        Self(Arc::new(Source::Found(kept)))
    }
}

#[pymethods]
impl Networks {
    /// Starts to read the networks in `path`. Those of `learn` need their `setup`.
    #[staticmethod]
    #[pyo3(signature = (path, setup=None))]
    fn read(path: PathBuf, setup: Option<PathBuf>) -> PyResult<Job> {
        Job::simple(move |context| {
            let mut folder = Folder::new("", context);
            let models = read_models(&folder.read_bytes(&path).in_file(&path)?, context).in_file(&path)?;
            let setup =
                setup.map(|path| setup::read(&folder.read_bytes(&path).in_file(&path)?).in_file(&path));
            Ok(Self(Arc::new(Source::Listed(models.content, setup.transpose()?))))
        })
    }

    #[getter]
    fn count(&self) -> u128 {
        match &*self.0 {
            Source::Found(kept) => kept.found.learned().family.value().count(),
            Source::Listed(models, _) => models.count() as u128,
        }
    }

    /// The network at `index`, from 0.
    fn get(&self, index: u128) -> Option<Network> {
        match &*self.0 {
            Source::Found(kept) => {
                let learned = kept.found.learned();
                let (family, setup) = (learned.family.value(), learned.problem.dataset().setup());
                let (network, score) = family.get(index)?;
                Some(Network {
                    model: network_model(family.catalog(), &network, Some(setup)),
                    mse: Some(score.mse),
                })
            }
            Source::Listed(Models::Clauses(family), setup) => {
                let member = family.members.get(usize::try_from(index).ok()?)?;
                Some(network_model(&family.catalog, &member.network, setup.as_ref()).into())
            }
            Source::Listed(models, _) => models.get(index.try_into().ok()?).map(Network::from),
        }
    }

    /// Starts to classify a family, which gives the bytes of a `behaviors.csv`.
    fn behaviors(&self) -> PyResult<Job> {
        let source = self.0.clone();
        Job::simple(move |context| source.behaviors(context))
    }
}

impl Source {
    fn behaviors(&self, context: &Context) -> anyhow::Result<Vec<u8>> {
        let behaviors = match self {
            Self::Found(kept) => kept.found.learned().family.value().behaviors(context)?,
            Self::Listed(Models::Clauses(family), setup) => {
                classify(family, setup.as_ref().context("there is no setup")?, context)?.proved()?
            }
            Self::Listed(..) => bail!("these networks are no family of `learn`"),
        };
        let mut table = Vec::new();
        families::write_behaviors(&mut table, &behaviors, None)?;
        Ok(table)
    }
}
