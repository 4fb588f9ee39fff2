//! `design`.

use anyhow::{Result, bail};

use crate::session::{Session, Status};

/// Not built yet
#[derive(clap::Args, serde::Serialize)]
pub struct Args {}

pub fn run(_: &Args, _: &mut Session) -> Result<Status> {
    bail!("`design` is not built yet")
}
