//! Charts with axes: bars, and curves with their margins. The only place that names plotters.

use std::ops::Range;

use itertools::Itertools;
use maud::{PreEscaped, html};
use plotters::coord::Shift;
use plotters::prelude::{
    ChartBuilder, Circle, Color as _, DashedLineSeries, DrawingArea, DrawingAreaErrorKind, IntoDrawingArea,
    IntoFont, LineSeries, PathElement, Polygon, RGBColor, Rectangle, SVGBackend, Text, TextStyle,
};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{BLUE, Color, FONT, FONT_SIZE, Figure, GREY, INK, Key, omission, shortened, widest};
use crate::words::rounded;

/// The most bars in a chart.
const MAX_BARS: usize = 40;
const BAR_STEP: u32 = 17;
const BARS_WIDTH: u32 = 220;
const AXIS_HEIGHT: u32 = 42;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn paint(Color(red, green, blue): Color) -> RGBColor {
    RGBColor(red, green, blue)
}

fn font() -> TextStyle<'static> {
    // plotters measures a font by its line, which it takes to be 1.24 times its size.
    (FONT, FONT_SIZE * 1.24).into_font().color(&paint(INK))
}

/// A tick without needless zeros.
fn tick(value: &f64) -> String {
    rounded(*value).to_string()
}

fn render(title: &str, (width, height): (u32, u32), draw: impl FnOnce(&Area<'_>) -> Drawn) -> Figure {
    let mut svg = String::new();
    draw(&SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area())
        .expect("drawing into a string cannot fail");
    // plotters has escaped every text.
    Figure::new(title, PreEscaped(svg), width.into(), height.into())
}

/// One bar.
pub(super) struct Bar {
    pub label: String,
    /// Finite, and not negative.
    pub value: f64,
    /// The value in words.
    pub text: String,
}

/// The first of `bars` from top to bottom, on an axis called `axis` that reaches at least `reach`.
pub(super) fn bars(title: &str, axis: &str, reach: f64, all: &[Bar]) -> Figure {
    let bars = &all[..all.len().min(MAX_BARS)];
    let labels = bars.iter().map(|bar| shortened(&bar.label, 48)).collect_vec();
    let end = bars.iter().map(|bar| bar.value).fold(reach.max(1e-6), f64::max);
    let rows = bars.len().max(1) as u32;
    let left = widest(&labels) as u32 + 10;
    let right = widest(bars.iter().map(|bar| &bar.text)) as u32 + 24;
    let figure = render(title, (left + BARS_WIDTH + right, rows * BAR_STEP + AXIS_HEIGHT), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin_left(left)
            .margin_right(right)
            .x_label_area_size(AXIS_HEIGHT)
            .build_cartesian_2d(0.0..end, 0.0..f64::from(rows))?;
        (chart.configure_mesh().disable_y_mesh().max_light_lines(0).bold_line_style(paint(GREY.tint(0.15))))
            .x_labels(if end > 1e5 { 3 } else { 6 })
            .x_label_formatter(&tick)
            .x_desc(axis)
            .axis_style(paint(GREY))
            .label_style(font())
            .draw()?;
        for ((bar, label), row) in bars.iter().zip(labels).zip((0..rows).rev().map(f64::from)) {
            let corners = [(0.0, row + 0.15), (bar.value, row + 0.85)];
            chart.draw_series([Rectangle::new(corners, paint(BLUE).filled())])?;
            for (text, at, gap, side) in
                [(&label, 0.0, -6, HPos::Right), (&bar.text, bar.value, 5, HPos::Left)]
            {
                let (x, y) = chart.backend_coord(&(at, row + 0.5));
                area.draw(&Text::new(text.as_str(), (x + gap, y), font().pos(Pos::new(side, VPos::Center))))?;
            }
        }
        Ok(())
    });
    figure.with_notes(omission(bars.len(), all.len(), "bars"))
}

/// How a series is drawn.
#[derive(Clone, Copy)]
pub(super) enum Stroke {
    /// A line, in a band as wide as the margins. A dash of 0 makes it solid.
    Line { dash: u32 },
    /// Dots, with their margins as whiskers.
    Dots,
}

/// Means with their margins, against a count.
pub(super) struct Series {
    pub name: String,
    pub color: Color,
    pub stroke: Stroke,
    /// The count, the mean and its margin. All are finite.
    pub points: Vec<[f64; 3]>,
}

/// A range that holds `values`, with some room. It is never empty, as plotters needs.
fn span(values: impl Iterator<Item = f64>, least_room: f64) -> Range<f64> {
    let (low, high) = values.minmax().into_option().unwrap_or_default();
    let room = (0.04 * (high - low)).max(least_room);
    (low - room).max(0.0)..high + room
}

/// A chart of `series`, whose values are not negative.
pub(super) fn curves(title: &str, [across, up]: [&str; 2], series: &[Series]) -> Figure {
    let points = series.iter().flat_map(|series| &series.points);
    let counts = span(points.clone().map(|point| point[0]), 0.5);
    let values = span(points.flat_map(|[_, mean, margin]| [mean - margin, mean + margin]), 1e-3);
    let figure = render(title, (450, 290), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(8)
            .x_label_area_size(AXIS_HEIGHT)
            .y_label_area_size(64)
            .build_cartesian_2d(counts.clone(), values)?;
        (chart.configure_mesh().max_light_lines(0).bold_line_style(paint(GREY.tint(0.15))))
            .x_labels(((counts.end - counts.start) as usize + 1).min(10))
            .y_labels(7)
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(across)
            .y_desc(up)
            .axis_style(paint(GREY))
            .label_style(font())
            .draw()?;
        for Series { color, stroke, points, .. } in series {
            let color = paint(*color);
            let edge =
                |side: f64| points.iter().map(move |[x, mean, margin]| (*x, (mean + side * margin).max(0.0)));
            let dots = edge(0.0).map(|point| Circle::new(point, 4, color.filled()));
            match *stroke {
                Stroke::Line { .. } if points.len() == 1 => chart.draw_series(dots)?,
                Stroke::Line { dash } => {
                    let band = edge(1.0).chain(edge(-1.0).rev()).collect_vec();
                    chart.draw_series([Polygon::new(band, color.mix(0.15))])?;
                    match dash {
                        0 => chart.draw_series(LineSeries::new(edge(0.0), color.stroke_width(2)))?,
                        _ => chart.draw_series(DashedLineSeries::new(
                            edge(0.0),
                            dash,
                            3,
                            color.stroke_width(2),
                        ))?,
                    }
                }
                Stroke::Dots => {
                    let whiskers = edge(-1.0).zip(edge(1.0));
                    chart.draw_series(whiskers.map(|ends| PathElement::new(<[_; 2]>::from(ends), color)))?;
                    chart.draw_series(dots)?
                }
            };
        }
        Ok(())
    });
    figure.with_key(series.iter().map(|Series { name, color, stroke, .. }| {
        let sample = html! {
            @match *stroke {
                Stroke::Line { dash } => path d="M-12 0h24" stroke=(color) stroke-width="2"
                    stroke-dasharray=[(dash > 0).then(|| format!("{dash} 3"))] {},
                Stroke::Dots => circle r="4" fill=(color) {},
            }
        };
        Key(sample, name.clone())
    }))
}
