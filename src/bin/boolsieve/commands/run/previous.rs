//! `run --previous`: what the new data did to the behaviours of an earlier round.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use boolsieve::Context;
use boolsieve::learn::{Search, Tolerance};
use boolsieve::model::{Family, Setup};
use boolsieve::validation::survivors;
use boolsieve::words::{counted, list};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::choice::{behaviors, complete_family};
use super::round::Round;
use crate::commands::learn::as_flags;
use crate::inputs::{read_networks, read_setup};
use crate::output::Manifest;
use crate::record::FileRecord;
use crate::session::{InFile, Session};

/// The results of an earlier round.
pub struct Previous {
    folder: PathBuf,
    files: Vec<FileRecord>,
    width: Tolerance,
    behaviors: Family,
    setup: Setup,
}

/// Which of the earlier behaviours are gone.
#[derive(Serialize)]
pub struct Comparison {
    pub folder: PathBuf,
    files: Vec<FileRecord>,
    pub tolerance: Tolerance,
    pub behaviors: usize,
    /// Their rows in the earlier `behaviors.csv`, from 1. `None` if a limit was in the way.
    pub gone: Option<Vec<usize>>,
    pub all_contradicted: Option<bool>,
}

impl Previous {
    pub fn read(session: &mut Session, folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Learned {
            tolerance: Tolerance,
            outputs: Vec<FileRecord>,
        }
        let before = session.inputs.len();
        let mut read = || -> Result<_> {
            let learned: Learned =
                session.read(&folder.join("learn.json"), |bytes| serde_json::from_slice(bytes))?;
            let Manifest { inputs, .. } =
                session.read(&folder.join("classify.json"), |bytes| serde_json::from_slice(bytes))?;
            let written = |name| learned.outputs.iter().find(|file| file.path == name);
            ensure!(
                written("networks.csv")
                    .is_some_and(|list| inputs.iter().any(|input| input.sha256 == list.sha256)),
                "the behaviours in {} are not those of the family learned there",
                folder.display()
            );
            let setup = written("setup-learned.json").map_or("setup.json", |file| &file.path);
            let setup = read_setup(session, &folder.join(setup))?;
            Ok((learned.tolerance, setup, read_networks(session, &folder.join("behaviors.csv"))?))
        };
        let (width, setup, behaviors) = read().context("--previous needs the folder of an earlier `run`")?;
        // They are recorded apart, since this run may replace them and would then seem out of date.
        Ok(Self {
            folder: folder.to_owned(),
            files: session.inputs.split_off(before),
            width,
            behaviors,
            setup,
        })
    }

    /// Looks for the earlier behaviours in the family of today's data, at the earlier tolerance.
    pub fn compare(self, round: &Round<'_>, search: &mut Search, context: &Context) -> Result<Comparison> {
        let today = if self.width == round.findings.learned.tolerance {
            round.behaviors.clone()
        } else {
            complete_family(search, self.width, context).and_then(|learned| behaviors(&learned, context))
        };
        let gone = match today {
            Ok(today) if today.complete => {
                let kept = survivors(&self.behaviors, &today, &self.setup, context);
                let kept = kept.in_file(&self.folder.join("behaviors.csv"))?;
                kept.proved()
                    .ok()
                    .map(|kept| kept.iter().positions(|kept| !kept).map(|row| row + 1).collect_vec())
            }
            _ => None,
        };
        let behaviors = self.behaviors.members.len();
        let all_contradicted = gone.as_ref().map(|gone| behaviors > 0 && gone.len() == behaviors);
        Ok(Comparison {
            folder: self.folder,
            files: self.files,
            tolerance: self.width,
            behaviors,
            gone,
            all_contradicted,
        })
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let behaviors = counted(self.behaviors, "behaviour");
        write!(
            f,
            "The earlier round in {} had {behaviors} at `{}`. ",
            self.folder.display(),
            as_flags(self.tolerance)
        )?;
        match self.gone.as_deref() {
            None => write!(f, "A limit was reached before they could be compared."),
            Some([]) => write!(f, "None is gone."),
            Some(gone) if gone.len() == self.behaviors => write!(
                f,
                "All are gone: the new data contradict every one of them, so that tolerance was too narrow or the \
                 batches differ."
            ),
            Some(gone) => write!(
                f,
                "Still in the family: {}. Gone, by their rows in that round's behaviors.csv: {}.",
                self.behaviors - gone.len(),
                list(gone)
            ),
        }
    }
}
