//! A file for each format, with its reader beside its writer. Readers take bytes and writers take
//! [`std::io::Write`]; paths are the caller's business.

pub mod convert;
mod detect;
mod error;
mod limits;
pub mod midas;
pub mod networks;
pub mod sbml;
pub mod setup;
pub mod sif;
mod spelling;
pub(crate) mod table;

// The files of one method each.
pub mod experiments;
pub mod feedback;
pub mod groups;
pub mod results;

pub use error::{Error, Setting};
pub use spelling::Renamed;
pub use table::{protect, unprotect};
