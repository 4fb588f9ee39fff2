//! Figures, reports as a browser shows them, and the help.

#[path = "../support/mod.rs"]
mod support;

mod browser;
mod cohorts;
mod figures;
mod fitted;
mod help;
mod pages;
mod visualize;

use support::Workspace;

/// A name that would run a script, load an image and end its element, if it were taken for markup.
const HOSTILE: &str = "</text></svg><script>alert(1)</script><img/src=x>&amp'";

/// A folder with the signalling example.
fn example() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_from(&support::dataset("signalling"));
    workspace
}

/// Gives the species `name` the hostile name in each of `files`.
fn rename(workspace: &Workspace, name: &str, files: &[&str]) {
    for file in files {
        workspace.write(file, workspace.read(file).replace(name, HOSTILE));
    }
}

/// The texts of an SVG document, which must be well-formed.
fn texts(svg: &str) -> Vec<String> {
    let (mut reader, mut texts) = (quick_xml::Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(tag) if tag.name().as_ref() == "text" => {
                let text = reader.read_text(tag.name()).unwrap();
                texts.push(quick_xml::escape::unescape(&text).unwrap().trim().to_owned());
            }
            quick_xml::events::Event::Eof => return texts,
            _ => {}
        }
    }
}
