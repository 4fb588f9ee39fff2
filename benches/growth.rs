//! How learning grows with each dimension of a planted problem.
//!
//! `cargo bench --bench growth` prints a table. With `-- DIR` it writes the problems there
//! instead, each a folder that the command line and the peer benchmark can read.

mod planted;

use std::error::Error;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, Instant};

use boolsieve::Context;
use boolsieve::formats::{midas, sif};
use boolsieve::learn::{Options, Problem, Search, Tolerance};
use planted::Shape;

const SEEDS: u64 = 3;
const LIMIT: Duration = Duration::from_secs(20);

fn cases() -> Vec<(String, Shape, Tolerance)> {
    let (base, exact) = (Shape::LIVER, Tolerance::default());
    let mut cases = vec![("base".to_owned(), base, exact)];
    for times in [3, 10] {
        let wider =
            Shape { species: base.species * times, pathways: times, readouts: base.readouts * times, ..base };
        let experiments = base.experiments * times;
        cases.extend([
            (format!("experiments-x{times}"), Shape { experiments, ..base }, exact),
            (format!("pathways-x{times}"), wider, exact),
            (format!("both-x{times}"), Shape { experiments, ..wider }, exact),
        ]);
    }
    cases.push((
        "depth-x2".to_owned(),
        Shape { species: base.species * 2, readouts: base.readouts * 2, ..base },
        exact,
    ));
    cases.extend([0.002, 0.02].map(|fit| (format!("fit-{fit}"), base, Tolerance { fit, size: 0 })));
    cases.extend([1, 3].map(|size| (format!("size-{size}"), base, Tolerance { fit: 0.0, size })));
    cases
}

fn write(folder: &Path) -> Result<(), Box<dyn Error>> {
    for (name, shape, _) in cases().into_iter().filter(|case| case.2 == Tolerance::default()) {
        let ((prior, dataset), folder) = (shape.plant(0), folder.join(name));
        fs::create_dir_all(&folder)?;
        sif::write(File::create(folder.join("prior.sif"))?, &prior)?;
        midas::write(File::create(folder.join("data.csv"))?, &dataset, 1.0, Some("planted"))?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    if let Some(folder) = std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        return write(Path::new(&folder));
    }
    println!("| Case | Seconds, for each of {SEEDS} seeds | Networks |\n|---|---|---|");
    for (name, shape, tolerance) in cases() {
        let (mut seconds, mut networks) = (Vec::new(), Vec::new());
        for (prior, dataset) in (0..SEEDS).map(|seed| shape.plant(seed)) {
            let (start, context) = (Instant::now(), Context::default().with_time_limit(LIMIT));
            let problem = Problem::new(&prior, &dataset, &Options { length: 2, ..Options::default() })?;
            let family = Search::new(&problem).learn(tolerance, &context)?.family.proved();
            seconds.push(format!("{:.2}", start.elapsed().as_secs_f64()));
            networks.push(family.map_or("unfinished".to_owned(), |family| family.count().to_string()));
        }
        println!("| {name} | {} | {} |", seconds.join(", "), networks.join(", "));
    }
    Ok(())
}
