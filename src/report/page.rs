//! A report: one HTML file that needs nothing else.
//!
//! It has no script, and its policy forbids every request. All text goes through maud, which escapes it.

use std::fmt::{self, Display};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::canvas::{Key, Sheet};
use super::{Figure, Graph};
use crate::Context;
use crate::ensemble::Verdict;
use crate::words::percent;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// A figure takes the page's width within these multiples of its own, and then scrolls. The least
/// leaves its labels 6 pt high.
const SCALES: [f64; 2] = [0.73, 1.25];
/// The room for a figure on A4, in pixels. `page.css` sets the same.
const PAPER: [f64; 2] = [700.0, 900.0];
/// On a phone, a table with more columns than this has its rows set as paragraphs.
const MAX_PHONE_COLUMNS: usize = 2;

/// A page, built from top to bottom. It is displayed as a whole HTML document.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    /// The anchor and heading of each section.
    sections: Vec<(String, String)>,
    body: String,
    /// Where in the body the first answer ends.
    opening: Option<usize>,
}

/// `text`, with what stands between backticks set as code if it is a flag or a command.
pub(super) fn prose(text: impl Display) -> Markup {
    let text = text.to_string();
    let (mut rest, mut markup) = (text.as_str(), String::new());
    while let Some(start) =
        ["`--", "`boolsieve ", "`learn "].iter().filter_map(|opening| rest.find(opening)).min()
        && let Some((code, after)) = rest[start + 1..].split_once('`')
    {
        markup += &html! { (rest[..start]) code { (code) } }.0;
        rest = after;
    }
    html! { (PreEscaped(markup)) (rest) }
}

fn warning_list(warnings: &[String]) -> Markup {
    html! { @if !warnings.is_empty() {
        ul.warnings { @for warning in warnings { li { b { "Warning: " } (prose(warning)) } } }
    } }
}

/// The rows of a table. Each cell has its heading, for a screen that is too narrow for columns.
pub(super) fn table_rows(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Markup {
    html! { @for row in rows {
        tr { @for (heading, cell) in header.iter().zip(row) { td data-heading=(heading) { (cell) } } }
    } }
}

/// What stands below a picture.
pub(super) fn legend(key: &[Key], notes: &[String], caption: impl Display) -> Markup {
    html! { figcaption {
        ul.key { @for Key(sample, meaning) in key {
            li { svg width="26" height="16" viewBox="-13 -8 26 16" aria-hidden="true" { (sample) } (meaning) }
        } }
        (prose(caption))
        @for note in notes { " " i { (note) } }
    } }
}

impl Page {
    /// The most edges that can be followed by eye, and laid out with no wait.
    pub const MAX_EDGES: usize = 130;

    /// An empty page.
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), sections: Vec::new(), body: String::new(), opening: None }
    }

    pub(super) fn push(&mut self, markup: Markup) {
        self.body += &markup.0;
        self.body.push('\n');
    }

    /// Starts a section, which the top of the page links to.
    pub fn section(&mut self, heading: &str) {
        let anchor = heading.to_lowercase().replace(' ', "-");
        self.push(html! { h2 id=(anchor) { (heading) } });
        self.sections.push((anchor, heading.to_owned()));
    }

    /// Starts a part of a section.
    pub fn subsection(&mut self, heading: &str) {
        self.push(html! { h3 { (heading) } });
    }

    /// Adds the sentence that the reader came for.
    pub fn answer(&mut self, text: impl Display) {
        self.push(html! { p.answer { (prose(text)) } });
        self.opening.get_or_insert(self.body.len());
    }

    /// Adds the sentence that says how far the rest can be trusted, with its `grounds`.
    pub fn verdict(&mut self, verdict: Verdict, sentence: &str, grounds: &[String]) {
        self.push(html! {
            div.verdict.(verdict) { p.answer { (prose(sentence)) } @for line in grounds { p { (prose(line)) } } }
        });
        self.opening.get_or_insert(self.body.len());
    }

    /// Puts `warnings` right below the first answer or verdict, and below any that are there.
    pub fn warn(&mut self, warnings: &[String]) {
        let (list, opening) = (warning_list(warnings).0, self.opening.get_or_insert(0));
        self.body.insert_str(*opening, &list);
        *opening += list.len();
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Display) {
        self.push(html! { p { (prose(text)) } });
    }

    /// Adds a few headline figures, each under its name.
    pub fn facts(&mut self, facts: &[(&str, String)]) {
        self.push(
            html! { dl.facts { @for (name, value) in facts { div { dt { (name) } dd { (value) } } } } },
        );
    }

    /// Adds text to be typed as it is.
    pub fn code(&mut self, text: &str) {
        self.push(html! { pre { (text) } });
    }

    /// Adds short formulas, none of which is broken across lines.
    pub fn formulas(&mut self, formulas: impl IntoIterator<Item = String>) {
        self.push(html! { div.formulas { @for formula in formulas { code { (formula) } " " } } });
    }

    /// Adds a short bar for each of `shares`, which have names and lie between 0 and 1.
    pub fn shares(&mut self, shares: impl IntoIterator<Item = (String, f64)>) {
        self.push(html! { ul.shares { @for (name, share) in shares {
            li { span { (name) } i style={ "--share:" (format!("{:.0}%", 100.0 * share)) } {} b { (percent(share)) } }
        } } });
    }

    /// Adds a table.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        self.push(html! {
            table.stacked[header.len() > MAX_PHONE_COLUMNS] {
                thead { tr { @for heading in header { th { (heading) } } } }
                tbody { (table_rows(header, rows)) }
            }
        });
    }

    /// Adds the picture of `graph`, or the reason why there is none. Its least frequent edges are
    /// left out until it can be read on paper.
    pub fn graph(&mut self, graph: Graph, caption: &str) {
        let mut most = graph.edge_count().min(Self::MAX_EDGES);
        loop {
            // So few edges take no time, and a run that was stopped still gets its picture.
            let shown = graph.clone().at_most(most);
            let figure = match shown.draw(&Context::default()) {
                Ok(figure) => figure,
                Err(error) => return self.text(format_args!("There is no picture, since {error}.")),
            };
            let [width, height] = figure.whole.size();
            let room = (PAPER[0] / width).min(PAPER[1] / height) / SCALES[0];
            if room >= 1.0 {
                return self.figure(&figure, caption);
            }
            most = (shown.edge_count() as f64 * room.sqrt().min(0.93)) as usize;
        }
    }

    /// Adds a figure.
    pub fn figure(&mut self, figure: &Figure, caption: impl Display) {
        let least = |sheet: &Sheet| (sheet.size()[0] * SCALES[0]).ceil();
        let draw = |sheet: &Sheet, scale: f64| {
            let style = format!("min-width:{}px;width:{}px", least(sheet), (sheet.size()[0] * scale).round());
            sheet.markup(&figure.title, Some(style))
        };
        self.push(html! {
            figure {
                @if figure.parts.is_empty() {
                    p.sideways style={ "--least:" (least(&figure.whole)) "px" } { "Scroll sideways to see all of it →" }
                    div.scroll { (draw(&figure.whole, SCALES[1])) }
                }
                @for row in &figure.parts { div.parts { @for sheet in row { (draw(sheet, 1.0)) } } }
                (legend(&figure.key, &figure.notes, caption))
            }
        });
    }
}

impl Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · boolsieve" }
                    // Or a browser would ask the server for one.
                    link rel="icon" href="data:,";
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    nav { @for (anchor, heading) in &self.sections { a href={ "#" (anchor) } { (heading) } } }
                    main { (PreEscaped(&self.body)) }
                }
            }
        };
        writeln!(f, "{}", page.0)
    }
}
