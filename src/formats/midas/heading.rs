//! What the heading of a column says about it.

use std::fmt;

use crate::formats::table::strip_prefix;
use crate::model::{Cue, Setup};

/// What a treatment does to its species.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Turns it on.
    Stimulus,
    /// Holds it off.
    Inhibitor,
}

impl Role {
    /// The role that a word such as `Stimuli` or `inhibitor` names.
    pub(super) fn named(word: &str) -> Option<Self> {
        match bare(word).trim_end_matches('s') {
            "stimuli" | "stimulu" | "cytokine" | "ligand" => Some(Self::Stimulus),
            "inhibitor" => Some(Self::Inhibitor),
            _ => None,
        }
    }
}

/// A treatment, as a file names it. It is displayed as its MIDAS heading.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Treatment {
    /// The heading without `TR:` and any suffix.
    pub name: String,
    /// The role that a suffix such as `:Stimuli` gives it.
    pub role: Option<Role>,
}

impl Treatment {
    /// The treatment that stands for `cue`: `TR:<stimulus>` or `TR:<inhibitor>i`. caspo knows no
    /// suffix, so there is one only where the name alone would be read as something else.
    pub fn of(setup: &Setup, cue: Cue) -> Self {
        let species = setup.cue_name(cue);
        if setup.is_stimulus(cue) {
            let misleads = species.ends_with('i') || species.contains(':');
            Self { name: species.to_owned(), role: misleads.then_some(Role::Stimulus) }
        } else {
            let name = format!("{species}i");
            let misleads = setup.stimulus(&name).is_some() || species.contains(':');
            Self { name, role: misleads.then_some(Role::Inhibitor) }
        }
    }

    /// The treatment that a heading names, once its `TR:` is gone.
    pub(crate) fn parse(text: &str) -> Self {
        match text.rsplit_once([':', '.']).and_then(|(name, suffix)| Some((name, Role::named(suffix)?))) {
            Some((name, role)) => Self { name: name.trim().to_owned(), role: Some(role) },
            None => Self { name: text.to_owned(), role: None },
        }
    }

    /// Whether the name is one of those for the lack of a treatment.
    pub(super) fn is_control(&self) -> bool {
        ["nocyto", "noinhib", "nolig", "medium", "none", "untreated", "control"].contains(&&*bare(&self.name))
    }

    /// The heading without its `TR:`.
    pub(super) fn label(&self) -> String {
        self.to_string().split_off("TR:".len())
    }
}

/// Whether `name` is that of a solvent or a medium, with or without its strength (`DMSO 0.1%`).
pub(crate) fn is_vehicle(name: &str) -> bool {
    const VEHICLES: [&str; 13] = [
        "dmso", "vehicle", "veh", "solvent", "carrier", "mock", "pbs", "saline", "water", "h2o", "dme",
        "dmem", "rpmi",
    ];
    let mut words = name.split([' ', '_', '(', ')']).filter(|word| word.contains(char::is_alphabetic));
    words.next().is_some_and(|word| VEHICLES.contains(&&*word.to_lowercase()))
        && words.all(|word| word.eq_ignore_ascii_case("control"))
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.role {
            Some(Role::Stimulus) => ":Stimuli",
            Some(Role::Inhibitor) => ":Inhibitors",
            None => "",
        };
        write!(f, "TR:{}{suffix}", self.name)
    }
}

/// The kind of a column.
pub(crate) enum Heading<'a> {
    /// Marks the rows of one cell line.
    CellLine(&'a str),
    /// Holds the name of each row's cell line.
    CellLineNames,
    Treatment(Treatment),
    Time(&'a str),
    Value(&'a str),
    Label,
    /// Has no MIDAS prefix.
    Plain(&'a str),
}

impl<'a> Heading<'a> {
    pub fn parse(text: &'a str) -> Self {
        let says_cell_line = |word: &str| matches!(&*bare(word), "cellline" | "celltype");
        if let Some(rest) = strip_prefix(text, "TR:") {
            // R turns `TR:HepG2:Cell type` into `TR.HepG2.Cell.type`.
            let mut marks = rest.rmatch_indices([':', '.']).take(2).map(|(at, _)| at);
            match marks.find(|&at| says_cell_line(&rest[at + 1..])) {
                Some(at) => Self::CellLine(rest[..at].trim()),
                None if says_cell_line(rest) => Self::CellLineNames,
                None => Self::Treatment(Treatment::parse(rest)),
            }
        } else if let Some(readout) = strip_prefix(text, "DA:") {
            Self::Time(readout)
        } else if let Some(readout) = strip_prefix(text, "DV:") {
            Self::Value(readout)
        } else if says_cell_line(strip_prefix(text, "ID:").unwrap_or(text)) {
            Self::CellLineNames
        } else if text.is_empty() || strip_prefix(text, "ID:").is_some() || text.starts_with("Unnamed: ") {
            Self::Label
        } else {
            Self::Plain(text)
        }
    }
}

/// `word` in lower case, without the spaces and marks that people put between its parts.
pub(super) fn bare(word: &str) -> String {
    word.to_lowercase().replace([' ', '-', '_', '.'], "")
}
