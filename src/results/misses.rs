//! Where a model does worst, with the values: two short tables of a report.

use itertools::Itertools;

use super::fitted::{against_the_mean, figure};
use crate::ensemble::Scale;
use crate::groups::group_by;
use crate::report::Page;

/// The rows of each table, and the values that a row of experiments names.
const WORST: usize = 5;
const NAMED: usize = 2;
/// A readout is flat if its variance is below this share of the mean squared error of all.
const FLAT: f64 = 1e-3;

/// A value beside what a model and the readout's mean predict of it, all on the fitted scale.
pub(super) struct Compared<'a> {
    pub experiment: usize,
    pub time: f64,
    pub readout: &'a str,
    pub measured: f64,
    pub predicted: f64,
    pub baseline: f64,
}

impl Compared<'_> {
    fn error(&self) -> f64 {
        (self.measured - self.predicted).powi(2)
    }
}

/// `value`, in the file's units, with as many digits as an assay bears.
pub(super) fn amount(scale: Scale, value: f64) -> String {
    if scale == Scale::Unit { format!("{value:.2}") } else { figure(value) }
}

/// The groups with the highest `rank`, each with its largest errors first.
fn worst<'a>(
    groups: impl Iterator<Item = Vec<&'a Compared<'a>>>,
    rank: impl Fn(&[&Compared<'_>]) -> f64,
) -> impl Iterator<Item = (f64, Vec<&'a Compared<'a>>)> {
    let ranked = groups.map(|own| (rank(&own), own)).sorted_by(|a, b| b.0.total_cmp(&a.0)).take(WORST);
    ranked.map(|(rank, own)| {
        (rank, own.into_iter().sorted_by(|a, b| b.error().total_cmp(&a.error())).collect())
    })
}

/// Adds the worst readouts and the worst experiments of `values`. `treatment` names an experiment.
pub(super) fn tabulate(
    page: &mut Page,
    values: &[Compared<'_>],
    scale: Scale,
    treatment: impl Fn(usize) -> String,
) {
    let has_times = !values.iter().map(|one| one.time).all_equal();
    let both = |one: &Compared<'_>| {
        let [measured, predicted] =
            [one.measured, one.predicted].map(|value| amount(scale, scale.restore(value)));
        let time = if has_times { format!(" at time {}", one.time) } else { String::new() };
        format!("{measured} (predicted {predicted}){time}")
    };
    let squares = |own: &[&Compared<'_>]| own.iter().map(|one| one.error()).sum::<f64>();
    let spread =
        |own: &[&Compared<'_>]| own.iter().map(|one| (one.measured - one.baseline).powi(2)).sum::<f64>();

    page.subsection("The worst readouts");
    // The mean at each time leaves no error to compare with, if a readout differs only between times.
    let varies = |own: &Vec<&Compared<'_>>| {
        group_by(own, |one| one.time.to_bits())
            .values()
            .any(|all| !all.iter().map(|one| one.measured).all_equal())
    };
    // Any error is large beside that of a flat readout's mean. On a linear scale, it may only have a smaller unit.
    let flat = FLAT * values.iter().map(Compared::error).sum::<f64>() / values.len() as f64;
    let is_flat = |own: &[&Compared<'_>]| scale != Scale::Linear && spread(own) < flat * own.len() as f64;
    let varied = group_by(values, |one| one.readout).into_values().filter(|own| varies(own) && !is_flat(own));
    let rows = worst(varied, |own| squares(own) / spread(own)).map(|(ratio, own)| {
        let error =
            if ratio < 3.0 { against_the_mean(1.0 - ratio) } else { format!("{ratio:.0} times as much") };
        vec![own[0].readout.to_owned(), error, both(own[0]), treatment(own[0].experiment)]
    });
    page.table(&["Readout", "Error against its mean's", "Largest miss", "With"], rows);

    page.subsection("The worst experiments");
    let experiments = group_by(values, |one| one.experiment).into_values();
    let rows = worst(experiments, |own| squares(own) / own.len() as f64).map(|(_, own)| {
        let named = own.iter().unique_by(|one| one.readout).take(NAMED);
        let named =
            named.map(|one| format!("{} {}", one.readout, both(one))).pad_using(NAMED, |_| String::new());
        [treatment(own[0].experiment)].into_iter().chain(named).collect()
    });
    page.table(&["Treatment", "Largest miss", "Next"], rows);
}
