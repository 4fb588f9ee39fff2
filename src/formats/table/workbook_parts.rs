//! What the XML inside a workbook says that calamine does not pass on: the true size of its parts,
//! which rows are hidden, and whether its formulas were ever computed.

use std::io::{Cursor, Read};

use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use crate::Context;
use crate::formats::{Error, limits};

/// How many bytes are unpacked between looks at the clock.
const CHUNK: usize = 1 << 22;

/// The path and the text of the few parts that can answer those questions.
pub(super) struct Parts(Vec<(String, String)>);

impl Parts {
    /// Unpacks every part, since a small archive can unpack to any size, whatever size it states.
    pub fn read(bytes: &[u8], context: &Context) -> Result<Self, Error> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let (mut kept, mut total) = (Vec::new(), 0usize);
        for index in 0..archive.len() {
            let mut part = archive.by_index(index).map_err(damaged)?;
            let (stated, mut content) = (part.size(), Vec::new());
            total = total.saturating_add(usize::try_from(stated).unwrap_or(usize::MAX));
            limits::WORKBOOK_BYTES.check(total)?;
            while part.by_ref().take(CHUNK as u64).read_to_end(&mut content).map_err(damaged)? > 0 {
                if content.len() >= CHUNK {
                    context.check()?;
                }
                if content.len() as u64 > stated {
                    return Err(damaged("a part is larger than it states"));
                }
            }
            let path = String::from_utf8_lossy(part.name_raw()).replace('\\', "/").to_lowercase();
            let text = String::from_utf8(content).ok();
            let text = text.filter(|text| path.contains("workbook.xml") || text.contains("hidden"));
            kept.extend(text.map(|text| (path, text)));
        }
        Ok(Self(kept))
    }

    /// Whether the workbook asks to be computed when it is opened. Libraries that write formulas
    /// without computing them do so, and may save 0 in place of each value.
    pub fn awaits_computing(&self) -> bool {
        self.tags("workbook.xml", "calcPr").any(|tag| is_set(&tag, "fullCalcOnLoad"))
    }

    /// The hidden rows of the worksheet called `sheet`, counted from 1.
    pub fn hidden_rows(&self, sheet: &str) -> Vec<usize> {
        let path = || {
            let id = self.look_up("workbook.xml", "sheet", ("name", sheet), "id")?;
            self.look_up("workbook.xml.rels", "Relationship", ("Id", &id), "Target")
        };
        let (Some(path), mut number) = (path(), 0) else { return Vec::new() };
        let rows = self.tags(&path, "row").filter_map(|row| {
            number = attribute(&row, "r").and_then(|number| number.parse().ok()).unwrap_or(number + 1);
            is_set(&row, "hidden").then_some(number)
        });
        rows.collect()
    }

    /// The attribute `wanted` of the tag whose attribute `key` has `value`.
    fn look_up(&self, path: &str, tag: &str, (key, value): (&str, &str), wanted: &str) -> Option<String> {
        let found = self.tags(path, tag).find(|tag| attribute(tag, key).as_deref() == Some(value));
        attribute(&found?, wanted)
    }

    /// The opening tags called `name` in the part whose path ends in `path`.
    fn tags<'a>(&'a self, path: &str, name: &'a str) -> impl Iterator<Item = BytesStart<'a>> + use<'a> {
        let path = path.trim_start_matches('/').to_lowercase();
        let part = self.0.iter().find(|(own, _)| own.ends_with(&path));
        let mut reader = quick_xml::Reader::from_str(part.map_or("", |(_, text)| text));
        let events =
            std::iter::from_fn(move || reader.read_event().ok().filter(|event| *event != Event::Eof));
        events.filter_map(move |event| match event {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == name => Some(tag),
            _ => None,
        })
    }
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name)?;
    Some(found.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn is_set(tag: &BytesStart<'_>, name: &str) -> bool {
    matches!(attribute(tag, name).as_deref(), Some("1" | "true"))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("this is no readable .xlsx workbook ({cause})"))
        .remedy("save it again, as .xlsx or CSV")
}
