//! `example`: write the bundled files.

use anyhow::Result;

use crate::session::{Session, Status};

/// Pairs each name in `datasets` with its content.
macro_rules! bundle {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_bytes!(concat!("../../../../datasets/", $name)))),*]
    };
}

const FILES: &[(&str, &[u8])] = bundle![
    "signalling/README.md",
    "signalling/aliases.csv",
    "signalling/data.csv",
    "signalling/planted.csv",
    "signalling/plate-2.csv",
    "signalling/plate.csv",
    "signalling/prior.sif",
    "signalling/raw.csv",
    "signalling/scenarios.csv",
    "signalling/setup.json",
    "wynn-2018/README.md",
    "wynn-2018/egfr-added.csv",
    "wynn-2018/fifteen-final.booleannet",
    "wynn-2018/fifteen-hypothesis.booleannet",
    "wynn-2018/fifteen-prior.sif",
    "wynn-2018/fifteen-raf-feedback.booleannet",
    "wynn-2018/five-readouts.csv",
    "wynn-2018/nine-hypothesis.booleannet",
    "wynn-2018/nine-prior.sif",
    "wynn-2018/nine-zero-score.csv",
    "wynn-2018/three-readouts.csv",
];

/// Write the bundled example files, to try the other commands on
///
/// A file that you have changed is left as it is.
#[derive(clap::Args, serde::Serialize)]
#[command(
    after_help = "Example:\n  boolsieve example\n  boolsieve run out/signalling/prior.sif out/signalling/plate.csv"
)]
pub struct Args {}

/// The results in `example.json`.
#[derive(serde::Serialize)]
struct Summary {
    kept: Vec<&'static str>,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (mut output, mut kept) = (session.output("example"), Vec::new());
    for &(name, content) in FILES {
        let path = session.out.join(name);
        if path.exists() && session.read(&path, |bytes| anyhow::Ok(bytes != content))? {
            session.warn(format_args!(
                "{} differs from the example, and was kept; remove it to get the original",
                path.display()
            ));
            kept.push(name);
        } else {
            output.write(name, |out| out.write_all(content))?;
        }
    }
    output.finish(session, args, Summary { kept })?;
    let folder = session.out.join("signalling");
    session.say(format_args!(
        "The examples are in {}. Try:\n  boolsieve run {} {}",
        session.out.display(),
        folder.join("prior.sif").display(),
        folder.join("plate.csv").display()
    ));
    Ok(Status::Done)
}
