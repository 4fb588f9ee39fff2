//! How large an input may be. Each limit is far above real use, and is there so that a wrong or
//! damaged file is refused at once instead of filling the memory.

use super::Error;
use crate::model::feedback::Rule;

/// The most of one thing that a file may have.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub most: usize,
    things: &'static str,
}

pub(crate) const TEXT_BYTES: Limit = Limit { most: 1 << 30, things: "bytes of text" };
#[cfg(feature = "xlsx")]
pub(crate) const WORKBOOK_BYTES: Limit = Limit { most: 1 << 29, things: "bytes in an unpacked workbook" };
#[cfg(feature = "xlsx")]
pub(crate) const WORKSHEETS: Limit = Limit { most: 1000, things: "worksheets" };
pub(crate) const LIST_BYTES: Limit = Limit { most: 3 << 30, things: "bytes of networks in memory" };
pub(crate) const LINE_BYTES: Limit = Limit { most: 1 << 26, things: "bytes in a line" };
pub(crate) const COLUMNS: Limit = Limit { most: 1_000_000, things: "columns" };
pub(crate) const CELLS: Limit = Limit { most: 200_000_000, things: "cells" };
pub(crate) const XML_DEPTH: Limit = Limit { most: 100_000, things: "elements inside one another" };
pub(crate) const BRACKETS: Limit = Limit { most: 100_000, things: "brackets inside one another" };
pub(crate) const XML_ELEMENTS: Limit = Limit { most: 5_000_000, things: "elements" };
pub(crate) const RULE_DEPTH: Limit = Limit { most: Rule::MAX_DEPTH, things: "operators inside one another" };
pub(crate) const EXPANDED_TERMS: Limit = Limit { most: 5_000_000, things: "terms in the expanded rules" };
pub(crate) const NAME_BYTES: Limit = Limit { most: 1000, things: "bytes in a name" };
pub(crate) const EDGES: Limit = Limit { most: 10_000_000, things: "species and edges" };
pub(crate) const TREATMENTS: Limit = Limit { most: 5000, things: "treatments" };
pub(crate) const READOUTS: Limit = Limit { most: 50_000, things: "readouts" };
pub(crate) const MEASUREMENT_CELLS: Limit =
    Limit { most: 50_000_000, things: "cells (samples times treatments and readouts)" };

impl Limit {
    pub fn check(self, count: usize) -> Result<(), Error> {
        if count <= self.most {
            return Ok(());
        }
        Err(Error::new(format_args!("over the limit of {} {}", self.most, self.things))
            .remedy("check that this is the right file, and keep only the part that you need"))
    }
}
