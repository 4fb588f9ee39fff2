//! Heat maps: blocks of columns side by side, which share their rows.
//!
//! Shades are rounded to a few steps, and all the cells of one shade are one path. That keeps a grid
//! of ten thousand cells small, and quick to write and to show. For a page, a grid is also cut into
//! parts that fit a phone and a sheet of paper, each with its own headings and labels.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use itertools::Itertools;
use maud::{Markup, html};

use super::canvas::{
    BLUE, Color, Figure, GREEN, GREY, INK, Key, Sheet, VERMILION, WHITE, omission, shortened, text_width,
    widest,
};
use crate::model::{Perturbation, Setup};

/// The most rows that a grid shows.
pub(super) const MAX_ROWS: usize = 150;
/// The most columns that one block shows.
pub(super) const MAX_COLUMNS: usize = 70;
/// The title of a block of [`Cell::held`].
pub(super) const HELD: &str = "Held on (+) or off (−)";
/// The side of a cell, with the gap to the next.
const STEP: f64 = 14.0;
const BLOCK_GAP: f64 = 12.0;
const TITLE_HEIGHT: f64 = 22.0;
const SHADES: f64 = 20.0;
/// The most rows and the greatest width of a part.
const PART_ROWS: usize = 25;
const PART_WIDTH: f64 = 400.0;

/// What a cell shows.
#[derive(Clone, Debug)]
pub(super) enum Cell {
    /// There is no value.
    Missing,
    /// A treatment is present, or not.
    Present(bool),
    /// From 0 to 1.
    Level(f64),
    /// From -1 to 1.
    Signed(f64),
    /// A number in digits, on a shade from 0 to 1.
    Number(String, f64),
}

impl Cell {
    /// A species that is held on, held off, or left alone.
    pub fn held(value: Option<bool>) -> Self {
        Self::Signed(value.map_or(0.0, |on| if on { 1.0 } else { -1.0 }))
    }

    fn color(&self) -> Color {
        let shade = |color: Color, value: f64| match (value * SHADES).round() / SHADES {
            0.0 => GREY.tint(0.09),
            value => color.tint(0.08 + 0.92 * value),
        };
        match *self {
            Self::Missing => WHITE,
            Self::Present(present) => shade(INK, f64::from(present)),
            Self::Level(value) => shade(BLUE, value),
            Self::Signed(value) => shade(if value < 0.0 { VERMILION } else { BLUE }, value.abs()),
            // Pale enough for dark digits.
            Self::Number(_, value) => shade(BLUE, value / 2.0),
        }
    }

    /// Strokes over the cell, from its corner.
    fn mark(&self) -> Option<(Color, &'static str)> {
        match *self {
            Self::Missing => Some((GREY.tint(0.6), "m4 4l5 5m0-5l-5 5")),
            Self::Signed(..=-0.5) => Some((WHITE, "m3 6.5h7")),
            Self::Signed(0.5..) => Some((WHITE, "m3 6.5h7m-3.5-3.5v7")),
            _ => None,
        }
    }

    /// The cell as an entry of the key.
    pub fn means(&self, meaning: &str) -> Key {
        let Key(square, meaning) = Key::square(self.color(), meaning);
        let mark = self.mark().map(|(color, path)| html! { path d={ "M-3-6" (path) } stroke=(color) {} });
        Key(html! { (square) @if let Some(mark) = mark { (mark) } }, meaning)
    }
}

/// Columns under one title.
pub(super) struct Block {
    title: String,
    color: Color,
    headings: Vec<String>,
    columns: Vec<Vec<Cell>>,
    omission: Option<String>,
}

impl Block {
    /// A block with the first of `columns`, each a heading and its cells from the top.
    pub fn new(
        title: impl ToString,
        color: Color,
        columns: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = Cell>)>,
    ) -> Self {
        let (title, mut rest) = (title.to_string(), columns.into_iter());
        let (headings, columns): (Vec<_>, Vec<_>) = (rest.by_ref().take(MAX_COLUMNS))
            .map(|(heading, cells)| {
                (shortened(heading.as_ref(), 32), cells.into_iter().take(MAX_ROWS).collect_vec())
            })
            .unzip();
        let omission =
            omission(columns.len(), columns.len() + rest.count(), &format!("columns under “{title}”"));
        Self { title, color, headings, columns, omission }
    }

    /// The stimuli and the inhibitors of `perturbations`, each of which is a row.
    pub fn treatments(setup: &Setup, perturbations: &[&Perturbation]) -> [Self; 2] {
        [("Stimuli", GREEN, true), ("Inhibitors", VERMILION, false)].map(|(title, color, stimuli)| {
            let cues = setup.cues().filter(|&cue| setup.is_stimulus(cue) == stimuli);
            let cells = |cue| perturbations.iter().map(move |row| Cell::Present(row.has(cue)));
            Self::new(title, color, cues.map(|cue| (setup.cue_name(cue), cells(cue))))
        })
    }

    /// Counts, each shaded by its share of the largest.
    pub fn counts(title: &str, columns: &[(&str, Vec<f64>)]) -> Self {
        let largest = columns.iter().flat_map(|(_, counts)| counts).copied().fold(1.0, f64::max);
        let cell = move |count: &f64| match count {
            0.0 => Cell::Level(0.0),
            _ => Cell::Number(count.to_string(), count / largest),
        };
        Self::new(title, BLUE, columns.iter().map(|(heading, counts)| (heading, counts.iter().map(cell))))
    }

    /// The width of a column.
    fn step(&self) -> f64 {
        let numbers = self.columns.iter().flatten().filter_map(|cell| match cell {
            Cell::Number(digits, _) => Some(digits),
            _ => None,
        });
        (widest(numbers) + 5.0).max(STEP)
    }

    fn width(&self) -> f64 {
        (self.step() * self.columns.len() as f64).max(text_width(&self.title) + 6.0)
    }

    /// The block in pieces of at most this `width`.
    fn split(&self, width: f64) -> impl Iterator<Item = Self> {
        let most = ((width / self.step()) as usize).max(1);
        let even = self.columns.len().div_ceil(self.columns.len().div_ceil(most));
        self.headings.chunks(even).zip(self.columns.chunks(even)).map(|(headings, columns)| Self {
            title: self.title.clone(),
            color: self.color,
            headings: headings.to_vec(),
            columns: columns.to_vec(),
            omission: None,
        })
    }

    /// The block, with its title at the origin and the cells of `rows` from `top` down.
    fn draw(&self, top: f64, rows: &Range<usize>) -> Markup {
        let step = self.step();
        let square = format!("h{0}v{1}h-{0}z", step - 1.0, STEP - 1.0);
        let (mut fills, mut marks) = (BTreeMap::<Color, String>::new(), BTreeMap::<Color, String>::new());
        let mut numbers = Vec::new();
        for (column, cells) in self.columns.iter().enumerate() {
            for (row, cell) in cells.iter().take(rows.end).skip(rows.start).enumerate() {
                let (x, y) = ((step * column as f64) as u32, (top + STEP * row as f64) as u32);
                let trace = |path: &mut String, shape| write!(path, "M{x} {y}{shape}").expect("text grows");
                trace(fills.entry(cell.color()).or_default(), square.as_str());
                if let Some((color, strokes)) = cell.mark() {
                    trace(marks.entry(color).or_default(), strokes);
                }
                if let Cell::Number(digits, _) = cell {
                    numbers.push((f64::from(x) + step - 4.0, f64::from(y) + STEP / 2.0 + 3.5, digits));
                }
            }
        }
        html! {
            text y="11" font-weight="bold" { (self.title) }
            rect y="15" width=(self.width() - 1.0) height="3" fill=(self.color) {}
            @for (column, heading) in self.headings.iter().enumerate() {
                @let x = step * (column as f64 + 0.5) + 3.0;
                text transform={ "translate(" (x) " " (top - 4.0) ")rotate(-90)" } font-size="11" { (heading) }
            }
            @for (color, path) in fills { path d=(path) fill=(color) {} }
            @for (color, path) in marks { path d=(path) stroke=(color) {} }
            g text-anchor="end" font-size="11" {
                @for (x, y, digits) in numbers { text x=(x) y=(y) { (digits) } }
            }
        }
    }
}

/// A grid of `blocks`, with the first of the rows that `labels` name.
pub(super) fn grid(
    title: &str,
    labels: impl ExactSizeIterator<Item = impl ToString>,
    blocks: impl IntoIterator<Item = Block>,
) -> Figure {
    let all = labels.len();
    let labels = labels.take(MAX_ROWS).map(|label| shortened(&label.to_string(), 32)).collect_vec();
    let blocks = blocks.into_iter().filter(|block| !block.columns.is_empty()).collect_vec();
    let top = TITLE_HEIGHT + widest(blocks.iter().flat_map(|block| &block.headings));
    let left = widest(&labels);
    let draw = |blocks: &[Block], rows: Range<usize>| {
        let mut right = left - BLOCK_GAP / 2.0;
        let mut place = |block: &Block| {
            let x = right + BLOCK_GAP;
            right = x + block.width();
            x
        };
        let content = html! {
            g text-anchor="end" font-size="11" fill=(GREY) {
                @for (row, label) in labels[rows.clone()].iter().enumerate() {
                    text x=(left) y=(top + STEP * row as f64 + 10.5) { (label) }
                }
            }
            @for block in blocks {
                g transform={ "translate(" (place(block)) ")" } { (block.draw(top, &rows)) }
            }
        };
        Sheet { content, width: right.max(0.0), height: top + STEP * rows.len() as f64 + 4.0 }
    };
    let (groups, count) = (side_by_side(&blocks, PART_WIDTH - left), labels.len());
    let parts = (0..count)
        .step_by(PART_ROWS)
        .map(|first| groups.iter().map(|group| draw(group, first..count.min(first + PART_ROWS))).collect());
    let Sheet { content, width, height } = draw(&blocks, 0..count);
    let omissions = blocks.iter().filter_map(|block| block.omission.clone());
    Figure { parts: parts.collect(), ..Figure::new(title, content, width, height) }
        .with_notes(omission(count, all, "rows").into_iter().chain(omissions))
}

/// `blocks` in groups of at most this `width`.
fn side_by_side(blocks: &[Block], width: f64) -> Vec<Vec<Block>> {
    let mut groups: Vec<Vec<Block>> = Vec::new();
    for piece in blocks.iter().flat_map(|block| block.split(width)) {
        let taken = |group: &[Block]| group.iter().map(|block| block.width() + BLOCK_GAP).sum::<f64>();
        match groups.last_mut() {
            Some(group) if taken(group) + piece.width() <= width => group.push(piece),
            _ => groups.push(vec![piece]),
        }
    }
    groups
}
