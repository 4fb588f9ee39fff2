//! The figure that compares cohorts: edges in rows, cohorts in columns, and the tests at the side.

use itertools::Itertools;
use maud::html;

use super::canvas::{BLUE, Figure, GREY, INK, Key, WHITE, omission, shortened, text_width, widest};
use crate::cohorts::{Difference, Groups, LEAST_GAP, LEAST_GROUP_GAP, LEVEL, PERMUTATIONS};
use crate::model::Sign;
use crate::words::{grouped, p_value};

/// So many edges fit on a page. Those that do not differ fill the figure up to the first number.
const ROWS: [usize; 2] = [16, 44];
const MAX_COHORTS: usize = 60;
const ROW: f64 = 18.0;
/// The width of a cell that has room for digits, and of all cells together.
const CELL: f64 = 36.0;
const CELLS: f64 = 380.0;
const GAP: f64 = 8.0;
/// The width of a column of p-values.
const TEST: f64 = 58.0;

fn label(Difference { edge, in_prior, .. }: &Difference) -> String {
    let arrow = if edge.sign == Sign::Positive { '→' } else { '⊣' };
    format!(
        "{} {arrow} {}{}",
        shortened(&edge.source, 16),
        shortened(&edge.target, 16),
        if *in_prior { "" } else { " †" }
    )
}

/// The probabilities of the first of `differences` in the cohorts called `names`, with the tests.
pub fn cohort_edges(differences: &[Difference], names: &[String], groups: Option<&Groups>) -> Figure {
    let called = differences.iter().take_while(|own| own.differs || own.groups_differ).count();
    let notable = called + differences[called..].iter().take_while(|own| own.values_differ()).count();
    let rows = &differences[..notable.clamp(ROWS[0], ROWS[1]).min(differences.len())];
    let group = |cohort: usize| groups.and_then(|groups| groups.of(cohort));
    let order = (0..names.len())
        .take(MAX_COHORTS)
        .sorted_by_key(|&cohort| (group(cohort).is_none(), group(cohort)))
        .collect_vec();
    let blocks = order.chunk_by(|&one, &next| group(one) == group(next)).collect_vec();

    let labels = rows.iter().map(label).collect_vec();
    let headings = order.iter().map(|&cohort| shortened(&names[cohort], 24)).collect_vec();
    let cell = (CELLS / order.len() as f64).floor().clamp(12.0, CELL);
    let band = if groups.is_some() { 24.0 } else { 0.0 };
    let top = band + widest(&headings).max(28.0) + 4.0;
    let (mut right, mut columns, mut titles) = (widest(&labels) + GAP, Vec::new(), Vec::new());
    for block in blocks {
        let (title, cells) = (shortened(group(block[0]).unwrap_or_default(), 24), cell * block.len() as f64);
        let width = cells.max(text_width(&title));
        columns.extend((0..block.len()).map(|column| right + (width - cells) / 2.0 + cell * column as f64));
        titles.extend((!title.is_empty()).then_some((title, right, width)));
        right += width + GAP;
    }
    let y = |row: usize| top + ROW * row as f64 + if (1..=row).contains(&called) { GAP } else { 0.0 };
    let tests = ["cohorts", "groups"].into_iter().take(1 + usize::from(groups.is_some())).collect_vec();
    let content = html! {
        @for (title, x, width) in &titles {
            text x=(x + width / 2.0) y="11" text-anchor="middle" font-weight="bold" { (title) }
            rect x=(x) y="16" width=(width - 1.0) height="1.5" {}
        }
        @for (heading, x) in headings.iter().zip(&columns) {
            text transform={ "translate(" (x + cell / 2.0 + 3.5) " " (top - 5.0) ")rotate(-90)" } { (heading) }
        }
        g text-anchor="end" {
            @for (test, x) in tests.iter().zip([right + TEST, right + 2.0 * TEST]) {
                text x=(x) y=(top - 19.0) font-style="italic" { "p" }
                text x=(x) y=(top - 5.0) { (test) }
            }
            @for (row, (own, label)) in rows.iter().zip(&labels).enumerate() {
                @let line = y(row) + 12.5;
                text x=(widest(&labels)) y=(line) fill=(if row < called { INK } else { GREY }) { (label) }
                @for (&cohort, x) in order.iter().zip(&columns) {
                    @let probability = own.probabilities[cohort];
                    rect x=(x) y=(y(row)) width=(cell - 1.0) height=(ROW - 1.0) fill=(BLUE.tint(0.05 + 0.95 * probability)) {}
                    @if cell >= 30.0 {
                        text x=(x + cell / 2.0 - 0.5) y=(line) text-anchor="middle" font-size="11" fill=(if probability > 0.7 { WHITE } else { INK }) {
                            (format!("{probability:.2}"))
                        }
                    }
                }
                @let results = [(own.p_value, own.differs), (own.group_p_value, own.groups_differ)];
                @for ((value, differs), x) in results.into_iter().zip([right + TEST, right + 2.0 * TEST]).take(tests.len()) {
                    text x=(x) y=(line) font-weight=[differs.then_some("bold")] fill=(if differs { INK } else { GREY }) {
                        (value.map_or("–".to_owned(), p_value))
                    }
                }
            }
        }
    };
    let shades = [(0.0, "probability 0"), (0.5, "0.5"), (1.0, "1")]
        .map(|(value, meaning)| Key::square(BLUE.tint(0.05 + 0.95 * value), meaning));
    let notes = [
        Some(format!("p: from {} permutations, adjusted for all edges.", grouped(PERMUTATIONS))),
        Some(format!(
            "Bold: p ≤ {LEVEL}, and probabilities {LEAST_GAP} apart{}.",
            groups.map(|_| format!(" (group means {LEAST_GROUP_GAP})")).unwrap_or_default()
        )),
        rows.iter().any(|own| !own.in_prior).then(|| "†: not in the prior.".to_owned()),
        omission(rows.len(), differences.len(), "edges, those that differ most"),
        omission(order.len(), names.len(), "cohorts"),
    ];
    Figure::new(
        "The probability of each edge in each cohort",
        content,
        right + TEST * tests.len() as f64,
        y(rows.len()),
    )
    .with_key(shades)
    .with_notes(notes.into_iter().flatten())
}
