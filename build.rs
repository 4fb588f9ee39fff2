//! Leaves the unwinding tables out of the released static program, of which they would be a tenth.
//! That program aborts on a panic and has no symbols, so they serve nothing; rustc has no stable
//! flag that removes them.

use std::path::Path;
use std::{env, fs};

/// The unwinder keeps its own tables, so that a request for a backtrace gets an empty one. Without
/// them it would abort, and with `RUST_BACKTRACE` set every error makes such a request.
const SCRIPT: &str =
    "SECTIONS { /DISCARD/ : { *(EXCLUDE_FILE(*crt*.o *libgcc_eh.a:*) .eh_frame) } } INSERT AFTER .text;";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting = |name| env::var(name).unwrap_or_default();
    let flags = setting("CARGO_ENCODED_RUSTFLAGS");
    let is_static = setting("TARGET") == "x86_64-unknown-linux-gnu" && flags.contains("+crt-static");
    // Debuggers and profilers need the tables, and a linker of the user's choice may take no script.
    let is_released = setting("PROFILE") == "release" && setting("DEBUG") == "false";
    let has_usual_linker = setting("RUSTC_LINKER").is_empty()
        && !["fuse-ld", "ld-path", "linker"].iter().any(|flag| flags.contains(flag));
    if is_static && is_released && has_usual_linker {
        let script = Path::new(&setting("OUT_DIR")).join("no-unwinding.ld");
        fs::write(&script, SCRIPT).expect("cargo's folder can be written to");
        // lld can only discard all the tables or none.
        println!("cargo::rustc-link-arg-bins=-fuse-ld=bfd");
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
}
