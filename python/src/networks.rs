//! Many networks, of which one is made at a time.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use boolsieve::Context;
use boolsieve::classify::classify;
use boolsieve::formats::convert::{Models, network_model, read_models};
use boolsieve::formats::networks::{Completeness, Writer};
use boolsieve::formats::{results::families, setup};
use boolsieve::model::{self, Catalog, Setup};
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
        if let Some((catalog, network, mse)) = self.0.member(index) {
            return Some(Network { model: network_model(catalog, &network, self.0.setup()), mse });
        }
        let Source::Listed(models, _) = &*self.0 else { return None };
        models.get(index.try_into().ok()?).map(Network::from)
    }

    /// The same as a `networks.csv` of one row, if it is of a family.
    fn row(&self, index: u128) -> PyResult<Option<Vec<u8>>> {
        let Some((catalog, network, _)) = self.0.member(index) else { return Ok(None) };
        let mut table = Vec::new();
        let mut writer = Writer::new(&mut table, catalog, &[], Completeness::Complete)?;
        writer.row(network.clauses(), &[])?;
        writer.finish()?;
        Ok(Some(table))
    }

    /// Starts to classify a family, which gives the bytes of a `behaviors.csv`.
    fn behaviors(&self) -> PyResult<Job> {
        let source = self.0.clone();
        Job::simple(move |context| source.behaviors(context))
    }
}

impl Source {
    fn setup(&self) -> Option<&Setup> {
        match self {
            Self::Found(kept) => Some(kept.found.learned().problem.dataset().setup()),
            Self::Listed(_, setup) => setup.as_ref(),
        }
    }

    /// The network at `index` of a family, with its MSE if that is known.
    fn member(&self, index: u128) -> Option<(&Catalog, model::Network, Option<f64>)> {
        match self {
            Self::Found(kept) => {
                let family = kept.found.learned().family.value();
                family.get(index).map(|(network, score)| (family.catalog(), network, Some(score.mse)))
            }
            Self::Listed(Models::Clauses(family), _) => {
                let member = family.members.get(usize::try_from(index).ok()?)?;
                Some((&family.catalog, member.network.clone(), None))
            }
            Self::Listed(..) => None,
        }
    }

    fn behaviors(&self, context: &Context) -> anyhow::Result<Vec<u8>> {
        let behaviors = match self {
            Self::Found(kept) => kept.found.learned().family.value().behaviors(context)?,
            Self::Listed(Models::Clauses(family), Some(setup)) => {
                classify(family, setup, context)?.proved()?
            }
            Self::Listed(..) => bail!("these networks are no family of `learn`"),
        };
        let mut table = Vec::new();
        families::write_behaviors(&mut table, &behaviors, None)?;
        Ok(table)
    }
}
