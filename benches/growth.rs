//! How learning grows with each dimension of a planted problem.
//!
//! `cargo bench --bench growth` prints a table.

mod planted;

use std::error::Error;
use std::time::{Duration, Instant};

use boolsieve::Context;
use boolsieve::learn::{self, Problem, Search, Tolerance};
use planted::Shape;

const SEEDS: u64 = 3;
const LIMIT: Duration = Duration::from_secs(20);

fn cases() -> Vec<(String, Shape, Tolerance)> {
    let (base, exact) = (Shape::LIVER, Tolerance::default());
    let mut cases = vec![("base".to_owned(), base, exact)];
    for times in [3, 10] {
        cases.extend([
            (format!("experiments-x{times}"), base.longer(times), exact),
            (format!("pathways-x{times}"), base.wider(times), exact),
            (format!("pathways-x{times} fit-0.002"), base.wider(times), Tolerance::new(0.002, 0)),
            (format!("both-x{times}"), base.wider(times).longer(times), exact),
        ]);
    }
    cases.push((
        "depth-x2".to_owned(),
        Shape { species: base.species * 2, readouts: base.readouts * 2, ..base },
        exact,
    ));
    cases.extend([0.002, 0.02].map(|fit| (format!("fit-{fit}"), base, Tolerance::new(fit, 0))));
    cases.extend([1, 3].map(|size| (format!("size-{size}"), base, Tolerance::new(0.0, size))));
    cases
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("| Case | Seconds, for each of {SEEDS} seeds | Networks |\n|---|---|---|");
    for (name, shape, tolerance) in cases() {
        let (mut seconds, mut networks) = (Vec::new(), Vec::new());
        for (prior, dataset) in (0..SEEDS).map(|seed| shape.plant(seed)) {
            let (start, context) = (Instant::now(), Context::default().with_time_limit(LIMIT));
            let problem = Problem::new(&prior, &dataset, &learn::Options::with_length(2))?;
            let family = Search::new(&problem).learn(tolerance, &context)?.family.proved();
            seconds.push(format!("{:.2}", start.elapsed().as_secs_f64()));
            networks.push(family.map_or("unfinished".to_owned(), |family| family.count().to_string()));
        }
        println!("| {name} | {} | {} |", seconds.join(", "), networks.join(", "));
    }
    Ok(())
}
