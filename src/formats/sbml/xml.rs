//! An XML document as a tree. Names lose their prefixes and their capitals, since some tools write
//! SBML through an HTML library, which lower-cases them. Entities that a document defines are never expanded.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::Context;
use crate::formats::{Error, limits};

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    pub children: Vec<Element>,
    pub text: String,
    attributes: Vec<(String, String)>,
    line: usize,
}

impl Element {
    /// An unnamed element that holds the whole document.
    pub fn parse(text: &str, context: &Context) -> Result<Self, Error> {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let (mut current, mut parents) = (Self::default(), Vec::new());
        let (mut line, mut counted, mut elements) = (1, 0, 0);
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            line += text.as_bytes()[counted..position].iter().filter(|&&byte| byte == b'\n').count();
            counted = position;
            match reader.read_event().map_err(|error| malformed(error, line))? {
                Event::Start(tag) => {
                    context.watch(elements)?;
                    elements += 1;
                    limits::XML_ELEMENTS.check(elements)?;
                    limits::XML_DEPTH.check(parents.len() + 1).map_err(|error| error.line(line))?;
                    parents.push(std::mem::replace(&mut current, Self::open(&tag, line)?));
                }
                Event::End(_) => {
                    let parent = parents.pop().ok_or_else(|| malformed("a tag closes nothing", line))?;
                    let mut child = std::mem::replace(&mut current, parent);
                    child.children.shrink_to_fit();
                    current.children.push(child);
                }
                // Only numbers and identifiers are read as text, and neither holds a space.
                Event::Text(text) => current.text.push_str(text.trim()),
                Event::CData(text) => current.text.push_str(text.trim()),
                Event::GeneralRef(name) => {
                    let reference = format!("&{};", &*name);
                    current.text.push_str(&unescape(&reference).unwrap_or(reference.as_str().into()));
                }
                Event::Eof if parents.is_empty() => return Ok(current),
                Event::Eof => {
                    return Err(malformed(format_args!("<{}> is never closed", current.name), current.line));
                }
                _ => {}
            }
        }
    }

    fn open(tag: &BytesStart<'_>, line: usize) -> Result<Self, Error> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| malformed(error, line))?;
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(|error| malformed(error, line))?;
            attributes.push((attribute.key.local_name().as_ref().to_lowercase(), value.trim().to_owned()));
        }
        attributes.shrink_to_fit();
        let name = tag.local_name().as_ref().to_lowercase();
        Ok(Self { name, children: Vec::new(), text: String::new(), attributes, line })
    }

    /// The value of the attribute called `name` in lower case, unless it is empty.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().find(|(key, value)| key == name && !value.is_empty())?;
        Some(value)
    }

    /// The outermost elements called `name` inside this one, except in notes and annotations.
    pub fn all(&self, name: &str) -> Vec<&Self> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(self.children.iter().rev()));
        while let Some(element) = pending.pop() {
            match &*element.name {
                own if own == name => found.push(element),
                "annotation" | "notes" => {}
                _ => pending.extend(element.children.iter().rev()),
            }
        }
        found
    }

    /// An error that points at this element.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.locate(Error::new(cause))
    }

    pub fn locate(&self, error: Error) -> Error {
        error.line(self.line)
    }
}

/// The derived drop would recurse, and overflow the stack on a deep document.
impl Drop for Element {
    fn drop(&mut self) {
        while let Some(mut child) = self.children.pop() {
            self.children.append(&mut child.children);
        }
    }
}

fn malformed(cause: impl std::fmt::Display, line: usize) -> Error {
    Error::new(format_args!("the XML is malformed ({cause})")).line(line).remedy("export the model again")
}
