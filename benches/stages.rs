//! Each entry point of the library, on planted problems of the usual size and of ten times that.
//!
//! `BOOLSIEVE_SEED` picks other problems.

mod planted;

use std::hint::black_box;
use std::time::Duration;

use boolsieve::control::{self, Scenario, Setting};
use boolsieve::design::CueLimits;
use boolsieve::design::{self, Candidates};
use boolsieve::formats::{midas, networks};
use boolsieve::infer::{self, Genetic, Space};
use boolsieve::learn::{self, Problem, Search, Tolerance};
use boolsieve::model::{Family, Measurements};
use boolsieve::score::Assessment;
use boolsieve::simulate::feedback::{self, Sampling, Scoring};
use boolsieve::validation::Resampler;
use boolsieve::{Context, Share, classify, ensemble, plan, predict};
use criterion::Criterion;
use planted::{Loops, Shape};

/// The most networks in the list that the later stages take.
const LISTED: usize = 10_000;

type Stage<'a> = dyn FnMut(&str, &dyn Fn()) + 'a;

fn write_networks(family: &Family) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer =
        networks::Writer::new(&mut bytes, &family.catalog, &[], networks::Completeness::Complete).unwrap();
    family.members.iter().for_each(|member| writer.row(member.network.clauses(), &[]).unwrap());
    writer.finish().unwrap();
    bytes
}

fn acyclic(stage: &mut Stage<'_>, shape: Shape, seed: u64) {
    let (prior, dataset) = shape.plant(seed);
    let (context, setup, tolerance) = (Context::default(), dataset.setup(), Tolerance::new(0.0, 1));
    let options = learn::Options::with_length(2);
    let problem = Problem::new(&prior, &dataset, &options).unwrap();
    let learn = || Search::new(&problem).learn(tolerance, &context).unwrap();
    let diagram = learn().family.into_value();
    let (family, behaviors) = (diagram.list(LISTED), diagram.behaviors(&context).unwrap());
    println!("{} networks, {} behaviours", diagram.count(), behaviors.members.len());

    let (file, mut table) = (write_networks(&family), Vec::new());
    midas::write(&mut table, &dataset, 1.0, None).unwrap();
    let candidates = Candidates { max_stimuli: Some(3), max_inhibitors: Some(2), ..Candidates::default() };
    let open = CueLimits { stimuli: 2, inhibitors: 1 }.list(setup, setup.cues()).unwrap();
    let names = family.catalog.names();
    let setting = |name: &String, on| Some(Setting { species: names.get(name)?, on });
    let scenarios = [Scenario {
        held: setup.stimuli().iter().filter_map(|name| setting(name, true)).collect(),
        goals: setup.readouts().iter().filter_map(|name| setting(name, false)).take(3).collect(),
    }];
    let interventions = names.species().flat_map(Setting::both).collect();
    let means = control::ControlOptions { interventions, max_size: Some(3), setup: Some(setup.clone()) };
    let resampler = Resampler {
        prior: &prior,
        dataset: &dataset,
        options: &options,
        tolerance: Tolerance::default(),
        seed,
    };

    stage("midas::read", &|| {
        _ = black_box(midas::read(&table, &Default::default(), midas::Against::Prior(&prior)).unwrap())
    });
    stage("Problem::new", &|| _ = black_box(Problem::new(&prior, &dataset, &options)));
    stage("Search::optimum", &|| _ = black_box(Search::new(&problem).optimum(&context)));
    stage("Search::learn", &|| _ = black_box(learn()));
    stage("Diagram::frequencies", &|| _ = black_box(diagram.frequencies(&context)));
    stage("Diagram::behaviors", &|| _ = black_box(diagram.behaviors(&context)));
    stage("networks::Writer", &|| _ = black_box(write_networks(&family)));
    stage("networks::read", &|| _ = black_box(networks::read(&file)));
    stage("classify", &|| _ = black_box(classify::classify(&family, setup, &context)));
    stage("Assessment::new", &|| {
        _ = black_box(Assessment::new(&family, &dataset, options.discretization, &context))
    });
    stage("control", &|| _ = black_box(control::control(&family, &scenarios, &means, &context)));
    stage("suggest", &|| _ = black_box(design::suggest(&family, setup, &context)));
    stage("predict", &|| _ = black_box(predict::predict(&behaviors, setup, &open, &context)));
    stage("design", &|| {
        _ = black_box(design::design(&behaviors, setup, &candidates, &Default::default(), &context).unwrap())
    });
    let measurements = Measurements::from(&dataset);
    let fit = || ensemble::fit(&prior, &measurements, &Default::default(), &context).unwrap();
    stage("ensemble::fit", &|| _ = black_box(fit()));
    let fit = fit();
    stage("plan::rank", &|| _ = black_box(plan::rank(&fit, &measurements, &Default::default(), &context)));
    stage("Resampler::bootstrap", &|| _ = black_box(resampler.bootstrap(2, &context).unwrap()));
}

fn with_feedback(stage: &mut Stage<'_>, loops: Loops, seed: u64) {
    let ((model, conditions), context, scoring) = (loops.plant(seed), Context::default(), Scoring::default());
    let sampling = Sampling { replicates: Some(10_000), ..Sampling::default() };
    let space = Space::from_prior(&model.to_prior(), infer::Signs::Enforced).unwrap();
    let genetic = Genetic { population: 50, generations: 2, runs: 1, ..Genetic::default() };
    let options =
        infer::SearchOptions { search: Some(infer::Search::Genetic), genetic, ..Default::default() };

    stage("feedback::simulate", &|| {
        _ = black_box(feedback::simulate(&model, &conditions, &sampling, &context).unwrap())
    });
    stage("feedback::score", &|| {
        _ = black_box(feedback::score(&model, &conditions, &scoring, &context).unwrap())
    });
    stage("infer::sensitivity", &|| {
        _ = black_box(infer::sensitivity(&model, &conditions, &scoring, &context).unwrap())
    });
    stage("infer::search", &|| {
        _ = black_box(infer::search(&space, &conditions, &options, Share::ALL, &context).unwrap())
    });
}

fn main() {
    let seed = std::env::var("BOOLSIEVE_SEED").map_or(0, |seed| seed.parse().unwrap());
    let second = Duration::from_secs(1);
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(second / 5)
        .measurement_time(second)
        .configure_from_args();
    for (size, times) in [("usual", 1), ("ten times", 10)] {
        let mut group = criterion.benchmark_group(size);
        let mut stage =
            |name: &str, work: &dyn Fn()| _ = group.bench_function(name, |bencher| bencher.iter(work));
        acyclic(&mut stage, Shape::LIVER.wider(times).longer(times), seed);
        with_feedback(&mut stage, Loops::MCF10A.times(times), seed);
    }
    criterion.final_summary();
}
