//! A small chart for each readout of an ensemble: what was measured, against what was predicted for
//! conditions that the model had not seen. With several times, the charts are time courses.
//!
//! They are drawn by hand, since a chart library's axes would take more room than the data.

use itertools::Itertools;
use maud::{Markup, html};

use super::Page;
use super::canvas::{BLUE, Color, GREY, Key, Sheet, VERMILION, omission, text_width};
use super::page::legend;
use crate::ensemble::{Accuracy, Fit, HeldOut, Scale, Verdict};
use crate::formats::results::fitted::treatment;
use crate::groups::group_by;
use crate::words::percent;

/// The most panels. Of more readouts, half are the best predicted and half the worst.
const MAX_PANELS: usize = 30;
/// The most time courses behind the two that a panel names.
const MAX_COURSES: usize = 40;
/// The room for the labels of the upright axis, and the size of the plot beside them.
const LEFT: f64 = 26.0;
const PLOT: [f64; 2] = [112.0, 84.0];

/// The values that an axis covers, on the fitted scale.
struct Axis {
    ends: [f64; 2],
    scale: Scale,
}

impl Axis {
    fn new(values: &[&HeldOut], scale: Scale) -> Self {
        let all = values.iter().flat_map(|one| [one.value, one.predicted]);
        let ends = all.minmax().into_option().filter(|_| scale != Scale::Unit).unwrap_or((0.0, 1.0));
        Self { ends: ends.into(), scale }
    }

    fn share(&self, value: f64) -> f64 {
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0]).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    fn y(&self, value: f64) -> f64 {
        (PLOT[1] * (1.0 - self.share(value))).round()
    }

    /// Both ends in the file's units, in five characters or so.
    fn labels(&self) -> [String; 2] {
        self.ends.map(|end| {
            let short = format!("{:.1e}", self.scale.restore(end));
            match short.parse::<f64>().map(|number| (number.abs(), number)) {
                Ok((1e3..1e6, number)) => format!("{}k", number / 1e3),
                Ok((0.0 | 0.1..1e3, number)) => (number + 0.0).to_string(),
                _ => format!("{:.0e}", self.scale.restore(end)),
            }
        })
    }

    /// The plot with `content`, and with each of `ticks` below it at its share of the width.
    fn frame(&self, ticks: impl Iterator<Item = (f64, String)>, content: Markup) -> Sheet {
        let ([width, height], [low, high]) = (PLOT, self.labels());
        let content = html! { g transform={ "translate(" (LEFT) ")" } {
            rect width=(width) height=(height) fill=(GREY.tint(0.06)) {}
            g font-size="10" fill=(GREY) {
                text x="-4" y="7" text-anchor="end" { (high) }
                text x="-4" y=(height) text-anchor="end" { (low) }
                @for (share, label) in ticks {
                    text x=((share * width).round()) y=(height + 13.0) text-anchor="middle" { (label) }
                }
            }
            g fill="none" stroke-linecap="round" stroke-linejoin="round" { (content) }
        } };
        Sheet { content, width: LEFT + width + 6.0, height: height + 10.0 }
    }
}

fn dots(points: impl Iterator<Item = [f64; 2]>, color: Color, opacity: f64) -> Markup {
    let path: String = points.map(|[x, y]| format!("M{x} {y}h0")).unique().collect();
    html! { path d=(path) stroke=(color) stroke-width="4.5" stroke-linecap="round" opacity=(opacity) {} }
}

fn line(points: impl Iterator<Item = [f64; 2]>, color: Color, width: f64) -> Markup {
    html! { path d={ "M" (points.map(|[x, y]| format!("{x} {y}")).join(" ")) } stroke=(color) stroke-width=(width) {} }
}

/// Measured against predicted.
fn scatter(values: &[&HeldOut], axis: &Axis) -> Markup {
    let points = values.iter().map(|one| [(PLOT[0] * axis.share(one.predicted)).round(), axis.y(one.value)]);
    let diagonal = line([[0.0, PLOT[1]], [PLOT[0], 0.0]].into_iter(), GREY.tint(0.5), 1.0);
    let sheet = axis
        .frame([0.0, 1.0].into_iter().zip(axis.labels()), html! { (diagonal) (dots(points, BLUE, 0.65)) });
    sheet.markup("Measured against predicted", None)
}

/// The measured courses, and the predictions for the condition that gains most over the mean and the one that is missed most.
fn courses(values: &[&HeldOut], axis: &Axis, times: &[f64], fit: &Fit) -> Markup {
    let share =
        |time: f64| times.partition_point(|&earlier| earlier < time) as f64 / (times.len() - 1) as f64;
    let by_time = values.iter().copied().sorted_by(|a, b| a.time.total_cmp(&b.time));
    let conditions = group_by(by_time, |one| one.condition).into_values().collect_vec();
    let most = |measure: fn(&HeldOut) -> f64| {
        let mean = |own: &[&HeldOut]| own.iter().map(|one| measure(one)).sum::<f64>() / own.len() as f64;
        conditions.iter().max_by(|a, b| mean(a).total_cmp(&mean(b)))
    };
    let named = [
        most(|one| (one.value - one.predicted).powi(2)),
        most(|one| (one.value - one.baseline).powi(2) - (one.value - one.predicted).powi(2)),
    ];
    let named = named
        .into_iter()
        .flatten()
        .zip([VERMILION, BLUE])
        .unique_by(|(own, _)| own[0].condition)
        .collect_vec();
    let points = |own: &[&HeldOut], value: fn(&HeldOut) -> f64| {
        own.iter()
            .map(|one| [(PLOT[0] * share(one.time)).round(), axis.y(value(one))])
            .collect_vec()
            .into_iter()
    };
    let content = html! {
        @for own in conditions.iter().take(MAX_COURSES) { (line(points(own, |one| one.value), GREY.tint(0.25), 0.8)) }
        @for &(own, color) in &named {
            (line(points(own, |one| one.predicted), color, 1.8)) (dots(points(own, |one| one.value), color, 1.0))
        }
    };
    let labels = times.iter().map(f64::to_string).collect_vec();
    let widest = labels.iter().map(|label| 0.83 * text_width(label) + 2.0).fold(0.0, f64::max);
    let every = (widest * (times.len() - 1) as f64 / PLOT[0]).ceil() as usize;
    let ticks = times.iter().map(|&time| share(time)).zip(labels).step_by(every);
    html! {
        @for (own, color) in named.iter().rev() {
            p {
                b style={ "color:" (color) } { @if *color == BLUE { "Best " } @else { "Worst " } }
                (treatment(fit.ensemble.labels(), &fit.validation.conditions[own[0].condition]))
            }
        }
        (axis.frame(ticks, content).markup("Time courses", None))
    }
}

impl Page {
    /// Adds a panel for each readout that `fit` was tested on, the best predicted first.
    pub fn readouts(&mut self, fit: &Fit) {
        let (held_out, scale) = (&fit.validation.held_out, fit.ensemble.scale());
        let times = held_out.iter().map(|one| one.time).sorted_by(f64::total_cmp).dedup().collect_vec();
        let tested = group_by(held_out, |one| one.readout).into_iter();
        let tested =
            tested.filter_map(|(readout, values)| Some((fit.validation.readouts[readout]?, readout, values)));
        let order = |accuracy: &Accuracy| (accuracy.verdict, accuracy.skill());
        let mut ranked = tested
            .sorted_by(|a, b| order(&b.0).partial_cmp(&order(&a.0)).unwrap_or(a.1.cmp(&b.1)))
            .collect_vec();
        let note = omission(MAX_PANELS, ranked.len(), "readouts, the best and the worst");
        if note.is_some() {
            ranked.drain(MAX_PANELS / 2..ranked.len() - MAX_PANELS / 2);
        }
        let panels = ranked.iter().map(|(accuracy, readout, values)| {
            let (axis, saved) = (Axis::new(values, scale), percent(accuracy.skill()));
            html! { div.panel {
                b { (fit.ensemble.labels().readouts[*readout]) }
                @match accuracy.verdict {
                    Verdict::Predictive => span { "Predicted well (" (saved) ")" },
                    Verdict::Weak => span { "Predicted weakly (" (saved) ")" },
                    Verdict::None => span { "Not predicted" },
                }
                @if times.len() > 1 { (courses(values, &axis, &times, fit)) } @else { (scatter(values, &axis)) }
            } }
        });
        let sample = || [[-10.0, 0.0], [10.0, 0.0]].into_iter();
        let (key, caption) = if times.len() > 1 {
            let key = vec![
                Key(dots(sample().map(|[x, y]| [x / 2.0, y]), BLUE, 1.0), "measured".into()),
                Key(line(sample(), BLUE, 1.8), "predicted".into()),
                Key(line(sample(), GREY.tint(0.4), 0.8), "other conditions, as measured".into()),
            ];
            (
                key,
                "Time courses, with the times evenly spaced. The best condition is where the model gains most over the mean.",
            )
        } else {
            (
                Vec::new(),
                "Each dot is a sample: measured (up) against predicted (across). On the line, the two agree.",
            )
        };
        let axes = if scale == Scale::Log { " Values are on a logarithmic axis." } else { "" };
        let caption = format!(
            "{caption}{axes} A percentage is how much less squared error the model has than the readout's mean."
        );
        self.push(html! { figure { div.panels { @for panel in panels { (panel) } } (legend(&key, note.as_slice(), caption)) } });
    }
}
