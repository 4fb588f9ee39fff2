//! Results in sentences and tables, and how those name a setting.

use std::error::Error;
use std::fmt::Display;

use crate::learn::{self, Cutoff};
use crate::words::counted;
use crate::{campaign, design, ensemble, infer, predict, prepare, simulate, study};

/// A paragraph or a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    /// Text, which may have several lines.
    Text(String),
    /// Headings and rows.
    Table(&'static [&'static str], Vec<Vec<String>>),
}

/// A result that has been saved, in words.
#[derive(Clone, Debug)]
#[must_use]
pub struct Written {
    /// What to tell the user, in order.
    pub blocks: Vec<Block>,
    /// False if a limit cut the result short.
    pub finished: bool,
}

impl Written {
    pub(super) fn new(finished: bool) -> Self {
        Self { blocks: Vec::new(), finished }
    }

    pub(super) fn say(&mut self, text: impl Display) {
        self.blocks.push(Block::Text(text.to_string()));
    }

    pub(super) fn say_all(&mut self, lines: impl IntoIterator<Item = String>) {
        self.blocks.extend(lines.into_iter().map(Block::Text));
    }

    pub(super) fn table(
        &mut self,
        header: &'static [&'static str],
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.blocks.push(Block::Table(header, rows.into_iter().collect()));
    }
}

/// How the caller's users write a setting. The default is `max_designs=5`.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// What stands before its name.
    pub prefix: &'static str,
    /// What stands between the words of its name.
    pub joint: &'static str,
    /// What stands between its name and its value.
    pub equals: &'static str,
}

impl Default for Spelling {
    fn default() -> Self {
        Self { prefix: "", joint: "_", equals: "=" }
    }
}

impl Spelling {
    /// `template`, with each `$name` or `$name=` spelled out. It must hold no text of the user's.
    pub(super) fn spell(self, template: impl Display) -> String {
        let template = template.to_string();
        let mut parts = template.split('$');
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let rest = part.trim_start_matches(|letter: char| letter.is_ascii_lowercase() || letter == '_');
            let name = part[..part.len() - rest.len()].replace('_', self.joint);
            let (equals, rest) = rest.strip_prefix('=').map_or(("", rest), |value| (self.equals, value));
            text + self.prefix + &name + equals + rest
        })
    }

    pub(super) fn tolerance(self, Cutoff { fit, size, max_mse }: Cutoff) -> String {
        match max_mse {
            Some(mse) => self.spell(format_args!("$max_mse={mse} $size={size}")),
            None => self.spell(format_args!("$fit={fit} $size={size}")),
        }
    }

    /// `error`, followed by the settings that get past it.
    pub(super) fn with_remedy(self, error: &(impl Error + 'static)) -> String {
        self.remedy(error).map_or(error.to_string(), |remedy| format!("{error}; {remedy}"))
    }

    /// The settings that get past `error`, if it is one of the library's and any can.
    pub fn remedy(self, error: &(dyn Error + 'static)) -> Option<String> {
        const FEWER_CUES: &str = "allow fewer at a time with `$stimuli` and `$inhibitors`";
        let template = if let Some(error) = error.downcast_ref() {
            match error {
                learn::Error::Prior(prepare::Error::TooManyClauses { with_pairs, .. }) => &format!(
                    "cap the regulators of a clause with `$length` (`$length=2` gives {with_pairs}), or use a smaller prior"
                ),
                learn::Error::Prior(prepare::Error::UnknownClause(_)) => "see `$length`",
                learn::Error::TooLarge { .. } => "cut the prior down with `$max_path`, or lower `$length`",
                learn::Error::FamilyTooLarge => "lower `$fit` or `$size`",
                _ => return None,
            }
        } else if let Some(error) = error.downcast_ref() {
            match error {
                design::Error::Cycle(cause) => return self.remedy(cause),
                design::Error::TooManyBehaviors(_) => {
                    "if they are networks, group them with `classify` first, and otherwise lower `$fit` or `$size`"
                }
                design::Error::TooManyCandidates { .. } => FEWER_CUES,
                _ => return None,
            }
        } else if let Some(error) = error.downcast_ref() {
            match error {
                campaign::Error::Learn(cause) => return self.remedy(cause),
                campaign::Error::Design(cause) => return self.remedy(cause),
                campaign::Error::TooManyCandidates => FEWER_CUES,
                campaign::Error::StartTooLarge => {
                    "allow fewer at a time with `$start_stimuli` and `$start_inhibitors`"
                }
                campaign::Error::NoTruth { .. } => "change `$truth_size` or `$truth_ands`",
                campaign::Error::TooFewToHoldOut { .. } => "lower `$hold_out` or `$start_size`",
                campaign::Error::BudgetSpent { .. } => "raise `$budget`",
                _ => return None,
            }
        } else if let Some(error) = error.downcast_ref() {
            match error {
                infer::Error::NoRule(_) => "loosen them, or raise `$max_regulators`",
                infer::Error::TooManyRules { .. } => {
                    "limit the size of rules with `$max_regulators`, or give a prior or `$constraints` with fewer regulators"
                }
                infer::Error::TooManyNetworks { .. } => {
                    "use `$search=genetic`, narrow it with a prior, `$signs`, `$constraints` or `$max_regulators`, or raise `$max_space`"
                }
                infer::Error::TooManyCandidates => {
                    "lower `$hold`, name the species that can be held with `$holdable`, or list fewer models"
                }
                _ => return None,
            }
        } else if let Some(study::Error::Learn(cause)) = error.downcast_ref() {
            return self.remedy(cause);
        } else if let Some(study::Error::Fit(ensemble::Error::NotUnit | ensemble::Error::NotPositive)) =
            error.downcast_ref()
        {
            "leave `$scale` out"
        } else if error.is::<simulate::Cycle>() {
            "networks with feedback need `$dynamics=async`"
        } else {
            error.downcast_ref().map(|predict::TooManyRows(_)| "choose some with `$list`")?
        };
        Some(self.spell(template))
    }
}

/// How many networks show how many behaviours.
pub fn shown_by(networks: u128, behaviors: usize) -> String {
    let verb = if networks == 1 { "shows" } else { "show" };
    format!("{} {verb} {}", counted(networks, "network"), counted(behaviors, "behaviour"))
}
