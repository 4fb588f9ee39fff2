//! Numbers as people write them.
//!
//! Most say by themselves which mark is the decimal one: `0,5`, `12.75`, `1.234,5`. Only a number
//! like `1,234` can be read two ways, and the other cells of its table must then settle it.

/// What a cell's text can mean.
pub(super) enum Number {
    /// One value, with the decimal mark that the text proves, if any.
    Plain(f64, Option<char>),
    /// Two values, as `mark` sets off decimals or thousands.
    Either { mark: char, decimal: f64, grouped: f64 },
}

impl Number {
    /// `None` unless `text` is a finite number.
    pub fn parse(text: &str) -> Option<Self> {
        if let &[digit @ b'0'..=b'9'] = text.as_bytes() {
            return Some(Self::Plain(f64::from(digit - b'0'), None));
        }
        if let Some(rest) = text.strip_prefix('\u{2212}').filter(|rest| !rest.starts_with('\u{2212}')) {
            return Self::parse(&format!("-{rest}"));
        }
        let decimal = [',', '.'].into_iter().find_map(|mark| Some((with_decimal(text, mark)?, mark)));
        let grouped = [',', '.'].into_iter().find_map(|mark| Some((ungrouped(text, mark)?, mark)));
        match (decimal, grouped) {
            (Some((decimal, mark)), Some((grouped, _))) if text.contains(mark) => {
                Some(Self::Either { mark, decimal, grouped })
            }
            (Some((number, mark)), _) => Some(Self::Plain(number, text.contains(mark).then_some(mark))),
            (None, Some((number, mark))) => Some(Self::Plain(number, Some(other(mark)))),
            (None, None) => None,
        }
    }
}

fn other(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The value of `text` if `mark` is its decimal mark. The other mark may group thousands before it.
fn with_decimal(text: &str, mark: char) -> Option<f64> {
    let is_space = |character| matches!(character, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '\u{2019}');
    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    match whole.chars().find(|&character| is_space(character) || character == other(mark)) {
        None if mark == '.' => finite(text),
        None => finite(&text.replace(mark, ".")),
        Some(group) if is_space(group) || text.contains(mark) => {
            finite(&format!("{}.{fraction}", digits(whole, group)?))
        }
        Some(_) => None,
    }
}

/// The value of `text` if it is a whole number whose thousands `mark` sets off.
fn ungrouped(text: &str, mark: char) -> Option<f64> {
    finite(&digits(text, mark)?)
}

/// `text` without `mark`, if that stands before every three digits from the end.
fn digits(text: &str, mark: char) -> Option<String> {
    let (head, groups) = text.strip_prefix(['-', '+']).unwrap_or(text).split_once(mark)?;
    let has_digits = |group: &str, least| {
        (least..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    (has_digits(head, 1) && !head.starts_with('0') && groups.split(mark).all(|group| has_digits(group, 3)))
        .then(|| text.replace(mark, ""))
}

/// The marks that some cell of a table uses for decimals beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    comma: bool,
    point: bool,
}

impl Marks {
    pub fn proved_by<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut marks = Self::default();
        for number in cells.filter_map(Number::parse) {
            marks.comma |= matches!(number, Number::Plain(_, Some(',')));
            marks.point |= matches!(number, Number::Plain(_, Some('.')));
        }
        marks
    }

    /// Whether `mark` sets off decimals in this table, if that can be told. A point does unless
    /// the table shows otherwise.
    pub fn is_decimal(self, mark: char) -> Option<bool> {
        match (self.comma, self.point) {
            (false, false) => (mark == '.').then_some(true),
            (true, true) => None,
            (comma, _) => Some(comma == (mark == ',')),
        }
    }
}

/// Whether `text` is one of `words`, in any letter case.
pub(crate) fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether `text` is one of the ways to say that there is no value.
pub(crate) fn is_missing(text: &str) -> bool {
    is_among(
        &["", "NA", "NaN", "N/A", "#N/A", "<NA>", "n.a.", "n.d.", "nd", "null", "none", "-", "\u{2013}"],
        text,
    )
}

/// 1 or 0, for a word that says present or absent.
pub(super) fn truth(text: &str) -> Option<f64> {
    let is_true = is_among(&["true", "yes", "+"], text);
    (is_true || is_among(&["false", "no"], text)).then(|| is_true.into())
}
