//! Leaves the unwinding tables out of the released static program, of which they would be a tenth.
//! That program aborts on a panic and has no symbols, so nothing reads them; rustc has no stable
//! flag that removes them.

use std::path::Path;
use std::{env, fs};

/// GNU ld needs the start-up files to keep theirs.
const SCRIPT: &str =
    "SECTIONS { /DISCARD/ : { *(EXCLUDE_FILE(*crt*.o) .eh_frame .eh_frame_hdr) } } INSERT AFTER .text;";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(name).unwrap_or_default();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let is_static = setting("CARGO_CFG_TARGET_OS") == "linux" && flags.contains("+crt-static");
    // Debuggers and profilers need the tables, and a linker of the user's choice may take no script.
    let is_released = setting("PROFILE") == "release" && setting("DEBUG") == "false";
    let has_usual_linker = setting("RUSTC_LINKER").is_empty() && !["fuse-ld", "ld-path", "linker"].iter().any(|flag| flags.contains(flag));
    if is_static && is_released && has_usual_linker {
        let script = Path::new(&setting("OUT_DIR")).join("no-unwinding.ld");
        fs::write(&script, SCRIPT).expect("cargo's folder can be written to");
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
}
