//! What all figures share: colours, the room that text takes, and the frame with its key.
//!
//! The hues are from Okabe and Ito's palette, which colour-blind readers can tell apart. No meaning
//! rests on hue alone: a shape, a mark or a heading repeats it, so figures also survive a grey print.

use std::fmt;

use maud::{Markup, html};

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Color(pub u8, pub u8, pub u8);

pub(super) const INK: Color = Color(0x22, 0x27, 0x2e);
pub(super) const GREY: Color = Color(0x5f, 0x67, 0x70);
pub(super) const GREEN: Color = Color(0x00, 0x9e, 0x73);
pub(super) const VERMILION: Color = Color(0xd5, 0x5e, 0x00);
pub(super) const BLUE: Color = Color(0x00, 0x72, 0xb2);
pub(super) const PURPLE: Color = Color(0xcc, 0x79, 0xa7);
pub(super) const ORANGE: Color = Color(0xe6, 0x9f, 0x00);
pub(super) const WHITE: Color = Color(0xff, 0xff, 0xff);

impl Color {
    /// White at `strength` 0, and the colour itself at 1.
    pub fn tint(self, strength: f64) -> Self {
        let mix = |full: u8| (255.0 - f64::from(255 - full) * strength.clamp(0.0, 1.0)).round() as u8;
        Self(mix(self.0), mix(self.1), mix(self.2))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub(super) const FONT: &str = "Helvetica, Arial, sans-serif";
pub(super) const FONT_SIZE: f64 = 12.0;
/// The space around a figure's content.
pub(super) const MARGIN: f64 = 8.0;
/// The height of a line of the key.
const LINE: f64 = 20.0;

/// About how wide `text` is. The reader's browser picks the font, so this errs on the wide side.
pub(super) fn text_width(text: &str) -> f64 {
    let ems = text.chars().map(|character| match character {
        ' ' | 'i' | 'j' | 'l' | 'I' | 'f' | 't' | 'r' | '.' | ',' | ':' | '!' | '(' | ')' | '-' => 0.38,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 0.96,
        'A'..='Z' | '&' => 0.74,
        '\0'..='\u{7ff}' => 0.62,
        _ => 1.05,
    });
    (ems.sum::<f64>() * FONT_SIZE).ceil()
}

/// The width of the widest of `texts`.
pub(super) fn widest<'a>(texts: impl IntoIterator<Item = &'a String>) -> f64 {
    texts.into_iter().map(|text| text_width(text)).fold(0.0, f64::max)
}

/// `text` without the characters that XML cannot hold.
pub(super) fn printable(text: &str) -> String {
    let is_unfit = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unfit, "\u{fffd}")
}

/// `text` in at most `most` characters. The middle goes, since long names tend to differ at their ends.
pub(super) fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    if characters.len() <= most {
        return characters.into_iter().collect();
    }
    let (head, tail) = (&characters[..most / 2], &characters[characters.len() - (most - 1) / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// What a figure says if it shows only `shown` of `all` things, such as "rows, those that fit worst".
pub(super) fn omission(shown: usize, all: usize, things: &str) -> Option<String> {
    (shown < all).then(|| format!("Shown: {shown} of {all} {things}."))
}

/// An entry of a key: a sample, drawn around the origin and at most 24 wide, and what it means.
#[derive(Clone, Debug)]
pub(super) struct Key(pub Markup, pub String);

impl Key {
    pub fn square(color: Color, meaning: &str) -> Self {
        Self(html! { rect x="-3" y="-6" width="13" height="13" fill=(color) {} }, meaning.to_owned())
    }
}

/// A drawing that fills `width` by `height` from the origin.
#[derive(Clone, Debug)]
pub(super) struct Sheet {
    pub content: Markup,
    pub width: f64,
    pub height: f64,
}

impl Sheet {
    /// The width and the height, with the margins.
    pub fn size(&self) -> [f64; 2] {
        [self.width, self.height].map(|side| side.ceil() + 2.0 * MARGIN)
    }

    /// The `svg` element, with a `style` if it stands in a page.
    pub fn markup(&self, title: &str, style: Option<String>) -> Markup {
        let [width, height] = self.size();
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) role="img" aria-label=(title)
                viewBox={ (-MARGIN) " " (-MARGIN) " " (width) " " (height) }
                font-family=(FONT) font-size=(FONT_SIZE) fill=(INK)
                style=[style] {
                rect x=(-MARGIN) y=(-MARGIN) width=(width) height=(height) fill=(WHITE) {}
                (self.content)
            }
        }
    }

    /// Adds a key below, on as many lines as it needs.
    fn add_key(&mut self, key: &[Key]) {
        let (room, mut x) = (self.width.max(560.0), 0.0);
        for Key(sample, meaning) in key {
            let width = 30.0 + text_width(meaning);
            if x == 0.0 || x + width > room {
                (x, self.height) = (0.0, self.height + LINE);
            }
            let entry = html! {
                g transform={ "translate(" (x + 12.0) " " (self.height - 6.0) ")" } {
                    (sample) text x="16" y="4" { (meaning) }
                }
            };
            self.content.0 += &entry.0;
            self.width = self.width.max(x + width);
            x += width + 8.0;
        }
    }

    fn add_note(&mut self, note: &str) {
        (self.width, self.height) = (self.width.max(text_width(note)), self.height + LINE);
        self.content.0 += &html! { text y=(self.height - 3.0) fill=(GREY) font-style="italic" { (note) } }.0;
    }
}

/// A picture with its key. It is displayed as a whole SVG document, and a [`Page`](super::Page) can hold it.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(super) title: String,
    pub(super) whole: Sheet,
    /// The same in rows of small sheets, which a page can wrap. Empty if it cannot be cut.
    pub(super) parts: Vec<Vec<Sheet>>,
    pub(super) key: Vec<Key>,
    pub(super) notes: Vec<String>,
}

impl Figure {
    /// `content`, which fills `width` by `height` from the origin.
    pub(super) fn new(title: &str, content: Markup, width: f64, height: f64) -> Self {
        let whole = Sheet { content, width: width.ceil(), height: height.ceil() };
        Self { title: title.to_owned(), whole, parts: Vec::new(), key: Vec::new(), notes: Vec::new() }
    }

    pub(super) fn with_key(mut self, key: impl IntoIterator<Item = Key>) -> Self {
        self.key.extend(key);
        self
    }

    pub(super) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sheet = self.whole.clone();
        sheet.add_key(&self.key);
        self.notes.iter().for_each(|note| sheet.add_note(note));
        f.write_str(&sheet.markup(&self.title, None).0)
    }
}
