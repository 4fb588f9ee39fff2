//! A graph as SVG. Activation ends in an arrow and inhibition in a bar; the more of a family has a
//! link, the thicker and darker it is.

use std::fmt::Write;

use itertools::Itertools;
use maud::{Markup, html};

use super::labels::Room;
use super::layout::{Point, Route, TooLarge, Wish, lay_out};
use super::{Graph, Link, Node};
use crate::Context;
use crate::model::Sign;
use crate::report::canvas::{
    BLUE, Color, FONT_SIZE, Figure, GREEN, GREY, INK, Key, PURPLE, VERMILION, WHITE, printable, shortened,
    text_width,
};
use crate::words::percent;

const NODE_HEIGHT: f64 = 22.0;
const GATE_SIZE: f64 = 14.0;
/// With more links than the first, the layout keeps no room for percentages; with more than the second there are none.
const MAX_LABELLED: [usize; 2] = [40, 130];
/// A link with this share is as good as certain, and needs no percentage.
const CERTAIN: f64 = 0.95;
const LABEL_SIZE: f64 = 11.0;
/// The height of the last, straight part of a link.
const APPROACH: f64 = 14.0;
/// The room for a self-loop, beside its node.
const LOOP_WIDTH: f64 = 22.0;

impl Node {
    fn label(&self) -> String {
        if self.is_gate { "&".to_owned() } else { shortened(&self.name, 24) }
    }

    fn size(&self) -> Point {
        if self.is_gate {
            [GATE_SIZE; 2]
        } else {
            [(text_width(&self.label()) + 12.0).max(28.0), NODE_HEIGHT]
        }
    }

    pub(super) fn fill(&self) -> Color {
        match self {
            Self { is_gate: true, .. } => INK,
            Self { is_readout: true, .. } => BLUE.tint(0.35),
            Self { is_stimulus: true, .. } => GREEN.tint(0.2),
            _ => WHITE,
        }
    }

    /// The colour and width of the outline.
    pub(super) fn outline(&self) -> (Color, f64) {
        match self {
            Self { is_inhibited: true, .. } => (VERMILION, 2.5),
            Self { is_stimulus: true, .. } => (GREEN, 1.0),
            _ => (GREY, 1.0),
        }
    }

    /// The outline, around the origin.
    fn shape(&self, [width, height]: Point) -> Markup {
        let (color, line) = self.outline();
        let radius = if self.is_stimulus || self.is_gate { height / 2.0 } else { 2.0 };
        html! {
            rect x=(-width / 2.0) y=(-height / 2.0) width=(width) height=(height) rx=(radius)
                fill=(self.fill()) stroke=(color) stroke-width=(line) {}
        }
    }
}

impl Link {
    fn is_unused(&self) -> bool {
        self.share == Some(0.0)
    }

    pub(super) fn color(&self) -> Color {
        let strength = self.share.map_or(1.0, |share| 0.55 + 0.45 * share);
        match self.sign {
            _ if self.is_unused() => GREY.tint(0.3),
            _ if self.is_proposed => PURPLE,
            Sign::Positive => INK.tint(strength),
            Sign::Negative => VERMILION.tint(strength),
        }
    }

    pub(super) fn width(&self) -> f64 {
        self.share.map_or(1.3, |share| (8.0 + 22.0 * share).round() / 10.0)
    }

    /// A smooth line along `points`, of which there are at least two, with its head.
    fn draw(&self, points: &[Point]) -> Markup {
        let [.., before, tip] = *points else { return html! {} };
        let length = (tip[0] - before[0]).hypot(tip[1] - before[1]).max(1e-6);
        let [dx, dy] = [0, 1].map(|axis| (tip[axis] - before[axis]) / length);
        let near_tip =
            |back: f64, side: f64| text([tip[0] - back * dx - side * dy, tip[1] - back * dy + side * dx]);
        let half = 2.2 + 0.8 * self.width();
        let (depth, head) = match self.sign {
            Sign::Positive => {
                (2.0 * half, vec![(0.5, 0.0), (2.0 * half + 0.5, half), (2.0 * half + 0.5, -half)])
            }
            Sign::Negative => {
                let (half, back) = (half + 1.5, 3.0 + self.width());
                (3.0, vec![(2.0, half), (back, half), (back, -half), (2.0, -half)])
            }
        };
        // Each bend is the control point of a parabola between the middles of its two segments.
        let mut line = format!("M{}", text(points[0]));
        for (index, (bend, next)) in points[1..].iter().tuple_windows().enumerate() {
            let middle = [0, 1].map(|axis| bend[axis].midpoint(next[axis]));
            let end =
                if index + 3 == points.len() { near_tip(depth.max(length / 2.0), 0.0) } else { text(middle) };
            write!(line, "Q{} {end}", text(*bend)).expect("text grows");
        }
        html! {
            path d={ (line) "L" (near_tip(depth, 0.0)) } fill="none" stroke=(self.color()) stroke-width=(self.width())
                stroke-dasharray=[self.is_proposed.then_some("6 3")] {}
            path d={ "M" (head.into_iter().map(|(back, side)| near_tip(back, side)).join(" ")) "z" } fill=(self.color()) {}
        }
    }
}

fn text([x, y]: Point) -> String {
    format!("{x:.1} {y:.1}")
}

impl Graph {
    /// Lays the graph out and draws it.
    pub fn draw(&self, context: &Context) -> Result<Figure, TooLarge> {
        let labels = self.links.iter().map(|link| self.label(link)).collect_vec();
        let mut sizes = self.nodes.iter().map(Node::size).collect_vec();
        for link in self.links.iter().filter(|link| link.source == link.target) {
            sizes[link.source][0] = self.nodes[link.source].size()[0] + 2.0 * LOOP_WIDTH;
        }
        let wishes = self.links.iter().zip(&labels).map(|(link, label)| Wish {
            ends: [link.source, link.target],
            label_width: label.as_deref().filter(|_| labels.len() <= MAX_LABELLED[0]).map_or(0.0, text_width),
            weight: 1.0 + (12.0 * link.share.unwrap_or(0.0)).ceil(),
        });
        let layout = lay_out(&sizes, &wishes.collect_vec(), context)?;

        let ways =
            self.links.iter().zip(&layout.routes).map(|(link, route)| self.way(link, route, &layout.centers));
        let ways = ways.collect_vec();
        let mut placed = Vec::new();
        if labels.iter().any(Option::is_some) {
            let mut room = Room::new(&layout, self.nodes.iter().map(Node::size), &ways);
            placed.extend(labels.iter().enumerate().filter_map(|(link, label)| {
                let size = [text_width(label.as_ref()?) * LABEL_SIZE / FONT_SIZE, LABEL_SIZE + 2.0];
                label.as_ref().zip(room.place(link, size))
            }));
        }

        let links = self.links.iter().zip(&ways).sorted_by_key(|(link, _)| !link.is_unused());
        let content = html! {
            g transform={ "translate(" (text([-layout.left, 0.0])) ")" } text-anchor="middle" {
                @for (link, way) in links {
                    g.edge {
                        title { (self.describe(link)) }
                        (link.draw(way))
                    }
                }
                @for (node, &center) in self.nodes.iter().zip(&layout.centers) {
                    g.node transform={ "translate(" (text(center)) ")" } {
                        title { @if node.is_gate { "AND" } @else { (printable(&node.name)) } }
                        (node.shape(node.size()))
                        text y="4" fill=[node.is_gate.then_some(WHITE)] { (node.label()) }
                    }
                }
                g.labels font-size=(LABEL_SIZE) stroke=(WHITE) stroke-width="4" stroke-linejoin="round" paint-order="stroke" {
                    @for (label, at) in placed {
                        text transform={ "translate(" (text(at)) ")" } y="4" { (label) }
                    }
                }
            }
        };
        let figure = Figure::new("A network of species", content, layout.size[0], layout.size[1] + 8.0);
        let empty = self.links.is_empty().then(|| "Nothing is regulated.".to_owned());
        Ok(figure.with_key(self.key()).with_notes(self.omission.clone().into_iter().chain(empty)))
    }

    /// The share, where it is in doubt. The links into a gate leave that to the link out of it.
    fn label(&self, link: &Link) -> Option<String> {
        if self.links.len() > MAX_LABELLED[1] {
            return None;
        }
        link.share
            .filter(|&share| 0.0 < share && share < CERTAIN && !self.nodes[link.target].is_gate)
            .map(percent)
    }

    fn describe(&self, link: &Link) -> String {
        let verb = if link.sign == Sign::Positive { "activates" } else { "inhibits" };
        let share = link.share.map(|share| format!(" in {} of the networks", percent(share)));
        let [source, target] = [link.source, link.target].map(|node| self.regulator(node));
        let lacking = if link.is_proposed { "; the prior lacks this" } else { "" };
        printable(&if self.nodes[link.target].is_gate {
            format!("{source} is an input of {target}")
        } else {
            format!("{source} {verb} {target}{}{lacking}", share.unwrap_or_default())
        })
    }

    /// The points that `link` passes: its `route` with the ends on the nodes' outlines, or a loop.
    fn way(&self, link: &Link, route: &Route, centers: &[Point]) -> Vec<Point> {
        let half = |node: usize| self.nodes[node].size().map(|side| side / 2.0);
        let [_, first, ..] = route.points[..] else {
            // The two signs loop on opposite sides.
            let side = if link.sign == Sign::Positive { 1.0 } else { -1.0 };
            let ([x, y], [reach, _]) = (centers[link.source], half(link.source));
            let corners = [(0.0, -6.0), (LOOP_WIDTH, -9.0), (LOOP_WIDTH, 9.0), (0.0, 5.0)];
            return corners.map(|(out, down)| [x + side * (reach + out), y + down]).to_vec();
        };
        // A link meets the top or bottom of a node on the side from which it comes, so that heads
        // spread out, and steeply, so that they are not hidden by the node.
        let approach = |node: usize, toward: Point| {
            let ([x, y], [reach, height]) = (centers[node], half(node));
            let (aside, room) = (toward[0] - x, (reach - 6.0).max(2.0));
            let (lean, down) = (aside / (aside.abs() + 2.0 * reach), (toward[1] - y).signum());
            let port = [x + room * lean, y + height * down];
            [port, [port[0] + APPROACH * lean, port[1] + APPROACH * down]]
        };
        let [start, _] = approach(link.source, first);
        let [tip, before] = approach(link.target, route.points[route.points.len() - 2]);
        // Between neighbouring layers there is nothing to go around, so a link need not swing wide.
        if let ([_, [x, y], _], None) = (&route.points[..], route.label) {
            let (left, right) = (start[0].min(tip[0]) - 6.0, start[0].max(tip[0]) + 6.0);
            return vec![start, [x.max(left).min(right), *y], before, tip];
        }
        // A curve cuts its corners, so two of them make it pass through its label.
        let reach = 4_f64.copysign(tip[1] - start[1]);
        let bends = route.points[1..route.points.len() - 1].iter().flat_map(|&[x, y]| {
            if route.label == Some([x, y]) { vec![[x, y - reach], [x, y + reach]] } else { vec![[x, y]] }
        });
        [start].into_iter().chain(bends).chain([before, tip]).collect()
    }

    /// An entry for each kind of node and link that the graph has.
    fn key(&self) -> Vec<Key> {
        type Kind = (&'static str, fn(&mut Node) -> &mut bool);
        let kinds: [Kind; 4] = [
            ("stimulus", |node| &mut node.is_stimulus),
            ("can be inhibited", |node| &mut node.is_inhibited),
            ("measured", |node| &mut node.is_readout),
            ("AND", |node| &mut node.is_gate),
        ];
        let mut key = Vec::new();
        for (meaning, flag) in kinds {
            if self.nodes.iter().any(|node| *flag(&mut node.clone())) {
                let mut sample = Node::default();
                *flag(&mut sample) = true;
                key.push(Key(
                    sample.shape([if sample.is_gate { 12.0 } else { 22.0 }, 12.0]),
                    meaning.to_owned(),
                ));
            }
        }
        let samples = self.links.iter().map(|link| match link.sign {
            _ if link.is_unused() => ("in no network", Link { sign: Sign::Positive, ..*link }),
            _ if link.is_proposed => {
                ("proposed: not in the prior", Link { sign: Sign::Positive, share: None, ..*link })
            }
            Sign::Positive => ("activates", Link { share: None, ..*link }),
            Sign::Negative => ("inhibits", Link { share: None, ..*link }),
        });
        let samples = samples
            .unique_by(|(meaning, _)| *meaning)
            .sorted_by_key(|(meaning, link)| (link.is_unused(), *meaning));
        key.extend(
            samples.map(|(meaning, link)| Key(link.draw(&[[-12.0, 0.0], [12.0, 0.0]]), meaning.to_owned())),
        );
        if self.links.iter().any(|link| link.share.is_some_and(|share| 0.0 < share && share < 1.0)) {
            key.extend([(0.1, "in 10% of the networks"), (0.5, "50%"), (1.0, "all")].map(
                |(share, meaning)| {
                    let link = Link::new(0, Sign::Positive, 0, Some(share));
                    Key(
                        html! { path d="M-12 0h24" stroke=(link.color()) stroke-width=(link.width()) {} },
                        meaning.to_owned(),
                    )
                },
            ));
        }
        key
    }
}
