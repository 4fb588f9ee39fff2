//! How large an input may be. Each limit is far above real use, and is there so that a wrong or
//! damaged file is refused at once instead of filling the memory.

use super::Error;

/// The most of one thing that a file may have.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    most: usize,
    things: &'static str,
}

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
