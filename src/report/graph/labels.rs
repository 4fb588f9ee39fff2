//! Finding a place for a link's label: on its own line, and clear of everything else.
//!
//! The picture is divided into small squares, each of which knows what passes through it.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::layout::{Layout, Point};

/// The side of a square.
const GRAIN: f64 = 3.0;
/// The room that the head of a link takes, around its tip.
const HEAD: Point = [12.0, 16.0];

type Square = (i32, i32);

/// What is taken of a picture.
pub(super) struct Room {
    /// The one link in each square that is not empty; `None` if anything else is there.
    owners: FxHashMap<Square, Option<usize>>,
    /// Points along each link.
    traces: Vec<Vec<Point>>,
    /// The left and right ends of the picture.
    sides: [f64; 2],
}

/// The squares that a box touches.
fn squares(center: Point, size: Point) -> impl Iterator<Item = Square> {
    let [across, down] = [0, 1].map(|axis| {
        let end = |side: f64| ((center[axis] + side * size[axis]) / GRAIN).floor() as i32;
        end(-0.5)..=end(0.5)
    });
    iproduct!(across, down)
}

/// Points at most a square apart, along the curve that is drawn for `way`.
fn trace(way: &[Point]) -> Vec<Point> {
    let mix = |a: Point, b: Point, share: f64| [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]));
    let distance = |a: Point, b: Point| (a[0] - b[0]).hypot(a[1] - b[1]);
    let (mut start, tip, mut points) = (way[0], way[way.len() - 1], Vec::new());
    let bends = way[1..].iter().tuple_windows().map(|(&bend, &next)| (bend, mix(bend, next, 0.5)));
    for (bend, end) in bends.chain([(tip, tip)]) {
        let steps = (2.0 * distance(start, bend).max(distance(bend, end)) / GRAIN).ceil();
        let shares = (0..steps as u32).map(|step| f64::from(step) / steps);
        points.extend(shares.map(|share| mix(mix(start, bend, share), mix(bend, end, share), share)));
        start = end;
    }
    points
}

impl Room {
    /// The room that nodes of these `sizes` and links along these `ways` leave in `layout`.
    pub fn new(layout: &Layout, sizes: impl Iterator<Item = Point>, ways: &[Vec<Point>]) -> Self {
        let (traces, mut owners) = (ways.iter().map(|way| trace(way)).collect_vec(), FxHashMap::default());
        for (link, points) in traces.iter().enumerate() {
            for square in points.iter().flat_map(|&point| squares(point, [1.0; 2])) {
                owners.entry(square).or_insert(Some(link)).take_if(|owner| *owner != link);
            }
        }
        let heads = ways.iter().map(|way| (way[way.len() - 1], HEAD));
        let boxes = layout.centers.iter().copied().zip(sizes).chain(heads);
        owners.extend(boxes.flat_map(|(center, size)| squares(center, size)).map(|square| (square, None)));
        Self { owners, traces, sides: [layout.left, layout.left + layout.size[0]] }
    }

    /// Takes the free place for a label of this `size` that is nearest to the middle of `link`.
    pub fn place(&mut self, link: usize, size: Point) -> Option<Point> {
        let points = &self.traces[link];
        let is_free = |&center: &Point| {
            (self.sides[0] + size[0] / 3.0..self.sides[1] - size[0] / 3.0).contains(&center[0])
                && squares(center, size)
                    .all(|square| self.owners.get(&square).is_none_or(|&owner| owner == Some(link)))
        };
        let order = (0..points.len()).sorted_by_key(|at| at.abs_diff(points.len() / 2));
        let center = order.map(|at| points[at]).find(is_free)?;
        self.owners.extend(squares(center, size).map(|square| (square, None)));
        Some(center)
    }
}
