//! The order of each command's help: the few flags that most people need come first, and `-h` has no others.
//!
//! Commands share groups of flags, so the choice cannot be made where a flag is defined.

use clap::{Arg, Command};

/// The first flags of each command, in order. A command that is not listed has few.
const FIRST: &[(&str, &[&str])] = &[
    ("run", &["stimuli", "inhibitors", "nexp", "plate", "add", "previous", "aliases", "levels"]),
    ("learn", &["fit", "size", "length", "count", "aliases"]),
    ("classify", &["midas", "dynamics"]),
    ("design", &["stimuli", "inhibitors", "nexp", "list", "done", "objective", "dynamics"]),
    ("predict", &["list"]),
    ("control", &["size", "druggable", "like"]),
    ("score", &["prior", "aliases", "dynamics"]),
    ("visualize", &["pkn", "setup", "networks", "behaviors", "designs", "predictions", "strategies"]),
    ("insilico", &["strategy", "runs", "budget", "nexp", "truth_size", "noise"]),
    ("replay", &["strategy", "runs", "budget", "nexp", "start_size", "hold_out"]),
    ("cohorts", &["groups", "time", "aliases", "levels"]),
    ("simulate", &["attractors", "replicates", "trajectory", "row"]),
    ("infer", &["signs", "max_regulators", "constraints", "search", "max_models"]),
    ("refine", &["prior", "config", "runs"]),
    ("sensitivity", &["row"]),
    ("check", &["aliases", "setup", "length", "max_path"]),
    ("normalize", &["input", "mode", "noise", "detection", "saturation", "aliases"]),
    ("convert", &["to", "row", "edges", "setup"]),
];

/// Arranges the help of `command` and of all below it.
pub fn arrange(command: Command) -> Command {
    let command = command.mut_subcommands(arrange);
    let Some((_, first)) = FIRST.iter().find(|(name, _)| *name == command.get_name()) else { return command };
    debug_assert!(first.iter().all(|id| command.get_arguments().any(|flag| flag.get_id() == id)));
    let example = command.get_after_help().cloned().unwrap_or_default();
    command
        .after_help(format!("These are the most used flags; --help lists all.\n\n{example}"))
        .after_long_help(example)
        .mut_args(|flag| place(flag, first))
}

fn place(flag: Arg, first: &[&str]) -> Arg {
    match first.iter().position(|id| flag.get_id() == id) {
        // Flags without a heading are shown before all others.
        Some(order) => flag.help_heading(None).display_order(order),
        None if flag.is_positional() => flag,
        None if flag.get_help_heading().is_some() => flag.hide_short_help(true),
        None => flag.hide_short_help(true).help_heading("More options"),
    }
}
