//! Opening pages in headless Chromium, from a server that notes every request.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, mpsc};

use serde::Deserialize;

type Table = Vec<Vec<String>>;

/// What `inspect.html` finds in one page.
#[derive(Debug, Deserialize)]
pub struct View {
    pub text: String,
    pub facts: HashMap<String, String>,
    pub tables: Vec<Table>,
    pub outcomes: Vec<Table>,
    /// The labels of each figure.
    pub figures: Vec<Vec<String>>,
    /// The lines and labels of each readout's panel.
    pub panels: Table,
    /// The name and the percentage of each short bar.
    pub shares: Table,
    pub edges: Vec<String>,
    pub active_elements: usize,
    pub flaws: Vec<String>,
}

#[derive(Debug)]
pub struct Visit {
    pub views: Vec<View>,
    pub console: Vec<String>,
    /// What the pages asked for.
    pub requests: Vec<String>,
}

/// Serves `pages` by number. Anything else that is asked for goes to `notes`, with its body.
fn answer(stream: &TcpStream, pages: &[String], notes: &mpsc::Sender<(String, String)>) -> Option<()> {
    let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    lines.find(String::is_empty)?;
    let page = path[1..].parse().ok().and_then(|number: usize| pages.get(number));
    if page.is_none() {
        let body = if path == "/views" { lines.next()? } else { String::new() };
        notes.send((path, body)).ok()?;
    }
    let page = page.map_or("", String::as_str);
    let header = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close";
    write!(&mut &*stream, "{header}\r\nContent-Length: {}\r\n\r\n{page}", page.len()).ok()
}

/// Opens `pages` together. Without Chromium (`chromium` on the path, or `BOOLSIEVE_CHROMIUM`) this
/// says that the test is skipped, and gives `None`.
pub fn visit(pages: &[String]) -> Option<Visit> {
    let frames: String = (0..pages.len())
        .map(|number| format!("<iframe src=/{number} width=1200 scrolling=no></iframe>"))
        .collect();
    let served: Arc<[String]> = [pages, &[include_str!("inspect.html").to_owned() + &frames]].concat().into();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/{}", listener.local_addr().unwrap(), pages.len());
    let (sender, notes) = mpsc::channel();
    std::thread::spawn(move || {
        for stream in listener.incoming().map_while(Result::ok) {
            let (served, sender) = (served.clone(), sender.clone());
            std::thread::spawn(move || answer(&stream, &served, &sender));
        }
    });

    let (named, profile) = (std::env::var_os("BOOLSIEVE_CHROMIUM"), tempfile::tempdir().unwrap());
    let mut chromium = Command::new(named.clone().unwrap_or("chromium".into()));
    chromium
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"])
        .args(["--disable-background-networking", "--disable-component-update", "--enable-logging=stderr"])
        .args(["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--timeout=120000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", profile.path().display()));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&profile.path().metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = match chromium.arg(address).output() {
        Err(error) if error.kind() == ErrorKind::NotFound && named.is_none() => {
            // Written directly, since the test harness hides what `eprintln!` prints in a passing test.
            std::io::stderr().write_all(b"SKIPPED: Chromium is not installed\n").unwrap();
            return None;
        }
        output => output.unwrap(),
    };
    let log = String::from_utf8_lossy(&output.stderr);
    let mut notes: HashMap<_, _> = notes.try_iter().collect();
    let views = notes.remove("/views").unwrap_or_else(|| panic!("the pages were not inspected: {log}"));
    Some(Visit {
        views: serde_json::from_str(&views).unwrap(),
        console: log.lines().filter(|line| line.contains(":CONSOLE")).map(str::to_owned).collect(),
        requests: notes.into_keys().collect(),
    })
}

#[test]
fn a_faulty_page_is_found_out() {
    let figure = "<figure style=margin:0><div><svg><text y=20>one</text><text y=22>two</text><text x=-9 y=60>out</text>\
                  <text y=80 font-size=6>wee</text><g class=edge><path d='M0 95h99'/></g><g class=edge><path d='M9 90v9'/></g>\
                  <g class=labels><text y=100>5%</text></g></svg></div></figure>\
                  <main style=overflow:auto><p style=width:500px>wide</main><style>@media print { p { margin-left: 300px } }</style>";
    let forbidden =
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\"><img src=/blocked>";
    let Some(visit) = visit(&[format!("<img src=/logo>{figure}"), forbidden.to_owned()]) else { return };
    assert_eq!(visit.requests, ["/logo"]);
    assert!(visit.console.iter().any(|line| line.contains("/blocked")), "{:?}", visit.console);
    let of_labels = |place| {
        ["two lies on one", "out is cut off", "wee is tiny"]
            .map(|flaw| format!("{flaw} on {place}"))
            .join("; ")
    };
    let [desk, phone, paper] = ["a desk", "a phone", "paper"].map(of_labels);
    assert_eq!(
        visit.views[0].flaws.join("; "),
        format!(
            "5% touches 2 edges; {desk}; main overflows on a phone; {phone}; main overflows on paper; {paper}"
        )
    );
    assert_eq!(visit.views[0].active_elements, 1);
}
