//! Measurements: MIDAS files, and long tables with a value on each row.
//!
//! Reading has two steps. A [`Sheet`] is what the file says, in the file's own words: treatments
//! with doses, and readouts with times and values. A [`Reading`] then works out what each column
//! means for the species of a prior, and refuses where that would be a guess.

mod aliases;
mod cells;
mod checks;
mod columns;
mod heading;
mod long;
mod matching;
mod raw;
mod reading;
mod responses;
mod roles;
mod rows;
mod sheet;
mod wide;
mod write;

pub use aliases::Aliases;
pub use columns::Meaning;
pub(crate) use heading::{Heading, is_vehicle};
pub use heading::{Role, Treatment};
pub use matching::Against;
pub use raw::{Normalization, NormalizationSummary};
pub use reading::{Reading, read};
pub use roles::Effect;
pub(crate) use sheet::UNNAMED;
pub use sheet::{Sample, Sheet};
pub use write::write;

use super::Error;
use super::table::{Layout, Table};
use crate::Context;
use crate::model::Setup;

/// How to read measurements. Each field settles something that a file can leave open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The worksheet to read, of a workbook that has several with measurements.
    pub sheet: Option<String>,
    /// The cell line to read, of a file that has several.
    pub cell_line: Option<String>,
    /// The species for which columns stand, where their names do not show it.
    pub aliases: Aliases,
    /// Treatments that have no effect on the prior's species.
    pub inert: Vec<String>,
    /// Count every dose above 0 as present, where a column has several.
    pub any_dose: bool,
    /// Move values outside [0, 1] to the nearer bound instead of refusing them.
    pub clip: bool,
    /// The roles of species, which go before what the headings suggest.
    pub setup: Option<Setup>,
}

impl Sheet {
    /// Reads a MIDAS file or a long table, as text or from a workbook.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        Self::read_with(bytes, None, &Context::default())
    }

    /// Like [`Sheet::read`], with the name of the worksheet if a workbook has several, and a way to stop.
    pub fn read_with(bytes: &[u8], sheet: Option<&str>, context: &Context) -> Result<Self, Error> {
        let is_value = |cell: &str| matches!(Heading::parse(cell), Heading::Value(_));
        let layout = Layout { sheet, context: Some(context), ..Layout::default() };
        let remedy = "measurements need MIDAS columns (such as TR:EGF, DA:ALL and DV:ERK), \
                      or columns of conditions followed by `time`, `readout` and `value`";
        let table = Table::read_with(bytes, layout, |cell| is_value(cell) || long::heads_values(cell))
            .map_err(|error| error.or_remedy(remedy))?;
        if table.header().any(is_value) { wide::read(&table, context) } else { long::read(&table, context) }
    }
}
