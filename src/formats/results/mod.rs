//! Tables of results about learned families.

pub mod edges;
pub mod families;
pub mod fitted;
pub mod form;
pub mod frequencies;
pub mod resampling;
pub mod scores;

/// A file that was read or written, as the summary of a results folder records it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FileRecord {
    /// Its path as given, or for a result, within the folder.
    pub path: String,
    /// The hash of its content, in hexadecimal digits.
    pub sha256: String,
}
