//! A report: one HTML file that needs nothing else.
//!
//! It has no script, and its policy forbids every request. All text goes through maud, which escapes it.

use std::fmt::{self, Display};

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Figure, Graph};
use crate::Context;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// On a screen, a figure takes the page's width within these multiples of its own, and then scrolls.
const SCALES: [f64; 2] = [0.7, 1.25];

/// A page, built from top to bottom. It is displayed as a whole HTML document.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    /// The anchor and heading of each section.
    sections: Vec<(String, String)>,
    body: String,
}

/// `text`, with what stands between backticks set as code if it is a flag or a command.
fn prose(text: impl Display) -> Markup {
    let text = text.to_string();
    let (mut rest, mut markup) = (text.as_str(), String::new());
    while let Some(start) = ["`--", "`boolsieve "].iter().filter_map(|opening| rest.find(opening)).min()
        && let Some((code, after)) = rest[start + 1..].split_once('`')
    {
        markup += &html! { (rest[..start]) code { (code) } }.0;
        rest = after;
    }
    html! { (PreEscaped(markup)) (rest) }
}

impl Page {
    /// The most edges that can be followed by eye, and laid out with no wait.
    pub const MAX_EDGES: usize = 130;

    /// An empty page.
    pub fn new(title: &str) -> Self {
        Self { title: title.to_owned(), sections: Vec::new(), body: String::new() }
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

    /// Adds a list that stands out.
    pub fn warnings(&mut self, warnings: &[String]) {
        self.push(html! { ul.warnings { @for warning in warnings { li { (prose(warning)) } } } });
    }

    /// Adds text to be typed as it is.
    pub fn code(&mut self, text: &str) {
        self.push(html! { pre { (text) } });
    }

    /// Adds short formulas, none of which is broken across lines.
    pub fn formulas(&mut self, formulas: impl IntoIterator<Item = String>) {
        self.push(html! { div.formulas { @for formula in formulas { code { (formula) } " " } } });
    }

    /// Adds a table.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        self.push(html! {
            div.scroll { table {
                thead { tr { @for heading in header { th { (heading) } } } }
                tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
            } }
        });
    }

    /// Adds the picture of `graph`, or the reason why there is none.
    pub fn graph(&mut self, graph: Graph, caption: &str) {
        // So few edges take no time, and a run that was stopped still gets its picture.
        match graph.at_most(Self::MAX_EDGES).draw(&Context::default()) {
            Ok(figure) => self.figure(&figure, caption),
            Err(error) => self.text(format_args!("There is no picture, since {error}.")),
        }
    }

    /// Adds a figure.
    pub fn figure(&mut self, figure: &Figure, caption: impl Display) {
        let [least, most] = SCALES.map(|scale| (figure.width * scale).round());
        self.push(html! {
            figure {
                div.scroll { (figure.markup(Some(format!("min-width:{least}px;width:{most}px")))) }
                figcaption { (prose(caption)) }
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
