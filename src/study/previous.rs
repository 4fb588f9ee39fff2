//! What new data did to the behaviours of an earlier round.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Serialize;

use crate::Context;
use crate::ensemble::{Ensemble, Errors};
use crate::formats::results::FileRecord;
use crate::learn::Cutoff;
use crate::model::{Family, Measurements, Setup};
use crate::validation::survivors;

/// The results of an earlier round.
#[derive(Clone, Debug)]
pub struct Previous {
    /// Where they were saved.
    pub folder: PathBuf,
    /// The files that they were read from.
    pub files: Vec<FileRecord>,
    /// Its tolerance.
    pub tolerance: Cutoff,
    /// Its behaviours, which have no cycle.
    pub behaviors: Family,
    /// The setup under which those differ.
    pub setup: Setup,
    /// Its ensemble, if its levels were fitted.
    pub ensemble: Option<Ensemble>,
}

/// Which of the earlier behaviours are not in today's family at the earlier tolerance.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Where the earlier round was saved.
    pub folder: PathBuf,
    files: Vec<FileRecord>,
    /// Its tolerance.
    pub tolerance: Cutoff,
    /// How many behaviours it had.
    pub behaviors: usize,
    /// The numbers, from 1, of those that are gone. `None` if a limit was in the way.
    pub gone: Option<Vec<usize>>,
    all_contradicted: Option<bool>,
}

impl Previous {
    /// The errors of its ensemble on the conditions of `today` that it had not seen.
    pub(super) fn foresight(&self, today: &Measurements, context: &Context) -> Option<Errors> {
        Errors::new(self.ensemble.as_ref()?.score(today, context).ok()?.iter().filter(|one| one.is_unseen))
    }

    pub(super) fn compare(&self, today: Option<&Family>, context: &Context) -> Comparison {
        let today = today.filter(|today| today.complete);
        let kept = today
            .and_then(|today| survivors(&self.behaviors, today, &self.setup, context).ok()?.proved().ok());
        let gone = kept.map(|kept| kept.iter().positions(|kept| !kept).map(|row| row + 1).collect_vec());
        let (folder, files, behaviors) =
            (self.folder.clone(), self.files.clone(), self.behaviors.members.len());
        let all_contradicted = gone.as_ref().map(|gone| behaviors > 0 && gone.len() == behaviors);
        Comparison { folder, files, tolerance: self.tolerance, behaviors, gone, all_contradicted }
    }
}
