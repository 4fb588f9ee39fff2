//! Files of campaigns and cohorts.
