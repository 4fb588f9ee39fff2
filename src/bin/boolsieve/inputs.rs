//! Arguments that name input files, and the reading of them.
