//! Each stage of the library, on the bundled example and on a planted problem.

mod planted;

use std::fs;
use std::hint::black_box;
use std::path::Path;

use boolsieve::design::{self, Candidates};
use boolsieve::formats::{midas, networks, sif};
use boolsieve::learn::{Options, Problem, Search, Tolerance};
use boolsieve::model::{Dataset, Family, Prior};
use boolsieve::score::Assessment;
use boolsieve::{Context, classify, predict};
use criterion::Criterion;
use planted::Shape;

fn example(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets").join(name)).unwrap()
}

fn write_networks(family: &Family) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = networks::Writer::new(&mut bytes, &family.catalog, &[], true).unwrap();
    family.members.iter().for_each(|member| writer.row(member.network.clauses(), &[]).unwrap());
    writer.finish().unwrap();
    bytes
}

fn acyclic(criterion: &mut Criterion, name: &str, (prior, dataset): (Prior, Dataset), tolerance: Tolerance) {
    let (context, setup) = (Context::default(), dataset.setup());
    let options = Options { length: 2, ..Options::default() };
    let problem = Problem::new(&prior, &dataset, &options).unwrap();
    let learn = || Search::new(&problem).learn(tolerance, &context).unwrap().family.into_value();
    let diagram = learn();
    let (family, behaviors) = (diagram.list(100_000), diagram.behaviors(&context).unwrap());
    let file = write_networks(&family);
    let candidates = Candidates { max_stimuli: Some(3), max_inhibitors: Some(2), ..Candidates::default() };
    let conditions: Vec<_> = dataset.experiments().iter().map(|done| done.perturbation.clone()).collect();
    let aim = design::Options::default();
    println!("{name}: {} networks, {} behaviours", diagram.count(), behaviors.members.len());

    let mut group = criterion.benchmark_group(name);
    let mut stage =
        |name: &str, work: &dyn Fn()| _ = group.bench_function(name, |bencher| bencher.iter(work));
    stage("expand", &|| _ = black_box(Problem::new(&prior, &dataset, &options)));
    stage("optimum", &|| _ = black_box(Search::new(&problem).optimum(&context)));
    stage("optimum and family", &|| _ = black_box(learn()));
    stage("frequencies", &|| _ = black_box(diagram.frequencies(&context)));
    stage("write networks", &|| _ = black_box(write_networks(&family)));
    stage("read networks", &|| _ = black_box(networks::read(&file)));
    stage("classify diagram", &|| _ = black_box(diagram.behaviors(&context)));
    stage("classify list", &|| _ = black_box(classify::classify(&family, setup, &context)));
    stage("score", &|| _ = black_box(Assessment::new(&family, &dataset, options.discretization, &context)));
    stage("predict", &|| _ = black_box(predict::predict(&behaviors, setup, &conditions, &context)));
    stage("design", &|| _ = black_box(design::design(&behaviors, setup, &candidates, &aim, &context)));
}

fn main() {
    let second = std::time::Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(second / 5)
        .measurement_time(second)
        .configure_from_args();
    let prior = sif::read(&example("signalling/prior.sif"), &sif::Options::default()).unwrap();
    let data = midas::read(
        &example("signalling/data.csv"),
        &midas::Options::default(),
        midas::Against::Prior(&prior),
    );
    let dataset = data.unwrap().at(None).unwrap();
    acyclic(&mut criterion, "example", (prior, dataset), Tolerance { fit: 0.0, size: 2 });
    acyclic(&mut criterion, "planted", Shape::LIVER.plant(0), Tolerance { fit: 0.0, size: 2 });
    criterion.final_summary();
}
