//! An ensemble as a file: JSON with a format version.

use serde::{Deserialize, Serialize};

use super::Ensemble;
use super::term::Factor;
use crate::model::{Cue, Species};

const FORMAT: u32 = 1;

/// Why a stored ensemble cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum StoredError {
    /// It was written by a later release.
    #[error("the model has format {0}, and this boolsieve reads formats up to {FORMAT}; upgrade it")]
    Newer(u32),
    /// It is not what was written.
    #[error("the model is damaged: {0}")]
    Syntax(#[from] serde_json::Error),
    /// Its parts do not belong together.
    #[error("the model is damaged: it names a species, cue, edge or time that it does not have")]
    Inconsistent,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    format: u32,
    ensemble: T,
}

impl Ensemble {
    /// Writes all that is needed to predict.
    pub fn write(&self, writer: impl std::io::Write) -> std::io::Result<()> {
        Ok(serde_json::to_writer(writer, &Stored { format: FORMAT, ensemble: self })?)
    }

    /// Reads what [`Ensemble::write`] wrote.
    pub fn read(bytes: &[u8]) -> Result<Self, StoredError> {
        let Stored::<serde::de::IgnoredAny> { format, .. } = serde_json::from_slice(bytes)?;
        if format > FORMAT {
            return Err(StoredError::Newer(format));
        }
        let Stored::<Self> { ensemble, .. } = serde_json::from_slice(bytes)?;
        if ensemble.is_consistent() { Ok(ensemble) } else { Err(StoredError::Inconsistent) }
    }

    /// Whether every index is in range.
    fn is_consistent(&self) -> bool {
        let (cues, readouts) = (self.setup.cues().len(), self.setup.readouts().len());
        let is_cue = |cue: &Cue| cue.index() < cues;
        let is_species = |species: Species| species.index() < self.names.len();
        let is_factor = |factor: &Factor| match factor {
            Factor::With(cue) | Factor::Without(cue) => is_cue(cue),
            Factor::During(first, last) => first <= last && (*last as usize) < self.times.len(),
            Factor::On | Factor::Off | Factor::Row(_) => true,
        };
        let members_fit = self.members.iter().all(|member| {
            let regulators =
                member.clauses.iter().flat_map(|clause| &clause.regulators).map(|one| one.species);
            let mut species = (member.clauses.iter().map(|clause| clause.target).chain(regulators))
                .chain(member.inhibitions.iter().map(|&(species, _)| species))
                .chain(member.missing.iter().flat_map(|edge| [edge.source, edge.target]));
            species.all(is_species)
                && member.edges.iter().all(|&edge| edge < self.prior.len())
                && member.responses.iter().map(Option::is_none).eq(self.levels.iter().map(Vec::is_empty))
                && member.responses.iter().flatten().all(|response| {
                    response.cues.len() == cues
                        && response.terms.iter().flat_map(|(factors, _)| factors).all(is_factor)
                })
        });
        members_fit
            && !self.members.is_empty()
            && !self.times.is_empty()
            && [self.levels.len(), self.labels.readouts.len(), self.labels.cues.len()]
                == [readouts, readouts, cues]
            && self.levels.iter().all(|levels| [0, self.times.len()].contains(&levels.len()))
            && self
                .constant
                .iter()
                .map(|(cue, _)| cue)
                .chain(&self.vehicles)
                .chain(self.conditions.iter().flatten())
                .all(is_cue)
    }
}
