//! Files of networks, such as `networks.csv` and `behaviors.csv`: a column of 0 and 1 for each
//! clause, and a row for each network.
//!
//! A column `networks` holds weights, and a column `complete` of 0 marks a list from which networks
//! may be missing. Other columns are ignored.

mod clause;
mod read;
mod write;

pub use clause::{clause_name, parse_clause};
pub(super) use read::{is_header, parse};
pub use read::{read, read_as_written};
pub use write::{Completeness, Writer};
